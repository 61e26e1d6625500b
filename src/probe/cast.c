/* Giving a field another type. Only its description changes, so a cast costs nothing per event. */
#include "probe/cast.h"

#include "probe/text_casts.h"

#define misfit(...) sx_error_new(SX_ERR_USAGE, __VA_ARGS__)

static bool is_list(const struct sx_type *type)
{
	return type->kind == SX_ARRAY && sx_type_is_number(type->element);
}

/* The size of the pieces that a field's bytes come in; 0 if it is no plain run of bytes. */
static unsigned unit_bytes(const struct sx_type *type)
{
	if (is_list(type))
		return sx_type_bytes(type->element);
	return type->kind == SX_STRING || type->kind == SX_BLOB;
}

/* 0 unless all values of the type have one size. */
static size_t fixed_bytes(const struct sx_type *type)
{
	if (sx_type_is_number(type))
		return sx_type_bytes(type);
	return type->is_dynamic ? 0 : (size_t)type->length * unit_bytes(type);
}

bool sx_cast_suits(const struct sx_cast *cast, const struct sx_type *type)
{
	if (cast->kind == SX_STRING)
		return unit_bytes(type) == 1;
	if (cast->is_array)
		return is_list(type) || type->kind == SX_BLOB;
	if (is_list(type))
		return cast->bits == type->element->bits;
	return type->kind == cast->kind || (type->kind == SX_INT && cast->kind == SX_FLOAT);
}

static const struct sx_label *label_outside(const struct sx_meaning *meaning, unsigned bits,
					    bool is_signed)
{
	for (size_t i = 0; i < meaning->enum_count; i++)
		if (!sx_value_fits(meaning->enums[i].low, bits, is_signed) ||
		    !sx_value_fits(meaning->enums[i].high, bits, is_signed))
			return &meaning->enums[i];
	for (size_t i = 0; i < meaning->flag_count; i++)
		if (!sx_value_fits(meaning->flags[i].low, bits, is_signed))
			return &meaning->flags[i];
	return NULL;
}

static bool has_negative_label(const struct sx_meaning *meaning)
{
	for (size_t i = 0; i < meaning->enum_count; i++)
		if (meaning->enums[i].low < 0)
			return true;
	return false;
}

/* The sign for a cast that gives no width: the old one, unless the new meaning needs the other. */
static bool implied_sign(const struct sx_cast *cast, const struct sx_type *old)
{
	const struct sx_meaning *meaning = cast->meaning;

	if (meaning && meaning->enum_count)
		return has_negative_label(meaning) ||
		       (old->is_signed && !label_outside(meaning, old->bits, true));
	if (cast->show == SX_SHOW_CHAR || cast->show == SX_SHOW_BOOL)
		return old->is_signed;
	return cast->show == SX_SHOW_ERRNO;
}

static struct sx_error *make_number(const struct sx_cast *cast, const struct sx_type *old,
				    struct sx_arena *arena, struct sx_type *out)
{
	*out = (struct sx_type){ cast->kind, cast->show, cast->bits, cast->is_signed, old->swap };
	if (!cast->bits) {
		out->bits = cast->show == SX_SHOW_CHAR ? SX_MIN(old->bits, 8) : old->bits;
		out->is_signed = implied_sign(cast, old);
	}
	if (!cast->meaning)
		return NULL;

	const struct sx_label *outside = label_outside(cast->meaning, out->bits, out->is_signed);
	struct sx_meaning *meaning = SX_NEED(sx_arena_copy(arena, cast->meaning, sizeof(*meaning)));

	if (outside)
		return misfit("the value of %s is outside %u %s bits", outside->name, out->bits,
			      out->is_signed ? "signed" : "unsigned");
	meaning->is_unsigned = !out->is_signed;
	out->meaning = meaning;
	return NULL;
}

/* For values that are not simply bits in memory. The context is the field as it was. */
static int64_t get_recast(const struct sx_event *event, const struct sx_field *field)
{
	uint64_t value = sx_field_int(event, field->access.context);

	return sx_extend(value >> field->access.shift, field->type.bits, field->type.is_signed);
}

static struct sx_span get_first_bytes(const struct sx_event *event, const struct sx_field *field)
{
	struct sx_span span = sx_field_span(event, field->access.context);

