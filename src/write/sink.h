/* A sink is one text format of `print`. Threads format chunks at once; they come out in order. */
#pragma once

#include <sextant/print.h>

#include "model/scan.h"

/* One call of sx_trace_print(). */
struct sx_printer {
	struct sx_trace *trace;
	struct sx_print_options options;
	struct sx_query query; /* a sink's open may adjust it */
	struct sx_buf head; /* what goes before the first event */
	void *state; /* the sink's, which threads only read */
};

/* What one thread writes with. */
struct sx_pen {
	const struct sx_printer *printer;
	struct sx_buf out; /* written and emptied after each chunk */
	struct sx_buf scratch;
	struct sx_arena arena; /* lasts as long as the pen */
	SX_VEC(void *) plans; /* see sx_pen_plan() */
	void *state; /* the sink's; starts as NULL */
	struct {
		int64_t ns;
		uint32_t span, size;
		char text[16];
	} time; /* see sx_put_time() */
} __attribute__((aligned(128)));

struct sx_sink {
	struct sx_error *(*open)(struct sx_printer *printer); /* may be NULL */
	/* Append the chunk's lines to @pen->out. A failed buffer is noticed by the caller. */
	struct sx_error *(*format)(struct sx_pen *pen, const struct sx_chunk *chunk);
	void (*close)(struct sx_printer *printer); /* may be NULL; also after a failed open */
	/* Change @pen->out just before it is written, one chunk at a time. May be NULL. */
	void (*amend)(struct sx_pen *pen);
};

extern const struct sx_sink sx_text_sink, sx_ftrace_sink, sx_perf_sink, sx_babeltrace_sink,
	sx_jsonl_sink, sx_csv_sink;

/* Work out what a sink needs to know of a class, in @pen->arena. NULL: out of memory. */
typedef void *sx_plan_fn(struct sx_pen *pen, const struct sx_class *cls);

void *sx_pen_add_plan(struct sx_pen *pen, const struct sx_class *cls, sx_plan_fn *make);

/* The class's plan, made when this pen first meets the class. NULL: out of memory. */
SX_INLINE void *sx_pen_plan(struct sx_pen *pen, const struct sx_class *cls, sx_plan_fn *make)
{
	if (SX_LIKELY(cls->index < pen->plans.count && pen->plans.items[cls->index]))
		return pen->plans.items[cls->index];
	return sx_pen_add_plan(pen, cls, make);
}
