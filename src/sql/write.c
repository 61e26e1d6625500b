/* The rows of a query as an aligned table, as CSV or as JSON lines. */
#include <json.h>
#include <math.h>

#include "base/escape.h"
#include "base/number.h"
#include "model/display.h"
#include "sql/database.h"

/* A table's columns fit its first rows, and widen for later ones. */
enum { HELD_ROWS = 1000, WIDEST_COLUMN = 64, FLUSH_BYTES = 1 << 16 };

struct column {
	size_t width;
	bool is_numeric;
};

struct writer {
	enum sx_sql_format format;
	int fd;
	struct sx_buf out;
	SX_VEC(struct column) columns;
	struct sx_buf held; /* cells of a table, each with a NUL after it */
	size_t rows;
	SX_VEC(struct sx_buf) keys; /* of JSON, with their punctuation */
	struct json_tokener *checker;
};

static void drop_keys(struct writer *w)
{
	sx_vec_each(key, &w->keys)
		sx_buf_fini(key);
	sx_vec_fini(&w->keys);
}

static void writer_fini(struct writer *w)
{
	sx_buf_fini(&w->out);
	sx_buf_fini(&w->held);
	sx_vec_fini(&w->columns);
	drop_keys(w);
	if (w->checker)
		json_tokener_free(w->checker);
}

static struct sx_span bytes_of(const struct sx_sql_value *value)
{
	return (struct sx_span){ (const uint8_t *)value->data, value->size };
}

/* Any value but a text. */
static void put_plain(struct sx_buf *out, const struct sx_sql_value *value)
{
	static const struct sx_type real = { SX_FLOAT, .bits = 64 }, blob = { SX_BLOB };

	if (value->kind == SX_SQL_INTEGER)
		value->is_unsigned ? sx_buf_u64(out, value->integer) :
				     sx_buf_i64(out, value->integer);
	else if (value->kind == SX_SQL_REAL)
		sx_display_value(out, NULL, &(struct sx_value){ &real, .real = value->real });
	else if (value->kind == SX_SQL_BLOB)
		sx_display_value(out, NULL, &(struct sx_value){ &blob, .bytes = bytes_of(value) });
}

static size_t width_of(const char *text)
{
	size_t width = 0;

	for (; *text; text++)
		width += (*text & 0xc0) != 0x80;
	return width;
}

static const char *put_line(struct writer *w, const char *cell)
{
	size_t owed = 0;

	sx_vec_each(column, &w->columns) {
		size_t padding = column->width - SX_MIN(column->width, width_of(cell));

		owed += column->is_numeric ? padding : 0;
		if (*cell) {
			sx_buf_repeat(&w->out, ' ', owed);
			sx_buf_text(&w->out, cell);
			owed = 0;
		}
		owed += 2 + (column->is_numeric ? 0 : padding);
		cell += strlen(cell) + 1;
	}
	sx_buf_char(&w->out, '\n');
	return cell;
}

static void release(struct writer *w)
{
	w->out.failed |= w->held.failed;
	for (const char *at = w->held.data;
	     !w->out.failed && at && at < w->held.data + w->held.size;)
		at = put_line(w, at);
	w->held.size = 0;
}

static void hold(struct writer *w, struct column *column, const struct sx_sql_value *value)
{
	size_t start = w->held.size;

	if (value->kind == SX_SQL_TEXT)
		sx_escape_terminal(&w->held, bytes_of(value));
	else
		put_plain(&w->held, value);
	sx_buf_char(&w->held, '\0');
	if (w->held.failed)
		return;

	size_t width = width_of(w->held.data + start);

	column->width = width <= WIDEST_COLUMN ? SX_MAX(column->width, width) : column->width;
	if (value->kind && w->rows && w->rows <= HELD_ROWS)
		column->is_numeric &= value->kind == SX_SQL_INTEGER || value->kind == SX_SQL_REAL;
}

static struct sx_error *start_table(struct writer *w, const struct sx_sql_row *row)
{
	release(w);
	sx_buf_text(&w->out, w->columns.count ? "\n" : "");
	w->columns.count = w->rows = 0;
	for (size_t i = 0; i < row->count; i++) {
		struct column column = { .is_numeric = true };

		hold(w, &column,
		     &(struct sx_sql_value){ SX_SQL_TEXT, .data = row->names[i],
					     .size = strlen(row->names[i]) });
		SX_NEED(sx_vec_push(&w->columns, column));
	}
	return NULL;
}

