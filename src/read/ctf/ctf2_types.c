/* CTF 2's field classes. */
#include <math.h>

#include "read/ctf/ctf2.h"

/* What a field class has besides the properties of its ctf_kind. */
enum { SIGNED = 1, BOOLEAN = 2, BIT_ARRAY = 4, FLAGS = 8, DYNAMIC = 16, BLOB = 32 };

static const struct field_class {
	const char *name;
	enum ctf_kind kind;
	unsigned traits;
} field_classes[] = {
	{ "fixed-length-unsigned-integer", CTF_INT },
	{ "fixed-length-signed-integer", CTF_INT, SIGNED },
	{ "structure", CTF_STRUCT },
	{ "fixed-length-boolean", CTF_INT, BOOLEAN },
	{ "fixed-length-bit-array", CTF_INT, BIT_ARRAY },
	{ "fixed-length-bit-map", CTF_INT, BIT_ARRAY | FLAGS },
	{ "fixed-length-floating-point-number", CTF_FLOAT },
	{ "variable-length-unsigned-integer", CTF_VARINT },
	{ "variable-length-signed-integer", CTF_VARINT, SIGNED },
	{ "null-terminated-string", CTF_STRING },
	{ "static-length-string", CTF_BYTES },
	{ "dynamic-length-string", CTF_BYTES, DYNAMIC },
	{ "static-length-blob", CTF_BYTES, BLOB },
	{ "dynamic-length-blob", CTF_BYTES, BLOB | DYNAMIC },
	{ "static-length-array", CTF_ARRAY },
	{ "dynamic-length-array", CTF_ARRAY, DYNAMIC },
	{ "variant", CTF_VARIANT },
	{ "optional", CTF_OPTIONAL },
};

static const char *const role_names[CTF_ROLE_COUNT] = {
	[CTF_MAGIC] = "packet-magic-number",
	[CTF_UUID] = "metadata-stream-uuid",
	[CTF_STREAM_CLASS] = "data-stream-class-id",
	[CTF_STREAM_ID] = "data-stream-id",
	[CTF_PACKET_BITS] = "packet-total-length",
	[CTF_CONTENT_BITS] = "packet-content-length",
	[CTF_TIME] = "default-clock-timestamp",
	[CTF_END_TIME] = "packet-end-default-clock-timestamp",
	[CTF_DISCARDED] = "discarded-event-record-counter-snapshot",
	[CTF_SEQUENCE] = "packet-sequence-number",
	[CTF_EVENT_CLASS] = "event-record-class-id",
};

static const char *const scope_names[CTF_SCOPE_COUNT] = {
	"packet-header",
	"packet-context",
	"event-record-header",
	"event-record-common-context",
	"event-record-specific-context",
	"event-record-payload",
};

struct choices {
	struct ctf_choice *items;
	size_t count, capacity;
};

static void *keep(struct ctf_json *p, size_t count, size_t size)
{
	return sx_ctf_json_need(p, sx_arena_zero(&p->meta->arena, count, size));
}

/* The index of the property's value among @words, or @fallback if it is absent. */
static size_t choose(struct ctf_json *p, json_object *object, const char *key, enum ctf_need need,
		     const char *const *words, size_t count, size_t fallback)
{
	json_object *value = sx_ctf_json_get(p, object, key, json_type_string, need);

	return value ? sx_ctf_json_word(p, value, key, words, count) : fallback;
}

static const struct ctf_path *read_path(struct ctf_json *p, json_object *object, const char *key)
{
	json_object *location = sx_ctf_json_get(p, object, key, json_type_object, CTF_REQUIRED);
	json_object *steps = sx_ctf_json_get(p, location, "path", json_type_array, CTF_REQUIRED);
	size_t scope = choose(p, location, "origin", CTF_IF_PRESENT, scope_names, CTF_SCOPE_COUNT,
			      CTF_SCOPE_COUNT);
	size_t count = sx_ctf_json_count(steps);
	struct ctf_path *path = keep(p, 1, sizeof(*path) + count * sizeof(*path->names));

	if (p->error)
		return NULL;
	*path = (struct ctf_path){ scope < CTF_SCOPE_COUNT ? CTF_FROM_SCOPE : CTF_FROM_PARENT,
				   scope, .where = p->where };
	for (size_t i = 0; i < count; i++) {
		const char *name = json_object_get_string(json_object_array_get_idx(steps, i));

		/* A null is a step back out. */
		if (name)
			path->names[path->count++] =
				sx_ctf_json_need(p, sx_ctf_intern(p->meta, sx_span_of(name)));
		else if (path->count)
			path->count--;
		else
			path->up++;
	}
	if (!path->count || (path->up && path->from == CTF_FROM_SCOPE))
		sx_ctf_json_fail(p, "the path of \"%s\" does not lead to a member", key);
	return path;
}

