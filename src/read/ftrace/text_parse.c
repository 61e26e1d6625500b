#include "read/ftrace/text_parse.h"

enum { MAX_SLOTS = 256 + 8 * SX_TEXT_MAX_FIELDS };

/* The state of one block's parse. An event is held until it is clear that no line adds to it. */
struct run {
	struct sx_text_parser *parser;
	struct sx_text_block *block;
	const uint8_t *input;
	struct sx_text_event *event; /* the held one, or NULL */
	struct sx_text_head head;
	uint64_t period, line_index;
	uint32_t chain_start;
	int32_t last_tid;
	bool has_events, is_unsorted;
};

bool sx_text_next_line(struct sx_text *text, struct sx_text *line)
{
	if (text->at == text->end)
		return false;
	*line = (struct sx_text){ text->at, sx_text_until(*text, '\n') };
	text->at = line->end + (line->end < text->end);
	if (SX_UNLIKELY(line->end > line->at && (line->end[-1] <= ' ' || line->end[-1] == '\\'))) {
		while (line->end > line->at &&
		       (sx_is_blank(line->end[-1]) || line->end[-1] == '\r'))
			line->end--;
		line->end -= sx_text_ends(*line, "\\n\\") ? 3 : 0;
	}
	return true;
}

static void count_stray(struct sx_text_strays *strays, uint64_t line_index)
{
	if (!strays->count++)
		strays->first = line_index;
}

static struct sx_error *note_thread(struct run *r, const struct sx_text_head *head)
{
	struct sx_text_sighting sighting = { sx_text_span(head->comm), head->tid, head->pid };

	r->last_tid = head->tid;
	if (!sighting.comm.size || sx_span_is(sighting.comm, "<...>"))
		sighting.comm.size = 0;
	if (head->tid <= 0 || r->parser->is_live || (!sighting.comm.size && head->pid < 0))
		return NULL;

	uint64_t key = (uint64_t)head->tid << 2 | (head->pid < 0) << 1 | !sighting.comm.size;

	if (sx_map_find(&r->parser->threads, key))
		return NULL;
	SX_NEED(sx_map_insert(&r->parser->threads, key));
	SX_NEED(sx_vec_push(&r->parser->sightings, sighting));
	return NULL;
}

static struct sx_error *add_loss(struct run *r, int32_t cpu, uint64_t count)
{
	struct sx_text_record record = { r->block->last_ts, count, sizeof(record), .cpu = cpu,
					 .shape = SX_TEXT_LOSS };

	sx_buf_put(&r->parser->records, &record, sizeof(record));
	r->block->lost += count;
	r->block->gaps++;
	return NULL;
}

SX_INLINE void note_time(struct run *r, int64_t ts)
{
	struct sx_buf *records = &r->parser->records;

	/* Losses before the first event have no time of their own. */
	for (size_t at = 0; !r->has_events && at < records->size;
	     at += sizeof(struct sx_text_record))
		((struct sx_text_record *)(records->data + at))->ts = ts;
	r->is_unsorted |= r->has_events && ts < r->block->last_ts;
	r->block->last_ts = ts;
	r->has_events = true;
}

/* Append what follows the slots of the record that starts at @start: its line and its stack. */
static void add_tail(struct run *r, size_t start, struct sx_span line, bool holds_line)
{
	struct sx_text_parser *p = r->parser;
	size_t line_at = p->records.size - start;

	if (holds_line)
		sx_buf_span(&p->records, line);

	size_t stack_at = p->addresses.size ? p->records.size - start : 0;

	if (stack_at)
		sx_text_put_stack(p, r->chain_start);
	sx_buf_repeat(&p->records, '\0', -p->records.size % 4);
	if (p->records.failed)
		return;

	struct sx_text_record *record = (void *)(p->records.data + start);

	record->size = p->records.size - start;
	record->stack = stack_at;
	record->holds_line = holds_line;
	record->line = holds_line ? line_at : record->line;
}

static struct sx_error *add_record(struct run *r)
{
	struct sx_text_parser *p = r->parser;
	const struct sx_text_head *head = &r->head;
	struct sx_span line = { head->comm.at, head->rest.end - head->comm.at };
	size_t text_at = head->rest.at - line.data, start = p->records.size;
	bool holds_line = p->is_live || p->joined.size;
	struct sx_text_values values;
	struct sx_text_shape *shape;

	if (SX_UNLIKELY(p->joined.size))
		line = (struct sx_span){ (uint8_t *)p->joined.data, p->joined.size };
	if (SX_UNLIKELY(line.size > SX_TEXT_MAX_LINE)) {
		line.size = SX_TEXT_MAX_LINE;
		text_at = SX_MIN(text_at, line.size);
		count_stray(&r->block->broken, r->line_index);
	}

	struct sx_text_record *record =
		(void *)SX_NEED(sx_buf_room(&p->records, sizeof(*record) + MAX_SLOTS));

