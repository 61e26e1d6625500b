/* Scanning a table whose rows are all made, as an array, when it is first read. */
#pragma once

#include "sql/database.h"

/* Open a scan, after @load has appended the rows if the table has none yet. */
struct sx_error *sx_sql_list_open(struct sx_sql_table *table, size_t row_size,
				  struct sx_error *(*load)(struct sx_sql_table *table,
							   struct sx_buf *rows),
				  void **out);
struct sx_error *sx_sql_list_next(void *context, const void **out);
void sx_sql_list_fini(struct sx_sql_table *table);

#define SX_SQL_LIST .next = sx_sql_list_next, .close = free, .fini = sx_sql_list_fini
