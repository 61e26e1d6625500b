/* A value of any type, for code that must handle them all. */
#pragma once

#include "base/cursor.h"
#include "model/event.h"

struct sx_value {
	const struct sx_type *type;
	int64_t integer; /* an integer; for a variant, the index of its member */
	double real; /* a float */
	struct sx_span bytes; /* a string's text, a blob, or what is inside a compound, packed */
	size_t count; /* values inside a compound: elements, members, or 0 or 1 */
};

struct sx_value sx_field_value(const struct sx_event *event, const struct sx_field *field);
/* The same by address, for this block: copying a value that was just made is slow. */
#define SX_VALUE_OF(event, field) ((const struct sx_value[]){ sx_field_value(event, field) })

/* The sx_packed_*() functions read the @bytes of a compound in one pass. */

/* An integer, or a float's bits. */
SX_INLINE int64_t sx_packed_int(const struct sx_type *type, struct sx_cursor *c)
{
	unsigned bytes = sx_type_bytes(type);
	const uint8_t *at = sx_cursor_take(c, bytes);

	return at ? sx_extend(sx_load(at, bytes, type->swap), type->bits, type->is_signed) : 0;
}

/* How many values are inside a compound; for a variant, the index of the one that is. */
SX_INLINE size_t sx_packed_head(const struct sx_type *type, struct sx_cursor *c)
{
	if (type->kind == SX_STRUCT)
		return type->member_count;
	if (type->kind == SX_OPTIONAL)
		return !!sx_cursor_u8(c);
	if (type->counter) {
		unsigned bytes = sx_type_bytes(type->counter);

		return c->overrun ? 0 :
				    sx_load(c->data + c->at - bytes, bytes, type->counter->swap);
	}
	return type->is_dynamic || type->kind == SX_VARIANT ? sx_cursor_u32(c) : type->length;
}

/* Any value. Of a compound it reads only the head: the values inside come next. */
struct sx_value sx_packed_value(const struct sx_type *type, struct sx_cursor *c);

/* Walks the values inside an array, structure, variant or optional. Set @parent, zero the rest. */
struct sx_walk {
	struct sx_value parent;
	size_t index, at;
	struct sx_value value; /* the current one */
	const char *name; /* its name, in a structure or variant; else NULL */
};

/* Move to the next value. False at the end. */
bool sx_walk_next(struct sx_walk *walk);
