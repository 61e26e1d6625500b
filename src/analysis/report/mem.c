/* Pages from the page allocator, by process, GFP flag and order. */
#include "analysis/report/survey.h"
#include "model/display.h"

enum { THREADS, PROCESSES, MASKS, FLAGS, ORDERS };
enum { ALLOCATED, ALLOCATIONS, FAILURES, FREED, FREES, NET, IDENTITY };
enum { ORDER, GFP, PFN, PAGE, GFP_TEXT };
enum { MAX_ORDER = 40 };

/* What is wrong with a damaged order must not swamp every sum. */
static bool take_order(const struct sx_event *event, const struct sx_survey_binding *binding,
		       unsigned *order)
{
	uint64_t given = sx_survey_int(event, binding, ORDER, 0);

	*order = given;
	return given <= MAX_ORDER;
}

/* The rows of the event's thread and order. False: the event does not count. */
static bool find_rows(struct sx_survey *survey, struct sx_survey_cpu *cpu,
		      const struct sx_event *event, unsigned order, struct sx_row *rows[2])
{
	struct sx_sheet *sheet = &survey->sheet;
	struct sx_survey_thread *thread = sx_survey_current(survey, cpu, event);

	if (!cpu->is_selected || !thread->is_selected || !sx_survey_covers(survey, event->ts) ||
	    !sx_survey_passes(survey, event))
		return false;
	if (!thread->row)
		thread->row =
			sx_table_subject_row(sheet, &sheet->tables[THREADS], &thread->subject, 0);
	rows[0] = thread->row;
	rows[1] = sx_table_row(sheet, &sheet->tables[ORDERS], order);
	rows[1]->values[IDENTITY] = order;
	return true;
}

/* A trace that is text has only the label. */
static struct sx_row *mask_row(struct sx_survey *survey, const struct sx_event *event,
			       const struct sx_field *mask, const struct sx_field *label)
{
	uint64_t key = mask ? sx_field_int(event, mask) & INT64_MAX : 0;

	if (!mask) {
		struct sx_span text = sx_field_text(event, label);

		key = sx_hash(text.data, text.size) >> 1;
	}

	struct sx_row *row = sx_table_row(&survey->sheet, &survey->sheet.tables[MASKS], key);

	if (!row->names[0]) {
		SX_AUTO(sx_buf_fini) struct sx_buf text = {};

		if (mask)
			sx_display_label(&text, event, mask);
		else
			sx_display_field(&text, event, label);
		row->values[IDENTITY] = mask ? (int64_t)key : SX_NO_NUMBER;
		row->names[0] = sx_survey_keep(survey, sx_span_of(sx_buf_string(&text)), NULL);
		survey->sheet.failed |= text.failed;
	}
	return row;
}

static SX_SURVEY_HANDLER(on_alloc)
{
	const struct sx_field *pfn = binding->fields[PFN];
	struct sx_row *rows[3] = {};
	unsigned order;

	if (!take_order(event, binding, &order) || !find_rows(survey, cpu, event, order, rows))
		return;

	bool has_failed = pfn ? sx_extend(sx_field_int(event, pfn), pfn->type.bits, true) == -1 :
				!sx_survey_int(event, binding, PAGE, 1);

	if (binding->fields[GFP] || binding->fields[GFP_TEXT])
		rows[2] = mask_row(survey, event, binding->fields[GFP], binding->fields[GFP_TEXT]);
	for (size_t i = 0; i < SX_COUNT(rows) && rows[i]; i++) {
		int64_t *sums = rows[i]->values;

		sums[has_failed ? FAILURES : ALLOCATIONS]++;
		sums[ALLOCATED] = sx_wrap_add(sums[ALLOCATED], (int64_t)!has_failed << order);
	}
}

static SX_SURVEY_HANDLER(on_free)
{
	struct sx_row *rows[2];
	unsigned order;

	if (!take_order(event, binding, &order) || !find_rows(survey, cpu, event, order, rows))
		return;
	for (size_t i = 0; i < SX_COUNT(rows); i++) {
		rows[i]->values[FREES]++;
		rows[i]->values[FREED] = sx_wrap_add(rows[i]->values[FREED], (int64_t)1 << order);
	}
}

