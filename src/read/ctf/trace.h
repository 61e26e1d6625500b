/* An open CTF trace, and the cursors that read its streams. */
#pragma once

#include "read/ctf/classes.h"
#include "read/ctf/header.h"

#define CTF_PACKET_MAGIC 0xc1fc1fc1U

enum { CTF_MAX_PACKET_HEAD = 1 << 16 }; /* bytes of a packet's header and context */

/* What reading needs for a stream class. */
struct ctf_channel {
	const struct ctf_stream_class *cls;
	struct ctf_header header;
	const struct ctf_decoder *_Atomic
		*decoders; /* by id, those so far that the quick loop can use */
	size_t decoder_count;
	uint64_t default_id; /* of events whose header has none */
	bool is_packed; /* nothing before an event or its first field is padded, and cycles are ns
			 */
	bool has_event_cpus; /* some events say which CPU they are from */
	uint32_t cell_count; /* in the record of a packet's context */
	struct sx_field cpu; /* in that record, if it has a name */
};

struct ctf_file {
	struct sx_file file;
	const char *name; /* for messages */
	size_t first; /* the packets before this byte are also in an earlier file */
	/* From its first packet. Files with the same ids continue one stream. */
	bool has_instance;
	uint64_t class_id, instance, begin;
};

/* All that a cursor needs to go on from somewhere. */
struct ctf_place {
	size_t file, packet; /* an index, and a byte of that file */
	uint64_t at; /* a bit of the packet; 0: it has not been entered */
	uint64_t clock;
	/* Of the last packet entered. */
	bool has_previous, has_sequence;
	uint64_t discarded, sequence, end_time; /* as it has them */
	uint64_t lost_events; /* in that packet alone */
};

/* A place, and the time of the next event there. */
struct ctf_mark {
	struct ctf_place place;
	int64_t ts;
};

/* A stretch of a stream in which time goes forward: one stream of the source. */
struct ctf_run {
	struct sx_stream stream;
	SX_VEC(struct ctf_mark) marks; /* the first is its start */
	SX_VEC(struct ctf_mark) cuts; /* between its parts, with the time of the event before */
	struct ctf_place end;
};

static inline void sx_ctf_run_fini(struct ctf_run *run)
{
	sx_vec_fini(&run->marks);
	sx_vec_fini(&run->cuts);
}

struct ctf_trace {
	struct sx_source *source;
	struct ctf_metadata meta;
	SX_VEC(const char *) folders; /* of its chunks or snapshots */
	SX_VEC(struct ctf_file) files;
	SX_VEC(struct ctf_run) runs;
	struct ctf_channel *channels; /* for each of @meta.streams */
	pthread_mutex_t lock; /* for completing a class, which changes @meta's types and arena */
	int32_t pid; /* of all its events, or -1 */
	bool has_magic;
	uint8_t magic[4]; /* the bytes that start each packet */
};

struct ctf_packet {
	const struct ctf_channel *channel;
	struct ctf_place before; /* from where it was entered */
	size_t next; /* the byte after it */
	uint64_t head_bits, end; /* where its events start and end */
	uint64_t begin_time, latest; /* no event can be after @latest */
	uint64_t search_left; /* bits that may still be read in search of an event */
	bool is_sized, is_cut, has_bad_events;
	int32_t cpu;
	struct sx_buf record; /* of its context */
	const uint8_t *shared; /* a copy of that in the current batch, or NULL */
};

struct ctf_cursor {
	const struct ctf_trace *trace;
	struct ctf_place place, end;
	struct ctf_packet packet;
	struct ctf_unpacker unpacker;
	int64_t last_ts; /* of the event before; INT64_MIN: it must not be compared */
	bool steps_back; /* the next event is before the last one */
	size_t batch_bytes; /* taken from the arena of the current batch */

	/* For sx_ctf_fill(). */
	int64_t floor, held_until;
	size_t kept_file, kept_from; /* where the memory that has not been given back starts */
};

/* Read from @from up to @end. Needs its fini in any case. */
struct sx_error *sx_ctf_cursor_init(struct ctf_cursor *c, const struct ctf_trace *trace,
				    struct ctf_place from, struct ctf_place end);
void sx_ctf_cursor_fini(struct ctf_cursor *c);

/*
 * Go to the next packet that is usable, and append to @batch what the tracer lost in between.
 * At the end, the packet's channel is NULL.
 */
struct sx_error *sx_ctf_next_packet(struct ctf_cursor *c, struct sx_batch *batch);
/*
 * Append events of the packet until @batch has @limit, for which it must have room, or holds
 * much memory. This stops once before an event that steps back, and then sets @c->steps_back.
 */
struct sx_error *sx_ctf_read_events(struct ctf_cursor *c, struct sx_batch *batch, size_t limit);

/* Tell the user what is wrong at @byte of the cursor's file. */
void sx_ctf_note_damage(const struct ctf_cursor *c, uint64_t byte, const char *format, ...)
	SX_PRINTF(3, 4);
void sx_ctf_note_step_back(const struct ctf_cursor *c);

/* Put the trace's files in order, find their runs, and add those to the source. */
struct sx_error *sx_ctf_index(struct ctf_trace *trace);

/* For struct sx_reader. */
struct sx_error *sx_ctf_seek(struct sx_source *source, size_t stream, int64_t from, void **out);
struct sx_error *sx_ctf_seek_part(struct sx_source *source, size_t stream, size_t part, void **out);
struct sx_error *sx_ctf_fill(void *cursor, struct sx_batch *batch);
void sx_ctf_stop(void *cursor);

static inline struct ctf_channel *sx_ctf_channel_of(const struct ctf_trace *trace,
						    const struct ctf_event_class *event)
{
	return &trace->channels[event->stream - trace->meta.streams.items];
}

static inline const struct sx_file *sx_ctf_file(const struct ctf_cursor *c)
{
	return &c->trace->files.items[c->place.file].file;
}

static inline bool sx_ctf_has_events(const struct ctf_cursor *c)
{
	return c->packet.channel && c->place.at < c->packet.end;
}

static inline bool sx_ctf_is_full(const struct ctf_cursor *c, const struct sx_batch *batch,
				  size_t limit)
{
	return batch->events.count >= limit || c->batch_bytes > 64 << 10;
}

/* Events that have no clock are all at 0. */
SX_INLINE int64_t sx_ctf_time(const struct ctf_clock *clock, uint64_t cycles)
{
	return clock ? sx_wrap_add(clock->zero_ns, sx_ctf_cycles_to_ns(clock, cycles)) : 0;
}

/* By how many cycles a tracer's own bugs can misplace the end of a packet. */
static inline uint64_t sx_ctf_slack(const struct ctf_clock *clock)
{
	return clock->frequency / 10;
}

/* The batch that the next calls are given is a new or an emptied one. */
static inline void sx_ctf_start_batch(struct ctf_cursor *c)
{
	c->packet.shared = NULL;
	c->batch_bytes = 0;
}

static inline int32_t sx_ctf_cpu(int64_t id)
{
	return id >= 0 && id < SX_MAX_CPUS ? id : -1;
}
