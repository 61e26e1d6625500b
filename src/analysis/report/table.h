/* A report's results: tables whose rows are also where the figures are gathered. */
#pragma once

#include "analysis/report/spread.h"
#include "base/buf.h"
#include "base/map.h"

enum { SX_ROW_VALUES = 8, SX_ROW_NAMES = 2, SX_MAX_TABLES = 6 };

/* A thread, as rows refer to it. A reused id is another subject. */
struct sx_subject {
	int32_t tid; /* -1: unknown */
	uint32_t index; /* unique, but all unknown threads share one, and so do the idle ones */
	const char *name; /* NULL: unknown */
	const struct sx_subject *leader; /* of its process; NULL: unknown */
};

struct sx_row {
	int64_t values[SX_ROW_VALUES];
	struct sx_spread spread;
	const char *names[SX_ROW_NAMES];
	const struct sx_subject *subject;
	uint64_t key;
};

/* The kinds up to SX_COLUMN_SHARE show values[slot]. */
enum sx_column_kind {
	SX_COLUMN_COUNT,
	SX_COLUMN_ID, /* negative: unknown */
	SX_COLUMN_NUMBER, /* SX_NO_NUMBER: unknown */
	SX_COLUMN_HEX, /* the same */
	SX_COLUMN_BYTES,
	SX_COLUMN_KHZ, /* negative: unknown */
	SX_COLUMN_DURATION,
	SX_COLUMN_TIME,
	SX_COLUMN_PERCENT, /* a duration, as part of the report's */
	SX_COLUMN_SHARE, /* a count, as part of the column's sum */
	SX_COLUMN_NAME, /* names[slot] */
	SX_COLUMN_THREAD, /* the subject's tid, pid and comm */
	SX_COLUMN_PROCESS, /* its pid and comm */
	SX_COLUMN_SPREAD, /* the spread's count, under this column's key and title, then the rest */
};

#define SX_NO_NUMBER INT64_MIN

struct sx_column {
	enum sx_column_kind kind;
	const char *key; /* in JSON */
	const char *title; /* NULL: only in JSON */
	unsigned slot;
};

/* Ties are broken by the rows' keys. */
enum sx_order { SX_BY_KEY, SX_BY_FIRST_VALUE, SX_BY_TOTAL, SX_BY_MAX };

struct sx_table_type {
	const char *key, *title; /* as for a column */
	const struct sx_column *columns; /* up to one with no key */
	enum sx_order order; /* by key, a text table shows all its rows */
	const char *needs; /* events to name if the table is empty; NULL: say nothing */
	/* If set, the table has a summary: the spread of all its rows, and their outliers. */
	const char *summary_key, *summary_title;
	const struct sx_column *outlier_columns; /* those after the thread */
};

/* The values of an outlier. Its names and SX_OUTLIER_DETAIL are the report's to choose. */
enum { SX_OUTLIER_NS, SX_OUTLIER_BEGIN, SX_OUTLIER_END, SX_OUTLIER_CPU, SX_OUTLIER_DETAIL };

struct sx_table {
	const struct sx_table_type *type;
	SX_VEC(struct sx_row *) rows, outliers;
	struct sx_map places;
	struct sx_row all;
	size_t outlier_count; /* the rest of @outliers are spare */
	int64_t outlier_floor; /* no shorter duration can be one */
};

/* Running out of memory sticks in @failed, and rows that could not be made are @spare. */
struct sx_sheet {
	const char *name;
	int64_t begin, end;
	struct sx_table tables[SX_MAX_TABLES];
	size_t table_count, max_outliers, max_rows;
	uint64_t unpaired_begins, unpaired_ends, lost_events, gaps;
	SX_VEC(const char *) notes;
	struct sx_arena arena;
	size_t kept; /* see sx_spread_add() */
	struct sx_row spare;
	bool failed;
};

struct sx_row *sx_table_add_row(struct sx_sheet *sheet, struct sx_table *table, uint64_t key);

/* The row with that key, which starts zeroed. */
SX_INLINE struct sx_row *sx_table_row(struct sx_sheet *sheet, struct sx_table *table, uint64_t key)
{
	const uint64_t *place = sx_map_find(&table->places, key);

	return SX_LIKELY(place) ? table->rows.items[*place] : sx_table_add_row(sheet, table, key);
}

/* The subject's row of that @sort, which is below 256. */
SX_INLINE struct sx_row *sx_table_subject_row(struct sx_sheet *sheet, struct sx_table *table,
					      const struct sx_subject *subject, unsigned sort)
{
	struct sx_row *row = sx_table_row(sheet, table, (uint64_t)subject->index << 8 | sort);

	row->subject = subject;
	return row;
}

SX_INLINE void sx_row_add(struct sx_sheet *sheet, struct sx_row *row, int64_t begin, int64_t ns)
{
	if (SX_UNLIKELY(!sx_spread_add(&row->spread, begin, ns, &sheet->kept)))
		sheet->failed = true;
}

/* One measured stretch of time. */
struct sx_sample {
	int64_t begin, ns;
	const struct sx_subject *subject;
	int32_t cpu;
	const char *name;
	int64_t detail;
	const char *other_name;
};

void sx_table_add_outlier(struct sx_sheet *sheet, struct sx_table *table,
			  const struct sx_sample *sample);

/* Add @sample to a row of a table that has a summary. */
SX_INLINE void sx_table_add(struct sx_sheet *sheet, struct sx_table *table, struct sx_row *row,
			    struct sx_sample sample)
{
	sx_row_add(sheet, row, sample.begin, sample.ns);
	if (SX_UNLIKELY(sample.ns >= table->outlier_floor))
		sx_table_add_outlier(sheet, table, &sample);
}

/* Sum up the subject rows of @threads by process. */
void sx_table_sum_processes(struct sx_sheet *sheet, const struct sx_table *threads,
			    struct sx_table *processes);

void sx_sheet_note(struct sx_sheet *sheet, const char *text);
/* Sort the rows and make the summaries. */
struct sx_error *sx_sheet_settle(struct sx_sheet *sheet);
void sx_sheet_fini(struct sx_sheet *sheet);

/* The columns that every outlier has. */
extern const struct sx_column sx_outlier_columns[];

/* What a column of kind SX_COLUMN_PERCENT or SX_COLUMN_SHARE divides by. */
double sx_column_whole(const struct sx_sheet *sheet, const struct sx_table *table,
		       const struct sx_column *column);
/* Append 100 * @part / @whole with two decimals, whatever the locale. */
void sx_buf_percent(struct sx_buf *out, int64_t part, double whole);

/* The forms of a settled sheet. Failure sticks in @out. */
void sx_sheet_json(struct sx_sheet *sheet, struct sx_buf *out);
void sx_sheet_text(struct sx_sheet *sheet, struct sx_buf *out);
void sx_sheet_grids(struct sx_sheet *sheet, struct sx_buf *out);
