#include "model/merge.h"

#include "base/workers.h"

/* A chunk ends early after so many fills, so that a narrow selection holds little memory. */
enum { MAX_FILLS = 96 };

#define ENDED 0x80000000U

struct sx_lane {
	const struct sx_event *at, *end;
	struct sx_batch *batch;
};

/* A lane's next batch, which another thread may fill while the merge goes on. */
struct sx_ahead {
	pthread_mutex_t lock; /* for the feed too */
	struct sx_batch *_Atomic batch;
	struct sx_error *error;
} __attribute__((aligned(64)));

struct sx_merge_key {
	int64_t ts;
	uint32_t lane; /* breaks ties; with ENDED, it loses to every event */
};

SX_INLINE bool is_before(struct sx_merge_key a, struct sx_merge_key b)
{
	return (a.ts < b.ts) | ((a.ts == b.ts) & (a.lane < b.lane));
}

static struct sx_merge_key key_of(const struct sx_merge *merge, uint32_t index)
{
	const struct sx_lane *lane = &merge->lanes[index];

	if (lane->at == lane->end)
		return (struct sx_merge_key){ INT64_MAX, index | ENDED };
	if (!merge->as_babeltrace || !lane->batch->held_until)
		return (struct sx_merge_key){ lane->at->ts, index };

	int64_t held = sx_wrap_add(lane->batch->held_until, lane->at->cls->source->shift);

	return (struct sx_merge_key){ SX_MAX(lane->at->ts, held), index };
}

/* Play the path from a lane to the root. The outcomes are random, so this avoids branches. */
SX_INLINE struct sx_merge_key replay(struct sx_merge_key *tree, size_t leaf,
				     struct sx_merge_key key)
{
	for (size_t node = leaf / 2; node; node /= 2) {
		struct sx_merge_key other = tree[node];
		int64_t swap = -(int64_t)is_before(other, key);
		int64_t ts = (other.ts ^ key.ts) & swap;
		uint32_t lane = (other.lane ^ key.lane) & swap;

		tree[node] = (struct sx_merge_key){ other.ts ^ ts, other.lane ^ lane };
		key = (struct sx_merge_key){ key.ts ^ ts, key.lane ^ lane };
	}
	return key;
}

static struct sx_merge_key play(struct sx_merge *merge, size_t node)
{
	if (node >= merge->lane_count)
		return key_of(merge, node - merge->lane_count);

	struct sx_merge_key a = play(merge, 2 * node), b = play(merge, 2 * node + 1);

	merge->tree[node] = is_before(a, b) ? b : a;
	return is_before(a, b) ? a : b;
}

/* Fill the lane's next batch, with its lock held. That takes the first of @spare, or a new one. */
static void fill_ahead(struct sx_merge *merge, size_t index, struct sx_batch **spare)
{
	struct sx_ahead *ahead = &merge->aheads[index];
	struct sx_batch *batch = *spare ?: calloc(1, sizeof(*batch));

	if (!batch)
		return;
	*spare = SX_MOVE(batch->next);
	ahead->error = sx_feed_fill(&merge->pass.feeds.items[index], batch);
	ahead->batch = batch;
}

bool sx_merge_help(struct sx_merge *merge, struct sx_batch **spent)
{
	for (size_t i = 0; *spent && i < merge->pass.feeds.count; i++) {
		struct sx_ahead *ahead = &merge->aheads[i];

		if (ahead->batch || pthread_mutex_trylock(&ahead->lock))
			continue;

		bool is_wanted = !ahead->batch;

		if (is_wanted)
			fill_ahead(merge, i, spent);
		pthread_mutex_unlock(&ahead->lock);
		if (is_wanted)
			return true;
	}
	return false;
}

static struct sx_error *refill(struct sx_merge *merge, size_t index, struct sx_batch **spent)
{
	struct sx_lane *lane = &merge->lanes[index];
	struct sx_ahead *ahead = &merge->aheads[index];

	/* While a helper fills this lane, there are others to fill. */
	for (int i = 0; pthread_mutex_trylock(&ahead->lock); i++) {
		if (i < SX_SPINS && !sx_merge_help(merge, &merge->spare))
			sx_relax();
		if (i == SX_SPINS) {
			pthread_mutex_lock(&ahead->lock);
			break;
		}
	}
	if (!ahead->batch)
		fill_ahead(merge, index, &merge->spare);

