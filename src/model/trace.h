/* A trace: one or more sources on one timeline. */
#pragma once

#include "model/source.h"

struct sx_trace {
	SX_VEC(struct sx_source *) sources;
	SX_VEC(struct sx_class *) classes; /* of all sources, native and LTTng */
	struct sx_clock clock; /* of the timeline */
	unsigned jobs;
	const volatile sig_atomic_t *stop;

	pthread_mutex_t lock; /* for the range */
	bool has_range;
	int64_t begin, end;
	atomic_uint progress; /* in millionths */
	atomic_size_t cursors; /* open on CTF streams, which share a budget of memory */
};

static inline void sx_trace_closep(struct sx_trace **trace)
{
	sx_trace_close(*trace);
}

static inline bool sx_trace_is_stopped(const struct sx_trace *trace)
{
	return trace->stop && __atomic_load_n(trace->stop, __ATOMIC_RELAXED);
}

/* Whether streams can hold events of @cls under these names. Losses are apart. */
static inline bool sx_class_is_named(const struct sx_class *cls, enum sx_names names)
{
	if (cls->is_loss || cls->is_record)
		return false;
	return names == SX_NAMES_NATIVE ? !cls->is_made : cls->lttng == cls;
}

/* Find a source's first and last events, and set its @begin and @end. */
struct sx_error *sx_source_find_range(struct sx_source *source);

/*
 * Count events by reading the whole trace, unless its readers already know. *@out has an entry
 * for each of @trace->classes, and the caller frees it.
 */
struct sx_error *sx_trace_count(struct sx_trace *trace, enum sx_names names, uint64_t **out);
