/* Annotations: where events were lost, and the events themselves once they are few enough. */
#include "base/number.h"
#include "server/experiment.h"
#include "server/routes.h"

/* How many events are still marked, for each column: of all events, and of chosen ones. */
#define ALL_PER_COLUMN 0.25
#define CHOSEN_PER_COLUMN 3

static int64_t end_of(const struct sx_index_loss *loss)
{
	return sx_wrap_add(loss->ts, loss->loss.duration_ns);
}

static void put_loss(struct sx_buf *reply, const struct sx_index_loss *loss)
{
	SX_AUTO(sx_buf_fini) struct sx_buf label = {};

	if (loss->loss.events || loss->loss.packets) {
		sx_buf_count(&label, loss->loss.events ?: loss->loss.packets);
		sx_buf_char(&label, ' ');
	}
	sx_buf_text(&label,
		    !loss->loss.events && loss->loss.packets ? "packets lost" : "events lost");
	if (loss->cpu >= 0)
		sx_buf_printf(&label, " on CPU %d", loss->cpu);
	sx_reply(reply,
		 ",{'time':%jd,'duration':%jd,'entryId':-1,'type':'CHART','label':%s,"
		 "'style':{'values':{'color':'#d55e00','opacity':0.25}}}",
		 loss->ts, loss->loss.duration_ns, sx_buf_string(&label));
}

/* Losses that start in one column become one. */
static struct sx_error *put_losses(const struct sx_request *request, const struct sx_window *window)
{
	SX_AUTO(sx_index_unlockp) struct sx_index *index = NULL;
	struct sx_index_loss joined = {};
	int64_t edge = INT64_MIN;

	SX_TRY(sx_index_of_all(request->experiment, &index));
	sx_vec_each(loss, &index->losses) {
		if (loss->ts >= window->end || end_of(loss) < window->begin)
			continue;
		if (loss->ts < edge) {
			joined.loss.events += loss->loss.events;
			joined.loss.packets += loss->loss.packets;
			joined.loss.duration_ns =
				sx_wrap_sub(SX_MAX(end_of(&joined), end_of(loss)), joined.ts);
			joined.cpu = joined.cpu == loss->cpu ? loss->cpu : -1;
			continue;
		}
		if (edge > INT64_MIN)
			put_loss(request->reply, &joined);
		joined = *loss;
		edge = sx_window_edge(
			window, sx_window_column(window, SX_MAX(loss->ts, window->begin)) + 1);
	}
	if (edge > INT64_MIN)
		put_loss(request->reply, &joined);
	return NULL;
}

static struct sx_error *put_events(const struct sx_request *request, const struct sx_window *window)
{
	const struct sx_output *output = request->output;
	SX_AUTO(sx_index_unlockp) struct sx_index *index = NULL;
	/* For each row that was asked for, the first column that has no mark yet. */
	SX_AUTO(sx_map_fini) struct sx_map free_from = {};
	struct sx_list ids;

	SX_TRY(sx_request_ints(request, "requested_items", &ids));
	SX_TRY(sx_index_of_request(request, &index));
	for (size_t i = 0; i < ids.count; i++)
		SX_NEED(sx_map_insert(&free_from, (uint32_t)sx_list_int(ids, i)));

	size_t at = sx_index_find(index, window->begin), stop = sx_index_find(index, window->end);

	if (stop - at >
	    window->columns * (index->key.size ? CHOSEN_PER_COLUMN : ALL_PER_COLUMN) + 20)
		return NULL;
	for (const struct sx_index_row *event = index->rows + at; event < index->rows + stop;
	     event++) {
		int id = SX_MAX(sx_output_find(&output->thread_rows, event->tid),
				sx_output_find(&output->cpu_rows, event->cpu));
		uint64_t *next = id < 0 ? NULL : sx_map_find(&free_from, id);

		if (!next || event->ts < window->begin || event->ts >= window->end ||
		    sx_window_column(window, event->ts) < *next)
			continue;
		*next = sx_window_column(window, event->ts) + 1;
		sx_reply(request->reply,
			 ",{'time':%jd,'duration':0,'entryId':%d,'type':'CHART',"
			 "'style':{'values':{'symbol-type':'diamond','height':0.3}}}",
			 event->ts, id);
	}
	return NULL;
}

static const struct {
	const char *name;
	struct sx_error *(*put)(const struct sx_request *request, const struct sx_window *window);
} categories[] = { { "Lost events", put_losses }, { "Events", put_events } };

struct sx_error *sx_serve_categories(struct sx_request *request)
{
	sx_reply(request->reply, SX_COMPLETED "{'annotationCategories':[");
	for (size_t i = 0; i < SX_COUNT(categories); i++)
		sx_reply(request->reply, ",%s", categories[i].name);
	sx_reply(request->reply, "]}}");
	return NULL;
}

struct sx_error *sx_serve_annotations(struct sx_request *request)
{
	struct sx_window window;
	struct sx_list wanted;

	SX_TRY(sx_request_window(request, &window));
	SX_TRY(sx_request_texts(request, "requested_marker_categories", &wanted));
	sx_reply(request->reply, SX_COMPLETED "{'annotations':{");
	for (size_t i = 0; i < SX_COUNT(categories); i++) {
		bool is_wanted = !wanted.array;

		for (size_t k = 0; k < wanted.count; k++)
			is_wanted |= !strcmp(sx_list_text(wanted, k), categories[i].name);
		if (!is_wanted)
			continue;
		sx_reply(request->reply, ",%s:[", categories[i].name);
		SX_TRY(categories[i].put(request, &window));
		sx_reply(request->reply, "]");
	}
	sx_reply(request->reply, "}}}");
	return NULL;
}
