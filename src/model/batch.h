/* A run of one stream's events, in time order. */
#pragma once

#include "base/arena.h"
#include "base/vec.h"
#include "model/event.h"

/* A good size: large enough to hide a call, small enough to stay in the cache. */
enum { SX_BATCH_EVENTS = 512 };

/*
 * An event's bytes must live as long as its batch, which may outlast later fills and the cursor
 * itself: they are in a mapped file, in the source's arena, or in @arena.
 */
struct sx_batch {
	SX_VEC(struct sx_event)
	events; /* a fill starts with room for SX_BATCH_EVENTS, and may add more */
	struct sx_arena arena;
	bool may_block; /* the next fill may wait for a live input, so show these events first */
	bool has_losses;
	/* If not 0: babeltrace2 would keep these events back until then, on the source's clock. */
	int64_t held_until;
	struct sx_batch *next;
};

/* Append the source's "lost_events" event. */
struct sx_error *sx_batch_add_loss(struct sx_batch *batch, const struct sx_source *source,
				   int64_t ts, int32_t cpu, struct sx_loss loss);
void sx_batch_fini(struct sx_batch *batch);
