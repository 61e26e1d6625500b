/* Walking one stretch of a segment, which any thread may do without knowing the others. */
#pragma once

#include "read/perf/perf.h"

struct perf_chunk {
	size_t segment;
	size_t begin, limit; /* it takes the records that start in between */

	size_t end; /* where the next record starts */
	SX_VEC(struct perf_piece) pieces;
	bool is_mixed; /* the CPUs change too often for a piece to hold only one */
	struct perf_tally *tallies; /* for each event */
	struct sx_buf task_records; /* each after the time of the last sample before it */
	SX_VEC(struct perf_loss) losses;
	SX_VEC(struct perf_cookie) deferred;
	SX_VEC(struct sx_span) packed; /* the payloads of compressed records */
	struct sx_map devices; /* as in struct perf */
	uint64_t switch_count;
	uint64_t summed_losses; /* what perf found at its end that the kernel had lost in all */
	bool has_aux_data;

	const char *fault; /* the first damage, at @fault_at; NULL: none */
	size_t fault_at, skipped;
};

struct perf_loss {
	uint64_t events;
	int32_t cpu;
};

/* The first place from @from on where records seem to start, or @limit. */
size_t sx_perf_find_record(const struct perf *perf, const struct perf_segment *segment, size_t from,
			   size_t limit, unsigned step);
/* Set the first three members, and zero the rest. */
struct sx_error *sx_perf_chunk_walk(const struct perf *perf, struct perf_chunk *chunk);
void sx_perf_chunk_fini(struct perf_chunk *chunk);
