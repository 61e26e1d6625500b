/*
 * The used columns of a table's rows, held in memory: in groups with equal keys, and by time
 * within a group. They serve GROUP BY, the inner side of a join, and reading backwards.
 */
#pragma once

#include "sql/table.h"

enum { SX_SQL_MAX_KEYS = 16 };

struct sx_sql_keys {
	size_t count;
	uint16_t columns[SX_SQL_MAX_KEYS];
	bool is_falling[SX_SQL_MAX_KEYS];
};

struct sx_sql_rows;

/* The rows from @first to before @end of one group. */
struct sx_sql_run {
	size_t group, first, end;
};

struct sx_error *sx_sql_rows_open(struct sx_sql_table *table, const struct sx_sql_bounds *bounds,
				  const struct sx_sql_keys *keys, struct sx_sql_rows **out);
void sx_sql_rows_close(struct sx_sql_rows *rows);
/* Put the groups in the order of their keys. After this they cannot be found by key. */
void sx_sql_rows_sort(struct sx_sql_rows *rows);

/* All of a group; empty past the last one. No group is empty. */
struct sx_sql_run sx_sql_rows_group(const struct sx_sql_rows *rows, size_t group);
/* The rows with these keys whose time is from @begin to @end. */
struct sx_sql_run sx_sql_rows_find(const struct sx_sql_rows *rows, const struct sx_sql_cell *keys,
				   int64_t begin, int64_t end);
/* From the group at @index. A text lives as long as @rows. */
struct sx_sql_cell sx_sql_rows_read(const struct sx_sql_rows *rows, size_t index, size_t row,
				    size_t column);

/* For sx_sql_source.gather: say how many parts there are, then fill each on one thread. */
struct sx_error *sx_sql_gather_split(struct sx_sql_gather *gather, size_t parts);
struct sx_error *sx_sql_gather_add(struct sx_sql_gather *gather, size_t index, int64_t time,
				   const void *row);
