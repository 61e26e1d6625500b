/* Classes of ASCII characters, whatever the locale. */
#pragma once

#include "base/base.h"

SX_INLINE bool sx_is_digit(int c)
{
	return (unsigned)c - '0' < 10;
}

/* What an identifier can hold. */
SX_INLINE bool sx_is_word(int c)
{
	return (unsigned)(c | 0x20) - 'a' < 26 || c == '_' || sx_is_digit(c);
}

/* The length of the C identifier at the start of @text. */
static inline size_t sx_identifier_length(const char *text)
{
	size_t length = 0;

	while (sx_is_word(text[length]))
		length++;
	return sx_is_digit(*text) ? 0 : length;
}
