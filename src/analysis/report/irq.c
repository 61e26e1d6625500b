/* Time in interrupt handlers and softirqs, and how long a raised softirq waited to run. */
#include "analysis/report/survey.h"
#include "model/kernel_labels.h"

enum { CPUS, HARD, SOFT, RAISES };
enum { NUMBER, UNHANDLED, RAISED };
enum { HARD_COUNT = NUMBER + 1, HARD_NS, SOFT_COUNT, SOFT_NS };
enum { MAX_NESTED = 16, MAX_VECTORS = 32 };

struct handler {
	struct sx_timing timing;
	int32_t number;
	bool is_vector; /* a vector and an interrupt may have the same number */
	struct sx_row *row; /* NULL: it does not count */
	const struct sx_subject *interrupted;
};

struct cpu_state {
	struct handler nested[MAX_NESTED], softirq;
	unsigned depth;
	struct sx_timing raises[MAX_VECTORS];
};

static struct sx_row *row_of(struct sx_survey *survey, unsigned table, int32_t number,
			     struct sx_span name)
{
	uint32_t id;
	const char *kept = sx_survey_keep(survey, name, &id);
	struct sx_row *row = sx_table_row(&survey->sheet, &survey->sheet.tables[table],
					  (uint64_t)(uint32_t)number << 32 | id);

	row->values[NUMBER] = number;
	row->names[0] = *kept ? kept : NULL;
	return row;
}

static struct sx_row *softirq_row(struct sx_survey *survey, unsigned table, int32_t vector)
{
	struct sx_row *row =
		sx_table_row(&survey->sheet, &survey->sheet.tables[table], (uint32_t)vector);

	row->values[NUMBER] = vector;
	row->names[0] = sx_softirq_name(vector);
	return row;
}

static bool begin_handler(struct sx_survey *survey, struct sx_survey_cpu *cpu,
			  const struct sx_event *event, struct handler *handler, int32_t number)
{
	const struct sx_survey_thread *thread = sx_survey_current(survey, cpu, event);

	handler->number = number;
	handler->interrupted = &thread->subject;
	return sx_timing_begin(survey, &handler->timing, event,
			       cpu->is_selected && thread->is_selected);
}

static bool end_handler(struct sx_survey *survey, struct sx_survey_cpu *cpu,
			const struct sx_event *event, struct handler *handler, unsigned table)
{
	struct sx_sheet *sheet = &survey->sheet;
	int64_t ns = sx_timing_end(survey, &handler->timing, event->ts, cpu->gap_end,
				   cpu->is_selected && cpu->thread->is_selected);

	if (ns < 0)
		return false;
	sx_table_add(sheet, &sheet->tables[table], handler->row,
		     (struct sx_sample){ handler->timing.begin, ns, handler->interrupted,
					 cpu->number, handler->row->names[0], handler->number });

	int64_t *sums = sx_table_row(sheet, &sheet->tables[CPUS], cpu->number + 1)->values;

	sums[NUMBER] = cpu->number;
	sums += table == HARD ? HARD_COUNT : SOFT_COUNT;
	sums[0]++;
	sums[1] = sx_wrap_add(sums[1], ns);
	return true;
}

static void drop_nested(struct sx_survey *survey, struct cpu_state *state, unsigned depth)
{
	while (state->depth > depth)
		sx_timing_drop(survey, &state->nested[--state->depth].timing);
}

/* The depth at which that interrupt is open, or the CPU's whole depth. */
static unsigned find_nested(const struct cpu_state *state, int32_t number, bool is_vector)
{
	unsigned depth = 0;

	while (depth < state->depth && (state->nested[depth].number != number ||
					state->nested[depth].is_vector != is_vector))
		depth++;
	return depth;
}

