/*
 * Ring buffer pages to events. A page is a time stamp, a commit word and records. A record's first
 * word holds its type or length in 5 bits, and the time since the record before it in 27.
 */
#include <inttypes.h>

#include "read/ftrace/dat.h"

enum { TYPE_PADDING = 29, TYPE_TIME_EXTEND, TYPE_TIME_STAMP };
enum { DELTA_BITS = 27, STAMP_BITS = 59, COMMON_PID = 4 };

#define COMMIT_MISSED (1U << 31)
#define COMMIT_MISSED_STORED (1U << 30)
#define COMMIT_SIZE ((1U << 27) - 1)

/* A block is what can be read on its own: a compressed chunk, or else a page. */
struct cursor {
	const struct sx_dat *dat;
	const struct sx_dat_ring *ring;
	size_t block, block_count;
	size_t mark; /* for releasing the file */
	void *unpacker;
	bool is_quiet; /* while seeking, damage is not reported */
	bool has_last;
	int64_t last_ts;
	uint32_t last_bad_id;
};

static uint64_t block_offset(const struct cursor *c)
{
	const struct sx_dat_ring *ring = c->ring;

	return ring->is_packed ? ring->chunks.items[c->block] :
				 ring->offset + (uint64_t)c->block * ring->page_size;
}

static void note_damage(const struct cursor *c, const char *what)
{
	if (!c->is_quiet)
		sx_source_note(c->dat->source, SX_NOTE_DAMAGE,
			       "the %s of CPU %d at byte %" PRIu64 " %s",
			       c->ring->is_packed ? "compressed chunk" : "page", c->ring->cpu,
			       block_offset(c), what);
}

static __attribute__((cold)) void note_bad_record(struct cursor *c, uint32_t id)
{
	const struct sx_dat *dat = c->dat;
	const struct sx_class *cls = id < dat->classes.count ? dat->classes.items[id].cls : NULL;

	if (c->is_quiet || c->last_bad_id == id + 1)
		return;
	c->last_bad_id = id + 1;
	if (cls)
		sx_source_note(dat->source, SX_NOTE_DAMAGE,
			       "skipped %s events on CPU %d that are shorter than their format",
			       cls->name, c->ring->cpu);
	else
		sx_source_note(
			dat->source, SX_NOTE_DAMAGE,
			"skipped events with id %u on CPU %d, for which the file has no format", id,
			c->ring->cpu);
}

/* An absolute stamp lacks the top bits, which are those of the time before it. */
static uint64_t complete_stamp(uint64_t before, uint64_t stamp)
{
	uint64_t top = before >> STAMP_BITS << STAMP_BITS;

	return (stamp | top) + (top && (stamp | top) < before ? 1ULL << STAMP_BITS : 0);
}

/* Write the events of @records from @out on, with the buffer's own times, and return their end. */
SX_INLINE struct sx_event *read_records(struct cursor *c, struct sx_span records, uint64_t stamp,
					struct sx_event *out, bool swap)
{
	const struct sx_dat_class *classes = c->dat->classes.items;
	const size_t class_count = c->dat->classes.count;
	const bool is_big_endian = swap != SX_HOST_BIG_ENDIAN;
	const uint8_t *at = records.data, *end = at + records.size;
	const int32_t cpu = c->ring->cpu;
	const uint8_t *instance = (const uint8_t *)(c->ring->instance ?: "");

	while (end - at >= 8) {
		uint32_t word = sx_load32(at, swap);
		uint32_t type = is_big_endian ? word >> DELTA_BITS : word & 31;
		uint32_t delta = is_big_endian ? word & ((1U << DELTA_BITS) - 1) : word >> 5;
		uint64_t size = 4 * type;

		__builtin_prefetch(at + 1024);
		at += 4;
		if (SX_UNLIKELY(type - 1 >= TYPE_PADDING - 1)) {
			uint64_t extra = sx_load32(at, swap);

			at += 4;
			if (type > TYPE_PADDING) {
				extra = extra << DELTA_BITS | delta;
				stamp = type == TYPE_TIME_EXTEND ? stamp + extra :
								   complete_stamp(stamp, extra);
				continue;
			}
			if (type == TYPE_PADDING && !delta)
				return out;
			/* A long record and a discarded one give their length in a word. */
			size = ((extra + 3) & ~3ULL) - 4;
		}
		if (SX_UNLIKELY(size > (size_t)(end - at))) {
			note_damage(c,
				    "has a record that runs past the page, whose rest is skipped");
			return out;
		}
		stamp += delta;
		at += size;
		if (SX_UNLIKELY(type == TYPE_PADDING))
			continue;

		const uint8_t *data = at - size;
		uint32_t id = size ? sx_load16(data, swap) : 0;

		if (SX_UNLIKELY(id >= class_count || !classes[id].cls ||
				size < classes[id].min_size))
			note_bad_record(c, id);
		else
			*out++ = (struct sx_event){ stamp,
						    classes[id].cls,
						    data,
						    instance,
						    size,
						    cpu,
						    sx_load32(data + COMMON_PID, swap),
						    -1 };
	}
	return out;
}

/* The gap is between the last event and this page's first, or its start if it has none. */
static struct sx_error *add_loss(struct cursor *c, uint64_t stamp, uint64_t events,
				 struct sx_batch *batch)
{
	int64_t end = sx_dat_time_convert(&c->dat->time, c->ring->cpu, stamp);
	int64_t begin = c->has_last ? SX_MIN(c->last_ts, end) : end;

