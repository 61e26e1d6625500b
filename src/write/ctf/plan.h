/* A class compiled to the few copies that write its events. */
#pragma once

#include "base/vec.h"
#include "write/ctf/shape.h"

enum { CTF_COMMON, CTF_CONTEXT, CTF_PAYLOAD, CTF_SCOPES };

/* Eight bytes from @from in the payload, less the first @shift bits, to @to in the run. */
struct ctf_word {
	uint32_t from, to, shift;
};

/* A run of bytes that has a fixed size, then perhaps one field that has none. */
struct ctf_run {
	uint32_t size;
	uint32_t word_count, number_count;
	const struct ctf_word *words;
	/* What no word can copy. These are filled last, and touch only their own bytes. */
	const struct ctf_number {
		const struct sx_field *field;
		uint32_t to, size;
	} * numbers;
	const struct ctf_shape *after;
};

struct ctf_plan {
	struct ctf_shape scopes[CTF_SCOPES];
	uint32_t
		id_bytes; /* the common context starts with the thread's id, or its process's too */
	uint32_t run_count;
	const struct ctf_run *runs;
};

/* The fields that stand for sx_event.tid and sx_event.pid. */
extern const struct sx_field sx_ctf_id_fields[2];

/* Compile @plan's scopes, which describe @cls. */
struct sx_error *sx_ctf_plan_compile(struct sx_arena *arena, const struct sx_class *cls,
				     struct ctf_plan *plan);

void sx_ctf_put_field(struct sx_buf *out, const struct ctf_shape *shape,
		      const struct sx_event *event);

/* @at has room for the run and for 8 bytes more. */
SX_INLINE void ctf_put_run(char *at, const struct ctf_run *run, const struct sx_event *event)
{
	const uint8_t *data = event->data;

	for (const struct ctf_word *w = run->words, *end = w + run->word_count; w < end; w++) {
		uint64_t word = sx_load64(data + w->from, false);

		sx_store64(at + w->to, SX_HOST_BIG_ENDIAN ? word << w->shift : word >> w->shift);
	}
	for (const struct ctf_number *n = run->numbers, *end = n + run->number_count; n < end;
	     n++) {
		if (n->field->type.kind == SX_STRING) {
			struct sx_span text = sx_field_text(event, n->field);

			memset(at + n->to, 0, n->size);
			memcpy(at + n->to, text.data, SX_MIN(text.size, n->size));
		} else {
			sx_store(at + n->to, n->size, sx_field_int(event, n->field));
		}
	}
}
