/*
 * What the line-by-line sinks share. Text that repeats, such as a class's name or a thread's
 * columns, is made once and then copied in whole blocks.
 */
#pragma once

#include "base/escape.h"
#include "base/number.h"
#include "model/display.h"
#include "write/sink.h"

enum { SX_BLOCK = 32, SX_THREAD_ROOM = 3 * SX_BLOCK, SX_THREAD_SLOTS = 256 };

/* Text with a readable block after its end. */
struct sx_piece {
	const char *data;
	size_t size;
};

/* Move the content of @pen->scratch into a piece. Failure sticks in that buffer. */
struct sx_piece sx_pen_piece(struct sx_pen *pen);

/* Needs a block of room past the piece. */
SX_INLINE char *sx_put_piece(char *at, struct sx_piece piece)
{
	memcpy(at, piece.data, SX_BLOCK);
	for (size_t i = SX_BLOCK; i < piece.size; i += SX_BLOCK)
		memcpy(at + i, piece.data + i, SX_BLOCK);
	return at + piece.size;
}

SX_INLINE void sx_buf_piece(struct sx_buf *out, struct sx_piece piece)
{
	char *at = sx_buf_room(out, piece.size + SX_BLOCK);

	if (at)
		out->size = sx_put_piece(at, piece) - out->data;
}

/* An event's place, with what the task table adds. */
struct sx_thread {
	int32_t cpu, tid, pid; /* -1: unknown */
	struct sx_span name; /* its data is NULL if unknown */
	bool has_chain; /* the event has a call chain */
};

typedef void sx_thread_fn(struct sx_buf *out, const struct sx_pen *pen,
			  const struct sx_thread *thread);

/* The columns that a sink made of a thread, and the events for which they hold. */
struct sx_thread_slot {
	const struct sx_source *source;
	int32_t cpu, tid, pid;
	uint16_t size;
	bool has_chain;
	int64_t since, until;
	uint8_t name_size; /* of a name that came with the event; else SX_NAME_FROM_TABLE */
	char name[23];
	char text[SX_THREAD_ROOM];
};

enum { SX_NAME_FROM_TABLE = 255 };

struct sx_piece sx_pen_new_thread(struct sx_pen *pen, const struct sx_event *event,
				  struct sx_thread_slot *slot, sx_thread_fn *make);

/* What @make writes for the event's thread. It lasts until @pen->scratch is next used. */
SX_INLINE struct sx_piece sx_pen_thread(struct sx_pen *pen, const struct sx_event *event,
					sx_thread_fn *make)
{
	struct sx_thread_slot *slot = (struct sx_thread_slot *)pen->state +
				      ((uint32_t)event->tid + 61U * event->cpu) % SX_THREAD_SLOTS;
	const struct sx_field *comm = event->cls->roles[SX_ROLE_COMM];
	bool is_same = slot->tid == event->tid && slot->cpu == event->cpu &&
		       slot->pid == event->pid && slot->source == event->cls->source &&
		       event->ts >= slot->since && event->ts < slot->until &&
		       slot->has_chain == !!event->cls->roles[SX_ROLE_CALLCHAIN];

	if (comm) {
		struct sx_span name = sx_field_text(event, comm);

		is_same &= name.size == slot->name_size && name.size <= sizeof(slot->name) &&
			   !memcmp(name.data, slot->name, name.size);
	} else {
		is_same &= slot->name_size == SX_NAME_FROM_TABLE;
	}
	if (SX_LIKELY(is_same))
		return (struct sx_piece){ slot->text, slot->size };
	return sx_pen_new_thread(pen, event, slot, make);
}

/* Call @put for each event of the chunk, with its class's plan. */
SX_INLINE struct sx_error *
sx_pen_lines(struct sx_pen *pen, const struct sx_chunk *chunk, sx_plan_fn *make,
	     void (*put)(struct sx_pen *pen, const void *plan, const struct sx_event *event))
{
	enum { AHEAD = 6 };

	if (!pen->state)
		pen->state =
			SX_NEED(sx_arena_new(&pen->arena, struct sx_thread_slot, SX_THREAD_SLOTS));
	for (size_t i = 0; i < chunk->count; i++) {
		const struct sx_event *event = chunk->events[i];

		/* Another thread may have read these events, so they are in its cache. */
		if (i + 2 * AHEAD < chunk->count) {
			__builtin_prefetch(chunk->events[i + 2 * AHEAD]);
			__builtin_prefetch(chunk->events[i + AHEAD]->data);
			__builtin_prefetch(chunk->events[i + AHEAD]->data + 63);
			__builtin_prefetch(chunk->events[i + AHEAD]->aux);
		}
		put(pen, SX_NEED(sx_pen_plan(pen, event->cls, make)), event);
	}
	return NULL;
}

/* For sx_put_time(): whole nanoseconds, with no point. */
enum { SX_AS_NANOSECONDS = 0 };

char *sx_put_new_time(struct sx_pen *pen, char *at, int64_t ns, unsigned width);

