/* The values of a scan's constraints, as bounds. One that is hard to be sure of is left out. */
#include "sql/plan.h"

static int64_t clamp(double value)
{
	return value >= 0x1p63 ? INT64_MAX : (value <= -0x1p63 ? INT64_MIN : (int64_t)value);
}

static void bound_time(struct sx_sql_bounds *bounds, enum sx_sql_role role, int test,
		       sqlite3_value *value)
{
	int type = sqlite3_value_type(value);
	int64_t time = type == SQLITE_FLOAT ? clamp(sqlite3_value_double(value)) :
					      sqlite3_value_int64(value);
	int64_t *low = role == SX_SQL_TIME ? &bounds->begin : &bounds->least_end;

	bounds->is_empty |= type == SQLITE_NULL;
	if (type != SQLITE_INTEGER && type != SQLITE_FLOAT)
		return;
	if (test != SQLITE_INDEX_CONSTRAINT_LT && test != SQLITE_INDEX_CONSTRAINT_LE)
		*low = SX_MAX(*low, time);
	/* What ends by a time also begins by then. */
	if (test != SQLITE_INDEX_CONSTRAINT_GT && test != SQLITE_INDEX_CONSTRAINT_GE)
		bounds->end = SX_MIN(bounds->end, time);
}

/* *@is_open is set if the value is of a type that SQLite might convert before it compares. */
static struct sx_error *add_choice(struct sx_sql_bounds *bounds, enum sx_sql_role role,
				   sqlite3_value *value, bool *is_open)
{
	int type = sqlite3_value_type(value);

	if (type == SQLITE_TEXT && role == SX_SQL_NAME) {
		const char *text = (const char *)SX_NEED(sqlite3_value_text(value));

		text = SX_NEED(sx_arena_strdup(&bounds->arena, text));
		*is_open |= strlen(text) != (size_t)sqlite3_value_bytes(value);
		SX_NEED(sx_vec_push(&bounds->names, text));
	} else if (type == SQLITE_INTEGER && role != SX_SQL_NAME) {
		int64_t id = sqlite3_value_int64(value);

		if (id == (int32_t)id && id != -1)
			SX_NEED(sx_vec_push(role == SX_SQL_CPU ? &bounds->cpus : &bounds->tids,
					    id));
	} else {
		*is_open |= type != SQLITE_NULL;
	}
	return NULL;
}

static struct sx_error *bound_choices(struct sx_sql_bounds *bounds, enum sx_sql_role role,
				      const struct sx_sql_term *term, sqlite3_value *value)
{
	size_t *count = role == SX_SQL_NAME ? &bounds->names.count :
			role == SX_SQL_CPU  ? &bounds->cpus.count :
					      &bounds->tids.count;
	sqlite3_value *item = value;
	bool is_open = false;

	if (*count)
		return NULL;
	for (int status = term->is_list ? sqlite3_vtab_in_first(value, &item) : SQLITE_OK;
	     status != SQLITE_DONE;
	     status = term->is_list ? sqlite3_vtab_in_next(value, &item) : SQLITE_DONE) {
		SX_NEED(status == SQLITE_OK);
		SX_TRY(add_choice(bounds, role, item, &is_open));
	}
	bounds->is_empty |= !is_open && !*count;
	*count = is_open ? 0 : *count;
	if (role == SX_SQL_NAME)
		bounds->name_test = term->test == SQLITE_INDEX_CONSTRAINT_EQ   ? SX_SQL_EQUAL :
				    term->test == SQLITE_INDEX_CONSTRAINT_GLOB ? SX_SQL_GLOB :
										 SX_SQL_LIKE;
	return NULL;
}

struct sx_error *sx_sql_bound(const struct sx_sql_table *table, const struct sx_sql_plan *plan,
			      sqlite3_value **values, bool only_fixed, struct sx_sql_bounds *out)
{
	out->used = plan->used;
	out->begin = out->least_end = INT64_MIN;
	out->end = INT64_MAX;
	out->cpus.count = out->tids.count = out->names.count = 0;
	out->is_empty = false;
	sx_arena_reset(&out->arena);
	for (size_t i = 0; i < plan->term_count; i++) {
		const struct sx_sql_term *term = &plan->terms[i];
		enum sx_sql_role role = table->columns.items[term->column].role;

		if (role == SX_SQL_PLAIN || (only_fixed && !term->is_fixed))
			continue;
		if (role == SX_SQL_TIME || role == SX_SQL_END)
			bound_time(out, role, term->test, values[i]);
		else
			SX_TRY(bound_choices(out, role, term, values[i]));
	}
	out->is_empty |= out->begin > out->end;
	return NULL;
}

bool sx_sql_bounds_take_name(const struct sx_sql_bounds *bounds, const char *name)
{
	sx_vec_each(wanted, &bounds->names)
		if (!(bounds->name_test == SX_SQL_EQUAL ? strcmp(*wanted, name) :
		      bounds->name_test == SX_SQL_GLOB	? sqlite3_strglob(*wanted, name) :
							  sqlite3_strlike(*wanted, name, 0)))
			return true;
	return !bounds->names.count;
}

void sx_sql_bounds_fini(struct sx_sql_bounds *bounds)
{
	sx_vec_fini(&bounds->cpus);
	sx_vec_fini(&bounds->tids);
	sx_vec_fini(&bounds->names);
	sx_arena_fini(&bounds->arena);
}
