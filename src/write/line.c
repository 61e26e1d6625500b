#include "write/line.h"

#include "base/escape.h"

static const char nothing[SX_BLOCK];

/* The content of the scratch buffer, which is then empty again. */
static struct sx_piece borrow_scratch(struct sx_pen *pen)
{
	struct sx_buf *scratch = &pen->scratch;
	size_t size = scratch->size;

	sx_buf_put(scratch, nothing, SX_BLOCK);
	scratch->size = 0;
	return scratch->failed ? (struct sx_piece){ nothing } :
				 (struct sx_piece){ scratch->data, size };
}

struct sx_piece sx_pen_piece(struct sx_pen *pen)
{
	struct sx_piece piece = borrow_scratch(pen);

	piece.data = sx_arena_copy(&pen->arena, piece.data, piece.size + SX_BLOCK);
	pen->scratch.failed |= !piece.data;
	return piece.data ? piece : (struct sx_piece){ nothing };
}

struct sx_piece sx_pen_new_thread(struct sx_pen *pen, const struct sx_event *event,
				  struct sx_thread_slot *slot, sx_thread_fn *make)
{
	const struct sx_source *source = event->cls->source;
	const struct sx_field *comm = event->cls->roles[SX_ROLE_COMM];
	int64_t ts = sx_wrap_sub(event->ts, source->shift);
	const struct sx_task *task = sx_tasks_at(&source->tasks, event->tid, ts);
	int64_t until = task ? sx_tasks_until(&source->tasks, task) : INT64_MAX;
	struct sx_thread thread = { event->cpu, event->tid, event->pid, sx_event_thread_name(event),
				    event->cls->roles[SX_ROLE_CALLCHAIN] };

	if (thread.pid < 0 && task)
		thread.pid = task->pid;
	make(&pen->scratch, pen, &thread);

	struct sx_piece piece = borrow_scratch(pen);

	if (piece.size > sizeof(slot->text) || (comm && thread.name.size > sizeof(slot->name)))
		return piece;
	*slot = (struct sx_thread_slot){
		source,
		event->cpu,
		event->tid,
		event->pid,
		piece.size,
		thread.has_chain,
		.since = event->ts,
		.until = until == INT64_MAX ? until : sx_wrap_add(until, source->shift),
		.name_size = comm ? thread.name.size : SX_NAME_FROM_TABLE,
	};
	if (comm)
		memcpy(slot->name, thread.name.data, thread.name.size);
	memcpy(slot->text, piece.data, piece.size);
	return piece;
}

char *sx_put_new_time(struct sx_pen *pen, char *at, int64_t ns, unsigned width)
{
	enum { SPAN = 100000000, DECIMALS = 9 };
	char text[2 * SX_NUMBER_ROOM];
	size_t size = (width ? sx_put_seconds(text, ns) : sx_put_i64(text, ns)) - text;
	size_t gap = width ? SX_MAX(width + 1 + DECIMALS, size) - size : 0;

	memset(at, ' ', gap);
	memcpy(at + gap, text, size);
	if (ns >= SPAN && ns <= INT64_MAX - SPAN) {
		pen->time.ns = ns - ns % SPAN;
		pen->time.span = SPAN;
		pen->time.size = gap + size - 8;
		memcpy(pen->time.text, at, pen->time.size);
	}
	return at + gap + size;
}

void sx_pen_escape_slow(struct sx_pen *pen, size_t start, enum sx_medium medium)
{
	struct sx_buf *out = &pen->out;

	if (out->failed)
		return;
	sx_buf_put(&pen->scratch, out->data + start, out->size - start);

	struct sx_piece copy = borrow_scratch(pen);

	out->size = start;
	sx_escape_for(out, (struct sx_span){ (const uint8_t *)copy.data, copy.size }, SX_BLOCK,
		      medium);
}

struct sx_step sx_pen_step(struct sx_pen *pen, const struct sx_field *field)
{
	struct sx_step step = { sx_pen_piece(pen), field, SX_STEP_OTHER };

