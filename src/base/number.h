/* Numbers as text, without stdio. */
#pragma once

#include "base/buf.h"
#include "base/scan.h"

/* The room that any sx_put_*() call may write to, which is more than it keeps. */
enum { SX_NUMBER_ROOM = 32 };

typedef uint16_t sx_pairs __attribute__((vector_size(16)));

/* The four decimal digits of each index, the first in the lowest byte, not yet ASCII. */
extern const uint32_t sx_digits4[10000];

/* The same for the eight of @value < 10^8. */
SX_INLINE uint64_t sx_digits8(uint32_t value)
{
	return sx_digits4[value / 10000] | (uint64_t)sx_digits4[value % 10000] << 32;
}

SX_INLINE void sx_store_digits(char *at, uint64_t digits)
{
	digits += 0x3030303030303030;
	sx_store64(at, SX_HOST_BIG_ENDIAN ? __builtin_bswap64(digits) : digits);
}

/* The sx_put_*() functions write at @at and return the end. */
char *sx_put_large(char *at, uint64_t value);

SX_INLINE char *sx_put_small(char *at, uint32_t value)
{
	uint64_t digits = sx_digits8(value);
	unsigned zeros = __builtin_ctzll(digits | 1ULL << 56) / 8;

	sx_store_digits(at, digits >> zeros * 8);
	return at + 8 - zeros;
}

SX_INLINE char *sx_put_u64(char *at, uint64_t value)
{
	return SX_LIKELY(value < 100000000) ? sx_put_small(at, value) : sx_put_large(at, value);
}

/* Without a branch: for values whose size is hard to predict. */
SX_INLINE char *sx_put_u32(char *at, uint32_t value)
{
	uint32_t high = value / 100000000;
	unsigned count = (high > 0) + (high > 9);
	uint64_t digits = sx_digits8(value % 100000000);
	unsigned zeros = __builtin_ctzll(digits | 1ULL << 56 | !!high) / 8;

	sx_store_digits(at, (uint64_t)sx_digits4[high] >> (32 - 8 * count));
	sx_store_digits(at + count, digits >> zeros * 8);
	return at + count + 8 - zeros;
}

SX_INLINE char *sx_put_i64(char *at, int64_t value)
{
	*at = '-';
	return sx_put_u64(at + (value < 0), value < 0 ? -(uint64_t)value : (uint64_t)value);
}

SX_INLINE char *sx_put_decimal(char *at, int64_t value, bool is_signed)
{
	return is_signed ? sx_put_i64(at, value) : sx_put_u64(at, value);
}

/* All but the last eight digits of a number. A zeroed one is valid. */
struct sx_leading {
	uint64_t value;
	size_t size;
	char digits[SX_NUMBER_ROOM];
};

/* sx_put_i64() for a series of large numbers that are near each other, such as times. */
SX_INLINE char *sx_put_near(char *at, int64_t value, struct sx_leading *leading)
{
	if (value < 100000000)
		return sx_put_i64(at, value);
	if (SX_UNLIKELY((uint64_t)value - leading->value >= 100000000 || !leading->size)) {
		leading->value = value - value % 100000000;
		leading->size = sx_put_u64(leading->digits, value / 100000000) - leading->digits;
	}
	memcpy(at, leading->digits, 16);
	sx_store_digits(at + leading->size, sx_digits8(value - leading->value));
	return at + leading->size + 8;
}

/* Hexadecimal digits with no prefix. */
SX_INLINE char *sx_put_hex(char *at, uint64_t value, bool upper)
{
	unsigned count = (67 - __builtin_clzll(value | 1)) / 4;

	uint8_t __attribute__((vector_size(8))) bytes;

	value <<= 64 - 4 * count;
	sx_store64(&bytes, SX_HOST_BIG_ENDIAN ? value : __builtin_bswap64(value));

	sx_pairs pairs = __builtin_convertvector(bytes, sx_pairs);
	sx_bytes digits =
		(sx_bytes)((SX_HOST_BIG_ENDIAN ? pairs << 4 | pairs : pairs >> 4 | pairs << 8) &
			   0x0f0f);

	digits += '0' + ((digits > 9) & (int8_t)(upper ? 7 : 39));
	memcpy(at, &digits, sizeof(digits));
	return at + count;
}

/* Nanoseconds as seconds with nine decimals. */
SX_INLINE char *sx_put_seconds(char *at, int64_t ns)
{
	uint64_t size = ns < 0 ? -(uint64_t)ns : (uint64_t)ns;
	uint32_t fraction = size % 1000000000;

	*at = '-';
	at = sx_put_u64(at + (ns < 0), size / 1000000000);
	at[0] = '.';
	at[1] = '0' + fraction / 100000000;
	sx_store_digits(at + 2, sx_digits8(fraction % 100000000));
	return at + 10;
}

void sx_buf_u64(struct sx_buf *buf, uint64_t value);
void sx_buf_i64(struct sx_buf *buf, int64_t value);
/* Lower case, with no prefix. */
void sx_buf_hex(struct sx_buf *buf, uint64_t value);
void sx_buf_seconds(struct sx_buf *buf, int64_t ns);
/* The fewest digits that read back as the same double, or with @is_single as the same float. */
void sx_buf_real(struct sx_buf *buf, double value, bool is_single);
/* For people: "1,234,567". */
void sx_buf_count(struct sx_buf *buf, uint64_t value);
/* For people: "850 ns", "12.3 us", "1.25 s". */
void sx_buf_duration(struct sx_buf *buf, int64_t ns);
