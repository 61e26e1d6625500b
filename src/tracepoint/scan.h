/* Taking words and numbers off the front of text that is not terminated. */
#pragma once

#include "base/file.h"
#include "base/letters.h"

/* 16 or more if @c is no hexadecimal digit. */
static inline unsigned sx_digit_value(int c)
{
	if (sx_is_digit(c))
		return c - '0';
	return (c | 0x20) >= 'a' ? (c | 0x20) - 'a' + 10 : 16;
}

static inline struct sx_span sx_span_from(struct sx_span text, size_t at)
{
	at = SX_MIN(at, text.size);
	return (struct sx_span){ text.data + at, text.size - at };
}

static inline void sx_skip_blanks(struct sx_span *text)
{
	while (text->size && *text->data <= ' ')
		*text = sx_span_from(*text, 1);
}

static inline struct sx_span sx_span_trim(struct sx_span text)
{
	sx_skip_blanks(&text);
	while (text.size && text.data[text.size - 1] <= ' ')
		text.size--;
	return text;
}

/* Skip blanks, then take @prefix, in any letter case, if it is there. */
static inline bool sx_take_prefix(struct sx_span *text, const char *prefix)
{
	size_t size = strlen(prefix);

	sx_skip_blanks(text);
	if (text->size < size || strncasecmp((const char *)text->data, prefix, size))
		return false;
	*text = sx_span_from(*text, size);
	return true;
}

/* Skip blanks, then take letters, digits and underscores. */
static inline struct sx_span sx_take_word(struct sx_span *text)
{
	sx_skip_blanks(text);

	struct sx_span word = { text->data };

	while (word.size < text->size && sx_is_word(word.data[word.size]))
		word.size++;
	*text = sx_span_from(*text, word.size);
	return word;
}

/* Take digits; too many wrap. False: there are none. */
static inline bool sx_take_number(struct sx_span *text, unsigned base, uint64_t *out)
{
	uint64_t value = 0;
	size_t at = 0;

	for (unsigned digit; at < text->size && (digit = sx_digit_value(text->data[at])) < base;
	     at++)
		value = value * base + digit;
	*text = sx_span_from(*text, at);
	*out = value;
	return at;
}

/* Take all before @c, and @c itself; all of the text if it has no @c. */
static inline struct sx_span sx_take_until(struct sx_span *text, char c)
{
	const uint8_t *end = text->size ? memchr(text->data, c, text->size) : NULL;
	struct sx_span before = { text->data, end ? (size_t)(end - text->data) : text->size };

	*text = sx_span_from(*text, before.size + 1);
	return before;
}

/* Decode the backslash escapes of a C literal into @out, which has room. Returns the size. */
size_t sx_unescape(struct sx_span text, char *out);
