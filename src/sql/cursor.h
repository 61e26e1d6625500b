/* One scan of a table: straight from its source, or over rows that are held in memory. */
#pragma once

#include "sql/plan.h"

struct sx_sql_cursor {
	sqlite3_vtab_cursor base;
	struct sx_sql_table *table;
	struct sx_sql_plan *plan;
	struct sx_sql_bounds bounds;
	struct sx_buf scratch;
	bool is_done;

	/* From the source. */
	void *scan;
	const void *row;

	/* From memory. @run is what is left of a group, with the current row at one end. */
	const struct sx_sql_rows *rows;
	struct sx_sql_run run;
	struct sx_sql_rows *window; /* backwards from the source, the rows of a stretch of time */
	int64_t earliest; /* where the last window begins */
	uint64_t stretch;

	/* See sx_sql_cursor_id(). */
	struct sx_map twins;
	bool has_id;
	int64_t id;
};

struct sx_error *sx_sql_cursor_start(struct sx_sql_cursor *cursor, struct sx_sql_plan *plan,
				     sqlite3_value **values);
struct sx_error *sx_sql_cursor_next(struct sx_sql_cursor *cursor);
/* A text lasts until the next call. */
struct sx_sql_cell sx_sql_cursor_read(struct sx_sql_cursor *cursor, size_t column);
struct sx_error *sx_sql_cursor_id(struct sx_sql_cursor *cursor, int64_t *out);
void sx_sql_cursor_fini(struct sx_sql_cursor *cursor);
