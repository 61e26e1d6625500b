/* The tables of intervals: of the kernel's state, of its threads, of XML analyses and of views. */
#include "sql/states.h"

#include "state/query.h"

enum content { OWNER, PATH, TID, PID, COMM, TS, DURATION, END, VALUE, LABEL };
enum { LONGEST_PATH = 4096 };

/* An attribute whose intervals are rows. */
struct track {
	const struct sx_history *history;
	int32_t attribute;
	const char *owner, *path;
	const struct sx_kernel_thread *thread;
	const struct sx_xml_view *view;
	size_t previous; /* the track before it with the same key, plus one */
};

struct tracks {
	SX_VEC(struct track) all;
	struct sx_pool paths;
	struct sx_map last; /* from a thread or the id of a path to its last track, plus one */
};

struct scan {
	const struct track *track;
	struct sx_history_cursor cursor;
	SX_VEC(const struct track *) chosen;
	size_t next;
	int64_t begin, end;
};

struct sx_sql_cell sx_sql_state(struct sx_state value)
{
	if (value.type == SX_STATE_STRING)
		return sx_sql_text(value.text);
	if (value.type == SX_STATE_DOUBLE)
		return (struct sx_sql_cell){ SX_SQL_REAL, .real = value.real };
	return value.type ? sx_sql_integer(value.integer) : (struct sx_sql_cell){};
}

struct sx_error *sx_sql_need_xml(const struct sx_sql_table *table)
{
	if (table->sql->xml.count)
		return NULL;
	return sx_error_advise(
		sx_error_new(SX_ERR_USAGE, "table %s needs an XML analysis", table->name),
		"name one with --xml");
}

static struct sx_error *add_track(struct tracks *t, uint64_t key, struct track track)
{
	uint64_t *last = SX_NEED(sx_map_insert(&t->last, key));

	track.previous = *last;
	SX_NEED(track.attribute == SX_NO_ATTRIBUTE || sx_vec_push(&t->all, track));
	*last = track.attribute == SX_NO_ATTRIBUTE ? *last : t->all.count;
	return NULL;
}

/* Give @track the path that @text holds, and add it. */
static struct sx_error *add_path(struct tracks *t, struct sx_buf *text, struct track *track)
{
	if (text->size > LONGEST_PATH)
		return sx_error_new(SX_ERR_LIMIT, "a path has over %d bytes", LONGEST_PATH);

	int32_t id = sx_pool_add(&t->paths, sx_span_of(sx_buf_string(text)));

	SX_NEED(id >= 0 && !text->failed);
	track->path = sx_pool_text(&t->paths, id);
	text->size = 0;
	return add_track(t, id, *track);
}

static struct sx_error *add_history(struct tracks *t, const struct sx_history *history,
				    const char *owner)
{
	SX_AUTO(sx_buf_fini) struct sx_buf path = {};

	for (int32_t at = 1; at < sx_attribute_count(history); at++) {
		sx_attribute_path(history, at, &path);
		SX_TRY(add_path(t, &path, &(struct track){ history, at, owner }));
	}
	return NULL;
}

static struct sx_error *add_view(struct tracks *t, const struct sx_xml_view *view)
{
	SX_AUTO(sx_vec_fini) SX_VEC(const char *) paths = {};
	SX_AUTO(sx_buf_fini) struct sx_buf path = {};

	sx_vec_each(row, &view->rows) {
		struct track track = { row->history, row->attribute, view->id, .view = view };

		if (row->parent >= 0)
			sx_buf_printf(&path, "%s/", paths.items[row->parent]);
		sx_state_escape(&path, sx_span_of(row->name), true);
		SX_TRY(add_path(t, &path, &track));
		SX_NEED(sx_vec_push(&paths, track.path));
	}
	return NULL;
}

