/* Which events a pass takes, compiled against the trace's classes. */
#pragma once

#include "model/trace.h"

/* A request for events: the public options, and what only the library can ask for. */
struct sx_query {
	struct sx_iter_options options; /* borrowed while the pass runs */
	/* If set, only classes for which this holds. Asked once for each, under @options.names. */
	bool (*wants)(const struct sx_class *cls, void *context);
	void *wants_context;
	const struct sx_source *source; /* if set, only this one */
	bool infers_threads; /* see model/running.h; a selection by thread always does */
	bool no_state_dump; /* leave out the one that the LTTng view makes */
	/* Merge in babeltrace2's order: it breaks ties by name, and see sx_batch.held_until. */
	bool as_babeltrace;
	bool in_parts; /* order does not matter at all, so several feeds may share a long stream */
};

/* A query for a caller's options, which may be NULL. */
static inline struct sx_query sx_query_of(const struct sx_iter_options *options)
{
	struct sx_query query = {};

	sx_options_copy(&query.options, sizeof(query.options), options);
	return query;
}

/* The CPUs or threads of a selection, as a set. An empty one allows all. */
struct sx_error *sx_ids_add(struct sx_map *set, struct sx_ids ids);

SX_INLINE bool sx_ids_allow(const struct sx_map *set, int32_t id)
{
	return !set->count || sx_map_find(set, (uint32_t)id);
}

struct sx_selection;

/* Fails if a glob matches no class, or the filter is wrong. Nothing of @query stays borrowed. */
struct sx_error *sx_selection_open(struct sx_trace *trace, const struct sx_query *query,
				   struct sx_selection **out);
void sx_selection_close(struct sx_selection *selection);

static inline void sx_selection_closep(struct sx_selection **selection)
{
	sx_selection_close(*selection);
}

/* Whether a pass can yield events of this class. */
bool sx_selection_takes_class(const struct sx_selection *selection, const struct sx_class *cls);
/* Whether a pass needs to read this stream at all. */
bool sx_selection_takes_stream(const struct sx_selection *selection, const struct sx_source *source,
			       size_t stream);
/* Whether the batches must go through the view first. */
bool sx_selection_needs_view(const struct sx_selection *selection, const struct sx_source *source);
/*
 * Keep the selected events, in order, and return their number. Times are the caller's business.
 * Events with a NULL class are dropped. Threads may share a selection, unless the source is live.
 */
size_t sx_selection_apply(struct sx_selection *selection, struct sx_event *events, size_t count);
/* Whether sx_selection_apply() would keep all of a batch of @source that has no losses. */
bool sx_selection_takes_all(const struct sx_selection *selection, const struct sx_source *source);
