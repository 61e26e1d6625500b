/* A row for each event. When events are named, their fields get columns too. */
#include "base/escape.h"
#include "write/line.h"

enum { MAX_COLUMNS = 256 };

static const char *const fixed_columns[] = { "ts", "cpu", "pid", "tid", "comm", "name", "text" };

struct plan {
	struct sx_piece name, end;
	struct sx_message message;
	struct sx_step *cells;
	size_t cell_count;
};

static struct sx_span name_of(const struct sx_field *field, struct sx_buf *name)
{
	name->size = 0;
	for (size_t i = 0; i < SX_COUNT(fixed_columns); i++)
		if (!strcmp(field->name, fixed_columns[i]))
			sx_buf_text(name, "fields.");
	sx_display_name(name, field);
	return sx_span_of(sx_buf_string(name));
}

static void put_id(struct sx_buf *out, int32_t id)
{
	sx_buf_char(out, ',');
	if (id >= 0)
		sx_buf_u64(out, id);
}

/* Append @text as a cell that is safe for a spreadsheet and a terminal. */
static void put_cell(struct sx_buf *out, struct sx_span text)
{
	SX_AUTO(sx_buf_fini) struct sx_buf safe = {};

	sx_escape_terminal(&safe, text);
	sx_escape_csv(out, sx_span_of(sx_buf_string(&safe)));
	out->failed |= safe.failed;
}

static void put_thread(struct sx_buf *out, const struct sx_pen *pen, const struct sx_thread *thread)
{
	put_id(out, thread->cpu);
	put_id(out, thread->pid);
	put_id(out, thread->tid);
	sx_buf_char(out, ',');
	put_cell(out, thread->name);
}

static void *make_plan(struct sx_pen *pen, const struct sx_class *cls)
{
	const struct sx_pool *columns = pen->printer->state;
	struct plan *plan = sx_arena_new(&pen->arena, struct plan, 1);
	struct sx_step *cells = sx_arena_new(&pen->arena, struct sx_step, columns->strings.count);
	const struct sx_field *fields[MAX_COLUMNS] = {};
	SX_AUTO(sx_buf_fini) struct sx_buf name = {};

	if (!plan || !cells)
		return NULL;
	*plan = (struct plan){ .message = sx_pen_message(pen, cls), .cells = cells };
	sx_buf_char(&pen->scratch, ',');
	put_cell(&pen->scratch, sx_span_of(cls->name));
	sx_buf_text(&pen->scratch, ",\"");
	plan->name = sx_pen_piece(pen);
	for (size_t i = 0; i < cls->field_count; i++) {
		int32_t column = sx_pool_find(columns, name_of(&cls->fields[i], &name));

		if (column >= 0 && sx_field_is_listed(&cls->fields[i]))
			fields[column] = &cls->fields[i];
	}
	for (size_t i = 0; i < columns->strings.count; i++) {
		sx_buf_text(&pen->scratch,
			    fields[i] && fields[i]->type.kind != SX_INT ? ",\"" : ",");
		if (fields[i])
			cells[plan->cell_count++] = sx_pen_step(pen, fields[i]);
	}
	sx_buf_char(&pen->scratch, '\n');
	plan->end = sx_pen_piece(pen);
	return name.failed ? NULL : plan;
}

/* End a quoted cell whose text starts at @start. */
SX_INLINE void close_cell(struct sx_pen *pen, size_t start, bool is_number)
{
	struct sx_buf *out = &pen->out;
	char first = out->size > start ? out->data[start] : 0;

	/* A spreadsheet would run it as a formula. */
	if (SX_UNLIKELY(first == '=' || first == '+' || first == '-' || first == '@') &&
	    !is_number && sx_buf_room(out, 1)) {
		memmove(out->data + start + 1, out->data + start, out->size++ - start);
		out->data[start] = '\'';
	}
	sx_pen_escape(pen, start, SX_FOR_CSV, '"');
}

SX_INLINE void put_line(struct sx_pen *pen, const void *context, const struct sx_event *event)
{
	const struct plan *plan = context;
	struct sx_buf *out = &pen->out;
	struct sx_piece thread = sx_pen_thread(pen, event, put_thread);
	char *at = sx_buf_room(out, thread.size + plan->name.size + 3 * SX_BLOCK);

	if (SX_UNLIKELY(!at))
		return;
	at = sx_put_time(pen, at, event->ts, SX_AS_NANOSECONDS);
	at = sx_put_piece(sx_put_piece(at, thread), plan->name);

	size_t start = out->size = at - out->data;

	sx_buf_message(out, &plan->message, event);
	close_cell(pen, start, false);
	for (const struct sx_step *cell = plan->cells; cell < plan->cells + plan->cell_count;
	     cell++) {
		if (sx_buf_step(out, cell, event))
			continue;

		struct sx_value value = sx_field_value(event, cell->field);

		start = out->size;
		if (value.type->kind <= SX_BLOB)
			sx_display_value(out, event, &value);
		else
			sx_display_json(out, &value);
		close_cell(pen, start, value.type->kind == SX_FLOAT);
	}
	sx_buf_piece(out, plan->end);
}

static struct sx_error *find_columns(const struct sx_printer *printer, struct sx_pool *columns)
{
	SX_AUTO(sx_selection_closep) struct sx_selection *selection = NULL;
	SX_AUTO(sx_buf_fini) struct sx_buf name = {};

	SX_TRY(sx_selection_open(printer->trace, &printer->query, &selection));
	sx_vec_each(at, &printer->trace->classes) {
		const struct sx_class *cls = *at;

		if (!sx_selection_takes_class(selection, cls))
			continue;
		sx_class_each(field, cls)
			SX_NEED(!sx_field_is_listed(field) ||
				sx_pool_add(columns, name_of(field, &name)) >= 0);
	}
	if (columns->strings.count > MAX_COLUMNS) {
		sx_pool_fini(columns);
		*columns = (struct sx_pool){};
	}
	return NULL;
}

static struct sx_error *open_csv(struct sx_printer *printer)
{
	struct sx_pool *columns = printer->state = SX_NEED(calloc(1, sizeof(*columns)));

	if (printer->query.options.events.count)
		SX_TRY(find_columns(printer, columns));
	for (size_t i = 0; i < SX_COUNT(fixed_columns); i++)
		sx_buf_printf(&printer->head, "%s%s", i ? "," : "", fixed_columns[i]);
	sx_vec_each(name, &columns->strings) {
		sx_buf_char(&printer->head, ',');
		put_cell(&printer->head, *name);
	}
	sx_buf_char(&printer->head, '\n');
	return NULL;
}

static struct sx_error *format_csv(struct sx_pen *pen, const struct sx_chunk *chunk)
{
	return sx_pen_lines(pen, chunk, make_plan, put_line);
}

static void close_csv(struct sx_printer *printer)
{
	if (printer->state)
		sx_pool_fini(printer->state);
	free(printer->state);
}

const struct sx_sink sx_csv_sink = { open_csv, format_csv, close_csv };
