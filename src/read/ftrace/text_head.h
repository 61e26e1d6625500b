/* The columns before an event's name, in every dialect. */
#pragma once

#include "read/ftrace/text_scan.h"

struct sx_text_head {
	int64_t ts;
	int32_t cpu, tid, pid; /* -1: not given */
	uint8_t flags, preempt_count; /* as in a record's common fields */
	bool has_flags, is_perf, is_latency;
	bool is_graph; /* @rest is a line of the call tree, with no event name */
	struct sx_text comm; /* the first thing in the line that is kept */
	struct sx_text rest;
};

/* False: @line is no event. */
bool sx_text_parse_head(struct sx_text line, struct sx_text_head *out);