	span.size = SX_MIN(span.size, field->access.size);
	return span;
}

static struct sx_error *cast_number(const struct sx_cast *cast, struct sx_field *field,
				    struct sx_arena *arena)
{
	struct sx_access *a = &field->access;
	unsigned bytes = sx_type_bytes(&field->type), needed = SX_MAX(cast->bits, cast->container);
	struct sx_type type;

	if (needed > 8 * bytes)
		return misfit("the type has %u bits, and the field only %u", needed,
			      field->type.bits);
	SX_TRY(make_number(cast, &field->type, arena, &type));
	if (a->load == SX_LOAD_GET || cast->shift + type.bits > field->type.bits) {
		const void *old = SX_NEED(sx_arena_copy(arena, field, sizeof(*field)));

		*a = (struct sx_access){ SX_LOAD_GET, .shift = cast->shift, .get = get_recast,
					 .context = old };
	} else {
		a->size = a->load == SX_LOAD_BITS ? a->size : bytes;
		a->shift += cast->shift;
		a->load = SX_LOAD_BITS;
		if (!a->shift && type.bits == 8 * a->size)
			a->load = sx_access_int(0, a->size, type.is_signed, a->swap).load;
	}
	field->type = type;
	return NULL;
}

/* Bytes have no order of their own, so ask the field's neighbours. */
static bool is_swapped(const struct sx_field *field)
{
	const struct sx_class *cls = field->cls;

	if (unit_bytes(&field->type) > 1)
		return field->type.element->swap;
	for (size_t i = 0; i < cls->field_count; i++)
		if (cls->fields[i].access.swap)
			return true;
	return false;
}

/* The field's bytes as a string or an array. @size is theirs, or 0 if each event has its own. */
static struct sx_error *make_run(const struct sx_cast *cast, const struct sx_field *field,
				 size_t size, struct sx_arena *arena, struct sx_type *out)
{
	*out = (struct sx_type){ SX_STRING, .is_dynamic = !size, .length = size };
	if (!cast->is_array)
		return NULL;

	struct sx_type *element = SX_NEED(sx_arena_new(arena, struct sx_type, 1));
	struct sx_type old = is_list(&field->type) ? *field->type.element :
						     sx_type_int(8, false, SX_SHOW_DECIMAL);

	out->kind = SX_ARRAY;
	out->element = element;
	if (cast->kind == SX_STRING) {
		if (!size || !cast->length || size % cast->length)
			return misfit("its bytes do not divide into that many strings");
		*element = (struct sx_type){ SX_STRING, .length = size / cast->length };
		out->length = cast->length;
		return NULL;
	}
	SX_TRY(make_number(cast, &old, arena, element));

	unsigned bytes = sx_type_bytes(element);

	if (cast->container && (cast->shift || cast->container != 8 * bytes))
		return misfit("a bitfield in an array must start at bit 0 of the least container");
	element->swap = bytes > 1 && is_swapped(field);
	out->length = size ? (cast->length ?: size / bytes) : 0;
	if ((size_t)out->length * bytes > size || (!cast->length && size % bytes))
		return misfit("its %zu bytes do not hold %s elements of %u bits", size,
			      cast->length ? "that many" : "whole", 8 * bytes);
	/* s32[6] over u64[6] would show halves of the first three, and look right. */
	if (bytes < unit_bytes(&field->type) && (size_t)out->length * bytes < size)
		return misfit("its elements have %u bits, so narrower ones must cover all its "
			      "%zu bytes",
			      old.bits, size);
	return NULL;
}

static struct sx_error *cast_run(const struct sx_cast *cast, struct sx_field *field,
				 struct sx_arena *arena)
{
	const struct sx_type *old = &field->type;
	struct sx_access *a = &field->access;
	bool is_number = sx_type_is_number(old);
	size_t size = fixed_bytes(old);
	struct sx_type type;