/*
 * Seconds with nine decimals, after enough spaces to fill @width before the point. Needs two
 * blocks of room. A pen always uses the same @width, and remembers all but the last eight digits.
 */
SX_INLINE char *sx_put_time(struct sx_pen *pen, char *at, int64_t ns, unsigned width)
{
	uint64_t rest = sx_wrap_sub(ns, pen->time.ns);

	if (SX_UNLIKELY(rest >= pen->time.span))
		return sx_put_new_time(pen, at, ns, width);
	memcpy(at, pen->time.text, sizeof(pen->time.text));
	at += pen->time.size;
	sx_store_digits(at, sx_digits8(rest));
	return at + 8;
}

/* A number after enough spaces to fill @width, which is at most 16. */
static inline char *sx_put_right(char *at, uint64_t value, size_t width)
{
	char digits[2 * SX_NUMBER_ROOM];
	size_t size = sx_put_u64(digits, value) - digits;

	memset(at, ' ', 16);
	return sx_put_piece(at + SX_MAX(width, size) - size, (struct sx_piece){ digits, size });
}

/* Whether @size bytes need no escape in @medium. Reads up to 16 bytes past them. */
SX_INLINE bool sx_is_plain(const char *text, size_t size, enum sx_medium medium)
{
	static const int8_t masks[32] = { [0 ... 15] = -1 };
	sx_bytes found = {}, odd, mask;
	uint64_t halves[2];

	for (;; text += 16, size -= 16) {
		odd = sx_odd_in(medium)(sx_bytes_at(text));
		if (size <= 16)
			break;
		found |= odd;
	}
	memcpy(&mask, masks + 16 - size, 16);
	found |= odd & mask;
	memcpy(halves, &found, 16);
	return !(halves[0] | halves[1]);
}

void sx_pen_escape_slow(struct sx_pen *pen, size_t start, enum sx_medium medium);

/*
 * Escape what was appended to @pen->out from @start on, then add @last. For JSON and CSV, the
 * text is the inside of a quoted string.
 */
SX_INLINE void sx_pen_escape(struct sx_pen *pen, size_t start, enum sx_medium medium, char last)
{
	struct sx_buf *out = &pen->out;

	if (sx_buf_room(out, 16) && sx_is_plain(out->data + start, out->size - start, medium)) {
		out->data[out->size++] = last;
		return;
	}
	sx_pen_escape_slow(pen, start, medium);
	sx_buf_char(out, last);
}

/* A field, and the text that goes before its value. */
struct sx_step {
	struct sx_piece before;
	const struct sx_field *field;
	enum { SX_STEP_SIGNED, SX_STEP_UNSIGNED, SX_STEP_HEX, SX_STEP_STRING, SX_STEP_OTHER } kind;
};

/* The step for @field's raw value, after the content of @pen->scratch. */
struct sx_step sx_pen_step(struct sx_pen *pen, const struct sx_field *field);

static inline size_t sx_step_room(const struct sx_step *step)
{
	return step->before.size + SX_BLOCK + SX_NUMBER_ROOM;
}

/* Write @step->before, and the value if it is an integer. */
SX_INLINE char *sx_put_step(char *at, const struct sx_step *step, const struct sx_event *event)
{
	at = sx_put_piece(at, step->before);
	if (step->kind == SX_STEP_SIGNED)
		return sx_put_i64(at, sx_field_int(event, step->field));
	if (step->kind == SX_STEP_UNSIGNED)
		return sx_put_u64(at, sx_field_int(event, step->field));
	if (step->kind != SX_STEP_HEX)
		return at;
	return sx_put_hex(
		at, sx_extend(sx_field_int(event, step->field), step->field->type.bits, false),
		false);
}

/* Append the same. False: the caller adds the value. */
SX_INLINE bool sx_buf_step(struct sx_buf *out, const struct sx_step *step,
			   const struct sx_event *event)
{
	char *at = sx_buf_room(out, sx_step_room(step));

	if (SX_UNLIKELY(!at))
		return true;
	out->size = sx_put_step(at, step, event) - out->data;
	return step->kind <= SX_STEP_HEX;
}

/* sx_display_event(), worked out for one class. */
struct sx_message {
	bool (*render)(const struct sx_class *cls, const struct sx_event *event,
		       struct sx_buf *out);
	struct sx_step *steps;
	size_t step_count;
	bool is_escaped; /* for a line, as it is written; the sink asks, and then need not look at
			    it */
	size_t room; /* for all steps, less the values that are not integers */
};

/* Failure sticks in @pen->scratch. */
struct sx_message sx_pen_message(struct sx_pen *pen, const struct sx_class *cls);
/* Whether only its strings can need an escape, so that it may be @is_escaped. */
bool sx_message_is_simple(const struct sx_message *message);
void sx_buf_fields(struct sx_buf *out, const struct sx_message *message,
		   const struct sx_event *event);

SX_INLINE void sx_buf_message(struct sx_buf *out, const struct sx_message *message,
			      const struct sx_event *event)
{
	if (!message->render || !message->render(event->cls->native, event, out))
		sx_buf_fields(out, message, event);
}
