/* One JSON object for each event. */
#include "base/escape.h"
#include "write/line.h"

struct plan {
	struct sx_step *fields, *labels;
	size_t field_count, label_count;
	struct sx_piece before_labels;
	bool has_text;
};

static void put_id(struct sx_buf *out, const char *key, int32_t id)
{
	sx_buf_text(out, key);
	if (id < 0)
		sx_buf_text(out, "null");
	else
		sx_buf_u64(out, id);
}

static void put_thread(struct sx_buf *out, const struct sx_pen *pen, const struct sx_thread *thread)
{
	put_id(out, ",\"cpu\":", thread->cpu);
	put_id(out, ",\"pid\":", thread->pid);
	put_id(out, ",\"tid\":", thread->tid);
	sx_buf_text(out, ",\"comm\":");
	if (thread->name.data)
		sx_escape_json(out, thread->name);
	else
		sx_buf_text(out, "null");
}

static void put_key(struct sx_buf *out, const struct sx_field *field, bool opens_string)
{
	SX_AUTO(sx_buf_fini) struct sx_buf name = {};

	sx_display_name(&name, field);
	sx_escape_json(out, sx_span_of(sx_buf_string(&name)));
	sx_buf_text(out, opens_string ? ":\"" : ":");
	out->failed |= name.failed;
}

static void *make_plan(struct sx_pen *pen, const struct sx_class *cls)
{
	struct plan *plan = sx_arena_new(&pen->arena, struct plan, 1);
	struct sx_step *steps = sx_arena_new(&pen->arena, struct sx_step, 2 * cls->field_count);
	struct sx_buf *text = &pen->scratch;

	if (!plan || !steps)
		return NULL;
	*plan = (struct plan){ steps, steps + cls->field_count,
			       .has_text = cls->native->ops && cls->native->ops->render };
	sx_buf_text(text, ",\"name\":");
	sx_escape_json(text, sx_span_of(cls->name));
	sx_buf_text(text, ",\"fields\":{");
	sx_class_each(field, cls) {
		if (!sx_field_is_listed(field))
			continue;
		sx_buf_text(text, plan->field_count ? "," : "");
		put_key(text, field, field->type.kind == SX_STRING);
		plan->fields[plan->field_count++] = sx_pen_step(pen, field);
	}
	sx_buf_text(text, "},\"labels\":{");
	plan->before_labels = sx_pen_piece(pen);
	sx_class_each(field, cls) {
		if (!sx_field_is_listed(field) || !sx_field_has_labels(field))
			continue;
		put_key(text, field, true);
		plan->labels[plan->label_count++] = sx_pen_step(pen, field);
	}
	return plan;
}

SX_INLINE void put_fields(struct sx_pen *pen, const struct plan *plan, const struct sx_event *event)
{
	struct sx_buf *out = &pen->out;

	for (const struct sx_step *step = plan->fields; step < plan->fields + plan->field_count;
	     step++) {
		if (sx_buf_step(out, step, event))
			continue;
		if (step->kind == SX_STEP_STRING) {
			size_t start = out->size;

			sx_buf_field_text(out, event, step->field);
			sx_pen_escape(pen, start, SX_FOR_JSON, '"');
		} else {
			sx_display_json(out, SX_VALUE_OF(event, step->field));
		}
	}
}

SX_INLINE void put_labels(struct sx_pen *pen, const struct plan *plan, const struct sx_event *event)
{
	struct sx_buf *out = &pen->out;

	sx_buf_piece(out, plan->before_labels);
	for (size_t i = 0, first = out->size; i < plan->label_count; i++) {
		size_t before = out->size;

		if (before != first)
			sx_buf_char(out, ',');
		sx_buf_piece(out, plan->labels[i].before);

		size_t start = out->size;

		if (sx_display_label(out, event, plan->labels[i].field))
			sx_pen_escape(pen, start, SX_FOR_JSON, '"');
		else
			out->size = before;
	}
	sx_buf_char(out, '}');
}

SX_INLINE void put_text(struct sx_pen *pen, const struct sx_event *event)
{
	struct sx_buf *out = &pen->out;
	size_t before = out->size;

	sx_buf_text(out, ",\"text\":\"");

	size_t start = out->size;

	if (sx_event_render(event, out))
		sx_pen_escape(pen, start, SX_FOR_JSON, '"');
	else
		out->size = before;
}

SX_INLINE void put_line(struct sx_pen *pen, const void *context, const struct sx_event *event)
{
	const struct plan *plan = context;
	struct sx_buf *out = &pen->out;
	struct sx_piece thread = sx_pen_thread(pen, event, put_thread);
	char *at = sx_buf_room(out, thread.size + 3 * SX_BLOCK);

	if (SX_UNLIKELY(!at))
		return;
	at = sx_put_time(pen, mempcpy(at, "{\"ts\":", 6), event->ts, SX_AS_NANOSECONDS);
	out->size = sx_put_piece(at, thread) - out->data;
	put_fields(pen, plan, event);
	put_labels(pen, plan, event);
	if (plan->has_text)
		put_text(pen, event);
	sx_buf_text(out, "}\n");
}

static struct sx_error *format_jsonl(struct sx_pen *pen, const struct sx_chunk *chunk)
{
	return sx_pen_lines(pen, chunk, make_plan, put_line);
}

const struct sx_sink sx_jsonl_sink = { .format = format_jsonl };
