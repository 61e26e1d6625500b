/*
 * scale-perf IN OUT TIMES CPUS THREADS: a larger perf.data for the benchmark.
 *
 * The samples are repeated TIMES over. Time is cut into slices, and each slice moves to one of
 * CPUS sets of CPUs and one of THREADS sets of thread ids. IN is a plain file in host order.
 */
#include <stdio.h>

#include "model/trace.h"
#include "read/perf/sample.h"

enum { DATA_SIZE_AT = 48, FEATURES_AT = 72, FEATURE_WORDS = 4, THREAD_STRIDE = 2048 };

struct scale {
	const struct perf *perf;
	int64_t begin, length;
	unsigned times, cpus, threads;
};

static void move_id(uint8_t *at, uint32_t by)
{
	if ((int32_t)sx_load32(at, false) > 0)
		sx_store32(at, sx_load32(at, false) + by);
}

static void move_sample(const struct scale *s, uint8_t *record, size_t size, unsigned round)
{
	const struct perf_event *event = perf_sample_event(s->perf, record, size, false);
	struct perf_stamp stamp = perf_sample_stamp(event, record, false);
	uint64_t slice = (stamp.ts - s->begin) * SX_MAX(s->cpus, s->threads) / s->length;
	uint32_t by = slice % s->threads * THREAD_STRIDE;
	uint8_t *raw = (uint8_t *)perf_sample_raw(event, record, size, false).data;

	sx_store64(record + event->time_at, stamp.ts + round * s->length);
	sx_store32(record + event->cpu_at,
		   stamp.cpu + slice % s->cpus * s->perf->source->cpu_count);
	move_id(record + event->tid_at, by);
	move_id(record + event->tid_at + 4, by);
	for (size_t i = 0; by && raw && i < event->cls->field_count; i++) {
		const struct sx_field *field = &event->cls->fields[i];

		if (field->access.load == SX_LOAD_S32 && strstr(field->name, "pid"))
			move_id(raw + field->access.offset, by);
	}
}

static void put_records(const struct scale *s, FILE *out, unsigned round)
{
	const struct perf_segment *segment = s->perf->segments.items;
	static uint8_t record[1 << 16];

	for (size_t at = segment->begin, size; at < segment->end; at += size) {
		size = perf_size(segment->file.data + at, false);
		memcpy(record, segment->file.data + at, size);
		if (perf_type(record, false) == PERF_SAMPLE)
			move_sample(s, record, size, round);
		else if (round && perf_type(record, false) != PERF_FINISHED_ROUND)
			continue;
		fwrite(record, 1, size, out);
	}
}

/* A table of the features' places follows the data, and moves with it. */
static void put_file(const struct scale *s, FILE *out)
{
	const struct perf_segment *segment = s->perf->segments.items;
	const uint8_t *data = segment->file.data;
	size_t at = segment->end, features = 0;

	fwrite(data, 1, segment->begin, out);
	for (unsigned round = 0; round < s->times; round++)
		put_records(s, out, round);

	uint64_t size = ftello(out) - segment->begin;

	for (size_t i = 0; i < FEATURE_WORDS; i++)
		features += __builtin_popcountll(sx_load64(data + FEATURES_AT + 8 * i, false));
	for (; features--; at += 16) {
		uint64_t place[] = { sx_load64(data + at, false) + segment->begin + size -
					     segment->end,
				     sx_load64(data + at + 8, false) };

		fwrite(place, sizeof(place), 1, out);
	}
	fwrite(data + at, 1, segment->file.size - at, out);
	fseeko(out, DATA_SIZE_AT, SEEK_SET);
	fwrite(&size, sizeof(size), 1, out);
}

int main(int argc, char **argv)
{
	struct sx_trace *trace;
	int64_t begin, end;
	FILE *out;

	if (argc != 6 || sx_trace_open(argv[1], &trace) || sx_trace_range(trace, &begin, &end) ||
	    !(out = fopen(argv[2], "w"))) {
		fputs("usage: scale-perf IN OUT TIMES CPUS THREADS\n", stderr);
		return 1;
	}
	put_file(&(struct scale){ trace->sources.items[0]->state, begin, end - begin + 1,
				  atoi(argv[3]), atoi(argv[4]), atoi(argv[5]) },
		 out);
	sx_trace_close(trace);
	return ferror(out) || fclose(out);
}
