#include "model/display.h"

#include <math.h>

#include "base/escape.h"
#include "model/compound.h"
#include "model/error_names.h"
#include "model/source.h"

static uint64_t bits_of(struct sx_value value)
{
	return sx_extend(value.integer, value.type->bits, false);
}

static void put_decimal(struct sx_buf *out, struct sx_value value)
{
	if (value.type->is_signed)
		sx_buf_i64(out, value.integer);
	else
		sx_buf_u64(out, value.integer);
}

static void put_hex(struct sx_buf *out, uint64_t value)
{
	sx_buf_text(out, "0x");
	sx_buf_hex(out, value);
}

static void put_digits(struct sx_buf *out, const char *prefix, uint64_t value, unsigned digit_bits)
{
	unsigned count = (63 - __builtin_clzll(value | 1)) / digit_bits + 1;

	sx_buf_text(out, prefix);
	while (count--)
		sx_buf_char(out, '0' + (value >> count * digit_bits & ((1U << digit_bits) - 1)));
}

static void put_real(struct sx_buf *out, struct sx_value value)
{
	sx_buf_real(out, value.real, value.type->bits == 32);
}

static void put_blob(struct sx_buf *out, struct sx_span bytes)
{
	char *at = sx_buf_room(out, 2 * bytes.size);

	for (size_t i = 0; at && i < bytes.size; i++) {
		*at++ = "0123456789abcdef"[bytes.data[i] >> 4];
		*at++ = "0123456789abcdef"[bytes.data[i] & 15];
	}
	out->size += at ? 2 * bytes.size : 0;
}

static void put_char(struct sx_buf *out, uint64_t c)
{
	static const char special[] = "\0\a\b\t\n\v\f\r'\\", letters[] = "0abtnvfr'\\";
	const char *found = c < 0x80 ? memchr(special, c, sizeof(special) - 1) : NULL;

	if (found)
		sx_buf_put(out, (char[]){ '\'', '\\', letters[found - special], '\'' }, 4);
	else if (c >= 0x20 && c < 0x7f)
		sx_buf_put(out, (char[]){ '\'', c, '\'' }, 3);
	else
		sx_buf_printf(out, "'\\x%02llx'", (unsigned long long)c);
}

/* Where errors are negative, a positive value is a result, such as a size. */
static bool put_errno(struct sx_buf *out, int64_t value, bool is_signed)
{
	const char *name = sx_errno_name(is_signed ? sx_wrap_sub(0, value) : value);

	if (name) {
		sx_buf_text(out, value < 0 ? "-" : "");
		sx_buf_text(out, name);
	}
	return name;
}

static bool put_symbol(struct sx_buf *out, const struct sx_event *event, uint64_t address)
{
	struct sx_symbol symbol = {};

	if (!event || !sx_source_resolve(event->cls->source, event, address, &symbol) ||
	    !symbol.name)
		return false;
	sx_buf_text(out, symbol.name);
	if (address != symbol.start) {
		sx_buf_char(out, '+');
		put_hex(out, address - symbol.start);
	}
	return true;
}

/* An integer as something other than digits. False, with nothing added: it has no such form. */
static bool put_name(struct sx_buf *out, const struct sx_event *event, struct sx_value value,
		     const struct sx_meaning *meaning)
{
	if (meaning && sx_meaning_append(meaning, value.integer, out))
		return true;
	switch (value.type->show) {
	case SX_SHOW_CHAR:
		put_char(out, bits_of(value));
		return true;
	case SX_SHOW_BOOL:
		sx_buf_text(out, value.integer ? "true" : "false");
		return true;
	case SX_SHOW_ERRNO:
		return put_errno(out, value.integer, value.type->is_signed);
	case SX_SHOW_SYMBOL:
		return put_symbol(out, event, bits_of(value));
	default:
		return false;
	}
}

