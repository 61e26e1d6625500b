/* Writing a history as TSV, or as a table for people. */
#include <fnmatch.h>

#include "base/escape.h"
#include "base/nearest.h"
#include "base/number.h"
#include "state/query.h"

enum { FLUSH_SIZE = 1 << 16, WIDEST_PATH = 48, DURATION_WIDTH = 10 };

struct row {
	struct sx_span path; /* terminated */
	int32_t attribute;
};

struct writer {
	const struct sx_history *history;
	struct sx_state_options options;
	int64_t begin, end;
	int fd;
	SX_VEC(struct row) rows;
	struct sx_arena paths;
	struct sx_buf out, cell;
	const struct row *row;
	size_t path_width, time_width;
	struct sx_leading time, number;
};

static void writer_fini(struct writer *writer)
{
	sx_vec_fini(&writer->rows);
	sx_arena_fini(&writer->paths);
	sx_buf_fini(&writer->out);
	sx_buf_fini(&writer->cell);
}

static const char *row_path(const struct row *row)
{
	return (const char *)row->path.data;
}

static const char *path_of(struct writer *writer, int32_t attribute)
{
	writer->cell.size = 0;
	sx_attribute_path(writer->history, attribute, &writer->cell);
	return sx_buf_string(&writer->cell);
}

static bool matches(const char *glob, const char *path)
{
	return !fnmatch(glob, path, FNM_NOESCAPE);
}

static struct sx_error *check_glob(struct writer *writer, const char *glob)
{
	int32_t count = sx_attribute_count(writer->history);
	struct sx_nearest nearest = { glob };

	for (int32_t i = 1; i < count; i++)
		if (matches(glob, path_of(writer, i)))
			return NULL;
	for (int32_t i = 1; i < count; i++)
		sx_nearest_offer(&nearest,
				 SX_NEED(sx_arena_strdup(&writer->paths, path_of(writer, i))));
	return sx_nearest_advise(&nearest,
				 sx_error_new(SX_ERR_MISSING, "no attribute matches '%s'", glob));
}

static struct sx_error *has_value(const struct writer *writer, int32_t attribute, bool *out)
{
	struct sx_history_cursor cursor = { writer->history, attribute };

	SX_TRY(sx_history_seek(&cursor, writer->begin));
	while (!cursor.is_done && !cursor.interval.value.type && cursor.interval.end < writer->end)
		SX_TRY(sx_history_next(&cursor));
	*out = !cursor.is_done && cursor.interval.value.type;
	return NULL;
}

static struct sx_error *offer_row(struct writer *writer, int32_t attribute)
{
	struct sx_strings globs = writer->options.paths;
	const char *path = path_of(writer, attribute);
	bool is_wanted = !globs.count;

	for (size_t i = 0; i < globs.count && !is_wanted; i++)
		is_wanted = matches(globs.items[i], path);
	if (!is_wanted)
		return NULL;

	struct row row = { sx_span_of(SX_NEED(sx_arena_strdup(&writer->paths, path))), attribute };

	writer->path_width = SX_MAX(writer->path_width, row.path.size);
	return sx_vec_push(&writer->rows, row) ? NULL : sx_error_nomem();
}

static struct sx_error *list_rows(struct writer *writer)
{
	for (size_t i = 0; i < writer->options.paths.count; i++)
		SX_TRY(check_glob(writer, writer->options.paths.items[i]));
	for (int32_t i = 1; i < sx_attribute_count(writer->history); i++) {
		bool is_shown;

		SX_TRY(has_value(writer, i, &is_shown));
		if (is_shown)
			SX_TRY(offer_row(writer, i));
	}
	return NULL;
}

static int compare_bytes(const void *a, const void *b)
{
	return strcmp(row_path(a), row_path(b));
}

static int compare_numbers(const void *a, const void *b)
{
	return strverscmp(row_path(a), row_path(b));
}

