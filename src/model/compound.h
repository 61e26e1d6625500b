/*
 * Arrays, structures, variants and optionals as text, in one pass over their packed bytes. A style
 * is a constant, so each gets its own copy of this code, with its marks and callbacks inlined.
 */
#pragma once

#include "base/number.h"
#include "model/value.h"

/*
 * For the marks around a value, an index, a member's word and a number. What writes a value takes a
 * spot with room for that number, and returns one with this much.
 */
enum { SX_PART_ROOM = 192 };

struct sx_spot {
	char *at; /* in the output; NULL: out of memory */
	const uint8_t *from; /* the next packed byte */
};

struct sx_compound_writer {
	struct sx_buf *out; /* its size lags behind the spot */
	const uint8_t *end; /* of the packed bytes */
	const void *context; /* for the style */
};

typedef struct sx_spot sx_compound_fn(const struct sx_compound_writer *w, struct sx_spot spot,
				      const struct sx_type *type, size_t head);

struct sx_marks {
	const char *open, *between, *close;
	const char *before_name, *after_name; /* names are shown only with an @after_name */
};

struct sx_style {
	struct sx_marks array, structure, variant, optional;
	const char *none;
	/* May be NULL. */
	char *(*put_index)(char *at, size_t index);
	/* NULL: it needs @add_scalar. */
	char *(*put_integer)(char *at, const struct sx_type *type, int64_t value);
	void (*add_scalar)(const struct sx_compound_writer *w, const struct sx_value *value);
	/* A string is in quotes, and from its first @odd byte on goes through @add_escaped. */
	sx_odd_fn *odd;
	void (*add_escaped)(struct sx_buf *out, struct sx_span text);
	void (*add_name)(struct sx_buf *out, struct sx_span name);
	sx_compound_fn *recurse; /* calls sx_put_compound() with this style */
};

SX_INLINE char *sx_put_mark(char *at, const char *mark)
{
	return (char *)memcpy(at, mark, strlen(mark)) + strlen(mark);
}

SX_INLINE struct sx_spot sx_put_packed_string(const struct sx_style *style,
					      const struct sx_compound_writer *w,
					      struct sx_spot spot, const struct sx_type *type)
{
	size_t left = w->end - spot.from;
	struct sx_span text = { spot.from, type->is_dynamic ? left : SX_MIN(left, type->length) };
	char *at = sx_room_at(w->out, spot.at, text.size + 2 * SX_PART_ROOM);

	if (SX_UNLIKELY(!at))
		return (struct sx_spot){};
	*at++ = '"';

	size_t size = sx_copy_plain(at, text, w->end, style->odd);

	at += size;
	if (SX_UNLIKELY(size < text.size && text.data[size])) {
		size_t rest = strnlen((const char *)text.data + size, text.size - size);

		w->out->size = at - w->out->data;
		style->add_escaped(w->out, (struct sx_span){ text.data + size, rest });
		size += rest;
		at = sx_buf_room(w->out, 2 * SX_PART_ROOM);
		if (!at)
			return (struct sx_spot){};
	}
	*at = '"';
	return (struct sx_spot){ at + 1, text.data + (type->is_dynamic ? SX_MIN(size + 1, left) :
									 text.size) };
}

/* A value of any type, with a string as @add_scalar writes it. */
SX_INLINE struct sx_spot sx_put_packed_value(const struct sx_style *style,
					     const struct sx_compound_writer *w,
					     struct sx_spot spot, const struct sx_type *type)
{
	struct sx_cursor c = { spot.from, w->end - spot.from };

	if (type->kind >= SX_ARRAY) {
		size_t head = sx_packed_head(type, &c);

		spot = style->recurse(w, (struct sx_spot){ spot.at, c.data + c.at }, type, head);
		spot.at = spot.at ? sx_room_at(w->out, spot.at, SX_PART_ROOM) : NULL;
		return spot;
	}

	struct sx_value value = sx_packed_value(type, &c);

	w->out->size = spot.at - w->out->data;
	style->add_scalar(w, &value);
	return (struct sx_spot){ sx_buf_room(w->out, SX_PART_ROOM), c.data + c.at };
}

SX_INLINE struct sx_spot sx_put_part(const struct sx_style *style,
				     const struct sx_compound_writer *w, struct sx_spot spot,
				     const struct sx_type *type)
{
	if (type->kind == SX_STRING)
		return sx_put_packed_string(style, w, spot, type);
	if (type->kind == SX_INT) {
		struct sx_cursor c = { spot.from, w->end - spot.from };
		char *end = style->put_integer(spot.at, type, sx_packed_int(type, &c));

		if (SX_LIKELY(end))
			return (struct sx_spot){ sx_room_at(w->out, end, SX_PART_ROOM),
						 c.data + c.at };
	}
	return sx_put_packed_value(style, w, spot, type);
}

SX_INLINE char *sx_put_name(const struct sx_style *style, struct sx_buf *out, char *at,
			    const struct sx_member *member)
{
	if (SX_LIKELY(member->word_size))
		return (char *)memcpy(at, member->word, sizeof(member->word) + 1) +
		       member->word_size;
	out->size = at - out->data;
	style->add_name(out, sx_span_of(member->name));
	return sx_buf_room(out, SX_PART_ROOM);
}

