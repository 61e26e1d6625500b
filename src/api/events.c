/* An event's values and texts, for programs. */
#include "api/events.h"

#include <sextant/event.h>

#include "model/display.h"

const struct sx_class *sx_event_class(const struct sx_event *event)
{
	return event->cls;
}

int64_t sx_event_time(const struct sx_event *event)
{
	return event->ts;
}

int32_t sx_event_cpu(const struct sx_event *event)
{
	return event->cpu;
}

int32_t sx_event_tid(const struct sx_event *event)
{
	return event->tid;
}

int32_t sx_event_pid(const struct sx_event *event)
{
	return event->pid;
}

int64_t sx_event_int(const struct sx_event *event, const struct sx_field *field)
{
	field = sx_event_field(event, field);
	return field && field->type.kind == SX_INT ? sx_field_int(event, field) : 0;
}

double sx_event_double(const struct sx_event *event, const struct sx_field *field)
{
	field = sx_event_field(event, field);
	if (!field || !sx_type_is_number(&field->type))
		return 0;

	struct sx_value value = sx_field_value(event, field);

	if (field->type.kind == SX_FLOAT)
		return value.real;
	return field->type.is_signed ? (double)value.integer : (double)(uint64_t)value.integer;
}

size_t sx_event_count(const struct sx_event *event, const struct sx_field *field)
{
	field = sx_event_field(event, field);
	if (!field || (field->type.kind != SX_ARRAY && field->type.kind != SX_BLOB))
		return 0;
	return sx_field_value(event, field).count;
}

int64_t sx_event_item(const struct sx_event *event, const struct sx_field *field, size_t index)
{
	field = sx_event_field(event, field);
	if (index >= sx_event_count(event, field))
		return 0;

	const uint8_t *data = sx_field_span(event, field).data;
	const struct sx_type *item = field->type.element;

	if (field->type.kind == SX_BLOB)
		return data[index];
	if (item->kind != SX_INT)
		return 0;
	return sx_extend(
		sx_load(data + index * sx_type_bytes(item), sx_type_bytes(item), item->swap),
		item->bits, item->is_signed);
}

const void *sx_event_bytes(const struct sx_event *event, const struct sx_field *field, size_t *size)
{
	struct sx_span bytes = {};

	field = sx_event_field(event, field);
	if (field && (field->type.kind == SX_STRING || field->type.kind == SX_BLOB ||
		      (field->type.kind == SX_ARRAY && sx_type_is_number(field->type.element))))
		bytes = sx_field_value(event, field).bytes;
	*size = bytes.size;
	return bytes.data;
}

void sx_buffer_fini(struct sx_buffer *buffer)
{
	free(buffer->data);
	*buffer = (struct sx_buffer){};
}

static struct sx_buf borrow(const struct sx_buffer *buffer)
{
	return (struct sx_buf){ buffer->data, 0, buffer->capacity };
}

static const char *give_back(struct sx_buf *text, struct sx_buffer *buffer)
{
	sx_buf_string(text);
	*buffer = (struct sx_buffer){ text->data, text->failed ? 0 : text->size, text->capacity };
	return text->failed ? NULL : text->data;
}

const char *sx_event_string(const struct sx_event *event, const struct sx_field *field,
			    struct sx_buffer *buffer)
{
	struct sx_buf text = borrow(buffer);

	field = sx_event_field(event, field);
	if (!field)
		return NULL;
	sx_display_field(&text, event, field);
	return give_back(&text, buffer);
}

const char *sx_event_json(const struct sx_event *event, const struct sx_field *field,
			  struct sx_buffer *buffer)
{
	struct sx_buf text = borrow(buffer);

	field = sx_event_field(event, field);
	if (!field)
		return NULL;
	sx_display_json(&text, SX_VALUE_OF(event, field));
	return give_back(&text, buffer);
}

const char *sx_event_text(const struct sx_event *event, struct sx_buffer *buffer)
{
	struct sx_buf text = borrow(buffer);

	sx_display_event(&text, event);
	return give_back(&text, buffer);
}

const char *sx_event_comm(const struct sx_event *event, struct sx_buffer *buffer)
{
	struct sx_span name = sx_event_thread_name(event);
	struct sx_buf text = borrow(buffer);

	if (!name.data)
		return NULL;
	sx_buf_span(&text, name);
	return give_back(&text, buffer);
}
