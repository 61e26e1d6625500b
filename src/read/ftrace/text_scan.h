/* Taking words and numbers off the front of a text. A take that fails leaves the text alone. */
#pragma once

#include "base/base.h"
#include "base/letters.h"

struct sx_text {
	const uint8_t *at, *end;
};

static inline struct sx_text sx_text_of(struct sx_span span)
{
	return (struct sx_text){ span.data, span.data + span.size };
}

static inline struct sx_span sx_text_span(struct sx_text text)
{
	return (struct sx_span){ text.at, text.end - text.at };
}

SX_INLINE bool sx_is_blank(uint8_t c)
{
	return c == ' ' || c == '\t';
}

/* What a C identifier is made of. */
/* Each hexadecimal digit's value plus one; 0 for other bytes. */
extern const uint8_t sx_hex_values[256];

SX_INLINE void sx_text_skip_blanks(struct sx_text *t)
{
	while (t->end - t->at >= 4 && !memcmp(t->at, "    ", 4))
		t->at += 4;
	while (t->at < t->end && sx_is_blank(*t->at))
		t->at++;
}

SX_INLINE bool sx_text_starts(struct sx_text t, const char *prefix)
{
	return (size_t)(t.end - t.at) >= strlen(prefix) && !memcmp(t.at, prefix, strlen(prefix));
}

SX_INLINE bool sx_text_ends(struct sx_text t, const char *suffix)
{
	size_t size = strlen(suffix);

	return (size_t)(t.end - t.at) >= size && !memcmp(t.end - size, suffix, size);
}

/* Where @word first occurs, or NULL. */
static inline const uint8_t *sx_text_find(struct sx_text t, const char *word)
{
	return memmem(t.at, t.end - t.at, word, strlen(word));
}

/* Where @c first occurs, or the end. */
SX_INLINE const uint8_t *sx_text_until(struct sx_text t, uint8_t c)
{
	return memchr(t.at, c, t.end - t.at) ?: t.end;
}

SX_INLINE bool sx_text_take(struct sx_text *t, const char *word)
{
	bool found = sx_text_starts(*t, word);

	t->at += found ? strlen(word) : 0;
	return found;
}

SX_INLINE bool sx_text_take_decimal(struct sx_text *t, uint64_t *out)
{
	const uint8_t *at = t->at;
	uint64_t value = 0;

	for (; at < t->end && sx_is_digit(*at); at++)
		value = 10 * value + (*at - '0');

	size_t size = at - t->at;

	if (size - 1 >= 19 && (size != 20 || memcmp(t->at, "18446744073709551615", 20) > 0))
		return false;
	t->at = at;
	*out = value;
	return true;
}

/* With or without "0x". */
SX_INLINE bool sx_text_take_hex(struct sx_text *t, uint64_t *out)
{
	const uint8_t *start = t->at + (sx_text_starts(*t, "0x") ? 2 : 0), *at = start;
	uint64_t value = 0;

	for (; at < t->end && sx_hex_values[*at]; at++)
		value = 16 * value + sx_hex_values[*at] - 1;
	if ((size_t)(at - start) - 1 >= 16)
		return false;
	t->at = at;
	*out = value;
	return true;
}

/* Decimal with an optional minus, or hexadecimal after "0x". */
SX_INLINE bool sx_text_take_integer(struct sx_text *t, uint64_t *out)
{
	struct sx_text rest = *t;
	bool is_negative = sx_text_take(&rest, "-");

	if (!(sx_text_starts(rest, "0x") ? sx_text_take_hex(&rest, out) :
					   sx_text_take_decimal(&rest, out)))
		return false;
	*out = is_negative ? -*out : *out;
	*t = rest;
	return true;
}
