/*
 * When each CPU was not heard. Tracers report a loss late and date it loosely, so a lossy trace
 * gets a pass of its own, which bounds each gap by the events around it.
 */
#include "analysis/kernel/tracker.h"
#include "model/scan.h"

/* When LTTng starts to discard, a few small events may still fit in the rest of the packet. */
enum { STRAGGLERS = 8 };

/* One CPU's events in one stream. */
struct lane {
	int64_t times[STRAGGLERS]; /* the latest, in a ring */
	uint64_t count;
	bool is_open, has_tail;
	uint64_t lost; /* not yet given to a gap */
	int64_t tail_time; /* the end of a packet in which events were discarded */
};

struct survey {
	struct sx_tracker *tracker;
	pthread_mutex_t lock;
};

struct stream_survey {
	const struct sx_tracker *tracker;
	SX_VEC(struct lane) lanes; /* by CPU */
	SX_VEC(struct sx_kernel_gap) gaps;
	bool starts_open; /* a loss on no certain CPU came before the lanes that are still to come
			   */
	bool matters; /* the stream has events that the state is built from */
};

static void stream_survey_fini(struct stream_survey *survey)
{
	sx_vec_fini(&survey->lanes);
	sx_vec_fini(&survey->gaps);
}

static int64_t packet_int(const struct sx_event *event, const char *name)
{
	const struct sx_field *field = sx_class_find(event->cls, name);

	return field && field->scope == SX_SCOPE_PACKET && field->type.kind == SX_INT ?
		       sx_field_int(event, field) :
		       0;
}

int64_t sx_stream_start(const struct sx_event *first)
{
	const struct sx_source *source = first->cls->source;

	if (!packet_int(first, "packet_seq_num"))
		return INT64_MIN;

	int64_t start = sx_wrap_add(packet_int(first, "timestamp_begin"),
				    sx_wrap_add(source->clock.zero_ns, source->shift));

	return SX_MIN(start, first->ts);
}

/* Add the gap from the lane's @back-th last event to @end. */
static struct sx_error *add_gap(struct stream_survey *survey, struct lane *lane, uint64_t back,
				int64_t end)
{
	struct sx_kernel_gap gap = { survey->tracker->history->begin, end,
				     lane - survey->lanes.items, lane->lost };

	if (lane->count)
		gap.begin = sx_wrap_add(
			lane->times[(lane->count - SX_MIN(back, lane->count)) % STRAGGLERS], 1);
	else if (end <= gap.begin)
		return NULL;
	gap.end = SX_MAX(gap.begin, gap.end);
	lane->lost = 0;
	return sx_vec_push(&survey->gaps, gap) ? NULL : sx_error_nomem();
}

/* The lane goes on, or ends, at @time. */
static struct sx_error *close_gaps(struct stream_survey *survey, struct lane *lane, int64_t time)
{
	if (lane->has_tail && time >= lane->tail_time) {
		lane->has_tail = lane->is_open = false;
		return add_gap(survey, lane, STRAGGLERS, time);
	}
	if (!lane->is_open)
		return NULL;
	lane->is_open = false;
	lane->has_tail = time < lane->tail_time;
	return add_gap(survey, lane, 1, time);
}

static struct sx_error *open_gap(struct stream_survey *survey, struct lane *lane,
				 const struct sx_event *event)
{
	struct sx_loss loss;

	memcpy(&loss, event->data, sizeof(loss));
	if (lane->has_tail)
		SX_TRY(close_gaps(survey, lane, SX_MAX(event->ts, lane->tail_time)));
	lane->is_open = true;
	lane->lost += event->cpu < 0 ? 0 : loss.events;
	lane->tail_time = sx_wrap_add(event->ts, loss.duration_ns);
	return NULL;
}

static struct sx_error *survey_event(struct stream_survey *survey, const struct sx_event *event)
{
	if (event->cpu < 0 && event->cls->is_loss) {
		survey->starts_open = true;
		sx_vec_each(lane, &survey->lanes)
			if (lane->count)
				SX_TRY(open_gap(survey, lane, event));
	}
	if (event->cpu < 0 || event->cpu >= SX_MAX_CPUS)
		return NULL;
	if (!sx_vec_extend(&survey->lanes, event->cpu + 1))
		return sx_error_nomem();

	struct lane *lane = &survey->lanes.items[event->cpu];

	if (event->cls->is_loss)
		return open_gap(survey, lane, event);
	if (!lane->count && !lane->is_open)
		SX_TRY(add_gap(survey, lane, 1,
			       survey->starts_open ? event->ts : sx_stream_start(event)));
	SX_TRY(close_gaps(survey, lane, event->ts));
	lane->times[lane->count++ % STRAGGLERS] = event->ts;
	survey->matters |= survey->tracker->bindings[event->cls->index].handle != NULL;
	return NULL;
}

static struct sx_error *survey_stream(void *context, struct sx_feed *feed, unsigned worker)
{
	struct survey *survey = context;
	SX_AUTO(stream_survey_fini) struct stream_survey stream = { survey->tracker };
	SX_AUTO(sx_batch_fini) struct sx_batch batch = {};
	bool has_room = true;

	do {
		SX_TRY(sx_feed_fill(feed, &batch));
		sx_vec_each(event, &batch.events)
			SX_TRY(survey_event(&stream, event));
	} while (batch.events.count);
	sx_vec_each(lane, &stream.lanes)
		SX_TRY(close_gaps(&stream, lane, INT64_MAX));
	if (!stream.matters)
		return NULL;
	pthread_mutex_lock(&survey->lock);
	sx_vec_each(gap, &stream.gaps) {
		gap->end = SX_MAX(gap->begin, SX_MIN(gap->end, feed->source->end));
		has_room &= sx_vec_push(&survey->tracker->kernel->gaps, *gap);
	}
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

struct sx_error *sx_tracker_find_gaps(struct sx_tracker *tracker, struct sx_trace *trace)
{
	struct survey survey = { tracker, PTHREAD_MUTEX_INITIALIZER };
	struct sx_query query = { .options = { .names = SX_NAMES_LTTNG, .losses = true },
				  .no_state_dump = true };

	if (tracker->knows_gaps)
		SX_TRY(sx_scan_streams(trace, &query, survey_stream, &survey));
	sx_vec_sort(&tracker->kernel->gaps, compare_gaps);
	sx_vec_each(gap, &tracker->kernel->gaps)
		SX_NEED(sx_vec_push(&tracker->gaps, *gap));
	/* Among merged traces, the one with the switches may end before the others. */
	sx_vec_each(cls, &trace->classes) {
		int64_t end = (*cls)->source->end;

		if (tracker->bindings[(*cls)->index].handle == sx_on_switch && end >= (*cls)->source->begin && end < trace->end)
			SX_NEED(sx_vec_push(&tracker->gaps, (struct sx_kernel_gap){ end + 1, end + 1, -1 }));
	}
	sx_vec_sort(&tracker->gaps, compare_gaps);
	return NULL;
}
