#include "read/perf/chunk.h"

#include "read/perf/sample.h"

enum { CONVINCING_RUN = 6, MAX_PIECES = 2048, MAX_PIECE_SIZE = 1 << 20, PREFETCH = 2048 };
enum { MAX_DEVICES = 1 << 12 };

/* Whether some good records follow each other from @at, or reach the very end. */
static bool starts_run(const struct perf *perf, const struct perf_segment *segment, size_t at)
{
	for (int i = 0; i < CONVINCING_RUN && at != segment->end; i++) {
		const uint8_t *record = segment->file.data + at;
		size_t left = segment->end - at;
		uint64_t size = left < PERF_HEADER_SIZE ? 0 : sx_perf_extent(perf, record, left);

		if (!size || size > left)
			return false;

		uint32_t type = perf_type(record, perf->swap);

		if ((type < PERF_ATTR && size % 8) ||
		    (type == PERF_SAMPLE && !perf_sample_event(perf, record, size, perf->swap)))
			return false;
		at += size;
	}
	return true;
}

size_t sx_perf_find_record(const struct perf *perf, const struct perf_segment *segment, size_t from,
			   size_t limit, unsigned step)
{
	while (from < limit && !starts_run(perf, segment, from))
		from += step;
	return SX_MIN(from, limit);
}

/* The piece that the walk is adding to. */
struct run {
	size_t begin, end;
	int64_t first, last;
	uint32_t count;
	int32_t cpu;
	bool is_unsorted;
};

static bool end_run(struct perf_chunk *chunk, struct run run)
{
	chunk->is_mixed |= chunk->pieces.count >= MAX_PIECES;
	return !run.count ||
	       sx_vec_push(&chunk->pieces,
			   (struct perf_piece){ PERF_POSITION(chunk->segment, run.begin), run.first,
						run.last, .size = run.end - run.begin, run.cpu,
						!run.is_unsorted });
}

SX_INLINE bool add_to_run(struct perf_chunk *chunk, struct run *run, size_t at, uint32_t size,
			  struct perf_stamp stamp)
{
	if (SX_UNLIKELY((stamp.cpu != run->cpu && !chunk->is_mixed) ||
			run->count % SX_BATCH_EVENTS == 0 || at - run->begin > MAX_PIECE_SIZE)) {
		if (!end_run(chunk, *run))
			return false;
		*run = (struct run){ at, .first = stamp.ts, stamp.ts, .cpu = stamp.cpu };
	}
	if (SX_UNLIKELY(stamp.ts < run->last)) {
		run->is_unsorted = true;
		run->first = SX_MIN(run->first, stamp.ts);
	} else {
		run->last = stamp.ts;
	}
	run->end = at + size;
	run->count++;
	return true;
}

/* Devices are only named for the user's ease, so running out of room for them is no error. */
static void note_device(struct perf_chunk *chunk, uint64_t key, size_t at)
{
	uint64_t *position =
		chunk->devices.count < MAX_DEVICES ? sx_map_insert(&chunk->devices, key) : NULL;

	if (position && !*position)
		*position = PERF_POSITION(chunk->segment, at) + 1;
}

/* Count a sample, unless it is damaged. */
SX_INLINE const struct perf_event *tally(const struct perf *perf, struct perf_lookup lookup,
					 struct perf_chunk *chunk, const uint8_t *record, size_t at,
					 uint32_t size, bool swap)
{
	const struct perf_event *event = perf_look_up(perf, lookup, record, size, swap);

	if (SX_UNLIKELY(!event))
		return NULL;

	struct perf_tally *t = &chunk->tallies[event->index];

	if (event->is_tracepoint) {
		struct sx_span raw = perf_sample_raw(event, record, size, swap);

		if (SX_UNLIKELY(!raw.data))
			return NULL;
		t->shortfall = SX_MAX(t->shortfall, ~(uint32_t)raw.size);
		if (SX_UNLIKELY(event->device_at) && event->device_at + 4 <= raw.size)
			note_device(chunk,
				    (uint64_t)event->index << 32 |
					    sx_load32(raw.data + event->device_at, swap),
				    at);
	}
	t->has_periods |= event->period_at && sx_load64(record + event->period_at, swap) != 1;
	t->example = PERF_POSITION(chunk->segment, at);
	t->count++;
	return event;
}

static struct sx_error *note_record(const struct perf *perf, struct perf_chunk *chunk,
				    const uint8_t *record, size_t at, int64_t ts)
{
	struct sx_cursor c = perf_body(record, perf->swap);

	switch (perf_type(record, perf->swap)) {
	case PERF_MMAP:
	case PERF_MMAP2:
	case PERF_COMM:
	case PERF_FORK:
	case PERF_EXIT:
	case PERF_BUILD_ID:
		sx_buf_put(&chunk->task_records, &ts, sizeof(ts));
		sx_buf_put(&chunk->task_records, record, c.size);
		SX_NEED(!chunk->task_records.failed);
		break;
	case PERF_CALLCHAIN_DEFERRED:
		SX_NEED(sx_vec_push(&chunk->deferred,
				    (struct perf_cookie){ sx_cursor_u64(&c),
							  PERF_POSITION(chunk->segment, at) }));
		break;
	case PERF_COMPRESSED:
		SX_NEED(sx_vec_push(&chunk->packed, sx_cursor_span(&c, sx_cursor_left(&c))));
		break;
	case PERF_COMPRESSED2:
		SX_NEED(sx_vec_push(&chunk->packed, sx_cursor_span(&c, sx_cursor_u64(&c))));
		break;
	case PERF_LOST_SAMPLES:
		if (!(perf_misc(record, perf->swap) & PERF_LOST_IS_FILTERED))
			chunk->summed_losses += sx_cursor_u64(&c);
		break;
	case PERF_AUXTRACE:
		chunk->has_aux_data = true;
		break;
	}
	return NULL;
}

