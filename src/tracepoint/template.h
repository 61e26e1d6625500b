/* A format string and its arguments, compiled to steps that each write a literal and a value. */
#pragma once

#include "tracepoint/expr.h"
#include "tracepoint/printf.h"

/* Literals are padded so that this much may always be copied. */
enum { SX_LITERAL_PADDING = 32 };

enum __attribute__((packed)) sx_step_kind {
	SX_STEP_END, /* only the literal */
	/* The commonest conversions, of a field at @offset in the host's byte order. */
	SX_STEP_S32,
	SX_STEP_U32,
	SX_STEP_S64,
	SX_STEP_U64,
	SX_STEP_PADDED32, /* %03d */
	SX_STEP_HEX32,
	SX_STEP_HEX64,
	SX_STEP_POINTER64,
	SX_STEP_NAME, /* char[16] */
	/* The rest. */
	SX_STEP_REMEMBERED, /* this step and the next @joined, whose text follows from one value */
	SX_STEP_PROBE_STRING, /* in quotes, or "(fault)" */
	SX_STEP_CAST, /* the field @cast, in the type that the user gave it */
	SX_STEP_CONVERSION,
};

struct sx_step {
	enum sx_step_kind kind;
	uint32_t offset, joined;
	struct sx_span literal;
	const struct sx_expr *value, *width, *precision;
	struct sx_spec spec;
	const struct sx_field *cast;
	atomic_uint *remembered; /* how many values */
};

struct sx_template {
	size_t room; /* enough for the literals and the common conversions */
	struct sx_step steps[];
};

/* What printf(@args[0], @args[1], ...) gives. */
const struct sx_expr *sx_build_printf(struct sx_builder *b, size_t count,
				      const struct sx_expr *const *args);

void sx_template_render(const struct sx_template *template, struct sx_eval *ev, struct sx_buf *out);
/* A step's value alone, whatever its kind, and in the type of the format file. */
void sx_step_convert(const struct sx_step *step, struct sx_eval *ev, struct sx_buf *out);

/* Whether a step prints a name of some kind, which is slow to find and worth remembering. */
static inline bool sx_step_is_name(const struct sx_step *step)
{
	return step->spec.conversion == 's' || sx_spec_is_symbol(&step->spec) ||
	       (step->spec.conversion == 'c' && step->value->op == SX_OP_CHOICE);
}