static void put_number(struct sx_buf *out, struct sx_value value)
{
	enum sx_show show = value.type->show;

	if (show == SX_SHOW_HEX || show == SX_SHOW_POINTER || show == SX_SHOW_SYMBOL)
		put_hex(out, bits_of(value));
	else if (show == SX_SHOW_OCTAL)
		put_digits(out, value.integer ? "0" : "", bits_of(value), 3);
	else if (show == SX_SHOW_BINARY)
		put_digits(out, "0b", bits_of(value), 1);
	else
		put_decimal(out, value);
}

SX_INLINE void put_integer(struct sx_buf *out, const struct sx_event *event,
			   const struct sx_type *type, const struct sx_meaning *meaning,
			   int64_t integer)
{
	char *at = sx_buf_room(out, SX_NUMBER_ROOM);
	char *end = at ? sx_put_plain(at, type, meaning, integer) : NULL;

	if (end)
		out->size = end - out->data;
	else if (!put_name(out, event, (struct sx_value){ type, integer }, meaning))
		put_number(out, (struct sx_value){ type, integer });
}

static void put_quoted(struct sx_buf *out, struct sx_span text)
{
	sx_buf_char(out, '"');
	sx_buf_span(out, text);
	sx_buf_char(out, '"');
}

static void add_text_scalar(const struct sx_compound_writer *w, const struct sx_value *value)
{
	const struct sx_type *type = value->type;

	if (type->kind == SX_INT)
		put_integer(w->out, w->context, type, type->meaning, value->integer);
	else if (type->kind == SX_FLOAT)
		put_real(w->out, *value);
	else if (type->kind == SX_STRING)
		sx_buf_span(w->out, value->bytes);
	else
		put_blob(w->out, value->bytes);
}

SX_INLINE char *put_text_integer(char *at, const struct sx_type *type, int64_t value)
{
	return sx_put_plain(at, type, type->meaning, value);
}

static sx_compound_fn put_text_compound, put_json_compound;

static const struct sx_style text_style = {
	.array = { "{", ",", "}" },
	.structure = { "{", " ", "}", "", "=" },
	.variant = { "{", "", "}", "", "=" },
	.optional = { "", .close = "" },
	.none = "none",
	.put_integer = put_text_integer,
	.add_scalar = add_text_scalar,
	.odd = sx_nul_bytes,
	.add_escaped = sx_buf_span,
	.add_name = sx_buf_span,
	.recurse = put_text_compound,
};

static struct sx_spot put_text_compound(const struct sx_compound_writer *w, struct sx_spot spot,
					const struct sx_type *type, size_t head)
{
	return sx_put_compound(&text_style, w, spot, type, head);
}

void sx_display_value(struct sx_buf *out, const struct sx_event *event,
		      const struct sx_value *value)
{
	sx_add_styled(&text_style, out, event, value);
}

void sx_display_field(struct sx_buf *out, const struct sx_event *event,
		      const struct sx_field *field)
{
	const struct sx_type *type = &field->type;

	if (type->kind == SX_INT)
		put_integer(out, event, type, sx_field_meaning(field), sx_field_int(event, field));
	else
		sx_display_value(out, event, SX_VALUE_OF(event, field));
}

/* Another base counts as a label only where the user asked for it. */
static bool type_has_labels(const struct sx_type *type, bool is_cast)
{
	if (type->kind == SX_ARRAY)
		return type_has_labels(type->element, is_cast);
	return type->kind == SX_INT &&
	       (type->meaning || (type->show != SX_SHOW_DECIMAL && is_cast) ||
		type->show == SX_SHOW_CHAR || type->show == SX_SHOW_BOOL ||
		type->show == SX_SHOW_SYMBOL || type->show == SX_SHOW_ERRNO);
}

bool sx_field_has_labels(const struct sx_field *field)
{
	return type_has_labels(&field->type, field->is_cast) ||
	       (field->type.kind == SX_INT && sx_field_meaning(field));
}

