/* The functions that queries get beyond SQLite's own: label() and percentile(). */
#include <math.h>
#include <sextant/event.h>

#include "base/nearest.h"
#include "sql/database.h"

static void fail(sqlite3_context *context, struct sx_error *error)
{
	sqlite3_result_error_code(context, sx_sql_status(sqlite3_user_data(context), error));
}

static const char *text_of(sqlite3_value *value)
{
	return (const char *)sqlite3_value_text(value) ?: "";
}

/* Of several recordings, the first that has a label for the value answers. */
static struct sx_error *find_label(const struct sx_sql *sql, sqlite3_value **arguments,
				   const char **out)
{
	const struct sx_sql_table *table = sx_sql_find_table(sql, text_of(arguments[0]));
	struct sx_nearest nearest = { text_of(arguments[1]) };
	bool has_field = false;

	if (!table || table->source != &sx_sql_class_events)
		return sx_error_new(SX_ERR_USAGE, "label(): no table of events is named '%s'",
				    text_of(arguments[0]));
	sx_vec_each(cls, &table->classes) {
		const struct sx_field *field = sx_class_find(*cls, nearest.wanted);

		has_field |= field != NULL;
		if (!*out && sqlite3_value_type(arguments[2]) == SQLITE_INTEGER)
			*out = sx_field_label(field, sqlite3_value_int64(arguments[2]));
	}
	if (has_field)
		return NULL;
	sx_class_each(field, table->classes.items[0])
		sx_nearest_offer(&nearest, field->name);
	return sx_nearest_advise(&nearest,
				 sx_error_new(SX_ERR_USAGE, "label(): %s has no field '%s'",
					      table->name, nearest.wanted));
}

static void label(sqlite3_context *context, int count, sqlite3_value **arguments)
{
	const char *text = NULL;
	struct sx_error *error = find_label(sqlite3_user_data(context), arguments, &text);

	if (error)
		fail(context, error);
	else
		sqlite3_result_text(context, text, -1, SQLITE_STATIC);
}

struct sample {
	double real;
	int64_t integer; /* exact, where a double is not */
};

struct samples {
	SX_VEC(struct sample) all;
	double percent;
	bool has_reals;
};

static void add_sample(sqlite3_context *context, int count, sqlite3_value **arguments)
{
	struct samples *samples = sqlite3_aggregate_context(context, sizeof(*samples));
	int type = sqlite3_value_type(arguments[0]), rank_type = sqlite3_value_type(arguments[1]);
	double percent = sqlite3_value_double(arguments[1]);

	if (type == SQLITE_NULL)
		return;
	if (type > SQLITE_FLOAT || rank_type > SQLITE_FLOAT || percent < 0 || percent > 100)
		return fail(context, sx_error_new(SX_ERR_USAGE, "percentile() takes numbers, and "
								"then a number from 0 to 100"));
	if (!samples || !sx_vec_push(&samples->all, (struct sample){
							    sqlite3_value_double(arguments[0]),
							    sqlite3_value_int64(arguments[0]),
						    }))
		return sqlite3_result_error_nomem(context);
	samples->percent = percent;
	samples->has_reals |= type == SQLITE_FLOAT;
}

static int by_size(const void *left, const void *right)
{
	const struct sample *a = left, *b = right;

	return SX_CMP(a->real, b->real) ?: SX_CMP(a->integer, b->integer);
}

/* By nearest rank, so the result is one of the values. */
static void percentile(sqlite3_context *context)
{
	struct samples *samples = sqlite3_aggregate_context(context, 0);

	if (!samples || !samples->all.count)
		return;
	sx_vec_sort(&samples->all, by_size);

	/* 99.9% of 1000 is a hair above 999 in binary. */
	double rank = ceil(samples->percent * samples->all.count / 100 - 1e-7);
	struct sample found = samples->all.items[rank < 1 ? 0 : (size_t)rank - 1];

	if (samples->has_reals)
		sqlite3_result_double(context, found.real);
	else
		sqlite3_result_int64(context, found.integer);
	sx_vec_fini(&samples->all);
}

int sx_sql_add_functions(struct sx_sql *sql)
{
	int flags = SQLITE_UTF8 | SQLITE_DETERMINISTIC;

	return sqlite3_create_function(sql->db, "label", 3, flags, sql, label, NULL, NULL) ?:
		       sqlite3_create_function(sql->db, "percentile", 2, flags, sql, NULL,
					       add_sample, percentile);
}
