#include "read/ftrace/dat_time.h"

static int by_time(const void *left, const void *right)
{
	const struct sx_dat_sample *a = left, *b = right;

	return SX_CMP(a->time, b->time);
}

static struct sx_error *read_samples(struct sx_dat_samples *samples, struct sx_cursor *c)
{
	uint64_t count = sx_cursor_u32(c);
	struct sx_cursor times = sx_cursor_sub(c, 8 * count), offsets = sx_cursor_sub(c, 8 * count),
			 scales = sx_cursor_sub(c, 8 * count);

	while (!c->overrun && count--) {
		struct sx_dat_sample *sample = SX_NEED(sx_vec_add(&samples->list));

		sample->time = sx_cursor_u64(&times);
		sample->offset = sx_cursor_u64(&offsets);
		sample->scale = sx_cursor_u64(&scales);
	}
	return NULL;
}

struct sx_error *sx_dat_time_read_guest(struct sx_dat_time *time, struct sx_cursor *c)
{
	sx_cursor_u64(c); /* the host's trace id */
	time->interpolates = sx_cursor_u32(c) & 1;
	for (uint32_t cpus = sx_cursor_u32(c); cpus && !c->overrun; cpus--)
		SX_TRY(read_samples(SX_NEED(sx_vec_add(&time->guest)), c));

	bool has_shifts = sx_cursor_left(c); /* since trace-cmd 3.0 */

	sx_vec_each(samples, &time->guest) {
		sx_vec_each(sample, &samples->list)
			sample->scale_shift = has_shifts ? sx_cursor_u64(c) % 64 : 0;
		sx_vec_sort(&samples->list, by_time);
	}
	return NULL;
}

/* (@a * @b) >> @shift, with the product kept to 128 bits, also on a 32-bit host. */
static uint64_t scale(uint64_t a, uint64_t b, unsigned shift)
{
	uint64_t a_low = (uint32_t)a, a_high = a >> 32, b_low = (uint32_t)b, b_high = b >> 32;
	uint64_t cross = a_high * b_low + (a_low * b_low >> 32);
	uint64_t carry = (a_low * b_high + (uint32_t)cross) >> 32;
	uint64_t high = a_high * b_high + (cross >> 32) + carry;

	return shift ? high << (64 - shift) | a * b >> shift : a * b;
}

static uint64_t to_host(const struct sx_dat_samples *samples, bool interpolates, uint64_t stamp)
{
	const struct sx_dat_sample *low = samples->list.items;

	if (samples->list.count < 2)
		return stamp + (low ? low->offset : 0);
	/* The last sample only ends a span, so times outside the samples use the nearest span. */
	for (size_t count = samples->list.count - 1; count > 1; count -= count / 2)
		low += low[count / 2].time <= (int64_t)stamp ? count / 2 : 0;

	int64_t span = sx_wrap_sub(low[1].time, low->time), drift = 0;

	if (interpolates && span > 0)
		drift = (int64_t)((stamp - low->time) * sx_wrap_sub(low[1].offset, low->offset) +
				  span / 2) /
			span;
	return scale(stamp, low->scale, low->scale_shift) + low->offset + drift;
}

int64_t sx_dat_time_convert(const struct sx_dat_time *time, int32_t cpu, uint64_t stamp)
{
	if ((size_t)cpu < time->guest.count)
		stamp = to_host(&time->guest.items[cpu], time->interpolates, stamp);
	if (time->tsc_multiplier)
		stamp = scale(stamp, time->tsc_multiplier, time->tsc_shift % 64);
	return stamp + time->offset;
}

void sx_dat_time_fini(struct sx_dat_time *time)
{
	sx_vec_each(samples, &time->guest)
		sx_vec_fini(&samples->list);
	sx_vec_fini(&time->guest);
}