/* Append each [low, high] of the array @key of @object, with the name and option of @choice. */
static void read_ranges(struct ctf_json *p, json_object *object, const char *key,
			struct ctf_choice choice, struct choices *out)
{
	json_object *ranges = sx_ctf_json_get(p, object, key, json_type_array, CTF_REQUIRED);

	for (size_t i = 0; i < sx_ctf_json_count(ranges) && !p->error; i++) {
		json_object *range = json_object_array_get_idx(ranges, i);
		bool is_pair = json_object_is_type(range, json_type_array) &&
			       json_object_array_length(range) == 2;
		json_object *low = is_pair ? json_object_array_get_idx(range, 0) : NULL;
		json_object *high = is_pair ? json_object_array_get_idx(range, 1) : NULL;

		if (!json_object_is_type(low, json_type_int) ||
		    !json_object_is_type(high, json_type_int) ||
		    json_object_get_int64(low) > json_object_get_int64(high))
			sx_ctf_json_fail(p, "a range of \"%s\" is not two integers in order", key);
		choice.range.low = sx_ctf_json_integer(low);
		choice.range.high = sx_ctf_json_integer(high);
		if (!sx_vec_push(out, choice))
			sx_ctf_json_need(p, NULL);
	}
}

/* The mask of the bits whose indexes are in @range. */
static uint64_t mask_of(struct sx_label range)
{
	return UINT64_MAX << range.low & UINT64_MAX >> (63 - SX_MIN((uint64_t)range.high, 63));
}

static const struct sx_meaning *read_meaning(struct ctf_json *p, json_object *labels,
					     unsigned traits)
{
	SX_AUTO(sx_vec_fini) struct choices ranges = {};
	size_t count = 0;

	json_object_object_foreach(labels, name, unused)
	{
		const char *kept = sx_ctf_json_need(p, sx_ctf_intern(p->meta, sx_span_of(name)));

		(void)unused;
		read_ranges(p, labels, name, (struct ctf_choice){ { kept } }, &ranges);
	}

	struct sx_label *list = keep(p, ranges.count, sizeof(*list));
	struct sx_meaning *meaning = keep(p, 1, sizeof(*meaning));

	if (p->error || !ranges.count)
		return NULL;
	sx_vec_each(choice, &ranges) {
		if (!(traits & FLAGS)) {
			list[count++] = choice->range;
			continue;
		}
		if ((uint64_t)choice->range.low > 63)
			continue;
		if (!count || list[count - 1].name != choice->range.name)
			list[count++].name = choice->range.name;
		list[count - 1].high = list[count - 1].low |= mask_of(choice->range);
	}
	*meaning = traits & FLAGS ? (struct sx_meaning){ .flags = list,
							 .flag_count = count,
							 .is_bit_map = true } :
				    (struct sx_meaning){ .enums = list, .enum_count = count };
	meaning->is_unsigned = !(traits & SIGNED);
	return count ? meaning : NULL;
}

static void read_integer(struct ctf_json *p, json_object *object, unsigned traits,
			 struct ctf_type *type)
{
	static const enum sx_show shows[] = {
		[2] = SX_SHOW_BINARY, [8] = SX_SHOW_OCTAL, [16] = SX_SHOW_HEX
	};
	uint64_t base = sx_ctf_json_unsigned(p, object, "preferred-display-base", CTF_IF_PRESENT,
					     traits & BIT_ARRAY ? 16 : 10);
	json_object *labels =
		sx_ctf_json_get(p, object, traits & FLAGS ? "flags" : "mappings", json_type_object,
				traits & FLAGS ? CTF_REQUIRED : CTF_IF_PRESENT);

