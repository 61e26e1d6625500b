/*
 * The index. Records can only be found one from another, so each chunk but the first guesses
 * where its own start. A guess that the chunk before it refutes is walked again.
 */
#include "base/unpack.h"
#include "base/workers.h"
#include "model/trace.h"
#include "read/perf/chunk.h"

enum { CHUNK_SIZE = 2 << 20, WAVE = 64, GUESS_RANGE = 1 << 17 };

struct index {
	struct perf *perf;
	struct perf_chunk chunks[WAVE];
	SX_VEC(struct perf_loss) losses;
	bool is_mixed;

	/* The compressed records of a segment continue one zstd stream. */
	struct sx_spool spool;
	struct sx_unpacker *unpacker;
	bool is_unpacking_broken;
};

static void index_fini(struct index *index)
{
	for (size_t i = 0; i < WAVE; i++)
		sx_perf_chunk_fini(&index->chunks[i]);
	sx_vec_fini(&index->losses);
	sx_unpacker_closep(&index->unpacker);
	sx_spool_fini(&index->spool);
}

static struct sx_error *guess_and_walk(void *context, size_t number, unsigned worker)
{
	struct index *index = context;
	struct perf_chunk *chunk = &index->chunks[number];
	size_t limit = SX_MIN(chunk->begin + GUESS_RANGE, chunk->limit);

	if (number) {
		chunk->begin = sx_perf_find_record(index->perf,
						   &index->perf->segments.items[chunk->segment],
						   chunk->begin, limit, 1);
		if (chunk->begin == limit) {
			chunk->begin = SIZE_MAX;
			return NULL;
		}
	}
	return sx_perf_chunk_walk(index->perf, chunk);
}

static struct sx_error *unpack(struct index *index, const struct perf_segment *segment,
			       struct sx_span packed)
{
	if (index->is_unpacking_broken || segment->is_unpacked)
		return NULL;
	if (!index->unpacker)
		SX_TRY(sx_unpacker_open_spool(SX_PACKING_ZSTD, &index->spool, &index->unpacker));

	struct sx_error *error = sx_unpacker_feed(index->unpacker, packed);

	if (!error || sx_error_code(error) != SX_ERR_FORMAT)
		return error;
	sx_source_note(index->perf->source, SX_NOTE_DAMAGE,
		       "at byte %td: %s; the compressed records from there on are unusable",
		       packed.data - segment->file.data, sx_error_message(error));
	sx_error_free(error);
	index->is_unpacking_broken = true;
	return NULL;
}

static void report(struct perf *perf, const struct perf_chunk *chunk)
{
	const struct perf_segment *segment = &perf->segments.items[chunk->segment];

	if (chunk->fault)
		sx_source_note(perf->source, SX_NOTE_DAMAGE,
			       "at byte %zu%s%s%s, %s; %zu bytes were skipped", chunk->fault_at,
			       segment->is_unpacked ? " of the unpacked records" : "",
			       chunk->segment && perf->is_folder ? " of " : "",
			       chunk->segment && perf->is_folder ? segment->file.path : "",
			       chunk->fault, chunk->skipped);
	if (chunk->has_aux_data)
		sx_source_note(perf->source, SX_NOTE_REMARK,
			       "its hardware trace (Intel PT, CoreSight or SPE) is not decoded; "
			       "`perf inject --itrace` turns it into samples");
}

static struct sx_error *gather(struct index *index, const struct perf_chunk *chunk)
{
	struct perf *perf = index->perf;
	const struct perf_segment *segment = &perf->segments.items[chunk->segment];

	report(perf, chunk);
	index->is_mixed |= chunk->is_mixed;
	perf->late_losses += chunk->summed_losses;
	perf->switch_count += chunk->switch_count;
	SX_NEED(sx_vec_append(&perf->pieces, &chunk->pieces));
	SX_NEED(sx_vec_append(&perf->deferred, &chunk->deferred));
	SX_NEED(sx_vec_append(&index->losses, &chunk->losses));
	for (size_t i = 0; i < perf->events.count; i++) {
		struct perf_tally *all = &perf->events.items[i].tally, *some = &chunk->tallies[i];

		all->example = all->count ? all->example : some->example;
		all->count += some->count;
		all->shortfall = SX_MAX(all->shortfall, some->shortfall);
		all->has_periods |= some->has_periods;
	}
	sx_map_each(slot, &chunk->devices) {
		uint64_t *position = SX_NEED(sx_map_insert(&perf->devices, slot->key_plus_one - 1));

		*position = *position ?: slot->value;
	}
	for (size_t at = 0; at < chunk->task_records.size;) {
		const uint8_t *entry = (const uint8_t *)chunk->task_records.data + at;
		struct sx_cursor record = perf_body(entry + 8, perf->swap);

		SX_TRY(sx_perf_take_task_record(perf, record, sx_load64(entry, false)));
		at += 8 + record.size;
	}
	sx_vec_each(packed, &chunk->packed)
		SX_TRY(unpack(index, segment, *packed));
	if (chunk->packed.count)
		sx_file_drop(&segment->file, chunk->begin, chunk->end);
	return NULL;
}

