/* The wrappings of a fatal error's dump: zlib, base64, and a console's log around that. */
#include <ctype.h>
#include <inttypes.h>
#include <resolv.h>

#include "base/unpack.h"
#include "read/rtems/rtems.h"

#define BEGIN "*** BEGIN OF RECORDS BASE64"
#define END "*** END OF RECORDS"

enum {
	PIECE = 4096, /* of base64 at a time */
	/* How much of a zlib stream surely holds its first bytes, whatever its code tables. */
	ZLIB_START = 600,
	MIN_WIDTH = 32, /* of a first line; shorter runs are words */
	BARE_LINES = 100, /* that may stand above base64 which has no marker */
};

static bool is_zlib(struct sx_span input)
{
	return input.size >= 2 && (input.data[0] & 0x8f) == 8 &&
	       !((input.data[0] << 8 | input.data[1]) % 31);
}

static struct sx_error *check_start(void *is_stream, struct sx_span bytes)
{
	*(bool *)is_stream = sx_rtems_is_stream(bytes);
	return sx_error_new(SX_ERR_STOPPED, "seen enough");
}

bool sx_rtems_is_packed(struct sx_span input)
{
	SX_AUTO(sx_unpacker_closep) struct sx_unpacker *unpacker = NULL;
	bool is_stream = false;

	input.size = SX_MIN(input.size, ZLIB_START);
	if (is_zlib(input))
		sx_error_free(
			sx_unpacker_open(SX_PACKING_ZLIB, check_start, &is_stream, &unpacker) ?:
				sx_unpacker_feed(unpacker, input));
	return is_stream;
}

static bool is_base64(uint8_t c)
{
	return (c < 128 && isalnum(c)) || c == '+' || c == '/' || c == '=';
}

/* The longest run of base64 in a line, or of equal ones the last: a logger may add a prefix. */
static struct sx_span find_run(struct sx_span line)
{
	struct sx_span best = { line.data };

	for (size_t at = 0, start = 0; at <= line.size; at++) {
		if (at < line.size && is_base64(line.data[at]))
			continue;
		if (at - start >= best.size)
			best = (struct sx_span){ line.data + start, at - start };
		start = at + 1;
	}
	return best;
}

/* What @line holds if it is a word of base64 after a prefix of about @indent bytes; else nothing.
 */
static struct sx_span find_word(struct sx_span line, size_t indent)
{
	enum { LEEWAY = 2 };
	size_t start;

	while (line.size && line.data[line.size - 1] <= ' ')
		line.size--;
	for (start = line.size; start && is_base64(line.data[start - 1]);)
		start--;

	bool is_placed = start <= indent + LEEWAY && indent <= start + LEEWAY &&
			 (!start || line.data[start - 1] == ' ' || start == indent);

	return (struct sx_span){ line.data + start, is_placed ? line.size - start : 0 };
}

/* Decode whole groups of at most PIECE characters into @bytes. Negative: it is not base64. */
static int decode(struct sx_span text, uint8_t *bytes)
{
	char piece[PIECE + 1];

	memcpy(piece, text.data, text.size);
	piece[text.size] = '\0';
	return b64_pton(piece, bytes, PIECE);
}

static const uint8_t *find_marker(const struct sx_file *file, size_t from)
{
	for (size_t mark = from; from < file->size; from += SX_RELEASE_STEP) {
		const uint8_t *at =
			memmem(file->data + from,
			       SX_MIN(file->size - from, SX_RELEASE_STEP + strlen(BEGIN)), BEGIN,
			       strlen(BEGIN));

		if (at)
			return at;
		if (file->size > SX_RELEASE_STEP)
			sx_file_release(file, &mark, from);
	}
	return NULL;
}

/* Whether the lines of @text start with a stream in base64. */
static bool starts_dump(struct sx_span text)
{
	uint8_t characters[PIECE], bytes[PIECE];
	size_t count = 0;

	for (struct sx_span line; count < ZLIB_START * 4 / 3 && sx_next_line(&text, &line);) {
		struct sx_span run =
			find_run((struct sx_span){ line.data, SX_MIN(line.size, PIECE) });

		if (!count && run.size < MIN_WIDTH)
			return false;
		run.size = SX_MIN(run.size, PIECE - count);
		memcpy(characters + count, run.data, run.size);
		count += run.size;
		if (memchr(run.data, '=', run.size))
			break;
	}

	int size = decode((struct sx_span){ characters, count / 4 * 4 }, bytes);
	struct sx_span start = { bytes, SX_MAX(size, 0) };

	return sx_rtems_is_stream(start) || sx_rtems_is_packed(start);
}

/* Where base64 with no marker starts, or NULL. */
static const uint8_t *find_bare(const struct sx_file *file)
{
	struct sx_span text = { file->data, SX_MIN(file->size, SX_RELEASE_STEP) }, line;

	for (int i = 0; i < BARE_LINES && text.size; i++, sx_next_line(&text, &line))
		if (starts_dump(text))
			return text.data;
	return NULL;
}

bool sx_rtems_is_log(const struct sx_file *file)
{
	return find_bare(file) || find_marker(file, 0);
}

struct decoder {
	struct sx_source *source;
	struct sx_spool stream;
	struct sx_unpacker *unpacker;
	uint8_t characters[PIECE];
	size_t count; /* of characters that wait for more */
	bool is_started;
	uint64_t line; /* its number */
};

