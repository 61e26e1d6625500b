#include "sql/cursor.h"

/* After so many scans with one plan, reading the table once more into an index pays. */
enum { SCANS_WITHOUT_INDEX = 2 };
/* The first window is this share of the time, and windows grow until they have this many rows. */
enum { FIRST_WINDOW_SHIFT = 10, WINDOW_ROWS = 1 << 15 };

static void stop(struct sx_sql_cursor *c)
{
	if (c->scan)
		c->table->source->close(SX_MOVE(c->scan));
	sx_sql_rows_close(SX_MOVE(c->window));
	sx_map_fini(&c->twins);
	c->rows = NULL;
	c->has_id = false;
	c->is_done = true;
}

void sx_sql_cursor_fini(struct sx_sql_cursor *c)
{
	stop(c);
	sx_sql_bounds_fini(&c->bounds);
	sx_buf_fini(&c->scratch);
}

static void enter(struct sx_sql_cursor *c, const struct sx_sql_rows *rows, struct sx_sql_run run)
{
	c->rows = rows;
	c->run = run;
	c->is_done = run.first == run.end;
}

/* Hold the latest rows that end with @c->bounds.end. */
static struct sx_error *load_window(struct sx_sql_cursor *c)
{
	for (;; c->bounds.end = c->bounds.begin - 1) {
		c->bounds.begin =
			c->bounds.end - SX_MIN(c->stretch, (uint64_t)c->bounds.end - c->earliest);
		sx_sql_rows_close(SX_MOVE(c->window));
		SX_TRY(sx_sql_rows_open(c->table, &c->bounds, &(struct sx_sql_keys){}, &c->window));
		enter(c, c->window, sx_sql_rows_group(c->window, 0));
		if (c->run.end < WINDOW_ROWS)
			c->stretch = c->stretch << 1 | 1;
		if (!c->is_done || c->bounds.begin == c->earliest)
			return NULL;
	}
}

static struct sx_error *start_backwards(struct sx_sql_cursor *c)
{
	int64_t first, last;

	SX_TRY(sx_trace_range(c->table->sql->trace, &first, &last));
	c->earliest = SX_MAX(first, c->bounds.begin);
	c->bounds.end = SX_MIN(last, c->bounds.end);
	c->stretch = ((uint64_t)last - first) >> FIRST_WINDOW_SHIFT;
	return c->earliest <= c->bounds.end ? load_window(c) : NULL;
}

/* The plan's rows by the keys that @terms has a bit for. */
static struct sx_error *find_index(struct sx_sql_cursor *c, sqlite3_value **values, uint32_t terms,
				   const struct sx_sql_keys *keys, const struct sx_sql_rows **out)
{
	SX_AUTO(sx_sql_bounds_fini) struct sx_sql_bounds fixed = {};
	struct sx_sql_plan *plan = c->plan;
	struct sx_sql_rows *rows;

	sx_vec_each(index, &plan->indexes) {
		*out = index->rows;
		if (index->terms == terms)
			return NULL;
	}
	SX_NEED(sx_vec_reserve(&plan->indexes, 1));
	SX_TRY(sx_sql_bound(c->table, plan, values, true, &fixed));
	SX_TRY(sx_sql_rows_open(c->table, &fixed, keys, &rows));
	if (plan->groups.count)
		sx_sql_rows_sort(rows);
	plan->indexes.items[plan->indexes.count++] = (struct sx_sql_index){ terms, rows };
	*out = rows;
	return NULL;
}

static struct sx_error *start_groups(struct sx_sql_cursor *c, sqlite3_value **values)
{
	const struct sx_sql_rows *rows;

	SX_TRY(find_index(c, values, 0, &c->plan->groups, &rows));
	enter(c, rows, sx_sql_rows_group(rows, 0));
	return NULL;
}

/* A value of another type than its column is no key, since SQLite may convert it to compare. */
static struct sx_error *start_lookup(struct sx_sql_cursor *c, sqlite3_value **values)
{
	struct sx_sql_cell cells[SX_SQL_MAX_KEYS];
	struct sx_sql_keys keys = {};
	const struct sx_sql_rows *rows;
	uint32_t terms = 0;

