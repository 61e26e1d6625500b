#include "analysis/report/table.h"

const struct sx_column sx_outlier_columns[] = {
	{ SX_COLUMN_DURATION, "duration_ns", "duration", SX_OUTLIER_NS },
	{ SX_COLUMN_TIME, "begin_ns", "begin", SX_OUTLIER_BEGIN },
	{ SX_COLUMN_TIME, "end_ns", "end", SX_OUTLIER_END },
	{ SX_COLUMN_ID, "cpu", "CPU", SX_OUTLIER_CPU },
	{ SX_COLUMN_THREAD, "tid", "tid" },
	{},
};

struct sx_row *sx_table_add_row(struct sx_sheet *sheet, struct sx_table *table, uint64_t key)
{
	struct sx_row *row = sx_arena_new(&sheet->arena, struct sx_row, 1);
	uint64_t *place =
		row && sx_vec_push(&table->rows, row) ? sx_map_insert(&table->places, key) : NULL;

	sheet->failed |= !place;
	if (!place)
		return &sheet->spare;
	*place = table->rows.count - 1;
	row->key = key;
	return row;
}

#define DEFINE_ORDER(name, member)                                             \
	static int name(const void *left, const void *right)                   \
	{                                                                      \
		const struct sx_row *a = *(struct sx_row *const *)left;        \
		const struct sx_row *b = *(struct sx_row *const *)right;       \
                                                                               \
		return SX_CMP(b->member, a->member) ?: SX_CMP(a->key, b->key); \
	}
DEFINE_ORDER(by_first_value, values[0])
DEFINE_ORDER(by_total, spread.total)
DEFINE_ORDER(by_max, spread.max)

static int by_key(const void *left, const void *right)
{
	return SX_CMP((*(struct sx_row *const *)left)->key, (*(struct sx_row *const *)right)->key);
}

static void keep_longest(const struct sx_sheet *sheet, struct sx_table *table)
{
	if (table->outlier_count > 1)
		qsort(table->outliers.items, table->outlier_count, sizeof(struct sx_row *),
		      by_first_value);
	if (table->outlier_count < sheet->max_outliers)
		return;
	table->outlier_count = sheet->max_outliers;
	table->outlier_floor =
		sx_wrap_add(table->outliers.items[table->outlier_count - 1]->values[0], 1);
}

void sx_table_add_outlier(struct sx_sheet *sheet, struct sx_table *table,
			  const struct sx_sample *sample)
{
	if (table->outlier_count == table->outliers.count) {
		struct sx_row *row = sx_arena_new(&sheet->arena, struct sx_row, 1);

		if (!row || !sx_vec_push(&table->outliers, row)) {
			sheet->failed = true;
			return;
		}
	}
	/* Of equal durations, the one that ended first wins. */
	*table->outliers.items[table->outlier_count++] = (struct sx_row){
		{ sample->ns, sample->begin, sx_wrap_add(sample->begin, sample->ns), sample->cpu,
		  sample->detail },
		.names = { sample->name, sample->other_name },
		.subject = sample->subject,
		.key = table->all.key++,
	};
	if (table->outlier_count == 2 * sheet->max_outliers)
		keep_longest(sheet, table);
}

void sx_table_sum_processes(struct sx_sheet *sheet, const struct sx_table *threads,
			    struct sx_table *processes)
{
	sx_vec_each(at, &threads->rows) {
		const struct sx_row *row = *at;
		struct sx_row *sum = sx_table_subject_row(
			sheet, processes, row->subject->leader ?: row->subject, row->key & 0xff);

		for (size_t i = 0; i < SX_ROW_VALUES; i++)
			sum->values[i] = sx_wrap_add(sum->values[i], row->values[i]);
		memcpy(sum->names, row->names, sizeof(sum->names));
		sheet->failed |= !sx_spread_merge(&sum->spread, &row->spread, &sheet->kept);
	}
}

void sx_sheet_note(struct sx_sheet *sheet, const char *text)
{
	text = sx_arena_strdup(&sheet->arena, text);
	sheet->failed |= !text || !sx_vec_push(&sheet->notes, text);
}

struct sx_error *sx_sheet_settle(struct sx_sheet *sheet)
{
	static typeof(by_key) *const orders[] = { [SX_BY_KEY] = by_key,
						  [SX_BY_FIRST_VALUE] = by_first_value,
						  [SX_BY_TOTAL] = by_total,
						  [SX_BY_MAX] = by_max };

	SX_NEED(!sheet->failed);
	for (struct sx_table *table = sheet->tables; table < sheet->tables + sheet->table_count;
	     table++) {
		size_t kept = 0;

		sx_vec_sort(&table->rows, orders[table->type->order]);
		keep_longest(sheet, table);
		sx_vec_each(row, &table->rows) {
			if (table->type->summary_key)
				SX_NEED(sx_spread_merge(&table->all.spread, &(*row)->spread,
							&kept));
			SX_NEED(sx_spread_settle(&(*row)->spread));
		}
		SX_NEED(sx_spread_settle(&table->all.spread));
	}
	return NULL;
}

void sx_sheet_fini(struct sx_sheet *sheet)
{
	for (struct sx_table *table = sheet->tables; table < sheet->tables + sheet->table_count;
	     table++) {
		sx_vec_each(row, &table->rows)
			sx_spread_fini(&(*row)->spread);
		sx_spread_fini(&table->all.spread);
		sx_vec_fini(&table->rows);
		sx_vec_fini(&table->outliers);
		sx_map_fini(&table->places);
	}
	sx_spread_fini(&sheet->spare.spread);
	sx_vec_fini(&sheet->notes);
	sx_arena_fini(&sheet->arena);
}

double sx_column_whole(const struct sx_sheet *sheet, const struct sx_table *table,
		       const struct sx_column *column)
{
	double sum = 0;

	if (column->kind != SX_COLUMN_SHARE)
		return sx_wrap_sub(sheet->end, sheet->begin);
	sx_vec_each(row, &table->rows)
		sum += (*row)->values[column->slot];
	return sum;
}

void sx_buf_percent(struct sx_buf *out, int64_t part, double whole)
{
	double hundredths = whole > 0 && part > 0 ? 1e4 * part / whole + 0.5 : 0;
	unsigned rounded = SX_MIN(hundredths, 1e9);

	sx_buf_printf(out, "%u.%02u", rounded / 100, rounded % 100);
}
