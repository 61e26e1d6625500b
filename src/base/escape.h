/* Text from a trace or a user, written so that it stays text wherever it goes. */
#pragma once

#include "base/buf.h"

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
