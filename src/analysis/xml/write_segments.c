/* Segments as TSV, or for people with statistics of their durations. */
#include <math.h>

#include "analysis/xml/output.h"
#include "analysis/xml/values.h"
#include "base/escape.h"

/* The durations of the segments of one name. */
struct group {
	const char *name;
	SX_VEC(int64_t) durations;
	double total;
};

struct writer {
	struct xml_output out;
	const struct sx_xml_analysis *analysis;
	SX_VEC(char *) lines; /* of segments with the same times */
	struct sx_arena arena;
	SX_VEC(struct group) groups;
	struct sx_map group_of; /* a name to its place plus one */
	int name_width;
	struct sx_leading time;
};

static void writer_fini(struct writer *w)
{
	sx_xml_output_fini(&w->out);
	sx_vec_fini(&w->lines);
	sx_arena_fini(&w->arena);
	sx_vec_each(group, &w->groups)
		sx_vec_fini(&group->durations);
	sx_vec_fini(&w->groups);
	sx_map_fini(&w->group_of);
}

static bool is_wanted(const struct writer *w, const struct sx_xml_segment *segment)
{
	return segment->start <= w->out.end && segment->end >= w->out.begin;
}

static const char *name_of(const struct writer *w, const struct sx_xml_segment *segment)
{
	return sx_pool_text(&w->analysis->history->strings, segment->name);
}

static void put_tsv(struct writer *w, const struct sx_xml_segment *segment, struct sx_buf *out)
{
	const struct sx_xml_shape *shape = &w->analysis->shapes.items[segment->shape];
	char *at = sx_buf_room(out, (size_t)2 * SX_NUMBER_ROOM);

	if (!at)
		return;
	at = sx_put_near(at, segment->start, &w->time);
	*at++ = '\t';
	at = sx_put_near(at, segment->end, &w->time);
	*at++ = '\t';
	out->size = at - out->data;
	sx_state_escape(out, sx_span_of(name_of(w, segment)), false);
	for (size_t i = 0; i < shape->count; i++) {
		struct sx_state value = w->analysis->values.items[segment->values + i];

		if (!value.type)
			continue;
		sx_buf_char(out, '\t');
		sx_state_escape(out, sx_span_of(shape->names[i]), false);
		sx_buf_char(out, '\t');
		sx_buf_text(out, sx_state_type_name(value.type));
		sx_buf_char(out, '\t');
		sx_state_append(out, value);
	}
}

