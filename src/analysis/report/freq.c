/* Each CPU's time at each frequency and in each idle state. */
#include "analysis/report/survey.h"

enum { CPUS, FREQUENCIES, IDLE_STATES };
enum { NUMBER, VALUE, TIME_NS };
enum { MEAN_KHZ = NUMBER + 1, KNOWN_KHZ_NS, UNKNOWN_KHZ_NS, IDLE_NS, AWAKE_NS, UNKNOWN_IDLE_NS };

/* As 32 bits, the state with which a CPU leaves idle. */
#define AWAKE UINT32_MAX

/* A frequency or an idle state, from when it was entered. */
struct stay {
	struct sx_timing timing;
	uint32_t value;
	const struct sx_survey_cpu *reporter; /* a governor may run on another CPU */
};

struct cpu_state {
	struct stay stays[IDLE_STATES + 1]; /* by table */
	double cycles; /* in kHz ns */
};

static void end_stay(struct sx_survey *survey, struct sx_survey_cpu *cpu, unsigned table,
		     int64_t time)
{
	struct sx_sheet *sheet = &survey->sheet;
	struct cpu_state *state = (void *)cpu->state;
	struct stay stay = state->stays[table];
	int64_t begin = stay.timing.begin, ns = sx_survey_clip(survey, &begin, time);

	state->stays[table] = (struct stay){};
	if (stay.timing.state != SX_TIMING_RUNS || ns < 0)
		return;

	int64_t *sums = sx_table_row(sheet, &sheet->tables[CPUS], cpu->number)->values;
	size_t slot =
		table == FREQUENCIES ? KNOWN_KHZ_NS : (stay.value == AWAKE ? AWAKE_NS : IDLE_NS);

	sums[NUMBER] = cpu->number;
	sums[slot] = sx_wrap_add(sums[slot], ns);
	if (slot == AWAKE_NS)
		return;

	struct sx_row *row = sx_table_row(sheet, &sheet->tables[table],
					  (uint64_t)cpu->number << 32 | stay.value);

	row->values[NUMBER] = cpu->number;
	row->values[VALUE] = stay.value;
	row->values[TIME_NS] = sx_wrap_add(row->values[TIME_NS], ns);
	if (table == FREQUENCIES) {
		state->cycles += (double)stay.value * ns;
		sx_row_add(sheet, row, begin, ns);
	} else {
		sx_table_add(sheet, &sheet->tables[table], row,
			     (struct sx_sample){ begin, ns, &cpu->idle.subject, cpu->number,
						 .detail = stay.value });
	}
}

static void enter(struct sx_survey *survey, const struct sx_survey_cpu *reporter,
		  const struct sx_event *event, const struct sx_survey_binding *binding,
		  unsigned table)
{
	struct sx_survey_cpu *cpu = sx_survey_cpu(survey, sx_field_int(event, binding->fields[0]));
	uint32_t value = sx_field_int(event, binding->fields[1]);

	if (!cpu || cpu->number < 0)
		return;

	struct stay *stay = &((struct cpu_state *)cpu->state)->stays[table];

	stay->reporter = reporter;
	if (table == FREQUENCIES && stay->timing.state && stay->value == value)
		return;
	end_stay(survey, cpu, table, event->ts);
	*stay = (struct stay){ .value = value, .reporter = reporter };
	sx_timing_begin(survey, &stay->timing, event, cpu->is_selected);
}

static SX_SURVEY_HANDLER(on_frequency)
{
	enter(survey, cpu, event, binding, FREQUENCIES);
}

static SX_SURVEY_HANDLER(on_idle)
{
	enter(survey, cpu, event, binding, IDLE_STATES);
}

static void on_loss(struct sx_survey *survey, struct sx_survey_cpu *lost, int64_t time)
{
	end_stay(survey, lost, IDLE_STATES, time);
	sx_survey_each_cpu(cpu, survey)
		if (cpu == lost ||
		    ((struct cpu_state *)cpu->state)->stays[FREQUENCIES].reporter == lost)
			end_stay(survey, cpu, FREQUENCIES, time);
}

