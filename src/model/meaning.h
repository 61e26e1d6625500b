/* What the values of an integer stand for: an enumeration, flags, or both. */
#pragma once

#include "model/event.h"

struct sx_label {
	const char *name;
	int64_t low, high; /* an inclusive range, in the field's own sign; a flag's mask is @low */
	bool is_unknown; /* the name is listed, but nothing says what its value is */
};

struct sx_meaning {
	const struct sx_label *enums, *flags;
	uint32_t enum_count, flag_count;
	const char *delimiter; /* between flag names; NULL: "|" */
	bool is_unsigned; /* how to compare ranges */
	/* If set, replaces the tables in sx_meaning_append(): the label is an expression. */
	bool (*append)(const struct sx_meaning *meaning, int64_t value, struct sx_buf *out);
	bool is_bit_map; /* CTF 2's: any bit of a flag's mask sets it, and no mask is 0 */
};

/* The field's labels, from its type or else from its print fmt; NULL if it has none. */
const struct sx_meaning *sx_field_meaning(const struct sx_field *field);

static inline bool sx_label_covers(const struct sx_label *label, int64_t value)
{
	return !label->is_unknown &&
	       (uint64_t)value - label->low <= (uint64_t)label->high - label->low;
}

/* The first enumerator that covers @value, or NULL. */
const char *sx_meaning_name(const struct sx_meaning *meaning, int64_t value);
/* Append the value's whole label: an enumerator or "A|B|0x40". False, with nothing added: none. */
bool sx_meaning_append(const struct sx_meaning *meaning, int64_t value, struct sx_buf *out);
/* The enumerator or flag of that name, or NULL. */
const struct sx_label *sx_meaning_find(const struct sx_meaning *meaning, const char *name);
