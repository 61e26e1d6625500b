/* Who runs where and under which name, as far as losses let it be known. */
#include "analysis/report/survey.h"

enum { UNKNOWN_INDEX, IDLE_INDEX, FIRST_INDEX };
enum { COMM_LENGTH = 15 };

const char *sx_survey_keep(struct sx_survey *survey, struct sx_span text, uint32_t *id)
{
	int32_t found = sx_pool_add(&survey->names, text);

	survey->sheet.failed |= found < 0;
	if (id)
		*id = found < 0 ? 0 : found;
	return found < 0 ? "" : sx_pool_text(&survey->names, found);
}

struct sx_survey_cpu *sx_survey_cpu(struct sx_survey *survey, int64_t number)
{
	size_t place = number < 0 || number >= SX_MAX_CPUS ? 0 : number + 1;

	if (place < survey->cpus.count && survey->cpus.items[place])
		return survey->cpus.items[place];

	struct sx_survey_cpu *cpu =
		sx_arena_zero(&survey->sheet.arena, 1, sizeof(*cpu) + survey->topic->cpu_size);

	if (!cpu || !sx_vec_extend(&survey->cpus, place + 1)) {
		survey->sheet.failed = true;
		return NULL;
	}
	cpu->number = (int32_t)place - 1;
	cpu->is_selected = sx_ids_allow(&survey->selected_cpus, cpu->number);
	cpu->gap_end = INT64_MIN;
	cpu->nobody = (struct sx_survey_thread){ { -1, UNKNOWN_INDEX },
						 .is_named = true,
						 .is_selected = !survey->selected_tids.count };
	cpu->idle =
		(struct sx_survey_thread){ { 0, IDLE_INDEX, "swapper", &cpu->idle.subject },
					   .is_named = true,
					   .is_selected = sx_ids_allow(&survey->selected_tids, 0) };
	cpu->thread = &cpu->nobody;
	return survey->cpus.items[place] = cpu;
}

static void set_process(struct sx_survey *survey, struct sx_survey_cpu *cpu,
			struct sx_survey_thread *thread, const struct sx_event *event, int32_t pid)
{
	if (pid <= 0 || thread->subject.tid <= 0 || thread->subject.leader)
		return;
	/* Being its own leader for the moment ends any circle that a damaged trace may draw. */
	thread->subject.leader = &thread->subject;
	if (pid == thread->subject.tid)
		return;

	struct sx_survey_thread *leader = sx_survey_thread(survey, cpu, event, pid, false);

	if (leader->subject.tid > 0) {
		leader->subject.leader = &leader->subject;
		thread->subject.leader = &leader->subject;
	}
}

static const struct sx_task *task_of(const struct sx_survey_thread *thread)
{
	return sx_tasks_at(&thread->source->tasks, thread->subject.tid,
			   sx_wrap_sub(thread->last_seen, thread->source->shift));
}

static struct sx_survey_thread *add_thread(struct sx_survey *survey, struct sx_survey_cpu *cpu,
					   const struct sx_event *event, int32_t tid)
{
	struct sx_survey_thread *thread =
		sx_arena_new(&survey->sheet.arena, struct sx_survey_thread, 1);
	uint64_t *place = thread && sx_vec_push(&survey->threads, thread) ?
				  sx_map_insert(&survey->thread_places, (uint32_t)tid) :
				  NULL;

	survey->sheet.failed |= !place;
	if (!place)
		return &cpu->nobody;
	*place = survey->threads.count - 1;
	*thread = (struct sx_survey_thread){ { tid, FIRST_INDEX + *place },
					     .source = event->cls->source,
					     .last_seen = event->ts,
					     .is_selected =
						     sx_ids_allow(&survey->selected_tids, tid) };
	return thread;
}

