#include "server/sample.h"

#include "base/number.h"

enum { STRIDE = 64, LABEL_COLUMNS = 20 };

/* A slot for each style, and a last one for nothing. */
static unsigned slot_count(const struct sx_graph_row *row)
{
	return SX_MIN(row->style_count, SX_MIXED_STYLES) + 1;
}

static unsigned slot_of(const struct sx_graph_row *row, struct sx_state value)
{
	int style = sx_row_style(row, value);

	return style < 0 ? slot_count(row) - 1 : SX_MIN((unsigned)style, slot_count(row) - 2);
}

static uint64_t length_of(const struct sx_interval *interval)
{
	return (uint64_t)interval->end - interval->start + 1;
}

/* The time at which state @index * STRIDE starts, then a sum for each slot. */
static int64_t *milestone(const struct sx_graph_row *row, size_t index)
{
	return row->milestones + index * (1 + slot_count(row));
}

struct sx_error *sx_row_summarize(struct sx_graph_row *row)
{
	struct sx_history_cursor cursor = { row->history, row->attribute };
	int64_t sums[1 + SX_MIXED_STYLES + 1] = {};
	size_t size = (1 + slot_count(row)) * sizeof(*sums);
	size_t count = (sx_history_size(row->history, row->attribute) + STRIDE - 1) / STRIDE;

	if (count < 2)
		return NULL;
	row->milestones = SX_NEED(calloc(count, size));
	SX_TRY(sx_history_seek(&cursor, INT64_MIN));
	for (size_t number = 0; !cursor.is_done; number++) {
		int64_t *sum = &sums[1 + slot_of(row, cursor.interval.value)];

		if (number % STRIDE == 0) {
			sums[0] = cursor.interval.start;
			memcpy(milestone(row, row->milestone_count++), sums, size);
		}
		*sum = sx_wrap_add(*sum, length_of(&cursor.interval));
		SX_TRY(sx_history_next(&cursor));
	}
	return NULL;
}

struct sampler {
	const struct sx_graph_row *row;
	const struct sx_window *window;
	uint64_t width; /* of the narrowest column */
	struct sx_buf *states, columns, mix, label;

	int64_t time; /* up to which the row has been taken */
	uint64_t number; /* of states before @time */
	uint32_t column;
	int64_t edge; /* where the column ends */
	/* The short states of the column so far. */
	size_t count;
	struct sx_interval first;
	uint64_t lengths[SX_MIXED_STYLES + 1];
};

static void sampler_fini(struct sampler *s)
{
	sx_buf_fini(&s->columns);
	sx_buf_fini(&s->mix);
	sx_buf_fini(&s->label);
}

/* This runs for every pixel of a busy screen, so it writes its digits itself. */
static struct sx_error *put_state(struct sampler *s, const struct sx_interval *interval)
{
	int style = sx_row_style(s->row, interval->value);

	if (style < 0)
		return NULL;

	uint64_t start = (uint64_t)SX_MAX(interval->start, s->window->begin) - s->window->begin;
	uint64_t end = (uint64_t)SX_MIN(interval->end, s->window->end - 1) + 1 - s->window->begin;
	char *at = SX_NEED(sx_buf_room(s->states, 3 * SX_NUMBER_ROOM));

	if (at[-1] != '[')
		*at++ = ',';
	*at++ = '[';
	at = sx_put_u64(at, start);
	*at++ = ',';
	at = sx_put_u64(at, end);
	*at++ = ',';
	s->states->size = sx_put_u64(at, s->row->first_style + style) - s->states->data;
	s->label.size = 0;
	if (s->width == 1 || (end - start) / LABEL_COLUMNS >= s->width)
		SX_TRY(s->row->kind->label(s->row, interval, &s->label));
	if (s->label.size)
		sx_reply(s->states, ",%s", sx_buf_string(&s->label));
	sx_buf_char(s->states, ']');
	return NULL;
}

/* Each slot that occurs gets a band, and the other bands are shared out by length. */
static struct sx_error *put_mix(struct sampler *s)
{
	unsigned slots = slot_count(s->row), present = 0, seen = 0, filled = 0;
	char *bands = SX_NEED(sx_buf_room(&s->mix, SX_BANDS));
	double total = 0, sum = 0;

	for (unsigned slot = 0; slot < slots; slot++) {
		present += s->lengths[slot] > 0;
		total += s->lengths[slot];
	}

