/* Writing a field of any type. */
#include "model/value.h"
#include "write/ctf/plan.h"

static void put_number(struct sx_buf *out, unsigned bytes, uint64_t value)
{
	char *at = sx_buf_room(out, 8);

	if (at) {
		sx_store(at, bytes, value);
		out->size += bytes;
	}
}

static void put_padded(struct sx_buf *out, struct sx_span bytes, size_t size)
{
	bytes.size = SX_MIN(bytes.size, size);
	sx_buf_span(out, bytes);
	if (size > bytes.size)
		sx_buf_repeat(out, 0, size - bytes.size);
}

static void put_value(struct sx_buf *out, const struct ctf_shape *shape, struct sx_value value);

/* Values that a damaged event lacks are written as empty ones, so that the stream stays whole. */
static void put_inside(struct sx_buf *out, const struct ctf_shape *shape, struct sx_value value,
		       size_t count)
{
	struct sx_walk walk = { value };
	bool is_whole = true;

	for (size_t i = 0; i < count && !out->failed; i++) {
		const struct ctf_shape *child = shape->children;

		if (shape->type->kind == SX_STRUCT)
			child += i;
		else if (shape->type->kind == SX_VARIANT)
			child += value.integer;
		is_whole = is_whole && sx_walk_next(&walk);
		put_value(out, child, is_whole ? walk.value : (struct sx_value){ child->type });
	}
}

static void put_value(struct sx_buf *out, const struct ctf_shape *shape, struct sx_value value)
{
	const struct sx_type *type = shape->type;
	size_t count = type->is_dynamic || type->kind == SX_OPTIONAL ? value.count : type->length;

	if (type->kind == SX_VARIANT && (uint64_t)value.integer >= shape->count)
		value = (struct sx_value){ type };
	if (shape->own_leader)
		put_number(out, ctf_own_leader_bytes(shape),
			   type->kind == SX_VARIANT ? (uint64_t)value.integer : count);
	if (sx_type_is_number(type))
		put_number(out, sx_type_bytes(type), value.integer);
	else if (type->kind == SX_STRING)
		put_padded(out, value.bytes, type->is_dynamic ? value.bytes.size + 1 : count);
	else if (type->kind == SX_BLOB)
		put_padded(out, value.bytes, count);
	else if (type->kind == SX_ARRAY && ctf_is_verbatim(type->element))
		put_padded(out, value.bytes, count * sx_type_bytes(type->element));
	else if (type->kind == SX_STRUCT)
		put_inside(out, shape, value, shape->count);
	else
		put_inside(out, shape, value, type->kind == SX_VARIANT ? !!shape->count : count);
}

void sx_ctf_put_field(struct sx_buf *out, const struct ctf_shape *shape,
		      const struct sx_event *event)
{
	if (shape->type->kind == SX_STRING && shape->type->is_dynamic) {
		sx_buf_field_text(out, event, shape->field);
		sx_buf_char(out, '\0');
	} else {
		put_value(out, shape, sx_field_value(event, shape->field));
	}
}
