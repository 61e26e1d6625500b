#include "read/perf/sample.h"

enum { BRANCH_HAS_INDEX = 1 << 17, BRANCH_HAS_COUNTERS = 1 << 19, BRANCH_SIZE = 24 };

uint64_t sx_perf_extent(const struct perf *perf, const uint8_t *record, size_t left)
{
	uint32_t type = perf_type(record, perf->swap);
	uint64_t size = perf_size(record, perf->swap);

	if (type > SIMPLEPERF_FIRST && type < SIMPLEPERF_LIMIT)
		size |= (uint32_t)perf_misc(record, perf->swap) << 16;
	else if (!type || type >= PERF_TYPE_LIMIT)
		return 0;
	if (size < PERF_HEADER_SIZE)
		return 0;
	if (size > left)
		return size;
	if (type == PERF_TRACING_DATA && size >= 12 && size <= 16)
		return size + sx_load32(record + 8, perf->swap);
	if (type == PERF_AUXTRACE && size >= 16)
		return size + SX_MIN(sx_load64(record + 8, perf->swap), INT64_MAX);
	return size;
}

/* Events may differ in what their records end with; then the last word says which it is. */
static const struct perf_event *trailer_event(const struct perf *perf, struct sx_cursor record)
{
	const struct perf_event *first = perf->events.items;

	if (!first || !(first->sample_type & PERF_HAS_IDENTIFIER))
		return first;
	return sx_perf_event_by_id(perf, sx_load64(record.data + record.size - 8, perf->swap)) ?:
		       first;
}

struct perf_stamp sx_perf_trailer(const struct perf *perf, struct sx_cursor c)
{
	const struct perf_event *event = trailer_event(perf, c);
	struct perf_stamp stamp = { 0, -1, -1, -1 };
	uint64_t has = event && event->has_sample_id ? event->sample_type : 0;
	uint64_t ids = has & (PERF_HAS_ID | PERF_HAS_STREAM_ID);
	size_t size = 8 * __builtin_popcount(ids | (has & (PERF_HAS_TID | PERF_HAS_TIME |
							   PERF_HAS_CPU | PERF_HAS_IDENTIFIER)));

	if (c.size < PERF_HEADER_SIZE + size)
		return stamp;
	sx_cursor_seek(&c, c.size - size);
	if (has & PERF_HAS_TID) {
		stamp.pid = sx_cursor_u32(&c);
		stamp.tid = sx_cursor_u32(&c);
	}
	if (has & PERF_HAS_TIME)
		stamp.ts = sx_cursor_u64(&c);
	sx_cursor_take(&c, 8 * __builtin_popcount(ids));
	if (has & PERF_HAS_CPU)
		stamp.cpu = perf_cpu(sx_cursor_u32(&c));
	return stamp;
}

bool sx_perf_is_side_event(const struct perf *perf, const uint8_t *record, struct perf_stamp *stamp,
			   uint64_t *lost)
{
	struct sx_cursor c = perf_body(record, perf->swap);
	uint32_t type = perf_type(record, perf->swap), misc = perf_misc(record, perf->swap);

	*lost = 0;
	if (type == PERF_SWITCH || type == PERF_SWITCH_CPU_WIDE) {
		*stamp = sx_perf_trailer(perf, c);
		/* A CPU-wide switch is recorded twice, and the outgoing side says it all. */
		return perf->takes_switches &&
		       (type == PERF_SWITCH || (misc & PERF_SWITCH_IS_OUT && c.size >= 16));
	}
	if (type != PERF_LOST && (type != PERF_LOST_SAMPLES || misc & PERF_LOST_IS_FILTERED))
		return false;
	*stamp = sx_perf_trailer(perf, c);
	sx_cursor_take(&c, type == PERF_LOST ? 8 : 0);
	*lost = sx_cursor_u64(&c);
	/* At its end, perf sums up the losses once more, in records that have no time. */
	return *lost && (type == PERF_LOST || stamp->ts);
}

