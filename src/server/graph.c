/* The calls about an output's rows and about time graphs. */
#include "server/experiment.h"
#include "server/routes.h"
#include "server/sample.h"

/* Past these, arrows would hide the states: columns for each arrow in a row, and in all rows. */
enum { ROW_ARROW_COLUMNS = 20, ARROW_COLUMNS = 6 };

static void put_entry(struct sx_request *request, const struct sx_graph_row *row, bool is_compact)
{
	struct sx_buf *reply = request->reply;

	sx_reply(reply, ",{'id':%d,'parentId':%d,'labels':[%s,%s]",
		 (int)(row - request->output->rows.items), row->parent, row->name, row->detail);
	sx_reply(reply, row->kind ? ",'hasData':true" : ",'hasData':false");
	if (request->output->type == SX_OUTPUT_TIME_GRAPH && !is_compact)
		sx_reply(reply, ",'start':%jd,'end':%jd", request->experiment->begin,
			 request->experiment->end);
	if (request->output->type == SX_OUTPUT_XY && row->kind &&
	    (request->output->open_depth || row->parent < 0))
		sx_reply(reply, ",'isDefault':true");
	sx_reply(reply, ",'metadata':{");
	if (row->tid >= 0)
		sx_reply(reply, ",'tid':[%d]", row->tid);
	if (row->cpu >= 0)
		sx_reply(reply, ",'cpu':[%d]", row->cpu);
	sx_reply(reply, "}}");
}

struct sx_error *sx_serve_tree(struct sx_request *request)
{
	const struct sx_output *output = request->output;
	bool is_compact = sx_request_flag(request, "compact");

	if (output->failure) {
		SX_AUTO(sx_buf_fini) struct sx_buf text = {};

		sx_buf_printf(&text, "%s\n%s", sx_error_message(output->failure),
			      sx_error_hint(output->failure) ?: "");
		sx_reply(request->reply,
			 "{'status':'FAILED','statusMessage':%s,'model':", sx_buf_string(&text));
	} else {
		sx_reply(request->reply, SX_COMPLETED);
	}
	sx_reply(request->reply,
		 "{'headers':[{'name':'Name','tooltip':''},{'name':'ID','tooltip':''}],"
		 "'autoExpandLevel':%d,'entries':[",
		 output->open_depth);
	sx_vec_each(row, &output->rows)
		put_entry(request, row, is_compact);
	sx_reply(request->reply, "]}}");
	return NULL;
}

struct sx_error *sx_serve_styles(struct sx_request *request)
{
	sx_reply(request->reply, SX_COMPLETED "{'styles':{");
	for (size_t i = 0; i < request->output->styles.count; i++) {
		const struct sx_style *style = &request->output->styles.items[i];

		sx_reply(request->reply,
			 ",'%zu':{'values':{'style-name':%s,'background-color':%s,'opacity':%f}}",
			 i, style->name, style->colour, style->is_faint ? 0.2 : 1);
	}
	sx_reply(request->reply, "}}}");
	return NULL;
}

struct listing {
	const struct sx_graph_row *row;
	struct sx_buf *reply, *label;
};

/* The protocol's states end where the next one starts. */
static int64_t end_of(const struct sx_interval *interval)
{
	return interval->end + (interval->end < INT64_MAX);
}

static struct sx_error *put_state(const struct sx_interval *interval, void *context)
{
	struct listing *l = context;
	int style = sx_row_style(l->row, interval->value);

	sx_reply(l->reply, ",{'start':%jd,'end':%jd", interval->start, end_of(interval));
	l->label->size = 0;
	if (style >= 0 && interval->count == 1)
		SX_TRY(l->row->kind->label(l->row, interval, l->label));
	if (l->label->size)
		sx_reply(l->reply, ",'label':%s", sx_buf_string(l->label));
	if (style >= 0)
		sx_reply(l->reply, ",'style':{'parentKey':'%u','values':{}}",
			 l->row->first_style + style);
	sx_reply(l->reply, "}");
	return NULL;
}

/* A cell gives up to two states, and the client wants no more than it has columns. */
static struct sx_error *list_states(const struct sx_graph_row *row, const struct sx_window *window,
				    struct sx_buf *reply)
{
	SX_AUTO(sx_buf_fini) struct sx_buf label = {};
	uint64_t span = sx_window_span(window), cells = SX_MAX((window->columns - 1) / 2, 1);
	uint64_t resolution = span == window->columns ? 1 : SX_MIN(span / cells, INT64_MAX - 1) + 1;

	sx_reply(reply, ",'states':[");
	SX_TRY(sx_history_query(row->history, row->attribute, window->begin, window->end - 1,
				resolution, put_state, &(struct listing){ row, reply, &label }));
	sx_reply(reply, "]");
	return NULL;
}

static const struct sx_graph_row *graph_row(const struct sx_request *request, int64_t id)
{
	return request->output->type == SX_OUTPUT_TIME_GRAPH ? sx_output_row(request->output, id) :
							       NULL;
}

