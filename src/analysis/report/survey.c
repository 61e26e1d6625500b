/* Binding a topic to a trace, the pass, and saying what was missing. */
#include "analysis/report/survey.h"

#include "model/scan.h"

static bool bind_rules(struct sx_survey_binding *binding, const struct sx_class *cls,
		       const struct sx_survey_rule *rule)
{
	for (; rule && rule->name; rule++) {
		if (!sx_rule_fits(rule->name, cls->name, &binding->middle))
			continue;
		if (!sx_rule_bind(cls, rule->fields, binding->fields))
			return false;
		binding->rule = rule;
		binding->handle = rule->handle;
		binding->kernel = sx_source_kernel(cls->source);
		return true;
	}
	return false;
}

static bool can_begin(const struct sx_class *cls, void *context)
{
	const struct sx_survey *survey = context;
	const struct sx_survey_binding *binding = &survey->bindings[cls->index];

	if (binding->handle == sx_survey_on_switch)
		return survey->topic->group == SX_GROUP_SCHED;
	return binding->handle && binding->rule && binding->rule->begins;
}

static bool is_bound(const struct sx_class *cls, void *context)
{
	return ((const struct sx_survey *)context)->bindings[cls->index].handle;
}

static struct sx_error *bind(struct sx_survey *survey)
{
	struct sx_trace *trace = survey->trace;
	SX_AUTO(sx_freep) uint8_t *groups = SX_NEED(calloc(trace->classes.count + 1, 1));

	survey->bindings = SX_NEED(calloc(trace->classes.count + 1, sizeof(*survey->bindings)));
	sx_vec_each(at, &trace->classes) {
		const struct sx_class *cls = *at;

		if (!sx_class_is_named(cls, SX_NAMES_LTTNG))
			continue;
		if (bind_rules(&survey->bindings[cls->index], cls, sx_thread_rules))
			groups[cls->index] = SX_GROUP_SCHED;
		else if (bind_rules(&survey->bindings[cls->index], cls, survey->topic->rules))
			groups[cls->index] = survey->topic->group;
	}
	SX_TRY(sx_rules_choose(trace, groups, can_begin, survey, "the report", &survey->source));
	if (!survey->source)
		return sx_need_error(survey->topic->need, trace);
	sx_vec_each(at, &trace->classes) {
		const struct sx_class *cls = *at;

		if (!groups[cls->index]) {
			survey->bindings[cls->index].handle = NULL;
			continue;
		}
		if (cls->is_loss)
			survey->bindings[cls->index].handle = sx_survey_on_loss;
		survey->sheet.begin = SX_MIN(survey->sheet.begin, cls->source->begin);
		survey->sheet.end = SX_MAX(survey->sheet.end, cls->source->end);
	}
	return NULL;
}

static struct sx_error *take_selection(struct sx_survey *survey,
				       const struct sx_iter_options *select)
{
	struct sx_query query = {
		{ .names = SX_NAMES_LTTNG, .events = select->events, .filter = select->filter },
		can_begin,
		survey,
	};

	if (select->has_begin)
		survey->sheet.begin = SX_MAX(survey->sheet.begin, select->begin);
	if (select->has_end)
		survey->sheet.end = SX_MIN(survey->sheet.end, select->end);
	SX_TRY(sx_ids_add(&survey->selected_cpus, select->cpus));
	SX_TRY(sx_ids_add(&survey->selected_tids, select->tids));
	if (!select->events.count && !(select->filter && *select->filter))
		return NULL;
	return sx_selection_open(survey->trace, &query, &survey->selection);
}

/* Note when the event's CPU was first heard, and who ran there. False: that is still unknown. */
static bool peek_at(struct sx_survey *survey, const struct sx_event *event)
{
	const struct sx_survey_binding *binding = &survey->bindings[event->cls->index];
	struct sx_survey_cpu *cpu = sx_survey_cpu(survey, event->cpu);
	int32_t tid = binding->handle == sx_survey_on_switch ?
			      sx_field_int(event, binding->fields[0]) :
			      event->tid;

	if (!cpu)
		return true;
	if (!cpu->is_heard || event->ts < cpu->since)
		sx_survey_hear(cpu, event->ts);
	if (cpu->thread == &cpu->nobody) {
		cpu->thread = sx_survey_thread(survey, cpu, event, tid, true);
		cpu->thread->cpu = cpu;
	}
	return cpu->thread != &cpu->nobody || binding->handle == sx_survey_on_switch;
}

