/* Values as babeltrace2 writes them. */
#pragma once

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

static inline sx_bytes sx_bt_odd_bytes(sx_bytes bytes)
{
	uint8_t __attribute__((vector_size(16))) v = (__typeof__(v))bytes;

	return (v < ' ') | (v == '"') | (v == '\'') | (v == '\\') | ((v | 0x40) == 0x7f);
}

/* The same, and quicker for plain text. All up to @readable may be read, even past the text. */
SX_INLINE char *sx_bt_put_text(char *at, struct sx_span text, const uint8_t *readable)
{
	size_t size = sx_copy_plain(at, text, readable, sx_bt_odd_bytes);

	if (SX_LIKELY(size == text.size || !text.data[size]))
		return at + size;
	return sx_bt_put_escaped(at + size, (struct sx_span){ text.data + size, text.size - size });
}

struct sx_bt_writer {
	struct sx_buf *out;
	struct sx_memo *memo;
	bool is_ctf2; /* the value is from such a trace */
};

void sx_bt_value(const struct sx_bt_writer *w, const struct sx_value *value);
