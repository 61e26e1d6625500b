/* What binding a filter makes, and running it reads. */
#pragma once

#include "model/filter.h"
#include "model/value.h"

struct sx_range {
	uint64_t low, span; /* from @low to @low + @span, wrapping */
};

struct sx_test {
	enum __attribute__((packed)) sx_test_kind {
		SX_TEST_NEVER,
		SX_TEST_RANGES, /* in any of @ranges */
		SX_TEST_BITS, /* any of @bits is set */
		SX_TEST_FLAGS, /* the whole mask @low of any of @ranges is set */
		SX_TEST_REAL,
		SX_TEST_TEXT, /* the value, as `print` shows it */
		SX_TEST_FUNCTION, /* the name of the function that holds the address */
	} kind;
	enum sx_relation relation;
	bool is_negated;
	uint16_t next[2];
	uint32_t count, depth;
	const struct sx_field *field;
	const uint32_t *path; /* @depth places of members or elements, inside the field */
	union {
		const struct sx_range *ranges;
		uint64_t bits;
		double real;
		const char *text;
	};
};

/* Make @test, whose field and path are set, compare a value of @type as @term says. */
struct sx_error *sx_test_compile(struct sx_test *test, const struct sx_term *term,
				 const struct sx_type *type, struct sx_arena *arena);