/* LTTng's events do not say whose they are, but a CPU's first switch says who had been there. */
static struct sx_error *peek(struct sx_survey *survey)
{
	SX_AUTO(sx_pass_fini) struct sx_pass pass = {};
	SX_AUTO(sx_batch_fini) struct sx_batch batch = {};
	struct sx_query query = { { .names = SX_NAMES_LTTNG, .losses = true },
				  .no_state_dump = true };

	sx_vec_each(cls, &survey->trace->classes)
		if (survey->bindings[(*cls)->index].handle == sx_survey_on_switch &&
		    (!query.source || (*cls)->source->begin < query.source->begin))
			query.source = (*cls)->source;
	if (!query.source)
		return NULL;
	SX_TRY(sx_pass_init(&pass, survey->trace, &query));
	sx_vec_each(feed, &pass.feeds) {
		for (bool is_done = false; !is_done;) {
			SX_TRY(sx_feed_fill(feed, &batch));
			is_done = !batch.events.count;
			for (size_t i = 0; !is_done && i < batch.events.count; i++)
				is_done = batch.events.items[i].cls->is_loss ||
					  peek_at(survey, &batch.events.items[i]);
		}
	}
	return NULL;
}

static struct sx_error *take_chunk(void *context, const struct sx_chunk *chunk)
{
	enum { AHEAD = 8 };
	struct sx_survey *survey = context;

	for (size_t i = 0; i < chunk->count; i++) {
		const struct sx_event *event = chunk->events[i];
		struct sx_survey_binding *binding = &survey->bindings[event->cls->index];
		size_t place = (size_t)event->cpu + 1;
		struct sx_survey_cpu *cpu =
			place < survey->cpus.count ? survey->cpus.items[place] : NULL;

		if (i + 2 * AHEAD < chunk->count) {
			__builtin_prefetch(chunk->events[i + 2 * AHEAD]);
			__builtin_prefetch(chunk->events[i + AHEAD]->data);
		}
		if (SX_UNLIKELY(!cpu))
			cpu = SX_NEED(sx_survey_cpu(survey, event->cpu));
		if (SX_UNLIKELY(event->ts >= survey->next_gap))
			sx_survey_enter_gaps(survey, event->ts);
		if (SX_UNLIKELY(!cpu->is_heard) && !event->cls->is_loss && !event->cls->is_dump)
			sx_survey_hear(cpu, event->ts);
		binding->count++;
		if (SX_LIKELY(binding->handle))
			binding->handle(survey, cpu, event, binding);
	}
	if (survey->needs_gaps)
		return sx_error_new(SX_ERR_STOPPED, "the trace has gaps");
	return survey->sheet.failed ? sx_error_nomem() : NULL;
}

/* Whether the events that the topic needs occur: in the pass, or else anywhere in the trace. */
static struct sx_error *check_need(struct sx_survey *survey, bool has_read_all)
{
	struct sx_trace *trace = survey->trace;
	SX_AUTO(sx_freep) uint64_t *counts = SX_NEED(calloc(trace->classes.count, sizeof(*counts)));

	for (size_t i = 0; i < trace->classes.count; i++)
		counts[i] = survey->bindings[i].count;
	if (sx_need_is_met(survey->topic->need, trace, counts))
		return NULL;
	if (!has_read_all) {
		free(SX_MOVE(counts));
		SX_TRY(sx_trace_count(trace, SX_NAMES_LTTNG, &counts));
		if (sx_need_is_met(survey->topic->need, trace, counts))
			return NULL;
	}
	return sx_need_error(survey->topic->need, trace);
}

static struct sx_error *explain_nothing(const struct sx_survey *survey, bool is_selection)
{
	const struct sx_sheet *sheet = &survey->sheet;
	SX_AUTO(sx_buf_fini) struct sx_buf hint = {};
	const struct sx_survey_rule *named = NULL;

	if (!is_selection) {
		sx_buf_text(&hint, "record all CPUs, and for longer, with: ");
		sx_need_command(survey->topic->need, survey->trace, &hint);
	} else {
		sx_buf_text(&hint, "widen the selection");
	}
	sx_vec_each(cls, &survey->trace->classes) {
		const struct sx_survey_rule *rule = survey->bindings[(*cls)->index].rule;

		if (!survey->selection || rule == named || !can_begin(*cls, (void *)survey) ||
		    strstr(sx_buf_string(&hint), rule->name))
			continue;
		sx_buf_text(&hint, named ? ", " : "; --event and --filter choose among ");
		sx_buf_text(&hint, (named = rule)->name);
	}
	return sx_error_advise(
		sx_error_new(SX_ERR_MISSING,
			     "%s: `%s` found nothing to measure%s (%llu unpaired events)",
			     survey->source->path, sx_need_name(survey->topic->need),
			     is_selection ? " in the selection" : "",
			     (unsigned long long)sheet->unpaired_begins + sheet->unpaired_ends),
		"%s", sx_buf_string(&hint));
}

