/*
 * Walking one CPU's items, with their times.
 *
 * Now and then the CPU reports its uptime, as a pair of items. A segment starts at such a pair or
 * after a loss, and goes up to the next of either. It is measured before it is walked, because its
 * time may have to come from the pair at its end, and is checked against that.
 */
#pragma once

#include "read/rtems/rtems.h"

struct sx_rtems_place {
	const uint8_t *at, *end; /* what is left of a chunk */
	size_t next_chunk; /* an offset in the table */
	uint64_t lost; /* just before @at */
	size_t file_mark, table_mark;
	uint32_t cpu;
};

struct sx_rtems_walk {
	struct sx_rtems_place place;
	uint64_t left; /* items in the segment */
	struct sx_rtems_time now; /* of the last item */
	uint32_t counter; /* of the last item */
	uint32_t back_from; /* a step of so many ticks or more is really a step back */
	int32_t tid;
	bool is_started, is_exact;
};

struct sx_rtems_segment {
	uint64_t count; /* of items; 0 only for a loss at the very end */
	uint64_t lost; /* just before it */
	int64_t previous_ns, begin_ns;
	uint64_t doubtful; /* how many of its items may have a wrong time */
	uint64_t steps_back; /* of the counter */
	unsigned traits; /* of all its items */
	bool is_too_late; /* its times do not fit 63 bits, so the walk has ended */
	struct sx_rtems_walk after;
};

struct sx_rtems_checkpoint {
	int64_t begin_ns;
	struct sx_rtems_walk walk; /* before a segment */
};

struct sx_rtems_cpu {
	SX_VEC(struct sx_rtems_checkpoint) checkpoints;
};

/* Set what all walks share, such as the clock's rate, once the chunks are known. */
void sx_rtems_prepare_walks(struct sx_rtems *rtems);

static inline struct sx_rtems_walk sx_rtems_walk_of(uint32_t cpu)
{
	return (struct sx_rtems_walk){ .place.cpu = cpu, .tid = -1 };
}

/* Enter the next segment, when no item is left of the last. False at the end. */
bool sx_rtems_begin_segment(const struct sx_rtems *rtems, struct sx_rtems_walk *walk,
			    struct sx_rtems_segment *out);
/* Write the events of the segment's next items, at most @room, and return how many. */
size_t sx_rtems_walk_items(const struct sx_rtems *rtems, struct sx_rtems_walk *walk,
			   struct sx_event *out, size_t room);
