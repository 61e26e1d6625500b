/*
 * Values as text for people and as JSON. Any thread may call these. Text is appended unescaped.
 * @event gives the process and time for symbols, and may be NULL where it is not read from.
 */
#pragma once

#include "base/number.h"
#include "model/meaning.h"
#include "model/value.h"

/*
 * The common case: write a value of @type, whose labels are @meaning, in SX_NUMBER_ROOM bytes at
 * @at, and return the end. NULL: it may be more than decimal or hexadecimal digits.
 */
SX_INLINE char *sx_put_plain(char *at, const struct sx_type *type, const struct sx_meaning *meaning,
			     int64_t value)
{
	if (meaning)
		return NULL;
	if (type->show == SX_SHOW_DECIMAL ||
	    (type->show == SX_SHOW_ERRNO && type->is_signed && value >= 0))
		return sx_put_decimal(at, value, type->is_signed);
	if (type->show != SX_SHOW_HEX && type->show != SX_SHOW_POINTER)
		return NULL;
	memcpy(at, "0x", 2);
	return sx_put_hex(at + 2, sx_extend(value, type->bits, false), false);
}

/* By its type: 0x1f, 'a', true, -ENOENT, schedule+0x2a, NET_RX, {1,2}, {x=1 name="a"}. */
void sx_display_value(struct sx_buf *out, const struct sx_event *event,
		      const struct sx_value *value);
/* The field's label if it has one, else its value. A string is not quoted. */
void sx_display_field(struct sx_buf *out, const struct sx_event *event,
		      const struct sx_field *field);

/* Whether some values of the field have a label: text that says more than the raw value. */
bool sx_field_has_labels(const struct sx_field *field);
/* Append the label of this event's value. False, with nothing added: it has none. */
bool sx_display_label(struct sx_buf *out, const struct sx_event *event,
		      const struct sx_field *field);

/* Whether the field is part of what an event says, as opposed to bookkeeping. */
static inline bool sx_field_is_listed(const struct sx_field *field)
{
	return !field->is_minor && field->scope != SX_SCOPE_PACKET;
}

/* The same, less what a line of text shows elsewhere: the thread and the call chain. */
bool sx_field_is_in_message(const struct sx_field *field);
/* Its name, after "context." if a field of an inner scope has the same one. */
void sx_display_name(struct sx_buf *out, const struct sx_field *field);
/* The fields in the message: vec=NET_RX name="eth0". */
void sx_display_fields(struct sx_buf *out, const struct sx_event *event);
/* The message: the event's own text, or its fields if it has none or the LTTng view changed it. */
void sx_display_event(struct sx_buf *out, const struct sx_event *event);

/* The raw value as JSON. A blob is a string of hex digits, and a float that is not finite null. */
void sx_display_json(struct sx_buf *out, const struct sx_value *value);
