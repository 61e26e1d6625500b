#include "analysis/gaps.h"

#include "model/scan.h"

/* When LTTng starts to discard, a few small events may still fit in the rest of the packet. */
enum { STRAGGLERS = 8 };

/* One CPU's events in one stream. */
struct lane {
	int64_t times[STRAGGLERS]; /* the latest, in a ring */
	uint64_t count;
	bool is_open; /* a gap has begun */
	uint64_t lost;
};

struct survey {
	bool (*matters)(const struct sx_class *cls, void *context);
	void *context;
	sx_gaps *gaps;
	pthread_mutex_t lock;
};

struct stream_survey {
	const struct survey *whole;
	const struct sx_source *source;
	int64_t cut; /* a CPU's events are missing up to this time, or up to its first one */
	SX_VEC(struct lane) lanes; /* by CPU */
	sx_gaps gaps;
	bool matters; /* the stream has events that the analysis uses */
};

static void stream_survey_fini(struct stream_survey *survey)
{
	sx_vec_fini(&survey->lanes);
	sx_vec_fini(&survey->gaps);
}

static struct sx_error *close_gap(struct stream_survey *survey, struct lane *lane, int64_t end)
{
	struct sx_kernel_gap gap = { survey->source->begin, SX_MIN(end, survey->source->end),
				     lane - survey->lanes.items, lane->lost };
	uint64_t back =
		SX_MIN(lane->lost && survey->source->tracer == SX_TRACER_LTTNG ? STRAGGLERS : 1,
		       lane->count);

	lane->is_open = false;
	lane->lost = 0;
	if (back)
		gap.begin = sx_wrap_add(lane->times[(lane->count - back) % STRAGGLERS], 1);
	else if (gap.end <= gap.begin)
		return NULL;
	gap.end = SX_MAX(gap.begin, gap.end);
	return sx_vec_push(&survey->gaps, gap) ? NULL : sx_error_nomem();
}

static struct sx_error *survey_event(struct stream_survey *survey, const struct sx_event *event)
{
	if (event->cpu < 0 && event->cls->is_loss) {
		survey->cut = INT64_MAX;
		sx_vec_each(lane, &survey->lanes)
			lane->is_open |= lane->count != 0;
	}
	if (event->cpu < 0 || event->cpu >= SX_MAX_CPUS)
		return NULL;
	SX_NEED(sx_vec_extend(&survey->lanes, event->cpu + 1));

	struct lane *lane = &survey->lanes.items[event->cpu];

	if (event->cls->is_loss) {
		lane->is_open = true;
		lane->lost += sx_load64(event->data + offsetof(struct sx_loss, events), false);
		return NULL;
	}
	if (lane->is_open || !lane->count)
		SX_TRY(close_gap(survey, lane,
				 lane->is_open ? event->ts : SX_MIN(event->ts, survey->cut)));
	lane->times[lane->count++ % STRAGGLERS] = event->ts;
	survey->matters |= survey->whole->matters(event->cls, survey->whole->context);
	return NULL;
}

static int64_t cut_of(const struct sx_source *source, const struct sx_stream *stream)
{
	return stream->cut_ns ? sx_wrap_add(stream->cut_ns, source->shift) : INT64_MIN;
}

bool sx_trace_has_gaps(const struct sx_trace *trace)
{
	sx_vec_each(item, &trace->sources) {
		struct sx_source *source = *item;
		uint64_t gaps;

		sx_source_losses(source, &gaps);
		sx_vec_each(stream, &source->streams)
			gaps += cut_of(source, stream) > source->begin;
		if (gaps)
			return true;
	}
	return false;
}

static struct sx_error *survey_stream(void *context, struct sx_feed *feed, unsigned worker)
{
	struct survey *survey = context;
	SX_AUTO(stream_survey_fini)
	struct stream_survey stream = { survey, feed->source,
					cut_of(feed->source,
					       &feed->source->streams.items[feed->stream]) };
	SX_AUTO(sx_batch_fini) struct sx_batch batch = {};
	bool has_room = true;

	do {
		SX_TRY(sx_feed_fill(feed, &batch));
		sx_vec_each(event, &batch.events)
			SX_TRY(survey_event(&stream, event));
	} while (batch.events.count);
	sx_vec_each(lane, &stream.lanes)
		if (lane->is_open)
			SX_TRY(close_gap(&stream, lane, INT64_MAX));
	if (!stream.matters)
		return NULL;
	pthread_mutex_lock(&survey->lock);
	sx_vec_each(gap, &stream.gaps)
		has_room &= sx_vec_push(survey->gaps, *gap);
	pthread_mutex_unlock(&survey->lock);
	return has_room ? NULL : sx_error_nomem();
}

static int compare_gaps(const void *left, const void *right)
{
	const struct sx_kernel_gap *a = left, *b = right;

	return SX_CMP(a->begin, b->begin)     ?:
		       SX_CMP(a->cpu, b->cpu) ?:
		       SX_CMP(a->end, b->end) ?:
						SX_CMP(a->events, b->events);
}

void sx_gaps_sort(sx_gaps *gaps)
{
	sx_vec_sort(gaps, compare_gaps);
}

struct sx_error *sx_gaps_find(struct sx_trace *trace,
			      bool (*matters)(const struct sx_class *cls, void *context),
			      void *context, sx_gaps *gaps)
{
	struct survey survey = { matters, context, gaps, PTHREAD_MUTEX_INITIALIZER };
	struct sx_query query = { .options = { .names = SX_NAMES_LTTNG, .losses = true },
				  .no_state_dump = true };

	SX_TRY(sx_scan_streams(trace, &query, survey_stream, &survey));
	sx_gaps_sort(gaps);
	return NULL;
}
