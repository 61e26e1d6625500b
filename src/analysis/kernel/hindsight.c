/* Corrections to the past, when an event shows what a thread or a CPU was really doing. */
#include "analysis/kernel/tracker.h"
#include "state/query.h"

#define BIT(value) (1U << (value))

enum {
	THREAD_RUNNING = BIT(SX_THREAD_USER) | BIT(SX_THREAD_SYSCALL),
	THREAD_WAITING =
		BIT(SX_THREAD_BLOCKED) | BIT(SX_THREAD_WAIT_CPU) | BIT(SX_THREAD_WAIT_UNKNOWN),
	CPU_RUNNING = BIT(SX_CPU_USER) | BIT(SX_CPU_SYSCALL),
};

/* Amend the CPU that the thread was on at the amendment's start. */
static struct sx_error *amend_host(struct sx_tracker *tracker,
				   const struct sx_tracked_thread *thread,
				   struct sx_amendment amendment)
{
	struct sx_interval queue;

	SX_TRY(sx_history_at(tracker->history, thread->ids.queue, amendment.begin, &queue));

	const struct sx_tracked_cpu *cpu =
		queue.value.type ? sx_tracker_cpu(tracker, queue.value.integer) : NULL;

	if (cpu)
		sx_history_amend(tracker->history, cpu->ids.state, amendment);
	return NULL;
}

static struct sx_error *amend_hosts(struct sx_tracker *tracker,
				    const struct sx_tracked_thread *thread, int64_t since,
				    int state)
{
	struct sx_history_cursor cursor = { tracker->history, thread->ids.state };
	const struct sx_interval *run = &cursor.interval;

	SX_TRY(sx_history_seek(&cursor, since));
	while (!cursor.is_done) {
		int64_t end = run->end < tracker->history->end ? run->end + 1 : SX_STILL_OPEN;

		if (THREAD_RUNNING & BIT(run->value.integer))
			SX_TRY(amend_host(tracker, thread,
					  (struct sx_amendment){ SX_MAX(since, run->start), end,
								 CPU_RUNNING, state }));
		SX_TRY(sx_history_next(&cursor));
	}
	return NULL;
}

void sx_thread_amend_mode(struct sx_tracker *tracker, struct sx_tracked_thread *thread,
			  int64_t since, int64_t now, int32_t syscall)
{
	struct sx_history *history = tracker->history;

	sx_history_reach(history, now);
	sx_history_fail(history, amend_hosts(tracker, thread, since,
					     syscall ? SX_CPU_SYSCALL : SX_CPU_USER));
	sx_history_amend(history, thread->ids.state,
			 (struct sx_amendment){ since, SX_STILL_OPEN, THREAD_RUNNING,
						syscall ? SX_THREAD_SYSCALL : SX_THREAD_USER });
	sx_thread_set_mode(tracker, thread, since, (struct sx_mode){ syscall });
}

void sx_cpu_amend_context(struct sx_tracker *tracker, struct sx_tracked_cpu *cpu, int state)
{
	struct sx_amendment amendment = { cpu->heard_since, SX_STILL_OPEN,
					  CPU_RUNNING | BIT(SX_CPU_IDLE), state };

	sx_history_amend(tracker->history, cpu->ids.state, amendment);
	if (!cpu->thread) {
		sx_track_int(tracker, cpu->ids.state, cpu->change_time, state);
		return;
	}
	amendment.from = THREAD_RUNNING;
	amendment.to = SX_THREAD_INTERRUPTED;
	sx_history_amend(tracker->history, cpu->thread->ids.state, amendment);
}

void sx_thread_doubt_wait(struct sx_tracker *tracker, struct sx_tracked_thread *thread)
{
	struct sx_history *history = tracker->history;

	if (THREAD_WAITING & BIT(sx_history_ongoing(history, thread->ids.state).integer))
		sx_thread_forget(tracker, thread,
				 sx_wrap_add(sx_history_since(history, thread->ids.state), 1));
}

void sx_thread_doubt_sleep(struct sx_tracker *tracker, const struct sx_tracked_thread *thread)
{
	if (thread->early_cause &&
	    sx_history_ongoing(tracker->history, thread->ids.state).integer == SX_THREAD_BLOCKED)
		sx_history_update(tracker->history, thread->ids.state,
				  sx_state_int(SX_THREAD_WAIT_UNKNOWN));
}

void sx_thread_doubt_outsider(struct sx_tracker *tracker, struct sx_tracked_thread *thread,
			      int64_t end)
{
	if (thread->cpu)
		sx_cpu_lose_track(tracker, thread->cpu, sx_wrap_add(end, 1));
	else
		sx_thread_doubt_wait(tracker, thread);
}
