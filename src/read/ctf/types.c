/* Making CTF types, and what each becomes in the model. */
#include <inttypes.h>

#include "base/letters.h"
#include "read/ctf/metadata.h"

/* Larger types go through the general decoder, so that offsets fit in 32 bits. */
#define MAX_PLAIN_BITS (1ULL << 27)

ssize_t sx_ctf_spelling(struct ctf_metadata *meta, struct sx_span text, uint64_t epoch)
{
	uint64_t *known =
		sx_map_insert(&meta->spelled, (sx_hash(text.data, text.size) >> 1) ^ epoch);

	if (!known)
		return -1;

	const struct ctf_spelling *old = *known ? &meta->spellings.items[*known - 1] : NULL;

	if (!old || old->epoch != epoch || old->text.size != text.size ||
	    memcmp(old->text.data, text.data, text.size)) {
		if (!sx_vec_push(&meta->spellings, (struct ctf_spelling){ text, epoch }))
			return -1;
		*known = meta->spellings.count;
	}
	return *known - 1;
}

/* A path knows its line, for messages, so each has to be read where it stands. */
void sx_ctf_learn_spelling(struct ctf_metadata *meta, size_t index, struct ctf_type *type)
{
	if (index < meta->spellings.count && !type->needs_link)
		meta->spellings.items[index].type = type;
}

struct sx_error *sx_ctf_shape_number(struct ctf_metadata *meta, size_t where, struct ctf_type *type)
{
	if (!type->bits || type->bits > MAX_PLAIN_BITS || (type->bits > 64 && type->bits % 8))
		return sx_ctf_invalid(meta, where, "a number cannot have %" PRIu64 " bits",
				      type->bits);
	if (type->kind == CTF_FLOAT) {
		if (type->exponent_bits < 2 || type->exponent_bits > 30 ||
		    type->exponent_bits + 2 > type->bits)
			return sx_ctf_invalid(meta, where,
					      "a float of %" PRIu64
					      " bits cannot have an exponent of %u",
					      type->bits, type->exponent_bits);
		type->model = (struct sx_type){ SX_FLOAT, .bits = 64 };
		if (sx_ctf_is_machine_float(type))
			type->model.bits = type->bits;
	} else if (type->bits > 64) {
		*type = (struct ctf_type){ { SX_BLOB },
					   CTF_BYTES,
					   .align = SX_MAX(type->align, 8),
					   .length = type->bits / 8 };
	} else {
		type->model.bits = type->bits;
	}
	return NULL;
}

static void include(struct ctf_type *type, const struct ctf_type *part)
{
	type->depth = SX_MAX(type->depth, part->depth + 1);
	type->weight = SX_MIN(type->weight + part->weight, CTF_MAX_FIELDS + 1);
	type->is_whole &= part->is_whole;
	type->needs_link |= part->needs_link;
	/* What a variant or optional holds aligns itself, once it is chosen. */
	if (type->kind == CTF_STRUCT || type->kind == CTF_ARRAY)
		type->align = SX_MAX(type->align, part->align);
}

static struct sx_error *add_members(struct ctf_metadata *meta, size_t where, struct ctf_type *type)
{
	type->members = SX_NEED(sx_arena_copy(&meta->arena, type->members,
					      type->member_count * sizeof(*type->members)));
	for (size_t i = 0; i < type->member_count; i++) {
		const struct ctf_member *member = &type->members[i];
		uint64_t *owner =
			SX_NEED(sx_map_insert(&meta->owners, (uintptr_t)member->declared));

		if (*owner == (uintptr_t)type)
			return sx_ctf_invalid(meta, where, "two members are named '%s'",
					      member->declared);
		*owner = (uintptr_t)type;
		include(type, member->type);
	}
	/* TSDL's "_a" is shown as "a", unless that is taken. */
	for (size_t i = 0; i < type->member_count; i++) {
		struct ctf_member *member = &type->members[i];

		if (member->name == member->declared)
			continue;

		int32_t id = sx_pool_find(&meta->names, sx_span_of(member->name));
		const uint64_t *owner =
			id < 0 ? NULL :
				 sx_map_find(&meta->owners,
					     (uintptr_t)sx_pool_text(&meta->names, id));

		if (owner && *owner == (uintptr_t)type && member->name[0] != '_')
			member->name = member->declared;
	}
	return NULL;
}

