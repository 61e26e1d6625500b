/* What the parts of the text reader share. */
#pragma once

#include "base/spool.h"
#include "read/ftrace/text_parse.h"

extern const struct sx_reader sx_trace_text_reader;

/* text_preamble.c: the lines above the first event. */
bool sx_text_is_trace(struct sx_span input);
bool sx_text_is_html(struct sx_span input);
bool sx_text_is_packed(struct sx_span input);
/* The offset at which lines start: after a byte-order mark, or at the trace inside a page. */
size_t sx_text_find_start(struct sx_span input);
/* If the source's file is atrace's compressed output, replace it with the text. */
struct sx_error *sx_text_unpack_atrace(struct sx_source *source);
/* Take what the header says about the machine. *@lost is what was overwritten before the text. */
struct sx_error *sx_text_read_preamble(struct sx_source *source, struct sx_span input,
				       uint64_t *lost);
/* Tell the user of @block's lines that were no events; @first_line is the number of its first. */
void sx_text_note_strays(struct sx_source *source, const struct sx_text_block *block,
			 uint64_t first_line);

/* text_live.c: text from a pipe, as it arrives. It takes over @input->live_fd and the source. */
struct sx_error *sx_text_open_live(struct sx_source *source, const struct sx_input *input);
