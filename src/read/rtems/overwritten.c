/*
 * RTEMS 5 sends straight from the live ring. If the CPU goes round the ring meanwhile, the oldest
 * items of a chunk arrive as items from one lap later.
 */
#include "read/rtems/rtems.h"

static const uint8_t *item_of(const struct sx_rtems *rtems, const struct sx_rtems_sent *sent,
			      uint32_t index)
{
	return rtems->source->file.data + sent->chunk.offset + (size_t)index * rtems->item_size;
}

/* The index of the last uptime that is earlier than the one before it, or 0. */
static uint32_t last_step_back(const struct sx_rtems *rtems, const struct sx_rtems_sent *sent,
			       uint32_t suspects)
{
	uint64_t before = 0;
	uint32_t found = 0;

	for (uint32_t i = 0; i + 1 < sent->chunk.count; i++) {
		const uint8_t *low = item_of(rtems, sent, i), *high = low + rtems->item_size;

		if (!(sx_rtems_traits(rtems, low) & SX_RTEMS_LOW) ||
		    !(sx_rtems_traits(rtems, high) & SX_RTEMS_HIGH))
			continue;
		found = sx_rtems_uptime(rtems, low, high) < before ? i : found;
		before = sx_rtems_uptime(rtems, low, high);
		if (i >= suspects)
			break;
	}
	return found;
}

uint32_t sx_rtems_overwritten(const struct sx_rtems *rtems, const struct sx_rtems_sent *sent,
			      const struct sx_rtems_sent *next, uint32_t head, uint64_t *unsure)
{
	uint32_t made = head - sent->first;

	if (made <= rtems->ring_size)
		return 0;

	uint32_t suspects = SX_MIN(made - rtems->ring_size, sent->chunk.count);
	uint32_t count = last_step_back(rtems, sent, suspects), unchecked = 0;

	/* An item that was replaced comes again in the next chunk, unless that lost it too. */
	for (uint32_t i = count; i < suspects; i++) {
		uint32_t twin = sent->first + i + rtems->ring_size - next->first;

		if (twin >= next->chunk.count) {
			unchecked++;
		} else if (!memcmp(item_of(rtems, sent, i), item_of(rtems, next, twin),
				   rtems->item_size)) {
			count = i + 1;
			unchecked = 0;
		}
	}
	*unsure += unchecked;
	return count;
}
