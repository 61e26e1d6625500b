/* Threads and CPUs: who runs where, and in which system call. */
#include <stdio.h>

#include "analysis/kernel/tracker.h"
#include "state/query.h"

int32_t sx_tracker_add_detail(struct sx_tracker *tracker)
{
	return tracker->details ? sx_attribute_add_loose(tracker->details) : SX_NO_ATTRIBUTE;
}

static struct sx_kernel_thread add_thread_attributes(struct sx_tracker *tracker, int32_t tid,
						     int32_t cpu)
{
	struct sx_history *history = tracker->history;
	struct sx_kernel_thread ids = { tid, .pid = tid ? -1 : 0, .lock_owner = SX_NO_ATTRIBUTE };
	char name[16];

	snprintf(name, sizeof(name), tid ? "%d" : "0_%d", tid ?: cpu);
	ids.state = sx_attribute_add_text(history, tracker->threads_attribute, name);
	ids.exec_name = sx_attribute_add_text(history, ids.state, "Exec_name");
	ids.syscall = sx_attribute_add_text(history, ids.state, "System_call");
	ids.prio = sx_attribute_add_text(history, ids.state, "Prio");
	ids.queue = sx_attribute_add_text(history, ids.state, "Current_cpu_rq");
	ids.ppid = sx_attribute_add_text(history, ids.state, "PPID");
	ids.tgid = sx_attribute_add_text(history, ids.state, "PID");
	ids.cause = sx_tracker_add_detail(tracker);
	ids.run_time = sx_tracker_add_detail(tracker);
	return ids;
}

struct sx_tracked_thread *sx_tracker_thread(struct sx_tracker *tracker, int32_t tid,
					    const struct sx_tracked_cpu *cpu)
{
	int32_t number = cpu ? cpu->number : 0;
	uint64_t key = sx_thread_key(tid, number);
	uint64_t *place = sx_map_find(&tracker->kernel->thread_places, key);

	if (SX_LIKELY(place))
		return tracker->threads.items[*place];

	struct sx_tracked_thread *thread = sx_tracker_new(tracker, sizeof(*thread));

	if (!thread || !sx_vec_push(&tracker->threads, thread) ||
	    !(place = sx_map_insert(&tracker->kernel->thread_places, key))) {
		sx_history_fail(tracker->history, sx_error_nomem());
		return &tracker->spare;
	}
	*place = tracker->threads.count - 1;
	thread->ids = add_thread_attributes(tracker, tid, number);
	return thread;
}

struct sx_tracked_cpu *sx_tracker_cpu(struct sx_tracker *tracker, int64_t number)
{
	struct sx_history *history = tracker->history;

	if (number < 0 || number >= SX_MAX_CPUS)
		return NULL;
	if (!sx_vec_extend(&tracker->cpus, number + 1)) {
		sx_history_fail(history, sx_error_nomem());
		return NULL;
	}

	struct sx_tracked_cpu *cpu = tracker->cpus.items[number];

	if (cpu || !(cpu = sx_tracker_new(tracker, sizeof(*cpu))))
		return cpu;
	cpu->number = number;
	cpu->gap_end = cpu->last_time = INT64_MIN;
	cpu->ids.state = sx_attribute_add(history, tracker->cpus_attribute,
					  sx_history_number(history, number));
	cpu->ids.thread = sx_attribute_add_text(history, cpu->ids.state, "Current_thread");
	cpu->ids.irqs = sx_attribute_add_text(history, cpu->ids.state, "IRQs");
	cpu->ids.softirqs = sx_attribute_add_text(history, cpu->ids.state, "Soft_IRQs");
	cpu->ids.frequency = SX_NO_ATTRIBUTE;
	cpu->ids.run_time = sx_tracker_add_detail(tracker);
	cpu->ids.idle_state = sx_tracker_add_detail(tracker);
	cpu->ids.handler = sx_tracker_add_detail(tracker);
	cpu->ids.sector = sx_tracker_add_detail(tracker);
	return tracker->cpus.items[number] = cpu;
}

void sx_thread_know(struct sx_tracker *tracker, struct sx_tracked_thread *thread, int64_t time)
{
	if (SX_LIKELY(thread->is_known))
		return;
	if (!thread->is_listed && !sx_vec_push(&tracker->known, thread))
		sx_history_fail(tracker->history, sx_error_nomem());
	thread->is_known = thread->is_listed = true;
	thread->known_since = time;
}

