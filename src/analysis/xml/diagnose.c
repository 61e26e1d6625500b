/* Saying why an analysis is, or would be, empty. */
#include "analysis/xml/run.h"
#include "model/display.h"
#include "state/query.h"

enum { MOST_LISTED = 24 };

bool sx_xml_may_warn(struct xml_run *run, const struct xml_node *node)
{
	bool *has_warned = &run->facts[node->index].has_warned;

	if (*has_warned || run->xml->is_shipped)
		return false;
	return *has_warned = true;
}

void sx_xml_warn(struct xml_run *run, const struct xml_node *node, struct sx_error *error)
{
	sx_history_fail(run->history,
			sx_xml_add_warning(run->result, sx_xml_place(run->xml, node, error)));
}

static bool handles(const struct xml_node *node, const struct sx_class *cls)
{
	return node->events && (cls->is_loss || sx_class_is_named(cls, SX_NAMES_LTTNG)) &&
	       sx_xml_names_match(node->events, cls, &(struct xml_naming){});
}

bool sx_xml_fits(const struct sx_xml *xml, const struct sx_trace *trace, const uint64_t *counts)
{
	sx_vec_each(cls, &trace->classes) {
		if ((*cls)->is_loss || (counts && !counts[(*cls)->index]))
			continue;
		sx_vec_each(node, &xml->nodes)
			if (handles(*node, *cls))
				return true;
	}
	return false;
}

const char *sx_xml_title(const struct sx_xml *xml)
{
	xml_each_within(node, xml->root)
		if (node->kind == XML_PROVIDER || node->kind == XML_PATTERN)
			return sx_xml_label(node);
	return sx_xml_label(xml->root->children);
}

void sx_xml_describe_events(const struct sx_xml *xml, struct sx_buf *out)
{
	SX_AUTO(sx_pool_fini) struct sx_pool names = {};

	if (xml->is_shipped) {
		sx_buf_text(out, xml->advice);
		return;
	}
	sx_vec_each(node, &xml->nodes) {
		const char *list = (*node)->events ? (*node)->events->text : "";

		while (*list && names.strings.count < MOST_LISTED) {
			size_t size = strcspn(list, strchr(list, '(') ? "" : "|");

			sx_pool_add(&names, (struct sx_span){ (const uint8_t *)list, size });
			list += size + !!list[size];
		}
	}
	for (size_t i = 0; i < names.strings.count; i++)
		sx_buf_printf(out, "%s%s", i ? ", " : "", sx_pool_text(&names, i));
}

/* NULL: events of that name came, and only a precondition kept them away. */
static struct sx_error *explain_unmatched(const struct xml_run *run, const struct xml_node *node)
{
	struct sx_nearest nearest = { node->events->text };
	bool is_declared = false;

	sx_vec_each(at, &run->trace->classes) {
		const struct sx_class *cls = *at;

		if (handles(node, cls) && run->plans[cls->index].is_compiled)
			return NULL;
		is_declared |= handles(node, cls);
		if (sx_class_is_named(cls, SX_NAMES_LTTNG))
			sx_nearest_offer(&nearest, cls->name);
	}

	struct sx_error *error =
		sx_error_new(SX_ERR_MISSING, "\"%s\" matched no event", nearest.wanted);

	return is_declared ?
		       sx_error_advise(error, "the trace knows the name, but has no such event") :
		       sx_nearest_advise(&nearest, error);
}

static struct sx_error *explain_missing(const struct xml_sighting *sighting)
{
	SX_AUTO(sx_buf_fini) struct sx_buf names = {};
	const struct sx_class *cls = sighting->cls;
	const struct xml_node *node = sighting->node;
	struct sx_nearest nearest = { node->kind == XML_STORED ? sx_xml_get(node, "id") :
								 node->text };
	struct sx_error *error =
		sx_error_new(SX_ERR_MISSING, "the field \"%s\" was never found in %s",
			     nearest.wanted, cls->name);

	if (sx_xml_field_needs_thread(cls, nearest.wanted))
		return sx_error_advise(
			error,
			"record it as a context (lttng add-context), or record sched_switch too");

	size_t count = 0;

	sx_class_each(field, cls)
		if (sx_field_is_listed(field) && count < MOST_LISTED)
			sx_buf_printf(&names, "%s%s", count++ ? ", " : "", field->name);
	sx_xml_offer_fields(cls, &nearest);
	return sx_error_advise(error, "the nearest name is %s, and the event has %s",
			       nearest.names[0],
			       names.size ? sx_buf_string(&names) : "no fields of its own");
}

static bool is_empty(const struct sx_history *history)
{
	for (int32_t i = 1; i < sx_attribute_count(history); i++)
		if (history->columns.items[i].first_type || history->columns.items[i].type ||
		    sx_history_size(history, i) > 1)
			return false;
	return true;
}

/* A shipped analysis serves several tracers, so some of its handlers always stay idle. */
static void diagnose_shipped(struct xml_run *run)
{
	xml_each_within(node, run->node)
		if (node->events && run->facts[node->index].has_matched)
			return;

	sx_history_fail(
		run->history,
		sx_xml_add_warning(run->result,
				   sx_error_new(SX_ERR_MISSING,
						"%s: the trace has none of its events; record %s",
						run->xml->path, run->xml->advice)));
}

static void diagnose_own(struct xml_run *run)
{
	const struct sx_xml_result *result = run->result;
	struct sx_error *error;

	xml_each_within(node, run->node)
		if (node->events && !run->facts[node->index].has_matched &&
		    result->warnings.count <= XML_MAX_WARNINGS &&
		    (error = explain_unmatched(run, node)))
			sx_xml_warn(run, node, error);
	sx_vec_each(sighting, &run->sightings)
		if ((*sighting)->is_missed && !(*sighting)->is_found &&
		    result->warnings.count <= XML_MAX_WARNINGS)
			sx_xml_warn(run, (*sighting)->node, explain_missing(*sighting));
}

struct sx_error *sx_xml_diagnose(struct xml_run *run)
{
	(run->xml->is_shipped ? diagnose_shipped : diagnose_own)(run);
	if (!run->result->warnings.count && run->records_scenarios && is_empty(run->history))
		sx_xml_warn(
			run, run->node,
			sx_error_advise(
				sx_error_new(SX_ERR_MISSING, "\"%s\" gave no attribute a value",
					     run->analysis->id),
				"its events came, but a condition never held, or a path or value was null"));
	return sx_history_check(run->history);
}