struct sx_error *sx_serve_states(struct sx_request *request)
{
	bool is_compact = sx_request_flag(request, "compact");
	struct sx_buf *reply = request->reply;
	struct sx_window window;
	struct sx_list ids;

	SX_TRY(sx_request_window(request, &window));
	SX_TRY(sx_request_ints(request, "requested_items", &ids));
	sx_reply(reply, SX_COMPLETED "{'columns':%u,'rows':[", window.columns);
	for (size_t i = 0; i < ids.count; i++) {
		const struct sx_graph_row *row = graph_row(request, sx_list_int(ids, i));

		if (!row)
			continue;
		sx_reply(reply, ",{'entryId':%jd", sx_list_int(ids, i));
		if (is_compact)
			sx_reply(reply, ",'firstStyle':%u", row->first_style);
		SX_TRY((is_compact ? sx_row_sample : list_states)(row, &window, reply));
		sx_reply(reply, "}");
		SX_TRY(sx_reply_check(reply));
	}
	sx_reply(reply, "]}}");
	return NULL;
}

/* The rows that change in the range, or stay in a state in which something happens. */
struct sx_error *sx_serve_active(struct sx_request *request)
{
	const struct sx_output *output = request->output;
	struct sx_window window;

	SX_TRY(sx_request_window(request, &window));
	sx_reply(request->reply, SX_COMPLETED "[");
	for (size_t id = 0; id < output->rows.count; id++) {
		const struct sx_graph_row *row = graph_row(request, id);
		struct sx_interval first;

		if (!row)
			continue;
		SX_TRY(sx_history_at(row->history, row->attribute,
				     SX_MAX(window.begin, row->history->begin), &first));

		int style = sx_row_style(row, first.value);

		if (first.end < SX_MIN(window.end - 1, row->history->end) ||
		    (style >= 0 && !output->styles.items[row->first_style + style].is_faint))
			sx_reply(request->reply, ",%zu", id);
	}
	sx_reply(request->reply, "]}");
	return NULL;
}

/* A row shows all of its arrows or none, as some of them would mislead. */
struct sx_error *sx_serve_arrows(struct sx_request *request)
{
	const struct sx_output *output = request->output;
	struct sx_buf *reply = request->reply;
	struct sx_window window;
	struct sx_list ids;

	SX_TRY(sx_request_window(request, &window));
	SX_TRY(sx_request_ints(request, "requested_items", &ids));
	sx_reply(reply, SX_COMPLETED "[");

	size_t empty = reply->size, total = 0, most = window.columns / ROW_ARROW_COLUMNS + 2;

	for (size_t i = 0; output->arrows && i < (ids.array ? ids.count : output->rows.count);
	     i++) {
		const struct sx_graph_row *row =
			graph_row(request, ids.array ? sx_list_int(ids, i) : (int64_t)i);
		size_t before = reply->size, room = most;

		if (row)
			SX_TRY(output->arrows(output, row, &window, &room, reply));
		if (room)
			total += most - room;
		else
			reply->size = before;
		if (total > window.columns / ARROW_COLUMNS + most) {
			reply->size = empty;
			break;
		}
	}
	sx_reply(reply, "]}");
	return NULL;
}

static struct sx_error *describe(const struct sx_request *request, const struct sx_graph_row *row,
				 const struct sx_interval *interval)
{
	int style = sx_row_style(row, interval->value);
	SX_AUTO(sx_buf_fini) struct sx_buf text = {};

	if (style < 0)
		return NULL;

	const char *name = request->output->styles.items[row->first_style + style].name;

	if (!name)
		SX_TRY(row->kind->label(row, interval, &text));
	sx_reply(request->reply, "'State':%s", name ?: sx_buf_string(&text));
	return row->kind->describe ? row->kind->describe(row, interval, request->reply) : NULL;
}

/* Beside the model is the state's exact extent, which a sampled row does not give. */
struct sx_error *sx_serve_tooltip(struct sx_request *request)
{
	struct sx_list times, ids;
	struct sx_interval interval;

	SX_TRY(sx_request_ints(request, "requested_times", &times));
	SX_TRY(sx_request_ints(request, "requested_items", &ids));
	if (!times.count || !ids.count)
		return sx_error_new(SX_ERR_USAGE, "a tooltip needs a time and an item");

	const struct sx_graph_row *row = graph_row(request, sx_list_int(ids, 0));

	if (!row)
		return sx_error_new(SX_ERR_MISSING, "item %jd has no states", sx_list_int(ids, 0));
	SX_TRY(sx_history_at(row->history, row->attribute, sx_list_int(times, 0), &interval));
	sx_reply(request->reply, SX_COMPLETED "{");
	SX_TRY(describe(request, row, &interval));
	sx_reply(request->reply, "},'start':%jd,'end':%jd}", interval.start, end_of(&interval));
	return NULL;
}