static struct sx_error *load_xml(struct sx_sql_table *table, struct tracks *t)
{
	SX_TRY(sx_sql_need_xml(table));
	sx_vec_each(result, &table->sql->xml) {
		sx_vec_each(analysis, &(*result)->analyses)
			if (table->source == &sx_sql_xml_states && analysis->owns_history)
				SX_TRY(add_history(t, analysis->history, analysis->id));
		sx_vec_each(view, &(*result)->views)
			if (table->source == &sx_sql_view_states)
				SX_TRY(add_view(t, view));
	}
	return NULL;
}

static struct sx_error *load_kernel(struct sx_sql_table *table, struct tracks *t)
{
	const struct sx_kernel *kernel;

	SX_TRY(sx_sql_kernel(table->sql, &kernel));
	if (table->source == &sx_sql_states)
		return add_history(t, kernel->history, NULL);
	sx_vec_each(thread, &kernel->threads)
		if (thread->tid)
			SX_TRY(add_track(t, (uint32_t)thread->tid,
					 (struct track){ kernel->history, thread->state,
							 .thread = thread }));
	return NULL;
}

static void fini(struct sx_sql_table *table)
{
	struct tracks *t = table->state;

	sx_vec_fini(&t->all);
	sx_pool_fini(&t->paths);
	sx_map_fini(&t->last);
	free(SX_MOVE(table->state));
}

static struct sx_error *load(struct sx_sql_table *table)
{
	bool is_kernel = table->source == &sx_sql_states || table->source == &sx_sql_thread_states;

	table->state = SX_NEED(calloc(1, sizeof(struct tracks)));

	struct sx_error *error = (is_kernel ? load_kernel : load_xml)(table, table->state);

	if (error)
		fini(table);
	return error;
}

static struct sx_error *choose_key(struct scan *scan, const struct tracks *t, uint32_t key)
{
	const uint64_t *last = sx_map_find(&t->last, key);

	for (size_t at = last ? *last : 0; at; at = t->all.items[at - 1].previous)
		SX_NEED(sx_vec_push(&scan->chosen, &t->all.items[at - 1]));
	return NULL;
}

static int by_place(const void *a, const void *b)
{
	return SX_CMP(*(const struct track *const *)a, *(const struct track *const *)b);
}

static struct sx_error *choose(struct scan *scan, const struct tracks *t,
			       const struct sx_sql_bounds *bounds)
{
	if (!bounds->tids.count && (!bounds->names.count || bounds->name_test != SX_SQL_EQUAL)) {
		sx_vec_each(track, &t->all)
			if (sx_sql_bounds_take_name(bounds, track->path))
				SX_NEED(sx_vec_push(&scan->chosen, track));
		return NULL;
	}
	sx_vec_each(tid, &bounds->tids)
		SX_TRY(choose_key(scan, t, *tid));
	sx_vec_each(name, &bounds->names)
		SX_TRY(choose_key(scan, t, sx_pool_find(&t->paths, sx_span_of(*name))));
	sx_vec_sort(&scan->chosen, by_place);
	return NULL;
}

static struct sx_error *open_scan(struct sx_sql_table *table, const struct sx_sql_bounds *bounds,
				  void **out)
{
	const struct sx_iter_options *options = &table->sql->options;
	struct scan *scan = *out = SX_NEED(calloc(1, sizeof(*scan)));
	/* A row's end is the first nanosecond after its interval. */
	int64_t least_last = bounds->least_end - (bounds->least_end > INT64_MIN);

	scan->begin = SX_MAX(SX_MAX(bounds->begin, least_last), options->begin);
	scan->end = SX_MIN(bounds->end, options->end);
	if (!table->state)
		SX_TRY(load(table));
	return choose(scan, table->state, bounds);
}

static struct sx_error *next(void *context, const void **out)
{
	struct scan *scan = context;
	struct sx_history_cursor *cursor = &scan->cursor;

