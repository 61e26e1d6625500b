/* Reading the events of an index's rows back from the trace, as the table's cells. */
#pragma once

#include "server/index.h"

enum sx_table_column {
	SX_COLUMN_TIME,
	SX_COLUMN_CPU,
	SX_COLUMN_THREAD,
	SX_COLUMN_TID,
	SX_COLUMN_EVENT,
	SX_COLUMN_CONTENTS,
	SX_COLUMN_NS,
	SX_COLUMN_COUNT,
};

typedef struct sx_error *sx_line_visitor(const struct sx_event *event, size_t row, void *context);

/* Visit the rows from @first up to @end. The cost follows their number, however sparse they are. */
struct sx_error *sx_lines_read(const struct sx_experiment *experiment, const struct sx_index *index,
			       size_t first, size_t end, sx_line_visitor *visit, void *context);
/* The text of a cell, which replaces the content of @buffer. */
const char *sx_line_cell(const struct sx_event *event, enum sx_table_column column,
			 struct sx_buf *buffer);
