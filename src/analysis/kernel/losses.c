/*
 * Lost events. While a CPU is not heard, any thread that runs nowhere else may have been woken and
 * run there. So all of those become unknown, until an event of their own says otherwise.
 */
#include "analysis/kernel/tracker.h"

void sx_thread_forget(struct sx_tracker *tracker, struct sx_tracked_thread *thread, int64_t time)
{
	sx_thread_doubt_sleep(tracker, thread);
	if (sx_history_ongoing(tracker->history, thread->ids.state).type)
		sx_track_int(tracker, thread->ids.state, time, SX_THREAD_UNKNOWN);
	sx_thread_set_mode(tracker, thread, time, (struct sx_mode){});
	sx_track_null(tracker, thread->ids.queue, time);
	sx_track_detail(tracker, thread->ids.cause, time, -1);
	thread->early_cause = 0;
	thread->is_known = thread->is_forked = thread->is_queue_stale = false;
}

void sx_cpu_forget(struct sx_tracker *tracker, struct sx_tracked_cpu *cpu, int64_t time)
{
	struct sx_tracked_thread *thread = cpu->thread;

	sx_cpu_end_handlers(tracker, cpu, time);
	if (thread) {
		sx_cpu_leave(tracker, cpu, time);
		sx_thread_forget(tracker, thread, time);
	}
	sx_cpu_forget_softirqs(tracker, cpu, time);
	sx_track_null(tracker, cpu->ids.thread, time);
	sx_track_null(tracker, cpu->ids.state, time);
	sx_track_detail(tracker, cpu->ids.idle_state, time, -1);
	cpu->mode = (struct sx_mode){};
	cpu->is_heard = cpu->is_context_known = cpu->has_left_irq = false;
}

void sx_cpu_lose_track(struct sx_tracker *tracker, struct sx_tracked_cpu *cpu, int64_t time)
{
	sx_cpu_forget(tracker, cpu, cpu->last_time + (cpu->last_time < time));
}

void sx_cpu_hear(struct sx_tracker *tracker, struct sx_tracked_cpu *cpu, int64_t time)
{
	cpu->is_heard = true;
	cpu->heard_since = cpu->change_time = time;
}

static void forget_waiting_threads(struct sx_tracker *tracker, int64_t time)
{
	size_t kept = 0;

	sx_vec_each(item, &tracker->known) {
		struct sx_tracked_thread *thread = *item;

		thread->is_listed = thread->cpu;
		if (thread->cpu)
			tracker->known.items[kept++] = thread;
		else
			sx_thread_forget(tracker, thread, time);
	}
	tracker->known.count = kept;
}

static void enter_gap(struct sx_tracker *tracker, const struct sx_kernel_gap *gap)
{
	struct sx_tracked_cpu *cpu = sx_tracker_cpu(tracker, gap->cpu);

	if (cpu) {
		sx_cpu_forget(tracker, cpu, gap->begin);
		cpu->gap_end = SX_MAX(cpu->gap_end, gap->end);
	} else {
		sx_vec_each(each, &tracker->cpus)
			if (*each)
				sx_cpu_forget(tracker, *each, gap->begin);
	}
	tracker->gap_end = SX_MAX(tracker->gap_end, gap->end);
	forget_waiting_threads(tracker, gap->begin);
}

void sx_tracker_enter_gaps(struct sx_tracker *tracker, int64_t time)
{
	const struct sx_kernel_gap *gaps = tracker->gaps.items;
	size_t at = tracker->gaps_entered;

	for (; at < tracker->gaps.count && gaps[at].begin <= time; at++)
		enter_gap(tracker, &gaps[at]);
	tracker->gaps_entered = at;
	tracker->next_gap = at < tracker->gaps.count ? gaps[at].begin : INT64_MAX;
}

SX_HANDLER(sx_on_loss)
{
	tracker->needs_gaps = !tracker->knows_gaps;
}

static bool is_bound(const struct sx_class *cls, void *bindings)
{
	return ((const struct sx_binding *)bindings)[cls->index].handle;
}

struct sx_error *sx_tracker_find_gaps(struct sx_tracker *tracker, struct sx_trace *trace)
{
	if (tracker->knows_gaps)
		SX_TRY(sx_gaps_find(trace, is_bound, tracker->bindings, &tracker->kernel->gaps));
	sx_vec_each(gap, &tracker->kernel->gaps)
		SX_NEED(sx_vec_push(&tracker->gaps, *gap));
	/* Among merged traces, the one with the switches may end before the others. */
	sx_vec_each(cls, &trace->classes) {
		int64_t end = (*cls)->source->end;

		if (tracker->bindings[(*cls)->index].handle == sx_on_switch &&
		    end >= (*cls)->source->begin && end < trace->end)
			SX_NEED(sx_vec_push(&tracker->gaps,
					    (struct sx_kernel_gap){ end + 1, end + 1, -1 }));
	}
	sx_gaps_sort(&tracker->gaps);
	return NULL;
}