static struct sx_span take_items(struct sx_cursor *c, uint64_t count, unsigned size)
{
	return sx_cursor_span(c, SX_MIN(count, UINT32_MAX) * size);
}

/* The times, then each counter's value, id and losses; or for one counter its value first. */
static struct sx_span take_counters(const struct perf_event *event, struct sx_cursor *c)
{
	uint64_t format = event->read_format;
	uint64_t count = format & PERF_READ_GROUP ? sx_cursor_u64(c) : 1;
	unsigned each = 1 + __builtin_popcount(format & (PERF_READ_ID | PERF_READ_LOST));
	unsigned times = __builtin_popcount(format & (PERF_READ_ENABLED | PERF_READ_RUNNING));

	return take_items(c, SX_MIN(count, UINT32_MAX) * each + times, 8);
}

static struct sx_span take_branches(const struct perf_event *event, struct sx_cursor *c)
{
	uint64_t count = sx_cursor_u64(c);

	sx_cursor_take(c, event->branch_type & BRANCH_HAS_INDEX ? 8 : 0);

	struct sx_span branches = take_items(c, count, BRANCH_SIZE);

	take_items(c, event->branch_type & BRANCH_HAS_COUNTERS ? count : 0, 8);
	return branches;
}

static struct sx_span take_stack(struct sx_cursor *c)
{
	struct sx_span stack = sx_cursor_span(c, sx_cursor_u64(c));
	uint64_t used = stack.size ? sx_cursor_u64(c) : 0;

	return (struct sx_span){ stack.data, SX_MIN(stack.size, used) };
}

static struct sx_span take_part(const struct perf_event *event, struct sx_cursor *c, uint64_t part)
{
	switch (part) {
	case PERF_HAS_READ:
		return take_counters(event, c);
	case PERF_HAS_CALLCHAIN:
		return take_items(c, sx_cursor_u64(c), 8);
	case PERF_HAS_RAW:
		return sx_cursor_span(c, sx_cursor_u32(c));
	case PERF_HAS_BRANCHES:
		return take_branches(event, c);
	case PERF_HAS_USER_REGS:
		return take_items(c, sx_cursor_u64(c) ? __builtin_popcountll(event->user_regs) : 0,
				  8);
	case PERF_HAS_INTERRUPT_REGS:
		return take_items(
			c, sx_cursor_u64(c) ? __builtin_popcountll(event->interrupt_regs) : 0, 8);
	case PERF_HAS_USER_STACK:
		return take_stack(c);
	case PERF_HAS_AUX:
		return sx_cursor_span(c, sx_cursor_u64(c));
	default:
		return sx_cursor_span(c, 8);
	}
}

struct sx_span sx_perf_sample_part(const struct perf_event *event, const uint8_t *record,
				   uint64_t part)
{
	static const uint32_t order[] = {
		PERF_HAS_READ,	      PERF_HAS_CALLCHAIN,      PERF_HAS_RAW,
		PERF_HAS_BRANCHES,    PERF_HAS_USER_REGS,      PERF_HAS_USER_STACK,
		PERF_HAS_WEIGHT,      PERF_HAS_WEIGHTS,	       PERF_HAS_DATA_SOURCE,
		PERF_HAS_TRANSACTION, PERF_HAS_INTERRUPT_REGS, PERF_HAS_PHYSICAL_ADDRESS,
		PERF_HAS_CGROUP,      PERF_HAS_DATA_PAGE_SIZE, PERF_HAS_CODE_PAGE_SIZE,
		PERF_HAS_AUX,
	};
	struct sx_cursor c = perf_body(record, event->is_swapped);

	sx_cursor_seek(&c, event->fixed_size);
	for (size_t i = 0; i < SX_COUNT(order) && !c.overrun; i++) {
		if (!(event->sample_type & order[i]))
			continue;

		struct sx_span bytes = take_part(event, &c, order[i]);

		if (order[i] == part && !c.overrun)
			return bytes;
	}
	return (struct sx_span){};
}
