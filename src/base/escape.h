/* Text from a trace or a user, written so that it stays text wherever it goes. */
#pragma once

#include "base/buf.h"
#include "base/scan.h"

/* Control characters, and all that is not ASCII. Adding one makes DEL negative too. */
static inline sx_bytes sx_odd_for_terminal(sx_bytes bytes)
{
	return (sx_bytes)((uint8_t __attribute__((vector_size(16))))bytes + 1) < ' ' + 1;
}

static inline sx_bytes sx_odd_for_json(sx_bytes bytes)
{
	return sx_odd_for_terminal(bytes) | (bytes == '"') | (bytes == '\\');
}

static inline sx_bytes sx_odd_for_csv(sx_bytes bytes)
{
	return sx_odd_for_terminal(bytes) | (bytes == '"');
}

/* For JSON and CSV, the inside of a quoted string. */
enum sx_medium { SX_FOR_LINE, SX_FOR_LINES /* keeps newlines and tabs */, SX_FOR_JSON, SX_FOR_CSV };

SX_INLINE sx_odd_fn *sx_odd_in(enum sx_medium medium)
{
	if (medium == SX_FOR_JSON)
		return sx_odd_for_json;
	return medium == SX_FOR_CSV ? sx_odd_for_csv : sx_odd_for_terminal;
}

/* @slack bytes after @text may be read, which is quicker. */
void sx_escape_for(struct sx_buf *out, struct sx_span text, size_t slack, enum sx_medium medium);
/* A JSON string with its quotes. Bytes that are not UTF-8 become U+FFFD. */
void sx_escape_json(struct sx_buf *out, struct sx_span text);
/* The same without the quotes. */
void sx_escape_json_inside(struct sx_buf *out, struct sx_span text);
/* A CSV cell, quoted if need be. What a spreadsheet would run as a formula gets a leading '. */
void sx_escape_csv(struct sx_buf *out, struct sx_span text);
/* For a terminal: control characters and bytes that are not UTF-8 become \n, \t, \r or \xNN. */
void sx_escape_terminal(struct sx_buf *out, struct sx_span text);
/* The same, padded to @width columns: on the left, or on the right if that is negative. */
void sx_escape_padded(struct sx_buf *out, struct sx_span text, int width);
/* The columns that escaped text takes, at one for each character. */
size_t sx_text_columns(struct sx_span text);