struct sx_survey_thread *sx_survey_thread(struct sx_survey *survey, struct sx_survey_cpu *cpu,
					  const struct sx_event *event, int32_t tid, bool is_alive)
{
	if (tid == 0 || tid == -1)
		return tid ? &cpu->nobody : &cpu->idle;

	const uint64_t *place = sx_map_find(&survey->thread_places, (uint32_t)tid);

	if (SX_LIKELY(place &&
		      !(is_alive && survey->threads.items[*place]->is_dead && !survey->has_forks)))
		return survey->threads.items[*place];
	return add_thread(survey, cpu, event, tid);
}

static void set_name(struct sx_survey *survey, struct sx_survey_thread *thread, struct sx_span name)
{
	if (!name.size)
		return;
	thread->subject.name = sx_survey_keep(survey, name, NULL);
	thread->name_size = name.size;
}

SX_INLINE void rename_from(struct sx_survey *survey, struct sx_survey_thread *thread,
			   const struct sx_event *event, const struct sx_field *field)
{
	struct sx_span text = sx_field_span(event, field);
	size_t size = thread->name_size;

	/* Names hardly ever change, so compare before measuring or hashing. */
	if (SX_UNLIKELY(!size || text.size < size || (text.size > size && text.data[size]) ||
			memcmp(text.data, thread->subject.name, size) != 0))
		set_name(survey, thread, sx_field_text(event, field));
}

void sx_survey_suggest_name(struct sx_survey *survey, struct sx_survey_thread *thread,
			    const struct sx_event *event, const struct sx_field *field)
{
	if (field && !thread->subject.name && thread->subject.tid != -1)
		set_name(survey, thread, sx_field_text(event, field));
}

void sx_survey_learn(struct sx_survey *survey, struct sx_survey_cpu *cpu,
		     struct sx_survey_thread *thread, const struct sx_event *event)
{
	const struct sx_field *comm = event->cls->roles[SX_ROLE_COMM];

	set_process(survey, cpu, thread, event, event->pid);
	if (thread->is_named)
		return;
	thread->last_seen = event->ts;
	if (comm)
		rename_from(survey, thread, event, comm);
}

void sx_survey_name_threads(struct sx_survey *survey)
{
	sx_vec_each(at, &survey->threads) {
		struct sx_survey_thread *thread = *at;
		const struct sx_task *task = task_of(thread);

		if (task && !thread->is_named)
			set_name(survey, thread, task->name);

		const uint64_t *place = task && task->pid > 0 && !thread->subject.leader ?
						sx_map_find(&survey->thread_places, task->pid) :
						NULL;

		if (place) {
			struct sx_subject *leader = &survey->threads.items[*place]->subject;

			thread->subject.leader = leader->leader = leader;
		}
	}
	/* A leader that was never seen goes by the name of one of its threads. */
	sx_vec_each(at, &survey->threads) {
		struct sx_subject *leader = (struct sx_subject *)(*at)->subject.leader;

		if (leader && !leader->name)
			leader->name = (*at)->subject.name;
	}
}

SX_INLINE void describe(struct sx_survey *survey, struct sx_survey_thread *thread,
			const struct sx_event *event, const struct sx_field *comm)
{
	if (!comm || thread->subject.index < FIRST_INDEX ||
	    (event->ts > survey->sheet.end && thread->is_named))
		return;
	rename_from(survey, thread, event, comm);
	thread->is_named = thread->name_size;
}

static void leave(struct sx_survey_cpu *cpu)
{
	if (cpu->thread->cpu == cpu)
		cpu->thread->cpu = NULL;
	cpu->thread = &cpu->nobody;
}

/* A thread that execs, and is not its process's leader, goes on under the leader's id. */
static void take_over(struct sx_survey *survey, struct sx_survey_cpu *cpu,
		      struct sx_survey_thread *leader, struct sx_survey_thread *old)
{
	if (old->is_dead)
		return;
	sx_timing_drop(survey, &leader->activity.timing);
	leader->activity = old->activity;
	old->activity = (struct sx_activity){};
	old->is_dead = true;
	if (cpu->thread == old) {
		leave(cpu);
		cpu->thread = leader;
		leader->cpu = cpu;
	}
}

