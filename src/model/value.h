/* A value of any type, for code that must handle them all. */
#pragma once

#include "model/event.h"

struct sx_value {
	const struct sx_type *type;
	int64_t integer; /* an integer; for a variant, the index of its member */
	double real; /* a float */
	struct sx_span bytes; /* a string's text, a blob, or what is inside a compound, packed */
	size_t count; /* values inside a compound: elements, members, or 0 or 1 */
};

struct sx_value sx_field_value(const struct sx_event *event, const struct sx_field *field);

/* Walks the values inside an array, structure, variant or optional. Set @parent, zero the rest. */
struct sx_walk {
	struct sx_value parent;
	size_t index, at;
	struct sx_value value; /* the current one */
	const char *name; /* its name, in a structure or variant; else NULL */
};

/* Move to the next value. False at the end. */
bool sx_walk_next(struct sx_walk *walk);
