/* A connection and its tables. */
#pragma once

#include <sqlite3.h>

#include "analysis/kernel/kernel.h"
#include "analysis/xml/result.h"
#include "model/selection.h"
#include "sql/current.h"
#include "sql/table.h"

struct sx_sql {
	struct sx_trace *trace;
	sqlite3 *db;
	/* What the caller selected. @options has only the names and the times, both always set. */
	struct sx_selection *selection;
	struct sx_iter_options options;
	bool tests_events; /* by CPU, thread or filter */

	SX_VEC(struct sx_sql_table *) tables;
	struct sx_pool names; /* of tables, in lower case */
	SX_VEC(struct sx_sql_table *) named; /* by the id of a name */
	SX_VEC(const struct sx_xml_result *) xml;
	struct sx_kernel *kernel; /* once a query needed it */
	struct sx_sql_turns turns; /* the same */
	struct sx_arena arena;

	/* Of the running statement. */
	SX_VEC(struct sx_sql_plan *) plans;
	struct sx_error *error; /* the first from a table or a function */
};

struct sx_error *sx_sql_kernel(struct sx_sql *sql, const struct sx_kernel **out);
/* The table of that name, in any letter case, or NULL. */
struct sx_sql_table *sx_sql_find_table(const struct sx_sql *sql, const char *name);
/* Keep @error for the statement's caller, and give the code that tells SQLite. NULL: SQLITE_OK. */
int sx_sql_status(struct sx_sql *sql, struct sx_error *error);

/*
 * Add @name to @pool in lower case, with a number after it if it is there already. *@out is the
 * name that was free, in @arena.
 */
struct sx_error *sx_sql_claim(struct sx_pool *pool, struct sx_arena *arena, const char *name,
			      const char **out);
/* The id of @name in such a pool, or -1. */
int32_t sx_sql_claimed(const struct sx_pool *pool, const char *name);

extern const sqlite3_module sx_sql_module;
/* Returns SQLite's status. */
int sx_sql_add_functions(struct sx_sql *sql);
