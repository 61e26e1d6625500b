/*
 * Reading one stream in time order. Most pieces are in order, and are decoded as they lie. The
 * events of the others wait, sorted, until no piece that is left can hold an earlier one.
 */
#include "read/perf/sample.h"

enum { PREFETCH = 1536, COMMON_PID_AT = 4 };

struct key {
	int64_t ts;
	uint64_t position;
};

struct cursor {
	const struct perf *perf;
	const struct perf_piece *next, *end;
	SX_VEC(struct key) waiting, spare;
	size_t taken; /* of @waiting */
	int64_t last_ts; /* of the last event, if the stream is one CPU's */
	bool is_one_cpu;
	uint64_t late_losses;
	uint64_t read_from, read_to; /* what may still be in memory */
};

SX_INLINE bool is_before(struct key a, struct key b)
{
	return a.ts < b.ts || (a.ts == b.ts && a.position < b.position);
}

/* No event of the pieces that are left comes before this. */
static struct key horizon(const struct cursor *c)
{
	return c->next < c->end ? (struct key){ c->next->first, c->next->position } :
				  (struct key){ INT64_MAX, UINT64_MAX };
}

/* Returns how many events it wrote to @out: 1, or 0 if the sample is of no use. */
SX_INLINE size_t decode_sample(const struct perf *perf, struct perf_lookup lookup,
			       const uint8_t *record, uint32_t size, bool swap,
			       struct sx_event *out)
{
	const struct perf_event *event = perf_look_up(perf, lookup, record, size, swap);

	if (SX_UNLIKELY(!event || !event->cls))
		return 0;

	struct perf_stamp stamp = perf_sample_stamp(event, record, swap);
	struct sx_span data = { record, size };

	if (SX_LIKELY(event->is_tracepoint)) {
		data = perf_sample_raw(event, record, size, swap);
		if (SX_UNLIKELY(!data.data || data.size < event->min_raw_size))
			return 0;
		/* perf has no id for a thread at the end of its exit, but the tracepoint has. */
		if (SX_UNLIKELY(stamp.tid < 0) && data.size >= COMMON_PID_AT + 4)
			stamp.tid = sx_load32(data.data + COMMON_PID_AT, swap);
	}
	*out = (struct sx_event){ stamp.ts,  event->cls, data.data, record,
				  data.size, stamp.cpu,	 stamp.tid, stamp.pid };
	return 1;
}

/* Any record. The batch has room for one more event. */
static struct sx_error *decode(struct cursor *c, const uint8_t *record, struct sx_batch *batch)
{
	const struct perf *perf = c->perf;
	uint32_t size = perf_size(record, perf->swap);
	struct sx_event *out = batch->events.items + batch->events.count;
	struct perf_stamp stamp;
	uint64_t lost;

	if (perf_type(record, perf->swap) == PERF_SAMPLE) {
		const struct perf_event *event = perf_sample_event(perf, record, size, perf->swap);

		if (event && perf->defers_chains)
			record = SX_NEED(sx_perf_join_deferred(perf, event, record, &batch->arena));
		batch->events.count += decode_sample(
			perf, perf->lookup, record, perf_size(record, perf->swap), perf->swap, out);
	} else if (!sx_perf_is_side_event(perf, record, &stamp, &lost)) {
		return NULL;
	} else if (lost) {
		/* The record is written when there is room again, at the end of the gap. */
		int64_t from = batch->events.count ? out[-1].ts : c->last_ts;

		from = c->is_one_cpu && from != INT64_MIN ? from : stamp.ts;
		return sx_batch_add_loss(batch, perf->source, from, stamp.cpu,
					 (struct sx_loss){ lost, 0, sx_wrap_sub(stamp.ts, from) });
	} else if (perf->switch_class) {
		*out = (struct sx_event){ stamp.ts, perf->switch_class, record,	   record,
					  size,	    stamp.cpu,		stamp.tid, stamp.pid };
		batch->events.count++;
	}
	return NULL;
}

/* The size of the record at @at, or 0 at @end. It is checked again, as the file may change. */
SX_INLINE uint32_t next_size(const uint8_t *at, const uint8_t *end, bool swap)
{
	uint32_t size = end - at >= PERF_HEADER_SIZE ? perf_size(at, swap) : 0;

	return size >= PERF_HEADER_SIZE && size <= (size_t)(end - at) ? size : 0;
}

