#include "analysis/report/spread.h"

/* Octaves 0 and 1 have a bucket for each value, and each later one has buckets twice as wide. */
enum { BUCKET_BITS = 7, BUCKETS = 1 << BUCKET_BITS, OCTAVES = 64 - BUCKET_BITS };

/* Fewer samples than this take less memory than their buckets would. */
enum { FEW_SAMPLES = 1024, FIRST_ROOM = 4 };

static unsigned width_bits(unsigned octave)
{
	return octave ? octave - 1 : 0;
}

static uint64_t bucket_start(unsigned octave, unsigned bucket)
{
	return (uint64_t)(bucket + (octave ? BUCKETS : 0)) << width_bits(octave);
}

static uint64_t *buckets_of(struct sx_spread *spread, unsigned octave)
{
	if (!spread->octaves && !(spread->octaves = calloc(OCTAVES, sizeof(*spread->octaves))))
		return NULL;
	if (!spread->octaves[octave])
		spread->octaves[octave] = calloc(BUCKETS, sizeof(**spread->octaves));
	return spread->octaves[octave];
}

static bool fold_samples(struct sx_spread *spread)
{
	sx_vec_each(ns, &spread->samples) {
		unsigned octave = 64 - BUCKET_BITS - __builtin_clzll(*ns | (BUCKETS - 1));
		uint64_t *buckets = buckets_of(spread, octave);

		if (!buckets)
			return false;
		buckets[(*ns >> width_bits(octave)) % BUCKETS]++;
	}
	spread->samples.count = 0;
	return true;
}

bool sx_spread_make_room(struct sx_spread *spread, size_t *kept)
{
	size_t had = spread->samples.capacity, wanted = had ? 2 * had : FIRST_ROOM;

	if (had >= FEW_SAMPLES &&
	    (spread->octaves || had >= SX_SPREAD_EXACT || *kept + had > SX_SPREAD_BUDGET)) {
		if (!fold_samples(spread))
			return false;
		wanted = FEW_SAMPLES;
	}

	int64_t *items = realloc(spread->samples.items, wanted * sizeof(*items));

	if (!items)
		return false;
	spread->samples.items = items;
	spread->samples.capacity = wanted;
	*kept += wanted - had;
	return true;
}

bool sx_spread_merge(struct sx_spread *spread, const struct sx_spread *other, size_t *kept)
{
	if (!other->count)
		return true;
	sx_vec_each(ns, &other->samples) {
		if (spread->samples.count == spread->samples.capacity &&
		    !sx_spread_make_room(spread, kept))
			return false;
		spread->samples.items[spread->samples.count++] = *ns;
	}
	for (unsigned octave = 0; other->octaves && octave < OCTAVES; octave++) {
		if (!other->octaves[octave])
			continue;

		uint64_t *buckets = buckets_of(spread, octave);

		if (!buckets)
			return false;
		for (unsigned i = 0; i < BUCKETS; i++)
			buckets[i] += other->octaves[octave][i];
	}
	if (!spread->count || other->max > spread->max ||
	    (other->max == spread->max && other->max_begin < spread->max_begin)) {
		spread->max = other->max;
		spread->max_begin = other->max_begin;
	}
	spread->min = spread->count ? SX_MIN(spread->min, other->min) : other->min;
	spread->total = sx_wrap_add(spread->total, other->total);
	spread->count += other->count;
	return true;
}

void sx_spread_fini(struct sx_spread *spread)
{
	for (unsigned octave = 0; spread->octaves && octave < OCTAVES; octave++)
		free(spread->octaves[octave]);
	free(spread->octaves);
	sx_vec_fini(&spread->samples);
}

bool sx_spread_settle(struct sx_spread *spread)
{
	return !spread->octaves || fold_samples(spread);
}

/* Move the values below @bound to the front, and return their number. This does not branch. */
static size_t partition(int64_t *values, size_t count, uint64_t bound)
{
	size_t below = 0;

	for (size_t i = 0; i < count; i++) {
		int64_t value = values[i];

		values[i] = values[below];
		values[below] = value;
		below += (uint64_t)value < bound;
	}
	return below;
}

/* The value that would be at @index if they were sorted. Quickselect. */
static int64_t select_value(int64_t *values, size_t count, size_t index)
{
	for (uint64_t seed = count;;) {
		seed = seed * 6364136223846793005 + 1442695040888963407;

		uint64_t pivot = values[(seed >> 33) % count];
		size_t done = partition(values, count, pivot);

		if (index < done) {
			count = done;
			continue;
		}
		done += partition(values + done, count - done, pivot + 1);
		if (index < done)
			return pivot;
		values += done;
		count -= done;
		index -= done;
	}
}

int64_t sx_spread_percentile(struct sx_spread *spread, unsigned percent)
{
	uint64_t rank = SX_MAX((spread->count * percent + 99) / 100, 1);

	if (!spread->octaves)
		return spread->count ?
			       select_value(spread->samples.items, spread->count, rank - 1) :
			       0;
	for (unsigned octave = 0; octave < OCTAVES; octave++) {
		for (unsigned i = 0; spread->octaves[octave] && i < BUCKETS; i++) {
			int64_t middle = bucket_start(octave, i) + (1ULL << width_bits(octave)) / 2;

			if (rank <= spread->octaves[octave][i])
				return SX_MAX(spread->min, SX_MIN(middle, spread->max));
			rank -= spread->octaves[octave][i];
		}
	}
	return spread->max;
}

static unsigned bin_of(uint64_t ns)
{
	return ns ? 64 - __builtin_clzll(ns) : 0;
}

void sx_spread_histogram(const struct sx_spread *spread, uint64_t bins[SX_SPREAD_BINS])
{
	memset(bins, 0, SX_SPREAD_BINS * sizeof(*bins));
	sx_vec_each(ns, &spread->samples)
		bins[bin_of(*ns)]++;
	for (unsigned octave = 0; spread->octaves && octave < OCTAVES; octave++)
		for (unsigned i = 0; spread->octaves[octave] && i < BUCKETS; i++)
			bins[bin_of(bucket_start(octave, i))] += spread->octaves[octave][i];
}