static int by_bytes(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

static struct sx_error *write_ties(struct writer *w, const struct sx_xml_segment *first,
				   size_t count)
{
	if (count == 1) {
		put_tsv(w, first, &w->out.text);
		return sx_xml_end_line(&w->out);
	}
	w->lines.count = 0;
	sx_arena_reset(&w->arena);
	for (size_t i = 0; i < count; i++) {
		w->out.cell.size = 0;
		put_tsv(w, first + i, &w->out.cell);

		char *line = SX_NEED(sx_arena_strdup(&w->arena, sx_buf_string(&w->out.cell)));

		SX_NEED(sx_vec_push(&w->lines, line));
	}
	sx_vec_sort(&w->lines, by_bytes);
	sx_vec_each(line, &w->lines) {
		sx_buf_text(&w->out.text, *line);
		SX_TRY(sx_xml_end_line(&w->out));
	}
	return NULL;
}

static struct sx_error *write_tsv(struct writer *w)
{
	const struct sx_xml_segment *all = w->analysis->segments.items;

	for (size_t at = 0, next = 0, count = w->analysis->segments.count; at < count; at = next) {
		while (next < count && all[next].start == all[at].start &&
		       all[next].end == all[at].end)
			next++;
		if (is_wanted(w, all + at))
			SX_TRY(write_ties(w, all + at, next - at));
	}
	return NULL;
}

static struct sx_error *count_segment(struct writer *w, const struct sx_xml_segment *segment)
{
	uint64_t *place = SX_NEED(sx_map_insert(&w->group_of, segment->name));
	int64_t duration = sx_wrap_sub(segment->end, segment->start);

	if (!*place) {
		SX_NEED(sx_vec_push(&w->groups, (struct group){ name_of(w, segment) }));
		*place = w->groups.count;
		w->name_width =
			SX_MAX(w->name_width, (int)strnlen(name_of(w, segment), XML_WIDEST_NAME));
	}
	w->groups.items[*place - 1].total += duration;
	SX_NEED(sx_vec_push(&w->groups.items[*place - 1].durations, duration));
	return NULL;
}

static struct sx_error *write_segment(struct writer *w, const struct sx_xml_segment *segment)
{
	const struct sx_xml_shape *shape = &w->analysis->shapes.items[segment->shape];
	struct sx_buf *text = &w->out.text;
	char room[XML_NUMBER_ROOM];

	sx_xml_put_time(&w->out, segment->start);
	sx_xml_put_duration(&w->out, sx_wrap_sub(segment->end, segment->start));
	sx_xml_put_cell(&w->out, -w->name_width, name_of(w, segment));
	for (size_t i = 0; i < shape->count; i++) {
		struct sx_state value = w->analysis->values.items[segment->values + i];

		if (!value.type)
			continue;
		sx_escape_terminal(text, sx_span_of(shape->names[i]));
		sx_buf_char(text, '=');
		sx_escape_terminal(text, sx_xml_text(value, room));
		sx_buf_char(text, ' ');
	}
	return sx_xml_end_line(&w->out);
}

static int by_duration(const void *a, const void *b)
{
	return SX_CMP(*(const int64_t *)a, *(const int64_t *)b);
}

static int by_total(const void *left, const void *right)
{
	const struct group *a = left, *b = right;

	return SX_CMP(b->total, a->total) ?: strcmp(a->name, b->name);
}

static void put_real(struct writer *w, double duration)
{
	sx_xml_put_duration(&w->out, sx_xml_whole(sx_state_double(round(duration))));
}

static struct sx_error *write_group(struct writer *w, struct group *group)
{
	const int64_t *sorted = group->durations.items;
	size_t count = group->durations.count;
	double mean = group->total / count, squares = 0;

	sx_vec_sort(&group->durations, by_duration);
	for (size_t i = 0; i < count; i++)
		squares += (sorted[i] - mean) * (sorted[i] - mean);
	sx_xml_put_cell(&w->out, -w->name_width, group->name);
	sx_buf_count(&w->out.cell, count);
	sx_xml_put_cell(&w->out, XML_DURATION_WIDTH, sx_buf_string(&w->out.cell));
	sx_xml_put_duration(&w->out, sorted[0]);
	sx_xml_put_duration(&w->out, sorted[(count - 1) / 2]);
	put_real(w, mean);
	sx_xml_put_duration(&w->out, sorted[count - 1 - count / 100]);
	sx_xml_put_duration(&w->out, sorted[count - 1]);
	put_real(w, count > 1 ? sqrt(squares / (count - 1)) : 0);
	put_real(w, group->total);
	return sx_xml_end_line(&w->out);
}

static struct sx_error *write_statistics(struct writer *w)
{
	static const char *const titles[] = { "COUNT", "MIN", "MEDIAN", "MEAN",
					      "P99",   "MAX", "STDDEV", "TOTAL" };

	sx_vec_sort(&w->groups, by_total);
	SX_TRY(sx_xml_end_line(&w->out));
	sx_xml_put_cell(&w->out, -w->name_width, "NAME");
	for (size_t i = 0; i < SX_COUNT(titles); i++)
		sx_xml_put_cell(&w->out, XML_DURATION_WIDTH, titles[i]);
	SX_TRY(sx_xml_end_line(&w->out));
	sx_vec_each(group, &w->groups)
		SX_TRY(write_group(w, group));
	return NULL;
}

static struct sx_error *write_table(struct writer *w)
{
	sx_vec_each(segment, &w->analysis->segments)
		if (is_wanted(w, segment))
			SX_TRY(count_segment(w, segment));
	sx_xml_put_cell(&w->out, w->out.time_width, "START");
	sx_xml_put_cell(&w->out, XML_DURATION_WIDTH, "DURATION");
	sx_xml_put_cell(&w->out, -w->name_width, "NAME");
	sx_buf_text(&w->out.text, "FIELDS\n");
	sx_vec_each(segment, &w->analysis->segments)
		if (is_wanted(w, segment))
			SX_TRY(write_segment(w, segment));
	return w->groups.count ? write_statistics(w) : NULL;
}

struct sx_error *sx_xml_write_segments(const struct sx_xml_result *result,
				       const struct sx_xml_write_options *options, int fd)
{
	SX_AUTO(writer_fini)
	struct writer w = { .analysis = result->analyses.items, .name_width = strlen("NAME") };

	if (!result->analyses.count)
		return sx_error_new(SX_ERR_USAGE, "the result has no analysis");
	SX_TRY(sx_xml_output_init(&w.out, options, w.analysis->history, fd));
	SX_TRY(w.out.tsv ? write_tsv(&w) : write_table(&w));
	return sx_xml_flush(&w.out);
}