	if (is_number && (a->load == SX_LOAD_GET || a->shift || old->bits != 8 * size))
		return misfit("the field is not stored as whole bytes");
	SX_TRY(make_run(cast, field, size, arena, &type));
	if (is_number)
		*a = (struct sx_access){ SX_LOAD_FIXED, a->base, .slot = a->slot,
					 .offset = a->offset, .size = size };
	if (is_list(&type) && cast->length) {
		const void *whole = SX_NEED(sx_arena_copy(arena, field, sizeof(*field)));

		if (a->load != SX_LOAD_FIXED)
			*a = (struct sx_access){ SX_LOAD_GET_SPAN, .get_span = get_first_bytes,
						 .context = whole };
		a->size = cast->length * sx_type_bytes(type.element);
	}
	field->type = type;
	return NULL;
}

static struct sx_error *cast_printed_list(const struct sx_cast *cast, struct sx_field *field,
					  struct sx_arena *arena)
{
	const void *text = SX_NEED(sx_arena_copy(arena, field, sizeof(*field)));
	struct sx_type type;

	SX_TRY(make_run(cast, field, 0, arena, &type));
	field->type = type;
	field->access = (struct sx_access){ SX_LOAD_GET_SPAN, .get_span = sx_text_get_list,
					    .context = text };
	return NULL;
}

static const char *kind_name(const struct sx_type *type)
{
	static const char *const names[] = {
		[SX_INT] = "an integer",    [SX_FLOAT] = "a float",
		[SX_STRING] = "a string",   [SX_BLOB] = "a run of bytes",
		[SX_ARRAY] = "an array",    [SX_STRUCT] = "a structure",
		[SX_VARIANT] = "a variant", [SX_OPTIONAL] = "optional",
	};

	return names[type->kind];
}

static struct sx_error *cast_field(struct sx_cast cast, struct sx_field *field)
{
	struct sx_arena *arena = &field->cls->source->arena;
	const struct sx_type *old = &field->type;
	unsigned unit = unit_bytes(old), bits = cast.show == SX_SHOW_CHAR ? 8 : cast.bits;

	if (sx_class_is_text(field->cls) && old->kind == SX_STRING) {
		/* The kernel has printed it as a name or a character already. */
		if (cast.show == SX_SHOW_SYMBOL || (cast.show == SX_SHOW_CHAR && !cast.is_array))
			return NULL;
		if (cast.is_array && cast.kind != SX_STRING)
			return cast_printed_list(&cast, field, arena);
	}
	/* A type that is as wide as an array's elements is meant for each of them. */
	cast.is_array |= cast.kind != SX_STRING && is_list(old) && (!bits || bits == 8 * unit);
	if (cast.kind == SX_STRING) {
		if (cast.is_array && old->kind == SX_ARRAY && old->element->kind == SX_STRING)
			return NULL;
		if (unit == 1)
			return cast_run(&cast, field, arena);
		return misfit("the field is %s, and only an array of bytes can be a string",
			      unit ? "an array of wider numbers" : kind_name(old));
	}
	if (cast.is_array && (unit || sx_type_is_number(old)))
		return cast_run(&cast, field, arena);
	if (sx_type_is_number(old))
		return cast_number(&cast, field, arena);

	struct sx_error *error = misfit("the field is %s", kind_name(old));

	return unit ? sx_error_advise(error, "to read its bytes as numbers, write TYPE[]") : error;
}

struct sx_error *sx_cast_apply(const struct sx_cast *cast, struct sx_field *field)
{
	struct sx_field changed = *field;

	SX_TRY(cast_field(*cast, &changed));
	for (size_t i = 0; i < SX_ROLE_PREV_TID; i++)
		if (field->cls->roles[i] == field &&
		    (changed.type.kind != field->type.kind ||
		     unit_bytes(&changed.type) != unit_bytes(&field->type)))
			return misfit(
				"other values depend on this field, so its kind cannot change");
	*field = changed;
	field->is_cast = true;
	return NULL;
}

struct sx_error *sx_cast_apply_packed(const struct sx_cast *cast, const struct sx_class *cls,
				      struct sx_type *type)
{
	struct sx_field field = { .type = *type, .access = { SX_LOAD_FIXED }, .cls = cls };
	size_t size = fixed_bytes(type);

	if (sx_type_is_number(type))
		field.access = sx_access_int(0, size, type->is_signed, type->swap);
	SX_TRY(cast_field(*cast, &field));
	if (!size || fixed_bytes(&field.type) != size || cast->shift)
		return misfit("inside a structure, a value must have a fixed size and keep it");
	*type = field.type;
	return NULL;
}
