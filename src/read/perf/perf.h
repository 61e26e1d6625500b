/*
 * The perf.data reader. Opening walks the records once, on all cores, to note where each CPU's
 * runs of samples lie and to collect the task records. Cursors then read only their own runs.
 */
#pragma once

#include "read/perf/record.h"
#include "tracepoint/tracepoints.h"

/* What the index found of one event's samples. */
struct perf_tally {
	uint64_t count;
	uint64_t example; /* the position of one */
	uint32_t shortfall; /* ~ of the least raw size, so that 0 means none yet */
	bool has_periods; /* other than 1 */
};

/* One perf_event_attr. */
struct perf_event {
	/* Where the parts of a sample are, or 0 for those it lacks. */
	uint16_t ip_at, tid_at, time_at, address_at, id_at, cpu_at, period_at, fixed_size;
	uint32_t min_raw_size, device_at; /* in the raw part; see sx_format_device_offset() */
	bool is_tracepoint, is_swapped, has_stamp, has_sample_id, has_fixed_period;
	struct sx_class *cls;
	uint64_t sample_type, read_format, branch_type, user_regs, interrupt_regs;
	uint32_t index, type;
	uint64_t config, period;
	const char *name;
	struct perf_tally tally;
};

/* Records, one after another: the data section, a file of --threads, or what -z unpacks to. */
struct perf_segment {
	struct sx_file file;
	size_t begin, end;
	bool is_borrowed, is_unpacked;
};

/* A position is a segment's number and an offset in its file. */
enum { PERF_OFFSET_BITS = 48 };
#define PERF_POSITION(segment, offset) ((uint64_t)(segment) << PERF_OFFSET_BITS | (offset))
#define PERF_OFFSET(position) ((size_t)((position) & ((1ULL << PERF_OFFSET_BITS) - 1)))

/* A run of whole, checked records with up to SX_BATCH_EVENTS events. */
struct perf_piece {
	uint64_t position;
	int64_t first, last; /* its earliest and latest times */
	int64_t reach; /* the latest time of this and all earlier pieces of its stream */
	uint32_t size;
	int16_t cpu;
	bool is_sorted;
};

struct perf_cookie {
	uint64_t cookie, position;
};

/* From a sample's id to its event. @near has the ids from @first on: as a rule, all of them. */
struct perf_lookup {
	struct perf_event **near;
	size_t count;
	uint64_t first;
	uint32_t id_at; /* in a sample; 0: there is one event, or no way to tell them apart */
};

struct perf {
	struct sx_source *source;
	bool swap, is_folder;
	SX_VEC(struct perf_event) events;
	SX_VEC(struct perf_segment) segments;

	struct sx_map ids; /* from a sample's id to the index of its event */
	struct perf_lookup lookup;

	SX_VEC(struct perf_piece) pieces; /* by stream, then by time */
	SX_VEC(size_t) stream_ends; /* in @pieces */
	uint64_t late_losses; /* with no record of their own; they end the first stream */
	bool defers_chains;
	SX_VEC(struct perf_cookie) deferred; /* user call chains, by cookie */
	bool takes_switches; /* switch records stand in for sched_switch */
	uint64_t switch_count;
	struct sx_class *switch_class;

	struct sx_map
		devices; /* from an event and a device to the position of a sample, plus one */
	struct sx_batch device_events;

	struct sx_pool paths; /* of mapped files */
	SX_VEC(struct sx_span) build_ids; /* for each path */
	struct sx_buf split; /* a record that simpleperf wrote in parts */
};

/* header.c: the file's header, or the records that stand for it in a pipe. */
bool sx_perf_has_magic(const struct sx_file *file);
struct sx_error *sx_perf_read_header(struct perf *perf, const struct sx_file *file);

/* events.c: attributes and sample ids. */
struct sx_error *sx_perf_add_event(struct perf *perf, struct sx_cursor given, struct sx_cursor ids);
struct sx_error *sx_perf_add_id(struct perf *perf, uint64_t id, size_t event);
struct sx_error *sx_perf_finish_events(struct perf *perf);
/* The event with that id, or NULL. */
struct perf_event *sx_perf_event_by_id(const struct perf *perf, uint64_t id);

/* features.c: a feature section. Its bytes must outlive the source. */
struct sx_error *sx_perf_take_feature(struct perf *perf, uint64_t feature, struct sx_cursor c);

/* tasks.c: records about threads and mappings. @ts is for a record that has no time. */
struct sx_error *sx_perf_take_task_record(struct perf *perf, struct sx_cursor record, int64_t ts);
struct sx_error *sx_perf_take_build_id(struct perf *perf, struct sx_cursor c);
struct sx_error *sx_perf_finish_tasks(struct perf *perf);

/* index.c: walk all segments, unpacking what is compressed, and add the streams. */
struct sx_error *sx_perf_index(struct perf *perf);

/* classes.c */
struct sx_error *sx_perf_add_classes(struct perf *perf);

/* switches.c */
bool sx_perf_has_sched_switch(const struct perf *perf);
struct sx_error *sx_perf_add_switch_class(struct perf *perf);

/* cursor.c */
struct sx_error *sx_perf_seek(struct sx_source *source, size_t stream, int64_t from, void **out);
struct sx_error *sx_perf_fill(void *cursor, struct sx_batch *batch);
void sx_perf_stop(void *cursor);
/* Fill @perf->device_events. */
struct sx_error *sx_perf_decode_devices(struct perf *perf);

/* NULL: it is no tracepoint, or its format is missing. */
static inline struct sx_format *perf_format_of(const struct perf *perf,
					       const struct perf_event *event)
{
	return event->is_tracepoint ?
		       sx_tracepoints_find(perf->source->tracepoints, event->config) :
		       NULL;
}

static inline const struct perf_segment *perf_segment_at(const struct perf *perf, uint64_t position)
{
	return &perf->segments.items[position >> PERF_OFFSET_BITS];
}

static inline const uint8_t *perf_record_at(const struct perf *perf, uint64_t position)
{
	return perf_segment_at(perf, position)->file.data + PERF_OFFSET(position);
}
