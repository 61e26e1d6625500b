/* Taking records apart: their extent, the parts of a sample, and the ids that others end with. */
#pragma once

#include "read/perf/perf.h"

/* What places a record in a stream. */
struct perf_stamp {
	int64_t ts; /* 0: none, as in the records that perf makes up about the past */
	int32_t cpu, tid, pid;
};

/*
 * The bytes from @record to the next one, with any data that follows it; 0 if it is no record.
 * The result may be more than @left, which is at least PERF_HEADER_SIZE.
 */
uint64_t sx_perf_extent(const struct perf *perf, const uint8_t *record, size_t left);
/* The stamp of a record that is no sample. */
struct perf_stamp sx_perf_trailer(const struct perf *perf, struct sx_cursor c);
/* Whether such a record is an event: a loss of *@lost events or, if that is 0, a task switch. */
bool sx_perf_is_side_event(const struct perf *perf, const uint8_t *record, struct perf_stamp *stamp,
			   uint64_t *lost);

/* One part of a sample after its fixed ones, without its size. NULL data: the sample is short. */
struct sx_span sx_perf_sample_part(const struct perf_event *event, const uint8_t *record,
				   uint64_t part);

/* The sample, or a copy in @arena with its deferred user frames. NULL: out of memory. */
const uint8_t *sx_perf_join_deferred(const struct perf *perf, const struct perf_event *event,
				     const uint8_t *record, struct sx_arena *arena);

SX_INLINE struct sx_span perf_sample_raw(const struct perf_event *event, const uint8_t *record,
					 uint32_t size, bool swap)
{
	uint32_t at = event->fixed_size + 4;

	if (SX_UNLIKELY(event->sample_type & (PERF_HAS_READ | PERF_HAS_CALLCHAIN)))
		return sx_perf_sample_part(event, record, PERF_HAS_RAW);
	if (SX_UNLIKELY(size < at || sx_load32(record + at - 4, swap) > size - at))
		return (struct sx_span){};
	return (struct sx_span){ record + at, sx_load32(record + at - 4, swap) };
}

/* A loop passes its own copy of @perf->lookup, which can then stay in registers. */
SX_INLINE struct perf_event *perf_look_up(const struct perf *perf, struct perf_lookup lookup,
					  const uint8_t *record, uint32_t size, bool swap)
{
	struct perf_event *event;

	if (!lookup.id_at) {
		event = perf->events.items;
	} else if (SX_UNLIKELY(size < lookup.id_at + 8)) {
		return NULL;
	} else {
		uint64_t id = sx_load64(record + lookup.id_at, swap);

		event = SX_LIKELY(id - lookup.first < lookup.count) ?
				lookup.near[id - lookup.first] :
				sx_perf_event_by_id(perf, id);
	}
	return SX_LIKELY(event && size >= event->fixed_size) ? event : NULL;
}

/* The event that a sample of @size bytes belongs to. NULL: none, or the sample is too short. */
SX_INLINE struct perf_event *perf_sample_event(const struct perf *perf, const uint8_t *record,
					       uint32_t size, bool swap)
{
	return perf_look_up(perf, perf->lookup, record, size, swap);
}

SX_INLINE int32_t perf_cpu(uint32_t recorded)
{
	return recorded < SX_MAX_CPUS ? (int32_t)recorded : -1;
}

SX_INLINE struct perf_stamp perf_sample_stamp(const struct perf_event *event, const uint8_t *record,
					      bool swap)
{
	if (SX_LIKELY(event->has_stamp)) {
		const uint8_t *ids = record + event->tid_at;

		return (struct perf_stamp){ sx_load64(ids + 8, swap),
					    perf_cpu(sx_load32(record + event->cpu_at, swap)),
					    sx_load32(ids + 4, swap), sx_load32(ids, swap) };
	}
	return (struct perf_stamp){
		event->time_at ? sx_load64(record + event->time_at, swap) : 0,
		event->cpu_at ? perf_cpu(sx_load32(record + event->cpu_at, swap)) : -1,
		event->tid_at ? (int32_t)sx_load32(record + event->tid_at + 4, swap) : -1,
		event->tid_at ? (int32_t)sx_load32(record + event->tid_at, swap) : -1,
	};
}