	values.line = line.data;
	values.slots = record->slots;
	values.size = values.count = 0;
	if (r->event->kind == SX_TEXT_SAMPLE) {
		sx_text_add_number(&values, sx_span_of("ip"), 'x',
				   p->addresses.size ? sx_load64(p->addresses.data, false) : 0);
		sx_text_add_number(&values, sx_span_of("period"), 'U', r->period);
	}
	SX_TRY(sx_text_find_shape(p, r->event,
				  (struct sx_text){ line.data + text_at, line.data + line.size },
				  &values, &shape));
	if (!shape->count++)
		shape->first = head->comm.at - r->input;
	shape->has_flags |= head->has_flags;
	shape->has_chain |= p->addresses.size > 8 * r->chain_start;
	note_time(r, head->ts);
	*record = (struct sx_text_record){ head->ts,
					   head->comm.at - r->input,
					   sizeof(*record) + values.size,
					   0,
					   head->tid,
					   head->pid,
					   head->cpu,
					   shape - p->shapes.items,
					   line.size,
					   text_at,
					   head->comm.end - head->comm.at,
					   head->flags,
					   head->preempt_count };
	p->records.size += record->size;
	if (SX_UNLIKELY(holds_line || p->addresses.size))
		add_tail(r, start, line, holds_line);
	r->block->last_cpu = SX_MAX(r->block->last_cpu, head->cpu);
	p->joined.size = 0;
	return head->tid == r->last_tid ? NULL : note_thread(r, head);
}

SX_INLINE struct sx_error *release(struct run *r)
{
	struct sx_error *error = r->event ? add_record(r) : NULL;

	r->event = NULL;
	return error;
}

static struct sx_error *hold(struct run *r, const struct sx_text_head *head)
{
	uint64_t count;

	SX_TRY(release(r));
	r->head = *head;
	r->line_index = r->block->lines;
	SX_TRY(sx_text_identify(r->parser, &r->head, &r->period, &r->event));
	r->chain_start =
		r->event->kind == SX_TEXT_SAMPLE && sx_text_add_frame(r->parser, r->head.rest);
	if (r->event->kind != SX_TEXT_PERF_RECORD)
		return NULL;
	r->event = NULL;
	return sx_text_take(&r->head.rest, "PERF_RECORD_LOST lost ") &&
			       sx_text_take_decimal(&r->head.rest, &count) ?
		       add_loss(r, head->cpu, count) :
		       NULL;
}

/* "CPU:3 [LOST 80 EVENTS]" or "CPU:3 [80 EVENTS DROPPED]", with or without the count. */
static bool is_loss(struct sx_text line, uint64_t *cpu, uint64_t *count)
{
	line.at = sx_text_find(line, "CPU:");
	*count = 0;
	if (!line.at || !sx_text_take(&line, "CPU:") || !sx_text_take_decimal(&line, cpu) ||
	    *cpu >= SX_MAX_CPUS || !sx_text_take(&line, " ["))
		return false;
	sx_text_take(&line, "LOST ");
	sx_text_take_decimal(&line, count);
	sx_text_skip_blanks(&line);
	return sx_text_starts(line, "EVENTS");
}

/* Comments, trace-cmd's header, and the function graph's banner for a task switch. */
static bool is_decoration(struct sx_text line)
{
	sx_text_skip_blanks(&line);
	return line.at == line.end || *line.at == '#' || sx_text_starts(line, "cpus=") ||
	       sx_text_starts(line, "version = ") || sx_text_ends(line, " is empty") ||
	       sx_text_starts(line, "-----") ||
	       (sx_is_digit(*line.at) && sx_text_find(line, ") ") && sx_text_find(line, " => "));
}

static bool has_cpu_column(struct sx_text line)
{
	for (; (line.at = sx_text_find(line, " [0")); line.at++)
		if (line.end - line.at > 6 && !memcmp(line.at + 5, "] ", 2))
			return true;
	return false;
}

/* Any event that has no known form may have a line break in its text. */
static bool continues(const struct run *r, struct sx_text line)
{
	if (!r->event || r->head.is_perf || r->parser->joined.size > SX_TEXT_MAX_LINE)
		return false;
	if (r->parser->is_html)
		return r->event->kind == SX_TEXT_MESSAGE && sx_text_starts(line, " => ");
	return (r->event->kind == SX_TEXT_MESSAGE || !r->event->form_count) &&
	       !has_cpu_column(line);
}

static struct sx_error *add_other(struct run *r, struct sx_text line, bool is_last)
{
	struct sx_text_parser *p = r->parser;
	uint64_t cpu, count;

	if (r->event && r->head.is_perf && sx_text_add_frame(p, line))
		return NULL;
	if (is_loss(line, &cpu, &count))
		return release(r) ?: add_loss(r, cpu, count);
	if (is_decoration(line))
		return NULL;
	if (continues(r, line) && !(is_last && sx_is_blank(*line.at))) {
		if (!p->joined.size)
			sx_buf_put(&p->joined, r->head.comm.at, r->head.rest.end - r->head.comm.at);
		sx_buf_char(&p->joined, '\n');
		sx_buf_put(&p->joined, line.at, SX_MIN(line.end - line.at, SX_TEXT_MAX_LINE));
		return p->joined.failed ? sx_error_nomem() : NULL;
	}

