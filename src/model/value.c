#include "model/value.h"

static struct sx_value number(const struct sx_type *type, uint64_t bits)
{
	struct sx_value value = { type, sx_extend(bits, type->bits, type->is_signed) };

	if (type->kind == SX_FLOAT) {
		uint32_t low = bits;
		float single;

		memcpy(&single, &low, sizeof(single));
		memcpy(&value.real, &bits, sizeof(value.real));
		if (type->bits == 32)
			value.real = single;
	}
	return value;
}

static struct sx_value open_compound(const struct sx_type *type, struct sx_cursor *c)
{
	struct sx_value value = { type, .count = sx_packed_head(type, c) };

	if (type->kind == SX_VARIANT) {
		value.integer = value.count;
		value.count = value.count < type->member_count;
	}
	value.bytes = (struct sx_span){ c->data + c->at, sx_cursor_left(c) };
	return value;
}

static struct sx_span read_text(const struct sx_type *type, struct sx_cursor *c)
{
	struct sx_span text = type->is_dynamic ? sx_span_of(sx_cursor_string(c)) :
						 sx_cursor_span(c, type->length);

	text.size = strnlen((const char *)text.data, text.size);
	return text;
}

/* What the value @index inside @parent is a member of. NULL: it is the type's element. */
static const struct sx_member *member_of(const struct sx_value *parent, size_t index)
{
	const struct sx_type *type = parent->type;

	if (type->element)
		return NULL;
	return &type->members[type->kind == SX_STRUCT ? index : (size_t)parent->integer];
}

struct sx_value sx_packed_value(const struct sx_type *type, struct sx_cursor *c)
{
	if (sx_type_is_number(type))
		return number(type, sx_packed_int(type, c));
	if (type->kind == SX_STRING)
		return (struct sx_value){ type, .bytes = read_text(type, c) };

	struct sx_value value = open_compound(type, c);

	if (type->kind == SX_BLOB)
		value.bytes = sx_cursor_span(c, value.count);
	return value;
}

/* The value @index inside @parent, with all that is inside it. */
static struct sx_value read_whole(const struct sx_value *parent, size_t index, struct sx_cursor *c)
{
	const struct sx_member *member = member_of(parent, index);
	const struct sx_type *type = member ? member->type : parent->type->element;
	struct sx_value value = sx_packed_value(type, c);

	if (type->kind < SX_ARRAY)
		return value;
	if (type->kind == SX_ARRAY && sx_type_is_number(type->element))
		sx_cursor_take(c, (uint64_t)value.count * sx_type_bytes(type->element));
	else
		for (size_t i = 0; i < value.count && !c->overrun; i++)
			read_whole(&value, i, c);
	value.bytes.size = c->data + c->at - value.bytes.data;
	return value;
}

struct sx_value sx_field_value(const struct sx_event *event, const struct sx_field *field)
{
	const struct sx_type *type = &field->type;
	const struct sx_access *access = &field->access;

	if (sx_type_is_number(type))
		return number(type, sx_field_int(event, field));
	if (type->kind == SX_STRING)
		return (struct sx_value){ type, .bytes = sx_field_text(event, field) };

	struct sx_span bytes = sx_field_span(event, field);

	if (type->kind == SX_BLOB)
		return (struct sx_value){ type, .bytes = bytes, .count = bytes.size };
	if (type->kind == SX_ARRAY && sx_type_is_number(type->element))
		return (struct sx_value){ type, .bytes = bytes,
					  .count = bytes.size >>
						   __builtin_ctz(sx_type_bytes(type->element)) };
	if (access->load == SX_LOAD_STEP && access->length)
		return (struct sx_value){ type, .bytes = bytes,
					  .count = sx_field_int(event, access->length) };
	return open_compound(type, &(struct sx_cursor){ bytes.data, bytes.size });
}

bool sx_walk_next(struct sx_walk *walk)
{
	if (walk->index >= walk->parent.count)
		return false;

	const struct sx_member *member = member_of(&walk->parent, walk->index);
	struct sx_cursor c = { walk->parent.bytes.data, walk->parent.bytes.size, walk->at };

	walk->name = member ? member->name : NULL;
	walk->value = read_whole(&walk->parent, walk->index++, &c);
	walk->at = c.at;
	return !c.overrun;
}
