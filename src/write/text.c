/* The default format: time, CPU, thread, event and message, in aligned columns. */
#include "write/frames.h"
#include "write/line.h"

enum { NAME_WIDTH = 26 };

#define DIM "\033[2m"
#define GREEN "\033[32m"
#define ALARM "\033[1;31m"
#define PLAIN "\033[m"

struct plan {
	struct sx_piece start, name;
	struct sx_message message;
	const struct sx_field *chain;
	bool is_stack; /* its text has a line for each frame */
};

static void put_thread(struct sx_buf *out, const struct sx_pen *pen, const struct sx_thread *thread)
{
	bool colour = pen->printer->options.colour;

	if (thread->cpu < 0)
		sx_buf_text(out, " [  -] ");
	else
		sx_buf_printf(out, " [%03d] ", thread->cpu);
	sx_buf_text(out, colour ? PLAIN GREEN : "");
	sx_escape_padded(out, thread->name.data ? thread->name : sx_span_of("-"), 16);
	if (thread->tid < 0)
		sx_buf_printf(out, " %-7s ", "-");
	else
		sx_buf_printf(out, " %-7d ", thread->tid);
}

/* Events of one system share a colour. */
static const char *colour_of(const struct sx_class *cls)
{
	static const char *const colours[] = { "\033[1;33m", "\033[1;34m", "\033[1;35m",
					       "\033[1;36m" };

	if (cls->is_loss)
		return ALARM;
	return colours[sx_hash(cls->name, strcspn(cls->name, ":_")) % SX_COUNT(colours)];
}

static void *make_plan(struct sx_pen *pen, const struct sx_class *cls)
{
	struct plan *plan = sx_arena_new(&pen->arena, struct plan, 1);
	bool colour = pen->printer->options.colour;

	if (!plan)
		return NULL;
	sx_buf_text(&pen->scratch, colour ? DIM : "");
	plan->start = sx_pen_piece(pen);
	sx_buf_text(&pen->scratch, colour ? colour_of(cls) : "");
	sx_escape_padded(&pen->scratch, sx_span_of(cls->name), -NAME_WIDTH);
	sx_buf_text(&pen->scratch, colour ? PLAIN " " : " ");
	plan->name = sx_pen_piece(pen);
	plan->message = sx_pen_message(pen, cls);
	plan->chain = sx_frames_field(cls);
	plan->is_stack = sx_class_matches(cls, "ftrace:*_stack");
	plan->message.is_escaped = !plan->is_stack && sx_message_is_simple(&plan->message);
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
	at = sx_put_time(pen, sx_put_piece(at, plan->start), event->ts, 6);
	at = sx_put_piece(sx_put_piece(at, thread), plan->name);

	size_t start = out->size = at - out->data;

	sx_buf_message(out, &plan->message, event);
	while (SX_UNLIKELY(out->size == start) && out->data[start - 1] == ' ')
		out->size = --start;
	if (plan->message.is_escaped)
		sx_buf_char(out, '\n');
	else
		sx_pen_escape(pen, start, plan->is_stack ? SX_FOR_LINES : SX_FOR_LINE, '\n');
	if (plan->chain)
		sx_frames_put_chain(out, event, plan->chain);
}

static struct sx_error *open_text(struct sx_printer *printer)
{
	printer->query.options.losses = true;
	return NULL;
}

static struct sx_error *format_text(struct sx_pen *pen, const struct sx_chunk *chunk)
{
	return sx_pen_lines(pen, chunk, make_plan, put_line);
}

const struct sx_sink sx_text_sink = { open_text, format_text };
