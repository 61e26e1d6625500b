/* What the values in a view mean. */
#include "analysis/xml/build.h"
#include "analysis/xml/values.h"
#include "base/number.h"
#include "model/trace.h"

struct sx_error *sx_xml_add_row(struct sx_xml_view *view, struct sx_xml_row row)
{
	if (view->rows.count == XML_MAX_ROWS)
		return sx_error_new(SX_ERR_LIMIT, "the view \"%s\" has more than %d rows", view->id,
				    XML_MAX_ROWS);
	SX_NEED(sx_vec_push(&view->rows, row));
	return NULL;
}

struct sx_error *sx_xml_read_legend(const struct xml_node *node, struct sx_xml_view *view)
{
	xml_each_of(defined, node, XML_DEFINED) {
		struct sx_state text = { SX_STATE_STRING,
					 .text = sx_xml_get(defined, "value") ?: "" };
		struct sx_state number = sx_xml_number(text);

		SX_NEED(sx_vec_push(
			&view->legend,
			(struct sx_xml_legend){ sx_xml_get(defined, "name"),
						number.type == SX_STATE_LONG ? number : text,
						defined->text }));
	}
	return NULL;
}

const struct sx_xml_legend *sx_xml_view_legend(const struct sx_xml_view *view,
					       struct sx_state value)
{
	struct sx_state number = sx_xml_number(value);

	sx_vec_each(legend, &view->legend) {
		bool is_text = legend->value.type == SX_STATE_STRING;

		if (!is_text && sx_xml_is_whole(number) && number.integer == legend->value.integer)
			return legend;
		if (value.type == SX_STATE_STRING &&
		    (!strcmp(value.text, legend->name) ||
		     (is_text && !strcmp(value.text, legend->value.text))))
			return legend;
	}
	return NULL;
}

static void put_function(const struct sx_trace *trace, uint64_t address, struct sx_buf *out)
{
	struct sx_symbol symbol;

	sx_vec_each(source, &trace->sources) {
		if (sx_source_resolve(*source, NULL, address, &symbol) && symbol.name) {
			sx_buf_text(out, symbol.name);
			return;
		}
	}
	sx_buf_text(out, "0x");
	sx_buf_hex(out, address);
}

void sx_xml_view_label(const struct sx_xml_view *view, struct sx_state value, struct sx_buf *out)
{
	const struct sx_xml_legend *legend = sx_xml_view_legend(view, value);
	char room[XML_NUMBER_ROOM];

	if (legend)
		sx_buf_text(out, legend->name);
	else if (view->symbols && value.type == SX_STATE_LONG)
		put_function(view->symbols, value.integer, out);
	else if (value.type)
		sx_buf_span(out, sx_xml_text(value, room));
}

double sx_xml_chart_value(struct sx_state value)
{
	struct sx_state number = sx_xml_number(value);

	return number.type == SX_STATE_DOUBLE ? number.real : number.integer;
}
