/* A pass and its feeds: from the readers' batches to selected events. */
#include "base/workers.h"
#include "model/scan.h"

static struct sx_error *add_feeds(struct sx_pass *pass, struct sx_feed feed, size_t cuts)
{
	for (size_t part = 0; part <= cuts; part++, feed.owes_dump = false) {
		feed.part = cuts ? (ssize_t)part : -1;
		SX_NEED(sx_vec_push(&pass->feeds, feed));
	}
	return NULL;
}

struct sx_error *sx_pass_init(struct sx_pass *pass, struct sx_trace *trace,
			      const struct sx_query *query)
{
	const struct sx_iter_options *options = &query->options;

	*pass = (struct sx_pass){ trace, .begin = options->has_begin ? options->begin : INT64_MIN,
				  .end = options->has_end ? options->end : INT64_MAX };
	SX_TRY(sx_selection_open(trace, query, &pass->selection));
	sx_vec_each(at, &trace->sources) {
		struct sx_source *source = *at;
		struct sx_feed feed = {
			pass,
			source,
			.uses_view = sx_selection_needs_view(pass->selection, source),
			.takes_all = sx_selection_takes_all(pass->selection, source),
			.is_past_begin = !options->has_begin,
			.infers_threads = (query->infers_threads || options->tids.count) &&
					  sx_running_helps(source),
			.warns_of_nobody = options->tids.count,
			.running.tid = -1,
		};
		bool is_first = true;

		for (; feed.stream < source->streams.count; feed.stream++) {
			if (!sx_selection_takes_stream(pass->selection, source, feed.stream))
				continue;
			feed.owes_dump = is_first && feed.uses_view && !query->no_state_dump &&
					 options->names == SX_NAMES_LTTNG;
			if (is_first && feed.uses_view)
				SX_TRY(source->view->prepare(source, feed.owes_dump ? pass->begin :
										      INT64_MIN));
			is_first = false;
			SX_TRY(add_feeds(pass, feed,
					 query->in_parts ? source->streams.items[feed.stream].cuts :
							   0));
		}
	}
	return NULL;
}

static void finish(struct sx_feed *feed)
{
	if (feed->cursor)
		feed->source->reader->stop(SX_MOVE(feed->cursor));
	feed->is_done = true;
}

void sx_pass_fini(struct sx_pass *pass)
{
	sx_vec_each(feed, &pass->feeds)
		finish(feed);
	sx_vec_fini(&pass->feeds);
	sx_selection_close(SX_MOVE(pass->selection));
}

static struct sx_error *empty(struct sx_batch *batch)
{
	batch->events.count = 0;
	batch->may_block = batch->has_losses = false;
	batch->held_until = 0;
	sx_arena_reset(&batch->arena);
	SX_NEED(sx_vec_reserve(&batch->events, SX_BATCH_EVENTS));
	return NULL;
}

struct sx_error *sx_batch_fill(struct sx_batch *batch, const struct sx_source *source, void *cursor)
{
	SX_TRY(empty(batch));
	SX_TRY(source->reader->fill(cursor, batch));
	if (source->shift)
		sx_vec_each(event, &batch->events)
			event->ts = sx_wrap_add(event->ts, source->shift);
	return NULL;
}

/* Every pass meets the same losses, so the stream keeps the most that any of them saw. */
static void count_losses(struct sx_feed *feed, const struct sx_batch *batch)
{
	struct sx_stream *seen = &feed->seen, *known = &feed->source->streams.items[feed->stream];

	sx_vec_each(event, &batch->events) {
		if (event->cls->is_loss) {
			seen->lost_events += ((const struct sx_loss *)event->data)->events;
			seen->lost_packets += ((const struct sx_loss *)event->data)->packets;
			seen->gaps++;
		}
	}

	SX_LOCK(&feed->source->lock);

	known->lost_events = SX_MAX(known->lost_events, seen->lost_events);
	known->lost_packets = SX_MAX(known->lost_packets, seen->lost_packets);
	known->gaps = SX_MAX(known->gaps, seen->gaps);
}

static void cut_to_range(struct sx_feed *feed, struct sx_batch *batch)
{
	const struct sx_pass *pass = feed->pass;
	size_t kept = 0;

	if (batch->events.items[0].ts > pass->end &&
	    batch->events.items[batch->events.count - 1].ts > pass->end)
		finish(feed);
	sx_vec_each(event, &batch->events)
		if (event->ts >= pass->begin && event->ts <= pass->end)
			batch->events.items[kept++] = *event;
	feed->is_past_begin |= kept > 0;
	batch->events.count = kept;
}

static struct sx_error *fill_dump(struct sx_feed *feed, struct sx_batch *batch)
{
	struct sx_source *source = feed->source;
	const struct sx_pass *pass = feed->pass;
	int64_t ts = SX_MAX(pass->begin, source->begin);
	int32_t cpu = source->streams.items[feed->stream].cpu;

	feed->owes_dump = false;
	SX_TRY(empty(batch));
	if (ts > SX_MIN(pass->end, source->end))
		return NULL;
	SX_TRY(source->view->dump(source, ts, SX_MAX(cpu, 0), pass->selection, batch));
	batch->events.count =
		sx_selection_apply(pass->selection, batch->events.items, batch->events.count);
	return NULL;
}

static struct sx_error *start(struct sx_feed *feed)
{
	struct sx_source *source = feed->source;
	int64_t from = feed->infers_threads ? INT64_MIN : feed->pass->begin;