	for (size_t i = 0; i < c->plan->term_count; i++) {
		const struct sx_sql_term *term = &c->plan->terms[i];
		bool is_text = c->table->columns.items[term->column].type == SX_SQL_TYPE_TEXT;

		if (!sx_sql_is_key(c->table, term))
			continue;
		if (sqlite3_value_type(values[i]) == SQLITE_NULL)
			return NULL;
		if (sqlite3_value_type(values[i]) != (is_text ? SQLITE_TEXT : SQLITE_INTEGER))
			continue;
		cells[keys.count] = sx_sql_integer(sqlite3_value_int64(values[i]));
		if (is_text) {
			const uint8_t *text = SX_NEED(sqlite3_value_text(values[i]));

			cells[keys.count] = sx_sql_span(
				(struct sx_span){ text, sqlite3_value_bytes(values[i]) });
		}
		keys.columns[keys.count++] = term->column;
		terms |= 1U << i;
	}
	SX_TRY(find_index(c, values, terms, &keys, &rows));
	enter(c, rows, sx_sql_rows_find(rows, cells, c->bounds.begin, c->bounds.end));
	return NULL;
}

static bool wants_index(const struct sx_sql_cursor *c)
{
	const struct sx_sql_bounds *bounds = &c->bounds;
	bool has_key = false;

	for (size_t i = 0; i < c->plan->term_count; i++)
		has_key |= sx_sql_is_key(c->table, &c->plan->terms[i]);
	if (c->table->source->is_indexed &&
	    (!has_key || bounds->tids.count ||
	     (bounds->names.count && bounds->name_test == SX_SQL_EQUAL)))
		return false;
	/* Rows that are only counted take no memory, and are gathered on all threads. */
	return c->plan->scans >= SCANS_WITHOUT_INDEX || !c->plan->used;
}

struct sx_error *sx_sql_cursor_start(struct sx_sql_cursor *c, struct sx_sql_plan *plan,
				     sqlite3_value **values)
{
	stop(c);
	c->plan = plan;
	SX_TRY(sx_sql_bound(c->table, plan, values, false, &c->bounds));
	if (c->bounds.is_empty)
		return NULL;
	if (plan->groups.count)
		return start_groups(c, values);
	if (wants_index(c))
		return start_lookup(c, values);
	plan->scans += plan->scans < SCANS_WITHOUT_INDEX;
	if (plan->is_backwards)
		return start_backwards(c);
	SX_TRY(c->table->source->open(c->table, &c->bounds, &c->scan));
	return sx_sql_cursor_next(c);
}

struct sx_error *sx_sql_cursor_next(struct sx_sql_cursor *c)
{
	c->has_id = false;
	if (!c->rows) {
		SX_TRY(c->table->source->next(c->scan, &c->row));
		c->is_done = !c->row;
		return NULL;
	}
	if (c->plan->is_backwards)
		c->run.end--;
	else
		c->run.first++;
	if (SX_LIKELY(c->run.first < c->run.end))
		return NULL;
	c->is_done = true;
	if (c->plan->groups.count)
		enter(c, c->rows, sx_sql_rows_group(c->rows, c->run.group + 1));
	if (!c->window || c->bounds.begin == c->earliest)
		return NULL;
	c->bounds.end = c->bounds.begin - 1;
	return load_window(c);
}

struct sx_sql_cell sx_sql_cursor_read(struct sx_sql_cursor *c, size_t column)
{
	if (c->rows)
		return sx_sql_rows_read(c->rows, c->run.group,
					c->plan->is_backwards ? c->run.end - 1 : c->run.first,
					column);
	c->scratch.size = 0;
	return c->table->source->read(c->table, c->row, column, &c->scratch);
}

/*
 * For an OR or a RIGHT JOIN, SQLite must know a row again in another scan, but a seek does not
 * tell an event's number. So the id is a hash of what the statement can see of the row. Twins
 * that it cannot tell apart pass every test together, and are counted off.
 */
struct sx_error *sx_sql_cursor_id(struct sx_sql_cursor *c, int64_t *out)
{
	uint64_t words[3] = {};

	for (size_t i = 0; !c->has_id && i < c->table->columns.count; i++) {
		if (!sx_sql_is_used(c->plan->used, i))
			continue;

		struct sx_sql_cell cell = sx_sql_cursor_read(c, i);

		words[1] = cell.kind;
		words[2] = cell.kind >= SX_SQL_TEXT ? sx_hash(cell.bytes.data, cell.bytes.size) :
						      (uint64_t)(cell.kind ? cell.integer : 0);
		words[0] = sx_hash(words, sizeof(words));
	}
	if (!c->has_id) {
		uint64_t *twins = SX_NEED(sx_map_insert(&c->twins, words[0] >> 1));

		c->id = words[0] + (*twins)++ * 0x9e3779b97f4a7c15;
		c->has_id = true;
	}
	*out = c->id;
	return NULL;
}
