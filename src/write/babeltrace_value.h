/* Values as babeltrace2 writes them. */
#pragma once

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "base/memo.h"
#include "write/line.h"

/* The sx_bt_put_*() functions write at @at and return the end. */
enum { SX_BT_NUMBER_ROOM = 2 + 64 + SX_NUMBER_ROOM };

/* An integer in its type's base, without any labels. */
char *sx_bt_put_integer(char *at, const struct sx_type *type, int64_t value);
/* As printf's %g. */
char *sx_bt_put_float(char *at, double value);

SX_INLINE char *sx_bt_put_decimal(char *at, int64_t value, bool is_signed)
{
	if ((uint64_t)value < 10) {
		*at = '0' + value;
		return at + 1;
	}
	if (is_signed && value < 0) {
		*at++ = '-';
		value = -(uint64_t)value;
	}
	return sx_put_u64(at, value);
}

SX_INLINE char *sx_bt_put_hex(char *at, const struct sx_type *type, int64_t value)
{
	uint64_t bits = sx_extend(value, (type->bits + 3) & ~3, false);

	memcpy(at, "0x", 2);
	if (type->bits > 8)
		return sx_put_hex(at + 2, bits, true);
	at[2] = "0123456789ABCDEF"[bits >> 4];
	at += 2 + (bits > 15);
	*at = "0123456789ABCDEF"[bits & 15];
	return at + 1;
}

static inline size_t sx_bt_string_room(size_t size)
{
	return 4 * size + 32;
}

/* @text up to its first NUL, without quotes. */
char *sx_bt_put_escaped(char *at, struct sx_span text);

/* A bit for each of the 16 @bytes that is a NUL or needs an escape. */
SX_INLINE unsigned sx_bt_odd_bytes(const uint8_t *bytes)
{
	uint8_t __attribute__((vector_size(16))) v;

	memcpy(&v, bytes, 16);

	sx_bytes odd = (v < ' ') | (v == '"') | (v == '\'') | (v == '\\') | ((v | 0x40) == 0x7f);

#ifdef __SSE2__
	return _mm_movemask_epi8((__m128i)odd);
#else
	const uint64_t lows = 0x0101010101010101, gather = 0x0102040810204080;

	return (sx_load64(&odd, SX_HOST_BIG_ENDIAN) & lows) * gather >> 56 |
	       (sx_load64((char *)&odd + 8, SX_HOST_BIG_ENDIAN) & lows) * gather >> 56 << 8;
#endif
}

/* The same, and quicker for plain text. All up to @readable may be read, even past the text. */
SX_INLINE char *sx_bt_put_text(char *at, struct sx_span text, const uint8_t *readable)
{
	for (; readable - text.data >= 16; at += 16, text.data += 16, text.size -= 16) {
		unsigned size =
			__builtin_ctz(sx_bt_odd_bytes(text.data) | 1 << SX_MIN(text.size, 16));

		memcpy(at, text.data, 16);
		if (size == text.size || (size < 16 && !text.data[size]))
			return at + size;
		if (SX_UNLIKELY(size < 16))
			break;
	}
	return sx_bt_put_escaped(at, text);
}

/* Most arrays are of plain integers, and need no walk. */
static inline bool sx_bt_is_integers(const struct sx_type *type)
{
	return type->kind == SX_ARRAY && type->element->kind == SX_INT && !type->element->meaning;
}

void sx_bt_integers(struct sx_buf *out, const struct sx_type *element, struct sx_span packed);

struct sx_bt_writer {
	struct sx_buf *out;
	struct sx_memo *memo;
	bool is_ctf2; /* the value is from such a trace */
};

void sx_bt_value(const struct sx_bt_writer *w, struct sx_value value);
