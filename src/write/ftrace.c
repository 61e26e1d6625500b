/* The text of the kernel's `trace` file. */
#include "tracepoint/tracepoints.h"
#include "write/line.h"
#include "write/reword.h"

struct plan {
	struct sx_piece name; /* with its colon; empty if the event's text starts the line */
	struct sx_message message;
	struct sx_rewording rewording;
	const struct sx_field *flags, *preempt_count;
	const struct sx_field *tid; /* for an event that does not know its thread */
	bool has_format;
};

static void put_thread(struct sx_buf *out, const struct sx_pen *pen, const struct sx_thread *thread)
{
	struct sx_span name = thread->name.size ? thread->name : sx_span_of("<...>");

	/* Readers of this format know no negative numbers. */
	sx_escape_padded(out, thread->tid ? name : sx_span_of("<idle>"), 16);
	sx_buf_printf(out, "-%-7d [%03d] ", SX_MAX(thread->tid, 0), SX_MAX(thread->cpu, 0));
}

static bool has_own_start(const struct sx_class *cls)
{
	if (sx_starts_with(cls->name, "syscalls:"))
		return !cls->source->tracepoints && cls->source->tracer == SX_TRACER_FTRACE;
	return sx_starts_with(cls->name, "ftrace:") && !strstr(cls->name, "funcgraph");
}

static void *make_plan(struct sx_pen *pen, const struct sx_class *cls)
{
	struct plan *plan = sx_arena_new(&pen->arena, struct plan, 1);

	if (!plan)
		return NULL;
	*plan = (struct plan){
		.message = sx_pen_message(pen, cls),
		.flags = cls->native->roles[SX_ROLE_IRQ_FLAGS],
		.preempt_count = cls->native->roles[SX_ROLE_PREEMPT_COUNT],
		.tid = sx_class_find(cls->native, "common_pid"),
		.has_format = cls->is_tracepoint && !cls->is_made && cls->source->tracepoints,
	};
	if (!plan->message.render)
		plan->rewording = sx_pen_rewording(pen, cls);
	if (!plan->message.render || !has_own_start(cls)) {
		sx_escape_padded(&pen->scratch, sx_span_of(plan->rewording.name ?: cls->short_name),
				 0);
		sx_buf_text(&pen->scratch, ": ");
	}
	plan->name = sx_pen_piece(pen);
	return plan;
}

/*
 * The bits of @flags, from the lowest: interrupts off, lazy reschedule, reschedule, hard interrupt,
 * softirq, preempt reschedule, NMI, bottom halves off.
 */
SX_INLINE char *put_flags(char *at, unsigned flags, unsigned preempt_count)
{
	at[0] = ".dbD"[(flags & 1) | (flags >> 6 & 2)];
	at[1] = ".lnbpLNB"[(flags >> 1 & 3) | (flags >> 3 & 4)];
	at[2] = ".hsHzZzZ"[(flags >> 3 & 3) | (flags >> 4 & 4)];
	at[3] = ".123456789abcdef"[preempt_count & 15];
	at[4] = ".123456789abcdef"[preempt_count >> 4 & 15];
	at[5] = ' ';
	return at + 6;
}

static void put_loss(struct sx_buf *out, const struct sx_event *event)
{
	unsigned long long count = ((const struct sx_loss *)event->data)->events;

	sx_buf_printf(out, "CPU:%d [LOST ", SX_MAX(event->cpu, 0));
	if (count)
		sx_buf_printf(out, "%llu ", count);
	sx_buf_text(out, "EVENTS]\n");
}

SX_INLINE struct sx_piece thread_of(struct sx_pen *pen, const struct plan *plan,
				    const struct sx_event *event)
{
	if (SX_LIKELY(event->tid >= 0 || !plan->tid))
		return sx_pen_thread(pen, event, put_thread);

	struct sx_event placed = *event;

	placed.tid = sx_field_int(event, plan->tid);
	return sx_pen_thread(pen, &placed, put_thread);
}

SX_INLINE void put_line(struct sx_pen *pen, const void *context, const struct sx_event *event)
{
	const struct plan *plan = context;
	struct sx_buf *out = &pen->out;

	if (SX_UNLIKELY(event->cls->is_loss)) {
		put_loss(out, event);
		return;
	}

	struct sx_piece thread = thread_of(pen, plan, event);
	char *at = sx_buf_room(out, thread.size + 3 * SX_BLOCK);

	if (SX_UNLIKELY(!at))
		return;
	at = put_flags(sx_put_piece(at, thread), plan->flags ? sx_field_int(event, plan->flags) : 0,
		       plan->preempt_count ? sx_field_int(event, plan->preempt_count) : 0);
	/* The kernel rounds to the nearest microsecond. */
	at = sx_put_time(pen, at, sx_wrap_add(event->ts, 500), 5) - 3;

	size_t start = out->size = (char *)mempcpy(at, ": ", 2) - out->data;

	if (!plan->has_format || !sx_tracepoint_render_line(event, out)) {
		sx_buf_piece(out, plan->name);
		start = out->size;
		if (plan->rewording.name)
			sx_buf_reworded(out, &plan->rewording, event);
		else
			sx_buf_message(out, &plan->message, event);
	}
	sx_pen_escape(pen, start, SX_FOR_LINES, '\n');
}

/* Perfetto and others recognize the format by its first line. */
static struct sx_error *open_ftrace(struct sx_printer *printer)
{
	printer->query.options.losses = printer->query.infers_threads = true;
	sx_buf_text(&printer->head, "# tracer: nop\n"
				    "#\n"
				    "#           TASK-PID     CPU#  |||||  TIMESTAMP  FUNCTION\n"
				    "#              | |         |   |||||     |         |\n");
	return NULL;
}

static struct sx_error *format_ftrace(struct sx_pen *pen, const struct sx_chunk *chunk)
{
	return sx_pen_lines(pen, chunk, make_plan, put_line);
}

const struct sx_sink sx_ftrace_sink = { open_ftrace, format_ftrace };
