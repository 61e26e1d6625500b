/*
 * One pass that fills a report. The survey follows threads, CPUs and losses from the start of the
 * trace, and a topic measures. The user's selection says which measurements count.
 */
#pragma once

#include "analysis/gaps.h"
#include "analysis/report/table.h"
#include "analysis/rules.h"
#include "kernel/needs.h"
#include "kernel/task_state.h"
#include "model/selection.h"

/* Something that has begun, and waits for its end. */
struct sx_timing {
	int64_t begin;
	enum __attribute__((packed)) { SX_TIMING_NONE, SX_TIMING_IGNORED, SX_TIMING_RUNS } state;
};

struct sx_survey_thread {
	struct sx_subject subject;
	struct sx_survey_cpu *cpu; /* where it runs, or NULL */
	const struct sx_survey_thread *parent; /* that forked it; NULL: unknown */
	const struct sx_source *source; /* whose task table may know its name at @last_seen */
	int64_t last_seen;
	size_t name_size;
	bool is_named; /* by a scheduler event, which beats the task table */
	bool is_selected, is_dead;
	bool has_left; /* it has been switched out */
	/* The topic's. All but @row go with the thread when an exec changes its id. */
	struct sx_row *row;
	struct sx_activity {
		struct sx_timing timing;
		int32_t phase, cpu;
		struct sx_row *row;
		const struct sx_subject *other;
	} activity;
};

struct sx_survey_cpu {
	int32_t number; /* -1: events that do not say */
	bool is_selected;
	bool is_heard; /* it has had an event since the start, or since its last loss */
	bool has_switched; /* a switch put @thread there */
	struct sx_survey_thread *thread; /* @nobody if unknown */
	int64_t since; /* when @thread came, or else when the CPU was first heard */
	int64_t gap_end; /* of its latest loss */
	struct sx_survey_thread nobody, idle;
	uint64_t state[]; /* the topic's */
};

struct sx_survey;
struct sx_survey_binding;

#define SX_SURVEY_HANDLER(name)                                        \
	void name(struct sx_survey *survey, struct sx_survey_cpu *cpu, \
		  const struct sx_event *event, struct sx_survey_binding *binding)

/* @name is for sx_rule_fits(), and @fields for sx_rule_bind(). */
struct sx_survey_rule {
	const char *name;
	SX_SURVEY_HANDLER((*handle));
	bool begins; /* a measurement, so --event and --filter are about these events */
	const char *fields[SX_RULE_FIELDS];
};

struct sx_survey_binding {
	SX_SURVEY_HANDLER((*handle));
	uint64_t count;
	const struct sx_field *fields[SX_RULE_FIELDS];
	const struct sx_survey_rule *rule;
	struct sx_span middle; /* what the rule's '*' stood for */
	struct sx_row *row; /* the topic's, and so is @memo */
	unsigned memo;
	unsigned kernel; /* the source's version */
};

/* @prev is who left, as far as is known, and the CPU is still as before the switch. */
struct sx_switch {
	const struct sx_event *event;
	struct sx_survey_thread *prev, *next;
	enum sx_task_state state;
	int64_t next_prio; /* SX_NO_NUMBER: unknown */
};

struct sx_topic {
	const char *name;
	enum sx_need need;
	enum sx_event_group group;
	const struct sx_survey_rule *rules; /* up to one with no name; may be NULL */
	struct sx_table_type tables[SX_MAX_TABLES];
	size_t state_size, cpu_size; /* of sx_survey.state, and of sx_survey_cpu.state */
	bool reads_on; /* past the end of the range */
	/* Each of these may be NULL. */
	void (*on_switch)(struct sx_survey *survey, struct sx_survey_cpu *cpu,
			  const struct sx_switch *change);
	void (*on_fork)(struct sx_survey *survey, struct sx_survey_thread *child,
			const struct sx_event *event);
	/* A gap begins. The CPU is still as before it. */
	void (*on_loss)(struct sx_survey *survey, struct sx_survey_cpu *cpu, int64_t time);
	void (*finish)(struct sx_survey *survey);
	void (*release)(struct sx_survey *survey); /* also after a failure */
};

extern const struct sx_topic sx_cpu_topic, sx_sched_topic, sx_irq_topic, sx_syscalls_topic,
	sx_io_topic, sx_mem_topic, sx_freq_topic;

struct sx_survey {
	struct sx_sheet sheet;
	struct sx_trace *trace;
	const struct sx_topic *topic;
	void *state; /* the topic's; starts zeroed */
	const struct sx_source *source; /* the main one */
	struct sx_survey_binding *bindings; /* by class index */
	SX_VEC(struct sx_survey_thread *) threads;
	struct sx_map thread_places;
	SX_VEC(struct sx_survey_cpu *) cpus; /* by number + 1; NULL where there is none */
	struct sx_pool names;
	int64_t gap_end; /* of the latest loss on any CPU */
	sx_gaps gaps;
	size_t gaps_entered;
	int64_t next_gap;
	bool knows_gaps; /* it looks for them first */
	bool needs_gaps; /* it met a loss without knowing them, and has stopped */
	bool has_forks;
	uint64_t switches, surprises; /* the latter end a thread that was not seen to come in */
	struct sx_map selected_cpus, selected_tids; /* empty: all */
	struct sx_selection *selection; /* --event and --filter; NULL if there are none */
};

/* Fill @survey->sheet, whose limits are set. The survey needs sx_survey_fini() in any case. */
struct sx_error *sx_survey_run(struct sx_survey *survey, const struct sx_iter_options *options);
void sx_survey_fini(struct sx_survey *survey);