/* Say why tables are empty. Returns whether all are. */
static bool note_empty_tables(struct sx_survey *survey, bool is_selection)
{
	struct sx_sheet *sheet = &survey->sheet;
	SX_AUTO(sx_buf_fini) struct sx_buf text = {};
	bool is_empty = true;

	for (const struct sx_table *table = sheet->tables;
	     table < sheet->tables + sheet->table_count; table++) {
		is_empty &= !table->rows.count;
		if (table->rows.count || !table->type->needs)
			continue;
		text.size = 0;
		sx_buf_printf(&text, "%s: none%s. It needs %s.",
			      table->type->summary_title ?: table->type->title,
			      is_selection ? " in the selection" : "", table->type->needs);
		sx_sheet_note(sheet, sx_buf_string(&text));
	}
	if (text.size && !is_selection) {
		text.size = 0;
		sx_buf_text(&text, "Record with: ");
		sx_need_command(survey->topic->need, survey->trace, &text);
		sx_sheet_note(sheet, sx_buf_string(&text));
	}
	sheet->failed |= text.failed;
	return is_empty;
}

static void finish(struct sx_survey *survey)
{
	sx_survey_enter_gaps(survey, survey->sheet.end);
	if (!survey->sheet.gaps && survey->gap_end >= survey->sheet.begin)
		sx_sheet_note(&survey->sheet, "Some CPUs' events are missing, as at the start of a "
					      "snapshot. What that could hide is unpaired.");
	sx_survey_name_threads(survey);
	if (survey->topic->group == SX_GROUP_SCHED && !sx_survey_sees_all_switches(survey))
		sx_sheet_note(&survey->sheet, "Many switches are missing, so much is left out. "
					      "Record all CPUs, not one process.");
	if (survey->topic->finish)
		survey->topic->finish(survey);
	sx_vec_each(thread, &survey->threads)
		sx_timing_drop(survey, &(*thread)->activity.timing);
	sx_survey_each_cpu(cpu, survey)
		sx_timing_drop(survey, &cpu->nobody.activity.timing);
}

struct sx_error *sx_survey_run(struct sx_survey *survey, const struct sx_iter_options *options)
{
	static const struct sx_scan_ops ops = { .emit = take_chunk };
	const struct sx_topic *topic = survey->topic;
	const struct sx_iter_options select = sx_query_of(options).options;
	struct sx_sheet *sheet = &survey->sheet;
	struct sx_query query = { { .names = SX_NAMES_LTTNG, .losses = true }, is_bound, survey };

	/* Swapped, the trace's range is a start from which to widen to that of the sources used. */
	SX_TRY(sx_trace_range(survey->trace, &sheet->end, &sheet->begin));
	sheet->name = topic->name;
	for (size_t i = 0; i < SX_MAX_TABLES && topic->tables[i].key; i++)
		sheet->tables[sheet->table_count++].type = &topic->tables[i];
	survey->gap_end = survey->next_gap = INT64_MIN;
	survey->state = SX_NEED(sx_arena_zero(&sheet->arena, 1, topic->state_size + 1));
	SX_TRY(bind(survey));
	SX_TRY(take_selection(survey, &select));
	if (survey->knows_gaps)
		SX_TRY(sx_gaps_find(survey->trace, is_bound, survey, &survey->gaps));
	SX_TRY(peek(survey));
	query.options.has_end = select.has_end && !topic->reads_on;
	query.options.end = select.end;
	SX_TRY(sx_scan_ordered(survey->trace, &query, &ops, survey));
	SX_TRY(check_need(survey, !query.options.has_end));
	finish(survey);

	bool is_selection = select.has_begin || select.has_end || select.cpus.count ||
			    select.tids.count || survey->selection;

	if (note_empty_tables(survey, is_selection) && !sheet->failed)
		return explain_nothing(survey, is_selection);
	return sx_sheet_settle(sheet);
}

void sx_survey_fini(struct sx_survey *survey)
{
	if (survey->state && survey->topic->release)
		survey->topic->release(survey);
	sx_selection_close(survey->selection);
	sx_map_fini(&survey->selected_cpus);
	sx_map_fini(&survey->selected_tids);
	sx_map_fini(&survey->thread_places);
	sx_vec_fini(&survey->threads);
	sx_vec_fini(&survey->cpus);
	sx_vec_fini(&survey->gaps);
	sx_pool_fini(&survey->names);
	free(survey->bindings);
	sx_sheet_fini(&survey->sheet);
}