/* Step over damage at *@at, to where records start again. */
static void skip(const struct perf *perf, struct perf_chunk *chunk, size_t *at, const char *fault)
{
	const struct perf_segment *segment = &perf->segments.items[chunk->segment];
	size_t next = sx_perf_find_record(perf, segment, *at + 1, segment->end, 1);

	if (!chunk->fault) {
		chunk->fault = fault;
		chunk->fault_at = *at;
	}
	chunk->skipped += next - *at;
	*at = next;
}

/* Anything at *@at but a good sample. */
static struct sx_error *take_other(const struct perf *perf, struct perf_chunk *chunk,
				   struct run *run, size_t *at)
{
	const struct perf_segment *segment = &perf->segments.items[chunk->segment];
	const uint8_t *record = segment->file.data + *at;
	size_t left = segment->end - *at;
	uint64_t size = left < PERF_HEADER_SIZE ? UINT64_MAX : sx_perf_extent(perf, record, left),
		 lost;
	struct perf_stamp stamp;
	int64_t ts = run->count ? run->last : SX_ALWAYS;

	if (!size || size > left || size != perf_size(record, perf->swap) ||
	    perf_type(record, perf->swap) == PERF_SAMPLE) {
		/* A cursor steps through a piece by the sizes in the headers alone. */
		SX_NEED(end_run(chunk, *run));
		*run = (struct run){};
	}
	if (!size || size > left) {
		skip(perf, chunk, at, size ? "a record runs past the end" : "no record starts");
		return NULL;
	}
	if (perf_type(record, perf->swap) == PERF_SAMPLE) {
		skip(perf, chunk, at, "a sample fits none of the recorded events");
		return NULL;
	}
	if (sx_perf_is_side_event(perf, record, &stamp, &lost)) {
		SX_NEED(add_to_run(chunk, run, *at, size, stamp));
		SX_NEED(!lost ||
			sx_vec_push(&chunk->losses, (struct perf_loss){ lost, stamp.cpu }));
		chunk->switch_count += !lost;
	} else {
		SX_TRY(note_record(perf, chunk, record, *at, ts));
	}
	*at += size;
	return NULL;
}

SX_INLINE struct sx_error *walk(const struct perf *perf, struct perf_chunk *chunk, bool swap)
{
	const struct perf_segment *segment = &perf->segments.items[chunk->segment];
	const uint8_t *data = segment->file.data;
	const size_t end = segment->end, limit = chunk->limit;
	const struct perf_lookup lookup = perf->lookup;
	struct run run = {};
	size_t at = chunk->begin;

	while (at < limit) {
		const uint8_t *record = data + at;

		__builtin_prefetch(record + PREFETCH);
		__builtin_prefetch(record + PREFETCH + 64);
		if (SX_LIKELY(end - at >= PERF_HEADER_SIZE &&
			      perf_type(record, swap) == PERF_SAMPLE)) {
			uint32_t size = perf_size(record, swap);
			const struct perf_event *event =
				size <= end - at ?
					tally(perf, lookup, chunk, record, at, size, swap) :
					NULL;

			if (SX_LIKELY(event)) {
				SX_NEED(add_to_run(chunk, &run, at, size,
						   perf_sample_stamp(event, record, swap)));
				at += size;
				continue;
			}
		}

		/* Copies, so that the originals can stay in registers. */
		struct run other_run = run;
		size_t other_at = at;

		SX_TRY(take_other(perf, chunk, &other_run, &other_at));
		run = other_run;
		at = other_at;
	}
	chunk->end = at;
	SX_NEED(end_run(chunk, run));
	sx_file_drop(&segment->file, chunk->begin, at);
	return NULL;
}

struct sx_error *sx_perf_chunk_walk(const struct perf *perf, struct perf_chunk *chunk)
{
	chunk->tallies = SX_NEED(calloc(perf->events.count, sizeof(*chunk->tallies)));
	return perf->swap ? walk(perf, chunk, true) : walk(perf, chunk, false);
}

void sx_perf_chunk_fini(struct perf_chunk *chunk)
{
	sx_vec_fini(&chunk->pieces);
	free(chunk->tallies);
	sx_map_fini(&chunk->devices);
	sx_buf_fini(&chunk->task_records);
	sx_vec_fini(&chunk->losses);
	sx_vec_fini(&chunk->deferred);
	sx_vec_fini(&chunk->packed);
	*chunk = (struct perf_chunk){};
}
