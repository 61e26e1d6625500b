/* One JSON object for each event. */
#include "base/escape.h"
#include "write/line.h"

enum { RECENT_BITS = 6 };

/* What was written for a value: nothing, or a comma, the key and the label. */
struct recent {
	char text[48];
	int64_t value;
	uint8_t size;
	bool is_set;
};

struct label {
	struct sx_step step;
	struct recent *recent; /* by value; NULL: the label depends on more than a number */
};

struct plan {
	struct sx_step *fields;
	struct label *labels;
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
	struct sx_step *steps = sx_arena_new(&pen->arena, struct sx_step, cls->field_count);
	struct label *labels = sx_arena_new(&pen->arena, struct label, cls->field_count);
	struct sx_buf *text = &pen->scratch;

	if (!plan || !steps || !labels)
		return NULL;
	*plan = (struct plan){ steps, labels,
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
	sx_buf_text(text, "},\"labels\":");
	plan->before_labels = sx_pen_piece(pen);
	sx_class_each(field, cls) {
		if (!sx_field_is_listed(field) || !sx_field_has_labels(field))
			continue;
		sx_buf_char(text, ',');
		put_key(text, field, true);

		struct label *label = &plan->labels[plan->label_count++];

		label->step = sx_pen_step(pen, field);
		if (field->type.kind == SX_INT && field->type.show != SX_SHOW_SYMBOL)
			label->recent = sx_arena_new(&pen->arena, struct recent, 1 << RECENT_BITS);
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

static void put_label(struct sx_pen *pen, const struct sx_step *step, const struct sx_event *event)
{
	struct sx_buf *out = &pen->out;
	size_t before = out->size;

	sx_buf_piece(out, step->before);

	size_t start = out->size;

	if (sx_display_label(out, event, step->field))
		sx_pen_escape(pen, start, SX_FOR_JSON, '"');
	else
		out->size = before;
}

SX_INLINE void put_recent_label(struct sx_pen *pen, const struct label *label,
				const struct sx_event *event)
{
	struct sx_buf *out = &pen->out;
	int64_t value = sx_field_int(event, label->step.field);
	struct recent *recent =
		&label->recent[(uint64_t)value * 0x9e3779b97f4a7c15 >> (64 - RECENT_BITS)];
	size_t start = out->size;

	if (SX_LIKELY(recent->is_set && recent->value == value &&
		      sx_buf_room(out, sizeof(recent->text)))) {
		memcpy(out->data + start, recent->text, sizeof(recent->text));
		out->size = start + recent->size;
		return;
	}
	put_label(pen, &label->step, event);
	if (out->size - start > sizeof(recent->text) || out->failed)
		return;
	recent->value = value;
	recent->size = out->size - start;
	recent->is_set = true;
	memcpy(recent->text, out->data + start, recent->size);
}

SX_INLINE void put_labels(struct sx_pen *pen, const struct plan *plan, const struct sx_event *event)
{
	struct sx_buf *out = &pen->out;

	sx_buf_piece(out, plan->before_labels);

	size_t first = out->size;

	for (const struct label *label = plan->labels; label < plan->labels + plan->label_count;
	     label++) {
		if (label->recent)
			put_recent_label(pen, label, event);
		else
			put_label(pen, &label->step, event);
	}
	/* The opening brace takes the place of the first comma, if there is one. */
	if (sx_buf_room(out, 2)) {
		out->size += out->size == first;
		out->data[first] = '{';
		out->data[out->size++] = '}';
	}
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