/* Count a mask's pages under each of the names in its label. */
static void split_mask(struct sx_survey *survey, const struct sx_row *mask)
{
	for (const char *at = mask->names[0]; *at; at += strspn(at, "|")) {
		struct sx_span name = { (const uint8_t *)at, strcspn(at, "|") };
		uint32_t id;
		const char *kept = sx_survey_keep(survey, name, &id);
		struct sx_row *row = sx_table_row(&survey->sheet, &survey->sheet.tables[FLAGS], id);

		row->names[0] = kept;
		for (size_t i = ALLOCATED; i <= FAILURES; i++)
			row->values[i] = sx_wrap_add(row->values[i], mask->values[i]);
		at += name.size;
	}
}

static void finish(struct sx_survey *survey)
{
	struct sx_sheet *sheet = &survey->sheet;

	sx_vec_each(row, &sheet->tables[THREADS].rows)
		(*row)->values[NET] = sx_wrap_sub((*row)->values[ALLOCATED], (*row)->values[FREED]);
	sx_table_sum_processes(sheet, &sheet->tables[THREADS], &sheet->tables[PROCESSES]);
	sx_vec_each(row, &sheet->tables[MASKS].rows)
		split_mask(survey, *row);
}

static const struct sx_survey_rule rules[] = {
	{ "kmem_mm_page_alloc",
	  on_alloc,
	  true,
	  { "?order", "?gfp_flags", "?pfn", "?page", "?$gfp_flags" } },
	{ "kmem_mm_page_free", on_free, true, { "?order" } },
	{},
};

/* clang-format off */
#define ALLOCATION_COLUMNS \
	{ SX_COLUMN_COUNT, "allocations", "allocations", ALLOCATIONS }, \
	{ SX_COLUMN_COUNT, "failures", "failures", FAILURES }, \
	{ SX_COLUMN_COUNT, "allocated_pages", "pages", ALLOCATED }
#define FREE_COLUMNS \
	{ SX_COLUMN_COUNT, "frees", "frees", FREES }, \
	{ SX_COLUMN_COUNT, "freed_pages", "pages freed", FREED }
#define NET_COLUMN { SX_COLUMN_COUNT, "net_pages", "net pages", NET }

static const struct sx_column
	thread_columns[] = { { SX_COLUMN_THREAD, "tid", "tid" }, ALLOCATION_COLUMNS, FREE_COLUMNS,
			     NET_COLUMN, {} },
	process_columns[] = { { SX_COLUMN_PROCESS, "pid", "pid" }, ALLOCATION_COLUMNS,
			      FREE_COLUMNS, NET_COLUMN, {} },
	mask_columns[] = { ALLOCATION_COLUMNS, { SX_COLUMN_HEX, "mask", "mask", IDENTITY },
			   { SX_COLUMN_NAME, "label", "flags" }, {} },
	flag_columns[] = { { SX_COLUMN_NAME, "name", "flag" }, ALLOCATION_COLUMNS, {} },
	order_columns[] = { { SX_COLUMN_NUMBER, "order", "order", IDENTITY }, FREE_COLUMNS,
			    ALLOCATION_COLUMNS, { SX_COLUMN_SHARE, "", "share", ALLOCATED }, {} };
/* clang-format on */

const struct sx_topic sx_mem_topic = {
	"mem",
	SX_NEED_MEM,
	SX_GROUP_MEMORY,
	rules,
	.tables = {
		[THREADS] = { "threads", NULL, thread_columns, SX_BY_FIRST_VALUE },
		[PROCESSES] = { "processes", "Pages by process", process_columns,
				SX_BY_FIRST_VALUE },
		[MASKS] = { "gfp_masks", "Pages by GFP mask", mask_columns, SX_BY_FIRST_VALUE,
			    "kmem_mm_page_alloc" },
		[FLAGS] = { "gfp_flags", "Pages by GFP flag", flag_columns, SX_BY_FIRST_VALUE },
		[ORDERS] = { "orders", "Pages by order", order_columns },
	},
	.finish = finish,
};
