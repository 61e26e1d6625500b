#include "write/ctf/shape.h"

#include "base/letters.h"
#include "base/map.h"

void sx_ctf_make_identifier(char *name)
{
	for (; *name; name++)
		*name = sx_is_word(*name) ? *name : '_';
}

static bool fits(const struct sx_type *type, int64_t value)
{
	return sx_extend(value, 8 * sx_type_bytes(type), type->is_signed) == value;
}

const struct sx_label *sx_ctf_next_label(const struct ctf_shape *shape, size_t *index)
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

bool sx_ctf_is_keyword(const char *name)
{
	static const char *const keywords[] = {
		"align",   "callsite", "char",	    "clock",	 "const",	   "double",
		"enum",	   "env",      "event",	    "float",	 "floating_point", "int",
		"integer", "long",     "short",	    "signed",	 "stream",	   "string",
		"struct",  "trace",    "typealias", "typedef",	 "unsigned",	   "variant",
		"void",	   "_Bool",    "_Complex",  "_Imaginary"
	};

	for (size_t i = 0; i < SX_COUNT(keywords); i++)
		if (!strcmp(name, keywords[i]))
			return true;
	return false;
}

/*
 * TSDL puts an underscore before each name. That must not make a keyword, nor, for babeltrace2,
 * the name of an earlier member. A leader of ours is named last, but comes before some members.
 */
static bool is_free(const struct sx_pool *taken, const char *declared, bool is_leader)
{
	return !sx_ctf_is_keyword(declared) && sx_pool_find(taken, sx_span_of(declared + 1)) < 0 &&
	       sx_pool_find(taken, sx_span_of(is_leader ? declared + 2 : declared)) < 0;
}

/* With a @suffix, the name is for the leader of @name. */
static struct sx_error *give_name(struct sx_arena *arena, struct sx_pool *taken, const char *name,
				  const char *suffix, const char **out)
{
	char *first = SX_NEED(sx_arena_printf(arena, "%s%s%s", *suffix ? "__" : "_",
					      *name ? name : "field", suffix));
	const char *declared = first;

	sx_ctf_make_identifier(first);
	for (size_t number = taken->strings.count; !is_free(taken, declared, *suffix); number++)
		declared = SX_NEED(sx_arena_printf(arena, "%s_%zu", first, number));
	*out = declared + 1;
	SX_NEED(sx_pool_add(taken, sx_span_of(*out)) >= 0);
	return NULL;
}

static bool needs_leader(const struct sx_type *type)
{
	return type->kind == SX_VARIANT || type->kind == SX_OPTIONAL ||
	       (type->is_dynamic && (type->kind == SX_ARRAY || type->kind == SX_BLOB));
}

static bool is_identifier(const char *name)
{
	const char *end = name;

	while (sx_is_word(*end))
		end++;
	return end > name && !*end && !sx_is_digit(*name) && !sx_ctf_is_keyword(name);
}

/*
 * Give each option of @variant its label: its name, or that after an underscore. TSDL declares
 * an option by its label, so each needs one of its own that is an identifier.
 */
static struct sx_error *label_options(struct sx_arena *arena, const struct ctf_shape *leader,
				      struct ctf_shape *variant, bool *out)
{
	SX_AUTO(sx_pool_fini) struct sx_pool labels = {};
	SX_AUTO(sx_pool_fini) struct sx_pool used = {};
	const struct sx_label *label;

	for (size_t i = 0; (label = sx_ctf_next_label(leader, &i));)
		SX_NEED(sx_pool_add(&labels, sx_span_of(label->name)) >= 0);
	for (size_t i = 0; i < variant->count; i++) {
		const char *name = variant->type->members[i].name;

		if (sx_pool_find(&labels, sx_span_of(name)) < 0)
			name = SX_NEED(sx_arena_printf(arena, "_%s", name));
		if (sx_pool_find(&labels, sx_span_of(name)) >= 0 && is_identifier(name))
			SX_NEED(sx_pool_add(&used, sx_span_of(name)) >= 0);
		variant->children[i].label = name;
	}
	*out = used.strings.count == variant->count && labels.strings.count == variant->count;
	for (size_t i = 0; !*out && i < variant->count; i++)
		variant->children[i].label = NULL;
	return NULL;
}

/* Make @leader the length or selector of @shape, if it can be. */
static struct sx_error *follow(struct sx_arena *arena, const struct ctf_shape *leader,
			       struct ctf_shape *shape)
{
	bool can_lead = shape->type->kind != SX_OPTIONAL && !leader->meaning;

	/* babeltrace2 2.1 aborts on a variant inside one whose selector is signed. */
	if (leader->type->kind != SX_INT || leader->type->is_signed ||
	    leader->type->show == SX_SHOW_BOOL ||
	    (leader->field && (leader->field->is_cast || shape->field->is_cast ||
			       leader->field->scope != shape->field->scope)))
		return NULL;
	if (shape->type->kind == SX_VARIANT)
		SX_TRY(label_options(arena, leader, shape, &can_lead));
	shape->leader = can_lead ? leader : NULL;
	return NULL;
}

static struct sx_error *lower(struct sx_arena *arena, struct ctf_shape *shape);

/* Lower the children, and find the siblings that their links name. */
static struct sx_error *link_members(struct sx_arena *arena, struct ctf_shape *parent)
{
	SX_AUTO(sx_pool_fini) struct sx_pool names = {};
	SX_AUTO(sx_freep) uint32_t *latest = SX_NEED(calloc(parent->count + 1, sizeof(*latest)));

	for (size_t i = 0; i < parent->count; i++) {
		struct ctf_shape *shape = &parent->children[i];
		const char *link = needs_leader(shape->type) ? shape->type->link : NULL;
		int32_t id = link ? sx_pool_find(&names, sx_span_of(link)) : -1;

		SX_TRY(lower(arena, shape));
		shape->is_wrapped = needs_leader(shape->type) && parent->type->kind != SX_STRUCT;
		if (id >= 0 && !shape->is_wrapped)
			SX_TRY(follow(arena, &parent->children[latest[id]], shape));
		id = sx_pool_add(&names, sx_span_of(shape->name));
		SX_NEED(id >= 0);
		latest[id] = i;
	}
	return NULL;
}

/* The children have their types and, for now, the model's names. */
static struct sx_error *lower_members(struct sx_arena *arena, struct ctf_shape *parent)
{
	SX_AUTO(sx_pool_fini) struct sx_pool taken = {};
	struct ctf_shape *first = parent->children, *end = first + parent->count;

	SX_TRY(link_members(arena, parent));
	for (struct ctf_shape *shape = first; shape < end; shape++)
		SX_TRY(give_name(arena, &taken, shape->name, "", &shape->name));
	for (struct ctf_shape *shape = first; shape < end; shape++)
		if (needs_leader(shape->type) && !shape->leader)
			SX_TRY(give_name(arena, &taken, shape->name,
					 shape->type->kind == SX_VARIANT ? "_selector" : "_length",
					 &shape->own_leader));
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
		if (!sx_ctf_next_label(shape, &(size_t){ 0 }))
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

struct sx_error *sx_ctf_shape_scope(struct sx_arena *arena, const struct sx_field *const *fields,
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
