#include "kernel/needs.h"

#include <fnmatch.h>

enum { MAX_GROUPS = 2, MAX_CHOICES = 3 };

#define SCHED "sched:sched_switch sched:sched_waking sched:sched_wakeup_new sched:sched_process_*"
#define IRQ "irq:irq_handler_* irq:softirq_*"
#define BLOCK "block:block_rq_insert block:block_rq_issue block:block_rq_complete"
#define LTTNG_SCHED "sched_switch,sched_waking,sched_wakeup_new,sched_process_*,lttng_statedump_*"
#define LTTNG_IRQ "irq_handler_*,irq_softirq_*"

static const struct need {
	const char *name;
	const char *groups[MAX_GROUPS][MAX_CHOICES]; /* one event of each group must occur */
	const char *tracepoints, *lttng_events;
	bool wants_syscalls;
	const char *rtems; /* NULL: RTEMS has no such events */
} needs[SX_NEED_COUNT] = {
	[SX_NEED_STATE] = { "state",
			    { { "sched_switch" } },
			    SCHED " " IRQ,
			    LTTNG_SCHED "," LTTNG_IRQ,
			    true,
			    "CONFIGURE_RECORD_EXTENSIONS_ENABLED" },
	[SX_NEED_WHY] = { "why",
			  { { "sched_switch" } },
			  SCHED " sched:sched_migrate_task sched:sched_pi_setprio " IRQ
				" timer:hrtimer_expire_* block:block_rq_complete net:net_dev_queue",
			  LTTNG_SCHED ",sched_migrate_task,sched_pi_setprio," LTTNG_IRQ
				      ",timer_hrtimer_expire_*,block_rq_complete,net_dev_queue",
			  true,
			  "CONFIGURE_RECORD_EXTENSIONS_ENABLED" },
	[SX_NEED_CPU] = { "report cpu",
			  { { "sched_switch" } },
			  SCHED,
			  LTTNG_SCHED,
			  .rtems = "CONFIGURE_RECORD_EXTENSIONS_ENABLED" },
	[SX_NEED_SCHED] = { "report sched",
			    { { "sched_switch" }, { "sched_waking", "sched_wakeup" } },
			    SCHED,
			    LTTNG_SCHED },
	[SX_NEED_IRQ] = { "report irq",
			  { { "irq_handler_entry", "irq_softirq_entry" },
			    { "irq_handler_exit", "irq_softirq_exit" } },
			  IRQ,
			  LTTNG_IRQ,
			  .rtems = "CONFIGURE_RECORD_INTERRUPTS_ENABLED" },
	[SX_NEED_SYSCALLS] = { "report syscalls",
			       { { "*syscall_entry_*" }, { "*syscall_exit_*" } },
			       SCHED,
			       LTTNG_SCHED,
			       true },
	[SX_NEED_IO] = { "report io",
			 { { "block_rq_issue" }, { "block_rq_complete" } },
			 BLOCK,
			 LTTNG_SCHED ",block_rq_*" },
	[SX_NEED_MEM] = { "report mem",
			  { { "kmem_mm_page_alloc", "kmem_mm_page_free" } },
			  "kmem:mm_page_alloc kmem:mm_page_free",
			  LTTNG_SCHED ",kmem_mm_page_alloc,kmem_mm_page_free" },
	[SX_NEED_FREQ] = { "report freq",
			   { { "power_cpu_frequency", "power_cpu_idle" } },
			   "power:cpu_frequency power:cpu_idle",
			   "power_cpu_frequency,power_cpu_idle" },
};

const char *sx_need_name(enum sx_need need)
{
	return needs[need].name;
}

/* A native class may stand for several in the view, so its count goes for each of them. */
static bool occurs(const struct sx_trace *trace, const uint64_t *counts, const char *glob)
{
	sx_vec_each(at, &trace->classes) {
		const struct sx_class *cls = *at;
		bool has_events = counts[cls->index] || counts[cls->native->index] ||
				  (cls->native->is_record && cls->native->count);

		if (has_events && cls->lttng == cls && !fnmatch(glob, cls->name, 0))
			return true;
	}
	return false;
}

bool sx_need_is_met(enum sx_need need, const struct sx_trace *trace, const uint64_t *counts)
{
	for (size_t g = 0; g < MAX_GROUPS && needs[need].groups[g][0]; g++) {
		bool is_met = false;

		for (const char *const *glob = needs[need].groups[g]; *glob; glob++)
			is_met |= occurs(trace, counts, *glob);
		if (!is_met)
			return false;
	}
	return true;
}

void sx_need_describe(enum sx_need need, struct sx_buf *out)
{
	for (size_t g = 0; g < MAX_GROUPS; g++) {
		const char *const *group = needs[need].groups[g];

		for (size_t i = 0; group[i]; i++) {
			sx_buf_text(out, i ? " or " : (g ? ", and " : ""));
			sx_buf_text(out, group[i] + (group[i][0] == '*'));
		}
	}
}

/* The tracer of the first kernel recording, or else of the first one. */
static enum sx_tracer tracer_of(const struct sx_trace *trace)
{
	sx_vec_each(source, &trace->sources)
		if (sx_source_is_kernel(*source))
			return (*source)->tracer;
	return trace->sources.items[0]->tracer;
}

static void append_tracepoints(const struct need *need, struct sx_buf *out)
{
	for (const char *at = need->tracepoints; *at; at += strspn(at, " ")) {
		int length = strcspn(at, " ");
		const char *quote = memchr(at, '*', length) ? "'" : "";

		sx_buf_printf(out, " -e %s%.*s%s", quote, length, at, quote);
		at += length;
	}
	sx_buf_text(out, need->wants_syscalls ? " -e 'raw_syscalls:*' COMMAND" : " COMMAND");
}

void sx_need_command(enum sx_need which, const struct sx_trace *trace, struct sx_buf *out)
{
	const struct need *need = &needs[which];
	enum sx_tracer tracer = tracer_of(trace);

	if (tracer == SX_TRACER_PERF || tracer == SX_TRACER_FTRACE) {
		sx_buf_text(out, tracer == SX_TRACER_PERF ? "perf record -a -k mono" :
							    "trace-cmd record -C mono");
		append_tracepoints(need, out);
	} else if (tracer != SX_TRACER_RTEMS) {
		sx_buf_printf(out, "lttng enable-event -k '%s'%s", need->lttng_events,
			      need->wants_syscalls ? " && lttng enable-event -k --syscall --all" :
						     "");
	} else if (need->rtems) {
		sx_buf_printf(out, "#define %s", need->rtems);
	} else {
		sx_buf_text(out, "(RTEMS does not record these events)");
	}
}

struct sx_error *sx_need_error(enum sx_need need, const struct sx_trace *trace)
{
	SX_AUTO(sx_buf_fini) struct sx_buf events = {};
	SX_AUTO(sx_buf_fini) struct sx_buf command = {};

	sx_need_describe(need, &events);
	sx_need_command(need, trace, &command);
	return sx_error_advise(sx_error_new(SX_ERR_MISSING,
					    "%s: the trace lacks events that `%s` needs: %s",
					    trace->sources.items[0]->path, sx_need_name(need),
					    sx_buf_string(&events)),
			       "record with: %s", sx_buf_string(&command));
}
