/*
 * The model's types as they are written: whole bytes in host order with no padding, and with
 * names that CTF allows. Both kinds of metadata describe the same bytes.
 */
#pragma once

#include "base/arena.h"
#include "model/meaning.h"

struct ctf_shape {
	const struct sx_type *type;
	const struct sx_field *field; /* if it is a member of a scope */
	const char *name; /* unique among its siblings; NULL for an element */
	const struct sx_meaning *meaning; /* of an integer that is written as an enumeration */
	struct ctf_shape *children; /* the members, or the element */
	uint32_t count;

	/*
	 * A dynamic array or BLOB, a variant and an optional follow their length or selector. That
	 * is the earlier sibling @leader, or else a field of ours, @own_leader, right before them.
	 * Outside a structure, the two are wrapped in one.
	 */
	const struct ctf_shape *leader;
	const char *own_leader;
	const char *label; /* of an option whose variant has a @leader: what picks it there */
	bool is_wrapped;
};

#define CTF_WRAPPED_NAME "value"

/* A structure of @fields. */
struct sx_error *sx_ctf_shape_scope(struct sx_arena *arena, const struct sx_field *const *fields,
				    size_t count, struct ctf_shape *out);

static inline unsigned ctf_own_leader_bytes(const struct ctf_shape *shape)
{
	return shape->type->kind == SX_OPTIONAL ? 1 : 4;
}

/* The labels that an integer's type can hold: its enumerators, then its flags. NULL: the end. */
const struct sx_label *sx_ctf_next_label(const struct ctf_shape *shape, size_t *index);
bool sx_ctf_is_keyword(const char *name);
/* Replace whatever an identifier cannot hold. */
void sx_ctf_make_identifier(char *name);

static inline unsigned ctf_base_of(const struct sx_type *type)
{
	if (type->show == SX_SHOW_HEX || type->show == SX_SHOW_POINTER ||
	    type->show == SX_SHOW_SYMBOL)
		return 16;
	return type->show == SX_SHOW_OCTAL ? 8 : (type->show == SX_SHOW_BINARY ? 2 : 10);
}

/* Whether a number's packed form is also its written one. */
static inline bool ctf_is_verbatim(const struct sx_type *type)
{
	return sx_type_is_number(type) && !type->swap && type->bits == 8 * sx_type_bytes(type);
}
