/* How one use of a table in a statement is to be read. */
#pragma once

#include "sql/database.h"
#include "sql/rows.h"

enum { SX_SQL_MAX_TERMS = 16 };

/* A constraint whose value comes with each scan. */
struct sx_sql_term {
	uint16_t column;
	uint8_t test; /* SQLITE_INDEX_CONSTRAINT_* */
	bool is_fixed; /* a literal, so the same in every scan */
	bool is_list; /* of IN */
};

struct sx_sql_plan {
	uint64_t used; /* a bit for each column */
	struct sx_sql_term terms[SX_SQL_MAX_TERMS];
	size_t term_count;
	struct sx_sql_keys groups; /* if any, equal rows must come together */
	bool is_backwards; /* in time */

	/* A join scans again for each outer row. Those scans share rows, grouped by some terms. */
	unsigned scans;
	SX_VEC(struct sx_sql_index {
		uint32_t terms;
		struct sx_sql_rows *rows;
	}) indexes;
};

/* SQLite's xBestIndex. The plan's place in sx_sql.plans becomes idxNum. */
struct sx_error *sx_sql_plan(const struct sx_sql_table *table, sqlite3_index_info *info);
void sx_sql_drop_plans(struct sx_sql *sql);

/* The bounds of all terms, or with @only_fixed those that hold for every scan. */
struct sx_error *sx_sql_bound(const struct sx_sql_table *table, const struct sx_sql_plan *plan,
			      sqlite3_value **values, bool only_fixed, struct sx_sql_bounds *out);
/* Whether equal values of the column are also the same bits or bytes. */
static inline bool sx_sql_can_group(const struct sx_sql_column *column)
{
	return column->type <= SX_SQL_TYPE_TEXT;
}

/* Whether an index can serve the term. */
static inline bool sx_sql_is_key(const struct sx_sql_table *table, const struct sx_sql_term *term)
{
	const struct sx_sql_column *column = &table->columns.items[term->column];

	return term->test == SQLITE_INDEX_CONSTRAINT_EQ && !term->is_fixed && !term->is_list &&
	       sx_sql_can_group(column) && column->role != SX_SQL_TIME;
}
