#include "server/lines.h"

#include "base/number.h"
#include "model/display.h"
#include "server/experiment.h"

/* Seeking costs about as much as reading this many events. */
enum { SEEK_EVENTS = 8000 };

static struct sx_error *read_run(struct sx_trace *trace, const struct sx_index *index, size_t first,
				 size_t end, sx_line_visitor *visit, void *context)
{
	struct sx_query query = { index->choice, .no_state_dump = true };
	SX_AUTO(sx_iter_closep) struct sx_iter *iter = NULL;

	query.options.has_begin = query.options.has_end = true;
	query.options.begin = index->rows[first].ts;
	query.options.end = index->rows[end - 1].ts;
	SX_TRY(sx_iter_open_query(trace, &query, &iter));
	for (size_t row = sx_index_find(index, query.options.begin); row < end; row++) {
		const struct sx_event *event = sx_iter_next(iter);
		const struct sx_error *error = event ? NULL : sx_iter_error(iter);

		if (!event)
			return sx_error_new(SX_ERR_FORMAT, "cannot read row %zu again: %s", row,
					    error ? sx_error_message(error) :
						    "the trace has changed");
		if (row >= first)
			SX_TRY(visit(event, row, context));
	}
	return NULL;
}

struct sx_error *sx_lines_read(const struct sx_experiment *experiment, const struct sx_index *index,
			       size_t first, size_t end, sx_line_visitor *visit, void *context)
{
	double longest_gap = ((double)experiment->end - experiment->begin) * SEEK_EVENTS /
			     SX_MAX(experiment->event_count, 1);

	for (size_t next = first + 1; first < end; next++) {
		if (next < end &&
		    (!index->key.size ||
		     (double)index->rows[next].ts - index->rows[next - 1].ts <= longest_gap))
			continue;
		SX_TRY(read_run(experiment->trace, index, first, next, visit, context));
		first = next;
	}
	return NULL;
}

static void put_id(struct sx_buf *out, int32_t id)
{
	if (id >= 0)
		sx_buf_i64(out, id);
}

const char *sx_line_cell(const struct sx_event *event, enum sx_cell column, struct sx_buf *buffer)
{
	buffer->size = 0;
	switch (column) {
	case SX_CELL_TIME:
		sx_buf_seconds(buffer, event->ts);
		break;
	case SX_CELL_CPU:
		put_id(buffer, event->cpu);
		break;
	case SX_CELL_THREAD:
		sx_buf_span(buffer, sx_event_thread_name(event));
		break;
	case SX_CELL_TID:
		put_id(buffer, event->tid);
		break;
	case SX_CELL_EVENT:
		return event->cls->name;
	case SX_CELL_CONTENTS:
		sx_display_event(buffer, event);
		break;
	default:
		sx_buf_i64(buffer, event->ts);
	}
	return sx_buf_string(buffer);
}
