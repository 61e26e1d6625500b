/* The table `events`, and the scan of any table of events. */
#include "sql/events.h"

#include "base/escape.h"
#include "model/display.h"
#include "model/scan.h"
#include "sql/rows.h"

struct request {
	struct sx_sql *sql;
	struct sx_query query;
	struct sx_map wanted; /* by the index of a class */
	struct sx_iter *iter;
	struct sx_sql_gather *gather;
};

static void request_fini(struct request *r)
{
	sx_iter_close(r->iter);
	sx_map_fini(&r->wanted);
}

static bool is_wanted(const struct request *r, const struct sx_class *cls)
{
	return sx_map_find(&r->wanted, cls->index);
}

/* What a state dump holds depends on which of its classes a pass takes, so it takes them all. */
static bool wants(const struct sx_class *cls, void *context)
{
	const struct request *r = context;

	return is_wanted(r, cls) || (cls->is_dump && !r->query.no_state_dump);
}

static bool is_among(struct sx_ids ids, int32_t id)
{
	for (size_t i = 0; i < ids.count; i++)
		if (ids.items[i] == id)
			return true;
	return !ids.count;
}

/*
 * The LTTng view puts its state dump at the first time and on the first CPU that a pass selects.
 * A constraint must not move it, so the pass either starts where the dump is, or has no dump.
 */
static struct sx_error *pin_dump(struct request *r, const struct sx_sql_table *table)
{
	struct sx_iter_options *options = &r->query.options;
	int64_t first, last;

	r->query.no_state_dump = true;
	sx_vec_each(cls, &table->classes) {
		const struct sx_source *source = (*cls)->source;

		if (!(*cls)->is_dump || !is_wanted(r, *cls) || !source->streams.count)
			continue;
		SX_TRY(sx_trace_range(r->sql->trace, &first, &last));
		if (options->begin <= SX_MAX(source->begin, r->sql->options.begin))
			r->query.no_state_dump = false;
	}
	if (r->query.no_state_dump)
		return NULL;
	options->begin = r->sql->options.begin;
	sx_vec_each(source, &r->sql->trace->sources)
		if ((*source)->view && (*source)->streams.count &&
		    !is_among(options->cpus, (*source)->streams.items[0].cpu))
			options->cpus.count = 0;
	return NULL;
}

static struct sx_error *find_threads(struct request *r, const struct sx_sql_table *table,
				     uint64_t used)
{
	bool is_asked = false, is_lacking = false;

	for (size_t i = 0; i < table->columns.count; i++)
		is_asked |= sx_sql_is_used(used, i) &&
			    (table->columns.items[i].content == SX_SQL_EVENT_TID ||
			     table->columns.items[i].content == SX_SQL_EVENT_COMM);
	sx_vec_each(cls, &table->classes)
		is_lacking |= is_asked && sx_sql_lacks_thread(*cls);
	if (!is_lacking)
		return NULL;
	r->query.options.tids.count = 0;
	return sx_sql_turns_load(&r->sql->turns, r->sql->trace);
}

static struct sx_error *request_init(struct request *r, struct sx_sql_table *table,
				     const struct sx_sql_bounds *bounds)
{
	struct sx_iter_options *options = &r->query.options;

	*r = (struct request){ table->sql, { table->sql->options, wants, r } };
	sx_vec_each(cls, &table->classes)
		if (sx_sql_bounds_take_name(bounds, (*cls)->name))
			SX_NEED(sx_map_insert(&r->wanted, (*cls)->index));
	options->cpus = (struct sx_ids){ bounds->cpus.items, bounds->cpus.count };
	options->tids = (struct sx_ids){ bounds->tids.items, bounds->tids.count };
	options->begin = SX_MAX(options->begin, bounds->begin);
	options->end = SX_MIN(options->end, bounds->end);
	SX_TRY(pin_dump(r, table));
	SX_TRY(find_threads(r, table, bounds->used));
	options->has_begin = options->begin != INT64_MIN;
	options->has_end = options->end != INT64_MAX;
	return NULL;
}

static bool is_selected(const struct request *r, const struct sx_event *event)
{
	if (SX_UNLIKELY(event->cls->is_dump) && !is_wanted(r, event->cls))
		return false;
	if (SX_LIKELY(!r->sql->tests_events))
		return true;

	struct sx_event copy = *event;

	return sx_selection_apply(r->sql->selection, &copy, 1);
}

struct sx_error *sx_sql_events_open(struct sx_sql_table *table, const struct sx_sql_bounds *bounds,
				    void **out)
{
	struct request *r = *out = SX_NEED(malloc(sizeof(*r)));

	SX_TRY(request_init(r, table, bounds));
	return sx_iter_open_query(r->sql->trace, &r->query, &r->iter);
}

struct sx_error *sx_sql_events_next(void *scan, const void **out)
{
	struct request *r = scan;

	while ((*out = sx_iter_next(r->iter)))
		if (is_selected(r, *out))
			return NULL;

