/* Switches and wake-ups. */
#include "analysis/kernel/tracker.h"
#include "kernel/task_state.h"

/* The places of a thread's fields in the rules. A switch has two such sets. */
enum { TID, COMM, PRIO, TARGET_CPU, PREV = 0, NEXT = 3, PREV_STATE = 6 };

static int64_t state_of(const struct sx_tracker *tracker, const struct sx_tracked_thread *thread)
{
	return sx_history_ongoing(tracker->history, thread->ids.state).integer;
}

static void set_prio(struct sx_tracker *tracker, struct sx_tracked_thread *thread,
		     const struct sx_event *event, const struct sx_field *prio)
{
	/* No thread has the kernel's priority 99, so the view's -1 always means unknown. */
	int64_t value = prio ? sx_field_int(event, prio) : -1;

	if (value != -1)
		sx_track_int(tracker, thread->ids.prio, event->ts, value);
}

/* The state of a thread that is off its CPU. During a loss it could be running unseen. */
static void set_waiting(struct sx_tracker *tracker, struct sx_tracked_thread *thread, int64_t time,
			enum sx_thread_state state)
{
	/* RTEMS records neither why a thread leaves its CPU nor when it is ready again. */
	if (SX_UNLIKELY(tracker->kernel->source->tracer == SX_TRACER_RTEMS) && thread->ids.tid)
		state = SX_THREAD_WAIT_UNKNOWN;
	sx_thread_know(tracker, thread, time);
	sx_track_int(tracker, thread->ids.state, time, state);
	if (SX_UNLIKELY(time < tracker->gap_end))
		sx_thread_forget(tracker, thread, time + 1);
}

void sx_thread_wake(struct sx_tracker *tracker, struct sx_tracked_thread *thread, int64_t time,
		    int64_t cause)
{
	thread->early_cause = 0;
	sx_track_detail(tracker, thread->ids.cause, time, cause);
	set_waiting(tracker, thread, time, SX_THREAD_WAIT_CPU);
}

/*
 * A wake-up may reach a thread that is about to sleep. Either it then never sleeps, or it is
 * switched out as a sleeper and comes back with no other wake-up. Only the latter tells which, and
 * then the thread was never blocked.
 */
static void settle_early_wakeup(struct sx_tracker *tracker, struct sx_tracked_thread *thread)
{
	if (state_of(tracker, thread) != SX_THREAD_BLOCKED)
		return;
	sx_track_detail(tracker, thread->ids.cause,
			sx_history_since(tracker->history, thread->ids.state), thread->early_cause);
	sx_history_update(tracker->history, thread->ids.state, sx_state_int(SX_THREAD_WAIT_CPU));
	thread->early_cause = 0;
}

static void switch_out(struct sx_tracker *tracker, struct sx_tracked_cpu *cpu,
		       const struct sx_event *event, const struct sx_binding *binding)
{
	struct sx_tracked_thread *thread = cpu->thread;
	int64_t code = sx_bound_int(event, binding, PREV_STATE);
	enum sx_task_state state = sx_task_state_of(binding->kernel, code);

	sx_cpu_end_handlers(tracker, cpu, event->ts);
	thread->was_switched_out = true;
	thread->ran_in_gap = tracker->gap_end >= cpu->switch_time;
	sx_cpu_leave(tracker, cpu, event->ts);
	if (state == SX_TASK_RUNNABLE || !thread->ids.tid) {
		sx_thread_wake(tracker, thread, event->ts, -1);
		return;
	}
	sx_track_null(tracker, thread->ids.queue, event->ts);
	if (state == SX_TASK_DEAD) {
		thread->is_dead = true;
		sx_track_null(tracker, thread->ids.state, event->ts);
	} else {
		set_waiting(tracker, thread, event->ts,
			    code < 0 ? SX_THREAD_WAIT_UNKNOWN : SX_THREAD_BLOCKED);
	}
}

static void describe(struct sx_tracker *tracker, struct sx_tracked_thread *thread,
		     const struct sx_event *event, const struct sx_field *const *fields)
{
	sx_thread_rename(tracker, thread, event, fields[COMM]);
	set_prio(tracker, thread, event, fields[PRIO]);
}

static void switch_from(struct sx_tracker *tracker, struct sx_tracked_cpu *cpu,
			const struct sx_event *event, const struct sx_binding *binding)
{
	int32_t tid = sx_field_int(event, binding->fields[PREV + TID]);
	struct sx_tracked_thread *thread = cpu->thread;

	if (SX_UNLIKELY(tid == -1)) {
		sx_cpu_forget(tracker, cpu, event->ts);
		sx_cpu_hear(tracker, cpu, event->ts);
		return;
	}
	tracker->doubts_tids |= event->tid != -1 && event->tid != tid;
	if (SX_UNLIKELY(!thread || thread->ids.tid != tid)) {
		thread = sx_tracker_thread(tracker, tid, cpu);
		/* With coarse or skewed clocks, its switch-in elsewhere can come first. */
		if (!cpu->thread && thread->cpu && thread->moved_from == cpu)
			return;
		sx_cpu_adopt(tracker, cpu, thread, event->ts);
	}
	if (SX_UNLIKELY(thread->ids.pid < 0 && !tracker->doubts_tids))
		sx_thread_set_pid(tracker, thread, event->ts, event->pid);
	describe(tracker, thread, event, binding->fields + PREV);
	switch_out(tracker, cpu, event, binding);
}