	struct sx_batch *batch = atomic_exchange(&ahead->batch, NULL);
	struct sx_error *error = SX_MOVE(ahead->error);

	pthread_mutex_unlock(&ahead->lock);
	if (lane->batch) {
		lane->batch->next = *spent;
		*spent = lane->batch;
	}
	*lane = (struct sx_lane){ .batch = SX_NEED(batch) };
	SX_TRY(error);
	if (batch->events.count)
		*lane = (struct sx_lane){ batch->events.items,
					  batch->events.items + batch->events.count, batch };
	else
		sx_merge_recycle(merge, &lane->batch);
	return NULL;
}

static int by_host_and_path(const void *left, const void *right)
{
	const struct sx_feed *a = left, *b = right;

	return strcmp(a->source->hostname ?: "", b->source->hostname ?: "") ?:
		       strcmp(a->source->path, b->source->path)				  ?:
		       SX_CMP(a->source->loss_class->index, b->source->loss_class->index) ?:
		       SX_CMP(a->stream, b->stream);
}

struct sx_error *sx_merge_init(struct sx_merge *merge, struct sx_trace *trace,
			       const struct sx_query *query)
{
	*merge = (struct sx_merge){ .as_babeltrace = query->as_babeltrace };
	SX_TRY(sx_pass_init(&merge->pass, trace, query));
	if (query->as_babeltrace)
		sx_vec_sort(&merge->pass.feeds, by_host_and_path);

	size_t count = SX_MAX(merge->pass.feeds.count, 1);

	merge->tree = SX_NEED(calloc(count, sizeof(*merge->tree)));
	merge->lanes = SX_NEED(calloc(count, sizeof(*merge->lanes)));
	merge->aheads =
		SX_NEED(aligned_alloc(_Alignof(struct sx_ahead), count * sizeof(*merge->aheads)));
	for (size_t i = 0; i < count; i++)
		merge->aheads[i] = (struct sx_ahead){ PTHREAD_MUTEX_INITIALIZER };
	merge->lane_count = count;
	merge->pass.is_merged = true;
	for (size_t i = 0; i < merge->pass.feeds.count; i++)
		SX_TRY(refill(merge, i, NULL));
	merge->tree[0] = play(merge, 1);
	return NULL;
}

struct sx_error *sx_merge_take(struct sx_merge *merge, const struct sx_event **events,
			       size_t capacity, size_t *count, struct sx_batch **spent)
{
	struct sx_merge_key *tree = merge->tree, winner = tree[0];
	struct sx_lane *lanes = merge->lanes;
	size_t taken = 0, fills = merge->pass.fills, leaves = merge->lane_count;
	struct sx_error *error = NULL;

	while (taken < capacity && !(winner.lane & ENDED)) {
		uint32_t index = winner.lane;
		struct sx_lane *lane = &lanes[index];

		if (SX_LIKELY(lane->at != lane->end))
			events[taken++] = lane->at++;
		if (SX_LIKELY(lane->at != lane->end)) {
			winner = replay(tree, leaves + index,
					(struct sx_merge_key){ lane->at->ts, index });
			continue;
		}
		/* The lane stays the winner, and the next call refills it. */
		if (taken && (lane->batch->may_block || merge->pass.fills - fills > MAX_FILLS))
			break;
		error = refill(merge, index, spent);
		if (error)
			break;
		winner = replay(tree, leaves + index, key_of(merge, index));
	}
	tree[0] = winner;
	*count = taken;
	return error;
}

void sx_merge_recycle(struct sx_merge *merge, struct sx_batch **spent)
{
	while (*spent) {
		struct sx_batch *batch = *spent;

		*spent = batch->next;
		batch->next = merge->spare;
		merge->spare = batch;
	}
}

void sx_merge_fini(struct sx_merge *merge)
{
	for (size_t i = 0; i < merge->lane_count; i++) {
		struct sx_batch *ahead = merge->aheads[i].batch;

		sx_merge_recycle(merge, &merge->lanes[i].batch);
		sx_merge_recycle(merge, &ahead);
		sx_error_free(merge->aheads[i].error);
	}
	while (merge->spare) {
		struct sx_batch *batch = merge->spare;

		merge->spare = batch->next;
		sx_batch_fini(batch);
		free(batch);
	}
	free(merge->aheads);
	free(merge->lanes);
	free(merge->tree);
	sx_pass_fini(&merge->pass);
}
