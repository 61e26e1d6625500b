#include "write/ctf/shape.h"

#include <ctype.h>

#include "base/map.h"

static bool is_identifier_byte(unsigned char c)
{
	return c < 128 && (isalnum(c) || c == '_');
}

void ctf_make_identifier(char *name)
{
	for (; *name; name++)
		*name = is_identifier_byte(*name) ? *name : '_';
}

static bool fits(const struct sx_type *type, int64_t value)
{
	return sx_extend(value, 8 * sx_type_bytes(type), type->is_signed) == value;
}

const struct sx_label *ctf_next_label(const struct ctf_shape *shape, size_t *index)
{
	const struct sx_meaning *meaning = shape->meaning;
	const struct sx_type *type = shape->type;

	while (meaning && *index < meaning->enum_count + meaning->flag_count) {
		size_t i = (*index)++;
		const struct sx_label *label = i < meaning->enum_count ?
						       &meaning->enums[i] :
						       &meaning->flags[i - meaning->enum_count];

		if (!label->is_unknown && fits(type, label->low) && fits(type, label->high) &&
		    (type->is_signed ? label->low <= label->high :
				       (uint64_t)label->low <= (uint64_t)label->high))
			return label;
	}
	return NULL;
}

const char *ctf_option_label(const struct ctf_shape *leader, const char *option)
{
	const struct sx_label *label;

	for (size_t i = 0; (label = ctf_next_label(leader, &i));)
		if (!strcmp(label->name + (*label->name == '_'), option))
			return label->name;
	return NULL;
}

static struct sx_error *give_name(struct sx_arena *arena, struct sx_pool *taken, const char *prefix,
				  const char *name, const char *suffix, const char **out)
{
	char *text =
		SX_NEED(sx_arena_printf(arena, "%s%s%s", prefix, *name ? name : "field", suffix));

	ctf_make_identifier(text);
	*out = text;
	for (size_t number = taken->strings.count; sx_pool_find(taken, sx_span_of(*out)) >= 0;
	     number++)
		*out = SX_NEED(sx_arena_printf(arena, "%s_%zu", text, number));
	SX_NEED(sx_pool_add(taken, sx_span_of(*out)) >= 0);
	return NULL;
}

static bool needs_leader(const struct sx_type *type)
{
	return type->kind == SX_VARIANT || type->kind == SX_OPTIONAL ||
	       (type->is_dynamic && (type->kind == SX_ARRAY || type->kind == SX_BLOB));
}

static bool can_lead(const struct ctf_shape *leader, const struct ctf_shape *shape)
{
	if (leader->type->kind != SX_INT || leader->type->show == SX_SHOW_BOOL ||
	    (leader->field && leader->field->is_cast) || (shape->field && shape->field->is_cast))
		return false;
	if (shape->type->kind != SX_VARIANT)
		return shape->type->kind != SX_OPTIONAL && !leader->type->is_signed &&
		       !leader->meaning;
	for (size_t i = 0; i < shape->count; i++) {
		const char *label = ctf_option_label(leader, shape->children[i].name);

		/* TSDL declares an option by its label, which must then not be a keyword. */
		if (!label || *label != '_')
			return false;
	}
	return true;
}

static struct sx_error *lower(struct sx_arena *arena, struct ctf_shape *shape);

/* The children have their types and, for now, the model's names. */
static struct sx_error *lower_members(struct sx_arena *arena, struct ctf_shape *parent)
{
	SX_AUTO(sx_pool_fini) struct sx_pool taken = {};
	struct ctf_shape *first = parent->children, *end = first + parent->count;

	for (struct ctf_shape *shape = first; shape < end; shape++) {
		SX_TRY(give_name(arena, &taken, "", shape->name, "", &shape->name));
		SX_TRY(lower(arena, shape));
	}
	for (struct ctf_shape *shape = first; shape < end; shape++) {
		const char *link = shape->type->link;

		if (!needs_leader(shape->type))
			continue;
		shape->is_wrapped = parent->type->kind != SX_STRUCT;

		int32_t id =
			link && !shape->is_wrapped ? sx_pool_find(&taken, sx_span_of(link)) : -1;

		if (id >= 0 && id < shape - first && can_lead(first + id, shape))
			shape->leader = first + id;
		else
			SX_TRY(give_name(arena, &taken, "_", shape->name,
					 shape->type->kind == SX_VARIANT ? "_selector" : "_length",
					 &shape->own_leader));
	}
	return NULL;
}

static struct sx_error *lower(struct sx_arena *arena, struct ctf_shape *shape)
{
	const struct sx_type *type = shape->type;
	bool has_members = type->kind == SX_STRUCT || type->kind == SX_VARIANT;

	if (type->kind == SX_INT) {
		shape->meaning = shape->field && shape->field->is_enum ?
					 sx_field_meaning(shape->field) :
					 type->meaning;
		if (!ctf_next_label(shape, &(size_t){ 0 }))
			shape->meaning = NULL;
	}
	if (!has_members && type->kind != SX_ARRAY && type->kind != SX_OPTIONAL)
		return NULL;
	shape->count = has_members ? type->member_count : 1;
	shape->children = SX_NEED(sx_arena_new(arena, struct ctf_shape, shape->count));
	if (has_members) {
		for (size_t i = 0; i < shape->count; i++)
			shape->children[i] =
				(struct ctf_shape){ type->members[i].type,
						    .name = type->members[i].name ?: "" };
		return lower_members(arena, shape);
	}
	shape->children->type = type->element;
	shape->children->is_wrapped = needs_leader(type->element);
	if (shape->children->is_wrapped)
		shape->children->own_leader =
			type->element->kind == SX_VARIANT ? "_selector" : "_length";
	return lower(arena, shape->children);
}

struct sx_error *ctf_shape_scope(struct sx_arena *arena, const struct sx_field *const *fields,
				 size_t count, struct ctf_shape *out)
{
	static const struct sx_type structure = { SX_STRUCT };

	*out = (struct ctf_shape){ &structure, .count = count };
	out->children = SX_NEED(sx_arena_new(arena, struct ctf_shape, count));
	for (size_t i = 0; i < count; i++)
		out->children[i] =
			(struct ctf_shape){ &fields[i]->type, fields[i], fields[i]->name };
	return lower_members(arena, out);
}