void sx_thread_set_mode(struct sx_tracker *tracker, struct sx_tracked_thread *thread, int64_t time,
			struct sx_mode mode)
{
	thread->mode = mode;
	sx_history_set(
		tracker->history, thread->ids.syscall, time,
		(struct sx_state){ mode.syscall ? SX_STATE_STRING : SX_STATE_NULL, mode.syscall });
}

/* A run time is twice the total at the start of its interval, plus one while it grows. */
static void count_run_time(struct sx_tracker *tracker, int32_t attribute, int64_t time,
			   bool is_running)
{
	if (!tracker->details)
		return;

	uint64_t old = sx_history_ongoing(tracker->details, attribute).integer;
	int64_t since = sx_history_since(tracker->details, attribute);
	uint64_t ran = old & 1 && time > since ? (uint64_t)time - since : 0;

	if ((old & 1) != is_running)
		sx_track(tracker->details, attribute, time, sx_state_long((old ^ 1) + 2 * ran));
}

void sx_cpu_keep_apart(struct sx_tracker *tracker, struct sx_tracked_cpu *cpu, int64_t time)
{
	if (SX_UNLIKELY(!cpu->thread->mode.is_known) && tracker->expects_syscalls &&
	    cpu->thread->ids.tid)
		sx_track_null(tracker, cpu->ids.state, time);
}

void sx_cpu_enter(struct sx_tracker *tracker, struct sx_tracked_cpu *cpu,
		  struct sx_tracked_thread *thread, int64_t time)
{
	thread->moved_from = thread->cpu;
	if (SX_UNLIKELY(thread->cpu)) {
		struct sx_mode mode = thread->mode;

		sx_cpu_lose_track(tracker, thread->cpu, time);
		sx_thread_set_mode(tracker, thread, time, mode);
	}
	thread->cpu = cpu;
	thread->early_cause = 0;
	thread->is_queue_stale = false;
	cpu->thread = thread;
	cpu->switch_time = time;
	sx_thread_know(tracker, thread, time);
	sx_track_int(tracker, cpu->ids.thread, time, thread->ids.tid);
	sx_track_int(tracker, thread->ids.queue, time, cpu->number);
	if (!tracker->details)
		return;
	count_run_time(tracker, thread->ids.run_time, time, true);
	count_run_time(tracker, cpu->ids.run_time, time, thread->ids.tid);

	/* A wake-up in this very nanosecond must leave a trace all the same. */
	int64_t earliest = sx_wrap_add(sx_history_since(tracker->details, thread->ids.cause), 1);

	sx_track_detail(tracker, thread->ids.cause, SX_MAX(time, earliest), -1);
}

void sx_cpu_leave(struct sx_tracker *tracker, struct sx_tracked_cpu *cpu, int64_t time)
{
	sx_cpu_keep_apart(tracker, cpu, time);
	sx_thread_end_spin(tracker, cpu->thread, time);
	count_run_time(tracker, cpu->thread->ids.run_time, time, false);
	count_run_time(tracker, cpu->ids.run_time, time, false);
	cpu->thread->cpu = NULL;
	cpu->thread = NULL;
}

void sx_cpu_adopt(struct sx_tracker *tracker, struct sx_tracked_cpu *cpu,
		  struct sx_tracked_thread *thread, int64_t time)
{
	if (cpu->thread && sx_threads_traded(tracker, cpu->thread, thread, time))
		return;
	/* A sleep in a call ends just before the call's exit, but other waits may have ended long
	 * ago. */
	if (!cpu->thread || !thread->mode.syscall ||
	    sx_history_ongoing(tracker->history, thread->ids.state).integer != SX_THREAD_BLOCKED)
		sx_thread_doubt_wait(tracker, thread);
	if (cpu->thread) {
		tracker->missed_switches++;
		sx_cpu_lose_track(tracker, cpu, time);
		sx_cpu_hear(tracker, cpu, time);
	}
	/* With no switch since then, it has run for as long as the CPU has been heard. */
	sx_cpu_enter(tracker, cpu, thread, thread->cpu ? time : cpu->heard_since);
	if (cpu->mode.is_known)
		sx_thread_set_mode(tracker, thread, cpu->mode_since, cpu->mode);
	cpu->mode = (struct sx_mode){};
	sx_cpu_refresh(tracker, cpu, SX_MAX(cpu->change_time, cpu->switch_time));
}

