/* The births, names and deaths of threads, and the state dump's list of those that were there. */
#include "analysis/kernel/tracker.h"

static struct sx_tracked_thread *bound_thread(struct sx_tracker *tracker,
					      const struct sx_tracked_cpu *cpu,
					      const struct sx_event *event,
					      const struct sx_binding *binding, unsigned index)
{
	return sx_tracker_thread(tracker, sx_bound_int(event, binding, index), cpu);
}

static void set_name(struct sx_tracker *tracker, struct sx_tracked_thread *thread, int64_t time,
		     struct sx_span name)
{
	struct sx_state value = sx_history_string(tracker->history, name);

	thread->ids.name = value.text;
	sx_track(tracker->history, thread->ids.exec_name, time, value);
}

void sx_thread_rename(struct sx_tracker *tracker, struct sx_tracked_thread *thread,
		      const struct sx_event *event, const struct sx_field *name)
{
	if (!name)
		return;

	const struct sx_history *history = tracker->history;
	struct sx_span old =
		history->strings.strings.items[history->columns.items[thread->ids.exec_name].bits];
	struct sx_span text = sx_field_span(event, name);

	/* Names hardly ever change, so compare before measuring or hashing. */
	if (SX_LIKELY(text.size >= old.size && (text.size == old.size || !text.data[old.size]) &&
		      !memcmp(text.data, old.data, old.size)))
		return;
	if (text.size && text.data[0])
		set_name(tracker, thread, event->ts, sx_field_text(event, name));
}

void sx_thread_set_pid(struct sx_tracker *tracker, struct sx_tracked_thread *thread, int64_t time,
		       int32_t pid)
{
	if (pid <= 0)
		return;
	thread->ids.pid = pid;
	if (pid != thread->ids.tid)
		sx_track_int(tracker, thread->ids.tgid, time, pid);
}

/* Nothing of the thread is left for the next one that gets its id. */
static void bury(struct sx_tracker *tracker, struct sx_tracked_thread *thread, int64_t time)
{
	if (thread->cpu)
		sx_cpu_forget(tracker, thread->cpu, time);
	sx_thread_forget(tracker, thread, time);
	sx_history_remove(tracker->history, thread->ids.state, time);
	thread->is_dead = false;
}

SX_HANDLER(sx_on_fork)
{
	struct sx_tracked_thread *parent = bound_thread(tracker, cpu, event, binding, 0);
	struct sx_tracked_thread *child = bound_thread(tracker, cpu, event, binding, 1);

	if (child == parent || !child->ids.tid)
		return;
	if (!cpu->thread)
		sx_cpu_adopt(tracker, cpu, parent, event->ts);
	bury(tracker, child, event->ts);
	child->ids.pid = -1;
	sx_thread_set_pid(tracker, child, event->ts, sx_bound_int(event, binding, 2));
	sx_thread_rename(tracker, child, event, binding->fields[3]);
	sx_track_int(tracker, child->ids.ppid, event->ts, parent->ids.tid);
	/* The child starts on its way back from the parent's call, on the parent's queue. */
	sx_thread_set_mode(tracker, child, event->ts, parent->mode);
	sx_track_int(tracker, child->ids.queue, event->ts, cpu->number);
	child->is_forked = true;
	sx_thread_wake(tracker, child, event->ts, sx_cause_fork(cpu->number, parent->ids.tid));
}

/* In execve, a running thread trades ids with its process's leader, which has exited by then. */
static void trade_ids(struct sx_tracker *tracker, struct sx_tracked_thread *caller,
		      struct sx_tracked_thread *leader, int64_t time)
{
	struct sx_tracked_cpu *cpu = caller->cpu, *other = leader->cpu;
	struct sx_mode mode = caller->mode;

	sx_cpu_leave(tracker, cpu, time);
	sx_thread_set_mode(tracker, caller, time, other ? leader->mode : (struct sx_mode){});
	if (other) {
		sx_cpu_leave(tracker, other, time);
		sx_cpu_enter(tracker, other, caller, time);
		sx_cpu_refresh(tracker, other, time);
	} else {
		sx_track_null(tracker, caller->ids.state, time);
		sx_track_null(tracker, caller->ids.queue, time);
	}
	caller->is_dead = true;
	leader->is_dead = false;
	sx_thread_set_mode(tracker, leader, time, mode);
	sx_cpu_enter(tracker, cpu, leader, time);
	sx_cpu_refresh(tracker, cpu, time);
}

