/* Text from a pipe, parsed as it arrives. */
#include <errno.h>
#include <poll.h>

#include "model/trace.h"
#include "read/ftrace/text.h"

enum {
	READ_SIZE = 1 << 16,
	MAX_HELD = 16 << 20,
	/* An event may go on over further lines, so the last one waits this long for them. */
	PATIENCE_MS = 20,
	STOP_CHECK_MS = 200,
};

struct live {
	struct sx_source *source;
	int fd;
	bool is_started, has_ended;
	struct sx_buf input; /* what has arrived and is not parsed */
	struct sx_text_parser parser;
	struct sx_span records; /* parsed and not handed out */
	uint64_t lines, overwritten;
};

static struct sx_span input_of(const struct live *live)
{
	return (struct sx_span){ (const uint8_t *)live->input.data, live->input.size };
}

/* Wait for more input. *@is_idle: none came. */
static struct sx_error *receive(struct live *live, int timeout_ms, bool *is_idle)
{
	char *room = SX_NEED(sx_buf_room(&live->input, READ_SIZE));
	int ready = poll(&(struct pollfd){ live->fd, POLLIN }, 1, timeout_ms);
	ssize_t size = ready > 0 ? read(live->fd, room, READ_SIZE) : -1;

	if (ready && size < 0 && errno != EINTR && errno != EAGAIN)
		return sx_error_errno("cannot read %s", live->source->path);
	live->input.size += SX_MAX(size, 0);
	live->has_ended = !size;
	*is_idle = size <= 0;
	return NULL;
}

/* The size of the whole lines; if @holds_last, of those before the last event. */
static size_t ready_size(struct sx_span input, bool holds_last)
{
	const uint8_t *end = memrchr(input.data, '\n', input.size);
	struct sx_text_head head;

	while (end && holds_last) {
		const uint8_t *before = memrchr(input.data, '\n', end - input.data);
		struct sx_text text = { before ? before + 1 : input.data, end + 1 }, line;

		sx_text_next_line(&text, &line);
		holds_last = !sx_text_parse_head(line, &head);
		end = before;
	}
	return end ? end + 1 - input.data : 0;
}

static struct sx_error *parse(struct live *live, size_t size)
{
	struct sx_text_parser *parser = &live->parser;
	struct sx_text_block block = { .end = size, .overwritten = live->overwritten };

	SX_TRY(sx_text_parse(parser, (struct sx_span){ input_of(live).data, size }, &block, true));
	sx_vec_each(shape, &parser->shapes)
		if (!sx_text_class_fits(shape))
			SX_TRY(sx_text_add_class(live->source, shape));
	sx_text_note_strays(live->source, &block, live->lines + 1);
	live->lines += block.lines;
	/* What was overwritten before the text waits for the first event, whose time it takes. */
	if (parser->shapes.count)
		live->overwritten = 0;
	else if (block.gaps == 1 && live->overwritten)
		parser->records.size = 0;
	live->records =
		(struct sx_span){ (const uint8_t *)parser->records.data, parser->records.size };
	live->input.size -= size;
	memmove(live->input.data, live->input.data + size, live->input.size);
	return NULL;
}

static struct sx_error *await_records(struct live *live)
{
	while (!live->records.size && !live->has_ended) {
		bool is_idle, is_stopped = sx_trace_is_stopped(live->source->trace);
		bool has_lines = memchr(live->input.data, '\n', live->input.size);

		SX_TRY(receive(live, has_lines || is_stopped ? PATIENCE_MS : STOP_CHECK_MS,
			       &is_idle));

		bool takes_all = live->has_ended || live->input.size > MAX_HELD;
		size_t size = takes_all ? live->input.size :
					  ready_size(input_of(live), !is_idle && !is_stopped);

		live->has_ended |= is_stopped;
		if (size)
			SX_TRY(parse(live, size));
	}
	return NULL;
}

static struct sx_error *live_fill(void *cursor, struct sx_batch *batch)
{
	struct live *live = cursor;
	size_t size = 0;

	SX_TRY(await_records(live));
	for (size_t n = 0; n < SX_BATCH_EVENTS && size < live->records.size; n++)
		size += ((const struct sx_text_record *)(live->records.data + size))->size;
	if (!size)
		return NULL;

	struct sx_span copy = { SX_NEED(sx_arena_copy(&batch->arena, live->records.data, size)),
				size };

	live->records = (struct sx_span){ live->records.data + size, live->records.size - size };
	batch->may_block = !live->records.size;
	return sx_text_emit(live->source, &live->parser, NULL, &copy, batch);
}

static struct sx_error *live_seek(struct sx_source *source, size_t stream, int64_t from, void **out)
{
	struct live *live = source->state;

	if (live->is_started)
		return sx_error_new(SX_ERR_USAGE, "%s: a live input can be read only once",
				    source->path);
	live->is_started = true;
	*out = live;
	return NULL;
}

static void live_stop(void *cursor)
{
	sx_buf_fini(&((struct live *)cursor)->input);
}

static void live_close(struct sx_source *source)
{
	struct live *live = source->state;

	close(live->fd);
	sx_buf_fini(&live->input);
	sx_text_parser_fini(&live->parser);
}

static const struct sx_reader live_reader = {
	.seek = live_seek,
	.fill = live_fill,
	.stop = live_stop,
	.close = live_close,
};

struct sx_error *sx_text_open_live(struct sx_source *source, const struct sx_input *input)
{
	struct live *live = sx_arena_new(&source->arena, struct live, 1);
	struct sx_span head = { source->file.data, source->file.size };
	size_t start = sx_text_find_start(head);

	if (!live) {
		close(input->live_fd);
		return sx_error_nomem();
	}
	*live = (struct live){ source, input->live_fd, .parser = { sx_text_is_html(head), true } };
	source->state = live;
	source->reader = &live_reader;
	head = (struct sx_span){ head.data + start, head.size - start };
	sx_buf_span(&live->input, head);
	SX_NEED(!live->input.failed);
	SX_TRY(sx_text_read_preamble(source, head, &live->overwritten));
	return sx_source_add_stream(source, NULL, -1, 0);
}