void sx_cpu_refresh(struct sx_tracker *tracker, struct sx_tracked_cpu *cpu, int64_t time)
{
	const struct sx_tracked_thread *thread = cpu->thread;
	bool in_syscall = (thread ? thread->mode : cpu->mode).syscall;
	int cpu_state = in_syscall ? SX_CPU_SYSCALL : SX_CPU_USER;
	int thread_state = in_syscall ? SX_THREAD_SYSCALL : SX_THREAD_USER;
	bool is_known = thread || cpu->mode.is_known || sx_cpu_depth(cpu);

	if (sx_cpu_depth(cpu))
		cpu_state = cpu->irq_depth ? SX_CPU_IRQ : SX_CPU_SOFTIRQ;
	else if (thread && !thread->ids.tid)
		cpu_state = SX_CPU_IDLE;
	if (sx_cpu_depth(cpu) || cpu->is_between_softirqs)
		thread_state = SX_THREAD_INTERRUPTED;
	cpu->change_time = time;
	if (SX_LIKELY(is_known))
		sx_track_int(tracker, cpu->ids.state, time, cpu_state);
	else
		sx_track_null(tracker, cpu->ids.state, time);
	if (SX_LIKELY(thread))
		sx_track_int(tracker, thread->ids.state, time, thread_state);
}

static void change_mode(struct sx_tracker *tracker, struct sx_tracked_cpu *cpu, int64_t time,
			int32_t syscall)
{
	struct sx_mode mode = { syscall, true };

	sx_cpu_end_handlers(tracker, cpu, time);
	if (SX_LIKELY(cpu->thread)) {
		sx_thread_set_mode(tracker, cpu->thread, time, mode);
		sx_thread_end_spin(tracker, cpu->thread, time);
		cpu->thread->early_cause = 0;
	} else {
		cpu->mode = mode;
		cpu->mode_since = time;
	}
	sx_cpu_refresh(tracker, cpu, time);
}

SX_HANDLER(sx_on_syscall_entry)
{
	struct sx_tracked_thread *thread = cpu->thread;

	/* The last call has no exit, so nothing says how long it lasted. */
	if (SX_UNLIKELY(thread && thread->mode.syscall))
		sx_thread_amend_mode(tracker, thread,
				     sx_history_since(tracker->history, thread->ids.syscall),
				     event->ts, 0);
	change_mode(tracker, cpu, event->ts, binding->name);
}

/* The one exit of LTTng 2.5 and older has neither a name nor a number. */
static bool names_its_call(const struct sx_tracker *tracker, const struct sx_binding *binding)
{
	return binding->fields[0] ||
	       strcmp(sx_pool_text(&tracker->history->strings, binding->name), "unknown") != 0;
}

SX_HANDLER(sx_on_syscall_exit)
{
	struct sx_tracked_thread *thread = cpu->thread;

	/* The call began before the thread was first seen, so it has not yet been in user mode. */
	if (SX_UNLIKELY(thread && !thread->mode.is_known) && names_its_call(tracker, binding))
		sx_thread_amend_mode(tracker, thread, thread->known_since, event->ts,
				     binding->name);
	change_mode(tracker, cpu, event->ts, 0);
}

struct sx_error *sx_kernel_run_times(const struct sx_kernel *kernel, int32_t run_time,
				     const int64_t *times, size_t count, int64_t *sums)
{
	const struct sx_history *details = kernel->details;
	struct sx_history_cursor cursor = { details, run_time };

	for (size_t i = 0; i < count && run_time != SX_NO_ATTRIBUTE; i++) {
		int64_t time = SX_MIN(SX_MAX(times[i], details->begin), details->end);

		SX_TRY(sx_history_seek(&cursor, time));

		uint64_t value = cursor.interval.value.integer;

		sums[i] = sx_wrap_add(sums[i],
				      value / 2 + (value & 1) *
							  sx_wrap_sub(time, cursor.interval.start));
	}
	return NULL;
}
