#include "kernel/sightings.h"

#include <sched.h>

#include "kernel/task_state.h"

enum subject { NAME, PROCESS, WIDTH };

static const struct sighting_kind {
	const char *start; /* of the event's name */
	enum { SWITCH, NAMED, RENAME, FORK, NEW_TASK, EXEC, EXIT, DUMPED } what;
	const char *texts[2], *numbers[3];
} kinds[] = {
	{ "sched_switch",
	  SWITCH,
	  { "prev_comm", "next_comm" },
	  { "prev_tid", "next_tid", "prev_state" } },
	{ "sched_wak", NAMED, { "comm" }, { "tid" } },
	{ "task_rename", RENAME, { "newcomm" }, { "pid" } },
	{ "sched_process_fork", FORK, { "child_comm" }, { "child_tid", "parent_tid" } },
	{ "task_newtask", NEW_TASK, {}, { "pid", "clone_flags" } },
	{ "sched_process_exec", EXEC, {}, { "tid" } },
	{ "sched_process_exit", EXIT, {}, { "tid" } },
	{ "sched_process_free", EXIT, {}, { "tid" } },
	{ "lttng_statedump_process_state", DUMPED, { "name" }, { "tid", "pid", "ppid" } },
};

bool sx_sighting_rule_for(const struct sx_class *cls, struct sighting_rule *out)
{
	const struct sighting_kind *kind = kinds;

	while (!sx_starts_with(cls->name, kind->start))
		if (++kind == kinds + SX_COUNT(kinds))
			return false;
	out->kind = kind;
	for (size_t i = 0; i < SX_COUNT(kind->texts) && kind->texts[i]; i++)
		if (!(out->texts[i] = sx_payload_field(cls, kind->texts[i], SX_STRING)))
			return false;
	for (size_t i = 0; i < SX_COUNT(kind->numbers) && kind->numbers[i]; i++)
		if (!(out->numbers[i] = sx_payload_field(cls, kind->numbers[i], SX_INT)))
			return false;
	if (kind->what == FORK && !cls->is_made)
		out->numbers[2] = sx_payload_field(cls, "child_pid", SX_INT);
	return !cls->native->is_record;
}

struct sightings sx_sightings_for(const struct view *view)
{
	return (struct sightings){ view, sx_source_kernel(view->source), .executing = -1,
				   .settled = -1 };
}

static struct sx_task_change change_at(const struct sightings *s, int kind,
				       const struct sx_event *event, int32_t tid)
{
	return SX_TASK_CHANGE(kind, sx_wrap_sub(event->ts, s->view->source->shift), tid);
}

static struct sx_error *add(struct sightings *s, struct sx_task_change change)
{
	if (change.name.data) {
		int32_t id = sx_pool_add(&s->names, change.name);

		SX_NEED(id >= 0);
		change.name = s->names.strings.items[id];
	}
	SX_NEED(change.tid <= 0 ||
		sx_vec_push(&s->runs, (struct sighting_run){ change, change.ts }));
	return NULL;
}

/* Most sightings repeat the last one, and only make its run longer. */
static struct sx_error *extend(struct sightings *s, enum subject subject,
			       struct sx_task_change change)
{
	if (change.tid <= 0)
		return NULL;

	uint64_t *index = SX_NEED(sx_map_insert(&s->open_runs, (uint64_t)change.tid * 4 + subject));
	struct sighting_run *run = *index ? &s->runs.items[*index - 1] : NULL;

	if (run && run->change.width == change.width && run->change.pid == change.pid &&
	    run->change.name.size == change.name.size &&
	    (!change.name.size ||
	     !memcmp(run->change.name.data, change.name.data, change.name.size))) {
		run->last = change.ts;
		return NULL;
	}
	*index = s->runs.count + 1;
	return add(s, change);
}

static struct sx_error *see_name(struct sightings *s, const struct sighting_rule *rule,
				 const struct sx_event *event, size_t which)
{
	struct sx_task_change change =
		change_at(s, SX_TASK_FACT, event, sx_field_int(event, rule->numbers[which]));

	change.name = sx_field_text(event, rule->texts[which]);
	return extend(s, NAME, change);
}

static struct sx_error *see_switch(struct sightings *s, const struct sighting_rule *rule,
				   const struct sx_event *event)
{
	struct sx_task_change change = change_at(s, SX_TASK_FACT, event, event->tid);

	s->executing = s->settled = -1;
	change.pid = event->pid;
	if (event->pid > 0)
		SX_TRY(extend(s, PROCESS, change));
	SX_TRY(see_name(s, rule, event, 0));
	SX_TRY(see_name(s, rule, event, 1));
	if (sx_task_state_of(s->kernel, sx_field_int(event, rule->numbers[2])) != SX_TASK_DEAD)
		return NULL;
	return add(s, SX_TASK_CHANGE(SX_TASK_EXIT, sx_wrap_add(change.ts, 1),
				     sx_field_int(event, rule->numbers[0])));
}