SX_INLINE struct sx_spot sx_put_members(const struct sx_style *style, const struct sx_marks *marks,
					const struct sx_compound_writer *w, struct sx_spot spot,
					const struct sx_member *first, size_t count)
{
	spot.at = sx_put_mark(spot.at, marks->open);
	for (const struct sx_member *member = first; member < first + count; member++) {
		if (member > first)
			spot.at = sx_put_mark(spot.at, marks->between);
		spot.at = sx_put_mark(spot.at, marks->before_name);
		if (marks->after_name) {
			spot.at = sx_put_name(style, w->out, spot.at, member);
			if (SX_UNLIKELY(!spot.at))
				return spot;
			spot.at = sx_put_mark(spot.at, marks->after_name);
		}
		spot = sx_put_part(style, w, spot, member->type);
		if (SX_UNLIKELY(!spot.at))
			return spot;
	}
	spot.at = sx_put_mark(spot.at, marks->close);
	return spot;
}

SX_INLINE char *sx_put_before_element(const struct sx_style *style, char *at, size_t index)
{
	if (style->put_index)
		return style->put_index(at, index);
	return sx_put_mark(at, style->array.between) - (index ? 0 : strlen(style->array.between));
}

/* Most arrays are of integers without labels, so their type is looked at once. */
SX_INLINE struct sx_spot sx_put_integers(const struct sx_style *style,
					 const struct sx_compound_writer *w, struct sx_spot spot,
					 const struct sx_type *element, enum sx_show show,
					 size_t count)
{
	enum { AT_ONCE = 64 };
	const struct sx_type type = sx_type_int(element->bits, element->is_signed, show);
	unsigned bytes = sx_type_bytes(&type);
	bool swap = element->swap;

	count = SX_MIN(count, (size_t)(w->end - spot.from) >> __builtin_ctz(bytes));
	for (size_t i = 0; i < count; i++, spot.from += bytes) {
		if (i % AT_ONCE == 0 &&
		    !(spot.at = sx_room_at(w->out, spot.at, AT_ONCE * SX_PART_ROOM)))
			break;

		int64_t value =
			sx_extend(sx_load(spot.from, bytes, swap), type.bits, type.is_signed);
		char *at = sx_put_before_element(style, spot.at, i);

		if (show == SX_SHOW_DECIMAL && bytes == 4) {
			*at = '-';
			spot.at = sx_put_u32(at + (value < 0), llabs(value));
		} else {
			spot.at = style->put_integer(at, &type, value);
		}
	}
	return spot;
}

SX_INLINE struct sx_spot sx_put_elements(const struct sx_style *style,
					 const struct sx_compound_writer *w, struct sx_spot spot,
					 const struct sx_type *element, size_t count)
{
	if (element->kind == SX_INT && !element->meaning && element->show <= SX_SHOW_HEX)
		return element->show == SX_SHOW_HEX ?
			       sx_put_integers(style, w, spot, element, SX_SHOW_HEX, count) :
			       sx_put_integers(style, w, spot, element, SX_SHOW_DECIMAL, count);
	for (size_t i = 0; i < count; i++) {
		spot.at = sx_put_before_element(style, spot.at, i);
		spot = element->kind == SX_STRUCT && element->member_count ?
			       sx_put_members(style, &style->structure, w, spot, element->members,
					      element->member_count) :
			       sx_put_part(style, w, spot, element);
		if (SX_UNLIKELY(!spot.at))
			break;
	}
	return spot;
}

/* What is inside a compound whose sx_packed_head() has been read. */
SX_INLINE struct sx_spot sx_put_compound(const struct sx_style *style,
					 const struct sx_compound_writer *w, struct sx_spot spot,
					 const struct sx_type *type, size_t head)
{
	spot.at = sx_room_at(w->out, spot.at, SX_PART_ROOM);
	if (SX_UNLIKELY(!spot.at))
		return spot;
	if (type->kind == SX_ARRAY) {
		spot.at = sx_put_mark(spot.at, style->array.open);
		spot = sx_put_elements(style, w, spot, type->element, head);
		return (struct sx_spot){ spot.at ? sx_put_mark(spot.at, style->array.close) : NULL,
					 spot.from };
	}
	if (type->kind == SX_STRUCT)
		return sx_put_members(style, &style->structure, w, spot, type->members, head);
	if (type->kind == SX_VARIANT)
		return sx_put_members(style, &style->variant, w, spot,
				      type->members + SX_MIN(head, type->member_count),
				      head < type->member_count);
	if (!head)
		return (struct sx_spot){ sx_put_mark(spot.at, style->none), spot.from };
	spot.at = sx_put_mark(spot.at, style->optional.open);
	spot = sx_put_packed_value(style, w, spot, type->element);
	if (spot.at)
		spot.at = sx_put_mark(spot.at, style->optional.close);
	return spot;
}

/* Append a value of any type. */
SX_INLINE void sx_add_styled(const struct sx_style *style, struct sx_buf *out, const void *context,
			     const struct sx_value *value)
{
	if (value->type->kind < SX_ARRAY) {
		style->add_scalar(&(struct sx_compound_writer){ out, .context = context }, value);
		return;
	}

	struct sx_compound_writer w = { out, value->bytes.data + value->bytes.size, context };
	struct sx_spot spot = { sx_buf_room(out, SX_PART_ROOM), value->bytes.data };

	if (spot.at)
		spot = style->recurse(&w, spot, value->type,
				      value->type->kind == SX_VARIANT ? (size_t)value->integer :
									value->count);
	if (spot.at)
		out->size = spot.at - out->data;
}
