/* Choosing what to run, and holding what comes of it. */
#include "analysis/xml/build.h"

#define KERNEL_ID "org.eclipse.tracecompass.analysis.os.linux.kernel"

struct sx_error *sx_xml_add_warning(struct sx_xml_result *result, struct sx_error *error)
{
	const char *text = SX_NEED(sx_xml_flatten(&result->arena, error));

	sx_vec_each(earlier, &result->warnings)
		if (!strcmp(*earlier, text))
			return NULL;
	if (result->warnings.count <= XML_MAX_WARNINGS)
		SX_NEED(sx_vec_push(&result->warnings, result->warnings.count < XML_MAX_WARNINGS ?
							       text :
							       "further warnings are left out"));
	return NULL;
}

static bool makes_segments(const struct xml_node *analysis)
{
	xml_each_within(node, analysis)
		if (node->kind == XML_SEGMENT || node->kind == XML_CALL_STACK)
			return true;
	return false;
}

/* Without @is_named, only what a user who names nothing could mean. */
static bool suits(const struct xml_node *node, enum sx_xml_goal goal, bool is_named)
{
	if (node->kind == XML_TIME_GRAPH || node->kind == XML_CHART)
		return goal == SX_XML_VIEW;
	if (node->kind == XML_CALL_STACK)
		return goal != SX_XML_HISTORY || is_named;
	if (goal == SX_XML_SEGMENTS)
		return node->kind == XML_PATTERN && (is_named || makes_segments(node));
	return goal == SX_XML_HISTORY && (node->kind == XML_PROVIDER || node->kind == XML_PATTERN);
}

static struct sx_error *choose(const struct sx_xml *xml, enum sx_xml_goal goal, const char *id,
			       const struct xml_node **out)
{
	const char *what = goal == SX_XML_VIEW ?
				   "view" :
				   (goal == SX_XML_HISTORY ? "analysis" : "analysis with segments");
	SX_AUTO(sx_buf_fini) struct sx_buf ids = {};
	size_t count = 0;

	xml_each_within(node, xml->root) {
		if (!suits(node, goal, id))
			continue;
		*out = node;
		if (id && !strcmp(sx_xml_get(node, "id"), id))
			return NULL;
		sx_buf_printf(&ids, "%s%s", count++ ? ", " : "", sx_xml_get(node, "id"));
	}
	if (!id && count == 1)
		return NULL;
	if (!id && !count)
		return sx_error_new(SX_ERR_MISSING, "the file has no %s", what);
	if (id)
		return sx_error_advise(
			sx_error_new(SX_ERR_MISSING, "the file has no %s named \"%s\"", what, id),
			"it has %s", count ? sx_buf_string(&ids) : "none");
	return sx_error_advise(sx_error_new(SX_ERR_USAGE, "the file has more than one %s", what),
			       "choose among %s with --%s", sx_buf_string(&ids),
			       goal == SX_XML_VIEW ? "view" : "analysis");
}

static int by_time(const void *left, const void *right)
{
	const struct sx_xml_segment *a = left, *b = right;

	return SX_CMP(a->start, b->start) ?:
					    (SX_CMP(a->end, b->end) ?:
						     (SX_CMP(a->values, b->values) ?: SX_CMP(a->name, b->name)));
}

/* The result has room for all the file's analyses, so pointers to them last. */
static struct sx_error *analysis_of(const struct xml_build *build, const struct xml_node *node,
				    struct sx_xml_analysis **out)
{
	struct sx_xml_analysis *under;

	sx_vec_each(known, &build->result->analyses) {
		*out = known;
		if (known->node == node)
			return NULL;
	}
	*out = SX_NEED(sx_vec_add(&build->result->analyses));
	**out = (struct sx_xml_analysis){ sx_xml_get(node, "id"),
					  sx_xml_label(node->target ?: node), node,
					  .has_segments = node->kind != XML_PROVIDER };
	if (node->kind == XML_CALL_STACK) {
		SX_TRY(analysis_of(build, node->target, &under));
		(*out)->history = under->history;
		SX_TRY(sx_xml_list_calls(build, *out));
	} else {
		SX_TRY(sx_xml_analyse(build, *out));
	}
	sx_vec_sort(&(*out)->segments, by_time);
	return NULL;
}

struct sx_error *sx_xml_history_of(const struct xml_build *build, const struct xml_node *user,
				   const char *id, struct sx_history **out)
{
	struct sx_xml_result *result = build->result;
	struct sx_xml_analysis *analysis;
	const struct xml_node *node;

	sx_vec_each(known, &result->analyses) {
		*out = known->history;
		if (!strcmp(known->id, id))
			return NULL;
	}
	if (!strcmp(id, KERNEL_ID)) {
		if (!result->kernel)
			SX_TRY(sx_xml_place(build->xml, user,
					    sx_kernel_history(result->trace, &result->kernel)));
		*out = result->kernel;
		return NULL;
	}
	SX_TRY(sx_xml_place(build->xml, user, choose(build->xml, SX_XML_HISTORY, id, &node)));
	SX_TRY(analysis_of(build, node, &analysis));
	*out = analysis->history;
	return NULL;
}

