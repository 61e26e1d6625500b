/* A view as TSV, which is what Trace Compass would draw, or as a table for people. */
#include "analysis/xml/output.h"
#include "analysis/xml/values.h"
#include "model/trace.h"

enum { SAMPLES = 100, LONGEST_PATH = 4096 };

struct line {
	const char *path;
	const struct sx_xml_row *row;
};

struct writer {
	struct xml_output out;
	const struct sx_xml_view *view;
	SX_VEC(struct line) lines;
	struct sx_arena paths;
	int path_width;
	const struct line *line;
	double before; /* a series' previous value */
	SX_VEC(struct sx_interval) states; /* of rows with the same path */
};

static void writer_fini(struct writer *w)
{
	sx_xml_output_fini(&w->out);
	sx_vec_fini(&w->lines);
	sx_arena_fini(&w->paths);
	sx_vec_fini(&w->states);
}

static struct sx_error *list_lines(struct writer *w)
{
	struct sx_buf *path = &w->out.cell;
	bool is_series = w->view->is_chart && w->out.tsv;

	sx_vec_each(row, &w->view->rows) {
		if (row->parent >= 0 && !is_series) {
			const char *above = w->lines.items[row->parent].path;

			if (strlen(above) > LONGEST_PATH)
				return sx_error_new(
					SX_ERR_LIMIT,
					"rows are nested so deep that a path has over %d bytes",
					LONGEST_PATH);
			sx_buf_printf(path, "%s/", above);
		}
		sx_state_escape(path, sx_span_of(row->name), !is_series);

		struct line line = { SX_NEED(sx_arena_strdup(&w->paths, sx_buf_string(path))),
				     row };

		SX_NEED(sx_vec_push(&w->lines, line));
		w->path_width = SX_MAX(w->path_width, (int)SX_MIN(path->size, XML_WIDEST_NAME));
		path->size = 0;
	}
	return NULL;
}

static struct sx_error *query(struct writer *w, const struct line *line,
			      struct sx_error *(*visit)(const struct sx_interval *, void *))
{
	w->line = line;
	if (line->row->attribute == SX_NO_ATTRIBUTE)
		return NULL;
	return sx_history_query(line->row->history, line->row->attribute, w->out.begin, w->out.end,
				0, visit, w);
}

static struct sx_error *put_for_people(const struct sx_interval *interval, void *context)
{
	struct writer *w = context;
	struct sx_state value = interval->value;

	if (w->line->row->is_delta) {
		double level = sx_xml_chart_value(value), change = level - w->before;

		w->before = level;
		if (value.type)
			value = sx_xml_is_whole(value) ?
					sx_state_long(sx_xml_whole(sx_state_double(change))) :
					sx_state_double(change);
	}
	if (!value.type)
		return NULL;
	sx_xml_put_cell(&w->out, -w->path_width, w->line->path);
	sx_xml_put_time(&w->out, interval->start);
	sx_xml_put_duration(&w->out, sx_wrap_add(sx_wrap_sub(interval->end, interval->start), 1));
	sx_xml_view_label(w->view, value, &w->out.cell);
	sx_xml_put_cell(&w->out, 0, sx_buf_string(&w->out.cell));
	return sx_xml_end_line(&w->out);
}

/* The value before the first interval that is wanted. */
static struct sx_error *find_before(struct writer *w, const struct sx_xml_row *row)
{
	struct sx_interval interval;

	SX_TRY(sx_history_at(row->history, row->attribute, w->out.begin, &interval));
	SX_TRY(sx_history_at(row->history, row->attribute, sx_wrap_sub(interval.start, 1),
			     &interval));
	w->before = sx_xml_chart_value(interval.value);
	return NULL;
}

static struct sx_error *write_table(struct writer *w)
{
	sx_xml_put_cell(&w->out, -w->path_width, "ROW");
	sx_xml_put_cell(&w->out, w->out.time_width, "START");
	sx_xml_put_cell(&w->out, XML_DURATION_WIDTH, "DURATION");
	sx_buf_text(&w->out.text, w->view->is_chart ? "VALUE\n" : "STATE\n");
	sx_vec_each(line, &w->lines) {
		SX_TRY(find_before(w, line->row));
		SX_TRY(query(w, line, put_for_people));
	}
	return NULL;
}

static struct sx_error *keep_state(const struct sx_interval *interval, void *context)
{
	struct writer *w = context;
	struct sx_interval state = *interval;

	state.end = SX_MIN(state.end, sx_wrap_sub(w->line->row->history->end, 1));
	if (state.value.type)
		SX_NEED(sx_vec_push(&w->states, state));
	return NULL;
}