SX_HANDLER(sx_on_switch)
{
	int32_t tid = sx_field_int(event, binding->fields[NEXT + TID]);

	tracker->switches++;
	switch_from(tracker, cpu, event, binding);
	if (SX_UNLIKELY(tid == -1)) {
		sx_cpu_forget(tracker, cpu, event->ts);
		return;
	}

	struct sx_tracked_thread *thread = sx_tracker_thread(tracker, tid, cpu);

	if (SX_UNLIKELY(thread->ran_in_gap) && tracker->kernel->has_wakeups && !thread->early_cause)
		thread->early_cause = sx_cause_pack(SX_CAUSE_UNKNOWN, 0, 0);
	if (SX_UNLIKELY(thread->early_cause))
		settle_early_wakeup(tracker, thread);
	if (thread->is_queue_stale)
		sx_history_update(tracker->history, thread->ids.queue, sx_state_int(cpu->number));
	sx_cpu_end_handlers(tracker, cpu, event->ts);
	sx_cpu_enter(tracker, cpu, thread, event->ts);
	sx_cpu_keep_apart(tracker, cpu, event->ts);
	describe(tracker, thread, event, binding->fields + NEXT);
	sx_cpu_refresh(tracker, cpu, event->ts);
}

/* sched_waking starts a wake-up and sched_wakeup ends it. A trace may have either, or both. */
static void wake(struct sx_tracker *tracker, struct sx_tracked_cpu *cpu,
		 const struct sx_event *event, const struct sx_binding *binding, bool is_end)
{
	int32_t tid = sx_field_int(event, binding->fields[TID]);
	int64_t target = sx_bound_int(event, binding, TARGET_CPU);

	if (tid == -1)
		return;

	struct sx_tracked_thread *thread = sx_tracker_thread(tracker, tid, cpu);
	bool ends_early = is_end && thread->early_cause && !thread->is_early_done;

	tracker->kernel->has_wakeups = true;
	if (SX_UNLIKELY(!thread->ids.name))
		sx_thread_rename(tracker, thread, event, binding->fields[COMM]);
	set_prio(tracker, thread, event, binding->fields[PRIO]);
	if (target >= 0 && !thread->cpu) {
		sx_track_int(tracker, thread->ids.queue, event->ts, target);
		thread->is_queue_stale = !is_end;
	}
	if (thread->cpu) {
		thread->early_cause = ends_early ? 0 : sx_cause_of(tracker, cpu, event);
		thread->is_early_done = is_end;
		sx_thread_end_spin(tracker, thread, event->ts);
	} else if (ends_early && state_of(tracker, thread) == SX_THREAD_BLOCKED) {
		settle_early_wakeup(tracker, thread);
	} else if (state_of(tracker, thread) != SX_THREAD_WAIT_CPU) {
		sx_thread_wake(tracker, thread, event->ts, sx_cause_of(tracker, cpu, event));
	}
}

SX_HANDLER(sx_on_waking)
{
	wake(tracker, cpu, event, binding, false);
}

SX_HANDLER(sx_on_wakeup)
{
	wake(tracker, cpu, event, binding, true);
}

/* Only a runnable thread changes its queue, so for a sleeper this is part of a wake-up. */
SX_HANDLER(sx_on_migrate)
{
	int32_t tid = sx_field_int(event, binding->fields[TID]);

	if (tid <= 0)
		return;

	struct sx_tracked_thread *thread = sx_tracker_thread(tracker, tid, cpu);
	int64_t state = state_of(tracker, thread);

	if (thread->cpu)
		return;
	thread->is_queue_stale = false;
	sx_track_int(tracker, thread->ids.queue, event->ts,
		     sx_field_int(event, binding->fields[1]));
	if (state == SX_THREAD_BLOCKED && thread->early_cause && !thread->is_early_done)
		settle_early_wakeup(tracker, thread);
	else if (state != SX_THREAD_WAIT_CPU)
		sx_thread_wake(tracker, thread, event->ts,
			       state == SX_THREAD_BLOCKED ? sx_cause_of(tracker, cpu, event) : -1);
}

/* A thread that boosts another waits for its lock, and stays on the CPU while that one runs. */
static void begin_spin(struct sx_tracker *tracker, struct sx_tracked_thread *waiter,
		       struct sx_tracked_thread *owner, int64_t time)
{
	if (waiter->ids.lock_owner == SX_NO_ATTRIBUTE)
		waiter->ids.lock_owner = sx_tracker_add_detail(tracker);
	/* Further boosts go down a chain of locks. */
	if (sx_history_ongoing(tracker->details, waiter->ids.lock_owner).type)
		return;
	owner->booster = waiter;
	sx_track_detail(tracker, waiter->ids.lock_owner, time, (uint32_t)owner->ids.tid);
}

SX_HANDLER(sx_on_setprio)
{
	struct sx_tracked_thread *thread =
		sx_tracker_thread(tracker, sx_field_int(event, binding->fields[TID]), cpu);
	bool is_boost = binding->fields[2] &&
			sx_bound_int(event, binding, 1) < sx_bound_int(event, binding, 2);

	set_prio(tracker, thread, event, binding->fields[1]);
	if (!is_boost && thread->booster)
		sx_thread_end_spin(tracker, SX_MOVE(thread->booster), event->ts);
	if (is_boost && tracker->details && cpu->thread && cpu->thread != thread &&
	    !sx_cpu_depth(cpu))
		begin_spin(tracker, cpu->thread, thread, event->ts);
}