static void finish(struct sx_survey *survey)
{
	struct sx_sheet *sheet = &survey->sheet;
	int64_t whole = sx_wrap_sub(sheet->end, sheet->begin);

	sx_survey_each_cpu(cpu, survey) {
		end_stay(survey, cpu, FREQUENCIES, sheet->end);
		end_stay(survey, cpu, IDLE_STATES, sheet->end);
	}
	sx_vec_each(row, &sheet->tables[CPUS].rows) {
		int64_t *sums = (*row)->values;
		const struct cpu_state *state = (void *)survey->cpus.items[sums[NUMBER] + 1]->state;
		double mean =
			sums[KNOWN_KHZ_NS] > 0 ? state->cycles / sums[KNOWN_KHZ_NS] + 0.5 : -1;

		sums[MEAN_KHZ] = SX_MIN(mean, UINT32_MAX);
		sums[UNKNOWN_KHZ_NS] = sx_wrap_sub(whole, sums[KNOWN_KHZ_NS]);
		sums[UNKNOWN_IDLE_NS] =
			sx_wrap_sub(whole, sx_wrap_add(sums[IDLE_NS], sums[AWAKE_NS]));
	}
}

static const struct sx_survey_rule rules[] = {
	{ "power_cpu_frequency", on_frequency, true, { "cpu_id", "state" } },
	{ "power_cpu_idle", on_idle, true, { "cpu_id", "state" } },
	{},
};

static const struct sx_column cpu_columns[] = {
	{ SX_COLUMN_ID, "cpu", "CPU", NUMBER },
	{ SX_COLUMN_KHZ, "mean_khz", "mean frequency", MEAN_KHZ },
	{ SX_COLUMN_DURATION, "unknown_frequency_ns", "frequency unknown", UNKNOWN_KHZ_NS },
	{ SX_COLUMN_DURATION, "awake_ns", "awake", AWAKE_NS },
	{ SX_COLUMN_DURATION, "idle_ns", "idle", IDLE_NS },
	{ SX_COLUMN_DURATION, "unknown_idle_ns", "state unknown", UNKNOWN_IDLE_NS },
	{},
};

static const struct sx_column frequency_columns[] = {
	{ SX_COLUMN_ID, "cpu", "CPU", NUMBER },
	{ SX_COLUMN_KHZ, "khz", "frequency", VALUE },
	{ SX_COLUMN_PERCENT, "percent", "residency", TIME_NS },
	{ SX_COLUMN_SPREAD, "count", "stays" },
	{},
};

static const struct sx_column idle_columns[] = {
	{ SX_COLUMN_ID, "cpu", "CPU", NUMBER },
	{ SX_COLUMN_NUMBER, "state", "state", VALUE },
	{ SX_COLUMN_PERCENT, "percent", "residency", TIME_NS },
	{ SX_COLUMN_SPREAD, "count", "stays" },
	{},
};

static const struct sx_column outlier_columns[] = {
	{ SX_COLUMN_NUMBER, "state", "state", SX_OUTLIER_DETAIL },
	{},
};

const struct sx_topic sx_freq_topic = {
	"freq",
	SX_NEED_FREQ,
	SX_GROUP_POWER,
	rules,
	.tables = {
		[CPUS] = { "cpus", "Power by CPU", cpu_columns },
		[FREQUENCIES] = { "frequencies", "Time at each frequency", frequency_columns,
				  SX_BY_KEY, "power_cpu_frequency, which marks only changes" },
		[IDLE_STATES] = { "idle_states", "Time in each idle state", idle_columns, SX_BY_KEY,
				  "power_cpu_idle", "idle", "Idle stays", outlier_columns },
	},
	.cpu_size = sizeof(struct cpu_state),
	.on_loss = on_loss,
	.finish = finish,
};
