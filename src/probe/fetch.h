/* One value of a probe: what to tell the kernel, and the type that the kernel will lose. */
#pragma once

#include "probe/scope.h"

struct sx_fetch_context {
	struct sx_scopes *scopes;
	struct sx_arena *arena;
	const char *readme; /* tracefs's, for what this kernel takes; NULL: anything */
	bool is_return;
};

struct sx_fetch {
	const char *value; /* "+8(%di)" */
	const char *type; /* "x16"; NULL leaves it to the kernel */
	struct sx_cast cast;
	bool has_cast;
};

/* @variable is NULL for an argument in the kernel's own syntax. Text goes into the arena. */
struct sx_error *sx_fetch_make(const struct sx_fetch_context *context,
			       const struct sx_argument *argument, Dwarf_Die *variable,
			       struct sx_fetch *out);
