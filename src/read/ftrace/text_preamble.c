/* What surrounds the events of a text: its header, a page around it, and lines that are no events.
 */
#include <inttypes.h>
#include <stdio.h>
#include <strings.h>

#include "base/unpack.h"
#include "read/ftrace/text.h"

enum { MAX_PREAMBLE = 256 << 10, MAX_BANNER = 256 };

static struct sx_text start_of(struct sx_span input, size_t size)
{
	struct sx_text text = { input.data, input.data + SX_MIN(input.size, size) };

	sx_text_take(&text, "\xef\xbb\xbf");
	return text;
}

bool sx_text_is_html(struct sx_span input)
{
	struct sx_text text = start_of(input, MAX_BANNER);

	while (text.at < text.end && *text.at <= ' ')
		text.at++;
	return text.end - text.at > 9 && (!strncasecmp((const char *)text.at, "<!doctype", 9) ||
					  !strncasecmp((const char *)text.at, "<html", 5));
}

size_t sx_text_find_start(struct sx_span input)
{
	struct sx_text text = start_of(input, SIZE_MAX);
	const uint8_t *header = sx_text_is_html(input) ? sx_text_find(text, "\n# tracer:") : NULL;

	return (header ? header + 1 : text.at) - input.data;
}

/* `atrace -z` writes a zlib stream after this line. NULL: it is not there. */
static const uint8_t *find_packed(struct sx_span input)
{
	const uint8_t *at = sx_text_find(start_of(input, MAX_BANNER), "TRACE:\nx\x9c");

	return at ? at + strlen("TRACE:\n") : NULL;
}

bool sx_text_is_packed(struct sx_span input)
{
	return find_packed(input);
}

bool sx_text_is_trace(struct sx_span input)
{
	size_t start = sx_text_find_start(input);
	struct sx_text text = start_of((struct sx_span){ input.data + start, input.size - start },
				       MAX_PREAMBLE),
		       line;
	struct sx_text_head head;

	if (find_packed(input))
		return true;
	if (memchr(text.at, '\0', SX_MIN(text.end - text.at, MAX_BANNER)))
		return false;
	while (sx_text_next_line(&text, &line))
		if (sx_text_starts(line, "# tracer: ") || sx_text_parse_head(line, &head))
			return true;
	return false;
}

struct sx_error *sx_text_unpack_atrace(struct sx_source *source)
{
	struct sx_file *file = &source->file;
	struct sx_text packed = { find_packed((struct sx_span){ file->data, file->size }),
				  file->data + file->size };
	SX_AUTO(sx_spool_fini) struct sx_spool spool = {};
	SX_AUTO(sx_unpacker_closep) struct sx_unpacker *unpacker = NULL;

	if (!packed.at)
		return NULL;
	SX_TRY(sx_unpacker_open_spool(SX_PACKING_ZLIB, &spool, &unpacker));

	SX_AUTO(sx_error_freep)
	struct sx_error *error = sx_unpacker_feed(unpacker, sx_text_span(packed));

	if (error && (sx_error_code(error) != SX_ERR_FORMAT || !spool.size))
		return SX_MOVE(error);
	if (error || !sx_unpacker_is_whole(unpacker))
		sx_source_note(source, SX_NOTE_DAMAGE,
			       "atrace's compressed text is cut short or corrupt after %" PRIu64
			       " unpacked bytes",
			       spool.size);
	sx_file_close(file);
	return sx_spool_map(&spool, source->path, file);
}

/* If @line holds @label, leave what follows it in *@out. */
static bool after(struct sx_text line, const char *label, struct sx_text *out)
{
	*out = (struct sx_text){ sx_text_find(line, label), line.end };
	return out->at && sx_text_take(out, label);
}

static struct sx_error *read_comment(struct sx_source *source, struct sx_text line, uint64_t *lost)
{
	const struct {
		const char *label, **value;
	} facts[] = {
		{ "# hostname : ", &source->hostname },
		{ "# arch : ", &source->machine },
		{ "# os release : ", &source->kernel_release },
		{ "latency trace v1.1.5 on ", &source->kernel_release },
	};
	uint64_t kept, written, cpus;
	struct sx_text rest;

	for (size_t i = 0; i < SX_COUNT(facts); i++)
		if (after(line, facts[i].label, &rest))
			*facts[i].value =
				SX_NEED(sx_arena_copy(&source->arena, rest.at, rest.end - rest.at));
	if ((after(line, "entries-written: ", &rest) || after(line, " us, #", &rest)) &&
	    sx_text_take_decimal(&rest, &kept) && sx_text_take(&rest, "/") &&
	    sx_text_take_decimal(&rest, &written) && written > kept)
		*lost = written - kept;
	if ((after(line, "#P:", &rest) || after(line, "cpus=", &rest) ||
	     after(line, "# nrcpus online : ", &rest)) &&
	    sx_text_take_decimal(&rest, &cpus) && cpus <= SX_MAX_CPUS)
		source->cpu_count = cpus;
	return NULL;
}

struct sx_error *sx_text_read_preamble(struct sx_source *source, struct sx_span input,
				       uint64_t *lost)
{
	struct sx_text text = start_of(input, MAX_PREAMBLE), line;
	struct sx_text_head head = {};
	bool has_events = false, is_untimed = false;

	*lost = 0;
	while (!has_events && sx_text_next_line(&text, &line)) {
		has_events = sx_text_parse_head(line, &head);
		is_untimed |= !sx_text_starts(line, "#") && sx_text_find(line, "() {");
		if (!has_events)
			SX_TRY(read_comment(source, line, lost));
	}
	if (is_untimed && !has_events)
		return sx_error_advise(
			sx_error_new(SX_ERR_FORMAT, "this function graph has no times"),
			"set the trace options funcgraph-abstime and funcgraph-proc");
	source->domain = "kernel";
	source->tracer = has_events && head.is_perf ? SX_TRACER_PERF : SX_TRACER_FTRACE;
	source->format = source->tracer == SX_TRACER_PERF ? "perf-script" : source->format;
	/* Task states get today's numbers, which an old release would make look like others. */
	if (source->kernel_release && sx_source_kernel(source) < SX_KERNEL(4, 14))
		source->kernel_release = NULL;
	return sx_text_add_resolver(source);
}

static void note(struct sx_source *source, enum sx_note_kind kind, struct sx_text_strays strays,
		 uint64_t first_line, const char *what)
{
	char more[48] = "";

	if (strays.count > 1)
		snprintf(more, sizeof(more), ", and so are %" PRIu64 " later lines",
			 strays.count - 1);
	if (strays.count)
		sx_source_note(source, kind, "line %" PRIu64 " is %s%s", first_line + strays.first,
			       what, more);
}

void sx_text_note_strays(struct sx_source *source, const struct sx_text_block *block,
			 uint64_t first_line)
{
	note(source, SX_NOTE_DAMAGE, block->broken, first_line,
	     "an event that is cut short, garbled or over 64 KiB");
	note(source, SX_NOTE_REMARK, block->foreign, first_line, "no event, and is skipped");
}
