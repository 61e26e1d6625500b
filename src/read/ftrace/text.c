/*
 * The reader of text: the kernel's, trace-cmd's, Android's and perf's. Classes must be known when a
 * trace opens, so the whole text is parsed then, in blocks on all cores. Each thread spools its
 * records, and the cursors only point at them.
 */
#include "read/ftrace/text.h"

#include "base/workers.h"
#include "model/trace.h"

enum { BLOCK_SIZE = 1 << 20, MAX_WORKERS = 16 };

struct worker {
	struct sx_text_parser parser;
	struct sx_spool spool;
	struct sx_file records;
};

/* Blocks that follow each other in time make a stream; a text in time order has just one. */
struct run {
	SX_VEC(const struct sx_text_block *) blocks;
};

struct text {
	struct sx_source *source;
	struct worker workers[MAX_WORKERS];
	SX_VEC(struct sx_text_block) blocks;
	SX_VEC(struct run) runs;
};

struct cursor {
	const struct text *text;
	const struct run *run;
	size_t first, next; /* blocks: the first that is not given back, and the first not begun */
	struct sx_span records;
};

static struct sx_span bytes_of(const struct sx_file *file)
{
	return (struct sx_span){ file->data, file->size };
}

static bool text_probe(const struct sx_input *input)
{
	return input->file && sx_text_is_trace(bytes_of(input->file));
}

static struct sx_error *parse_block(void *context, size_t index, unsigned number)
{
	struct text *text = context;
	struct sx_source *source = text->source;
	struct worker *worker = &text->workers[number];
	struct sx_text_block block = text->blocks.items[index];

	if (sx_trace_is_stopped(source->trace))
		return sx_error_new(SX_ERR_STOPPED, "interrupted");
	SX_TRY(sx_text_parse(&worker->parser, bytes_of(&source->file), &block, !index));
	block.parser = number;
	block.offset = worker->spool.size;
	block.size = worker->parser.records.size;
	sx_file_drop_around(&source->file, text->blocks.items[index].begin, block.end);
	text->blocks.items[index] = block;
	return sx_spool_write(&worker->spool, worker->parser.records.data, block.size);
}

static struct sx_error *parse_blocks(struct text *text, size_t start, uint64_t overwritten)
{
	struct sx_source *source = text->source;

	for (size_t at = start; at < source->file.size; at += BLOCK_SIZE)
		SX_NEED(sx_vec_push(
			&text->blocks,
			(struct sx_text_block){ at, SX_MIN(at + BLOCK_SIZE, source->file.size),
						at == start ? overwritten : 0 }));
	for (size_t i = 0; i < MAX_WORKERS; i++)
		text->workers[i].parser.is_html = sx_text_is_html(bytes_of(&source->file));
	SX_TRY(sx_workers_run(SX_MIN(source->trace->jobs, MAX_WORKERS), text->blocks.count,
			      parse_block, text));
	for (struct worker *w = text->workers; w < text->workers + MAX_WORKERS; w++) {
		SX_TRY(sx_spool_map(&w->spool, source->path, &w->records));
		sx_spool_fini(&w->spool);
		sx_buf_fini(&w->parser.records);
	}
	return NULL;
}

struct sighted_shape {
	struct sx_text_shape *shape;
	struct sx_span signature;
	struct sx_text_shape *leader; /* the first in the text with this signature */
};

static int by_first_event(const void *left, const void *right)
{
	const struct sighted_shape *a = left, *b = right;

	return SX_CMP(a->shape->first, b->shape->first);
}

static void merge_shape(struct sx_text_shape *into, const struct sx_text_shape *from)
{
	into->count += from->count;
	into->has_flags |= from->has_flags;
	into->has_chain |= from->has_chain;
	for (size_t i = 0; i < into->field_count; i++)
		into->fields[i].readings &= from->fields[i].readings;
}

/* Classes come in the order of their first events, so the number of threads makes no difference. */
static struct sx_error *add_classes(struct text *text)
{
	SX_AUTO(sx_vec_fini) SX_VEC(struct sighted_shape) all = {};
	SX_AUTO(sx_vec_fini) SX_VEC(struct sx_text_shape *) leaders = {};
	SX_AUTO(sx_pool_fini) struct sx_pool signatures = {};

