/*
 * Field types, the same for every format.
 *
 * A value inside an array, structure, variant or optional is in the packed form: no padding, and
 *   integer, float   sx_type_bytes() bytes, swapped if the type says so
 *   string           @length bytes, or when dynamic the text and a NUL
 *   blob, array      when dynamic a host-order u32 count, then the elements; with a @counter, the
 *                    member just before it is the count
 *   structure        the members in order
 *   variant          a host-order u32 index into @members, then that member
 *   optional         a byte that says whether @element follows
 * The bytes of a top-level field are in the packed form too, except that a string, a blob and an
 * array of numbers need no terminator or count there: the field's span gives their size. Nor does
 * any other array, if its access has a @length.
 */
#pragma once

#include "base/base.h"

enum { SX_MAX_NESTING = 128 };

enum __attribute__((packed)) sx_kind {
	SX_INT,
	SX_FLOAT,
	SX_STRING, /* UTF-8 as a rule, but any bytes can occur */
	SX_BLOB,
	SX_ARRAY,
	SX_STRUCT,
	SX_VARIANT,
	SX_OPTIONAL,
};

/* How people want to see an integer. */
enum __attribute__((packed)) sx_show {
	SX_SHOW_DECIMAL,
	SX_SHOW_HEX,
	SX_SHOW_OCTAL,
	SX_SHOW_BINARY,
	SX_SHOW_CHAR,
	SX_SHOW_BOOL,
	SX_SHOW_POINTER,
	SX_SHOW_SYMBOL,
	SX_SHOW_ERRNO,
};

struct sx_member {
	const char *name;
	const struct sx_type *type;
	/* The name again, if it is short and needs no escape anywhere; else @word_size is 0. */
	char word[23];
	uint8_t word_size;
};

struct sx_type {
	enum sx_kind kind;
	enum sx_show show;
	uint8_t bits; /* integer: 1 to 64; float: 32 or 64 */
	bool is_signed;
	bool swap;
	bool is_dynamic; /* string, blob, array: each value has its own length */
	uint32_t length; /* otherwise this: bytes, or an array's elements */
	uint32_t member_count;
	const struct sx_member *members; /* structure, variant */
	const struct sx_type *element; /* array, optional */
	/* The earlier sibling, if any, whose value is this one's length, or whose label picks it.
	 */
	const char *link;
	const struct sx_type *counter; /* an unsigned integer's, or NULL */
	/* Labels that belong to the type: a CTF enumeration or a cast. See sx_field_meaning(). */
	const struct sx_meaning *meaning;
	const void *detail; /* the reader's own description */
};

/* The bytes that hold an integer or a float: 1, 2, 4 or 8. */
static inline unsigned sx_type_bytes(const struct sx_type *type)
{
	return type->bits > 32 ? 8 : (type->bits > 16 ? 4 : (type->bits > 8 ? 2 : 1));
}

static inline bool sx_type_is_number(const struct sx_type *type)
{
	return type->kind == SX_INT || type->kind == SX_FLOAT;
}

static inline struct sx_type sx_type_int(unsigned bits, bool is_signed, enum sx_show show)
{
	return (struct sx_type){ SX_INT, show, bits, is_signed };
}

#define SX_TYPE_STRING ((struct sx_type){ SX_STRING, .is_dynamic = true })
