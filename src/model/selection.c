#include "model/selection.h"

#include "base/nearest.h"
#include "model/filter.h"

enum __attribute__((packed)) verdict {
	DROP,
	KEEP, /* whatever its CPU, thread and fields */
	TEST, /* if its CPU, thread and fields pass */
	TEST_CPU, /* a loss, which may have hit any event of its CPU */
	ASK_VIEW, /* as the rule of the class that the LTTng view gives it says */
};

struct rule {
	enum verdict verdict;
	const struct sx_test *tests; /* NULL: there is no filter */
};

struct glob {
	const char *text;
	bool was_matched;
};

struct sx_selection {
	const struct sx_trace *trace;
	struct sx_query query; /* without the caller's lists and filter */
	SX_VEC(struct glob) globs;
	struct sx_map cpus, tids;
	struct sx_filter filter;
	SX_VEC(struct rule) rules; /* for each class */
	SX_VEC(const struct sx_class *) named; /* the classes that the filter was bound to */
	struct sx_arena arena;
};

static bool is_known_as(const struct sx_class *cls, const char *glob)
{
	return sx_class_matches(cls, glob) ||
	       (cls->native != cls && !cls->native->is_record &&
		sx_class_matches(cls->native, glob)) ||
	       (cls->lttng && cls->lttng != cls && sx_class_matches(cls->lttng, glob));
}

/* perf and LTTng take lists with commas, but the name of a perf event may hold commas too. */
static struct sx_error *add_globs(struct sx_selection *s, const char *list)
{
	char *rest = SX_NEED(sx_arena_strdup(&s->arena, list));
	const char *separators = strchr(list, '/') ? "" : ",";

	for (const char *text; (text = strsep(&rest, separators));)
		SX_NEED(sx_vec_push(&s->globs, (struct glob){ text }));
	return NULL;
}

struct sx_error *sx_ids_add(struct sx_map *set, struct sx_ids ids)
{
	for (size_t i = 0; i < ids.count; i++)
		SX_NEED(sx_map_insert(set, (uint32_t)ids.items[i]));
	return NULL;
}

static bool is_asked_for(struct sx_selection *s, const struct sx_class *cls)
{
	bool is_asked = !s->globs.count;

	sx_vec_each(glob, &s->globs)
		if (!(is_asked && glob->was_matched) && is_known_as(cls, glob->text))
			is_asked = glob->was_matched = true;
	return is_asked;
}

/* Under native names, one of the classes that a native class such as sys_enter can become. */
static bool is_alias(const struct sx_selection *s, const struct sx_class *cls)
{
	return s->query.options.names == SX_NAMES_NATIVE && cls->is_made && !cls->native->lttng &&
	       sx_class_is_named(cls->native, SX_NAMES_NATIVE);
}

static bool is_state_dump(const struct sx_class *cls)
{
	return cls->is_dump || sx_starts_with(cls->name, "lttng_statedump_");
}

static struct sx_error *decide(struct sx_selection *s, const struct sx_class *cls, struct rule *out)
{
	const struct sx_query *query = &s->query;
	bool is_aliased = is_alias(s, cls);

	if (cls->is_loss && query->options.losses) {
		is_asked_for(s, cls);
		out->verdict = TEST_CPU;
		return NULL;
	}
	if (is_aliased ? !s->globs.count || s->rules.items[cls->native->index].verdict == TEST :
			 !sx_class_is_named(cls, query->options.names))
		return NULL;

	bool is_asked = is_asked_for(s, cls);

	if (query->options.keep_state_dump && is_state_dump(cls))
		out->verdict = KEEP;
	if (!is_asked ||
	    (query->wants && !query->wants(is_aliased ? cls->native : cls, query->wants_context)))
		return NULL;
	if (s->filter.terms.count) {
		SX_NEED(sx_vec_push(&s->named, cls));
		SX_TRY(sx_filter_bind(&s->filter, cls, &out->tests));
		if (!out->tests)
			return NULL;
	}
	out->verdict = out->verdict ?: TEST;
	if (is_aliased)
		s->rules.items[cls->native->index].verdict = ASK_VIEW;
	return NULL;
}

/* Give a rule to each class that has none yet. A class that the view made follows its native. */
static struct sx_error *add_rules(struct sx_selection *s)
{
	size_t first = s->rules.count;

	SX_NEED(sx_vec_extend(&s->rules, s->trace->classes.count));
	for (size_t i = first; i < s->rules.count; i++)
		SX_TRY(decide(s, s->trace->classes.items[i], &s->rules.items[i]));
	return NULL;
}

static struct sx_error *check_glob(const struct sx_selection *s, const char *glob)
{
	struct sx_nearest nearest = { glob };

	sx_vec_each(at, &s->trace->classes) {
		const struct sx_class *cls = *at;

		if (!sx_class_is_named(cls, s->query.options.names) && !is_alias(s, cls))
			continue;
		if (is_known_as(cls, glob))
			return NULL;
		sx_nearest_offer(&nearest, strchr(glob, ':') ? cls->native->name : cls->short_name);
	}
	return sx_nearest_advise(&nearest,
				 sx_error_new(SX_ERR_USAGE, "no event is named '%s'", glob));
}

