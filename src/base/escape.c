#include "base/escape.h"

#include <stdio.h>

/* The length of the well-formed UTF-8 sequence that starts with the non-ASCII *@at, or 0. */
static size_t utf8_length(const uint8_t *at, size_t left)
{
	size_t length = at[0] >= 0xf0 ? 4 : (at[0] >= 0xe0 ? 3 : 2);
	uint8_t low = at[0] == 0xe0 ? 0xa0 : (at[0] == 0xf0 ? 0x90 : 0x80);
	uint8_t high = at[0] == 0xed ? 0x9f : (at[0] == 0xf4 ? 0x8f : 0xbf);

	if (at[0] < 0xc2 || at[0] > 0xf4 || left < length || at[1] < low || at[1] > high)
		return 0;
	for (size_t i = 2; i < length; i++)
		if ((at[i] & 0xc0) != 0x80)
			return 0;
	return length;
}

/* Write the odd character at *@from, and step over it. */
SX_INLINE char *put_odd(char *at, const uint8_t **from, const uint8_t *end, enum sx_medium medium)
{
	const uint8_t *first = *from;
	uint8_t c = *first;
	size_t length = c >= 0x80 ? utf8_length(first, end - first) : 0;

	/* U+0080 to U+009F are controls too, and some terminals obey them. */
	if (length && (c != 0xc2 || first[1] >= 0xa0)) {
		for (size_t i = 0; i < length; i++)
			*at++ = *(*from)++;
		return at;
	}
	if (medium == SX_FOR_JSON && length)
		c = *++*from;
	++*from;
	if (medium == SX_FOR_LINES && (c == '\n' || c == '\t')) {
		*at = c;
		return at + 1;
	}
	if (c == '\n' || c == '\t' || c == '\r' || c == '"' || c == '\\') {
		at[0] = medium == SX_FOR_CSV && c == '"' ? '"' : '\\';
		at[1] = c == '\n' ? 'n' : (c == '\t' ? 't' : (c == '\r' ? 'r' : c));
		return at + 2;
	}
	if (medium == SX_FOR_JSON)
		return at + sprintf(at, "\\u%04x", c >= 0x80 && !length ? 0xfffd : c);
	return at + sprintf(at, "\\x%02x", c);
}

SX_INLINE void escape(struct sx_buf *out, struct sx_span text, size_t slack, enum sx_medium medium)
{
	if (!text.size)
		return;
	for (const uint8_t *from = text.data, *end = from + text.size; from < end;) {
		char *at = sx_buf_room(out, end - from + 32);

		if (!at)
			return;

		size_t size = sx_copy_plain(at, (struct sx_span){ from, end - from }, end + slack,
					    sx_odd_in(medium));

		at += size;
		from += size;
		out->size = (from < end ? put_odd(at, &from, end, medium) : at) - out->data;
	}
}

void sx_escape_for(struct sx_buf *out, struct sx_span text, size_t slack, enum sx_medium medium)
{
	if (medium == SX_FOR_JSON)
		escape(out, text, slack, SX_FOR_JSON);
	else if (medium == SX_FOR_CSV)
		escape(out, text, slack, SX_FOR_CSV);
	else
		escape(out, text, slack, medium == SX_FOR_LINES ? SX_FOR_LINES : SX_FOR_LINE);
}

void sx_escape_json_inside(struct sx_buf *out, struct sx_span text)
{
	sx_escape_for(out, text, 0, SX_FOR_JSON);
}

void sx_escape_json(struct sx_buf *out, struct sx_span text)
{
	sx_buf_char(out, '"');
	sx_escape_json_inside(out, text);
	sx_buf_char(out, '"');
}

void sx_escape_terminal(struct sx_buf *out, struct sx_span text)
{
	sx_escape_for(out, text, 0, SX_FOR_LINE);
}

size_t sx_text_columns(struct sx_span text)
{
	size_t columns = 0;

	for (size_t i = 0; i < text.size; i++)
		columns += (text.data[i] & 0xc0) != 0x80;
	return columns;
}

void sx_escape_padded(struct sx_buf *out, struct sx_span text, int width)
{
	size_t start = out->size;

	sx_escape_terminal(out, text);

	size_t size = out->size - start;
	size_t columns =
		size ? sx_text_columns((struct sx_span){ (uint8_t *)out->data + start, size }) : 0;
	size_t gap = SX_MAX(columns, (size_t)abs(width)) - columns;

	sx_buf_repeat(out, ' ', gap);
	if (width > 0 && !out->failed) {
		memmove(out->data + start + gap, out->data + start, size);
		memset(out->data + start, ' ', gap);
	}
}

void sx_escape_csv(struct sx_buf *out, struct sx_span text)
{
	bool formula = text.size && text.data[0] && strchr("=+-@\t\r", text.data[0]);
	bool quoted = formula;

	for (size_t i = 0; i < text.size; i++)
		quoted |= text.data[i] == '"' || text.data[i] == ',' || text.data[i] < 0x20;
	if (!quoted) {
		sx_buf_span(out, text);
		return;
	}
	sx_buf_text(out, formula ? "\"'" : "\"");
	for (size_t i = 0; i < text.size; i++)
		sx_buf_repeat(out, text.data[i], 1 + (text.data[i] == '"'));
	sx_buf_char(out, '"');
}

char *sx_text_for_terminal(const char *text)
{
	SX_AUTO(sx_buf_fini) struct sx_buf safe = {};

	sx_escape_terminal(&safe, sx_span_of(text));
	return strdup(sx_buf_string(&safe));
}