	for (*out = NULL; !*out;) {
		if (scan->track) {
			SX_TRY(sx_history_next(cursor));
		} else if (scan->next < scan->chosen.count) {
			scan->track = scan->chosen.items[scan->next++];
			*cursor = (struct sx_history_cursor){ scan->track->history,
							      scan->track->attribute };
			SX_TRY(sx_history_seek(cursor, scan->begin));
		} else {
			break;
		}
		if (cursor->is_done || cursor->interval.start > scan->end)
			scan->track = NULL;
		else if (cursor->interval.value.type)
			*out = scan;
	}
	return NULL;
}

static void close_scan(void *context)
{
	struct scan *scan = context;

	sx_vec_fini(&scan->chosen);
	free(scan);
}

static struct sx_sql_cell read_label(const struct track *track, struct sx_state value,
				     struct sx_buf *scratch)
{
	const struct sx_history *history = track->history;

	if (track->thread)
		return sx_sql_text(sx_thread_state_name(value.integer));
	if (!track->view)
		return sx_sql_text(
			history->label ? history->label(history, track->attribute, value) : NULL);
	sx_xml_view_label(track->view, value, scratch);
	return sx_sql_made(scratch);
}

static struct sx_sql_cell read_cell(const struct sx_sql_table *table, const void *row,
				    size_t column, struct sx_buf *scratch)
{
	const struct scan *scan = row;
	const struct track *track = scan->track;
	const struct sx_interval *interval = &scan->cursor.interval;
	int64_t end = interval->end + (interval->end < INT64_MAX);

	switch (table->columns.items[column].content) {
	case OWNER:
		return sx_sql_text(track->owner);
	case PATH:
		return sx_sql_text(track->path);
	case TID:
		return sx_sql_id(track->thread->tid);
	case PID:
		return sx_sql_id(track->thread->pid);
	case COMM:
		return sx_sql_text(track->thread->name);
	case TS:
		return sx_sql_integer(interval->start);
	case DURATION:
		return sx_sql_integer(sx_wrap_sub(end, interval->start));
	case END:
		return sx_sql_integer(end);
	case VALUE:
		return sx_sql_state(interval->value);
	default:
		return read_label(track, interval->value, scratch);
	}
}

#define TIMES                                                                                     \
	{ "ts", SX_SQL_TYPE_INTEGER, TS, SX_SQL_TIME }, { "dur", SX_SQL_TYPE_INTEGER, DURATION }, \
	{                                                                                         \
		"end_ts", SX_SQL_TYPE_INTEGER, END, SX_SQL_END                                    \
	}
#define STATES                                                  \
	{ "path", SX_SQL_TYPE_TEXT, PATH, SX_SQL_NAME }, TIMES, \
		{ "value", SX_SQL_TYPE_ANY, VALUE },            \
	{                                                       \
		"label", SX_SQL_TYPE_TEXT, LABEL                \
	}
#define SOURCE(...)                                                                              \
	{                                                                                        \
		.columns = (const struct sx_sql_column[]){ __VA_ARGS__, {} }, .open = open_scan, \
		.next = next, .close = close_scan, .read = read_cell, .fini = fini,              \
		.is_indexed = true, .rows = 1e6                                                  \
	}

const struct sx_sql_source sx_sql_states = SOURCE(STATES);
const struct sx_sql_source sx_sql_xml_states =
	SOURCE({ "analysis", SX_SQL_TYPE_TEXT, OWNER }, STATES);
const struct sx_sql_source sx_sql_view_states = SOURCE({ "view", SX_SQL_TYPE_TEXT, OWNER }, STATES);
const struct sx_sql_source sx_sql_thread_states =
	SOURCE({ "tid", SX_SQL_TYPE_INTEGER, TID, SX_SQL_TID }, { "pid", SX_SQL_TYPE_INTEGER, PID },
	       { "comm", SX_SQL_TYPE_TEXT, COMM }, TIMES, { "state", SX_SQL_TYPE_TEXT, LABEL });
