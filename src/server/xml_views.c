/* The outputs of an XML file. */
#include <ctype.h>

#include "analysis/xml/result.h"
#include "server/output.h"

enum { MAX_ID = 200 };

/* A view's styles are those of its legend, then the palette for every other value. */
static int style_of(const struct sx_graph_row *row, struct sx_state value)
{
	const struct sx_xml_view *view = row->context;
	const struct sx_xml_legend *legend = sx_xml_view_legend(view, value);
	uint64_t bits = sx_state_bits(value);

	if (legend)
		return legend - view->legend.items;
	/* Small numbers get neighbouring colours; addresses are multiples of much else. */
	return view->legend.count + (bits ^ bits >> 16 ^ bits >> 32) % SX_PALETTE_SIZE;
}

static struct sx_error *label_of(const struct sx_graph_row *row, const struct sx_interval *interval,
				 struct sx_buf *out)
{
	sx_xml_view_label(row->context, interval->value, out);
	return NULL;
}

static const struct sx_row_kind graph_kind = { style_of, label_of };
static const struct sx_row_kind level_kind = { .plot = sx_plot_level };
static const struct sx_row_kind change_kind = { .plot = sx_plot_change };

static struct sx_error *add_styles(struct sx_output *output, const struct sx_xml_view *view)
{
	for (size_t i = 0; i < view->legend.count; i++) {
		const struct sx_xml_legend *legend = &view->legend.items[i];
		struct sx_style style = { legend->name,
					  legend->colour ?:
							   sx_palette[i % SX_PALETTE_SIZE].colour };

		SX_NEED(sx_vec_push(&output->styles, style));
	}
	return sx_output_add_styles(output, sx_palette, SX_PALETTE_SIZE);
}

static struct sx_error *add_rows(struct sx_output *output, const struct sx_xml_view *view)
{
	sx_vec_each(given, &view->rows) {
		struct sx_graph_row row = SX_ROW(given->name, given->parent);

		if (given->attribute != SX_NO_ATTRIBUTE && view->is_chart)
			row.kind = given->is_delta ? &change_kind : &level_kind;
		else if (given->attribute != SX_NO_ATTRIBUTE)
			row.kind = &graph_kind;
		row.context = view;
		row.history = given->history;
		row.attribute = given->attribute;
		row.style_count = output->styles.count;
		SX_NEED(sx_vec_push(&output->rows, row));
	}
	return NULL;
}

/* An id is part of a URL, and must survive a reload of the file. */
static struct sx_error *make_id(struct sx_group *group, size_t place, const char *given,
				const char **out)
{
	char *id = SX_NEED(sx_arena_printf(&group->arena, "xml%zu.%.*s", place, MAX_ID, given));

	for (char *at = id; *at; at++)
		if (!isalnum((uint8_t)*at) && !strchr(".-", *at))
			*at = '_';
	sx_vec_each(other, &group->outputs)
		if (other->id && !strcmp(other->id, id))
			id = SX_NEED(
				sx_arena_printf(&group->arena, "%s.%zu", id, group->outputs.count));
	*out = id;
	return NULL;
}

static void explain_emptiness(struct sx_group *group, struct sx_output *output)
{
	SX_AUTO(sx_buf_fini) struct sx_buf events = {};

	sx_xml_describe_events(group->xml, &events);
	if (!group->failure)
		group->failure = sx_error_advise(
			sx_error_new(SX_ERR_MISSING, "No attribute matches this view's entries"),
			"check their paths, and that the trace has %s", sx_buf_string(&events));
	output->failure = group->failure;
}

struct sx_error *sx_group_of_xml(struct sx_group *group, struct sx_trace *trace, size_t place,
				 bool keeps_empty)
{
	SX_TRY(sx_xml_run(group->xml, trace, SX_XML_EVERYTHING, NULL, &group->result));
	sx_vec_each(view, &group->result->views) {
		if (!keeps_empty && !view->rows.count)
			continue;

		struct sx_output *output = SX_NEED(sx_vec_add(&group->outputs));

		SX_TRY(make_id(group, place, view->id, &output->id));
		output->name = view->label ?: view->id;
		output->description = sx_xml_title(group->xml);
		output->type = view->is_chart ? SX_OUTPUT_XY : SX_OUTPUT_TIME_GRAPH;
		output->open_depth = -1;
		SX_TRY(add_styles(output, view));
		SX_TRY(add_rows(output, view));
		if (!view->rows.count)
			explain_emptiness(group, output);
	}
	return NULL;
}
