/* Running statements, and saying what is wrong with one. */
#include "base/nearest.h"
#include "sql/plan.h"

/* What SQLite's JSON functions mark their results with. */
enum { JSON_SUBTYPE = 'J', MAX_QUERY_BYTES = 1 << 20 };

struct run {
	struct sx_sql *sql;
	sqlite3_stmt *statement;
	const char **names;
	struct sx_sql_value *values;
	bool *is_json;
};

static void run_fini(struct run *run)
{
	sqlite3_finalize(run->statement);
	sx_sql_drop_plans(run->sql);
	sx_error_free(SX_MOVE(run->sql->error));
	free(run->names);
	free(run->values);
	free(run->is_json);
}

static struct sx_error *refuse(void)
{
	return sx_error_advise(sx_error_new(SX_ERR_USAGE, "SQL: the tables are read-only"),
			       "use SELECT, with WITH in place of a view or a temporary table");
}

/* Offer the names of tables, or the columns of the tables that have been named. */
static struct sx_error *advise_name(const struct sx_sql *sql, const char *wanted, bool is_table,
				    struct sx_error *error)
{
	struct sx_nearest nearest = { strchr(wanted, '.') ? strrchr(wanted, '.') + 1 : wanted };

	sx_vec_each(table, &sql->tables) {
		if (is_table)
			sx_nearest_offer(&nearest, (*table)->name);
		sx_vec_each(column, &(*table)->columns)
			if (!is_table)
				sx_nearest_offer(&nearest, column->name);
	}
	return sx_nearest_advise(&nearest, error);
}

static struct sx_error *explain(struct sx_sql *sql, int status)
{
	static const char no_table[] = "no such table: ", no_column[] = "no such column: ";
	const char *message = sqlite3_errmsg(sql->db);

	if (sql->error)
		return SX_MOVE(sql->error);
	if (status == SQLITE_NOMEM)
		return sx_error_nomem();
	if (status == SQLITE_INTERRUPT)
		return sx_error_new(SX_ERR_STOPPED, "interrupted");
	if (status == SQLITE_AUTH || status == SQLITE_READONLY)
		return refuse();

	struct sx_error *error = sx_error_new(status == SQLITE_ERROR ? SX_ERR_USAGE : SX_ERR_SYSTEM,
					      "SQL: %s", message);

	if (sx_starts_with(message, no_table))
		return advise_name(sql, message + strlen(no_table), true, error);
	if (sx_starts_with(message, no_column))
		return advise_name(sql, message + strlen(no_column), false, error);
	return error;
}

static bool has_type(sqlite3_stmt *statement, int column, enum sx_sql_type type)
{
	return !sqlite3_stricmp(sqlite3_column_decltype(statement, column), sx_sql_type_name(type));
}

static struct sx_error *describe(struct run *run, size_t count)
{
	run->names = SX_NEED(calloc(count + 1, sizeof(*run->names)));
	run->values = SX_NEED(calloc(count + 1, sizeof(*run->values)));
	run->is_json = SX_NEED(calloc(count + 1, sizeof(*run->is_json)));
	for (size_t i = 0; i < count; i++) {
		run->names[i] = SX_NEED(sqlite3_column_name(run->statement, i));
		run->values[i].is_unsigned = has_type(run->statement, i, SX_SQL_TYPE_UNSIGNED);
		run->is_json[i] = has_type(run->statement, i, SX_SQL_TYPE_JSON);
	}
	return NULL;
}

static struct sx_error *fetch(struct run *run, size_t column)
{
	sqlite3_value *from = sqlite3_column_value(run->statement, column);
	struct sx_sql_value *to = &run->values[column];

	*to = (struct sx_sql_value){ .is_unsigned = to->is_unsigned };
	switch (sqlite3_value_type(from)) {
	case SQLITE_INTEGER:
		to->kind = SX_SQL_INTEGER;
		to->integer = sqlite3_value_int64(from);
		return NULL;
	case SQLITE_FLOAT:
		to->kind = SX_SQL_REAL;
		to->real = sqlite3_value_double(from);
		return NULL;
	case SQLITE_TEXT:
		to->kind = SX_SQL_TEXT;
		to->data = (const char *)SX_NEED(sqlite3_value_text(from));
		to->is_json = run->is_json[column] || sqlite3_value_subtype(from) == JSON_SUBTYPE;
		break;
	case SQLITE_BLOB:
		to->kind = SX_SQL_BLOB;
		to->data = sqlite3_value_blob(from) ?: "";
		break;
	default:
		return NULL;
	}
	to->size = sqlite3_value_bytes(from);
	return NULL;
}

/* Run the statement at *@text, if there is one, and move past it. */
static struct sx_error *run_one(struct sx_sql *sql, const char **text, size_t *statements,
				struct sx_error *(*visit)(const struct sx_sql_row *, void *),
				void *context)
{
	SX_AUTO(run_fini) struct run run = { sql };
	int status = sqlite3_prepare_v2(sql->db, *text, -1, &run.statement, text);

	if (status || !run.statement)
		return status ? explain(sql, status) : NULL;
	if (!sqlite3_stmt_readonly(run.statement) || !sqlite3_column_count(run.statement))
		return refuse();
	++*statements;
	/* The first step comes first, so that a query that fails at once writes nothing. */
	status = sqlite3_step(run.statement);
	if (status != SQLITE_ROW && status != SQLITE_DONE)
		return explain(sql, status);

	struct sx_sql_row row = { sqlite3_column_count(run.statement) };

	SX_TRY(describe(&run, row.count));
	row.names = run.names;
	SX_TRY(visit(&row, context));
	for (row.values = run.values; status == SQLITE_ROW; status = sqlite3_step(run.statement)) {
		for (size_t i = 0; i < row.count; i++)
			SX_TRY(fetch(&run, i));
		SX_TRY(visit(&row, context));
	}
	return status == SQLITE_DONE ? NULL : explain(sql, status);
}

struct sx_error *
sx_sql_query(struct sx_sql *sql, const char *query,
	     struct sx_error *(*visit)(const struct sx_sql_row *row, void *context), void *context)
{
	size_t statements = 0;

	if (sql->plans.count)
		return sx_error_new(SX_ERR_USAGE, "SQL: a query is running already");
	if (strlen(query) > MAX_QUERY_BYTES)
		return sx_error_new(SX_ERR_LIMIT, "SQL: the query has over %d bytes",
				    MAX_QUERY_BYTES);
	while (*query)
		SX_TRY(run_one(sql, &query, &statements, visit, context));
	return statements ? NULL : sx_error_new(SX_ERR_USAGE, "SQL: the query is empty");
}
