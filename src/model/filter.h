/* Expressions in ftrace's filter syntax: parsed once, then bound to each class. */
#pragma once

#include "base/arena.h"
#include "base/vec.h"
#include "model/event.h"

enum { SX_FILTER_MAX_TERMS = 512, SX_FILTER_MAX_DEPTH = 64, SX_FILTER_MAX_BYTES = 65536 };
enum { SX_FILTER_ACCEPT = SX_FILTER_MAX_TERMS, SX_FILTER_REJECT };

enum sx_relation { SX_EQUAL, SX_BELOW, SX_AT_MOST, SX_HAS_BITS, SX_MATCHES };

/*
 * One comparison, and where to go after it. Negations are pushed down to the terms, so that a
 * term that does not fit a class can fail whether it is negated or not.
 */
struct sx_term {
	const char *field; /* its name, then any ".member" and "[index]" */
	const char *value;
	enum sx_relation relation;
	bool is_negated, is_quoted;
	uint16_t next[2]; /* if it fails, and if it holds: a later term, or the verdict */
	bool was_bound, misfit_has_labels;
	struct sx_error *misfit; /* why a class that has the field could not take the term */
};

/* A zeroed filter may be ended too. */
struct sx_filter {
	SX_VEC(struct sx_term) terms;
	struct sx_arena arena;
};

/* A term, bound to a class. */
struct sx_test;

struct sx_error *sx_filter_parse(struct sx_filter *filter, const char *text);
void sx_filter_fini(struct sx_filter *filter);

/* The filter owns *@out, which is NULL if no event of the class can pass. */
struct sx_error *sx_filter_bind(struct sx_filter *filter, const struct sx_class *cls,
				const struct sx_test **out);
/* Explain the first term that fitted none of @classes, which are all that were bound. */
struct sx_error *sx_filter_check(struct sx_filter *filter, const struct sx_class *const *classes,
				 size_t count);

/* Any thread may call this, with a @scratch of its own. */
bool sx_filter_passes(const struct sx_test *tests, const struct sx_event *event,
		      struct sx_buf *scratch);
