/* Time on the CPUs, by thread, process and CPU. */
#include "analysis/report/survey.h"

enum { CPUS, PROCESSES, THREADS };
enum { CPU_NS, RUN_NS, EDGE_NS, PREEMPTED };
enum { BUSY_NS, NUMBER, IDLE_NS, UNKNOWN_NS, SWITCHES };

struct cpu_state {
	struct sx_row *row;
	int64_t known_ns;
	bool is_ignored; /* the filter refused the last switch */
};

static struct sx_row *cpu_row(struct sx_survey *survey, struct sx_survey_cpu *cpu)
{
	struct cpu_state *state = (void *)cpu->state;

	if (SX_UNLIKELY(!state->row)) {
		state->row =
			sx_table_row(&survey->sheet, &survey->sheet.tables[CPUS], cpu->number + 1);
		state->row->values[NUMBER] = cpu->number;
	}
	return state->row;
}

/* Count @thread's stay on @cpu up to @end. Returns the thread's row, or NULL if it is not counted.
 */
static struct sx_row *add_stay(struct sx_survey *survey, struct sx_survey_cpu *cpu,
			       struct sx_survey_thread *thread, int64_t end, bool is_edge)
{
	struct sx_sheet *sheet = &survey->sheet;
	struct cpu_state *state = (void *)cpu->state;
	int64_t begin = cpu->since, ns = sx_survey_clip(survey, &begin, end);

	if (ns < 0 || thread == &cpu->nobody || !cpu->is_heard)
		return NULL;
	state->known_ns = sx_wrap_add(state->known_ns, ns);
	if (!cpu->is_selected || !thread->is_selected ||
	    (cpu->has_switched ? state->is_ignored : !!survey->selection))
		return NULL;

	int64_t *sum = &cpu_row(survey, cpu)->values[thread == &cpu->idle ? IDLE_NS : BUSY_NS];

	*sum = sx_wrap_add(*sum, ns);
	if (thread == &cpu->idle || (is_edge && !ns))
		return NULL;
	if (!thread->row)
		thread->row =
			sx_table_subject_row(sheet, &sheet->tables[THREADS], &thread->subject, 0);
	if (is_edge)
		thread->row->values[EDGE_NS] = sx_wrap_add(thread->row->values[EDGE_NS], ns);
	else
		sx_table_add(sheet, &sheet->tables[THREADS], thread->row,
			     (struct sx_sample){ begin, ns, &thread->subject, cpu->number });
	return thread->row;
}

static void on_switch(struct sx_survey *survey, struct sx_survey_cpu *cpu,
		      const struct sx_switch *change)
{
	struct cpu_state *cpu_state = (void *)cpu->state;
	int64_t time = change->event->ts;
	bool is_covered = cpu->is_selected && sx_survey_covers(survey, time);

	if (change->prev != cpu->thread && (cpu->has_switched || cpu->thread != &cpu->nobody)) {
		survey->sheet.unpaired_begins += is_covered && cpu->thread->is_selected;
		survey->sheet.unpaired_ends += is_covered && change->prev->is_selected;
	} else {
		struct sx_row *row = add_stay(survey, cpu, change->prev, time, !cpu->has_switched);

		if (row && is_covered)
			row->values[PREEMPTED] += change->state == SX_TASK_RUNNABLE;
	}
	cpu_state->is_ignored = !sx_survey_passes(survey, change->event);
	if (is_covered && change->next->is_selected && !cpu_state->is_ignored)
		cpu_row(survey, cpu)->values[SWITCHES]++;
}

static void on_loss(struct sx_survey *survey, struct sx_survey_cpu *cpu, int64_t time)
{
	if (sx_survey_sees_all_switches(survey))
		add_stay(survey, cpu, cpu->thread, time, true);
}

static void finish(struct sx_survey *survey)
{
	struct sx_sheet *sheet = &survey->sheet;

	sx_survey_each_cpu(cpu, survey) {
		const struct cpu_state *state = (void *)cpu->state;

		on_loss(survey, cpu, sheet->end);
		if (state->row)
			state->row->values[UNKNOWN_NS] =
				sx_wrap_sub(sx_wrap_sub(sheet->end, sheet->begin), state->known_ns);
	}
	sx_vec_each(row, &sheet->tables[THREADS].rows) {
		(*row)->values[RUN_NS] = (*row)->spread.total;
		(*row)->values[CPU_NS] = sx_wrap_add((*row)->spread.total, (*row)->values[EDGE_NS]);
	}
	sx_table_sum_processes(sheet, &sheet->tables[THREADS], &sheet->tables[PROCESSES]);
}

static const struct sx_column cpu_columns[] = {
	{ SX_COLUMN_ID, "cpu", "CPU", NUMBER },
	{ SX_COLUMN_PERCENT, "busy_percent", "usage", BUSY_NS },
	{ SX_COLUMN_DURATION, "busy_ns", "busy", BUSY_NS },
	{ SX_COLUMN_DURATION, "idle_ns", "idle", IDLE_NS },
	{ SX_COLUMN_DURATION, "unknown_ns", "unknown", UNKNOWN_NS },
	{ SX_COLUMN_COUNT, "switches", "switches", SWITCHES },
	{},
};

/* clang-format off */
#define USAGE_COLUMNS \
	{ SX_COLUMN_PERCENT, "percent", "usage", CPU_NS }, \
	{ SX_COLUMN_DURATION, "cpu_ns", "on CPU", CPU_NS }, \
	{ SX_COLUMN_DURATION, "run_ns", NULL, RUN_NS }, \
	{ SX_COLUMN_DURATION, "edge_ns", NULL, EDGE_NS }, \
	{ SX_COLUMN_COUNT, "preempted", "preempted", PREEMPTED }, \
	{ SX_COLUMN_SPREAD, "slices", "slices" }

static const struct sx_column
	thread_columns[] = { { SX_COLUMN_THREAD, "tid", "tid" }, USAGE_COLUMNS, {} },
	process_columns[] = { { SX_COLUMN_PROCESS, "pid", "pid" }, USAGE_COLUMNS, {} };
/* clang-format on */

const struct sx_topic sx_cpu_topic = {
	"cpu",
	SX_NEED_CPU,
	SX_GROUP_SCHED,
	.tables = {
		[CPUS] = { "cpus", "CPU time by CPU", cpu_columns },
		[PROCESSES] = { "processes", "CPU time by process", process_columns,
				SX_BY_FIRST_VALUE },
		[THREADS] = { "threads", "CPU time by thread", thread_columns,
			      SX_BY_FIRST_VALUE, .summary_key = "slice", .summary_title = "Slices" },
	},
	.cpu_size = sizeof(struct cpu_state),
	.reads_on = true,
	.on_switch = on_switch,
	.on_loss = on_loss,
	.finish = finish,
};
