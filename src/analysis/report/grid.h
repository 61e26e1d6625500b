/* A report's tables as people see them: the rows worth showing, with every cell as text. */
#pragma once

#include "analysis/report/table.h"

enum { SX_GRID_COLUMNS = 24 };

struct sx_grid_row {
	const char *cells[SX_GRID_COLUMNS]; /* safe for a terminal */
	double bar; /* from 0 to 1; negative: the row has none */
	int32_t tid; /* -1: the row is about no one thread */
	bool has_time;
	int64_t begin, end; /* of an outlier, or of the row's longest duration */
};

struct sx_grid {
	const char *title;
	size_t column_count;
	struct sx_grid_row head;
	bool is_text[SX_GRID_COLUMNS]; /* as opposed to a number */
	SX_VEC(struct sx_grid_row) rows;
	size_t more; /* rows that were left out */
};

/* Call @visit for each grid of a settled sheet. Failure sticks in @out. */
void sx_sheet_each_grid(struct sx_sheet *sheet,
			void (*visit)(const struct sx_grid *grid, struct sx_buf *out),
			struct sx_buf *out);
/* Append a sentence on the unpaired and lost events. */
void sx_sheet_describe_gaps(const struct sx_sheet *sheet, struct sx_buf *out);