static void decoder_fini(struct decoder *d)
{
	sx_unpacker_closep(&d->unpacker);
	sx_spool_fini(&d->stream);
}

static struct sx_error *take_bytes(struct decoder *d, struct sx_span bytes)
{
	if (!d->is_started && is_zlib(bytes))
		SX_TRY(sx_unpacker_open_spool(SX_PACKING_ZLIB, &d->stream, &d->unpacker));
	d->is_started |= bytes.size > 0;
	return d->unpacker ? sx_unpacker_feed(d->unpacker, bytes) :
			     sx_spool_write(&d->stream, bytes.data, bytes.size);
}

static struct sx_error *garbled(uint64_t line)
{
	return sx_error_new(SX_ERR_FORMAT, "the base64 in line %" PRIu64 " is garbled", line);
}

static struct sx_error *take_run(struct decoder *d, struct sx_span run, uint64_t line)
{
	for (size_t at = 0, size; at < run.size; at += size) {
		uint8_t bytes[PIECE];

		size = SX_MIN(run.size - at, PIECE - d->count);
		memcpy(d->characters + d->count, run.data + at, size);
		d->count += size;

		size_t whole = d->count / 4 * 4;
		int made = decode((struct sx_span){ d->characters, whole }, bytes);

		if (made < 0)
			return garbled(line);
		d->count -= whole;
		memmove(d->characters, d->characters + whole, d->count);
		SX_TRY(sx_error_wrap(take_bytes(d, (struct sx_span){ bytes, made }),
				     "line %" PRIu64, line));
	}
	return NULL;
}

static bool holds(struct sx_span line, const char *text)
{
	return memmem(line.data, line.size, text, strlen(text));
}

/* Of two short words, which is more likely the end of the dump than other output. */
static bool is_better_end(struct sx_span word, struct sx_span other)
{
	if (!word.size || (other.size && other.data[other.size - 1] == '='))
		return false;
	return word.data[word.size - 1] == '=' || word.size > other.size;
}

/*
 * All lines of a dump but the last have one width. A much shorter one among them is other output;
 * a slightly shorter one has lost characters, after which nothing can be trusted.
 */
static struct sx_error *take_lines(struct decoder *d, struct sx_span text, bool is_marked)
{
	const struct sx_file *file = &d->source->file;
	struct sx_span line, last = {};
	uint64_t last_line = 0;
	size_t width = 0, indent = 0, mark = 0;
	bool has_end = false;

	for (; sx_next_line(&text, &line) && !(has_end = holds(line, END)) && !holds(line, BEGIN);
	     d->line++) {
		struct sx_span run = find_run(line), word = find_word(line, indent);

		sx_file_release(file, &mark, line.data - file->data);
		width = width ?: (run.size >= MIN_WIDTH ? run.size : 0);
		if (!width)
			continue;
		if (run.size == width && 2 * last.size >= width)
			return garbled(last_line);
		if (run.size == width) {
			last.size = 0;
			indent = run.data - line.data;
			SX_TRY(take_run(d, run, d->line));
		} else if (run.size > width || (2 * run.size >= width && word.size != run.size)) {
			return garbled(d->line);
		} else if (is_better_end(word, last)) {
			last = word;
			last_line = d->line;
		}
	}
	SX_TRY(take_run(d, last, last_line));
	if (is_marked && !has_end)
		return sx_error_new(SX_ERR_TRUNCATED,
				    "the dump stops in line %" PRIu64 ", with no end marker",
				    d->line - 1);
	return d->count ? garbled(last_line ?: d->line - 1) : NULL;
}

static struct sx_error *take_log(struct decoder *d)
{
	const struct sx_file *file = &d->source->file;
	const uint8_t *marker = find_marker(file, 0), *start = marker ?: find_bare(file);
	struct sx_span above = { file->data, start - file->data }, line;
	struct sx_span text = { start, file->size - above.size };

	for (d->line = 1; sx_next_line(&above, &line);)
		d->line += above.data[-1] == '\n';
	if (marker) {
		sx_next_line(&text, &line);
		d->line++;
	}
	if (marker && find_marker(file, text.data - file->data))
		sx_source_note(d->source, SX_NOTE_REMARK,
			       "the log has several dumps; only the first, at line %" PRIu64
			       ", is read",
			       d->line - 1);
	return take_lines(d, text, marker);
}

struct sx_error *sx_rtems_unwrap(struct sx_source *source)
{
	SX_AUTO(decoder_fini) struct decoder d = { source };
	struct sx_span input = { source->file.data, source->file.size };
	SX_AUTO(sx_error_freep)
	struct sx_error *error = sx_rtems_is_packed(input) ? take_bytes(&d, input) : take_log(&d);

	if (!error && d.unpacker && !sx_unpacker_is_whole(d.unpacker))
		error = sx_error_new(SX_ERR_TRUNCATED, "the compressed dump is cut short");
	if (error && (!d.stream.size || (sx_error_code(error) != SX_ERR_FORMAT &&
					 sx_error_code(error) != SX_ERR_TRUNCATED)))
		return SX_MOVE(error);
	if (error)
		sx_source_note(source, SX_NOTE_DAMAGE,
			       "%s; the %" PRIu64 " bytes of records before that are used",
			       sx_error_message(error), d.stream.size);
	sx_file_close(&source->file);
	return sx_spool_map(&d.stream, source->path, &source->file);
}