	if (feed->part >= 0)
		return source->reader->seek_part(source, feed->stream, feed->part, &feed->cursor);
	if (from != INT64_MIN && __builtin_sub_overflow(from, source->shift, &from))
		from = source->shift < 0 ? INT64_MAX : INT64_MIN;
	return source->reader->seek(source, feed->stream, from, &feed->cursor);
}

static void warn_of_nobody(struct sx_feed *feed, const struct sx_batch *batch)
{
	sx_vec_each(event, &batch->events) {
		if (event->tid != -1 || event->cls->is_loss || event->cls->is_record)
			continue;
		sx_source_note(feed->source, SX_NOTE_REMARK,
			       "--tid leaves out the events whose thread is unknown%s",
			       feed->source->tracer == SX_TRACER_LTTNG ?
				       "; `lttng add-context` records it as tid or vtid" :
				       "");
		feed->warns_of_nobody = false;
		return;
	}
}

/*
 * Cursors give back the pages behind them, but events that are used later bring some in again, and
 * the fewer are selected the later that is. So now and then all pages are given back.
 */
static void sweep(struct sx_pass *pass)
{
	enum { FILLS = 256, FILLS_PER_FEED = 4 };

	if (++pass->fills % (FILLS + FILLS_PER_FEED * pass->feeds.count))
		return;
	sx_vec_each(source, &pass->trace->sources) {
		if ((*source)->is_live)
			continue;
		sx_file_drop(&(*source)->file, 0, SIZE_MAX);
		if ((*source)->reader->sweep)
			(*source)->reader->sweep(*source);
	}
}

/* Which events the view drops is hard to predict, so this does not branch. */
static void remove_dropped(struct sx_batch *batch)
{
	struct sx_event *first = batch->events.items, *kept = first;

	for (const struct sx_event *event = first, *end = first + batch->events.count; event < end;
	     event++) {
		bool is_kept = event->cls;

		*kept = *event;
		kept += is_kept;
	}
	batch->events.count = kept - first;
}

struct sx_error *sx_feed_fill(struct sx_feed *feed, struct sx_batch *batch)
{
	const struct sx_pass *pass = feed->pass;
	const struct sx_source *source = feed->source;

	batch->events.count = 0;
	if (feed->owes_dump)
		SX_TRY(fill_dump(feed, batch));
	while (!batch->events.count && !feed->is_done) {
		if (sx_trace_is_stopped(pass->trace) && !source->is_live)
			return sx_error_new(SX_ERR_STOPPED, "interrupted");
		if (!feed->cursor)
			SX_TRY(start(feed));
		if (pass->is_merged)
			sweep(feed->pass);
		SX_TRY(sx_batch_fill(batch, source, feed->cursor));
		if (!batch->events.count) {
			finish(feed);
			break;
		}
		if (batch->has_losses)
			count_losses(feed, batch);
		if (feed->infers_threads)
			sx_running_fill(&feed->running, batch);
		if (!feed->is_past_begin || pass->end != INT64_MAX)
			cut_to_range(feed, batch);
		if (feed->warns_of_nobody)
			warn_of_nobody(feed, batch);
		if (feed->uses_view)
			source->view->apply(source, batch->events.items, batch->events.count);
		if (!feed->takes_all || batch->has_losses)
			batch->events.count = sx_selection_apply(
				pass->selection, batch->events.items, batch->events.count);
		else if (feed->uses_view && source->view_drops)
			remove_dropped(batch);
	}
	return NULL;
}

struct draining {
	struct sx_pass *pass;
	struct sx_feed **order;
	struct sx_error *(*drain)(void *context, struct sx_feed *feed, unsigned worker);
	void *context;
	atomic_size_t done;
};

static int heaviest_first(const void *left, const void *right)
{
	const struct sx_feed *a = *(struct sx_feed *const *)left,
			     *b = *(struct sx_feed *const *)right;

	return SX_CMP(b->source->streams.items[b->stream].weight,
		      a->source->streams.items[a->stream].weight) ?: SX_CMP(a, b);
}

static struct sx_error *drain_one(void *context, size_t index, unsigned worker)
{
	struct draining *d = context;
	struct sx_error *error = d->drain(d->context, d->order[index], worker);

	finish(d->order[index]);
	d->pass->trace->progress = 1e6 * ++d->done / d->pass->feeds.count;
	return error;
}

struct sx_error *sx_pass_drain(struct sx_pass *pass,
			       struct sx_error *(*drain)(void *context, struct sx_feed *feed,
							 unsigned worker),
			       void *context)
{
	size_t count = pass->feeds.count;
	SX_AUTO(sx_freep) struct sx_feed **order = SX_NEED(calloc(count + 1, sizeof(*order)));

	for (size_t i = 0; i < count; i++)
		order[i] = &pass->feeds.items[i];
	qsort(order, count, sizeof(*order), heaviest_first);
	pass->trace->progress = 0;
	return sx_workers_run(pass->trace->jobs, count, drain_one,
			      &(struct draining){ pass, order, drain, context });
}

struct sx_error *sx_scan_streams(struct sx_trace *trace, const struct sx_query *query,
				 struct sx_error *(*drain)(void *context, struct sx_feed *feed,
							   unsigned worker),
				 void *context)
{
	SX_AUTO(sx_pass_fini) struct sx_pass pass = {};

	SX_TRY(sx_pass_init(&pass, trace, query));
	return sx_pass_drain(&pass, drain, context);
}