static SX_SURVEY_HANDLER(on_irq_entry)
{
	struct cpu_state *state = (void *)cpu->state;
	int32_t number = sx_field_int(event, binding->fields[0]);
	unsigned depth = find_nested(state, number, binding->middle.size);

	/* An interrupt does not nest in itself, so if it is open its exit was missed. */
	drop_nested(survey, state, SX_MIN(depth, MAX_NESTED - 1U));

	struct handler *handler = &state->nested[state->depth++];

	handler->is_vector = binding->middle.size;
	if (begin_handler(survey, cpu, event, handler, number))
		handler->row =
			row_of(survey, HARD, number,
			       binding->fields[1] ? sx_field_text(event, binding->fields[1]) :
						    binding->middle);
}

static SX_SURVEY_HANDLER(on_irq_exit)
{
	struct cpu_state *state = (void *)cpu->state;
	unsigned depth =
		find_nested(state, sx_field_int(event, binding->fields[0]), binding->middle.size);
	struct handler none = {}, *handler = depth < state->depth ? &state->nested[depth] : &none;

	if (end_handler(survey, cpu, event, handler, HARD))
		handler->row->values[UNHANDLED] += !sx_survey_int(event, binding, 1, 1);
	drop_nested(survey, state, depth);
}

static SX_SURVEY_HANDLER(on_raise)
{
	struct cpu_state *state = (void *)cpu->state;
	uint64_t vector = sx_field_int(event, binding->fields[0]);

	if (vector >= MAX_VECTORS)
		return;

	/* A softirq that is already raised still runs only once. */
	struct sx_timing again = {}, *raise = &state->raises[vector];

	if (sx_timing_begin(survey, raise->state == SX_TIMING_RUNS ? &again : raise, event,
			    cpu->is_selected && sx_survey_current(survey, cpu, event)->is_selected))
		softirq_row(survey, RAISES, vector)->values[RAISED]++;
}

static SX_SURVEY_HANDLER(on_softirq_entry)
{
	struct cpu_state *state = (void *)cpu->state;
	int32_t vector = sx_field_int(event, binding->fields[0]);

	drop_nested(survey, state, 0);
	if (begin_handler(survey, cpu, event, &state->softirq, vector))
		state->softirq.row = softirq_row(survey, SOFT, vector);
	if ((uint32_t)vector >= MAX_VECTORS)
		return;

	struct sx_timing *raise = &state->raises[vector];
	int64_t ns = sx_timing_end(survey, raise, event->ts, cpu->gap_end, false);

	if (ns >= 0)
		sx_table_add(&survey->sheet, &survey->sheet.tables[RAISES],
			     softirq_row(survey, RAISES, vector),
			     (struct sx_sample){ raise->begin, ns, state->softirq.interrupted,
						 cpu->number, sx_softirq_name(vector), vector });
}

static SX_SURVEY_HANDLER(on_softirq_exit)
{
	struct cpu_state *state = (void *)cpu->state;

	drop_nested(survey, state, 0);
	if (state->softirq.number != (int32_t)sx_field_int(event, binding->fields[0]))
		sx_timing_drop(survey, &state->softirq.timing);
	end_handler(survey, cpu, event, &state->softirq, SOFT);
}

static void on_switch(struct sx_survey *survey, struct sx_survey_cpu *cpu,
		      const struct sx_switch *change)
{
	struct cpu_state *state = (void *)cpu->state;

	drop_nested(survey, state, 0);
	sx_timing_drop(survey, &state->softirq.timing);
}

static void on_loss(struct sx_survey *survey, struct sx_survey_cpu *cpu, int64_t time)
{
	struct cpu_state *state = (void *)cpu->state;

	on_switch(survey, cpu, NULL);
	for (size_t i = 0; i < MAX_VECTORS; i++)
		sx_timing_drop(survey, &state->raises[i]);
}

static void finish(struct sx_survey *survey)
{
	sx_survey_each_cpu(cpu, survey)
		on_loss(survey, cpu, survey->sheet.end);
}