bool sx_display_label(struct sx_buf *out, const struct sx_event *event,
		      const struct sx_field *field)
{
	enum sx_show show = field->type.show;

	if (field->type.kind != SX_INT) {
		if (!type_has_labels(&field->type, field->is_cast))
			return false;
		sx_display_field(out, event, field);
		return true;
	}

	const struct sx_meaning *meaning =
		field->is_cast ? field->type.meaning : sx_field_meaning(field);
	int64_t value = sx_field_int(event, field);

	if (meaning && sx_meaning_append(meaning, value, out))
		return true;
	if (show == SX_SHOW_ERRNO)
		return (value < 0 || !field->type.is_signed) &&
		       put_errno(out, value, field->type.is_signed);
	if (show == SX_SHOW_SYMBOL && !field->is_cast)
		return put_symbol(out, event, sx_extend(value, field->type.bits, false));
	if (show == SX_SHOW_DECIMAL ||
	    (!field->is_cast && show != SX_SHOW_CHAR && show != SX_SHOW_BOOL))
		return false;
	put_integer(out, event, &field->type, NULL, value);
	return true;
}

bool sx_field_is_in_message(const struct sx_field *field)
{
	const struct sx_field *const *roles = field->cls->roles;

	if (!sx_field_is_listed(field) || field == roles[SX_ROLE_CALLCHAIN])
		return false;
	return field->scope == SX_SCOPE_PAYLOAD ||
	       (field != roles[SX_ROLE_COMM] && strcmp(field->name, "tid") != 0);
}

void sx_display_name(struct sx_buf *out, const struct sx_field *field)
{
	if (field->scope != SX_SCOPE_PAYLOAD && sx_class_find(field->cls, field->name) != field)
		sx_buf_text(out, "context.");
	sx_buf_text(out, field->name);
}

void sx_display_fields(struct sx_buf *out, const struct sx_event *event)
{
	size_t start = out->size;

	for (size_t i = 0; i < event->cls->field_count; i++) {
		const struct sx_field *field = &event->cls->fields[i];

		if (!sx_field_is_in_message(field))
			continue;
		if (out->size != start)
			sx_buf_char(out, ' ');
		sx_display_name(out, field);
		sx_buf_char(out, '=');
		if (field->type.kind == SX_STRING)
			put_quoted(out, sx_field_text(event, field));
		else
			sx_display_field(out, event, field);
	}
}

void sx_display_event(struct sx_buf *out, const struct sx_event *event)
{
	if (event->cls->is_made || !sx_event_render(event, out))
		sx_display_fields(out, event);
}

static void add_json_scalar(const struct sx_compound_writer *w, const struct sx_value *value)
{
	struct sx_buf *out = w->out;
	enum sx_kind kind = value->type->kind;

	if (kind == SX_INT) {
		put_decimal(out, *value);
	} else if (kind == SX_STRING) {
		sx_escape_json(out, value->bytes);
	} else if (kind == SX_BLOB) {
		sx_buf_char(out, '"');
		put_blob(out, value->bytes);
		sx_buf_char(out, '"');
	} else if (isfinite(value->real)) {
		put_real(out, *value);
	} else {
		sx_buf_text(out, "null");
	}
}

SX_INLINE char *put_json_integer(char *at, const struct sx_type *type, int64_t value)
{
	return sx_put_decimal(at, value, type->is_signed);
}

static const struct sx_style json_style = {
	.array = { "[", ",", "]" },
	.structure = { "{", ",", "}", "\"", "\":" },
	.variant = { "{", "", "}", "\"", "\":" },
	.optional = { "", .close = "" },
	.none = "null",
	.put_integer = put_json_integer,
	.add_scalar = add_json_scalar,
	.odd = sx_odd_for_json,
	.add_escaped = sx_escape_json_inside,
	.add_name = sx_escape_json_inside,
	.recurse = put_json_compound,
};

static struct sx_spot put_json_compound(const struct sx_compound_writer *w, struct sx_spot spot,
					const struct sx_type *type, size_t head)
{
	return sx_put_compound(&json_style, w, spot, type, head);
}

void sx_display_json(struct sx_buf *out, const struct sx_value *value)
{
	sx_add_styled(&json_style, out, NULL, value);
}
