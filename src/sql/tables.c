/* The table `tables`, which lists the others. */
#include "sql/list.h"

enum content { NAME, EVENTS, COLUMNS };

struct row {
	struct sx_sql_table *table;
	int64_t events; /* -1: its rows are not events */
};

static bool is_offered(const struct sx_sql_table *table)
{
	const struct sx_sql_source *source = table->source;

	return table->sql->xml.count ||
	       (source != &sx_sql_xml_states && source != &sx_sql_segments &&
		source != &sx_sql_view_states);
}

static struct sx_error *load(struct sx_sql_table *self, struct sx_buf *rows)
{
	SX_AUTO(sx_freep) uint64_t *counts = NULL;

	SX_TRY(sx_trace_count(self->sql->trace, self->sql->options.names, &counts));
	sx_vec_each(table, &self->sql->tables) {
		struct row row = { *table, (*table)->source->is_ordered ? 0 : -1 };

		sx_vec_each(cls, &(*table)->classes)
			row.events += counts[(*cls)->index];
		if (is_offered(*table))
			sx_buf_put(rows, &row, sizeof(row));
	}
	return NULL;
}

static struct sx_error *open_scan(struct sx_sql_table *table, const struct sx_sql_bounds *bounds,
				  void **out)
{
	return sx_sql_list_open(table, sizeof(struct row), load, out);
}

static struct sx_sql_cell read_cell(const struct sx_sql_table *table, const void *context,
				    size_t column, struct sx_buf *scratch)
{
	const struct row *row = context;

	if (column == NAME)
		return sx_sql_text(row->table->name);
	if (column == EVENTS)
		return row->events < 0 ? (struct sx_sql_cell){} : sx_sql_integer(row->events);

	SX_AUTO(sx_error_freep) struct sx_error *error = sx_sql_describe(row->table);

	scratch->failed |= error != NULL;
	sx_vec_each(each, &row->table->columns)
		if (!each->is_hidden)
			sx_buf_printf(scratch, "%s%s", scratch->size ? ", " : "", each->name);
	return sx_sql_made(scratch);
}

static const struct sx_sql_column columns[] = {
	[NAME] = { "name", SX_SQL_TYPE_TEXT },
	[EVENTS] = { "events" },
	[COLUMNS] = { "columns", SX_SQL_TYPE_TEXT },
	{},
};

const struct sx_sql_source sx_sql_tables = {
	.columns = columns, .open = open_scan, .read = read_cell, .rows = 1e3, SX_SQL_LIST
};