struct sx_error *sx_ctf_add_type(struct ctf_metadata *meta, size_t where,
				 const struct ctf_type *given, struct ctf_type **out)
{
	struct ctf_type *type = SX_NEED(sx_arena_copy(&meta->arena, given, sizeof(*given)));

	if (!type->align || type->align & (type->align - 1) || type->align > CTF_MAX_ALIGN)
		return sx_ctf_invalid(meta, where, "an alignment must be a power of two up to %d",
				      CTF_MAX_ALIGN);
	if (type->length > UINT32_MAX)
		return sx_ctf_invalid(meta, where, "a length must be below 2^32");
	type->weight = 1;
	type->is_whole = type->bits % 8 == 0;
	type->needs_link = type->path || type->roles || type->kind == CTF_VARIANT;
	if (type->element)
		include(type, type->element);
	if (type->member_count)
		SX_TRY(add_members(meta, where, type));
	if (type->depth > CTF_MAX_DEPTH)
		return sx_ctf_invalid(meta, where, "types nest deeper than %d", CTF_MAX_DEPTH);
	if (type->weight > CTF_MAX_FIELDS)
		return sx_ctf_invalid(meta, where, "this type holds more than %d fields",
				      CTF_MAX_FIELDS);
	*out = type;
	return NULL;
}

static void settle_number(struct ctf_type *type)
{
	bool is_machine = type->kind == CTF_FLOAT ? sx_ctf_is_machine_float(type) :
						    type->bits == 8 * sx_type_bytes(&type->model);

	type->is_plain = is_machine && !type->is_reversed && type->kind != CTF_VARINT;
	type->model.swap =
		type->is_plain && type->bits > 8 && (type->order == CTF_BIG) != SX_HOST_BIG_ENDIAN;
}

/* Strings, BLOBs and arrays. Text in wide units is converted, so its size varies. */
static void settle_run(struct ctf_type *type)
{
	const struct ctf_type *element = type->element;

	type->model.is_dynamic = type->path || type->kind == CTF_STRING || type->unit > 1;
	type->model.length = type->model.is_dynamic ? 0 : type->length;
	type->bits = type->length * (element ? element->bits : 8);
	type->is_plain = !type->model.is_dynamic && (!element || sx_ctf_is_dense(element));
	if (type->align > 8)
		return;
	if (type->kind == CTF_STRING)
		type->is_wordy = type->unit == 1;
	else if (type->model.counter)
		type->is_wordy = type->key->is_plain &&
				 (!element || element->is_wordy || sx_ctf_is_dense(element));
	else
		type->is_wordy = element && element->is_wordy && type->length;
}

static struct sx_member make_member(const struct ctf_member *given)
{
	struct sx_member member = { given->name, &given->type->model };
	size_t size = sx_identifier_length(member.name);

	if (!member.name[size] && size <= sizeof(member.word)) {
		memcpy(member.word, member.name, size);
		member.word_size = size;
	}
	return member;
}

static struct sx_error *settle_members(struct ctf_metadata *meta, struct ctf_type *type)
{
	struct sx_member *members =
		SX_NEED(sx_arena_new(&meta->arena, struct sx_member, type->member_count));

	type->model.members = members;
	type->model.member_count = type->member_count;
	type->is_plain = type->kind == CTF_STRUCT;
	type->bits = 0;

	bool is_packed = type->kind == CTF_STRUCT && type->align <= 8, has_words = false;

	for (size_t i = 0; i < type->member_count; i++) {
		struct ctf_type *part = type->members[i].type;

		SX_TRY(sx_ctf_settle(meta, part));
		members[i] = make_member(&type->members[i]);
		type->is_plain &= part->is_plain && !part->slot && !part->roles &&
				  type->bits % part->align == 0;
		type->bits += part->bits;
		is_packed &= part->is_wordy || part->is_plain;
		has_words |= part->is_wordy;
	}
	type->is_wordy = is_packed && has_words;
	return NULL;
}

struct sx_error *sx_ctf_settle(struct ctf_metadata *meta, struct ctf_type *type)
{
	static const enum sx_kind compounds[] = { [CTF_ARRAY] = SX_ARRAY,
						  [CTF_STRUCT] = SX_STRUCT,
						  [CTF_VARIANT] = SX_VARIANT,
						  [CTF_OPTIONAL] = SX_OPTIONAL };

	if (!type || type->is_settled)
		return NULL;
	type->order = type->order ?: meta->order;
	if (type->kind >= CTF_ARRAY)
		type->model.kind = compounds[type->kind];
	if (type->element) {
		SX_TRY(sx_ctf_settle(meta, type->element));
		type->model.element = &type->element->model;
	}
	if (type->kind <= CTF_FLOAT)
		settle_number(type);
	else if (type->kind <= CTF_ARRAY)
		settle_run(type);
	else if (type->kind != CTF_OPTIONAL)
		SX_TRY(settle_members(meta, type));
	if (type->bits > MAX_PLAIN_BITS) {
		type->is_plain = false;
		type->bits = 0;
	}
	type->is_settled = true;
	return NULL;
}
