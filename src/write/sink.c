/* Driving a sink over the ordered scan. */
#include "write/sink.h"

static const struct sx_sink *const sinks[] = {
	[SX_PRINT_TEXT] = &sx_text_sink,   [SX_PRINT_FTRACE] = &sx_ftrace_sink,
	[SX_PRINT_PERF] = &sx_perf_sink,   [SX_PRINT_BABELTRACE] = &sx_babeltrace_sink,
	[SX_PRINT_JSONL] = &sx_jsonl_sink, [SX_PRINT_CSV] = &sx_csv_sink,
};

struct run {
	struct sx_printer printer;
	const struct sx_sink *sink;
	struct sx_pen *pens; /* one for each thread */
	int fd;
};

void *sx_pen_add_plan(struct sx_pen *pen, const struct sx_class *cls, sx_plan_fn *make)
{
	if (!sx_vec_extend(&pen->plans, cls->index + 1))
		return NULL;
	return pen->plans.items[cls->index] = make(pen, cls);
}

static struct sx_error *format_chunk(void *context, const struct sx_chunk *chunk)
{
	struct run *run = context;
	struct sx_pen *pen = &run->pens[chunk->worker];

	SX_TRY(run->sink->format(pen, chunk));
	return pen->scratch.failed ? sx_error_nomem() : NULL;
}

/* The head waits for the first chunk, so that a wrong selection prints nothing but its error. */
static struct sx_error *write_head(struct run *run)
{
	return sx_buf_flush(&run->printer.head, run->fd, "the output");
}

static struct sx_error *write_chunk(void *context, const struct sx_chunk *chunk)
{
	struct run *run = context;

	SX_TRY(write_head(run));
	if (run->sink->amend)
		run->sink->amend(&run->pens[chunk->worker]);
	return sx_buf_flush(&run->pens[chunk->worker].out, run->fd, "the output");
}

static void run_fini(struct run *run)
{
	for (size_t i = 0; run->pens && i < run->printer.trace->jobs; i++) {
		sx_buf_fini(&run->pens[i].out);
		sx_buf_fini(&run->pens[i].scratch);
		sx_arena_fini(&run->pens[i].arena);
		sx_vec_fini(&run->pens[i].plans);
	}
	if (run->pens && run->sink->close)
		run->sink->close(&run->printer);
	free(run->pens);
	sx_buf_fini(&run->printer.head);
}

struct sx_error *sx_trace_print(struct sx_trace *trace, const struct sx_iter_options *select,
				const struct sx_print_options *options, int fd)
{
	static const struct sx_scan_ops ops = { format_chunk, write_chunk };
	SX_AUTO(run_fini) struct run run = { { trace, .query = sx_query_of(select) }, .fd = fd };
	struct sx_printer *printer = &run.printer;

	sx_options_copy(&printer->options, sizeof(printer->options), options);
	if ((size_t)printer->options.format >= SX_COUNT(sinks) || !sinks[printer->options.format])
		return sx_error_new(SX_ERR_USAGE, "there is no print format %d",
				    printer->options.format);
	run.sink = sinks[printer->options.format];
	run.pens = SX_NEED(aligned_alloc(_Alignof(struct sx_pen), trace->jobs * sizeof(*run.pens)));
	for (size_t i = 0; i < trace->jobs; i++)
		run.pens[i] = (struct sx_pen){ printer };
	if (run.sink->open)
		SX_TRY(run.sink->open(printer));
	SX_TRY(sx_scan_ordered(trace, &printer->query, &ops, &run));
	return write_head(&run);
}