struct sx_error *sx_sightings_see(struct sightings *s, const struct sighting_rule *rule,
				  const struct sx_event *event)
{
	if (rule->kind->what == SWITCH)
		return see_switch(s, rule, event);
	if (rule->kind->what == NAMED || rule->kind->what == RENAME)
		return see_name(s, rule, event, 0);

	struct sx_task_change change =
		change_at(s, SX_TASK_FACT, event, sx_field_int(event, rule->numbers[0]));

	if (rule->texts[0])
		change.name = sx_field_text(event, rule->texts[0]);
	switch (rule->kind->what) {
	case FORK:
		change.kind = SX_TASK_FORK;
		change.parent = sx_field_int(event, rule->numbers[1]);
		change.pid = rule->numbers[2] ? sx_field_int(event, rule->numbers[2]) : -1;
		break;
	case NEW_TASK:
		change.kind = SX_TASK_FORK;
		change.parent = event->tid;
		change.pid = sx_field_int(event, rule->numbers[1]) & CLONE_THREAD ? event->pid :
										    change.tid;
		break;
	case EXEC:
		change.kind = SX_TASK_EXEC;
		change.pid = s->executing = change.tid;
		s->settled = -1;
		break;
	case DUMPED:
		change.pid = sx_field_int(event, rule->numbers[1]);
		change.ppid = sx_field_int(event, rule->numbers[2]);
		break;
	default:
		change.kind = SX_TASK_EXIT;
	}
	return add(s, change);
}

/* A 32-bit program passes nothing above 4 GB, and its stack and libraries lie just below. */
static enum sx_width width_of_arguments(const struct sx_event *event, const struct sx_field *args)
{
	enum sx_width width = SX_WIDTH_UNKNOWN;

	for (size_t i = 0; i < 6; i++) {
		uint64_t value = sx_view_register(event, args, i);

		if (value >> 32)
			return SX_WIDTH_NATIVE;
		if (value >= 0xf0000000 && value < 0xffffe000)
			width = SX_WIDTH_COMPAT;
	}
	return width;
}

struct sx_error *sx_sightings_weigh_call(struct sightings *s, const struct view_raw *raw,
					 const struct sx_event *event, uint64_t number)
{
	const struct view *view = s->view;
	struct sx_task_change change = change_at(s, SX_TASK_FACT, event, event->tid);

	if (!view->abis[1]) {
		s->settled = event->tid;
		return NULL;
	}
	/* On x86 an execve returns under the number that it has in the new program. */
	if (raw->is_exit && event->tid == s->executing && view_is_x86(view) &&
	    number == view->execve[1])
		change.width = SX_WIDTH_COMPAT;
	s->executing = event->tid == s->executing ? -1 : s->executing;
	if (!raw->is_exit)
		change.width = width_of_arguments(event, raw->args);
	if (!raw->is_exit && change.width == SX_WIDTH_COMPAT)
		change.kind = SX_TASK_HINT;
	else if (change.width)
		s->settled = event->tid;
	return change.width ? extend(s, WIDTH, change) : NULL;
}

/* Both ends of a run are noted, since another CPU may have seen a change between them. */
struct sx_error *sx_sightings_note(const struct sightings *s, struct sx_tasks *tasks)
{
	sx_vec_each(run, &s->runs) {
		struct sx_task_change change = run->change;

		SX_TRY(sx_tasks_note(tasks, change));
		change.ts = run->last;
		if (run->last != run->change.ts)
			SX_TRY(sx_tasks_note(tasks, change));
	}
	return NULL;
}

struct sx_error *sx_sightings_build(struct view *view, const uint64_t *counts)
{
	const struct sx_source *source = view->source;
	bool sees_forks = false;

	sx_vec_each(cls, &source->classes)
		sees_forks |= counts[(*cls)->index] && (*cls)->lttng &&
			      !strcmp((*cls)->lttng->name, "sched_process_fork");
	SX_TRY(sx_tasks_adopt(&view->learnt, &source->tasks, source->has_task_records));
	if (sees_forks)
		SX_TRY(sx_tasks_backdate(&view->learnt));
	SX_TRY(sx_tasks_build(&view->learnt));
	view->tasks = &view->learnt;
	return NULL;
}

void sx_sightings_fini(struct sightings *s)
{
	sx_vec_fini(&s->runs);
	sx_map_fini(&s->open_runs);
	sx_pool_fini(&s->names);
}
