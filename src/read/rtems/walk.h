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

/* Set the clock's rate and reference, once the chunks are known. */
void sx_rtems_start_clock(struct sx_rtems *rtems);

static inline struct sx_rtems_walk sx_rtems_walk_of(uint32_t cpu)
{
	return (struct sx_rtems_walk){ .place.cpu = cpu, .tid = -1 };
}

/* Enter the next segment, when no item is left of the last. False at the end. */
bool sx_rtems_begin_segment(const struct sx_rtems *rtems, struct sx_rtems_walk *walk,
			    struct sx_rtems_segment *out);
/* Make @place->at an item, moving on to the next chunk if need be. False at the end. */
bool sx_rtems_settle(const struct sx_rtems *rtems, struct sx_rtems_place *place);

/* The ticks from *@counter to an item, whose counter it becomes. */
SX_INLINE uint32_t sx_rtems_ticks(uint32_t word, unsigned traits, uint32_t *counter,
				  uint32_t back_from)
{
	uint32_t reading = traits & SX_RTEMS_UNTIMED ? *counter : word >> SX_RTEMS_EVENT_BITS;
	uint32_t ticks = (reading - *counter) % SX_RTEMS_WRAP;

	*counter = reading;
	return SX_LIKELY(ticks < back_from) ? ticks : 0;
}

/* @ticks is below SX_RTEMS_WRAP. */
SX_INLINE void sx_rtems_advance(struct sx_rtems_time *time, struct sx_rtems_time tick,
				uint32_t ticks)
{
	uint64_t fraction = time->fraction + ticks * tick.fraction;

	time->ns += ticks * tick.ns + (fraction >> SX_RTEMS_FRACTION_BITS);
	time->fraction = fraction & ((UINT64_C(1) << SX_RTEMS_FRACTION_BITS) - 1);
}

/* The event of the item at the walk's settled place, which it moves past. */
SX_INLINE struct sx_event sx_rtems_step(const struct sx_rtems *rtems, struct sx_rtems_walk *walk)
{
	const uint8_t *item = walk->place.at;
	uint32_t word = sx_rtems_word(rtems, item);
	unsigned traits = rtems->traits[word % SX_RTEMS_EVENTS];
	int32_t named = sx_rtems_tid(rtems, item);
	/* What comes next is hard to predict, so these choose without a branch. */
	int32_t tid = walk->tid ^ ((walk->tid ^ named) & -!!(traits & SX_RTEMS_RUNS));

	walk->tid = tid ^ ((tid ^ named) & -!!(traits & SX_RTEMS_RUNS_NEXT));
	sx_rtems_advance(&walk->now, rtems->tick,
			 sx_rtems_ticks(word, traits, &walk->counter, walk->back_from));
	walk->place.at += rtems->item_size;
	walk->left--;
	return (struct sx_event){ walk->now.ns,
				  rtems->classes[word % SX_RTEMS_EVENTS],
				  item,
				  NULL,
				  rtems->item_size,
				  walk->place.cpu,
				  tid,
				  tid };
}
