#include "analysis/report/grid.h"

#include <math.h>

#include "base/escape.h"
#include "base/number.h"

struct maker {
	struct sx_sheet *sheet;
	struct sx_table *table;
	struct sx_grid grid;
	struct sx_grid_row *row; /* being filled */
	size_t at; /* its next cell */
	struct sx_buf text; /* of that cell */
	struct sx_grid_row spare;
	double whole; /* of the table's column of shares */
	void (*visit)(const struct sx_grid *grid, struct sx_buf *out);
	struct sx_buf *out;
};

static void begin_row(struct maker *m)
{
	m->row = sx_vec_add(&m->grid.rows) ?: &m->spare;
	m->out->failed |= m->row == &m->spare;
	*m->row = (struct sx_grid_row){ .bar = -1, .tid = -1 };
	m->at = 0;
}

/* An empty cell stands for what is unknown. */
static void end_cell(struct maker *m, const char *title, bool is_text)
{
	const char *text = m->text.size ? sx_buf_string(&m->text) : "-";

	m->row->cells[m->at] = text = sx_arena_strdup(&m->sheet->arena, text);
	m->out->failed |= !text || m->text.failed;
	m->text.size = 0;
	m->grid.head.cells[m->at] = title;
	m->grid.is_text[m->at] = is_text;
	m->grid.column_count = ++m->at;
}

static void end_grid(struct maker *m, const char *title, size_t more)
{
	m->grid.title = title;
	m->grid.more = more;
	if (m->grid.rows.count && !m->out->failed)
		m->visit(&m->grid, m->out);
	m->grid.rows.count = 0;
}

static void add_id(struct maker *m, const char *title, int64_t id)
{
	if (id >= 0)
		sx_buf_i64(&m->text, id);
	end_cell(m, title, false);
}

static void add_name(struct maker *m, const char *title, const char *name)
{
	sx_escape_terminal(&m->text, sx_span_of(name ?: ""));
	end_cell(m, title, true);
}

static void add_count(struct maker *m, const char *title, int64_t count)
{
	sx_buf_text(&m->text, count < 0 ? "-" : "");
	sx_buf_count(&m->text, count < 0 ? -(uint64_t)count : (uint64_t)count);
	end_cell(m, title, false);
}

static void add_duration(struct maker *m, const char *title, int64_t ns, bool is_known)
{
	if (is_known)
		sx_buf_duration(&m->text, ns);
	end_cell(m, title, false);
}

static void add_spread(struct maker *m, const char *title, struct sx_spread *spread)
{
	bool has_any = spread->count;

	if (title)
		add_count(m, title, spread->count);
	add_duration(m, "total", spread->total, has_any);
	add_duration(m, "mean", sx_spread_mean(spread), has_any);
	add_duration(m, "p50", sx_spread_percentile(spread, 50), has_any);
	add_duration(m, "p90", sx_spread_percentile(spread, 90), has_any);
	add_duration(m, "p99", sx_spread_percentile(spread, 99), has_any);
	add_duration(m, "max", spread->max, has_any);
	if (has_any)
		sx_buf_seconds(&m->text, spread->max_begin);
	end_cell(m, "max began", false);
	m->row->has_time = has_any;
	m->row->begin = spread->max_begin;
	m->row->end = sx_wrap_add(spread->max_begin, spread->max);
}

static void put_bytes(struct sx_buf *out, uint64_t bytes)
{
	unsigned unit = (63 - __builtin_clzll(bytes | 1)) / 10;
	unsigned tenths = lround(10.0 * bytes / (1ULL << 10 * unit));

	if (unit)
		sx_buf_printf(out, "%u.%u %ciB", tenths / 10, tenths % 10, " KMGTPE"[unit]);
	else
		sx_buf_printf(out, "%u B", (unsigned)bytes);
}

static void put_value(struct maker *m, const struct sx_column *column, int64_t value)
{
	struct sx_buf *text = &m->text;

	if (column->kind == SX_COLUMN_PERCENT || column->kind == SX_COLUMN_SHARE) {
		sx_buf_percent(text, value,
			       column->kind == SX_COLUMN_SHARE ?
				       m->whole :
				       sx_column_whole(m->sheet, m->table, column));
		sx_buf_char(text, '%');
	} else if (column->kind == SX_COLUMN_TIME) {
		sx_buf_seconds(text, value);
	} else if (column->kind == SX_COLUMN_BYTES) {
		put_bytes(text, value);
	} else if (column->kind == SX_COLUMN_KHZ && value >= 0) {
		sx_buf_count(text, ((uint64_t)value + 500) / 1000);
		sx_buf_text(text, " MHz");
	} else if (column->kind == SX_COLUMN_HEX && value != SX_NO_NUMBER) {
		sx_buf_text(text, "0x");
		sx_buf_hex(text, value);
	} else if (column->kind == SX_COLUMN_NUMBER && value != SX_NO_NUMBER) {
		sx_buf_i64(text, value);
	}
}

