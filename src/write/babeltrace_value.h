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

static inline sx_bytes sx_bt_odd_bytes(sx_bytes bytes)
{
	uint8_t __attribute__((vector_size(16))) v = (__typeof__(v))bytes;

	return (v < ' ') | (v == '"') | (v == '\'') | (v == '\\') | ((v | 0x40) == 0x7f);
}

/* For each odd byte, the letter after its backslash; 0 if it is written in hexadecimal. */
extern const char sx_bt_escapes[128];

SX_INLINE char *sx_bt_put_byte(char *at, uint8_t byte)
{
	at[0] = "0123456789abcdef"[byte >> 4];
	at[1] = "0123456789abcdef"[byte & 15];
	return at + 2;
}

/* @text up to its first NUL, without quotes. All up to @readable may be read, even past the text.
 */
SX_INLINE char *sx_bt_put_text(char *at, struct sx_span text, const uint8_t *readable)
{
	for (;;) {
		size_t size = sx_copy_plain(at, text, readable, sx_bt_odd_bytes);

		at += size;
		if (SX_LIKELY(size == text.size || !text.data[size]))
			return at;

		uint8_t byte = text.data[size];

		*at++ = '\\';
		*at++ = sx_bt_escapes[byte] ?: 'x';
		if (!sx_bt_escapes[byte])
			at = sx_bt_put_byte(at, byte);
		text = (struct sx_span){ text.data + size + 1, text.size - size - 1 };
	}
}

struct sx_bt_writer {
	struct sx_buf *out;
	struct sx_memo *memo;
	bool is_ctf2; /* the value is from such a trace */
};

void sx_bt_value(const struct sx_bt_writer *w, const struct sx_value *value);
