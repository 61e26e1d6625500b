/* XY charts. */
#include <math.h>

#include "analysis/xml/result.h"
#include "server/experiment.h"
#include "server/routes.h"

struct levels {
	const struct sx_window *window;
	double *values;
	uint32_t filled;
};

/* Of the values in a column, the one furthest from the column before wins, so spikes show. */
static struct sx_error *add_level(const struct sx_interval *interval, void *context)
{
	struct levels *l = context;
	uint32_t first = sx_window_column(l->window, SX_MAX(interval->start, l->window->begin));
	uint32_t last = sx_window_column(l->window, SX_MIN(interval->end, l->window->end - 1));
	double value = sx_xml_chart_value(interval->value);
	double before = first ? l->values[first - 1] : 0;

	if (first < l->filled && fabs(value - before) <= fabs(l->values[first] - before))
		first++;
	for (; first <= last; first++)
		l->values[first] = value;
	l->filled = last + 1;
	return NULL;
}

struct sx_error *sx_plot_level(const struct sx_graph_row *row, const struct sx_window *window,
			       double *values)
{
	return sx_history_query(row->history, row->attribute, window->begin, window->end - 1,
				SX_MIN(sx_window_span(window) / window->columns, INT64_MAX),
				add_level, &(struct levels){ window, values });
}

struct sx_error *sx_plot_change(const struct sx_graph_row *row, const struct sx_window *window,
				double *values)
{
	struct sx_history_cursor cursor = { row->history, row->attribute };
	double before = 0;

	for (uint32_t i = 0; i <= window->columns; i++) {
		int64_t edge = sx_window_edge(window, i);
		double value = 0;

		if (edge > row->history->begin) {
			SX_TRY(sx_history_seek(&cursor, SX_MIN(edge - 1, row->history->end)));
			value = sx_xml_chart_value(cursor.interval.value);
		}
		if (i)
			values[i - 1] = value - before;
		before = value;
	}
	return NULL;
}

static struct sx_error *plot_histogram(const struct sx_request *request,
				       const struct sx_window *window, double *values)
{
	SX_AUTO(sx_index_unlockp) struct sx_index *index = NULL;

	SX_TRY(sx_index_of_request(request, &index));

	size_t before = sx_index_find(index, window->begin);

	for (uint32_t i = 0; i < window->columns; i++) {
		int64_t edge = sx_window_edge(window, i + 1);
		/* A client that asks up to the trace's end means the last event too. */
		size_t after = edge >= request->experiment->end ? index->count :
								  sx_index_find(index, edge);

		values[i] = after - before;
		before = after;
	}
	return NULL;
}

static struct sx_error *put_series(const struct sx_request *request, int64_t id,
				   const struct sx_window *window)
{
	const struct sx_graph_row *row = sx_output_row(request->output, id);
	struct sx_buf *reply = request->reply;

	if (!row || request->output->type != SX_OUTPUT_XY)
		return NULL;

	SX_AUTO(sx_freep) double *values = SX_NEED(calloc(window->columns, sizeof(*values)));

	SX_TRY(row->kind->plot ? row->kind->plot(row, window, values) :
				 plot_histogram(request, window, values));
	sx_reply(reply,
		 ",{'seriesId':%jd,'seriesName':%s,'style':{'values':{'series-type':'line'}},"
		 "'xValuesDescription':{'label':'Time','unit':'ns','dataType':'TIMESTAMP'},"
		 "'yValuesDescription':{'label':%s,'unit':%s,'dataType':'NUMBER'},'xValues':[",
		 id, row->name, request->output->name, request->output->unit);
	for (uint32_t i = sx_request_flag(request, "compact") ? window->columns : 0;
	     i < window->columns; i++)
		sx_reply(reply, ",%jd", sx_window_edge(window, i));
	sx_reply(reply, "],'yValues':[");
	for (uint32_t i = 0; i < window->columns; i++)
		sx_reply(reply, ",%f", values[i]);
	sx_reply(reply, "]}");
	return sx_reply_check(reply);
}

struct sx_error *sx_serve_xy(struct sx_request *request)
{
	struct sx_window window;
	struct sx_list ids;

	SX_TRY(sx_request_window(request, &window));
	SX_TRY(sx_request_ints(request, "requested_items", &ids));
	sx_reply(request->reply, SX_COMPLETED "{'title':%s,'series':[", request->output->name);
	for (size_t i = 0; i < ids.count; i++)
		SX_TRY(put_series(request, sx_list_int(ids, i), &window));
	sx_reply(request->reply, "]}}");
	return NULL;
}