/* threads.c */
extern const struct sx_survey_rule sx_thread_rules[];
SX_SURVEY_HANDLER(sx_survey_on_switch);
SX_SURVEY_HANDLER(sx_survey_on_loss);
/* NULL after a failure. A number that no CPU can have gives CPU -1. */
struct sx_survey_cpu *sx_survey_cpu(struct sx_survey *survey, int64_t number);
/* The first event after the start or a loss. */
void sx_survey_hear(struct sx_survey_cpu *cpu, int64_t time);
/* Begin the gaps up to @time. */
void sx_survey_enter_gaps(struct sx_survey *survey, int64_t time);
/*
 * The thread that has the id at the time of @event. Where no forks say when an id is reused, a
 * dead thread's id that @is_alive again is a new thread's.
 */
struct sx_survey_thread *sx_survey_thread(struct sx_survey *survey, struct sx_survey_cpu *cpu,
					  const struct sx_event *event, int32_t tid, bool is_alive);
void sx_survey_learn(struct sx_survey *survey, struct sx_survey_cpu *cpu,
		     struct sx_survey_thread *thread, const struct sx_event *event);
/* Name a thread that has no name yet. @field may be NULL. */
void sx_survey_suggest_name(struct sx_survey *survey, struct sx_survey_thread *thread,
			    const struct sx_event *event, const struct sx_field *field);
/* Give the threads their last names. */
void sx_survey_name_threads(struct sx_survey *survey);
/* A copy of @text that lasts as long as the survey. *@id, which may be NULL, is its own. */
const char *sx_survey_keep(struct sx_survey *survey, struct sx_span text, uint32_t *id);

/* The thread in which @event happened. */
SX_INLINE struct sx_survey_thread *
sx_survey_current(struct sx_survey *survey, struct sx_survey_cpu *cpu, const struct sx_event *event)
{
	struct sx_survey_thread *thread = cpu->thread;

	if (event->tid >= 0 && event->tid != thread->subject.tid)
		thread = sx_survey_thread(survey, cpu, event, event->tid, true);
	if (SX_UNLIKELY(!thread->is_named || (!thread->subject.leader && event->pid > 0)))
		sx_survey_learn(survey, cpu, thread, event);
	return thread;
}

/* The integer in the rule's field number @index, or @otherwise if the class lacks it. */
SX_INLINE int64_t sx_survey_int(const struct sx_event *event,
				const struct sx_survey_binding *binding, unsigned index,
				int64_t otherwise)
{
	return binding->fields[index] ? sx_field_int(event, binding->fields[index]) : otherwise;
}

/* A recording of some threads has only their switch-outs, so whoever comes in soon goes unseen. */
static inline bool sx_survey_sees_all_switches(const struct sx_survey *survey)
{
	return survey->surprises <= survey->switches / 8;
}

/* Whether --event and --filter let @event begin a measurement. */
SX_INLINE bool sx_survey_passes(struct sx_survey *survey, const struct sx_event *event)
{
	if (SX_LIKELY(!survey->selection))
		return true;

	struct sx_event copy = *event;

	return sx_selection_apply(survey->selection, &copy, 1);
}

SX_INLINE bool sx_survey_covers(const struct sx_survey *survey, int64_t time)
{
	return time >= survey->sheet.begin && time <= survey->sheet.end;
}

/* How much of the time from *@begin to @end is in the range; negative if none. Moves *@begin in. */
SX_INLINE int64_t sx_survey_clip(const struct sx_survey *survey, int64_t *begin, int64_t end)
{
	int64_t from = SX_MAX(*begin, survey->sheet.begin), to = SX_MIN(end, survey->sheet.end);
	bool only_touches = from == to && *begin != end;

	*begin = from;
	return from > to || only_touches ? -1 : sx_wrap_sub(to, from);
}

/* Give up on a timing whose end was not seen. */
SX_INLINE void sx_timing_drop(struct sx_survey *survey, struct sx_timing *timing)
{
	if (SX_UNLIKELY(timing->state == SX_TIMING_RUNS))
		survey->sheet.unpaired_begins += sx_survey_covers(survey, timing->begin);
	timing->state = SX_TIMING_NONE;
}

/* Begin at @event. Returns whether that counts: its thread and CPU are @is_selected, and so on. */
SX_INLINE bool sx_timing_begin(struct sx_survey *survey, struct sx_timing *timing,
			       const struct sx_event *event, bool is_selected)
{
	sx_timing_drop(survey, timing);
	is_selected = is_selected && sx_survey_passes(survey, event);
	*timing = (struct sx_timing){ event->ts, is_selected ? SX_TIMING_RUNS : SX_TIMING_IGNORED };
	return is_selected && sx_survey_covers(survey, event->ts);
}

/*
 * End at @time, and return the duration if it counts, else -1. It does not count if it began by
 * @gap_end, since its true end may then have been lost. @is_selected matters if nothing had begun.
 */
SX_INLINE int64_t sx_timing_end(struct sx_survey *survey, struct sx_timing *timing, int64_t time,
				int64_t gap_end, bool is_selected)
{
	int64_t ns = sx_wrap_sub(time, timing->begin);

	if (SX_LIKELY(timing->state == SX_TIMING_RUNS && timing->begin > gap_end &&
		      timing->begin >= survey->sheet.begin && ns >= 0)) {
		timing->state = SX_TIMING_NONE;
		return ns;
	}
	if (timing->state == SX_TIMING_RUNS || (timing->state == SX_TIMING_NONE && is_selected))
		survey->sheet.unpaired_ends += sx_survey_covers(survey, time);
	sx_timing_drop(survey, timing);
	return -1;
}

#define sx_survey_each_cpu(cpu, survey)                                       \
	for (struct sx_survey_cpu **at_ = (survey)->cpus.items, *cpu;         \
	     at_ && at_ < (survey)->cpus.items + (survey)->cpus.count; at_++) \
		if ((cpu = *at_))
