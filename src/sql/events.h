/* What the tables of events share: the columns of every event, and the way to the events. */
#pragma once

#include "sql/database.h"

enum sx_sql_content {
	SX_SQL_EVENT_TS,
	SX_SQL_EVENT_CPU,
	SX_SQL_EVENT_TID,
	SX_SQL_EVENT_PID,
	SX_SQL_EVENT_COMM,
	SX_SQL_EVENT_NAME,
	SX_SQL_EVENT_TEXT,
	SX_SQL_EVENT_FIELDS,
	SX_SQL_EVENT_FIELD,
	SX_SQL_EVENT_LABEL,
};

/* Their rows are events. */
struct sx_error *sx_sql_events_open(struct sx_sql_table *table, const struct sx_sql_bounds *bounds,
				    void **out);
struct sx_error *sx_sql_events_next(void *scan, const void **out);
void sx_sql_events_close(void *scan);
struct sx_error *sx_sql_events_gather(struct sx_sql_table *table,
				      const struct sx_sql_bounds *bounds,
				      struct sx_sql_gather *gather);
/* For the contents up to SX_SQL_EVENT_FIELDS. */
struct sx_sql_cell sx_sql_events_read(const struct sx_sql_table *table, const void *row,
				      size_t column, struct sx_buf *scratch);
