/*
 * Lost events. While a CPU is not heard, any thread that runs nowhere else may have been woken and
 * run there. So all of those become unknown, until an event of their own says otherwise.
 */
#include "analysis/kernel/tracker.h"

void sx_thread_forget(struct sx_tracker *tracker, struct sx_tracked_thread *thread, int64_t time)
{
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
	cpu->is_heard = cpu->is_context_known = false;
}

void sx_cpu_hear(struct sx_tracker *tracker, struct sx_tracked_cpu *cpu, int64_t time)
{
	cpu->is_heard = true;
	cpu->heard_since = cpu->change_time = time;
	if (cpu->gap_end <= time)
		return;
	/* LTTng dates a loss only by its packet. It ended when events could be written again. */
	cpu->gap_end = tracker->gap_end = time;
	sx_vec_each(other, &tracker->cpus)
		if (*other)
			tracker->gap_end = SX_MAX(tracker->gap_end, (*other)->gap_end);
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

static void lose_cpu(struct sx_tracker *tracker, struct sx_tracked_cpu *cpu,
		     const struct sx_kernel_gap *gap)
{
	/* What its last event said still holds for that nanosecond. */
	sx_cpu_forget(tracker, cpu, sx_wrap_add(gap->begin, cpu->last_time == gap->begin));
	cpu->gap_end = gap->end;
}

/* A CPU whose first events were overwritten was not heard from the very start. */
static void doubt_the_past(struct sx_tracker *tracker, int64_t time)
{
	if (time <= tracker->doubted_until)
		return;
	sx_vec_each(thread, &tracker->threads)
		sx_thread_doubt_waits(tracker, *thread, tracker->doubted_until);
	tracker->doubted_until = time;
}

SX_HANDLER(sx_on_loss)
{
	struct sx_loss loss;

	memcpy(&loss, event->data, sizeof(loss));

	struct sx_kernel_gap gap = { event->ts, sx_wrap_add(event->ts, loss.duration_ns),
				     cpu ? cpu->number : -1, loss.events };

	if (cpu && cpu->last_time == INT64_MIN)
		doubt_the_past(tracker, event->ts);
	if (!sx_vec_push(&tracker->kernel->gaps, gap))
		sx_history_fail(tracker->history, sx_error_nomem());
	if (cpu)
		lose_cpu(tracker, cpu, &gap);
	else
		sx_vec_each(each, &tracker->cpus)
			if (*each)
				lose_cpu(tracker, *each, &gap);
	tracker->gap_end = SX_MAX(tracker->gap_end, gap.end);
	forget_waiting_threads(tracker, sx_wrap_add(gap.begin, cpu && cpu->last_time == gap.begin));
}
