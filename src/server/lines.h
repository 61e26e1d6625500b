/* Reading the events of an index's rows back from the trace, as the table's cells. */
#pragma once

#include "server/index.h"

enum sx_cell {
	SX_CELL_TIME,
	SX_CELL_CPU,
	SX_CELL_THREAD,
	SX_CELL_TID,
	SX_CELL_EVENT,
	SX_CELL_CONTENTS,
	SX_CELL_NS,
	SX_CELL_COUNT,
};

typedef struct sx_error *sx_line_visitor(const struct sx_event *event, size_t row, void *context);

/* Visit the rows from @first up to @end. The cost follows their number, however sparse they are. */
struct sx_error *sx_lines_read(const struct sx_experiment *experiment, const struct sx_index *index,
			       size_t first, size_t end, sx_line_visitor *visit, void *context);
/* The text of a cell, which replaces the content of @buffer. */
const char *sx_line_cell(const struct sx_event *event, enum sx_cell column, struct sx_buf *buffer);
