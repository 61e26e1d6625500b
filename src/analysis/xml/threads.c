#include "analysis/xml/threads.h"

static const struct {
	const char *event;
	struct {
		const char *tid, *pid, *priority, *name;
	} threads[2];
} rules[] = {
	{ "sched_switch",
	  { { "prev_tid", NULL, "prev_prio", "prev_comm" },
	    { "next_tid", NULL, "next_prio", "next_comm" } } },
	{ "sched_process_fork",
	  { { "parent_tid", "parent_pid" }, { "child_tid", "child_pid", NULL, "child_comm" } } },
	{ "sched_pi_setprio", { { "tid", NULL, "newprio" } } },
	{ "lttng_statedump_process_state", { { "tid", "pid", NULL, "name" } } },
};

/* A user-space trace runs on the threads of the first kernel trace beside it. */
static uint32_t host_of(const struct sx_source *source)
{
	const struct sx_trace *trace = source->trace;

	for (size_t i = 0; i < trace->sources.count; i++)
		if (sx_source_is_kernel(source) ? trace->sources.items[i] == source :
						  sx_source_is_kernel(trace->sources.items[i]))
			return i;
	return 0;
}

bool sx_xml_thread_news(const struct sx_class *cls, struct xml_thread_news *out)
{
	*out = (struct xml_thread_news){ .host = host_of(cls->source) };
	for (size_t i = 0; i < SX_COUNT(rules); i++) {
		if (strcmp(rules[i].event, cls->name) != 0)
			continue;
		for (size_t j = 0; j < 2; j++)
			out->threads[j] = (struct xml_thread_fields){
				sx_class_find_kind(cls, rules[i].threads[j].tid, SX_INT),
				sx_class_find_kind(cls, rules[i].threads[j].pid, SX_INT),
				sx_class_find_kind(cls, rules[i].threads[j].priority, SX_INT),
				sx_class_find_kind(cls, rules[i].threads[j].name, SX_STRING),
			};
		out->is_switch = !i && out->threads[1].tid;
	}
	return out->threads[0].tid;
}

static uint64_t key_of(const struct xml_thread_news *news, int32_t number)
{
	return (uint64_t)news->host << 32 | (uint32_t)number;
}

/* The thread's place plus one, or 0 when out of memory. */
static uint64_t learn(struct xml_threads *threads, const struct xml_thread_news *news,
		      const struct xml_thread_fields *fields, const struct sx_event *event,
		      struct sx_history *history)
{
	int32_t tid = sx_field_int(event, fields->tid);
	uint64_t *place = sx_map_insert(&threads->by_id, key_of(news, tid));

	if (place && !*place && sx_vec_push(&threads->all, (struct xml_thread){ tid, tid ?: -1 }))
		*place = threads->all.count;
	if (!place || !*place)
		return 0;

	struct xml_thread *thread = &threads->all.items[*place - 1];

	if (fields->pid)
		thread->pid = sx_field_int(event, fields->pid);
	if (fields->priority)
		thread->priority = sx_field_int(event, fields->priority);
	thread->has_priority |= !!fields->priority;
	if (fields->name) {
		struct sx_span name = sx_field_text(event, fields->name);

		if (!thread->name.type || !sx_span_is(name, thread->name.text))
			thread->name = sx_history_string(history, name);
	}
	return *place;
}

void sx_xml_threads_learn(struct xml_threads *threads, const struct xml_thread_news *news,
			  const struct sx_event *event, struct sx_history *history)
{
	uint64_t place = 1, *running = &place;

	for (size_t i = 0; i < 2 && place && news->threads[i].tid; i++)
		place = learn(threads, news, &news->threads[i], event, history);
	if (news->is_switch)
		running = sx_map_insert(&threads->by_cpu, key_of(news, event->cpu));
	if (place && running)
		*running = place;
	else
		sx_history_fail(history, sx_error_nomem());
}

struct xml_thread sx_xml_thread_of(const struct xml_threads *threads,
				   const struct xml_thread_news *news, const struct sx_event *event)
{
	bool is_given = event->tid >= 0 && !news->is_switch;
	const uint64_t *place = is_given ? sx_map_find(&threads->by_id, key_of(news, event->tid)) :
					   sx_map_find(&threads->by_cpu, key_of(news, event->cpu));
	struct xml_thread thread = { is_given ? event->tid : -1, -1 };

	if (place && *place)
		thread = threads->all.items[*place - 1];
	if (is_given && event->pid >= 0)
		thread.pid = event->pid;
	return thread;
}

void sx_xml_threads_fini(struct xml_threads *threads)
{
	sx_vec_fini(&threads->all);
	sx_map_fini(&threads->by_id);
	sx_map_fini(&threads->by_cpu);
}