	bool is_preamble = !r->has_events && !r->event;

	if (has_cpu_column(line) ||
	    (!is_preamble && !p->is_html && (is_last || sx_text_until(line, '=') != line.end)))
		count_stray(&r->block->broken, r->block->lines);
	else if (!is_preamble && !p->is_html)
		count_stray(&r->block->foreign, r->block->lines);
	return NULL;
}

static int by_time(const void *left, const void *right)
{
	const struct sx_text_record *a = *(void *const *)left, *b = *(void *const *)right;

	return SX_CMP(a->ts, b->ts) ?: SX_CMP(a, b);
}

static struct sx_error *sort(struct run *r)
{
	struct sx_buf *records = &r->parser->records, *sorted = &r->parser->scratch, old = *records;
	SX_AUTO(sx_vec_fini) SX_VEC(const struct sx_text_record *) order = {};

	for (size_t at = 0; at < records->size; at += order.items[order.count - 1]->size)
		SX_NEED(sx_vec_push(&order, (const void *)(records->data + at)));
	sx_vec_sort(&order, by_time);
	sorted->size = 0;
	sx_vec_each(record, &order) {
		sx_buf_put(sorted, *record, (*record)->size);
		r->block->last_ts = (*record)->ts;
	}
	*records = *sorted;
	*sorted = old;
	return NULL;
}

/* Move to the first event that starts before @limit. False: there is none. */
static bool find_start(struct sx_text *text, const uint8_t *limit)
{
	struct sx_text rest = { memchr(text->at - 1, '\n', limit - text->at + 1), text->end }, line;
	struct sx_text_head head;

	if (!rest.at)
		return false;
	for (text->at = ++rest.at; text->at < limit && sx_text_next_line(&rest, &line);
	     *text = rest)
		if (sx_text_parse_head(line, &head))
			return true;
	return false;
}

/* Whether the held event, whose line has no end, lacks part of its name or of its fields. */
static bool is_cut(const struct run *r)
{
	uint8_t slots[MAX_SLOTS];
	struct sx_text_values values = { r->head.rest.at, slots };
	const struct sx_text_event *event = r->event;
	const struct sx_text text = r->head.rest;

	if (!strcmp(event->name, "ftrace:bprint"))
		return sx_text_until(text, ':') == text.end;
	for (size_t i = 0; i < event->form_count; i++)
		if (sx_text_match(&event->forms[i], &(struct sx_text){ text.at, text.end },
				  &values))
			return false;
	if (!event->form_count)
		return false;

	/* Text that does not even start like the usual form is some other kernel's. */
	const struct sx_text_step *first = event->forms[0].steps;

	return !memcmp(text.at, first->literal,
		       SX_MIN(first->literal_size, (size_t)(text.end - text.at)));
}

struct sx_error *sx_text_parse(struct sx_text_parser *p, struct sx_span input,
			       struct sx_text_block *block, bool is_first)
{
	struct sx_text text = { input.data + block->begin, input.data + input.size }, line;
	const uint8_t *limit = input.data + block->end;
	struct run r = { p, block, input.data, .last_tid = -1 };
	struct sx_text_head head;

	p->records.size = 0;
	block->last_cpu = -1;
	if (!is_first && !find_start(&text, limit))
		return NULL;
	block->begin = text.at - input.data;
	if (block->overwritten)
		SX_TRY(add_loss(&r, -1, block->overwritten));
	for (; sx_text_next_line(&text, &line); block->lines++) {
		if (SX_UNLIKELY(!sx_text_parse_head(line, &head)))
			SX_TRY(add_other(&r, line, text.at == text.end && text.end[-1] != '\n'));
		else if (SX_LIKELY(line.at < limit))
			SX_TRY(hold(&r, &head));
		else
			break;
		block->end = text.at - input.data;
	}
	if (r.event && r.head.rest.end == text.end && is_cut(&r)) {
		count_stray(&block->broken, r.line_index);
		r.event = NULL;
	}
	SX_TRY(release(&r));
	SX_NEED(!p->records.failed);
	if (r.is_unsorted)
		SX_TRY(sort(&r));
	SX_NEED(!p->records.failed);
	if (p->records.size)
		block->first_ts = ((const struct sx_text_record *)p->records.data)->ts;
	return NULL;
}

void sx_text_parser_fini(struct sx_text_parser *p)
{
	struct sx_buf *buffers[] = { &p->records,   &p->scratch, &p->joined,
				     &p->addresses, &p->frames,	 &p->strings };

	for (size_t i = 0; i < SX_COUNT(buffers); i++)
		sx_buf_fini(buffers[i]);
	sx_vec_fini(&p->shapes);
	sx_vec_fini(&p->sightings);
	sx_vec_fini(&p->events);
	sx_pool_fini(&p->signatures);
	sx_pool_fini(&p->tokens);
	sx_map_fini(&p->threads);
	sx_arena_fini(&p->arena);
}
