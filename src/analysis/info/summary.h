/* The facts that `info` shows. */
#pragma once

#include "model/trace.h"

struct sx_summary {
	struct sx_trace *trace;
	uint64_t *counts; /* for each class */
	SX_VEC(struct sx_tally {
		const char *name;
		uint64_t count;
	}) tallies; /* for each name that occurs, the most frequent first */
	uint64_t events, gaps;
	struct sx_loss lost;
	int64_t begin, end;
	unsigned cpus;
};

uint64_t sx_summary_events(const struct sx_summary *summary, const struct sx_source *source);
/* The machine's CPUs, or as many as its streams show. */
unsigned sx_summary_cpus(const struct sx_source *source);

void sx_summary_text(const struct sx_summary *summary, struct sx_buf *out);
void sx_summary_json(const struct sx_summary *summary, struct sx_buf *out);
