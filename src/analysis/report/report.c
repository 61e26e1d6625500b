#include "analysis/report/report.h"

#include <strings.h>

#include "analysis/report/survey.h"

enum { DEFAULT_OUTLIERS = 10, DEFAULT_ROWS = 20 };

static const struct sx_topic *const topics[] = {
	[SX_REPORT_CPU] = &sx_cpu_topic,   [SX_REPORT_SCHED] = &sx_sched_topic,
	[SX_REPORT_IRQ] = &sx_irq_topic,   [SX_REPORT_SYSCALLS] = &sx_syscalls_topic,
	[SX_REPORT_IO] = &sx_io_topic,	   [SX_REPORT_MEM] = &sx_mem_topic,
	[SX_REPORT_FREQ] = &sx_freq_topic,
};

const char *sx_report_name(enum sx_report_kind kind)
{
	return (size_t)kind < SX_COUNT(topics) ? topics[kind]->name : NULL;
}

struct sx_error *sx_report_find(const char *name, enum sx_report_kind *out)
{
	SX_AUTO(sx_buf_fini) struct sx_buf names = {};

	for (size_t i = 0; i < SX_COUNT(topics); i++) {
		if (!strcasecmp(name, topics[i]->name)) {
			*out = i;
			return NULL;
		}
		sx_buf_printf(&names, "%s%s", i ? ", " : "", topics[i]->name);
	}
	return sx_error_advise(sx_error_new(SX_ERR_USAGE, "there is no report '%s'", name),
			       "name one of %s before the trace", sx_buf_string(&names));
}

static struct sx_error *make(struct sx_trace *trace, const struct sx_iter_options *select,
			     const struct sx_report_options *options,
			     void (*put)(struct sx_sheet *sheet, struct sx_buf *out), bool has_gaps,
			     struct sx_buf *out)
{
	if (!sx_report_name(options->kind))
		return sx_error_new(SX_ERR_USAGE, "there is no report %d", options->kind);
	if (options->top > SX_REPORT_MAX_TOP)
		return sx_error_new(SX_ERR_USAGE, "a report lists at most %d outliers",
				    SX_REPORT_MAX_TOP);
	if (options->kind == SX_REPORT_FREQ && sx_query_of(select).options.tids.count)
		return sx_error_new(SX_ERR_USAGE, "`report freq` is about CPUs, not threads");

	SX_AUTO(sx_survey_fini)
	struct sx_survey survey = {
		.sheet.max_outliers = options->top ?: DEFAULT_OUTLIERS,
		.sheet.max_rows = options->all ? SIZE_MAX : (options->top ?: DEFAULT_ROWS),
		.trace = trace,
		.topic = topics[options->kind],
		.knows_gaps = has_gaps || sx_trace_has_gaps(trace),
	};
	struct sx_error *error = sx_survey_run(&survey, select);

	if (survey.needs_gaps) {
		sx_error_free(error);
		return make(trace, select, options, put, true, out);
	}
	SX_TRY(error);
	put(&survey.sheet, out);
	return out->failed ? sx_error_nomem() : NULL;
}

struct sx_error *sx_report_write(struct sx_trace *trace, const struct sx_iter_options *select,
				 const struct sx_report_options *given, int fd)
{
	SX_AUTO(sx_buf_fini) struct sx_buf out = {};
	struct sx_report_options options;

	sx_options_copy(&options, sizeof(options), given);
	SX_TRY(make(trace, select, &options, options.json ? sx_sheet_json : sx_sheet_text, false,
		    &out));
	return sx_buf_flush(&out, fd, "the output");
}

struct sx_error *sx_report_tables(struct sx_trace *trace, const char *name,
				  const struct sx_iter_options *select, struct sx_buf *out)
{
	struct sx_report_options options = {};

	SX_TRY(sx_report_find(name, &options.kind));
	return make(trace, select, &options, sx_sheet_grids, false, out);
}