static bool are_kin(const struct sx_survey_thread *a, const struct sx_survey_thread *b)
{
	if (a->subject.leader && b->subject.leader)
		return a->subject.leader == b->subject.leader;
	return a->parent == b || b->parent == a;
}

/*
 * The thread that a switch calls @tid, when the CPU had another. The two threads of such an exec
 * swap ids some time before sched_process_exec says so, and either can be switched out meanwhile.
 */
static struct sx_survey_thread *find_prev(struct sx_survey *survey, struct sx_survey_cpu *cpu,
					  const struct sx_event *event, int32_t tid, bool dies)
{
	struct sx_survey_thread *named = sx_survey_thread(survey, cpu, event, tid, true);

	if (!cpu->has_switched || !are_kin(named, cpu->thread))
		return named;
	if (named->is_dead)
		take_over(survey, cpu, named, cpu->thread);
	return dies && !named->is_dead ? cpu->thread : named;
}

enum { PREV_TID, NEXT_TID, PREV_COMM, NEXT_COMM, PREV_STATE, NEXT_PRIO };

SX_SURVEY_HANDLER(sx_survey_on_switch)
{
	int32_t prev_tid = sx_field_int(event, binding->fields[PREV_TID]);
	int32_t next_tid = sx_field_int(event, binding->fields[NEXT_TID]);
	enum sx_task_state state =
		sx_task_state_of(binding->kernel, sx_survey_int(event, binding, PREV_STATE, -1));
	struct sx_switch change = {
		event,
		prev_tid == cpu->thread->subject.tid || prev_tid == -1 ?
			cpu->thread :
			find_prev(survey, cpu, event, prev_tid, state == SX_TASK_DEAD),
		sx_survey_thread(survey, cpu, event, next_tid, true),
		state,
		sx_survey_int(event, binding, NEXT_PRIO, SX_NO_NUMBER),
	};

	if (prev_tid != -1)
		describe(survey, change.prev, event, binding->fields[PREV_COMM]);
	if (!change.next->is_named)
		describe(survey, change.next, event, binding->fields[NEXT_COMM]);
	if (SX_UNLIKELY(!change.prev->subject.leader) && event->tid == prev_tid)
		set_process(survey, cpu, change.prev, event, event->pid);
	survey->switches++;
	survey->surprises += cpu->has_switched && change.prev != cpu->thread;
	change.prev->has_left = true;
	if (survey->topic->on_switch)
		survey->topic->on_switch(survey, cpu, &change);
	change.prev->is_dead = change.state == SX_TASK_DEAD;
	leave(cpu);
	/* Whoever was there, what it had begun cannot be ended by the next unknown thread. */
	if (SX_UNLIKELY(cpu->nobody.activity.timing.state)) {
		if (change.prev->activity.timing.state == SX_TIMING_NONE)
			change.prev->activity = cpu->nobody.activity;
		else
			sx_timing_drop(survey, &cpu->nobody.activity.timing);
		cpu->nobody.activity = (struct sx_activity){};
	}
	cpu->thread = change.next;
	cpu->thread->cpu = cpu;
	cpu->since = event->ts;
	cpu->has_switched = true;
}

static SX_SURVEY_HANDLER(on_fork)
{
	int32_t tid = sx_field_int(event, binding->fields[0]);

	survey->has_forks = true;
	if (tid <= 0 || event->ts > survey->sheet.end)
		return;

	struct sx_survey_thread *child = add_thread(survey, cpu, event, tid);

	if (child == &cpu->nobody)
		return;
	child->parent = cpu->thread;
	if (survey->topic->on_fork)
		survey->topic->on_fork(survey, child, event);
	set_process(survey, cpu, child, event, sx_survey_int(event, binding, 1, -1));
	sx_survey_suggest_name(survey, child, event, binding->fields[2]);
}