	if (base != 10 && (base >= SX_COUNT(shows) || !shows[base]))
		sx_ctf_json_fail(p, "a display base must be 2, 8, 10 or 16");
	else
		type->model = sx_type_int(0, traits & SIGNED,
					  traits & BOOLEAN ? SX_SHOW_BOOL : shows[base]);
	if (labels)
		type->model.meaning = read_meaning(p, labels, traits);
}

/* IEEE 754's binary interchange formats; 0 for another size. */
static uint32_t exponent_bits(uint64_t bits)
{
	if (bits == 16 || bits == 32)
		return bits == 16 ? 5 : 8;
	return bits == 64 || (bits >= 128 && bits % 32 == 0) ? lround(4 * log2(bits)) - 13 : 0;
}

static void read_number(struct ctf_json *p, json_object *object, unsigned traits,
			struct ctf_type *type)
{
	static const char *const byte_orders[] = { "little-endian", "big-endian" };
	static const char *const bit_orders[] = { "first-to-last", "last-to-first" };

	type->bits = 64;
	type->align = 8;
	if (type->kind != CTF_VARINT) {
		size_t is_big = choose(p, object, "byte-order", CTF_REQUIRED, byte_orders, 2, 0);
		uint64_t align = sx_ctf_json_unsigned(p, object, "alignment", CTF_IF_PRESENT, 1);

		type->order = is_big ? CTF_BIG : CTF_LITTLE;
		type->is_reversed = choose(p, object, "bit-order", CTF_IF_PRESENT, bit_orders, 2,
					   is_big) != is_big;
		type->bits = sx_ctf_json_unsigned(p, object, "length", CTF_REQUIRED, 8);
		type->align = SX_MIN(align, UINT32_MAX);
	}
	if (type->kind == CTF_FLOAT)
		type->exponent_bits = exponent_bits(type->bits);
	else
		read_integer(p, object, traits, type);
	sx_ctf_json_check(p, sx_ctf_shape_number(p->meta, p->where, type));
}

static void read_bytes(struct ctf_json *p, json_object *object, unsigned traits,
		       struct ctf_type *type)
{
	static const char *const encodings[] = { "utf-8", "utf-16le", "utf-16be", "utf-32le",
						 "utf-32be" };
	size_t encoding =
		choose(p, object, "encoding", CTF_IF_PRESENT, encodings, SX_COUNT(encodings), 0);

	type->model.kind = traits & BLOB ? SX_BLOB : SX_STRING;
	type->unit = traits & BLOB ? 1 : 1 << (encoding + 1) / 2;
	type->order = encoding % 2 ? CTF_LITTLE : CTF_BIG;
	type->align = 8;
}

/* The members of a structure, or the options of a variant. */
static void read_members(struct ctf_json *p, json_object *object, struct ctf_type *type,
			 struct choices *choices)
{
	bool is_variant = type->kind == CTF_VARIANT;
	json_object *list =
		sx_ctf_json_get(p, object, is_variant ? "options" : "member-classes",
				json_type_array, is_variant ? CTF_REQUIRED : CTF_IF_PRESENT);

	type->member_count = sx_ctf_json_count(list);
	type->members = keep(p, type->member_count, sizeof(*type->members));
	for (size_t i = 0; i < type->member_count && !p->error; i++) {
		json_object *item = json_object_array_get_idx(list, i);
		struct ctf_member *member = &type->members[i];

		member->name = sx_ctf_json_text(p, item, "name",
						is_variant ? CTF_IF_PRESENT : CTF_REQUIRED);
		if (!member->name)
			member->name = sx_ctf_json_need(
				p, sx_arena_printf(&p->meta->arena, "option%zu", i));
		member->declared = member->name;
		member->type = sx_ctf_json_type(p, item, "field-class", CTF_REQUIRED);
		if (is_variant)
			read_ranges(p, item, "selector-field-ranges",
				    (struct ctf_choice){ .option = i }, choices);
	}
}

