/*
 * A row as a screen shows it. States at least a column wide come one by one. Shorter ones are
 * mixed, column by column, so that none vanishes and the picture shows each one's share.
 *
 * The cost follows the columns, not the states: at every 64th state a row has a milestone, which
 * holds the time and how long each style has lasted until then.
 */
#pragma once

#include "server/output.h"

/* A mixed column is this many bands high. Styles past the last that can be mixed count as it. */
enum { SX_BANDS = 16, SX_MIXED_STYLES = 56, SX_FIRST_LETTER = '#' };

struct sx_error *sx_row_summarize(struct sx_graph_row *row);

/*
 * Append the members "states": [[start, end, style, label?]], counted from the window's start;
 * "columns", which are mixed; and "mix", with a letter for each of their bands from the bottom
 * up: SX_FIRST_LETTER plus the style's place in the row, or a space for nothing.
 */
struct sx_error *sx_row_sample(const struct sx_graph_row *row, const struct sx_window *window,
			       struct sx_buf *reply);