static void view_fini(struct sx_xml_view *view)
{
	sx_vec_fini(&view->rows);
	sx_vec_fini(&view->legend);
}

static struct sx_error *add_view(const struct xml_build *build, const struct xml_node *node)
{
	SX_AUTO(view_fini)
	struct sx_xml_view view = { sx_xml_get(node, "id"), sx_xml_label(node->target ?: node),
				    node->kind == XML_CHART };
	struct sx_xml_analysis *analysis;

	if (node->kind == XML_CALL_STACK) {
		SX_TRY(analysis_of(build, node, &analysis));
		SX_TRY(sx_xml_show_calls(build, analysis, &view));
	} else if (node->kind == XML_PATTERN) {
		view.id = SX_NEED(sx_arena_printf(&build->result->arena, "%s.segments", view.id));
		view.label =
			SX_NEED(sx_arena_printf(&build->result->arena, "%s: segments", view.label));
		SX_TRY(analysis_of(build, node, &analysis));
		SX_TRY(sx_xml_show_segments(build, analysis, &view));
	} else {
		SX_TRY(sx_xml_show_entries(build, node, &view));
	}
	SX_NEED(sx_vec_push(&build->result->views, view));
	view = (struct sx_xml_view){};
	return NULL;
}

/* A view of an analysis that is not here leaves the others alone. */
static struct sx_error *run_everything(const struct xml_build *build)
{
	struct sx_xml_analysis *analysis;

	xml_each_within(node, build->xml->root)
		if (suits(node, SX_XML_HISTORY, true))
			SX_TRY(analysis_of(build, node, &analysis));
	xml_each_within(node, build->xml->root) {
		if (!suits(node, SX_XML_VIEW, true) && !suits(node, SX_XML_SEGMENTS, false))
			continue;

		struct sx_error *error = add_view(build, node);

		SX_TRY(error && sx_error_code(error) == SX_ERR_MISSING ?
			       sx_xml_add_warning(build->result, error) :
			       error);
	}
	return NULL;
}

static struct sx_error *run_one(struct xml_build *build, enum sx_xml_goal goal, const char *id)
{
	struct sx_xml_analysis *analysis;
	const struct xml_node *node;

	SX_TRY(sx_error_wrap(choose(build->xml, goal, id, &node), "%s", build->xml->path));
	if (goal == SX_XML_VIEW)
		return add_view(build, node);
	if (goal == SX_XML_SEGMENTS)
		build->only_segments_of = node;
	SX_TRY(analysis_of(build, node, &analysis));
	if (goal == SX_XML_SEGMENTS && !analysis->segments.count && !build->result->warnings.count)
		return sx_xml_add_warning(
			build->result,
			sx_xml_mistake(build->xml, node, "\"%s\" made no segment", analysis->id));
	return NULL;
}

struct sx_error *sx_xml_run(const struct sx_xml *xml, struct sx_trace *trace, enum sx_xml_goal goal,
			    const char *id, struct sx_xml_result **out)
{
	SX_AUTO(sx_xml_result_closep)
	struct sx_xml_result *result = SX_NEED(calloc(1, sizeof(*result)));
	struct xml_build build = { xml, result };

	result->trace = trace;
	SX_NEED(sx_vec_reserve(&result->analyses, XML_MAX_PARTS));
	sx_vec_each(text, &xml->warnings)
		SX_TRY(sx_xml_add_warning(result, sx_error_new(SX_ERR_FORMAT, "%s", *text)));
	SX_TRY(goal == SX_XML_EVERYTHING ? run_everything(&build) : run_one(&build, goal, id));
	*out = SX_MOVE(result);
	return NULL;
}

void sx_xml_result_close(struct sx_xml_result *result)
{
	if (!result)
		return;
	sx_vec_each(analysis, &result->analyses) {
		if (analysis->owns_history)
			sx_history_close(analysis->history);
		sx_vec_fini(&analysis->segments);
		sx_vec_fini(&analysis->shapes);
		sx_vec_fini(&analysis->values);
	}
	sx_vec_each(view, &result->views)
		view_fini(view);
	sx_vec_each(history, &result->extra_histories)
		sx_history_close(*history);
	sx_history_close(result->kernel);
	sx_vec_fini(&result->analyses);
	sx_vec_fini(&result->views);
	sx_vec_fini(&result->warnings);
	sx_vec_fini(&result->extra_histories);
	sx_arena_fini(&result->arena);
	free(result);
}

struct sx_strings sx_xml_warnings(const struct sx_xml_result *result)
{
	return (struct sx_strings){ result->warnings.items, result->warnings.count };
}

struct sx_history *sx_xml_history(const struct sx_xml_result *result)
{
	return result->analyses.count ? result->analyses.items->history : NULL;
}