	return sx_batch_add_loss(batch, c->dat->source, begin, c->ring->cpu,
				 (struct sx_loss){ events, 0, sx_wrap_sub(end, begin) });
}

static struct sx_error *read_page(struct cursor *c, struct sx_span bytes, struct sx_batch *batch)
{
	const struct sx_dat *dat = c->dat;
	struct sx_cursor page = { bytes.data, bytes.size, .swap = dat->swap };
	uint64_t stamp = sx_cursor_u64(&page);
	uint32_t commit = sx_cursor_uint(&page, dat->source->long_bytes);
	size_t size = commit & COMMIT_SIZE;

	/* The page in which a cut file ends, which has been reported, still has whole records. */
	c->is_quiet |= !c->ring->is_packed && bytes.size < c->ring->page_size;

	struct sx_span records = sx_cursor_span(&page, SX_MIN(size, sx_cursor_left(&page)));

	if (page.overrun || page.at - records.size + size > c->ring->page_size) {
		note_damage(c, "claims more data than the page holds, so the page is skipped");
		return NULL;
	}
	if (commit & COMMIT_MISSED)
		SX_TRY(add_loss(c, stamp,
				commit & COMMIT_MISSED_STORED ?
					sx_cursor_uint(&page, dat->source->long_bytes) :
					0,
				batch));
	SX_NEED(sx_vec_reserve(&batch->events, records.size / (4 + SX_DAT_COMMON_SIZE) + 1));

	struct sx_event *first = batch->events.items + batch->events.count;
	struct sx_event *end = dat->swap ? read_records(c, records, stamp, first, true) :
					   read_records(c, records, stamp, first, false);

	if (first == end)
		return NULL;
	if (!sx_dat_time_is_raw(&dat->time))
		for (struct sx_event *event = first; event < end; event++)
			event->ts = sx_dat_time_convert(&dat->time, event->cpu, event->ts);
	batch->events.count += end - first;
	c->last_ts = end[-1].ts;
	c->has_last = true;
	return NULL;
}

static struct sx_error *read_block(struct cursor *c, struct sx_batch *batch)
{
	const struct sx_dat_ring *ring = c->ring;
	struct sx_cursor file = sx_dat_at(c->dat, block_offset(c));
	struct sx_span pages;

	if (!ring->is_packed) {
		uint64_t left = ring->offset + ring->size - file.at;

		return read_page(c, sx_cursor_span(&file, SX_MIN(left, ring->page_size)), batch);
	}
	SX_TRY(sx_dat_unpack(c->dat, &file, &c->unpacker, &batch->arena, &pages));
	if (!pages.data)
		note_damage(c, "is corrupt, and is skipped");
	for (size_t at = 0; at < pages.size; at += ring->page_size)
		SX_TRY(read_page(c,
				 (struct sx_span){ pages.data + at,
						   SX_MIN(pages.size - at, ring->page_size) },
				 batch));
	return NULL;
}

struct sx_error *sx_dat_fill(void *cursor, struct sx_batch *batch)
{
	struct cursor *c = cursor;

	if (c->block < c->block_count)
		sx_file_release(&c->dat->source->file, &c->mark, block_offset(c));
	for (; c->block < c->block_count && batch->events.count < SX_BATCH_EVENTS * 3 / 4;
	     c->block++) {
		if (!batch->events.count)
			sx_arena_reset(&batch->arena);
		SX_TRY(read_block(c, batch));
	}
	return NULL;
}

/* Bisect for the last block with an event before @from. One without events counts as later. */
static struct sx_error *find_block(struct cursor *c, int64_t from)
{
	SX_AUTO(sx_batch_fini) struct sx_batch batch = {};
	size_t low = 0, high = c->block_count;

	c->is_quiet = true;
	while (high - low > 1) {
		bool is_before = false;

		c->block = low + (high - low) / 2;
		batch.events.count = 0;
		sx_arena_reset(&batch.arena);
		SX_TRY(read_block(c, &batch));
		sx_vec_each(event, &batch.events)
			is_before |= !event->cls->is_loss && event->ts < from;
		*(is_before ? &low : &high) = c->block;
	}
	c->block = low;
	c->is_quiet = c->has_last = false;
	return NULL;
}

struct sx_error *sx_dat_seek(struct sx_source *source, size_t stream, int64_t from, void **out)
{
	const struct sx_dat *dat = source->state;
	const struct sx_dat_ring *ring = &dat->rings.items[stream];
	struct cursor *c = SX_NEED(malloc(sizeof(*c)));

	*c = (struct cursor){ dat, ring,
			      .block_count = ring->is_packed ? ring->chunks.count :
							       (ring->size + ring->page_size - 1) /
								       ring->page_size };

	struct sx_error *error = from == INT64_MIN ? NULL : find_block(c, from);

	if (error) {
		sx_dat_stop(c);
		return error;
	}
	c->mark = c->block_count ? block_offset(c) : 0;
	*out = c;
	return NULL;
}

void sx_dat_stop(void *cursor)
{
	struct cursor *c = cursor;

	sx_file_drop(&c->dat->source->file, c->mark, c->ring->offset + c->ring->size);
	sx_dat_unpack_fini(&c->unpacker);
	free(c);
}