/* Index up to WAVE chunks from *@at, and move it past them. */
static struct sx_error *index_wave(struct index *index, size_t segment, size_t *at)
{
	struct perf *perf = index->perf;
	size_t end = perf->segments.items[segment].end, count = 0;

	for (size_t begin = *at; count < WAVE && begin < end; begin = index->chunks[count++].limit)
		index->chunks[count] = (struct perf_chunk){
			segment, begin, begin + SX_MIN(end - begin, CHUNK_SIZE - begin % CHUNK_SIZE)
		};
	SX_TRY(sx_workers_run(perf->source->trace->jobs, count, guess_and_walk, index));
	for (struct perf_chunk *chunk = index->chunks; chunk < index->chunks + count; chunk++) {
		if (chunk->begin != *at) {
			size_t limit = chunk->limit;

			sx_perf_chunk_fini(chunk);
			*chunk = (struct perf_chunk){ segment, *at, limit };
			SX_TRY(sx_perf_chunk_walk(perf, chunk));
		}
		SX_TRY(gather(index, chunk));
		*at = chunk->end;
		sx_perf_chunk_fini(chunk);
	}
	return NULL;
}

static struct sx_error *index_segment(struct index *index, size_t number)
{
	struct perf *perf = index->perf;
	const struct perf_segment segment = perf->segments.items[number];

	for (size_t at = segment.begin, mark = 0; at < segment.end;) {
		SX_TRY(index_wave(index, number, &at));
		/* A chunk's last record can bring back pages that the next chunk gave up. */
		sx_file_release(&segment.file, &mark, at);
	}
	if (index->spool.size) {
		struct perf_segment *unpacked = SX_NEED(sx_vec_add(&perf->segments));

		SX_TRY(sx_spool_map(&index->spool, segment.file.path, &unpacked->file));
		unpacked->end = unpacked->file.size;
		unpacked->is_unpacked = true;
	}
	sx_unpacker_closep(&index->unpacker);
	sx_spool_fini(&index->spool);
	index->is_unpacking_broken = false;
	return NULL;
}

static int by_stream_and_time(const void *left, const void *right)
{
	const struct perf_piece *a = left, *b = right;

	return SX_CMP(a->cpu, b->cpu)		  ?:
		       SX_CMP(a->first, b->first) ?:
						    SX_CMP(a->position, b->position);
}

static int by_cookie(const void *left, const void *right)
{
	const struct perf_cookie *a = left, *b = right;

	return SX_CMP(a->cookie, b->cookie) ?: SX_CMP(a->position, b->position);
}

static struct sx_error *add_streams(struct index *index)
{
	struct perf *perf = index->perf;
	struct sx_source *source = perf->source;
	uint16_t stream_of[SX_MAX_CPUS + 1];

	if (index->is_mixed)
		sx_vec_each(piece, &perf->pieces)
			piece->cpu = -1;
	sx_vec_sort(&perf->pieces, by_stream_and_time);
	sx_vec_each(piece, &perf->pieces) {
		bool is_first = piece == perf->pieces.items || piece->cpu != piece[-1].cpu;

		if (is_first) {
			stream_of[piece->cpu + 1] = source->streams.count;
			SX_TRY(sx_source_add_stream(source, NULL, piece->cpu, 0));
			SX_NEED(sx_vec_add(&perf->stream_ends));
		}
		piece->reach = is_first ? piece->last : SX_MAX(piece->last, piece[-1].reach);
		source->streams.items[source->streams.count - 1].weight += piece->size;
		perf->stream_ends.items[source->streams.count - 1] = piece + 1 - perf->pieces.items;
	}
	sx_vec_each(loss, &index->losses) {
		struct sx_stream *stream =
			&source->streams.items[index->is_mixed ? 0 : stream_of[loss->cpu + 1]];

		stream->lost_events += loss->events;
		stream->gaps++;
		perf->late_losses -= SX_MIN(perf->late_losses, loss->events);
	}
	/* The kernel reports a loss only with the next sample, so the last ones are only in the
	 * sum. */
	if (perf->late_losses && source->streams.count) {
		source->streams.items->lost_events += perf->late_losses;
		source->streams.items->gaps++;
	}
	return NULL;
}

struct sx_error *sx_perf_index(struct perf *perf)
{
	SX_AUTO(index_fini) struct index index = { perf };

	for (size_t i = 0; i < perf->segments.count; i++)
		SX_TRY(index_segment(&index, i));
	sx_vec_sort(&perf->deferred, by_cookie);
	return add_streams(&index);
}
