/* The table `segments`: what the patterns and call stacks of XML analyses found. */
#include <math.h>

#include "base/escape.h"
#include "sql/list.h"
#include "sql/states.h"

enum content { ANALYSIS, NAME, TS, DURATION, END, FIELDS };

struct row {
	const struct sx_xml_analysis *analysis;
	const struct sx_xml_segment *segment;
};

static struct sx_error *load(struct sx_sql_table *table, struct sx_buf *rows)
{
	const struct sx_iter_options *options = &table->sql->options;

	SX_TRY(sx_sql_need_xml(table));
	sx_vec_each(result, &table->sql->xml)
		sx_vec_each(analysis, &(*result)->analyses)
			sx_vec_each(segment, &analysis->segments)
				if (segment->start <= options->end &&
				    segment->end >= options->begin)
					sx_buf_put(rows, (&(struct row){ analysis, segment }),
						   sizeof(struct row));
	return NULL;
}

static struct sx_error *open_scan(struct sx_sql_table *table, const struct sx_sql_bounds *bounds,
				  void **out)
{
	return sx_sql_list_open(table, sizeof(struct row), load, out);
}

static void put_fields(struct sx_buf *out, const struct row *row)
{
	const struct sx_xml_shape *shape = &row->analysis->shapes.items[row->segment->shape];

	sx_buf_char(out, '{');
	for (size_t i = 0; i < shape->count; i++) {
		struct sx_state value = row->analysis->values.items[row->segment->values + i];

		if (!value.type || (value.type == SX_STATE_DOUBLE && !isfinite(value.real)))
			continue;
		sx_buf_text(out, out->size > 1 ? "," : "");
		sx_escape_json(out, sx_span_of(shape->names[i]));
		sx_buf_char(out, ':');
		if (value.type == SX_STATE_STRING)
			sx_escape_json(out, sx_span_of(value.text));
		else
			sx_state_append(out, value);
	}
	sx_buf_char(out, '}');
}

static struct sx_sql_cell read_cell(const struct sx_sql_table *table, const void *context,
				    size_t column, struct sx_buf *scratch)
{
	const struct row *row = context;
	const struct sx_xml_segment *segment = row->segment;

	switch (column) {
	case ANALYSIS:
		return sx_sql_text(row->analysis->id);
	case NAME:
		return sx_sql_text(sx_pool_text(&row->analysis->history->strings, segment->name));
	case TS:
		return sx_sql_integer(segment->start);
	case DURATION:
		return sx_sql_integer(sx_wrap_sub(segment->end, segment->start));
	case END:
		return sx_sql_integer(segment->end);
	default:
		put_fields(scratch, row);
		return sx_sql_made(scratch);
	}
}

static const struct sx_sql_column columns[] = {
	[ANALYSIS] = { "analysis", SX_SQL_TYPE_TEXT },
	[NAME] = { "name", SX_SQL_TYPE_TEXT },
	[TS] = { "ts", .role = SX_SQL_TIME },
	[DURATION] = { "dur" },
	[END] = { "end_ts" },
	[FIELDS] = { "fields", SX_SQL_TYPE_JSON },
	{},
};

const struct sx_sql_source sx_sql_segments = {
	.columns = columns, .open = open_scan, .read = read_cell, .rows = 1e5, SX_SQL_LIST
};
