/* A probe as `perf probe` lets one describe it. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

enum { SX_MAX_PROBE_ARGUMENTS = 128, SX_MAX_PROBE_STEPS = 16 };

/* ".member", "->member" or "[index]". */
struct sx_step {
	const char *member; /* NULL for an index */
	bool is_arrow;
	int64_t index;
};

struct sx_argument {
	const char *text; /* without its name and type */
	const char *name; /* as given, or as perf would make it; NULL: the kernel makes one */
	const char *type; /* what follows the colon, or NULL */
	const char *variable; /* NULL: @text is the kernel's own syntax, $params or $vars */
	const struct sx_step *steps;
	size_t step_count;
	bool is_user; /* "@user": the memory is a process's */
};

struct sx_spec {
	const char *group, *event; /* NULL if not given */
	const char *function; /* a glob; NULL: @file and @line, or else @offset is an address */
	const char *file;
	int line; /* from the function's first, or in the file */
	uint64_t offset;
	bool has_line, is_return;
	struct sx_argument *arguments;
	size_t argument_count;
};

/* All that *@out refers to is in @arena. */
struct sx_error *sx_spec_parse(const char *text, struct sx_arena *arena, struct sx_spec *out);
/* Set only the arguments, from "[NAME=]VALUE[:TYPE]...", which is changed and then borrowed. */
struct sx_error *sx_spec_parse_arguments(char *text, struct sx_arena *arena, struct sx_spec *out);
/* The argument that gives the field of that name, or NULL. */
const struct sx_argument *sx_spec_argument(const struct sx_spec *spec, const char *name);
/* Cut the next word off *@text, or give NULL. Quotes and brackets keep blanks inside a word. */
char *sx_next_word(char **text);

/* Whether it is $params or $vars. */
static inline bool sx_argument_is_list(const struct sx_argument *argument)
{
	return !strcmp(argument->text, "$params") || !strcmp(argument->text, "$vars");
}
