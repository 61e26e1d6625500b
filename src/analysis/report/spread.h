/* A distribution of durations, in bounded memory. A zeroed one is empty. */
#pragma once

#include "base/error.h"
#include "base/vec.h"

enum {
	SX_SPREAD_EXACT = 65536, /* durations that one spread keeps; past that it has buckets */
	SX_SPREAD_BUDGET = 2 << 20, /* the same for all the spreads of a report together */
	SX_SPREAD_BINS = 64,
};

struct sx_spread {
	uint64_t count;
	int64_t total, min, max;
	int64_t max_begin; /* when the first of the longest began */
	SX_VEC(int64_t) samples; /* those that are not in @octaves */
	uint64_t **octaves; /* NULL, or buckets for each power of two that has occurred */
};

/* Make room for another sample. *@kept counts the room of all spreads. False: out of memory. */
bool sx_spread_make_room(struct sx_spread *spread, size_t *kept);

/* @ns is not negative. False: out of memory. */
SX_INLINE bool sx_spread_add(struct sx_spread *spread, int64_t begin, int64_t ns, size_t *kept)
{
	if (SX_UNLIKELY(spread->samples.count == spread->samples.capacity) &&
	    !sx_spread_make_room(spread, kept))
		return false;
	spread->samples.items[spread->samples.count++] = ns;
	if (SX_UNLIKELY(ns > spread->max || !spread->count)) {
		spread->max = ns;
		spread->max_begin = begin;
	}
	spread->min = spread->count++ ? SX_MIN(spread->min, ns) : ns;
	spread->total = sx_wrap_add(spread->total, ns);
	return true;
}

/* Add all of @other. False: out of memory. */
bool sx_spread_merge(struct sx_spread *spread, const struct sx_spread *other, size_t *kept);
void sx_spread_fini(struct sx_spread *spread);

/* Call this after the last addition, and before the next two. False: out of memory. */
bool sx_spread_settle(struct sx_spread *spread);
/* By nearest rank; 0 if it is empty. Exact without octaves, else within 1/256. */
int64_t sx_spread_percentile(struct sx_spread *spread, unsigned percent);
/* Bin 0 counts zeros, and each other bin N the durations from 2^(N-1) to 2^N - 1. */
void sx_spread_histogram(const struct sx_spread *spread, uint64_t bins[SX_SPREAD_BINS]);

static inline int64_t sx_spread_mean(const struct sx_spread *spread)
{
	return spread->count ? (int64_t)((uint64_t)spread->total / spread->count) : 0;
}

static inline uint64_t sx_spread_bin_start(unsigned bin)
{
	return bin ? 1ULL << (bin - 1) : 0;
}
