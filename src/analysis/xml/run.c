/* One pass of one analysis over a trace. */
#include "analysis/xml/run.h"

#include "base/number.h"
#include "model/scan.h"

struct sx_error *sx_xml_allocate(struct xml_run *run, size_t size, void *out)
{
	run->program_size += size;
	if (run->program_size > XML_MAX_PROGRAM)
		return sx_error_new(SX_ERR_LIMIT, "the compiled analysis needs more than %d MiB",
				    XML_MAX_PROGRAM >> 20);
	memcpy(out, &(void *){ SX_NEED(sx_arena_zero(&run->arena, 1, size)) }, sizeof(void *));
	return NULL;
}

struct sx_error *sx_xml_new_map(struct xml_run *run, struct sx_map **out)
{
	XML_NEW(run, *out, 1);
	SX_NEED(sx_vec_push(&run->maps, *out));
	return NULL;
}

void sx_xml_fail(struct xml_run *run, const struct xml_node *node, struct sx_error *error)
{
	sx_history_fail(run->history, error);
	if (run->history->error && !run->culprit)
		run->culprit = node;
}

void *sx_xml_need(struct xml_run *run, void *pointer)
{
	if (!pointer)
		sx_history_fail(run->history, sx_error_nomem());
	return pointer;
}

static struct sx_error *compile_plan(struct xml_run *run, const struct sx_class *cls,
				     struct xml_plan *plan)
{
	struct xml_compiler c = { run, cls, .tail = &plan->actions };

	plan->is_compiled = true;
	if (run->follows_threads)
		sx_xml_thread_news(cls, &plan->news);
	xml_each_of(handler, run->node, XML_HANDLER) {
		if (sx_xml_names_match(handler->events, cls, &c.naming)) {
			run->facts[handler->index].has_matched = true;
			c.owner = handler;
			SX_TRY(sx_xml_compile_actions(&c, handler));
		}
	}
	return sx_xml_compile_moves(&c, &plan->moves);
}

/* Say where in the file and, unless @event is NULL, where in the trace. */
static struct sx_error *explain(struct xml_run *run, const struct sx_event *event,
				struct sx_error *error)
{
	char time[SX_NUMBER_ROOM];

	if (!error)
		return NULL;
	if (sx_error_code(error) == SX_ERR_FORMAT &&
	    strstr(sx_error_message(error), "cannot take type"))
		sx_error_advise(
			error,
			"give all its values one type, with forcedType if need be; integer fields are longs");
	if (event) {
		*sx_put_seconds(time, event->ts) = '\0';
		sx_error_wrap(error, "on %s at %s", event->cls->name, time);
	}
	return sx_xml_place(run->xml, run->culprit ?: run->node, error);
}

struct work {
	struct xml_run *run;
	const struct sx_chunk *chunk;
};

static struct sx_error *handle_events(void *context)
{
	struct xml_run *run = ((struct work *)context)->run;
	const struct sx_chunk *chunk = ((struct work *)context)->chunk;

	for (size_t i = 0; i < chunk->count; i++) {
		const struct sx_event *event = run->event = chunk->events[i];
		struct xml_plan *plan = &run->plans[event->cls->index];

		if (SX_UNLIKELY(!plan->is_compiled))
			SX_TRY(explain(run, NULL, compile_plan(run, event->cls, plan)));
		if (SX_UNLIKELY(event->ts >= run->next_future))
			sx_xml_catch_up(run, event->ts);
		if (plan->news.threads[0].tid)
			sx_xml_threads_learn(&run->threads, &plan->news, event, run->history);
		if (run->owes_scenario)
			sx_xml_add_scenarios(run);
		if (plan->actions)
			sx_xml_act(run, plan->actions);
		if (plan->moves)
			sx_xml_move(run, plan->moves);
		if (SX_UNLIKELY(run->history->error))
			return explain(run, event, sx_history_check(run->history));
	}
	return NULL;
}

static struct sx_error *handle_chunk(void *context, const struct sx_chunk *chunk)
{
	struct xml_run *run = context;
	struct work work = { run, chunk };
	uint32_t script;

	if (!run->scripts)
		return handle_events(&work);

	struct sx_error *error = sx_xml_scripts_guard(run->scripts, handle_events, &work);

	if (!error || !sx_xml_scripts_were_cut(run->scripts, &script))
		return error;
	run->culprit = run->xml->nodes.items[script];
	return explain(run, run->event, error);
}