	for (struct worker *w = text->workers; w < text->workers + MAX_WORKERS; w++)
		for (size_t i = 0; i < w->parser.shapes.count; i++)
			SX_NEED(sx_vec_push(&all, (struct sighted_shape){
							  &w->parser.shapes.items[i],
							  w->parser.signatures.strings.items[i] }));
	sx_vec_sort(&all, by_first_event);
	sx_vec_each(one, &all) {
		int32_t id = sx_pool_add(&signatures, one->signature);

		SX_NEED(id >= 0);
		if ((size_t)id == leaders.count)
			SX_NEED(sx_vec_push(&leaders, one->shape));
		else
			merge_shape(leaders.items[id], one->shape);
		one->leader = leaders.items[id];
	}
	sx_vec_each(leader, &leaders)
		SX_TRY(sx_text_add_class(text->source, *leader));
	sx_vec_each(one, &all)
		one->shape->cls = one->leader->cls;
	return NULL;
}

static int by_place(const void *left, const void *right)
{
	const struct sx_text_sighting *a = left, *b = right;

	return SX_CMP(a->comm.data, b->comm.data);
}

static struct sx_error *add_threads(struct text *text)
{
	SX_AUTO(sx_vec_fini) SX_VEC(struct sx_text_sighting) all = {};
	struct sx_source *source = text->source;
	size_t mark = 0;

	for (struct worker *w = text->workers; w < text->workers + MAX_WORKERS; w++)
		sx_vec_each(sighting, &w->parser.sightings)
			SX_NEED(sx_vec_push(&all, *sighting));
	sx_vec_sort(&all, by_place);
	sx_vec_each(sighting, &all) {
		struct sx_task_change hint = SX_TASK_CHANGE(SX_TASK_HINT, SX_ALWAYS, sighting->tid);

		hint.pid = sighting->pid;
		hint.name = sighting->comm.size ? sighting->comm : (struct sx_span){};
		SX_TRY(sx_tasks_note(&source->tasks, hint));
		sx_file_release(&source->file, &mark, sighting->comm.data - source->file.data);
	}
	return NULL;
}

static struct sx_error *add_to_run(struct text *text, const struct sx_text_block *block)
{
	struct sx_source *source = text->source;
	size_t index = 0;

	for (; index < text->runs.count; index++) {
		const struct run *run = &text->runs.items[index];

		if (run->blocks.items[run->blocks.count - 1]->last_ts <= block->first_ts)
			break;
	}
	if (index == text->runs.count) {
		SX_NEED(sx_vec_add(&text->runs));
		SX_TRY(sx_source_add_stream(source, NULL, -1, 0));
	}
	SX_NEED(sx_vec_push(&text->runs.items[index].blocks, block));
	source->streams.items[index].weight += block->size;
	source->streams.items[index].lost_events += block->lost;
	source->streams.items[index].gaps += block->gaps;
	source->cpu_count = SX_MAX(source->cpu_count, (unsigned)(block->last_cpu + 1));
	return NULL;
}

static void add_strays(struct sx_text_strays *sum, struct sx_text_strays strays, uint64_t lines)
{
	sum->first = sum->count ? sum->first : lines + strays.first;
	sum->count += strays.count;
}

static struct sx_error *add_streams(struct text *text, size_t start)
{
	struct sx_source *source = text->source;
	struct sx_text above = { source->file.data, source->file.data + start }, line;
	struct sx_text_block sum = {};

	while (sx_text_next_line(&above, &line))
		sum.lines += above.at[-1] == '\n';
	sx_vec_each(block, &text->blocks) {
		if (block->size)
			SX_TRY(add_to_run(text, block));
		add_strays(&sum.broken, block->broken, sum.lines);
		add_strays(&sum.foreign, block->foreign, sum.lines);
		sum.lines += block->lines;
	}
	sx_text_note_strays(source, &sum, 1);
	return NULL;
}

/* Replace the start of a pipe with all of it. */
static struct sx_error *spool_pipe(struct sx_source *source, int live_fd)
{
	SX_AUTO(sx_closep) int fd = live_fd;
	struct sx_file whole;