static bool may_trade(const struct sx_tracker *tracker, const struct sx_tracked_thread *caller,
		      const struct sx_tracked_thread *leader)
{
	const char *call = sx_pool_text(&tracker->history->strings, caller->mode.syscall);

	return leader->is_dead && !caller->is_dead && caller->cpu &&
	       (caller->ids.pid == leader->ids.tid || sx_starts_with(call, "execve"));
}

bool sx_threads_traded(struct sx_tracker *tracker, struct sx_tracked_thread *a,
		       struct sx_tracked_thread *b, int64_t time)
{
	struct sx_tracked_thread *leader = a->is_dead ? a : b, *caller = a->is_dead ? b : a;

	if (!may_trade(tracker, caller, leader))
		return false;
	trade_ids(tracker, caller, leader, time);
	return true;
}

SX_HANDLER(sx_on_exec)
{
	struct sx_tracked_thread *thread = bound_thread(tracker, cpu, event, binding, 0);
	int32_t old_tid = sx_bound_int(event, binding, 1);
	struct sx_span path = sx_field_text(event, binding->fields[2]);
	const uint8_t *slash = memrchr(path.data, '/', path.size);
	size_t start = slash ? slash + 1 - path.data : 0;

	if (old_tid > 0 && old_tid != thread->ids.tid && cpu->thread &&
	    cpu->thread->ids.tid == old_tid)
		trade_ids(tracker, cpu->thread, thread, event->ts);
	sx_thread_set_pid(tracker, thread, event->ts, thread->ids.tid);
	if (start < path.size)
		set_name(tracker, thread, event->ts,
			 (struct sx_span){ path.data + start,
					   SX_MIN(path.size - start, SX_COMM_LENGTH) });
}

SX_HANDLER(sx_on_rename)
{
	sx_thread_rename(tracker, bound_thread(tracker, cpu, event, binding, 0), event,
			 binding->fields[1]);
}

SX_HANDLER(sx_on_exit)
{
	bound_thread(tracker, cpu, event, binding, 0)->is_dead = true;
}

SX_HANDLER(sx_on_free)
{
	struct sx_tracked_thread *thread = bound_thread(tracker, cpu, event, binding, 0);

	/* RCU frees a task late, when its id may already be another's. */
	if (!thread->cpu && (thread->is_dead || !thread->is_forked))
		bury(tracker, thread, event->ts);
}

/* The other statuses say too little: LTTng gives "waiting for fork" to threads that run. */
enum { DUMP_WAIT_CPU = 2, DUMP_WAIT = 5, DUMP_DEAD = 7 };

/* The dump reads a thread some time before it writes the event, so it only fills what is null. */
SX_HANDLER(sx_on_dump_thread)
{
	struct sx_history *history = tracker->history;
	struct sx_tracked_thread *thread = bound_thread(tracker, cpu, event, binding, 0);
	int64_t ppid = (int32_t)sx_bound_int(event, binding, 2);
	int64_t status = sx_bound_int(event, binding, 4), queue = sx_bound_int(event, binding, 5);
	enum sx_thread_state state = status == DUMP_WAIT ? SX_THREAD_BLOCKED : SX_THREAD_UNKNOWN;

	if (thread->ids.pid < 0)
		sx_thread_set_pid(tracker, thread, event->ts, sx_bound_int(event, binding, 1));
	if (ppid >= 0 && !sx_history_ongoing(history, thread->ids.ppid).type)
		sx_track_int(tracker, thread->ids.ppid, event->ts, ppid);
	if (!sx_history_ongoing(history, thread->ids.exec_name).type)
		sx_thread_rename(tracker, thread, event, binding->fields[3]);
	if (sx_history_ongoing(history, thread->ids.state).type || thread->is_dead ||
	    status == DUMP_DEAD)
		return;
	if (status == DUMP_WAIT_CPU) {
		state = SX_THREAD_WAIT_CPU;
		if (queue >= 0)
			sx_track_int(tracker, thread->ids.queue, event->ts, queue);
	}
	sx_track_int(tracker, thread->ids.state, event->ts, state);
	if (state != SX_THREAD_UNKNOWN)
		sx_thread_know(tracker, thread, event->ts);
}
