/*
 * CTF's event classes as the model's.
 *
 * Most events are read in place: the decoder only finds where each string, sequence, value that
 * holds those, and run of padding ends. Any other event is unpacked into a record. An event's aux
 * is its notes, if its class has any, and then the record of its packet's context. The notes are
 * the clock's cycles, unless those are nanoseconds, and then a slot for the start of the event and
 * for each step.
 */
#pragma once

#include "read/ctf/unpack.h"

/* An event that needs more steps is unpacked. */
enum { CTF_MAX_STEPS = 64 };

/* Something of a varying size, after @skip bytes of fields that have a fixed one. */
struct ctf_step {
	enum { CTF_STEP_STRING, CTF_STEP_SEQUENCE, CTF_STEP_WORDY, CTF_STEP_PADDING } kind;
	uint32_t skip;
	uint32_t bytes; /* of an element, or to align to */
	uint32_t length_slot, length_offset;
	uint8_t length_bytes; /* 0: there is one element */
	bool length_swap;
	const struct ctf_type *element; /* the wordy one */
};

/* Made when its class is completed: as a rule, when the first such event is read. */
struct ctf_decoder {
	struct sx_class *cls;
	bool is_in_place, has_ids;
	uint32_t align; /* in bits, of the first field */
	uint32_t padding_mask; /* the same in bytes, less one */
	uint32_t tail; /* bytes after the last step */
	uint32_t note_bytes, first_slot, step_count;
	const struct ctf_step *steps;
	const struct sx_field *cpu, *tid, *pid; /* NULL: it has none of its own */

	const struct ctf_type *roots[3]; /* both contexts and the payload */
	uint32_t cell_count;
};

/* Give @event a pending class in @source, whose state is a struct ctf_trace. */
struct sx_error *sx_ctf_add_class(struct sx_source *source, struct ctf_event_class *event);

/* NULL: out of memory. */
static inline const struct ctf_decoder *sx_ctf_decoder(const struct ctf_event_class *event)
{
	sx_class_complete(event->cls);
	return event->decoder;
}

static inline bool sx_ctf_notes_cycles(const struct ctf_stream_class *stream)
{
	return stream->clock && stream->clock->frequency != 1000000000;
}
