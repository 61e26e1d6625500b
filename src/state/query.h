/* Pulling the intervals of one attribute of a finished history, null ones too. */
#pragma once

#include "state/history.h"

/* Set @history and @attribute, zero the rest, and seek. It needs no cleanup and may be copied. */
struct sx_history_cursor {
	const struct sx_history *history;
	int32_t attribute;
	struct sx_interval interval; /* the current one */
	bool is_done; /* there is none: the cursor is past the end */

	bool is_loaded;
	uint32_t block; /* the column's block_count stands for its tail */
	uint32_t at; /* of the next packed interval in @bytes */
	uint64_t number, total; /* intervals up to the current one, and up to the block's end */
	uint8_t bytes[SX_BLOCK_SIZE];
};

/* Move to the interval that holds @time, or the first one if @time is before the history. */
struct sx_error *sx_history_seek(struct sx_history_cursor *cursor, int64_t time);
struct sx_error *sx_history_next(struct sx_history_cursor *cursor);

/* How many intervals the attribute has, null ones too. */
uint64_t sx_history_size(const struct sx_history *history, int32_t attribute);
/* A usage error that gives the history's range, unless that overlaps @begin to @end. */
struct sx_error *sx_history_check_times(const struct sx_history *history, int64_t begin,
					int64_t end);