static struct sx_error *put_state(struct writer *w, const struct sx_interval *state)
{
	struct sx_buf *text = &w->out.text;
	struct sx_state value = state->value;

	sx_buf_text(text, w->line->path);
	sx_buf_char(text, '\t');
	sx_buf_i64(text, state->start);
	sx_buf_char(text, '\t');
	sx_buf_i64(text, state->end);
	sx_buf_char(text, '\t');
	sx_buf_i64(text, value.type == SX_STATE_STRING ? INT32_MIN : sx_xml_int(value));
	sx_buf_char(text, '\t');
	if (value.type == SX_STATE_LONG) {
		sx_buf_text(text, "0x");
		sx_buf_hex(text, value.integer);
	} else if (value.type != SX_STATE_DOUBLE) {
		sx_state_append(text, value);
	}
	return sx_xml_end_line(&w->out);
}

static int by_start(const void *left, const void *right)
{
	const struct sx_interval *a = left, *b = right;

	return SX_CMP(a->start, b->start) ?: SX_CMP(a->end, b->end);
}

static struct sx_error *write_graph(struct writer *w)
{
	const struct line *lines = w->lines.items;

	for (size_t at = 0, next = 0; at < w->lines.count; at = next) {
		w->states.count = 0;
		for (; next < w->lines.count && !strcmp(lines[next].path, lines[at].path); next++) {
			sx_buf_text(&w->out.text, lines[at].path);
			SX_TRY(sx_xml_end_line(&w->out));
			SX_TRY(query(w, lines + next, keep_state));
		}
		if (next - at > 1)
			sx_vec_sort(&w->states, by_start);
		sx_vec_each(state, &w->states)
			SX_TRY(put_state(w, state));
	}
	return NULL;
}

static struct sx_error *write_series(struct writer *w, const struct line *line, int64_t first,
				     int64_t last)
{
	const struct sx_xml_row *row = line->row;
	uint64_t span = (uint64_t)last - first;
	int64_t times[SAMPLES];
	double values[SAMPLES];
	struct sx_interval interval;

	for (size_t i = 0; i < SAMPLES; i++) {
		times[i] = first +
			   (span / (SAMPLES - 1) * i + span % (SAMPLES - 1) * i / (SAMPLES - 1));
		SX_TRY(sx_history_at(row->history, row->attribute, times[i], &interval));
		values[i] = sx_xml_chart_value(interval.value);
	}
	for (size_t i = 0; i < SAMPLES; i++) {
		size_t later = SX_MAX(i, 1);

		sx_buf_printf(&w->out.text, "%s\t%lld\t%.17g", line->path, (long long)times[i],
			      row->is_delta ? values[later] - values[later - 1] : values[i]);
		SX_TRY(sx_xml_end_line(&w->out));
	}
	return NULL;
}

static struct sx_error *write_chart(struct writer *w, struct sx_trace *trace)
{
	int64_t first, last;

	SX_TRY(sx_trace_range(trace, &first, &last));
	first = w->out.begin == INT64_MIN ? first : w->out.begin;
	/* Trace Compass's time axis goes on to the end of the last CTF packet. */
	sx_vec_each(source, &trace->sources)
		if ((*source)->stop_ns)
			last = SX_MAX(last, sx_wrap_add((*source)->stop_ns, (*source)->shift));
	last = w->out.end == INT64_MAX ? last : w->out.end;
	sx_vec_each(line, &w->lines)
		if (line->row->attribute != SX_NO_ATTRIBUTE)
			SX_TRY(write_series(w, line, first, last));
	return NULL;
}

static int by_path(const void *left, const void *right)
{
	const struct line *a = left, *b = right;

	return strcmp(a->path, b->path) ?: SX_CMP(a->row, b->row);
}

struct sx_error *sx_xml_write_view(const struct sx_xml_result *result,
				   const struct sx_xml_write_options *options, int fd)
{
	SX_AUTO(writer_fini)
	struct writer w = { .view = result->views.items, .path_width = strlen("ROW") };

	if (!result->views.count)
		return sx_error_new(SX_ERR_USAGE, "the result has no view");
	SX_TRY(sx_xml_output_init(&w.out, options, sx_xml_history(result) ?: result->kernel, fd));
	SX_TRY(list_lines(&w));
	if (w.out.tsv) {
		sx_vec_sort(&w.lines, by_path);
		SX_TRY(w.view->is_chart ? write_chart(&w, result->trace) : write_graph(&w));
	} else {
		SX_TRY(write_table(&w));
	}
	return sx_xml_flush(&w.out);
}
