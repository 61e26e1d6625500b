/* How long runnable threads waited for a CPU: after a wake-up, and after being preempted. */
#include "analysis/report/survey.h"

/* Each table by CPU comes just before its table by thread. */
enum { WAKEUP_CPUS, WAKEUP_THREADS, PREEMPTION_CPUS, PREEMPTION_THREADS };

/*
 * A wake-up may reach a thread that is about to sleep. Either it then never sleeps, or it is
 * switched out as a sleeper and comes back with no other wake-up, having waited since it left.
 */
enum phase { AT_REST, EARLY_WAKING, EARLY_WOKEN, WAKING, WOKEN, PREEMPTED };

/* sched_waking starts a wake-up and sched_wakeup ends it. A trace may have either, or both. */
SX_INLINE void wake(struct sx_survey *survey, struct sx_survey_cpu *cpu,
		    const struct sx_event *event, const struct sx_survey_binding *binding,
		    bool is_end)
{
	struct sx_survey_thread *thread =
		sx_survey_thread(survey, cpu, event, sx_field_int(event, binding->fields[0]), true);
	struct sx_activity *wait = &thread->activity;

	if (thread == &cpu->idle || thread == &cpu->nobody)
		return;
	if (is_end && wait->phase == EARLY_WAKING) {
		wait->phase = thread->cpu ? AT_REST : WOKEN;
		wait->timing.state = thread->cpu ? SX_TIMING_NONE : wait->timing.state;
		return;
	}
	/* A wait goes on, unless a second wake-up shows that the thread has run unseen. */
	if ((wait->phase == PREEMPTED || (is_end && wait->phase == WAKING)) &&
	    wait->timing.begin > survey->gap_end) {
		wait->phase = SX_MAX(wait->phase, WOKEN);
		return;
	}
	if (wait->phase < WAKING)
		wait->timing.state = SX_TIMING_NONE;
	wait->phase = (thread->cpu ? EARLY_WAKING : WAKING) + is_end;
	sx_timing_begin(survey, &wait->timing, event, thread->is_selected);
}

static SX_SURVEY_HANDLER(on_waking)
{
	wake(survey, cpu, event, binding, false);
}

static SX_SURVEY_HANDLER(on_wakeup)
{
	wake(survey, cpu, event, binding, true);
}

/* In case sched_wakeup_new was not recorded. */
static void on_fork(struct sx_survey *survey, struct sx_survey_thread *child,
		    const struct sx_event *event)
{
	child->activity.phase = EARLY_WOKEN;
	sx_timing_begin(survey, &child->activity.timing, event, child->is_selected);
}

static void switch_out(struct sx_survey *survey, const struct sx_switch *change)
{
	struct sx_activity *wait = &change->prev->activity;

	if (wait->phase >= WAKING) {
		sx_timing_drop(survey, &wait->timing);
		wait->phase = AT_REST;
	}
	if (change->state == SX_TASK_RUNNABLE) {
		*wait = (struct sx_activity){ .phase = PREEMPTED, .other = &change->next->subject };
		sx_timing_begin(survey, &wait->timing, change->event, change->prev->is_selected);
	} else {
		wait->timing.begin = change->event->ts;
	}
}

static void switch_in(struct sx_survey *survey, const struct sx_survey_cpu *cpu,
		      const struct sx_switch *change)
{
	struct sx_sheet *sheet = &survey->sheet;
	struct sx_survey_thread *thread = change->next;
	struct sx_activity *wait = &thread->activity;
	bool was_preempted = wait->phase == PREEMPTED;

	wait->phase = AT_REST;
	if (!cpu->is_selected) {
		wait->timing.state = SX_TIMING_NONE;
		return;
	}

	if (!thread->has_left && !sx_survey_sees_all_switches(survey))
		sx_timing_drop(survey, &wait->timing);

	struct sx_sample sample = {
		wait->timing.begin,
		sx_timing_end(survey, &wait->timing, change->event->ts, survey->gap_end,
			      thread->is_selected && !survey->selection),
		&thread->subject,
		cpu->number,
		was_preempted ? wait->other->name : NULL,
		was_preempted ? wait->other->tid : -1,
	};

	if (sample.ns < 0)
		return;

	struct sx_table *tables = &sheet->tables[was_preempted ? PREEMPTION_CPUS : WAKEUP_CPUS];
	struct sx_row *row = sx_table_row(sheet, &tables[0], cpu->number + 1);

	row->values[0] = cpu->number;
	sx_row_add(sheet, row, sample.begin, sample.ns);
	row = sx_table_subject_row(sheet, &tables[1], &thread->subject, 0);
	row->values[0] = change->next_prio;
	sx_table_add(sheet, &tables[1], row, sample);
}

static void on_switch(struct sx_survey *survey, struct sx_survey_cpu *cpu,
		      const struct sx_switch *change)
{
	const struct sx_survey_cpu *home = change->prev->cpu;

	/* With coarse or skewed clocks, a thread's switch-in elsewhere can come first. */
	if (change->prev != &cpu->idle && change->prev != &cpu->nobody &&
	    !(home && home != cpu && cpu->thread == change->prev && cpu->has_switched))
		switch_out(survey, change);
	if (change->next != &cpu->idle && change->next != &cpu->nobody)
		switch_in(survey, cpu, change);
}

/* An early wake-up that was never confirmed began no wait. */
static void finish(struct sx_survey *survey)
{
	sx_vec_each(thread, &survey->threads)
		if ((*thread)->activity.phase < WAKING)
			(*thread)->activity.timing.state = SX_TIMING_NONE;
}

static const struct sx_survey_rule rules[] = {
	{ "sched_waking", on_waking, true, { "tid" } },
	{ "sched_wakeup", on_wakeup, true, { "tid" } },
	{ "sched_wakeup_new", on_wakeup, true, { "tid" } },
	{},
};

static const struct sx_column cpu_columns[] = {
	{ SX_COLUMN_ID, "cpu", "CPU" },
	{ SX_COLUMN_SPREAD, "count", "count" },
	{},
};

static const struct sx_column thread_columns[] = {
	{ SX_COLUMN_THREAD, "tid", "tid" },
	{ SX_COLUMN_NUMBER, "prio", "prio" },
	{ SX_COLUMN_SPREAD, "count", "count" },
	{},
};

static const struct sx_column preemptor_columns[] = {
	{ SX_COLUMN_ID, "by_tid", "by tid", SX_OUTLIER_DETAIL },
	{ SX_COLUMN_NAME, "by_comm", "by thread" },
	{},
};

const struct sx_topic sx_sched_topic = {
	"sched",
	SX_NEED_SCHED,
	SX_GROUP_SCHED,
	rules,
	.tables = {
		[WAKEUP_CPUS] = { "wakeup_cpus", "Wake-up delay by CPU", cpu_columns },
		[WAKEUP_THREADS] = { "wakeup_threads", "Wake-up delay by thread", thread_columns,
				     SX_BY_MAX, .summary_key = "wakeup",
				     .summary_title = "Wake-up delay" },
		[PREEMPTION_CPUS] = { "preemption_cpus", "Preemption by CPU", cpu_columns },
		[PREEMPTION_THREADS] = { "preemption_threads", "Preemption by thread",
					 thread_columns, SX_BY_MAX, .summary_key = "preemption",
					 .summary_title = "Preemption",
					 .outlier_columns = preemptor_columns },
	},
	.on_switch = on_switch,
	.on_fork = on_fork,
	.finish = finish,
};
