#include "analysis/why/words.h"

#include "base/number.h"
#include "kernel/needs.h"

enum { LISTED_NAMESAKES = 12 };

void sx_why_name_thread(int32_t tid, const char *name, struct sx_buf *out)
{
	if (name && *name)
		sx_buf_printf(out, "%s (%d)", name, tid);
	else
		sx_buf_printf(out, "thread %d", tid);
}

static void name_cause(const struct sx_why_what *what, int64_t sector, struct sx_buf *out)
{
	static const char *const words[][2] = {
		[SX_CAUSE_IRQ] = { "an interrupt", "interrupt" },
		[SX_CAUSE_SOFTIRQ] = { "a softirq", "softirq" },
		[SX_CAUSE_TIMER] = { "a timer", "timer" },
		[SX_CAUSE_DISK] = { "a disk", "disk" },
	};

	if (what->by == SX_CAUSE_THREAD) {
		sx_buf_text(out, what->operation ? "a packet from " : "");
		sx_why_name_thread(what->tid, what->name, out);
		return;
	}
	if (what->name)
		sx_buf_printf(out, "%s %s", words[what->by][1], what->name);
	else
		sx_buf_text(out, words[what->by][0]);
	if (!what->operation)
		return;
	sx_buf_printf(out, " (%s", what->operation);
	if (sector >= 0)
		sx_buf_printf(out, " at sector %lld", (long long)sector);
	sx_buf_char(out, ')');
}

void sx_why_describe(const struct sx_why_what *what, int64_t sector, struct sx_buf *out)
{
	static const struct {
		const char *state, *by, *by_idle, *by_unknown;
	} words[] = {
		[SX_WHY_RUNNING] = { "running", ", spinning on a lock of " },
		[SX_WHY_INTERRUPTED] = { "interrupted", " by ", NULL, " by an unknown handler" },
		[SX_WHY_PREEMPTED] = { "preempted", " by ", ", while its CPU was idle",
				       " by an unknown thread" },
		[SX_WHY_WAKING] = { "waiting for a CPU after a wake-up", ", behind ",
				    ", while that CPU was idle", ", behind an unknown thread" },
		[SX_WHY_BLOCKED] = { "blocked", ", woken by " },
		[SX_WHY_WAITING] = { "off its CPU, blocked or preempted" },
		[SX_WHY_UNBORN] = { "not yet created", " by " },
		[SX_WHY_EXITED] = { "exited" },
		[SX_WHY_UNKNOWN] = { "in an unknown state", ", until woken by " },
	};
	__auto_type row = &words[what->state];

	sx_buf_text(out, row->state);
	if (what->syscall)
		sx_buf_printf(out, " in %s", what->syscall);
	if (what->form == SX_WHY_ENDLESS) {
		sx_buf_text(out, ", until the trace ends");
	} else if (what->by == SX_CAUSE_THREAD && !what->tid && row->by_idle) {
		sx_buf_text(out, row->by_idle);
	} else if (what->by) {
		sx_buf_text(out, row->by);
		name_cause(what, sector, out);
	} else if (what->state == SX_WHY_BLOCKED) {
		sx_buf_text(out, ", waker unknown");
	} else if (what->form == SX_WHY_DETAIL && !what->syscall) {
		sx_buf_text(out, row->by_unknown ?: " outside system calls");
	}
}

static void note_namesakes(const struct sx_explanation *explanation, struct sx_buf *out)
{
	size_t count = explanation->namesakes.count;

	if (!count)
		return;
	sx_buf_text(out, "Of the threads with that name, this one waited longest. The others:");
	for (size_t i = 0; i < SX_MIN(count, LISTED_NAMESAKES); i++)
		sx_buf_printf(out, "%s %d", i ? "," : "", explanation->namesakes.items[i]);
	if (count > LISTED_NAMESAKES)
		sx_buf_printf(out, " and %zu more", count - LISTED_NAMESAKES);
	sx_buf_put(out, ".", 2);
}

static void note_losses(const struct sx_explanation *explanation, struct sx_buf *out)
{
	static const char note[] = "The tracer lost events in this interval.";

	sx_vec_each(gap, &explanation->kernel->gaps) {
		if (gap->begin <= explanation->end && gap->end >= explanation->begin) {
			sx_buf_put(out, note, sizeof(note));
			return;
		}
	}
}

static void note_lacks(const struct sx_kernel *kernel, struct sx_buf *out)
{
	static const char rtems[] =
		"RTEMS records neither why a thread leaves its CPU nor who wakes it.";

	if (kernel->source->tracer == SX_TRACER_RTEMS) {
		sx_buf_put(out, rtems, sizeof(rtems));
		return;
	}
	if (kernel->has_wakeups && kernel->has_syscalls && kernel->has_irqs && !kernel->is_partial)
		return;
	if (kernel->is_partial)
		sx_buf_text(out,
			    "Many switches are missing, as when only one process is recorded. ");
	if (!kernel->has_wakeups)
		sx_buf_text(out,
			    "No sched_waking or sched_wakeup was recorded, so wakers are unknown "
			    "and a sleep includes the wait for a CPU after it. ");
	if (!kernel->has_syscalls)
		sx_buf_text(out, "No system calls were recorded. ");
	if (!kernel->has_irqs)
		sx_buf_text(out, "No interrupts were recorded, so they count as running. ");

	out->size -= !out->failed;
	sx_buf_char(out, '\0');
	sx_buf_text(out, "For a full answer, record with: ");
	sx_need_command(SX_NEED_WHY, kernel->source->trace, out);
	sx_buf_char(out, '\0');
}

void sx_why_notes(const struct sx_explanation *explanation, struct sx_buf *out)
{
	note_namesakes(explanation, out);
	note_losses(explanation, out);
	if (explanation->is_chain_cut)
		sx_buf_printf(out, "Chains of wake-ups are followed through %d threads only.%c",
			      SX_WHY_MAX_WAKERS, '\0');
	note_lacks(explanation->kernel, out);
}
