#include "model/trace.h"

#include "base/workers.h"
#include "model/scan.h"

struct range_search {
	struct sx_source *source;
	pthread_mutex_t lock;
};

/* Widen the source's range by the events after a seek: the first ones, or all. */
static struct sx_error *widen(struct range_search *search, size_t stream, int64_t from)
{
	struct sx_source *source = search->source;
	SX_AUTO(sx_batch_fini) struct sx_batch batch = {};
	int64_t begin = INT64_MAX, end = INT64_MIN;
	struct sx_error *error;
	void *cursor;

	SX_TRY(source->reader->seek(source, stream, from, &cursor));
	do {
		error = sx_batch_fill(&batch, source, cursor);
		sx_vec_each(event, &batch.events) {
			if (!event->cls->is_loss) {
				begin = SX_MIN(begin, event->ts);
				end = SX_MAX(end, event->ts);
			}
		}
	} while (!error && batch.events.count && (from == INT64_MAX || begin > end));
	source->reader->stop(cursor);

	SX_LOCK(&search->lock);

	source->begin = SX_MIN(source->begin, begin);
	source->end = SX_MAX(source->end, end);
	return error;
}

static struct sx_error *search_stream(void *search, size_t stream, unsigned worker)
{
	return widen(search, stream, INT64_MIN) ?: widen(search, stream, INT64_MAX);
}

struct sx_error *sx_source_find_range(struct sx_source *source)
{
	struct range_search search = { source, PTHREAD_MUTEX_INITIALIZER };

	if (source->is_live)
		return sx_error_new(SX_ERR_USAGE, "%s: a live input has no known start or end",
				    source->path);
	source->begin = INT64_MAX;
	source->end = INT64_MIN;
	return sx_workers_run(source->streams.count > 16 ? source->trace->jobs : 1,
			      source->streams.count, search_stream, &search);
}

struct sx_error *sx_trace_range(struct sx_trace *trace, int64_t *begin, int64_t *end)
{
	SX_LOCK(&trace->lock);

	if (!trace->has_range) {
		trace->begin = INT64_MAX;
		trace->end = INT64_MIN;
		sx_vec_each(source, &trace->sources) {
			SX_TRY(sx_source_find_range(*source));
			trace->begin = SX_MIN(trace->begin, (*source)->begin);
			trace->end = SX_MAX(trace->end, (*source)->end);
		}
		if (trace->begin > trace->end)
			trace->begin = trace->end = 0;
		trace->has_range = true;
	}
	*begin = trace->begin;
	*end = trace->end;
	return NULL;
}

struct counting {
	uint64_t *counts;
	size_t classes;
	pthread_mutex_t lock;
};

static struct sx_error *count_stream(void *context, struct sx_feed *feed, unsigned worker)
{
	struct counting *counting = context;
	SX_AUTO(sx_batch_fini) struct sx_batch batch = {};
	SX_AUTO(sx_freep) uint64_t *counts = SX_NEED(calloc(counting->classes, sizeof(*counts)));

	do {
		SX_TRY(sx_feed_fill(feed, &batch));
		sx_vec_each(event, &batch.events)
			counts[event->cls->index]++;
	} while (batch.events.count);

	SX_LOCK(&counting->lock);

	for (size_t i = 0; i < counting->classes; i++)
		counting->counts[i] += counts[i];
	return NULL;
}

static bool is_uncounted(const struct sx_class *cls, void *context)
{
	return !cls->source->is_counted;
}

struct sx_error *sx_trace_count(struct sx_trace *trace, enum sx_names names, uint64_t **out)
{
	size_t classes = trace->classes.count;
	SX_AUTO(sx_freep) uint64_t *counts = SX_NEED(calloc(classes + 1, sizeof(*counts)));
	struct counting counting = { counts, classes, PTHREAD_MUTEX_INITIALIZER };
	struct sx_query query = { .options.names = names, .in_parts = true };

	if (names == SX_NAMES_NATIVE) {
		query.wants = is_uncounted;
		sx_vec_each(cls, &trace->classes)
			if ((*cls)->source->is_counted && sx_class_is_named(*cls, names))
				counts[(*cls)->index] = (*cls)->count;
	}
	SX_TRY(sx_scan_streams(trace, &query, count_stream, &counting));
	*out = SX_MOVE(counts);
	return NULL;
}

void sx_trace_notes(struct sx_trace *trace,
		    void (*visit)(enum sx_note_kind kind, const char *text, void *context),
		    void *context)
{
	sx_vec_each(source, &trace->sources)
		sx_source_visit_notes(*source, visit, context);
}

double sx_trace_progress(struct sx_trace *trace)
{
	return atomic_load_explicit(&trace->progress, memory_order_relaxed) / 1e6;
}