	double share = (SX_BANDS - SX_MIN(present, SX_BANDS)) / total;

	for (unsigned slot = 0; slot < slots && seen < SX_BANDS; slot++) {
		if (!s->lengths[slot])
			continue;
		sum += s->lengths[slot];
		for (unsigned top = ++seen + (unsigned)(sum * share + 0.5); filled < top;)
			bands[filled++] = slot == slots - 1 ? ' ' : SX_FIRST_LETTER + slot;
	}
	if (s->mix.size)
		sx_buf_char(&s->columns, ',');
	s->mix.size += SX_BANDS;
	sx_buf_u64(&s->columns, s->column);
	return NULL;
}

static struct sx_error *flush(struct sampler *s)
{
	if (!s->count)
		return NULL;
	SX_TRY(s->count == 1 ? put_state(s, &s->first) : put_mix(s));
	s->count = 0;
	memset(s->lengths, 0, slot_count(s->row) * sizeof(*s->lengths));
	return NULL;
}

static struct sx_error *enter_column(struct sampler *s, uint32_t column)
{
	SX_TRY(flush(s));
	s->column = column;
	s->edge = sx_window_edge(s->window, column + 1);
	return NULL;
}

/*
 * At a milestone, take all the strides that end in this column. One that ends in the next column
 * counts there, which moves a few states by less than a pixel and saves reading any of them.
 */
static struct sx_error *take_strides(struct sampler *s)
{
	const struct sx_graph_row *row = s->row;
	size_t from = s->number / STRIDE, low = from + 1, high = row->milestone_count;

	if (low >= high)
		return NULL;
	if (*milestone(row, low) > s->edge) {
		if (s->count < 2 || s->edge == s->window->end ||
		    *milestone(row, low) > sx_window_edge(s->window, s->column + 2))
			return NULL;
		SX_TRY(enter_column(s, s->column + 1));
	}
	for (size_t step = 1; low + step < high; step *= 2) {
		if (*milestone(row, low + step) > s->edge)
			high = low + step;
		else
			low += step;
	}
	for (size_t middle; (middle = low + (high - low) / 2) > low;)
		*(*milestone(row, middle) > s->edge ? &high : &low) = middle;
	for (unsigned slot = 0; slot < slot_count(row); slot++)
		s->lengths[slot] +=
			(uint64_t)milestone(row, low)[1 + slot] - milestone(row, from)[1 + slot];
	s->count += (low - from) * STRIDE;
	s->number = low * STRIDE;
	s->time = *milestone(row, low);
	return NULL;
}

static struct sx_error *take_state(struct sampler *s, struct sx_history_cursor *cursor)
{
	const struct sx_interval *interval = &cursor->interval;

	if (cursor->is_loaded && cursor->number == s->number)
		SX_TRY(sx_history_next(cursor));
	else
		SX_TRY(sx_history_seek(cursor, s->time));
	s->number = cursor->number;
	s->time = interval->end + (interval->end < INT64_MAX);
	if (length_of(interval) >= s->width)
		return flush(s) ?: put_state(s, interval);
	if (!s->count++)
		s->first = *interval;
	s->lengths[slot_of(s->row, interval->value)] += length_of(interval);
	return NULL;
}

struct sx_error *sx_row_sample(const struct sx_graph_row *row, const struct sx_window *window,
			       struct sx_buf *reply)
{
	struct sx_history_cursor cursor = { row->history, row->attribute };
	SX_AUTO(sampler_fini)
	struct sampler s = {
		row,
		window,
		sx_window_span(window) / window->columns,
		reply,
		.time = SX_MAX(window->begin, row->history->begin),
		.edge = window->begin,
	};

	sx_reply(reply, ",'states':[");
	while (s.time < window->end && s.time <= row->history->end) {
		uint64_t before = s.number;

		if (s.time >= s.edge)
			SX_TRY(enter_column(&s, sx_window_column(window, s.time)));
		if (s.number && s.number % STRIDE == 0)
			SX_TRY(take_strides(&s));
		if (s.number == before)
			SX_TRY(take_state(&s, &cursor));
	}
	SX_TRY(flush(&s));
	sx_reply(reply, "],'columns':[");
	sx_buf_put(reply, s.columns.data, s.columns.size);
	sx_reply(reply, "],'mix':'");
	sx_buf_put(reply, s.mix.data, s.mix.size);
	sx_reply(reply, "'");
	return s.columns.failed ? sx_error_nomem() : NULL;
}
