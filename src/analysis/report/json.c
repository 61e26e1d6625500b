/* A report as one JSON object, with a line for each row. */
#include "analysis/report/table.h"
#include "base/escape.h"
#include "base/number.h"

static void put_key(struct sx_buf *out, const char *key)
{
	if (out->size && !strchr("{\n", out->data[out->size - 1]))
		sx_buf_text(out, ", ");
	sx_buf_char(out, '"');
	sx_buf_text(out, key);
	sx_buf_text(out, "\": ");
}

static void put_line_key(struct sx_buf *out, const char *key)
{
	sx_buf_text(out, ",\n");
	put_key(out, key);
}

static void put_number(struct sx_buf *out, const char *key, int64_t value, bool is_known)
{
	put_key(out, key);
	if (is_known)
		sx_buf_i64(out, value);
	else
		sx_buf_text(out, "null");
}

static void put_text(struct sx_buf *out, const char *key, const char *text)
{
	put_key(out, key);
	if (text)
		sx_escape_json(out, sx_span_of(text));
	else
		sx_buf_text(out, "null");
}

static void put_spread(struct sx_buf *out, const char *count_key, struct sx_spread *spread)
{
	put_number(out, count_key, spread->count, true);
	put_number(out, "total_ns", spread->total, true);
	put_number(out, "min_ns", spread->min, spread->count);
	put_number(out, "mean_ns", sx_spread_mean(spread), spread->count);
	put_number(out, "p50_ns", sx_spread_percentile(spread, 50), spread->count);
	put_number(out, "p90_ns", sx_spread_percentile(spread, 90), spread->count);
	put_number(out, "p99_ns", sx_spread_percentile(spread, 99), spread->count);
	put_number(out, "max_ns", spread->max, spread->count);
	put_number(out, "max_begin_ns", spread->max_begin, spread->count);
}

static void put_cell(const struct sx_sheet *sheet, const struct sx_column *column,
		     struct sx_row *row, struct sx_buf *out)
{
	const struct sx_subject *subject = row->subject;
	int64_t value = row->values[column->slot];

	switch (column->kind) {
	case SX_COLUMN_ID:
	case SX_COLUMN_KHZ:
		put_number(out, column->key, value, value >= 0);
		break;
	case SX_COLUMN_PERCENT:
		put_key(out, column->key);
		sx_buf_percent(out, value, sx_column_whole(sheet, NULL, column));
		break;
	case SX_COLUMN_SHARE:
		break;
	case SX_COLUMN_NAME:
		put_text(out, column->key, row->names[column->slot]);
		break;
	case SX_COLUMN_THREAD:
	case SX_COLUMN_PROCESS:
		if (column->kind == SX_COLUMN_THREAD || !subject->leader)
			put_number(out, "tid", subject->tid, subject->tid >= 0);
		put_number(out, "pid", subject->leader ? subject->leader->tid : 0, subject->leader);
		put_text(out, "comm", subject->name);
		break;
	case SX_COLUMN_SPREAD:
		put_spread(out, column->key, &row->spread);
		break;
	default:
		put_number(out, column->key, value, value != SX_NO_NUMBER);
	}
}

static void put_rows(const struct sx_sheet *sheet, struct sx_row *const *rows, size_t count,
		     const struct sx_column *columns, const struct sx_column *more,
		     struct sx_buf *out)
{
	sx_buf_char(out, '[');
	for (size_t i = 0; i < count; i++) {
		sx_buf_text(out, i ? ",\n  {" : "\n  {");
		for (const struct sx_column *column = columns; column->key; column++)
			put_cell(sheet, column, rows[i], out);
		for (const struct sx_column *column = more; column && column->key; column++)
			put_cell(sheet, column, rows[i], out);
		sx_buf_char(out, '}');
	}
	sx_buf_char(out, ']');
}

static void put_summary(const struct sx_sheet *sheet, struct sx_table *table, struct sx_buf *out)
{
	uint64_t bins[SX_SPREAD_BINS];
	const char *separator = "\n  {";

	put_line_key(out, table->type->summary_key);
	sx_buf_char(out, '{');
	put_spread(out, "count", &table->all.spread);
	put_key(out, "histogram");
	sx_buf_char(out, '[');
	sx_spread_histogram(&table->all.spread, bins);
	for (unsigned i = 0; i < SX_SPREAD_BINS; i++) {
		if (!bins[i])
			continue;
		sx_buf_text(out, separator);
		put_number(out, "min_ns", sx_spread_bin_start(i), true);
		put_number(out, "max_ns", sx_spread_bin_start(i + 1) - 1, true);
		put_number(out, "count", bins[i], true);
		sx_buf_char(out, '}');
		separator = ",\n  {";
	}
	sx_buf_char(out, ']');
	put_key(out, "outliers");
	put_rows(sheet, table->outliers.items, table->outlier_count, sx_outlier_columns,
		 table->type->outlier_columns, out);
	sx_buf_char(out, '}');
}

void sx_sheet_json(struct sx_sheet *sheet, struct sx_buf *out)
{
	sx_buf_char(out, '{');
	put_text(out, "report", sheet->name);
	put_number(out, "begin_ns", sheet->begin, true);
	put_number(out, "end_ns", sheet->end, true);
	put_number(out, "unpaired", sheet->unpaired_begins + sheet->unpaired_ends, true);
	put_number(out, "unpaired_begins", sheet->unpaired_begins, true);
	put_number(out, "unpaired_ends", sheet->unpaired_ends, true);
	put_number(out, "lost", sheet->lost_events, true);
	put_number(out, "gaps", sheet->gaps, true);
	put_line_key(out, "notes");
	sx_buf_char(out, '[');
	sx_vec_each(note, &sheet->notes) {
		sx_buf_text(out, note == sheet->notes.items ? "" : ", ");
		sx_escape_json(out, sx_span_of(*note));
	}
	sx_buf_char(out, ']');
	for (struct sx_table *table = sheet->tables; table < sheet->tables + sheet->table_count;
	     table++) {
		put_line_key(out, table->type->key);
		put_rows(sheet, table->rows.items, table->rows.count, table->type->columns, NULL,
			 out);
		if (table->type->summary_key)
			put_summary(sheet, table, out);
	}
	sx_buf_text(out, "}\n");
}