/* Whether @node, which is in a handler of @cls, reads a name that only the thread table has. */
static bool needs_threads(const struct xml_node *node, const struct sx_class *cls)
{
	xml_each_within(part, node) {
		if (part->source == XML_FROM_FIELD && sx_xml_field_needs_thread(cls, part->text))
			return true;
		if (part->source == XML_FROM_LOCATION && needs_threads(part->target, cls))
			return true;
		if (part->mapping && needs_threads(part->mapping, cls))
			return true;
	}
	return false;
}

static bool names_thread(const struct xml_node *analysis)
{
	xml_each_within(node, analysis) {
		const char *name = node->kind == XML_STORED ? sx_xml_get(node, "id") : node->text;

		if ((node->kind == XML_STORED || node->source == XML_FROM_FIELD) &&
		    sx_xml_field_needs_thread(NULL, name))
			return true;
	}
	return false;
}

static void choose_classes(struct xml_run *run)
{
	bool is_pattern = run->node->kind == XML_PATTERN, may_follow = names_thread(run->node);
	struct xml_thread_news news;
	struct xml_naming naming;

	run->follows_threads = is_pattern && may_follow;
	sx_vec_each(at, &run->trace->classes) {
		struct xml_plan *plan = &run->plans[(*at)->index];

		if (!(*at)->is_loss && !sx_class_is_named(*at, SX_NAMES_LTTNG))
			continue;
		xml_each_of(handler, run->node, XML_HANDLER) {
			if (sx_xml_names_match(handler->events, *at, &naming)) {
				plan->is_wanted = true;
				run->follows_threads = run->follows_threads ||
						       (may_follow && needs_threads(handler, *at));
			}
		}
	}
	sx_vec_each(at, &run->trace->classes)
		run->plans[(*at)->index].is_wanted |=
			run->follows_threads && sx_xml_thread_news(*at, &news);
}

static bool is_wanted(const struct sx_class *cls, void *context)
{
	return ((struct xml_run *)context)->plans[cls->index].is_wanted;
}

static struct sx_error *prepare(struct xml_run *run)
{
	run->plans =
		SX_NEED(sx_arena_new(&run->arena, struct xml_plan, run->trace->classes.count + 1));
	run->facts = SX_NEED(sx_arena_new(&run->arena, struct xml_fact, run->xml->nodes.count));
	xml_each_within(node, run->node)
		if (node->source == XML_FROM_SCRIPT && !run->scripts)
			SX_TRY(sx_xml_scripts_open(run->history, &run->scripts));
	choose_classes(run);
	return explain(run, NULL, sx_xml_machines_open(run));
}

static void run_fini(struct xml_run *run)
{
	sx_vec_each(map, &run->maps)
		sx_map_fini(*map);
	sx_vec_fini(&run->maps);
	sx_vec_fini(&run->sightings);
	sx_map_fini(&run->sighting_of);
	sx_map_fini(&run->numbered);
	sx_map_fini(&run->pools);
	sx_xml_threads_fini(&run->threads);
	sx_xml_scripts_close(run->scripts);
	sx_buf_fini(&run->scratch);
	sx_arena_fini(&run->arena);
}

struct sx_error *sx_xml_analyse(const struct xml_build *build, struct sx_xml_analysis *analysis)
{
	const struct xml_node *node = analysis->node;
	struct sx_trace *trace = build->result->trace;
	int64_t begin, end;

	SX_TRY(sx_trace_range(trace, &begin, &end));
	SX_TRY(sx_history_open(begin, &analysis->history));
	analysis->owns_history = true;

	SX_AUTO(run_fini)
	struct xml_run run = {
		analysis->history,
		.context = &run.no_scenario,
		.xml = build->xml,
		.node = node,
		.trace = trace,
		.result = build->result,
		.analysis = analysis,
		.next_future = INT64_MAX,
		.records_scenarios = build->only_segments_of != node,
		.no_scenario = { SX_ROOT_ATTRIBUTE, SX_NO_ATTRIBUTE },
	};
	/* A pattern records a new waiting scenario at the very next event, whatever that is. */
	struct sx_query query = { { sizeof(query.options), SX_NAMES_LTTNG, .losses = true },
				  node->kind == XML_PATTERN ? NULL : is_wanted,
				  &run };

	SX_TRY(prepare(&run));
	SX_TRY(sx_scan_ordered(trace, &query, &(struct sx_scan_ops){ .emit = handle_chunk }, &run));
	sx_xml_machines_finish(&run);
	sx_xml_catch_up(&run, INT64_MAX);
	SX_TRY(explain(&run, NULL, sx_history_finish(run.history, end)));
	return sx_xml_diagnose(&run);
}
