/* Opening a connection, and naming its tables. */
#include "sql/database.h"
#include "base/letters.h"

enum { STEPS_BETWEEN_CHECKS = 100000 };

int sx_sql_status(struct sx_sql *sql, struct sx_error *error)
{
	if (!error)
		return SQLITE_OK;
	if (sql->error)
		sx_error_free(error);
	else
		sql->error = error;
	return SQLITE_ERROR;
}

struct sx_error *sx_sql_kernel(struct sx_sql *sql, const struct sx_kernel **out)
{
	if (!sql->kernel)
		SX_TRY(sx_kernel_open(sql->trace, false, &sql->kernel));
	*out = sql->kernel;
	return NULL;
}

struct sx_sql_table *sx_sql_find_table(const struct sx_sql *sql, const char *name)
{
	int32_t id = sx_sql_claimed(&sql->names, name);

	return id < 0 ? NULL : sql->named.items[id];
}

struct sx_error *sx_sql_describe(struct sx_sql_table *table)
{
	const struct sx_sql_source *source = table->source;

	if (table->columns.count)
		return NULL;

	struct sx_error *error = source->describe ? source->describe(table) : NULL;

	for (const struct sx_sql_column *column = source->columns; column && column->name; column++)
		if (!error && !sx_vec_push(&table->columns, *column))
			error = sx_error_nomem();
	if (error)
		table->columns.count = 0;
	return error;
}

/* A module without xCreate is a table of its own name, which costs nothing until it is used. */
static struct sx_error *add_name(struct sx_sql *sql, struct sx_sql_table *table, const char *name)
{
	SX_NEED(sx_vec_reserve(&sql->named, 1));
	SX_TRY(sx_sql_claim(&sql->names, &sql->arena, name, &name));
	sql->named.items[sql->named.count++] = table;
	table->name = table->name ?: name;
	SX_NEED(sqlite3_create_module(sql->db, name, &sx_sql_module, table) == SQLITE_OK);
	return NULL;
}

static struct sx_error *add_table(struct sx_sql *sql, const char *name,
				  const struct sx_sql_source *source, struct sx_sql_table **out)
{
	struct sx_sql_table *table = SX_NEED(sx_arena_new(&sql->arena, struct sx_sql_table, 1));

	*table = (struct sx_sql_table){ sql, .source = source };
	SX_NEED(sx_vec_push(&sql->tables, table));
	*out = table;
	return add_name(sql, table, name);
}

/* A name that needs no quotes: "provider:event" becomes provider_event. */
static struct sx_error *plain_name(struct sx_sql *sql, const struct sx_class *cls, char **out)
{
	const char *name = cls->is_tracepoint ? cls->short_name : cls->name;

	*out = SX_NEED(
		sx_arena_printf(&sql->arena, "%s%s", sx_identifier_length(name) ? "" : "_", name));
	for (char *at = *out; *(at += sx_identifier_length(at));)
		*at = '_';
	return NULL;
}

/* The classes of one name, from any number of recordings, share a table. */
static struct sx_error *add_class_tables(struct sx_sql *sql, struct sx_sql_table *events)
{
	SX_AUTO(sx_pool_fini) struct sx_pool seen = {};
	size_t first = sql->tables.count;

	sx_vec_each(at, &sql->trace->classes) {
		const struct sx_class *cls = *at;
		struct sx_sql_table *table;
		char *name;

		if (!sx_class_is_named(cls, sql->options.names) ||
		    !sx_selection_takes_class(sql->selection, cls))
			continue;

		int32_t id = sx_pool_add(&seen, sx_span_of(cls->name));

		SX_NEED(id >= 0);
		if (first + id == sql->tables.count) {
			SX_TRY(plain_name(sql, cls, &name));
			SX_TRY(add_table(sql, name, &sx_sql_class_events, &table));
		}
		SX_NEED(sx_vec_push(&sql->tables.items[first + id]->classes, cls));
		SX_NEED(sx_vec_push(&events->classes, cls));
	}
	for (size_t id = 0; id < seen.strings.count; id++)
		if (!sx_sql_find_table(sql, sx_pool_text(&seen, id)))
			SX_TRY(add_name(sql, sql->tables.items[first + id],
					sx_pool_text(&seen, id)));
	return NULL;
}