	if (field->type.kind == SX_INT)
		step.kind = field->type.is_signed ? SX_STEP_SIGNED : SX_STEP_UNSIGNED;
	else if (field->type.kind == SX_STRING)
		step.kind = SX_STEP_STRING;
	return step;
}

static struct sx_step message_step(struct sx_pen *pen, const struct sx_field *field)
{
	const struct sx_type *type = &field->type;
	bool is_plain = type->kind == SX_INT && !sx_field_has_labels(field);
	bool is_hex = is_plain && (type->show == SX_SHOW_HEX || type->show == SX_SHOW_POINTER);

	sx_display_name(&pen->scratch, field);
	sx_buf_text(&pen->scratch, is_hex ? "=0x" : (type->kind == SX_STRING ? "=\"" : "="));

	struct sx_step step = sx_pen_step(pen, field);

	if (is_hex)
		step.kind = SX_STEP_HEX;
	else if (type->kind == SX_INT && (!is_plain || type->show != SX_SHOW_DECIMAL))
		step.kind = SX_STEP_OTHER;
	return step;
}

struct sx_message sx_pen_message(struct sx_pen *pen, const struct sx_class *cls)
{
	struct sx_message message = {
		.render = !cls->is_made && cls->ops ? cls->ops->render : NULL,
		.steps = sx_arena_new(&pen->arena, struct sx_step, cls->field_count),
	};

	pen->scratch.failed |= !message.steps;
	for (size_t i = 0; message.steps && i < cls->field_count; i++) {
		if (!sx_field_is_in_message(&cls->fields[i]))
			continue;
		if (message.step_count)
			sx_buf_char(&pen->scratch, ' ');
		message.steps[message.step_count] = message_step(pen, &cls->fields[i]);
		message.room += sx_step_room(&message.steps[message.step_count++]);
	}
	return message;
}

bool sx_message_is_simple(const struct sx_message *message)
{
	for (size_t i = 0; i < message->step_count; i++) {
		const struct sx_step *step = &message->steps[i];
		const struct sx_type *type = &step->field->type;

		while (type->kind == SX_ARRAY)
			type = type->element;
		if (!sx_is_plain(step->before.data, step->before.size, SX_FOR_LINE) ||
		    (step->kind == SX_STEP_OTHER &&
		     (sx_field_has_labels(step->field) ||
		      !(sx_type_is_number(type) || type->kind == SX_BLOB))))
			return false;
	}
	return !message->render;
}

/* The text and its closing quote. Returns where the message goes on, with room for it, or NULL. */
SX_INLINE char *put_string(struct sx_buf *out, char *at, const struct sx_message *message,
			   const struct sx_event *event, const struct sx_field *field)
{
	struct sx_span text = sx_field_span(event, field);
	const uint8_t *readable = sx_event_readable(event, text);

	at = sx_room_at(out, at, text.size + message->room);
	if (SX_UNLIKELY(!at))
		return NULL;

	size_t size = sx_copy_plain(at, text, readable, sx_odd_for_terminal);

	at += size;
	if (SX_UNLIKELY(size < text.size && text.data[size])) {
		text.data += size;
		text.size = strnlen((const char *)text.data, text.size - size);
		out->size = at - out->data;
		if (message->is_escaped)
			sx_escape_for(out, text, readable - text.data - text.size, SX_FOR_LINE);
		else
			sx_buf_span(out, text);
		at = sx_buf_room(out, message->room);
	}
	return at ? mempcpy(at, "\"", 1) : NULL;
}

void sx_buf_fields(struct sx_buf *out, const struct sx_message *message,
		   const struct sx_event *event)
{
	const struct sx_step *step = message->steps, *end = step + message->step_count;
	char *at = sx_buf_room(out, message->room);

	for (; SX_LIKELY(at) && step < end; step++) {
		at = sx_put_step(at, step, event);
		if (step->kind <= SX_STEP_HEX)
			continue;
		if (step->kind == SX_STEP_STRING) {
			at = put_string(out, at, message, event, step->field);
		} else {
			out->size = at - out->data;
			sx_display_field(out, event, step->field);
			at = sx_buf_room(out, message->room);
		}
	}
	if (SX_LIKELY(at))
		out->size = at - out->data;
}
