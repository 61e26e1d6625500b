/*
 * The ways through a trace. Where order matters only within a stream, use sx_scan_streams();
 * else sx_scan_ordered(), or an iterator where the caller must pull.
 */
#pragma once

#include "model/running.h"
#include "model/selection.h"

/* What the feeds of one pass share. */
struct sx_pass {
	struct sx_trace *trace;
	struct sx_selection *selection;
	SX_VEC(struct sx_feed)
	feeds; /* one for each selected stream, in the order that breaks ties */
	int64_t begin, end;
	bool is_merged; /* its events are used well after they were read */
	atomic_size_t fills;
};

/* One stream's selected events: the reader's, moved onto the timeline and through the view. */
struct sx_feed {
	struct sx_pass *pass;
	struct sx_source *source;
	size_t stream;
	ssize_t part; /* -1: the whole stream */
	void *cursor;
	bool uses_view, takes_all, owes_dump, is_past_begin, is_done;
	bool infers_threads;
	bool warns_of_nobody; /* it is to say so if a selection by thread meets an unknown one */
	struct sx_running running;
	struct sx_stream seen; /* the losses so far */
};

struct sx_error *sx_pass_init(struct sx_pass *pass, struct sx_trace *trace,
			      const struct sx_query *query);
/* Also for a zeroed pass, or after a failed init. */
void sx_pass_fini(struct sx_pass *pass);

/* Replace the content of @batch with the next events. None means the end. */
struct sx_error *sx_feed_fill(struct sx_feed *feed, struct sx_batch *batch);
/* The same from a reader's cursor: native events, unselected, on the timeline. */
struct sx_error *sx_batch_fill(struct sx_batch *batch, const struct sx_source *source,
			       void *cursor);

/* Call @drain for each selected stream, on all the trace's threads, the largest first. */
struct sx_error *sx_scan_streams(struct sx_trace *trace, const struct sx_query *query,
				 struct sx_error *(*drain)(void *context, struct sx_feed *feed,
							   unsigned worker),
				 void *context);
/* The same for a pass that the caller has made. */
struct sx_error *sx_pass_drain(struct sx_pass *pass,
			       struct sx_error *(*drain)(void *context, struct sx_feed *feed,
							 unsigned worker),
			       void *context);

/* A run of the merged timeline. Its events live until its emit returns. */
struct sx_chunk {
	const struct sx_event *const *events;
	size_t count;
	bool is_first;
	int64_t previous_ts; /* of the event before the chunk, unless it is the first */
	unsigned worker; /* below sx_trace.jobs; the same for a chunk's work and emit */
};

struct sx_scan_ops {
	/* On any thread, for several chunks at once. May be NULL. */
	struct sx_error *(*work)(void *context, const struct sx_chunk *chunk);
	/* For one chunk at a time, in time order, while other threads read ahead. */
	struct sx_error *(*emit)(void *context, const struct sx_chunk *chunk);
};

struct sx_error *sx_scan_ordered(struct sx_trace *trace, const struct sx_query *query,
				 const struct sx_scan_ops *ops, void *context);

/* sx_iter_open() for a whole query. */
struct sx_error *sx_iter_open_query(struct sx_trace *trace, const struct sx_query *query,
				    struct sx_iter **out);

static inline void sx_iter_closep(struct sx_iter **iter)
{
	sx_iter_close(*iter);
}
