/* The recorded events: their attributes, and the ids by which samples name them. */
#include "read/perf/perf.h"

#include <time.h>

enum { MAX_EVENTS = 1 << 15, MAX_NEAR_IDS = 1 << 20, ATTR_SIZE = 104 };
enum {
	FLAG_FREQUENCY = 10,
	FLAG_SAMPLE_ID_ALL = 18,
	FLAG_USE_CLOCKID = 25,
	FLAG_DEFER_CHAINS = 38
};

/* The flags are C bit fields, which a big-endian compiler lays out from the top of each byte. */
static bool has_flag(const struct perf *perf, const uint8_t *attr, unsigned flag)
{
	return attr[40 + flag / 8] >> (perf->swap != SX_HOST_BIG_ENDIAN ? 7 - flag % 8 : flag % 8) &
	       1;
}

static void set_clock(struct sx_clock *clock, uint32_t id)
{
	static const char *const names[] = { [CLOCK_REALTIME] = "realtime",
					     [CLOCK_MONOTONIC] = "monotonic",
					     [CLOCK_MONOTONIC_RAW] = "monotonic_raw",
					     [CLOCK_BOOTTIME] = "boottime",
					     [CLOCK_TAI] = "tai" };

	if (id < SX_COUNT(names) && names[id])
		clock->name = names[id];
	clock->is_monotonic = id == CLOCK_MONOTONIC;
	clock->has_wall |= id == CLOCK_REALTIME;
}

static uint16_t place(struct perf_event *event, uint64_t part)
{
	if (!(event->sample_type & part))
		return 0;
	event->fixed_size += 8;
	return event->fixed_size - 8;
}

static void lay_out(struct perf_event *event)
{
	event->fixed_size = PERF_HEADER_SIZE;

	uint16_t identifier_at = place(event, PERF_HAS_IDENTIFIER);

	event->ip_at = place(event, PERF_HAS_IP);
	event->tid_at = place(event, PERF_HAS_TID);
	event->time_at = place(event, PERF_HAS_TIME);
	event->address_at = place(event, PERF_HAS_ADDRESS);
	event->id_at = place(event, PERF_HAS_ID);
	place(event, PERF_HAS_STREAM_ID);
	event->cpu_at = place(event, PERF_HAS_CPU);
	event->period_at = place(event, PERF_HAS_PERIOD);
	event->id_at = identifier_at ?: event->id_at;
	event->has_stamp = event->tid_at && event->time_at && event->cpu_at;
}

struct sx_error *sx_perf_add_event(struct perf *perf, struct sx_cursor given, struct sx_cursor ids)
{
	/* Old attributes are shorter, and what they lack is 0. */
	uint8_t attr[ATTR_SIZE] = {};
	bool swap = perf->swap;

	if (perf->events.count == MAX_EVENTS)
		return sx_error_new(SX_ERR_LIMIT, "it records over %d kinds of event", MAX_EVENTS);
	memcpy(attr, given.data, SX_MIN(given.size, sizeof(attr)));

	struct perf_event *event = SX_NEED(sx_vec_add(&perf->events));

	*event = (struct perf_event){ .index = perf->events.count - 1,
				      .type = sx_load32(attr, swap),
				      .config = sx_load64(attr + 8, swap),
				      .period = sx_load64(attr + 16, swap),
				      .sample_type = sx_load64(attr + 24, swap),
				      .read_format = sx_load64(attr + 32, swap),
				      .branch_type = sx_load64(attr + 72, swap),
				      .user_regs = sx_load64(attr + 80, swap),
				      .interrupt_regs = sx_load64(attr + 96, swap),
				      .is_swapped = swap,
				      .has_sample_id = has_flag(perf, attr, FLAG_SAMPLE_ID_ALL),
				      .has_fixed_period = !has_flag(perf, attr, FLAG_FREQUENCY) };
	event->is_tracepoint =
		event->type == PERF_TYPE_TRACEPOINT && event->sample_type & PERF_HAS_RAW;
	lay_out(event);
	perf->defers_chains |= has_flag(perf, attr, FLAG_DEFER_CHAINS);
	if (has_flag(perf, attr, FLAG_USE_CLOCKID))
		set_clock(&perf->source->clock, sx_load32(attr + 92, swap));
	while (sx_cursor_left(&ids) >= 8)
		SX_TRY(sx_perf_add_id(perf, sx_cursor_u64(&ids), perf->events.count - 1));
	return NULL;
}

struct sx_error *sx_perf_add_id(struct perf *perf, uint64_t id, size_t event)
{
	if (event < perf->events.count && id != UINT64_MAX)
		*SX_NEED(sx_map_insert(&perf->ids, id)) = event;
	return NULL;
}

struct perf_event *sx_perf_event_by_id(const struct perf *perf, uint64_t id)
{
	const uint64_t *index = id == UINT64_MAX ? NULL : sx_map_find(&perf->ids, id);

	if (index)
		return &perf->events.items[*index];
	return id ? NULL : perf->events.items;
}

struct sx_error *sx_perf_finish_events(struct perf *perf)
{
	uint64_t low = UINT64_MAX, high = 0;

	sx_vec_each(event, &perf->events) {
		struct sx_format *format = perf_format_of(perf, event);

		event->device_at = format ? sx_format_device_offset(format) : 0;
	}
	if (perf->events.count == 1 || !perf->ids.count)
		return NULL;
	perf->lookup.id_at = perf->events.items->id_at;
	sx_map_each(slot, &perf->ids) {
		low = SX_MIN(low, slot->key_plus_one - 1);
		high = SX_MAX(high, slot->key_plus_one - 1);
	}

	size_t count = SX_MIN(high - low + 1, MAX_NEAR_IDS);

	perf->lookup.near = SX_NEED(sx_arena_new(&perf->source->arena, struct perf_event *, count));
	perf->lookup.count = count;
	perf->lookup.first = low;
	for (size_t i = 0; i < count; i++)
		perf->lookup.near[i] = sx_perf_event_by_id(perf, low + i);
	return NULL;
}
