/*
 * What the parts of the RTEMS reader share. A stream is a header and chunks, each with items of one
 * CPU. An item is a word with an event number and the low bits of the CPU's counter, and a word of
 * data. It is also the payload of its event.
 */
#pragma once

#include "model/source.h"

enum {
	SX_RTEMS_PREAMBLE = 8, /* the format and the magic number */
	SX_RTEMS_MAX_CPUS = 256,
	SX_RTEMS_MAX_TEXT = 255,
	SX_RTEMS_EVENT_BITS = 10,
	SX_RTEMS_EVENTS = 1 << SX_RTEMS_EVENT_BITS,
	SX_RTEMS_WRAP = 1 << (32 - SX_RTEMS_EVENT_BITS), /* of the counter in an item */
};

/* What an event means to the reader. */
enum {
	SX_RTEMS_UNTIMED = 1 << 0,
	SX_RTEMS_PROCESSOR = 1 << 1,
	SX_RTEMS_OVERFLOW = 1 << 2,
	SX_RTEMS_TAIL = 1 << 3,
	SX_RTEMS_HEAD = 1 << 4,
	SX_RTEMS_LOW = 1 << 5,
	SX_RTEMS_HIGH = 1 << 6,
	SX_RTEMS_RUNS = 1 << 7, /* its thread is the running one */
	SX_RTEMS_RUNS_NEXT = 1 << 8,
	SX_RTEMS_CREATE = 1 << 9,
	SX_RTEMS_ID = 1 << 10,
	SX_RTEMS_NAME = 1 << 11,
	SX_RTEMS_END = 1 << 12, /* of its thread */
	SX_RTEMS_CODE = 1 << 13, /* its data is an address in the program */
	SX_RTEMS_FATAL = 1 << 14,
	SX_RTEMS_FRAMING = SX_RTEMS_PROCESSOR | SX_RTEMS_OVERFLOW | SX_RTEMS_TAIL | SX_RTEMS_HEAD,
};

/* Adjacent items of one CPU, without their framing. */
struct sx_rtems_chunk {
	uint64_t offset;
	uint64_t lost; /* items, just before these */
	uint32_t count, cpu;
};

/* The table of chunks is in blocks, each of one CPU, whose last is filled up with empty ones. */
enum { SX_RTEMS_BLOCK = 64 * sizeof(struct sx_rtems_chunk) };

/* A string that spans items. */
struct sx_rtems_text {
	uint8_t bytes[SX_RTEMS_MAX_TEXT];
	size_t size;
};

/* A thread of the list that opens the stream. */
struct sx_rtems_listed {
	int32_t tid;
	struct sx_span name;
};

/* Nanoseconds, with a binary fraction. */
enum { SX_RTEMS_FRACTION_BITS = 40 };
struct sx_rtems_time {
	uint64_t ns, fraction;
};

struct sx_rtems {
	struct sx_source *source;
	bool swap;
	unsigned word_size, item_size, version;
	unsigned id_at; /* where in an item the low 32 bits of its data are */
	uint64_t frequency, ring_size;
	uint16_t traits[SX_RTEMS_EVENTS];
	SX_VEC(struct sx_rtems_listed) listed;
	size_t body; /* the offset of the first chunk */

	struct sx_file chunks; /* each CPU's are in order */
	uint64_t counts[SX_RTEMS_EVENTS];
	struct sx_class *classes[SX_RTEMS_EVENTS];
	/* All ones if the event's thread runs at it; after it. They save a branch for each item. */
	int32_t runs_masks[SX_RTEMS_EVENTS], runs_after_masks[SX_RTEMS_EVENTS];
	const struct sx_class *doubt_class;

	struct sx_rtems_time tick;
	/* The stream's first uptime, or else its first item, for a CPU that has no uptime. */
	struct sx_rtems_time reference;
	uint32_t reference_counter;
	bool has_uptime;

	bool has_ends; /* of threads */
	bool is_dump; /* its thread list is from the end of the recording */
	struct sx_rtems_cpu *cpus;
};

SX_INLINE uint32_t sx_rtems_word(const struct sx_rtems *rtems, const uint8_t *item)
{
	return sx_load32(item, rtems->swap);
}