/* A live source has not shown its classes yet, so no name can be called wrong. */
static struct sx_error *check_names(struct sx_selection *s)
{
	sx_vec_each(source, &s->trace->sources)
		if ((*source)->is_live)
			return NULL;
	sx_vec_each(glob, &s->globs)
		if (!glob->was_matched)
			SX_TRY(check_glob(s, glob->text));
	return sx_filter_check(&s->filter, s->named.items, s->named.count);
}

static struct sx_error *prepare_views(const struct sx_selection *s)
{
	sx_vec_each(source, &s->trace->sources) {
		bool is_asked = false;

		sx_vec_each(cls, &(*source)->classes)
			is_asked |= s->rules.items[(*cls)->index].verdict == ASK_VIEW;
		if (is_asked)
			SX_TRY((*source)->view->prepare(*source, INT64_MIN));
	}
	return NULL;
}

struct sx_error *sx_selection_open(struct sx_trace *trace, const struct sx_query *query,
				   struct sx_selection **out)
{
	const struct sx_iter_options *options = &query->options;
	SX_AUTO(sx_selection_closep) struct sx_selection *s = SX_NEED(calloc(1, sizeof(*s)));

	s->trace = trace;
	s->query = *query;
	for (size_t i = 0; i < options->events.count; i++)
		SX_TRY(add_globs(s, options->events.items[i]));
	SX_TRY(sx_ids_add(&s->cpus, options->cpus));
	SX_TRY(sx_ids_add(&s->tids, options->tids));
	if (options->filter && *options->filter)
		SX_TRY(sx_filter_parse(&s->filter, options->filter));
	SX_TRY(add_rules(s));
	SX_TRY(check_names(s));
	SX_TRY(prepare_views(s));
	*out = SX_MOVE(s);
	return NULL;
}

void sx_selection_close(struct sx_selection *selection)
{
	if (!selection)
		return;
	sx_vec_fini(&selection->globs);
	sx_map_fini(&selection->cpus);
	sx_map_fini(&selection->tids);
	sx_filter_fini(&selection->filter);
	sx_vec_fini(&selection->rules);
	sx_vec_fini(&selection->named);
	sx_arena_fini(&selection->arena);
	free(selection);
}

bool sx_selection_takes_class(const struct sx_selection *selection, const struct sx_class *cls)
{
	return selection->rules.items[cls->index].verdict != DROP && !is_alias(selection, cls);
}

bool sx_selection_takes_stream(const struct sx_selection *selection, const struct sx_source *source,
			       size_t stream)
{
	int32_t cpu = source->streams.items[stream].cpu;

	if ((selection->query.source && selection->query.source != source) ||
	    (cpu >= 0 && !sx_ids_allow(&selection->cpus, cpu)))
		return false;
	sx_vec_each(cls, &source->classes)
		if (sx_selection_takes_class(selection, *cls))
			return true;
	return source->is_live;
}

bool sx_selection_needs_view(const struct sx_selection *selection, const struct sx_source *source)
{
	return source->view && selection->query.options.names == SX_NAMES_LTTNG;
}

bool sx_selection_takes_all(const struct sx_selection *selection, const struct sx_source *source)
{
	if (selection->cpus.count || selection->tids.count || selection->filter.terms.count ||
	    source->is_live)
		return false;
	sx_vec_each(at, &source->classes) {
		const struct sx_class *cls = *at;
		enum verdict verdict = selection->rules.items[cls->index].verdict;

		if ((cls->is_record || sx_class_is_named(cls, selection->query.options.names)) &&
		    verdict != KEEP && verdict != TEST)
			return false;
	}
	return true;
}

static bool passes(const struct sx_selection *s, const struct sx_event *event,
		   struct sx_buf *scratch)
{
	const struct rule *rule = &s->rules.items[event->cls->index];

	if (rule->verdict == DROP || rule->verdict == KEEP)
		return rule->verdict == KEEP;
	if (rule->verdict == TEST_CPU)
		return event->cpu < 0 || sx_ids_allow(&s->cpus, event->cpu);
	if (!sx_ids_allow(&s->cpus, event->cpu) || !sx_ids_allow(&s->tids, event->tid))
		return false;
	if (rule->verdict == TEST)
		return !rule->tests || sx_filter_passes(rule->tests, event, scratch);

	struct sx_event viewed = *event;

	event->cls->source->view->apply(event->cls->source, &viewed, 1);
	return viewed.cls && viewed.cls != event->cls && passes(s, &viewed, scratch);
}

size_t sx_selection_apply(struct sx_selection *selection, struct sx_event *events, size_t count)
{
	SX_AUTO(sx_buf_fini) struct sx_buf scratch = {};
	bool tests_events =
		selection->cpus.count || selection->tids.count || selection->filter.terms.count;
	size_t kept = 0;

	if (selection->rules.count < selection->trace->classes.count)
		sx_error_free(add_rules(selection));
	for (size_t i = 0; i < count; i++) {
		const struct sx_class *cls = events[i].cls;

		if (SX_UNLIKELY(!cls || cls->index >= selection->rules.count))
			continue;

		enum verdict verdict = selection->rules.items[cls->index].verdict;
		bool is_kept = verdict != DROP;

		if ((tests_events && is_kept) || verdict == ASK_VIEW)
			is_kept = passes(selection, &events[i], &scratch);
		/* Which classes follow each other is hard to predict, so this does not branch. */
		events[kept] = events[i];
		kept += is_kept;
	}
	return kept;
}