static SX_SURVEY_HANDLER(on_exec)
{
	int32_t tid = sx_field_int(event, binding->fields[0]);
	int32_t old_tid = sx_survey_int(event, binding, 1, -1);
	struct sx_survey_thread *thread = sx_survey_thread(survey, cpu, event, tid, false);
	struct sx_span path = sx_field_text(event, binding->fields[2]);
	const uint8_t *slash = memrchr(path.data, '/', path.size);
	size_t start = slash ? slash + 1 - path.data : 0;

	if (thread->subject.index < FIRST_INDEX)
		return;
	thread->is_dead = false;
	set_process(survey, cpu, thread, event, tid);
	if (event->ts <= survey->sheet.end)
		set_name(survey, thread,
			 (struct sx_span){ path.data + start,
					   SX_MIN(path.size - start, COMM_LENGTH) });
	if (old_tid > 0 && old_tid != tid)
		take_over(survey, cpu, thread,
			  sx_survey_thread(survey, cpu, event, old_tid, false));
}

static SX_SURVEY_HANDLER(on_dump)
{
	struct sx_survey_thread *thread = sx_survey_thread(
		survey, cpu, event, sx_field_int(event, binding->fields[0]), false);

	set_process(survey, cpu, thread, event, sx_survey_int(event, binding, 1, -1));
	sx_survey_suggest_name(survey, thread, event, binding->fields[2]);
}

const struct sx_survey_rule sx_thread_rules[] = {
	{ "sched_switch", sx_survey_on_switch,
	  .fields = { "prev_tid", "next_tid", "?$prev_comm", "?$next_comm", "?prev_state",
		      "?next_prio" } },
	{ "sched_process_fork", on_fork, .fields = { "child_tid", "?child_pid", "?$child_comm" } },
	{ "sched_process_exec", on_exec, .fields = { "tid", "?old_tid", "$filename" } },
	{ "lttng_statedump_process_state", on_dump, .fields = { "tid", "?pid", "?$name" } },
	{},
};

void sx_survey_hear(struct sx_survey_cpu *cpu, int64_t time)
{
	if (time <= cpu->gap_end)
		return;
	/* The few events inside a gap say nothing of who runs after it. */
	if (cpu->has_switched)
		leave(cpu);
	cpu->has_switched = false;
	cpu->is_heard = true;
	cpu->since = time;
}

void sx_survey_enter_gaps(struct sx_survey *survey, int64_t time)
{
	for (; survey->gaps_entered < survey->gaps.count; survey->gaps_entered++) {
		const struct sx_kernel_gap *gap = &survey->gaps.items[survey->gaps_entered];
		struct sx_survey_cpu *cpu = sx_survey_cpu(survey, gap->cpu);

		survey->next_gap = gap->begin;
		if (gap->begin > time || !cpu)
			return;
		if (survey->topic->on_loss)
			survey->topic->on_loss(survey, cpu, sx_wrap_sub(gap->begin, 1));
		leave(cpu);
		cpu->is_heard = cpu->has_switched = false;
		cpu->gap_end = SX_MAX(cpu->gap_end, sx_wrap_sub(gap->end, 1));
		survey->gap_end = SX_MAX(survey->gap_end, cpu->gap_end);
	}
	survey->next_gap = INT64_MAX;
}

SX_SURVEY_HANDLER(sx_survey_on_loss)
{
	struct sx_loss loss;

	memcpy(&loss, event->data, sizeof(loss));
	survey->needs_gaps = !survey->knows_gaps;
	if (sx_wrap_add(event->ts, loss.duration_ns) >= survey->sheet.begin &&
	    event->ts <= survey->sheet.end) {
		survey->sheet.lost_events += loss.events;
		survey->sheet.gaps++;
	}
}
