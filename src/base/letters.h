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