static void add_column(struct maker *m, const struct sx_column *column, struct sx_row *row)
{
	int64_t value = row->values[column->slot];
	const struct sx_subject *subject = row->subject;

	switch (column->kind) {
	case SX_COLUMN_COUNT:
		return add_count(m, column->title, value);
	case SX_COLUMN_ID:
		return add_id(m, column->title, value);
	case SX_COLUMN_DURATION:
		return add_duration(m, column->title, value, true);
	case SX_COLUMN_NAME:
		return add_name(m, column->title, row->names[column->slot]);
	case SX_COLUMN_THREAD:
		m->row->tid = subject->tid;
		add_id(m, "tid", subject->tid);
		return add_name(m, "thread", subject->name);
	case SX_COLUMN_PROCESS:
		if (subject->leader)
			sx_buf_i64(&m->text, subject->tid);
		else if (subject->tid >= 0)
			sx_buf_printf(&m->text, "%d?", subject->tid);
		end_cell(m, "pid", false);
		return add_name(m, "process", subject->name);
	case SX_COLUMN_SPREAD:
		return add_spread(m, column->title, &row->spread);
	default:
		put_value(m, column, value);
		end_cell(m, column->title, false);
		if (column->kind == SX_COLUMN_SHARE && m->whole > 0)
			m->row->bar = value / m->whole;
	}
}

static void add_columns(struct maker *m, const struct sx_column *columns, struct sx_row *row)
{
	for (const struct sx_column *column = columns; column && column->key; column++)
		if (column->title || column->kind == SX_COLUMN_SPREAD)
			add_column(m, column, row);
}

static void make_rows(struct maker *m)
{
	const struct sx_table *table = m->table;
	size_t count = table->rows.count;
	size_t shown = table->type->order == SX_BY_KEY ? count : SX_MIN(count, m->sheet->max_rows);

	for (const struct sx_column *column = table->type->columns; column->key; column++)
		if (column->kind == SX_COLUMN_SHARE)
			m->whole = sx_column_whole(m->sheet, table, column);
	for (size_t i = 0; i < shown; i++) {
		begin_row(m);
		add_columns(m, table->type->columns, table->rows.items[i]);
	}
	end_grid(m, table->type->title, count - shown);
}

static void make_histogram(struct maker *m, const struct sx_spread *spread)
{
	uint64_t bins[SX_SPREAD_BINS], highest = 1;
	unsigned first = SX_SPREAD_BINS, last = 0;

	sx_spread_histogram(spread, bins);
	for (unsigned i = 0; i < SX_SPREAD_BINS; i++) {
		highest = SX_MAX(highest, bins[i]);
		first = bins[i] ? SX_MIN(first, i) : first;
		last = bins[i] ? i : last;
	}
	for (unsigned i = first; i <= last; i++) {
		/* A coarse clock gives zeros, and then nothing up to its tick. */
		if (!bins[i] && bins[0] && m->grid.rows.count == 1)
			continue;
		begin_row(m);
		add_duration(m, "from", sx_spread_bin_start(i), true);
		add_duration(m, "below", SX_MIN(sx_spread_bin_start(i + 1), INT64_MAX), true);
		add_count(m, "count", bins[i]);
		m->row->bar = (double)bins[i] / highest;
	}
}

static const char *title_of(struct maker *m, const char *suffix)
{
	const char *title =
		sx_arena_printf(&m->sheet->arena, "%s%s", m->table->type->summary_title, suffix);

	m->out->failed |= !title;
	return title;
}

static void make_summary(struct maker *m)
{
	struct sx_table *table = m->table;

	begin_row(m);
	add_spread(m, "count", &table->all.spread);
	end_grid(m, title_of(m, ""), 0);
	make_histogram(m, &table->all.spread);
	end_grid(m, title_of(m, ": histogram"), 0);
	for (size_t i = 0; i < table->outlier_count; i++) {
		struct sx_row *outlier = table->outliers.items[i];

		begin_row(m);
		add_columns(m, sx_outlier_columns, outlier);
		add_columns(m, table->type->outlier_columns, outlier);
		m->row->has_time = true;
		m->row->begin = outlier->values[SX_OUTLIER_BEGIN];
		m->row->end = outlier->values[SX_OUTLIER_END];
	}
	end_grid(m, title_of(m, ": longest"), 0);
}

void sx_sheet_each_grid(struct sx_sheet *sheet,
			void (*visit)(const struct sx_grid *grid, struct sx_buf *out),
			struct sx_buf *out)
{
	struct maker m = { sheet, .visit = visit, .out = out };

	for (m.table = sheet->tables; m.table < sheet->tables + sheet->table_count; m.table++) {
		if (m.table->type->title)
			make_rows(&m);
		if (m.table->type->summary_title && m.table->all.spread.count)
			make_summary(&m);
	}
	sx_vec_fini(&m.grid.rows);
	sx_buf_fini(&m.text);
}

void sx_sheet_describe_gaps(const struct sx_sheet *sheet, struct sx_buf *out)
{
	sx_buf_text(out, "Unpaired: ");
	sx_buf_count(out, sheet->unpaired_begins);
	sx_buf_text(out, " with no end, ");
	sx_buf_count(out, sheet->unpaired_ends);
	sx_buf_text(out, " with no beginning. Lost events: ");
	if (sheet->lost_events)
		sx_buf_count(out, sheet->lost_events);
	else
		sx_buf_text(out, sheet->gaps ? "some" : "none");
	if (sheet->gaps) {
		sx_buf_text(out, ", in ");
		sx_buf_count(out, sheet->gaps);
		sx_buf_text(out, sheet->gaps == 1 ? " gap" : " gaps");
	}
	sx_buf_char(out, '.');
}