SX_INLINE unsigned sx_rtems_traits(const struct sx_rtems *rtems, const uint8_t *item)
{
	return rtems->traits[sx_rtems_word(rtems, item) % SX_RTEMS_EVENTS];
}

SX_INLINE uint32_t sx_rtems_counter(const struct sx_rtems *rtems, const uint8_t *item)
{
	return sx_rtems_word(rtems, item) >> SX_RTEMS_EVENT_BITS;
}

SX_INLINE uint64_t sx_rtems_data(const struct sx_rtems *rtems, const uint8_t *item)
{
	return rtems->word_size == 4 ? sx_load32(item + 4, rtems->swap) :
				       sx_load64(item + 4, rtems->swap);
}

/* Idle threads, which are those of the internal API, are all 0. */
SX_INLINE int32_t sx_rtems_tid_of(uint32_t id)
{
	return id & -(uint32_t)((id & 0x07000000) != 0x01000000);
}

/* The thread that an item names. */
SX_INLINE int32_t sx_rtems_tid(const struct sx_rtems *rtems, const uint8_t *item)
{
	return sx_rtems_tid_of(sx_load32(item + rtems->id_at, rtems->swap));
}

/* Seconds as 32.32 fixed point. */
static inline uint64_t sx_rtems_uptime(const struct sx_rtems *rtems, const uint8_t *low,
				       const uint8_t *high)
{
	return sx_rtems_data(rtems, high) << 32 | (uint32_t)sx_rtems_data(rtems, low);
}

/* names.c: the number of an event in this stream's version, or -1; its name, or NULL for no memory.
 */
int sx_rtems_number(const struct sx_rtems *rtems, const char *name);
const char *sx_rtems_name(const struct sx_rtems *rtems, int number);

/* header.c: whether @start is the beginning of a stream. */
bool sx_rtems_is_stream(struct sx_span start);
struct sx_error *sx_rtems_read_header(struct sx_rtems *rtems);
void sx_rtems_add_text(const struct sx_rtems *rtems, const uint8_t *item,
		       struct sx_rtems_text *text);

/* chunks.c: find the chunks, and count their items. @was_stopped: we cut the stream ourselves. */
struct sx_error *sx_rtems_find_chunks(struct sx_rtems *rtems, bool was_stopped);

/* overwritten.c: a chunk of version 9, with its first item's number among all that its CPU made. */
struct sx_rtems_sent {
	struct sx_rtems_chunk chunk;
	uint32_t first;
};

/*
 * How many of the oldest items in @sent the target overwrote while it sent them. @next is the CPU's
 * next chunk, and @head its end. *@unsure grows by those for which there is no telling.
 */
uint32_t sx_rtems_overwritten(const struct sx_rtems *rtems, const struct sx_rtems_sent *sent,
			      const struct sx_rtems_sent *next, uint32_t head, uint64_t *unsure);

/* survey.c: walk each CPU's items once, for thread names, checkpoints, losses and doubts. */
struct sx_error *sx_rtems_survey(struct sx_rtems *rtems);

/* events.c: the reader's cursors. */
struct sx_error *sx_rtems_seek(struct sx_source *source, size_t stream, int64_t from, void **out);
struct sx_error *sx_rtems_fill(void *cursor, struct sx_batch *batch);
void sx_rtems_stop(void *cursor);

/* view.c: add the LTTng view. @names_code: addresses get a field with their name. */
struct sx_error *sx_rtems_add_view(struct sx_rtems *rtems, bool names_code);

/* dump.c: a stream as zlib, as base64 of either, or as one of those in a console's log. */
bool sx_rtems_is_packed(struct sx_span input);
bool sx_rtems_is_log(const struct sx_file *file);
/* Replace the source's file with the stream in it. */
struct sx_error *sx_rtems_unwrap(struct sx_source *source);

/* server.c: make what tcp://HOST[:PORT] sends the source's file. *@was_stopped: it had more. */
struct sx_error *sx_rtems_capture(struct sx_source *source, int64_t duration_ns, bool *was_stopped);
