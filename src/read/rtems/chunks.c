/* Nothing says how long a chunk is, so one walk finds them all. Their table goes to a spool. */
#include <inttypes.h>

#include "base/spool.h"
#include "read/rtems/rtems.h"

/* Longer runs are split, which lets their pages be given back on the way. */
enum { MAX_CHUNK = 1 << 18 };

struct splitter {
	struct sx_rtems *rtems;
	struct sx_spool table;
	struct sx_buf blocks[SX_RTEMS_MAX_CPUS]; /* that are not full yet */
	struct sx_rtems_sent next; /* the chunk that the framing so far describes */
	uint32_t tail;
	bool has_head;
	/* Version 9: each CPU's last chunk waits for the next, which tells what became of it. */
	struct sx_rtems_sent held[SX_RTEMS_MAX_CPUS];
	uint32_t head;
	uint64_t unsure;
};

static struct sx_error *append(struct splitter *s, const struct sx_rtems_chunk *chunk)
{
	struct sx_buf *block = &s->blocks[chunk->cpu];

	sx_buf_put(block, chunk, sizeof(*chunk));
	SX_NEED(!block->failed);
	if (block->size < SX_RTEMS_BLOCK)
		return NULL;
	block->size = 0;
	return sx_spool_write(&s->table, block->data, SX_RTEMS_BLOCK);
}

static struct sx_error *put(struct splitter *s, const struct sx_rtems_chunk *chunk)
{
	return chunk->count || chunk->lost ? append(s, chunk) : NULL;
}

static void drop_overwritten(struct splitter *s, struct sx_rtems_sent *held)
{
	struct sx_rtems *rtems = s->rtems;
	uint32_t count = sx_rtems_overwritten(rtems, held, &s->next, s->head, &s->unsure);

	held->chunk.count -= count;
	held->chunk.lost += count;
	for (; count; count--, held->chunk.offset += rtems->item_size)
		rtems->counts[sx_rtems_word(rtems, rtems->source->file.data + held->chunk.offset) %
			      SX_RTEMS_EVENTS]--;
}

static struct sx_error *add_chunk(struct splitter *s)
{
	struct sx_rtems_sent *held = &s->held[s->next.chunk.cpu];

	if (s->has_head && held->chunk.count)
		drop_overwritten(s, held);
	SX_TRY(put(s, &held->chunk));
	*held = s->next;
	s->next.first += s->next.chunk.count;
	s->next.chunk.lost = 0;
	s->has_head = false;
	return NULL;
}

/* Count the items from @at on, and return the first that is framing or starts another stream. */
static const uint8_t *count_items(struct sx_rtems *rtems, const uint8_t *at, const uint8_t *end)
{
	const uint32_t format = sx_load32(rtems->source->file.data, false);
	const unsigned item_size = rtems->item_size;
	const bool swap = rtems->swap;

	for (; at < end; at += item_size) {
		uint32_t word = sx_load32(at, swap), event = word % SX_RTEMS_EVENTS;

		if (SX_UNLIKELY(rtems->traits[event] & SX_RTEMS_FRAMING) ||
		    (SX_UNLIKELY(word == format) &&
		     !memcmp(at, rtems->source->file.data, SX_RTEMS_PREAMBLE)))
			break;
		rtems->counts[event]++;
	}
	return at;
}

/* Of a ring that has overflowed, all but one item are sent. */
static void take_head(struct splitter *s, uint32_t head)
{
	uint32_t made = head - s->tail, kept = SX_MIN(made, s->rtems->ring_size - 1);

	s->next.chunk.lost += made - kept;
	s->next.first = head - kept;
	s->head = head;
	s->has_head = true;
}

/* The error says why the stream ends here. */
static struct sx_error *take_framing(struct splitter *s, size_t offset)
{
	const struct sx_rtems *rtems = s->rtems;
	const uint8_t *item = rtems->source->file.data + offset;
	unsigned traits = sx_rtems_traits(rtems, item);
	uint64_t data = sx_rtems_data(rtems, item);

	if (!(traits & SX_RTEMS_FRAMING))
		return sx_error_new(SX_ERR_FORMAT, "another record stream starts at byte %zu",
				    offset);
	if (traits & SX_RTEMS_PROCESSOR && data >= rtems->source->cpu_count)
		return sx_error_new(SX_ERR_FORMAT,
				    "the item at byte %zu names CPU %" PRIu64
				    ", but the target's last is %u",
				    offset, data, rtems->source->cpu_count - 1);
	if (traits & SX_RTEMS_PROCESSOR)
		s->next.chunk.cpu = data;
	else if (traits & SX_RTEMS_OVERFLOW)
		s->next.chunk.lost += (uint32_t)data;
	else if (traits & SX_RTEMS_TAIL)
		s->tail = data;
	else
		take_head(s, data);
	return NULL;
}

static struct sx_error *split(struct splitter *s, size_t end)
{
	struct sx_rtems *rtems = s->rtems;
	struct sx_source *source = rtems->source;
	const uint8_t *data = source->file.data;

	for (size_t at = rtems->body, mark = 0; at < end;) {
		size_t limit = at + SX_MIN(end - at, MAX_CHUNK * rtems->item_size);
		size_t stop = count_items(rtems, data + at, data + limit) - data;

		s->next.chunk.offset = at;
		s->next.chunk.count = (stop - at) / rtems->item_size;
		if (s->next.chunk.count || s->next.chunk.lost)
			SX_TRY(add_chunk(s));
		sx_file_release(&source->file, &mark, at);
		at = stop;
		if (stop == limit)
			continue;

		SX_AUTO(sx_error_freep) struct sx_error *error = take_framing(s, at);

		if (error && at == rtems->body)
			return SX_MOVE(error);
		if (error) {
			sx_source_note(source, SX_NOTE_DAMAGE, "%s; the rest is skipped",
				       sx_error_message(error));
			break;
		}
		at += rtems->item_size;
	}
	s->next.chunk.count = 0;
	return add_chunk(s);
}

static struct sx_error *finish(struct splitter *s)
{
	struct sx_source *source = s->rtems->source;

	for (unsigned cpu = 0; cpu < source->cpu_count; cpu++) {
		SX_TRY(put(s, &s->held[cpu].chunk));
		while (s->blocks[cpu].size)
			SX_TRY(append(s, &(struct sx_rtems_chunk){ .cpu = cpu }));
	}
	if (s->unsure)
		sx_source_note(source, SX_NOTE_REMARK,
			       "the target may have overwritten up to %" PRIu64
			       " items while it sent them, which RTEMS 5 does not report",
			       s->unsure);
	return sx_spool_map(&s->table, source->path, &s->rtems->chunks);
}

struct sx_error *sx_rtems_find_chunks(struct sx_rtems *rtems, bool was_stopped)
{
	const struct sx_file *file = &rtems->source->file;
	size_t end = file->size - (file->size - rtems->body) % rtems->item_size;
	struct splitter s = { rtems };
	struct sx_error *error = split(&s, end) ?: finish(&s);

	for (size_t cpu = 0; cpu < SX_RTEMS_MAX_CPUS; cpu++)
		sx_buf_fini(&s.blocks[cpu]);
	sx_spool_fini(&s.table);
	sx_file_drop(file, 0, file->size);
	if (end < file->size && !was_stopped)
		sx_source_note(rtems->source, SX_NOTE_DAMAGE,
			       "the record stream ends inside the item at byte %zu", end);
	return error;
}
