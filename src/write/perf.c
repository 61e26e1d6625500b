/* The columns of `perf script --ns`. */
#include <stdio.h>

#include "write/frames.h"
#include "write/line.h"

enum { NAME_WIDTH = 24, MAX_NAME_WIDTH = 64 };

struct plan {
	struct sx_piece name;
	struct sx_message message;
	const struct sx_field *period, *ip; /* of a sample that is not a tracepoint's */
	const struct sx_field *chain;
};

/* Flame-graph scripts take a line that starts with a space for a frame. */
static void put_thread(struct sx_buf *out, const struct sx_pen *pen, const struct sx_thread *thread)
{
	int width = thread->has_chain ? 0 : 16;
	char unknown[16];

	snprintf(unknown, sizeof(unknown), ":%d", thread->tid);
	if (!thread->tid)
		sx_escape_padded(out, sx_span_of("swapper"), width);
	else
		sx_escape_padded(out, thread->name.size ? thread->name : sx_span_of(unknown),
				 width);
	sx_buf_printf(out, " %7d ", thread->tid);
	if (thread->cpu >= 0)
		sx_buf_printf(out, "[%03d] ", thread->cpu);
}

/* perf aligns the names of the events that it was asked to record. */
static int name_width(const struct sx_source *source)
{
	size_t width = 0;

	if (source->tracer != SX_TRACER_PERF || !source->is_counted)
		return NAME_WIDTH;
	sx_vec_each(cls, &source->classes)
		if (sx_class_is_named(*cls, SX_NAMES_NATIVE))
			width = SX_MAX(width, strlen((*cls)->name));
	return SX_MIN(width, MAX_NAME_WIDTH);
}

static void *make_plan(struct sx_pen *pen, const struct sx_class *cls)
{
	struct plan *plan = sx_arena_new(&pen->arena, struct plan, 1);

	if (!plan)
		return NULL;
	plan->message = sx_pen_message(pen, cls);
	plan->chain = sx_frames_field(cls);
	if (!cls->native->is_tracepoint && cls->source->tracer == SX_TRACER_PERF) {
		plan->period = cls->roles[SX_ROLE_PERIOD];
		plan->ip = cls->roles[SX_ROLE_IP];
	}
	sx_buf_text(&pen->scratch, plan->period ? " " : ": ");
	sx_escape_padded(&pen->scratch, sx_span_of(cls->name), name_width(cls->source));
	sx_buf_text(&pen->scratch, ": ");
	plan->name = sx_pen_piece(pen);
	return plan;
}

SX_INLINE void put_line(struct sx_pen *pen, const void *context, const struct sx_event *event)
{
	const struct plan *plan = context;
	struct sx_buf *out = &pen->out;
	struct sx_piece thread = sx_pen_thread(pen, event, put_thread);
	char *at = sx_buf_room(out, thread.size + plan->name.size + 4 * SX_BLOCK);

	if (SX_UNLIKELY(!at))
		return;
	at = sx_put_time(pen, sx_put_piece(at, thread), event->ts, 5);
	if (plan->period)
		at = sx_put_right(mempcpy(at, ": ", 2), sx_field_int(event, plan->period), 10);

	size_t start = out->size = sx_put_piece(at, plan->name) - out->data;

	if (!plan->ip) {
		sx_buf_message(out, &plan->message, event);
	} else if (!plan->chain) {
		sx_buf_char(out, ' ');
		sx_frames_put_address(out, event, sx_field_int(event, plan->ip));
	}
	sx_pen_escape(pen, start, SX_FOR_LINE, '\n');
	if (plan->chain) {
		sx_frames_put_chain(out, event, plan->chain);
		sx_buf_char(out, '\n');
	}
}

static struct sx_error *open_perf(struct sx_printer *printer)
{
	printer->query.infers_threads = true;
	return NULL;
}

static struct sx_error *format_perf(struct sx_pen *pen, const struct sx_chunk *chunk)
{
	return sx_pen_lines(pen, chunk, make_plan, put_line);
}

const struct sx_sink sx_perf_sink = { open_perf, format_perf };