static void put_table_row(struct writer *w, const struct sx_sql_row *row)
{
	w->rows++;
	for (size_t i = 0; i < row->count; i++)
		hold(w, &w->columns.items[i], &row->values[i]);
	if (w->rows >= HELD_ROWS)
		release(w);
}

static void put_csv(struct sx_buf *out, const struct sx_sql_row *row)
{
	size_t start = out->size;

	for (size_t i = 0; i < row->count; i++) {
		sx_buf_text(out, i ? "," : "");
		if (!row->values)
			sx_escape_csv(out, sx_span_of(row->names[i]));
		else if (row->values[i].kind == SX_SQL_TEXT)
			sx_escape_csv(out, bytes_of(&row->values[i]));
		else
			put_plain(out, &row->values[i]);
	}
	/* Readers skip an empty line. */
	sx_buf_text(out, out->size == start ? "\"\"\n" : "\n");
}

/* A join can give two columns one name, of which a reader of JSON would keep only one. */
static struct sx_error *make_keys(struct writer *w, const struct sx_sql_row *row)
{
	SX_AUTO(sx_pool_fini) struct sx_pool taken = {};
	SX_AUTO(sx_arena_fini) struct sx_arena arena = {};

	w->checker = w->checker ?: SX_NEED(json_tokener_new_ex(SX_MAX_NESTING + 2));
	json_tokener_set_flags(w->checker, JSON_TOKENER_STRICT | JSON_TOKENER_VALIDATE_UTF8);
	drop_keys(w);
	for (size_t i = 0; i < row->count; i++) {
		struct sx_buf *key = SX_NEED(sx_vec_add(&w->keys));
		const char *name;

		SX_TRY(sx_sql_claim(&taken, &arena, row->names[i], &name));
		sx_buf_char(key, i ? ',' : '{');
		sx_escape_json(key, sx_span_of(name));
		sx_buf_char(key, ':');
		SX_NEED(!key->failed);
	}
	return NULL;
}

/* A UNION can put any text into a JSON column. */
static bool is_json(struct writer *w, const struct sx_sql_value *value)
{
	if (!value->is_json || strcspn(value->data, "\r\n") != value->size)
		return false;
	json_tokener_reset(w->checker);
	json_object_put(json_tokener_parse_ex(w->checker, value->data, value->size + 1));
	return json_tokener_get_error(w->checker) == json_tokener_success;
}

static void put_json(struct writer *w, const struct sx_sql_row *row)
{
	for (size_t i = 0; i < row->count; i++) {
		const struct sx_sql_value *value = &row->values[i];
		const char *quote = value->kind == SX_SQL_BLOB ? "\"" : "";

		sx_buf_put(&w->out, w->keys.items[i].data, w->keys.items[i].size);
		if (!value->kind || (value->kind == SX_SQL_REAL && !isfinite(value->real))) {
			sx_buf_text(&w->out, "null");
		} else if (value->kind != SX_SQL_TEXT) {
			sx_buf_text(&w->out, quote);
			put_plain(&w->out, value);
			sx_buf_text(&w->out, quote);
		} else if (is_json(w, value)) {
			sx_buf_span(&w->out, bytes_of(value));
		} else {
			sx_escape_json(&w->out, bytes_of(value));
		}
	}
	sx_buf_text(&w->out, "}\n");
}

static struct sx_error *visit(const struct sx_sql_row *row, void *context)
{
	struct writer *w = context;

	if (w->format == SX_SQL_CSV)
		put_csv(&w->out, row);
	else if (!row->values)
		SX_TRY((w->format == SX_SQL_JSONL ? make_keys : start_table)(w, row));
	else
		(w->format == SX_SQL_JSONL ? put_json : put_table_row)(w, row);
	return w->out.size >= FLUSH_BYTES || w->out.failed ?
		       sx_buf_flush(&w->out, w->fd, "the output") :
		       NULL;
}

struct sx_error *sx_sql_write(struct sx_sql *sql, const char *query, enum sx_sql_format format,
			      int fd)
{
	static const char listing[] =
		"SELECT * FROM tables WHERE events IS NOT 0 OR name = 'events' "
		"ORDER BY name <> 'events', events IS NOT NULL, name";
	SX_AUTO(writer_fini) struct writer w = { format, fd };
	struct sx_error *error = sx_sql_query(sql, query ?: listing, visit, &w);

	release(&w);

	struct sx_error *late = sx_buf_flush(&w.out, fd, "the output");

	if (!error)
		return late;
	sx_error_free(late);
	return error;
}