	const struct sx_error *error = sx_iter_error(r->iter);

	return error ? sx_error_make(sx_error_code(error), sx_error_message(error)) : NULL;
}

void sx_sql_events_close(void *scan)
{
	request_fini(scan);
	free(scan);
}

static struct sx_error *gather_feed(void *context, struct sx_feed *feed, unsigned worker)
{
	SX_AUTO(sx_batch_fini) struct sx_batch batch = {};
	size_t part = feed - feed->pass->feeds.items;
	struct request *r = context;

	do {
		SX_TRY(sx_feed_fill(feed, &batch));
		sx_vec_each(event, &batch.events)
			if (is_selected(r, event))
				SX_TRY(sx_sql_gather_add(r->gather, part, event->ts, event));
	} while (batch.events.count);
	return NULL;
}

struct sx_error *sx_sql_events_gather(struct sx_sql_table *table,
				      const struct sx_sql_bounds *bounds,
				      struct sx_sql_gather *gather)
{
	SX_AUTO(request_fini) struct request r = {};
	SX_AUTO(sx_pass_fini) struct sx_pass pass = {};

	SX_TRY(request_init(&r, table, bounds));
	r.gather = gather;
	SX_TRY(sx_pass_init(&pass, r.sql->trace, &r.query));
	SX_TRY(sx_sql_gather_split(gather, pass.feeds.count));
	return sx_pass_drain(&pass, gather_feed, &r);
}

static void put_fields(struct sx_buf *out, const struct sx_event *event)
{
	const struct sx_class *cls = event->cls;

	sx_buf_char(out, '{');
	sx_class_each(f, cls) {
		if (!sx_field_is_listed(f) ||
		    (f->scope != SX_SCOPE_PAYLOAD && sx_class_find(cls, f->name) != f))
			continue;
		sx_buf_text(out, out->size > 1 ? "," : "");
		sx_escape_json(out, sx_span_of(f->name));
		sx_buf_char(out, ':');
		sx_display_json(out, SX_VALUE_OF(event, f));
	}
	sx_buf_char(out, '}');
}

static struct sx_span name_of(const struct sx_sql_turns *turns, const struct sx_event *event)
{
	struct sx_span name = sx_event_thread_name(event);
	int32_t id = !name.data && event->tid == -1 ? sx_sql_turn_of(turns, event).name : -1;

	return id < 0 ? name : turns->names.strings.items[id];
}

struct sx_sql_cell sx_sql_events_read(const struct sx_sql_table *table, const void *row,
				      size_t column, struct sx_buf *scratch)
{
	const struct sx_sql_turns *turns = &table->sql->turns;
	const struct sx_event *event = row;

	switch (table->columns.items[column].content) {
	case SX_SQL_EVENT_TS:
		return sx_sql_integer(event->ts);
	case SX_SQL_EVENT_CPU:
		return sx_sql_id(event->cpu);
	case SX_SQL_EVENT_TID:
		return sx_sql_id(event->tid == -1 ? sx_sql_turn_of(turns, event).tid : event->tid);
	case SX_SQL_EVENT_PID:
		return sx_sql_id(event->pid);
	case SX_SQL_EVENT_COMM:
		return sx_sql_span(name_of(turns, event));
	case SX_SQL_EVENT_NAME:
		return sx_sql_text(event->cls->name);
	case SX_SQL_EVENT_TEXT:
		sx_display_event(scratch, event);
		return sx_sql_made(scratch);
	default:
		put_fields(scratch, event);
		return sx_sql_made(scratch);
	}
}

static const struct sx_sql_column columns[] = {
	{ "ts", SX_SQL_TYPE_INTEGER, SX_SQL_EVENT_TS, SX_SQL_TIME },
	{ "cpu", SX_SQL_TYPE_INTEGER, SX_SQL_EVENT_CPU, SX_SQL_CPU },
	{ "tid", SX_SQL_TYPE_INTEGER, SX_SQL_EVENT_TID, SX_SQL_TID },
	{ "pid", SX_SQL_TYPE_INTEGER, SX_SQL_EVENT_PID },
	{ "comm", SX_SQL_TYPE_TEXT, SX_SQL_EVENT_COMM },
	{ "name", SX_SQL_TYPE_TEXT, SX_SQL_EVENT_NAME, SX_SQL_NAME },
	{ "text", SX_SQL_TYPE_TEXT, SX_SQL_EVENT_TEXT },
	{ "fields", SX_SQL_TYPE_JSON, SX_SQL_EVENT_FIELDS, .is_hidden = true },
	{},
};

const struct sx_sql_source sx_sql_events = {
	.columns = columns,
	.open = sx_sql_events_open,
	.next = sx_sql_events_next,
	.close = sx_sql_events_close,
	.read = sx_sql_events_read,
	.gather = sx_sql_events_gather,
	.is_ordered = true,
	.rows = 1e7,
};
