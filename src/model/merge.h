/* The feeds of a pass, merged in time order by a tournament. */
#pragma once

#include "model/scan.h"

struct sx_merge {
	struct sx_pass pass;
	struct sx_lane *lanes;
	struct sx_ahead *aheads; /* one for each lane */
	struct sx_merge_key *tree; /* [0] is the winner; each other node holds its match's loser */
	size_t lane_count;
	struct sx_batch *spare;
	bool as_babeltrace;
};

/* Also needs sx_merge_fini() after a failure. */
struct sx_error *sx_merge_init(struct sx_merge *merge, struct sx_trace *trace,
			       const struct sx_query *query);
/*
 * Take up to @capacity events; none means the end. Batches that this call used up are added to
 * *@spent. Recycle them once these events, and all earlier ones, are no longer needed.
 */
struct sx_error *sx_merge_take(struct sx_merge *merge, const struct sx_event **events,
			       size_t capacity, size_t *count, struct sx_batch **spent);
void sx_merge_recycle(struct sx_merge *merge, struct sx_batch **spent);
/*
 * Fill one lane's next batch, using one of *@spent that is no longer needed. Any thread may call
 * this while another takes, unless a source is live. False: there was nothing to do.
 */
bool sx_merge_help(struct sx_merge *merge, struct sx_batch **spent);
void sx_merge_fini(struct sx_merge *merge);
