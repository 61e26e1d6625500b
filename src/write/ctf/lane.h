/* One stream file and its index: the events of one CPU and stream class, in packets. */
#pragma once

#include "write/ctf/output.h"

struct ctf_lane {
	struct sx_buf bytes; /* whole packets that are not written yet, then the open one */
	size_t limit; /* at which size the open packet ends and they are written */
	int64_t last; /* the time of the latest event, or the open packet's start */
	int32_t cpu; /* -1: unknown */
	uint32_t group;
	bool is_in_gap; /* the open packet is an empty one that reports a loss */
	int64_t gap_end; /* at the latest */

	struct ctf_output *output;
	char name[96];
	uint64_t instance, sequence, discarded;
	uint64_t written; /* bytes in the file */
	size_t start; /* of the open packet */
	int64_t begin; /* of the open packet */
	struct sx_buf index;
};

/* Set the output, name, instance, CPU, group and limit, and zero the rest. */
void sx_ctf_lane_start(struct ctf_lane *lane);
/* End the open packet at @ts, and open the next. */
struct sx_error *sx_ctf_lane_turn(struct ctf_lane *lane, int64_t ts);
struct sx_error *sx_ctf_lane_lose(struct ctf_lane *lane, int64_t ts, const struct sx_loss *loss);
struct sx_error *sx_ctf_lane_end_gap(struct ctf_lane *lane, int64_t ts);
struct sx_error *sx_ctf_lane_finish(struct ctf_lane *lane);
void sx_ctf_lane_fini(struct ctf_lane *lane);

/* Add to a file of the output, which is not kept open: there can be thousands. */
struct sx_error *sx_ctf_append_file(const struct ctf_output *output, const char *name,
				    struct sx_buf *bytes);