SX_INLINE struct sx_error *decode_piece(struct cursor *c, const struct perf_piece *piece, bool swap,
					struct sx_batch *batch)
{
	const struct perf *perf = c->perf;
	const uint8_t *at = perf_record_at(perf, piece->position), *end = at + piece->size;
	struct sx_event *events = batch->events.items;
	const struct perf_lookup lookup = perf->lookup;
	const bool is_plain = !perf->defers_chains;
	size_t count = 0;

	for (uint32_t size; count < SX_BATCH_EVENTS && (size = next_size(at, end, swap));
	     at += size) {
		__builtin_prefetch(at + PREFETCH);
		__builtin_prefetch(at + PREFETCH + 64);
		if (SX_LIKELY(perf_type(at, swap) == PERF_SAMPLE && is_plain)) {
			count += decode_sample(perf, lookup, at, size, swap, events + count);
		} else {
			batch->events.count = count;
			SX_TRY(decode(c, at, batch));
			count = batch->events.count;
		}
	}
	batch->events.count = count;
	return NULL;
}

/* A fault can map a whole large page, and no other cursor may come by to give the rest back. */
static void release(const struct cursor *c, uint64_t next)
{
	uint64_t from = c->read_from - c->read_from % SX_RELEASE_STEP;
	uint64_t to = (c->read_to | (SX_RELEASE_STEP - 1)) + 1;

	sx_file_drop(&perf_segment_at(c->perf, from)->file, PERF_OFFSET(from),
		     PERF_OFFSET(next >= c->read_to ? SX_MIN(next, to) : to));
}

/* Give back the memory of earlier pieces, once the cursor has moved well away from them. */
static const struct perf_piece *take_piece(struct cursor *c)
{
	const struct perf_piece *piece = c->next++;
	uint64_t from = SX_MIN(c->read_from, piece->position);
	uint64_t to = SX_MAX(c->read_to, piece->position + piece->size);

	if (to - from > SX_RELEASE_STEP) {
		release(c, piece->position);
		from = piece->position;
		to = from + piece->size;
	}
	c->read_from = from;
	c->read_to = to;
	return piece;
}

static struct sx_error *add_keys(struct cursor *c, const struct perf_piece *piece)
{
	const struct perf *perf = c->perf;
	const uint8_t *start = perf_record_at(perf, piece->position), *at = start;

	for (uint32_t size; (size = next_size(at, start + piece->size, perf->swap)); at += size) {
		struct perf_stamp stamp;
		uint64_t lost;

		__builtin_prefetch(at + PREFETCH);
		if (perf_type(at, perf->swap) == PERF_SAMPLE) {
			const struct perf_event *event =
				perf_sample_event(perf, at, size, perf->swap);

			if (!event)
				continue;
			stamp = perf_sample_stamp(event, at, perf->swap);
		} else if (!sx_perf_is_side_event(perf, at, &stamp, &lost)) {
			continue;
		}
		SX_NEED(sx_vec_push(&c->waiting,
				    (struct key){ stamp.ts, piece->position + (at - start) }));
	}
	return NULL;
}

static size_t run_end(const struct key *keys, size_t at, size_t count)
{
	while (++at < count && !is_before(keys[at], keys[at - 1]))
		;
	return SX_MIN(at, count);
}

/* Merge neighbouring runs until one is left: the keys are a few long runs as a rule. */
static struct sx_error *sort_keys(struct cursor *c)
{
	size_t count = c->waiting.count;

	c->spare.count = 0;
	SX_NEED(sx_vec_reserve(&c->spare, count));
	while (run_end(c->waiting.items, 0, count) < count) {
		struct key *from = c->waiting.items, *to = c->spare.items;

		for (size_t a = 0, b; a < count; a = b) {
			size_t middle = run_end(from, a, count), end = run_end(from, middle, count);

			for (b = middle; a < middle && b < end;)
				*to++ = is_before(from[b], from[a]) ? from[b++] : from[a++];
			to = mempcpy(to, from + a, (middle - a) * sizeof(*to));
			to = mempcpy(to, from + b, (end - b) * sizeof(*to));
			b = end;
		}

		typeof(c->waiting) sorted = c->spare;

		c->spare = c->waiting;
		c->waiting = sorted;
		c->waiting.count = count;
	}
	return NULL;
}

