/* Tables as SQLite's virtual tables. */
#include "sql/cursor.h"

struct vtab {
	sqlite3_vtab base;
	struct sx_sql_table *table;
};

const char *sx_sql_type_name(enum sx_sql_type type)
{
	static const char *const names[] = {
		"INTEGER", "UNSIGNED BIG INT", "TEXT", "JSON TEXT", "REAL", "BLOB", "",
	};

	return names[type];
}

static struct sx_error *declare(sqlite3 *db, struct sx_sql_table *table)
{
	SX_TRY(sx_sql_describe(table));

	sqlite3_str *text = sqlite3_str_new(db);

	sx_vec_each(column, &table->columns) {
		/* Without a type, HIDDEN would give the column a numeric affinity. */
		const char *type = sx_sql_type_name(
			column->is_hidden && column->type == SX_SQL_TYPE_ANY ? SX_SQL_TYPE_BLOB :
									       column->type);

		sqlite3_str_appendf(text, "%s\"%w\" %s%s%s",
				    column == table->columns.items ? "CREATE TABLE x(" : ",",
				    column->name, type, column->is_hidden ? " HIDDEN" : "",
				    /* Without this, SQLite reads every row to find min(ts). */
				    column->role == SX_SQL_TIME ? " NOT NULL" : "");
	}
	sqlite3_str_appendall(text, ")");

	char *statement = SX_NEED(sqlite3_str_finish(text));
	int status = sqlite3_declare_vtab(db, statement);

	sqlite3_free(statement);
	return status ?
		       sx_error_new(SX_ERR_LIMIT, "table %s: %s", table->name, sqlite3_errmsg(db)) :
		       NULL;
}

static int connect(sqlite3 *db, void *context, int count, const char *const *arguments,
		   sqlite3_vtab **out, char **message)
{
	struct sx_sql_table *table = context;
	int status = sx_sql_status(table->sql, declare(db, table));
	struct vtab *vtab = status ? NULL : calloc(1, sizeof(*vtab));

	if (!vtab)
		return status ?: SQLITE_NOMEM;
	vtab->table = table;
	*out = &vtab->base;
	return SQLITE_OK;
}

static int disconnect(sqlite3_vtab *vtab)
{
	free(vtab);
	return SQLITE_OK;
}

static int best_index(sqlite3_vtab *vtab, sqlite3_index_info *info)
{
	struct sx_sql_table *table = ((struct vtab *)vtab)->table;

	return sx_sql_status(table->sql, sx_sql_plan(table, info));
}

static int open_cursor(sqlite3_vtab *vtab, sqlite3_vtab_cursor **out)
{
	struct sx_sql_cursor *c = calloc(1, sizeof(*c));

	if (!c)
		return SQLITE_NOMEM;
	c->table = ((struct vtab *)vtab)->table;
	*out = &c->base;
	return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *cursor)
{
	sx_sql_cursor_fini((struct sx_sql_cursor *)cursor);
	free(cursor);
	return SQLITE_OK;
}

static int filter(sqlite3_vtab_cursor *cursor, int plan, const char *text, int count,
		  sqlite3_value **values)
{
	struct sx_sql_cursor *c = (struct sx_sql_cursor *)cursor;
	struct sx_sql *sql = c->table->sql;

	return sx_sql_status(sql, sx_sql_cursor_start(c, sql->plans.items[plan], values));
}

static int next(sqlite3_vtab_cursor *cursor)
{
	struct sx_sql_cursor *c = (struct sx_sql_cursor *)cursor;
	struct sx_error *error = sx_sql_cursor_next(c);

	return error ? sx_sql_status(c->table->sql, error) : SQLITE_OK;
}

static int is_done(sqlite3_vtab_cursor *cursor)
{
	return ((struct sx_sql_cursor *)cursor)->is_done;
}

static int read_column(sqlite3_vtab_cursor *cursor, sqlite3_context *context, int column)
{
	struct sx_sql_cursor *c = (struct sx_sql_cursor *)cursor;
	struct sx_sql_cell cell = sx_sql_cursor_read(c, column);
	/* An index lasts as long as the statement. */
	sqlite3_destructor_type life = c->rows && !c->window ? SQLITE_STATIC : SQLITE_TRANSIENT;

	if (cell.kind == SX_SQL_INTEGER)
		sqlite3_result_int64(context, cell.integer);
	else if (cell.kind == SX_SQL_TEXT)
		sqlite3_result_text64(context, (const char *)cell.bytes.data, cell.bytes.size, life,
				      SQLITE_UTF8);
	else if (cell.kind == SX_SQL_REAL)
		sqlite3_result_double(context, cell.real);
	else if (cell.kind == SX_SQL_BLOB)
		sqlite3_result_blob64(context, cell.bytes.data, cell.bytes.size, life);
	return c->scratch.failed ? SQLITE_NOMEM : SQLITE_OK;
}

static int read_id(sqlite3_vtab_cursor *cursor, sqlite3_int64 *out)
{
	struct sx_sql_cursor *c = (struct sx_sql_cursor *)cursor;
	int64_t id = 0;
	int status = sx_sql_status(c->table->sql, sx_sql_cursor_id(c, &id));

	*out = id;
	return status;
}

const sqlite3_module sx_sql_module = {
	.xConnect = connect,
	.xBestIndex = best_index,
	.xDisconnect = disconnect,
	.xOpen = open_cursor,
	.xClose = close_cursor,
	.xFilter = filter,
	.xNext = next,
	.xEof = is_done,
	.xColumn = read_column,
	.xRowid = read_id,
};