static const struct sx_survey_rule rules[] = {
	{ "irq_handler_entry", on_irq_entry, true, { "irq", "?$name" } },
	{ "irq_handler_exit", on_irq_exit, false, { "irq", "?ret" } },
	{ "x86_irq_vectors_*_entry", on_irq_entry, true, { "vector" } },
	{ "x86_irq_vectors_*_exit", on_irq_exit, false, { "vector" } },
	{ "irq_softirq_raise", on_raise, true, { "vec" } },
	{ "irq_softirq_entry", on_softirq_entry, true, { "vec" } },
	{ "irq_softirq_exit", on_softirq_exit, false, { "vec" } },
	{},
};

static const struct sx_column cpu_columns[] = {
	{ SX_COLUMN_ID, "cpu", "CPU", NUMBER },
	{ SX_COLUMN_COUNT, "irq_count", "interrupts", HARD_COUNT },
	{ SX_COLUMN_DURATION, "irq_ns", "time", HARD_NS },
	{ SX_COLUMN_PERCENT, "irq_percent", "usage", HARD_NS },
	{ SX_COLUMN_COUNT, "softirq_count", "softirqs", SOFT_COUNT },
	{ SX_COLUMN_DURATION, "softirq_ns", "time", SOFT_NS },
	{ SX_COLUMN_PERCENT, "softirq_percent", "usage", SOFT_NS },
	{},
};

static const struct sx_column hard_columns[] = {
	{ SX_COLUMN_NUMBER, "irq", "irq", NUMBER },
	{ SX_COLUMN_NAME, "name", "name" },
	{ SX_COLUMN_COUNT, "unhandled", "unhandled", UNHANDLED },
	{ SX_COLUMN_SPREAD, "count", "count" },
	{},
};

static const struct sx_column soft_columns[] = {
	{ SX_COLUMN_NUMBER, "vec", "vec", NUMBER },
	{ SX_COLUMN_NAME, "name", "name" },
	{ SX_COLUMN_SPREAD, "count", "count" },
	{},
};

static const struct sx_column raise_columns[] = {
	{ SX_COLUMN_NUMBER, "vec", "vec", NUMBER },
	{ SX_COLUMN_NAME, "name", "name" },
	{ SX_COLUMN_COUNT, "count", "raises", RAISED },
	{ SX_COLUMN_SPREAD, "timed", "runs" },
	{},
};

static const struct sx_column hard_outlier_columns[] = {
	{ SX_COLUMN_NUMBER, "irq", "irq", SX_OUTLIER_DETAIL },
	{ SX_COLUMN_NAME, "name", "name" },
	{},
};

static const struct sx_column soft_outlier_columns[] = {
	{ SX_COLUMN_NUMBER, "vec", "vec", SX_OUTLIER_DETAIL },
	{ SX_COLUMN_NAME, "name", "name" },
	{},
};

const struct sx_topic sx_irq_topic = {
	"irq",
	SX_NEED_IRQ,
	SX_GROUP_IRQ,
	rules,
	.tables = {
		[CPUS] = { "cpus", "Handlers by CPU", cpu_columns },
		[HARD] = { "irqs", "Interrupts by name", hard_columns, SX_BY_TOTAL,
			   "irq_handler_entry and irq_handler_exit", "irq", "Interrupts",
			   hard_outlier_columns },
		[SOFT] = { "softirqs", "Softirqs by name", soft_columns, SX_BY_TOTAL,
			   "irq_softirq_entry and irq_softirq_exit", "softirq", "Softirqs",
			   soft_outlier_columns },
		[RAISES] = { "raises", "Raise-to-run delay by softirq", raise_columns, SX_BY_MAX,
			     "irq_softirq_raise and irq_softirq_entry", "raise",
			     "Raise-to-run delay", soft_outlier_columns },
	},
	.cpu_size = sizeof(struct cpu_state),
	.on_switch = on_switch,
	.on_loss = on_loss,
	.finish = finish,
};