/* Add at least as many keys as are waiting, so that each is sorted only a few times. */
static struct sx_error *add_pieces(struct cursor *c)
{
	size_t left = c->waiting.count - c->taken;

	if (left)
		memmove(c->waiting.items, c->waiting.items + c->taken, left * sizeof(struct key));
	c->waiting.count = left;
	c->taken = 0;
	do
		SX_TRY(add_keys(c, take_piece(c)));
	while (c->next < c->end && c->waiting.count < 2 * left);
	return sort_keys(c);
}

static struct sx_error *step(struct cursor *c, struct sx_batch *batch)
{
	const struct perf_piece *piece = c->next;
	const struct key limit = horizon(c);

	if (c->taken == c->waiting.count && piece->is_sorted &&
	    (piece + 1 == c->end || is_before((struct key){ piece->last, piece->position },
					      (struct key){ piece[1].first, piece[1].position }))) {
		take_piece(c);
		return c->perf->swap ? decode_piece(c, piece, true, batch) :
				       decode_piece(c, piece, false, batch);
	}
	if (c->taken == c->waiting.count || !is_before(c->waiting.items[c->taken], limit))
		return add_pieces(c);
	while (c->taken < c->waiting.count && batch->events.count < SX_BATCH_EVENTS &&
	       is_before(c->waiting.items[c->taken], limit))
		SX_TRY(decode(c, perf_record_at(c->perf, c->waiting.items[c->taken++].position),
			      batch));
	return NULL;
}

struct sx_error *sx_perf_fill(void *cursor, struct sx_batch *batch)
{
	struct cursor *c = cursor;

	while (!batch->events.count && (c->next < c->end || c->taken < c->waiting.count))
		SX_TRY(step(c, batch));
	if (batch->events.count)
		c->last_ts = batch->events.items[batch->events.count - 1].ts;
	if (batch->events.count || !c->late_losses)
		return NULL;

	struct sx_loss loss = { c->late_losses };

	c->late_losses = 0;
	return sx_batch_add_loss(batch, c->perf->source, c->last_ts, -1, loss);
}

struct sx_error *sx_perf_decode_devices(struct perf *perf)
{
	struct sx_batch *batch = &perf->device_events;

	SX_NEED(sx_vec_reserve(&batch->events, perf->devices.count));
	sx_map_each(slot, &perf->devices)
		SX_TRY(decode(&(struct cursor){ perf }, perf_record_at(perf, slot->value - 1),
			      batch));
	perf->source->device_events = batch;
	return NULL;
}

/* The first of @count pieces whose start, or whose reach, is not before @ts. */
static size_t search(const struct perf_piece *pieces, size_t count, bool by_reach, int64_t ts)
{
	size_t low = 0;

	while (low < count) {
		size_t middle = low + (count - low) / 2;

		if ((by_reach ? pieces[middle].reach : pieces[middle].first) < ts)
			low = middle + 1;
		else
			count = middle;
	}
	return low;
}

struct sx_error *sx_perf_seek(struct sx_source *source, size_t stream, int64_t from, void **out)
{
	const struct perf *perf = source->state;
	const struct perf_piece *pieces =
		perf->pieces.items + (stream ? perf->stream_ends.items[stream - 1] : 0);
	const struct perf_piece *end = perf->pieces.items + perf->stream_ends.items[stream];
	struct cursor *c = SX_NEED(malloc(sizeof(*c)));
	size_t earlier = search(pieces, end - pieces, false, from);

	if (earlier)
		pieces += search(pieces, earlier, true, pieces[earlier - 1].first);
	*c = (struct cursor){ perf,
			      pieces,
			      end,
			      .last_ts = INT64_MIN,
			      .is_one_cpu = pieces->cpu >= 0,
			      .late_losses = stream ? 0 : perf->late_losses,
			      .read_from = pieces->position,
			      pieces->position };
	*out = c;
	return NULL;
}

void sx_perf_stop(void *cursor)
{
	struct cursor *c = cursor;

	release(c, 0);
	sx_vec_fini(&c->waiting);
	sx_vec_fini(&c->spare);
	free(c);
}
