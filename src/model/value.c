#include "model/value.h"

#include "base/cursor.h"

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

static struct sx_value text(const struct sx_type *type, struct sx_span bytes)
{
	bytes.size = strnlen((const char *)bytes.data, bytes.size);
	return (struct sx_value){ type, .bytes = bytes };
}

static struct sx_member child(const struct sx_value *parent, size_t index)
{
	const struct sx_type *type = parent->type;

	if (type->kind == SX_STRUCT)
		return type->members[index];
	if (type->kind == SX_VARIANT)
		return type->members[parent->integer];
	return (struct sx_member){ NULL, type->element };
}

/* Read what a compound starts with: its count or its choice. */
static struct sx_value open_compound(const struct sx_type *type, struct sx_cursor *c)
{
	struct sx_value value = { type };

	if (type->kind == SX_STRUCT) {
		value.count = type->member_count;
	} else if (type->kind == SX_VARIANT) {
		value.integer = sx_cursor_u32(c);
		value.count = value.integer < type->member_count;
	} else if (type->kind == SX_OPTIONAL) {
		value.count = !!sx_cursor_u8(c);
	} else {
		value.count = type->is_dynamic ? sx_cursor_u32(c) : type->length;
	}
	value.bytes = (struct sx_span){ c->data + c->at, sx_cursor_left(c) };
	return value;
}

static struct sx_value unpack(const struct sx_type *type, struct sx_cursor *c)
{
	if (sx_type_is_number(type)) {
		const uint8_t *at = sx_cursor_take(c, sx_type_bytes(type));

		return number(type, at ? sx_load(at, sx_type_bytes(type), type->swap) : 0);
	}
	if (type->kind == SX_STRING)
		return text(type, type->is_dynamic ? sx_span_of(sx_cursor_string(c)) :
						     sx_cursor_span(c, type->length));

	struct sx_value value = open_compound(type, c);

	if (type->kind == SX_BLOB)
		sx_cursor_take(c, value.count);
	else if (type->kind == SX_ARRAY && sx_type_is_number(type->element))
		sx_cursor_take(c, (uint64_t)value.count * sx_type_bytes(type->element));
	else
		for (size_t i = 0; i < value.count && !c->overrun; i++)
			unpack(child(&value, i).type, c);
	value.bytes.size = c->data + c->at - value.bytes.data;
	return value;
}

struct sx_value sx_field_value(const struct sx_event *event, const struct sx_field *field)
{
	const struct sx_type *type = &field->type;

	if (sx_type_is_number(type))
		return number(type, sx_field_int(event, field));

	struct sx_span bytes = sx_field_span(event, field);

	if (type->kind == SX_STRING)
		return text(type, bytes);
	if (type->kind == SX_BLOB)
		return (struct sx_value){ type, .bytes = bytes, .count = bytes.size };
	if (type->kind == SX_ARRAY && sx_type_is_number(type->element))
		return (struct sx_value){ type, .bytes = bytes,
					  .count = bytes.size / sx_type_bytes(type->element) };
	return open_compound(type, &(struct sx_cursor){ bytes.data, bytes.size });
}

bool sx_walk_next(struct sx_walk *walk)
{
	if (walk->index >= walk->parent.count)
		return false;

	struct sx_member member = child(&walk->parent, walk->index++);
	struct sx_cursor c = { walk->parent.bytes.data, walk->parent.bytes.size, walk->at };

	walk->name = member.name;
	walk->value = unpack(member.type, &c);
	walk->at = c.at;
	return !c.overrun;
}
