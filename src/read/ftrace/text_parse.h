/*
 * Lines to records. Each thread has its own parser. A shape is an event's name with the fields that
 * its text has; the parsers' shapes become classes once they are done.
 */
#pragma once

#include "model/source.h"
#include "read/ftrace/text_fields.h"
#include "read/ftrace/text_head.h"

enum { SX_TEXT_MAX_LINE = UINT16_MAX, SX_TEXT_MAX_SHAPES = 16384, SX_TEXT_LOSS = UINT16_MAX };

/* An event's aux. Its payload is its line, from the thread's name on. */
struct __attribute__((packed, aligned(4))) sx_text_record {
	int64_t ts;
	uint64_t line; /* its offset in the input, or else in the record; for a loss, the count */
	uint32_t size; /* of the record */
	uint32_t stack; /* the offset of a struct sx_text_stack in the record, or 0 */
	int32_t tid, pid;
	int16_t cpu;
	uint16_t shape; /* or SX_TEXT_LOSS */
	uint16_t line_size, text_at;
	uint8_t comm_size, flags, preempt_count;
	bool holds_line;
	uint8_t slots[];
};

/* perf's call chain: the addresses, then for each a struct sx_text_frame, then their strings. */
struct __attribute__((packed)) sx_text_stack {
	uint32_t count;
	uint32_t chain_start; /* 1 if the first address is only the sample's own */
	uint8_t addresses[];
};

struct __attribute__((packed)) sx_text_frame {
	uint64_t start;
	uint32_t name, object; /* offsets among the strings, the first of which is empty */
};

struct sx_text_shape {
	const char *name;
	struct sx_text_field *fields;
	size_t field_count;
	bool has_words; /* some field is a 'v' */
	bool is_sample, has_flags, has_chain;
	uint64_t count, first; /* events, and the offset of the first */
	struct sx_class *cls;
};

/* Where a thread was first seen. */
struct sx_text_sighting {
	struct sx_span comm;
	int32_t tid, pid;
};

/* Lines that are no events: how many, and the index of the first in its block. */
struct sx_text_strays {
	uint64_t count, first;
};

/* What a stretch of the input gave. */
struct sx_text_block {
	size_t begin, end; /* in the input */
	uint64_t overwritten; /* given: events of any CPU that were lost before it */
	int64_t first_ts, last_ts;
	int32_t last_cpu;
	uint64_t lines;
	struct sx_text_strays foreign, broken;
	uint64_t lost, gaps;
	unsigned parser; /* which one's spool has the records, and where */
	uint64_t offset, size;
};

/* Set @is_html or @is_live, and zero the rest. */
struct sx_text_parser {
	bool is_html; /* what is no event is markup */
	bool is_live; /* the input does not last, so records hold their lines */
	struct sx_buf records; /* of the last block, in time order */
	SX_VEC(struct sx_text_shape) shapes;
	struct sx_pool signatures; /* of the shapes, in their order */
	SX_VEC(struct sx_text_sighting) sightings;

	SX_VEC(struct sx_text_event *) events;
	struct sx_pool tokens; /* of the events, in their order */
	struct sx_map threads;
	struct sx_buf scratch, joined, addresses, frames, strings;
	struct sx_arena arena;
};

/* Cut the next line off *@text, without its end and what a JavaScript string adds to that. */
bool sx_text_next_line(struct sx_text *text, struct sx_text *line);
/*
 * Parse the events whose first line starts in @block's range of @input, and the lines that follow
 * them. The range then says what was read. Lines before the first event belong to the first block.
 */
struct sx_error *sx_text_parse(struct sx_text_parser *parser, struct sx_span input,
			       struct sx_text_block *block, bool is_first);
void sx_text_parser_fini(struct sx_text_parser *parser);

/* text_events.c: what the parser knows of an event's name. */
enum sx_text_kind {
	SX_TEXT_PLAIN,
	SX_TEXT_SYSCALL, /* its text lists named arguments */
	SX_TEXT_MESSAGE, /* its text may go on over further lines */
	SX_TEXT_SAMPLE, /* perf's sample of something other than a tracepoint */
	SX_TEXT_PERF_RECORD, /* no event */
};

struct sx_text_event {
	const char *name;
	enum sx_text_kind kind;
	size_t form_count;
	struct sx_text_form forms[SX_TEXT_MAX_FORMS];
	uint32_t shapes[SX_TEXT_MAX_FORMS]; /* plus one, of each form with nothing after it */
};

/* Take the event's name off @head->rest, leaving its text. *@period is that of a perf sample. */
struct sx_error *sx_text_identify(struct sx_text_parser *parser, struct sx_text_head *head,
				  uint64_t *period, struct sx_text_event **out);
/* Read the fields of @text, after any in @values, and find or add their shape. */
struct sx_error *sx_text_find_shape(struct sx_text_parser *parser, struct sx_text_event *event,
				    struct sx_text text, struct sx_text_values *values,
				    struct sx_text_shape **out);

/* text_stacks.c: perf's "ADDRESS SYMBOL+OFFSET (OBJECT)". False: @line is not that. */
bool sx_text_add_frame(struct sx_text_parser *parser, struct sx_text line);
/* Append the frames so far to the records as a stack, and forget them. */
void sx_text_put_stack(struct sx_text_parser *parser, uint32_t chain_start);
struct sx_span sx_text_get_chain(const struct sx_event *event, const struct sx_field *field);
/* Name addresses as the event's own frames do. */
struct sx_error *sx_text_add_resolver(struct sx_source *source);

/* text_classes.c: set @shape->cls to a new class. */
struct sx_error *sx_text_add_class(struct sx_source *source, struct sx_text_shape *shape);
/* Whether @shape->cls can still describe all the events of @shape. */
bool sx_text_class_fits(const struct sx_text_shape *shape);
/*
 * Append the events of *@records, which @parser made from @input, and take those off it. At most
 * SX_BATCH_EVENTS.
 */
struct sx_error *sx_text_emit(const struct sx_source *source, const struct sx_text_parser *parser,
			      const uint8_t *input, struct sx_span *records,
			      struct sx_batch *batch);