static void put_tsv(struct writer *writer, const struct sx_interval *interval)
{
	struct sx_span path = writer->row->path;
	char *at = sx_buf_room(&writer->out, path.size + (size_t)4 * SX_NUMBER_ROOM);

	if (!at)
		return;
	at = mempcpy(at, path.data, path.size);
	*at++ = '\t';
	at = sx_put_near(at, interval->start, &writer->time);
	*at++ = '\t';
	at = sx_put_near(at, interval->end, &writer->time);
	*at++ = '\t';
	at = stpcpy(at, sx_state_type_name(interval->value.type));
	*at++ = '\t';

	bool is_whole =
		interval->value.type == SX_STATE_INT || interval->value.type == SX_STATE_LONG;

	if (is_whole)
		at = sx_put_near(at, interval->value.integer, &writer->number);
	writer->out.size = at - writer->out.data;
	if (!is_whole)
		sx_state_append(&writer->out, interval->value);
}

/* Move the cell to the output, with two spaces after it. */
static void put_cell(struct writer *writer, size_t width, bool is_right)
{
	size_t padding = width - SX_MIN(width, writer->cell.size);

	sx_buf_repeat(&writer->out, ' ', is_right ? padding : 0);
	sx_buf_put(&writer->out, writer->cell.data, writer->cell.size);
	sx_buf_repeat(&writer->out, ' ', is_right ? 2 : padding + 2);
	writer->cell.size = 0;
}

static void put_text(struct writer *writer, const struct sx_interval *interval)
{
	const struct sx_history *history = writer->history;
	struct sx_state value = interval->value;
	const char *label =
		history->label ? history->label(history, writer->row->attribute, value) : NULL;

	sx_escape_terminal(&writer->cell, writer->row->path);
	put_cell(writer, writer->path_width, false);
	sx_buf_seconds(&writer->cell, interval->start);
	put_cell(writer, writer->time_width, true);
	sx_buf_duration(&writer->cell, sx_wrap_add(sx_wrap_sub(interval->end, interval->start), 1));
	put_cell(writer, DURATION_WIDTH, true);
	if (value.type == SX_STATE_STRING)
		sx_escape_terminal(&writer->out, sx_span_of(value.text));
	else
		sx_state_append(&writer->out, value);
	if (label) {
		sx_buf_text(&writer->out, " (");
		sx_buf_text(&writer->out, label);
		sx_buf_char(&writer->out, ')');
	}
}

static struct sx_error *put_interval(const struct sx_interval *interval, void *context)
{
	struct writer *writer = context;

	if (!interval->value.type)
		return NULL;
	if (writer->options.format == SX_STATE_TSV)
		put_tsv(writer, interval);
	else
		put_text(writer, interval);
	sx_buf_char(&writer->out, '\n');
	return writer->out.size < FLUSH_SIZE ? NULL :
					       sx_buf_flush(&writer->out, writer->fd, "the output");
}

static void put_heading(struct writer *writer)
{
	writer->cell.size = 0;
	sx_buf_seconds(&writer->cell, writer->history->end);
	writer->time_width = writer->cell.size;
	writer->cell.size = 0;
	writer->path_width = SX_MIN(SX_MAX(writer->path_width, strlen("ATTRIBUTE")), WIDEST_PATH);
	sx_buf_printf(&writer->out, "%-*s  %*s  %*s  VALUE\n", (int)writer->path_width, "ATTRIBUTE",
		      (int)writer->time_width, "START", DURATION_WIDTH, "DURATION");
}

struct sx_error *sx_history_write(const struct sx_history *history,
				  const struct sx_state_options *options, int fd)
{
	SX_AUTO(writer_fini) struct writer writer = { history, .fd = fd };

	sx_options_copy(&writer.options, sizeof(writer.options), options);
	writer.begin = writer.options.has_begin ? writer.options.begin : INT64_MIN;
	writer.end = writer.options.has_end ? writer.options.end : INT64_MAX;

	bool is_tsv = writer.options.format == SX_STATE_TSV;

	SX_TRY(sx_history_check_times(history, writer.begin, writer.end));
	SX_TRY(list_rows(&writer));
	sx_vec_sort(&writer.rows, is_tsv ? compare_bytes : compare_numbers);
	if (!is_tsv)
		put_heading(&writer);
	sx_vec_each(row, &writer.rows) {
		writer.row = row;
		SX_TRY(sx_history_query(history, row->attribute, writer.begin, writer.end, 0,
					put_interval, &writer));
	}
	return writer.cell.failed ? sx_error_nomem() : sx_buf_flush(&writer.out, fd, "the output");
}
