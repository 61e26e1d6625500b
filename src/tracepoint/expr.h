/* The C expressions of a print fmt, as typed trees with their constant parts folded. */
#pragma once

#include "model/meaning.h"
#include "tracepoint/format.h"

enum __attribute__((packed)) sx_op {
	SX_OP_CONSTANT, /* @value */
	SX_OP_FIELD, /* @member, as a number or as bytes */
	SX_OP_LITERAL, /* @text */
	SX_OP_UNKNOWN, /* what only the kernel knows; @text names it */
	SX_OP_CALL, /* of the kernel's function @text, which is unknown too */
	SX_OP_RECORD, /* REC */
	SX_OP_LIST, /* between braces */

	SX_OP_CAST,
	SX_OP_SWAP,
	SX_OP_LOG2,
	SX_OP_LENGTH, /* of bytes */
	SX_OP_LOAD, /* from the start of bytes */
	SX_OP_ADVANCE, /* bytes, and how many to skip */
	SX_OP_CHOICE,

	SX_OP_MULTIPLY,
	SX_OP_DIVIDE,
	SX_OP_REMAINDER,
	SX_OP_ADD,
	SX_OP_SUBTRACT,
	SX_OP_AND,
	SX_OP_XOR,
	SX_OP_OR,
	SX_OP_SHIFT_LEFT,
	SX_OP_SHIFT_RIGHT,
	SX_OP_LESS,
	SX_OP_GREATER,
	SX_OP_AT_MOST,
	SX_OP_AT_LEAST,
	SX_OP_EQUAL,
	SX_OP_UNEQUAL,
	SX_OP_BOTH,
	SX_OP_EITHER,

	SX_OP_SYMBOLIC, /* a number, by @table */
	SX_OP_FLAGS,
	SX_OP_HEX, /* bytes and their count, with the separator @text */
	SX_OP_ARRAY, /* bytes, a count and an item size */
	SX_OP_DUMP, /* the arguments of __print_hex_dump() */
	SX_OP_BITMASK, /* bytes */
	SX_OP_PRINTF, /* @template */
};

enum __attribute__((packed)) sx_sort {
	SX_SORT_NUMBER, /* also an address in the kernel */
	SX_SORT_BYTES, /* a pointer into the record or to a literal */
	SX_SORT_TEXT, /* made while printing */
};

struct sx_expr {
	enum sx_op op;
	enum sx_sort sort;
	uint8_t bits;
	bool is_signed;
	bool is_pointer;
	struct sx_scalar item; /* what a pointer or bytes point to */
	bool is_unknown; /* it, or a part of it, has no value that a trace holds */
	bool reads_more; /* than the value of @member */
	uint16_t depth;
	uint32_t cost, count; /* the nodes of the tree; the @args */
	const struct sx_member_layout *member; /* the first field that it reads, or NULL */
	union {
		int64_t value;
		struct sx_span text;
		const struct sx_meaning *table;
		const struct sx_template *template;
	};
	const struct sx_expr **args;
};

/* Where trees are built. A problem sticks, and all that is built after it is unknown. */
struct sx_builder {
	struct sx_format *format;
	const struct sx_class *cls; /* whose casts apply */
	const struct sx_expr *unknown;
	const char *problem;
	size_t node_count;
};

/* What an expression is evaluated for. */
struct sx_eval {
	const struct sx_format *format;
	const struct sx_event *event; /* NULL: the one field that is read has @value */
	int64_t value;
	bool is_named; /* set once a name was printed, and not only a number */
};

void sx_builder_init(struct sx_builder *b, struct sx_format *format, const struct sx_class *cls);
const struct sx_expr *sx_build_fail(struct sx_builder *b, const char *problem);
/* Zeroed memory that lives as long as the format, or NULL after a problem. */
void *sx_build_zero(struct sx_builder *b, size_t count, size_t size);
/* A node like @model over @args, or its value if that is constant. */
const struct sx_expr *sx_build(struct sx_builder *b, struct sx_expr model, size_t count,
			       const struct sx_expr *const *args);
#define SX_ARGS(...)                                           \
	SX_COUNT(((const struct sx_expr *[]){ __VA_ARGS__ })), \
		((const struct sx_expr *[]){ __VA_ARGS__ })

const struct sx_expr *sx_build_constant(struct sx_builder *b, int64_t value, unsigned bits,
					bool is_signed);
const struct sx_expr *sx_build_literal(struct sx_builder *b, struct sx_span text);
const struct sx_expr *sx_build_unknown(struct sx_builder *b, struct sx_span name);
/* With @as_bytes, a number field gives its address. */
const struct sx_expr *sx_build_field(struct sx_builder *b, const struct sx_member_layout *member,
				     bool as_bytes);
const struct sx_expr *sx_build_cast(struct sx_builder *b, struct sx_scalar type,
				    const struct sx_expr *e);
const struct sx_expr *sx_build_binary(struct sx_builder *b, enum sx_op op, const struct sx_expr *x,
				      const struct sx_expr *y);
const struct sx_expr *sx_build_choice(struct sx_builder *b, const struct sx_expr *condition,
				      const struct sx_expr *yes, const struct sx_expr *no);
const struct sx_expr *sx_build_index(struct sx_builder *b, const struct sx_expr *array,
				     const struct sx_expr *index);

static inline const struct sx_expr *sx_build_int(struct sx_builder *b, int value)
{
	return sx_build_constant(b, value, 32, true);
}

static inline const struct sx_expr *sx_expr_uncast(const struct sx_expr *e)
{
	while (e->op == SX_OP_CAST)
		e = e->args[0];
	return e;
}

/* The number field whose value alone decides that of @e, or NULL. */
static inline const struct sx_member_layout *sx_expr_sole_field(const struct sx_expr *e)
{
	return e->reads_more ? NULL : e->member;
}

/* 0 for what is not a number. */
int64_t sx_eval_number(const struct sx_expr *e, const struct sx_eval *ev);
/* Empty for what is not bytes. */
struct sx_span sx_eval_bytes(const struct sx_expr *e, const struct sx_eval *ev);
/* The branch that counts, through all choices whose condition is known. */
const struct sx_expr *sx_eval_branch(const struct sx_expr *e, const struct sx_eval *ev);
/* Append what %s prints for @e. */
void sx_eval_text(const struct sx_expr *e, struct sx_eval *ev, struct sx_buf *out);
