/* A run as batches: seeking, the order of events, and how much of the files stays in memory. */
#include "model/trace.h"
#include "read/ctf/trace.h"

/*
 * A cursor that reads in place can keep two huge pages of its file in memory. With more cursors
 * than this, each copies its events and keeps none, and all batches share CROWD_EVENTS.
 */
enum { MAX_IN_PLACE = 16, CROWD_EVENTS = 1 << 17, LEAST_EVENTS = 64, MOST_EVENTS = 2048 };

enum { NEARBY = 64 << 10 };

static struct sx_error *start(const struct ctf_trace *trace, struct ctf_place from, int64_t last_ts,
			      struct ctf_place end, void **out)
{
	SX_AUTO(sx_freep) struct ctf_cursor *c = SX_NEED(malloc(sizeof(*c)));

	SX_TRY(sx_ctf_cursor_init(c, trace, from, end));
	trace->source->trace->cursors++;
	c->last_ts = last_ts;
	c->kept_file = c->place.file;
	c->kept_from = c->place.packet;
	*out = SX_MOVE(c);
	return NULL;
}

struct sx_error *sx_ctf_seek(struct sx_source *source, size_t stream, int64_t from, void **out)
{
	const struct ctf_trace *trace = source->state;
	const struct ctf_run *run = &trace->runs.items[stream];
	size_t low = 0, high = run->marks.count;

	while (high - low > 1) {
		size_t middle = low + (high - low) / 2;

		*(run->marks.items[middle].ts < from ? &low : &high) = middle;
	}
	return start(trace, run->marks.items[low].place, INT64_MIN, run->end, out);
}

struct sx_error *sx_ctf_seek_part(struct sx_source *source, size_t stream, size_t part, void **out)
{
	const struct ctf_trace *trace = source->state;
	const struct ctf_run *run = &trace->runs.items[stream];
	const struct ctf_mark *from = part ? &run->cuts.items[part - 1] : run->marks.items;

	return start(trace, from->place, from->ts,
		     part < run->cuts.count ? run->cuts.items[part].place : run->end, out);
}

/* Give back the memory behind the cursor, or with @is_all also that around it. */
static void release(struct ctf_cursor *c, bool is_all)
{
	const struct ctf_file *files = c->trace->files.items;
	size_t at = c->place.packet + c->place.at / 8;

	for (; c->kept_file < c->place.file; c->kept_file++, c->kept_from = 0)
		sx_file_drop(&files[c->kept_file].file, 0, SIZE_MAX);
	if (c->kept_file == c->trace->files.count)
		return;
	if (!is_all) {
		sx_file_release(sx_ctf_file(c), &c->kept_from, at);
		return;
	}
	/* A fault maps the pages on both sides, and a packet's end was checked by the next's start.
	 */
	sx_file_drop_around(sx_ctf_file(c), c->kept_from - SX_MIN(c->kept_from, NEARBY),
			    at + NEARBY);
	if (c->packet.next > at)
		sx_file_drop_around(sx_ctf_file(c), c->packet.next - SX_MIN(c->packet.next, NEARBY),
				    c->packet.next + NEARBY);
	c->kept_from = at;
}

static struct sx_error *copy_events(struct sx_batch *batch)
{
	sx_vec_each(event, &batch->events)
		event->data = SX_NEED(sx_arena_copy(&batch->arena, event->data, event->size));
	return NULL;
}

static int by_time(const void *left, const void *right)
{
	const struct sx_event *a = *(const struct sx_event *const *)left,
			      *b = *(const struct sx_event *const *)right;

	return SX_CMP(a->ts, b->ts) ?: SX_CMP(a, b);
}

static struct sx_error *sort_events(struct sx_batch *batch)
{
	size_t count = batch->events.count, bytes = count * sizeof(struct sx_event);
	SX_AUTO(sx_freep) struct sx_event *copy = SX_NEED(malloc(bytes));
	SX_AUTO(sx_freep) const struct sx_event **order = SX_NEED(calloc(count, sizeof(*order)));

	memcpy(copy, batch->events.items, bytes);
	for (size_t i = 0; i < count; i++)
		order[i] = &copy[i];
	qsort(order, count, sizeof(*order), by_time);
	for (size_t i = 0; i < count; i++)
		batch->events.items[i] = *order[i];
	return NULL;
}

/* What is older than an event that has been handed out can no longer go before it. */
static void raise_to_floor(struct ctf_cursor *c, struct sx_batch *batch)
{
	struct sx_event *event = batch->events.items, *end = event + batch->events.count;
	bool has_moved = false;

	for (; event < end && event->ts < c->floor; event++) {
		has_moved |= !event->cls->is_loss;
		event->ts = c->floor;
	}
	if (has_moved)
		sx_source_note(c->trace->source, SX_NOTE_DAMAGE,
			       "where time steps back far within a packet, "
			       "events were given the latest time before them");
	c->floor = end[-1].ts;
}

/* Old LTTng ends a packet after the next has begun, and babeltrace2 waits for that end. */
static struct sx_error *next_packet(struct ctf_cursor *c, struct sx_batch *batch)
{
	const struct ctf_packet *packet = &c->packet;

	SX_TRY(sx_ctf_next_packet(c, batch));

	const struct ctf_clock *clock = packet->channel ? packet->channel->cls->clock : NULL;

	if (clock && packet->before.end_time > c->place.clock &&
	    packet->before.end_time - c->place.clock < sx_ctf_slack(clock))
		c->held_until = sx_ctf_time(clock, packet->before.end_time);
	return NULL;
}

struct sx_error *sx_ctf_fill(void *cursor, struct sx_batch *batch)
{
	struct ctf_cursor *c = cursor;
	size_t cursors = c->trace->source->trace->cursors, limit = SX_BATCH_EVENTS;
	bool is_in_order = true, copies = cursors > MAX_IN_PLACE;

	if (copies)
		limit = SX_MIN(SX_MAX(CROWD_EVENTS / cursors, LEAST_EVENTS), MOST_EVENTS);
	else
		release(c, false);
	SX_NEED(sx_vec_reserve(&batch->events, limit));
	sx_ctf_start_batch(c);
	while (!sx_ctf_is_full(c, batch, limit)) {
		if (!sx_ctf_has_events(c))
			SX_TRY(next_packet(c, batch));
		if (!c->packet.channel || (c->held_until && batch->events.count))
			break;
		batch->held_until = c->held_until ?: batch->held_until;
		c->held_until = 0;
		SX_TRY(sx_ctf_read_events(c, batch, limit));
		if (c->steps_back)
			sx_ctf_note_step_back(c);
		is_in_order &= !c->steps_back;
	}
	if (!batch->events.count)
		return NULL;
	if (!is_in_order || batch->has_losses)
		SX_TRY(sort_events(batch));
	raise_to_floor(c, batch);
	if (copies) {
		SX_TRY(copy_events(batch));
		release(c, true);
	}
	return NULL;
}

void sx_ctf_stop(void *cursor)
{
	struct ctf_cursor *c = cursor;

	c->trace->source->trace->cursors--;
	release(c, true);
	sx_ctf_cursor_fini(c);
	free(c);
}