	SX_TRY(sx_file_open_fd(fd, source->path, bytes_of(&source->file), &whole));
	sx_file_close(&source->file);
	source->file = whole;
	source->is_live = false;
	return NULL;
}

static struct sx_error *text_open(struct sx_source *source, const struct sx_input *input)
{
	if (source->is_live && sx_text_is_packed(bytes_of(&source->file)))
		SX_TRY(spool_pipe(source, input->live_fd));
	if (source->is_live)
		return sx_text_open_live(source, input);

	struct text *text = SX_NEED(sx_arena_new(&source->arena, struct text, 1));
	const struct sx_file *file = &source->file;
	uint64_t overwritten;

	text->source = source;
	source->state = text;
	source->is_counted = true;
	SX_TRY(sx_text_unpack_atrace(source));

	size_t start = sx_text_find_start(bytes_of(file));

	SX_TRY(sx_text_read_preamble(
		source, (struct sx_span){ file->data + start, file->size - start }, &overwritten));
	SX_TRY(parse_blocks(text, start, overwritten));
	if (file->size && file->data[file->size - 1] != '\n' && !sx_text_is_html(bytes_of(file)))
		sx_source_note(source, SX_NOTE_REMARK,
			       "the last line has no end, so it may be cut short");
	return add_classes(text) ?: add_threads(text) ?: add_streams(text, start);
}

static struct sx_error *text_seek(struct sx_source *source, size_t stream, int64_t from, void **out)
{
	const struct text *text = source->state;
	const struct run *run = &text->runs.items[stream];
	struct cursor *c = SX_NEED(malloc(sizeof(*c)));
	size_t low = 0;

	for (size_t count = run->blocks.count; count > 1; count -= count / 2)
		low += run->blocks.items[low + count / 2]->first_ts < from ? count / 2 : 0;
	*c = (struct cursor){ text, run, low, low };
	*out = c;
	return NULL;
}

static void give_back(struct cursor *c, size_t end)
{
	for (; c->first < end; c->first++) {
		const struct sx_text_block *block = c->run->blocks.items[c->first];

		sx_file_drop_around(&c->text->source->file, block->begin, block->end);
		sx_file_drop_around(&c->text->workers[block->parser].records, block->offset,
				    block->offset + block->size);
	}
}

static struct sx_error *text_fill(void *cursor, struct sx_batch *batch)
{
	enum { BLOCKS_IN_USE = 3 }; /* by batches that are still on their way out */
	struct cursor *c = cursor;
	const struct text *text = c->text;

	if (!c->records.size && c->next == c->run->blocks.count)
		return NULL;
	if (!c->records.size) {
		const struct sx_text_block *block = c->run->blocks.items[c->next++];

		c->records =
			(struct sx_span){ text->workers[block->parser].records.data + block->offset,
					  block->size };
		give_back(c, c->next - SX_MIN(c->next, BLOCKS_IN_USE));
	}
	return sx_text_emit(text->source,
			    &text->workers[c->run->blocks.items[c->next - 1]->parser].parser,
			    text->source->file.data, &c->records, batch);
}

static void text_stop(void *cursor)
{
	give_back(cursor, ((struct cursor *)cursor)->next);
	free(cursor);
}

static void text_sweep(const struct sx_source *source)
{
	const struct text *text = source->state;

	for (const struct worker *w = text->workers; w < text->workers + MAX_WORKERS; w++)
		sx_file_drop_around(&w->records, 0, SIZE_MAX);
}

static void text_close(struct sx_source *source)
{
	struct text *text = source->state;

	if (!text)
		return;
	for (struct worker *w = text->workers; w < text->workers + MAX_WORKERS; w++) {
		sx_text_parser_fini(&w->parser);
		sx_spool_fini(&w->spool);
		sx_file_close(&w->records);
	}
	sx_vec_each(run, &text->runs)
		sx_vec_fini(&run->blocks);
	sx_vec_fini(&text->runs);
	sx_vec_fini(&text->blocks);
}

const struct sx_reader sx_trace_text_reader = {
	.name = "ftrace-text",
	.is_text = true,
	.can_be_live = true,
	.probe = text_probe,
	.open = text_open,
	.seek = text_seek,
	.fill = text_fill,
	.stop = text_stop,
	.sweep = text_sweep,
	.close = text_close,
};
