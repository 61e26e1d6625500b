/*
 * An event's text to its fields.
 *
 * A form is literal text with conversions, like scanf's. A field is named in braces, as in
 * "%{id}l", or else by the word before it, as in "pid=%d".
 *
 *   d u l U   a signed or unsigned integer of 32 bits; of 64 bits
 *   x X       64 bits in hexadecimal; shown so, but maybe written in decimal
 *   s *       any text, kept or skipped
 *   v         a word, whose type follows from all the values that it has
 *   _         any blanks
 *   D         a device, MAJOR,MINOR
 *   A B       six system call arguments; the same as bytes
 *   E         what a system call returns
 *   t I       a call's duration, and its indent, in the function graph
 *   T         a task state
 *   V R C M O labels, which sx_text_meaning() gives
 *
 * Only a system call's text has o, an octal number, and S, the string that an argument points to.
 */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "read/ftrace/text_known.h"

enum { SX_TEXT_MAX_FIELDS = 64, SX_TEXT_ARGUMENTS = 6, SX_TEXT_MAX_SLOT = 8 * SX_TEXT_ARGUMENTS };

/* The ways to read a word, best first. None: it is a string. */
enum {
	SX_READS_SIGNED = 1,
	SX_READS_PREFIXED = 2, /* hexadecimal after "0x" */
	SX_READS_UNSIGNED = 4,
	SX_READS_ADDRESS = 8, /* 8 or 16 hexadecimal digits */
	SX_READS_BOOL = 16,
	SX_READS_ANY = 31,
};

/* Its slot holds a number, or for 's' and 'v' its length << 16 | its offset in the line. */
struct sx_text_field {
	struct sx_span name;
	char letter;
	uint8_t readings; /* for 'v': those that every value so far allows */
	uint16_t offset; /* of its slot */
};

struct sx_text_step {
	const char *literal; /* comes before the conversion */
	size_t literal_size;
	struct sx_text_field field; /* the letter is 0 in the last step; no name: no slot */
};

struct sx_text_form {
	const struct sx_text_step *steps;
	size_t size; /* of its slots */
};

/* Where one event's fields go. */
struct sx_text_values {
	const uint8_t *line;
	uint8_t *slots; /* with room for SX_TEXT_MAX_FIELDS of 8 bytes after a form's */
	size_t size;
	size_t count; /* of the fields that the text itself names, which follow a form's */
	struct sx_text_field named[SX_TEXT_MAX_FIELDS];
};

struct sx_error *sx_text_compile(const char *source, struct sx_arena *arena,
				 struct sx_text_form *out);
/* If @text has this form, fill the slots, and leave in @text what follows it. */
bool sx_text_match(const struct sx_text_form *form, struct sx_text *text,
		   struct sx_text_values *values);
/* Add "KEY=VALUE KEY=VALUE", where a value may hold blanks. */
void sx_text_split_pairs(struct sx_text text, struct sx_text_values *values);
/* Add a system call's "NAME: VALUE, NAME: VALUE". False, with nothing added: it is not that. */
bool sx_text_split_arguments(struct sx_text text, struct sx_text_values *values);
void sx_text_add_number(struct sx_text_values *values, struct sx_span name, char letter,
			uint64_t value);
void sx_text_add_text(struct sx_text_values *values, struct sx_span name, char letter,
		      struct sx_text text);

/* The bytes in the slot of a conversion. */
size_t sx_text_slot_size(char letter);
unsigned sx_text_readings(struct sx_text word);
/* The value of a word that allows @reading. */
int64_t sx_text_read(struct sx_text word, unsigned reading);
/* Labels or numbers, joined by "|". */
bool sx_text_take_labels(struct sx_text *t, const struct sx_meaning *meaning, uint64_t *out);