static struct sx_error *add_tables(struct sx_sql *sql)
{
	static const struct {
		const char *name;
		const struct sx_sql_source *source;
	} own[] = {
		{ "events", &sx_sql_events },		{ "threads", &sx_sql_threads },
		{ "states", &sx_sql_states },		{ "thread_states", &sx_sql_thread_states },
		{ "xml_states", &sx_sql_xml_states },	{ "segments", &sx_sql_segments },
		{ "view_states", &sx_sql_view_states }, { "tables", &sx_sql_tables },
	};
	struct sx_sql_table *table;

	for (size_t i = 0; i < SX_COUNT(own); i++)
		SX_TRY(add_table(sql, own[i].name, own[i].source, &table));
	return add_class_tables(sql, sql->tables.items[0]);
}

/* SQLite calls these read-only, but they open files or change settings. */
static int authorize(void *context, int action, const char *first, const char *second,
		     const char *database, const char *view)
{
	if (action == SQLITE_PRAGMA)
		return !sqlite3_strlike("table_%info", first, 0) ? SQLITE_OK : SQLITE_DENY;
	return action == SQLITE_ATTACH || action == SQLITE_DETACH || action == SQLITE_TRANSACTION ||
			       action == SQLITE_SAVEPOINT ?
		       SQLITE_DENY :
		       SQLITE_OK;
}

static int is_stopped(void *trace)
{
	return sx_trace_is_stopped(trace);
}

static struct sx_error *connect(struct sx_sql *sql)
{
	int status = sqlite3_open_v2(":memory:", &sql->db,
				     SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, NULL);

	status = status ?:
			  sqlite3_db_config(sql->db, SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, 0, NULL);
	status = status ?:
			  sqlite3_db_config(sql->db, SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER, 0, NULL);
	status = status ?: sx_sql_add_functions(sql);
	status = status ?: sqlite3_set_authorizer(sql->db, authorize, NULL);
	if (status)
		return sx_error_new(SX_ERR_SYSTEM, "cannot start SQLite: %s",
				    sqlite3_errstr(status));
	sqlite3_limit(sql->db, SQLITE_LIMIT_WORKER_THREADS, sql->trace->jobs - 1);
	sqlite3_progress_handler(sql->db, STEPS_BETWEEN_CHECKS, is_stopped, sql->trace);
	return NULL;
}

static void sql_closep(struct sx_sql **sql)
{
	sx_sql_close(*sql);
}

struct sx_error *sx_sql_open(struct sx_trace *trace, const struct sx_iter_options *select,
			     struct sx_sql **out)
{
	SX_AUTO(sql_closep) struct sx_sql *sql = SX_NEED(calloc(1, sizeof(*sql)));
	struct sx_query query = sx_query_of(select);
	const struct sx_iter_options *given = &query.options;

	sx_vec_each(source, &trace->sources)
		if ((*source)->is_live)
			return sx_error_new(SX_ERR_USAGE, "%s: SQL cannot reread a live input",
					    (*source)->path);
	query.options.names = select ? given->names : SX_NAMES_LTTNG;
	query.options.losses = false;
	sql->trace = trace;
	sql->options =
		(struct sx_iter_options){ sizeof(sql->options), given->names,
					  .begin = given->has_begin ? given->begin : INT64_MIN,
					  .end = given->has_end ? given->end : INT64_MAX };
	sql->tests_events = given->cpus.count || given->tids.count || given->filter;
	SX_TRY(sx_selection_open(trace, &query, &sql->selection));
	SX_TRY(connect(sql));
	SX_TRY(add_tables(sql));
	*out = SX_MOVE(sql);
	return NULL;
}

struct sx_error *sx_sql_add_xml(struct sx_sql *sql, const struct sx_xml_result *result)
{
	sx_vec_each(table, &sql->tables)
		if ((*table)->state)
			return sx_error_new(SX_ERR_USAGE, "add XML results before the first query");
	SX_NEED(sx_vec_push(&sql->xml, result));
	return NULL;
}

void sx_sql_close(struct sx_sql *sql)
{
	if (!sql)
		return;
	sqlite3_close(sql->db);
	sx_vec_each(at, &sql->tables) {
		struct sx_sql_table *table = *at;

		if (table->state && table->source->fini)
			table->source->fini(table);
		sx_vec_fini(&table->columns);
		sx_vec_fini(&table->classes);
	}
	sx_vec_fini(&sql->tables);
	sx_vec_fini(&sql->named);
	sx_vec_fini(&sql->xml);
	sx_vec_fini(&sql->plans);
	sx_pool_fini(&sql->names);
	sx_arena_fini(&sql->arena);
	sx_kernel_close(sql->kernel);
	sx_sql_turns_fini(&sql->turns);
	sx_selection_close(sql->selection);
	free(sql);
}
