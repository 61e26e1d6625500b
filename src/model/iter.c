/* The iterator: the merge, pulled on the caller's thread. */
#include "model/merge.h"

struct sx_iter {
	size_t at, count;
	const struct sx_event *events[128];
	struct sx_merge merge;
	struct sx_batch *spent;
	struct sx_error *error;
};

struct sx_error *sx_iter_open_query(struct sx_trace *trace, const struct sx_query *query,
				    struct sx_iter **out)
{
	SX_AUTO(sx_iter_closep) struct sx_iter *iter = SX_NEED(calloc(1, sizeof(*iter)));

	SX_TRY(sx_merge_init(&iter->merge, trace, query));
	*out = SX_MOVE(iter);
	return NULL;
}

struct sx_error *sx_iter_open(struct sx_trace *trace, const struct sx_iter_options *options,
			      struct sx_iter **out)
{
	struct sx_query query = sx_query_of(options);

	return sx_iter_open_query(trace, &query, out);
}

static __attribute__((noinline)) const struct sx_event *take_more(struct sx_iter *iter)
{
	if (iter->error)
		return NULL;
	sx_merge_recycle(&iter->merge, &iter->spent);
	iter->at = 0;
	iter->error = sx_merge_take(&iter->merge, iter->events, SX_COUNT(iter->events),
				    &iter->count, &iter->spent);
	return iter->count ? iter->events[iter->at++] : NULL;
}

const struct sx_event *sx_iter_next(struct sx_iter *iter)
{
	return SX_LIKELY(iter->at < iter->count) ? iter->events[iter->at++] : take_more(iter);
}

const struct sx_error *sx_iter_error(const struct sx_iter *iter)
{
	return iter->error;
}

void sx_iter_close(struct sx_iter *iter)
{
	if (!iter)
		return;
	sx_merge_recycle(&iter->merge, &iter->spent);
	sx_merge_fini(&iter->merge);
	sx_error_free(iter->error);
	free(iter);
}
