/* A type as the user writes it, such as "s8", "x16[4]" or "u32 enum(A, B)", and its use. */
#pragma once

#include "base/map.h"
#include "model/meaning.h"

enum { SX_MAX_LABELS = 65536 };

struct sx_cast {
	enum sx_kind kind; /* an integer, a float or a string; of the elements, for an array */
	enum sx_show show;
	uint8_t bits; /* 0: the field keeps its width */
	uint8_t shift, container; /* a bitfield's place; @container is 0 for other types */
	bool is_signed;
	bool is_array;
	uint32_t length; /* of an array; 0: as many elements as there are */
	const struct sx_meaning *meaning;
};

/* Types that have been given names. A zeroed one is empty. */
struct sx_cast_names {
	struct sx_pool names;
	SX_VEC(struct sx_cast) casts; /* by the name's id */
};

struct sx_cast_parser {
	const char *at; /* moves past what has been read */
	struct sx_arena *arena; /* for tables of labels */
	const struct sx_cast_names *names; /* may be NULL */
};

/* Read a type, which must reach to a comment or to the end of its line. */
struct sx_error *sx_cast_parse(struct sx_cast_parser *parser, struct sx_cast *out);
/* Read a decimal, 0x, 0o or 0b number or a 'c'haracter. False, with nothing read: none. */
bool sx_cast_parse_number(struct sx_cast_parser *parser, int64_t *out);
/* Append text that sx_cast_parse() reads as @cast. */
void sx_cast_format(const struct sx_cast *cast, struct sx_buf *out);

/* Whether @type is of a kind that @cast is meant for, whatever its size. */
bool sx_cast_suits(const struct sx_cast *cast, const struct sx_type *type);
/* Change the field's type and accessor, or say why @cast does not fit. Its labels are borrowed. */
struct sx_error *sx_cast_apply(const struct sx_cast *cast, struct sx_field *field);
/* The same for a type inside a field of @cls, which must keep its size. */
struct sx_error *sx_cast_apply_packed(const struct sx_cast *cast, const struct sx_class *cls,
				      struct sx_type *type);

static inline bool sx_value_fits(int64_t value, unsigned bits, bool is_signed)
{
	return sx_extend(value, bits, is_signed) == value;
}