static void read_compound(struct ctf_json *p, json_object *object, struct ctf_type *type)
{
	SX_AUTO(sx_vec_fini) struct choices choices = {};
	uint64_t align = sx_ctf_json_unsigned(p, object, "minimum-alignment", CTF_IF_PRESENT, 1);

	type->align = SX_MIN(align, UINT32_MAX);
	if (type->kind == CTF_STRUCT || type->kind == CTF_VARIANT)
		read_members(p, object, type, &choices);
	else
		type->element = sx_ctf_json_type(
			p, object, type->kind == CTF_ARRAY ? "element-field-class" : "field-class",
			CTF_REQUIRED);
	if (type->kind < CTF_VARIANT)
		return;
	type->path = read_path(p, object, "selector-field-location");
	if (type->kind == CTF_OPTIONAL && json_object_object_get(object, "selector-field-ranges"))
		read_ranges(p, object, "selector-field-ranges", (struct ctf_choice){}, &choices);
	else if (type->kind == CTF_OPTIONAL &&
		 !sx_vec_push(&choices, (struct ctf_choice){ { .low = 1, .high = -1 } }))
		sx_ctf_json_need(p, NULL);
	type->choice_count = choices.count;
	type->choices = sx_ctf_json_need(p, sx_arena_copy(&p->meta->arena, choices.items,
							  choices.count * sizeof(*choices.items)));
}

static void read_roles(struct ctf_json *p, json_object *object, struct ctf_type *type)
{
	json_object *roles = sx_ctf_json_get(p, object, "roles", json_type_array, CTF_IF_PRESENT);

	for (size_t i = 0; i < sx_ctf_json_count(roles); i++) {
		enum ctf_role role = sx_ctf_json_word(p, json_object_array_get_idx(roles, i),
						      "role", role_names, CTF_ROLE_COUNT);

		if (role == CTF_UUID ?
			    type->model.kind != SX_BLOB || type->length != CTF_UUID_BYTES :
			    type->kind > CTF_VARINT)
			sx_ctf_json_fail(p, "this type of field cannot have the role \"%s\"",
					 role_names[role]);
		type->roles |= 1 << role;
	}
}

static struct ctf_type *read_field_class(struct ctf_json *p, json_object *object)
{
	const char *name = json_object_get_string(
		sx_ctf_json_get(p, object, "type", json_type_string, CTF_REQUIRED));
	const struct field_class *cls = field_classes, *end = cls + SX_COUNT(field_classes);
	struct ctf_type *result = NULL;

	while (name && cls < end && strcmp(cls->name, name))
		cls++;
	if (cls == end)
		sx_ctf_json_fail(p, "\"%.60s\" is not a known type of field class", name);
	if (p->error)
		return NULL;

	struct ctf_type type = { .kind = cls->kind };

	if (cls->traits & DYNAMIC)
		type.path = read_path(p, object, "length-field-location");
	else if (type.kind == CTF_BYTES || type.kind == CTF_ARRAY)
		type.length = sx_ctf_json_unsigned(p, object, "length", CTF_REQUIRED, 0);
	if (type.kind <= CTF_FLOAT)
		read_number(p, object, cls->traits, &type);
	else if (type.kind <= CTF_BYTES)
		read_bytes(p, object, cls->traits, &type);
	else
		read_compound(p, object, &type);
	read_roles(p, object, &type);
	if (!p->error)
		p->error = sx_ctf_add_type(p->meta, p->where, &type, &result);

	json_object *spelling = json_object_object_get(object, CTF_SPELLED);

	if (spelling && !p->error)
		sx_ctf_learn_spelling(p->meta, json_object_get_uint64(spelling), result);
	return result;
}

static struct ctf_type *find_named(struct ctf_json *p, const char *name)
{
	const struct ctf_metadata *meta = p->meta;
	size_t index = *name == *CTF_SPELLED ? strtoul(name + 1, NULL, 10) : SIZE_MAX;

	if (index < meta->spellings.count && meta->spellings.items[index].type)
		return meta->spellings.items[index].type;

	const char *interned = sx_ctf_json_need(p, sx_ctf_intern(p->meta, sx_span_of(name)));
	const uint64_t *known = sx_map_find(&p->aliases, (uintptr_t)interned);

	if (!known)
		sx_ctf_json_fail(p, "no field class alias is named \"%s\"", name);
	return known ? (struct ctf_type *)(uintptr_t)*known : NULL;
}

struct ctf_type *sx_ctf_json_type(struct ctf_json *p, json_object *object, const char *key,
				  enum ctf_need need)
{
	json_object *value = json_object_object_get(object, key);

	if (json_object_is_type(value, json_type_string))
		return p->error ? NULL : find_named(p, json_object_get_string(value));
	value = sx_ctf_json_get(p, object, key, json_type_object, need);
	return value ? read_field_class(p, value) : NULL;
}
