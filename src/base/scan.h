/* Looking at text 16 bytes at a time. */
#pragma once

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "base/base.h"

typedef int8_t sx_bytes __attribute__((vector_size(16)));

SX_INLINE sx_bytes sx_bytes_at(const void *at)
{
	sx_bytes bytes;

	memcpy(&bytes, at, sizeof(bytes));
	return bytes;
}

/* A bit for each byte for which a comparison held, the first byte's lowest. */
SX_INLINE unsigned sx_bytes_mask(sx_bytes held)
{
#ifdef __SSE2__
	return _mm_movemask_epi8((__m128i)held);
#else
	const uint64_t lows = 0x0101010101010101, gather = 0x0102040810204080;

	return (sx_load64(&held, SX_HOST_BIG_ENDIAN) & lows) * gather >> 56 |
	       (sx_load64((char *)&held + 8, SX_HOST_BIG_ENDIAN) & lows) * gather >> 56 << 8;
#endif
}

/* The first @size bytes, fewer than 16, and zeros. Nothing else is read. */
static inline sx_bytes sx_bytes_before(const uint8_t *at, size_t size)
{
	uint64_t halves[2] = {};
	const bool swap = SX_HOST_BIG_ENDIAN;

	if (size >= 8) {
		halves[0] = sx_load64(at, swap);
		halves[1] = sx_load64(at + size - 8, swap) >> 8 >> 8 * (15 - size);
	} else if (size >= 4) {
		halves[0] = sx_load32(at, swap) | (uint64_t)sx_load32(at + size - 4, swap)
							  << 8 * (size - 4);
	} else if (size) {
		halves[0] = at[0] | at[size / 2] << 8 * (size / 2) | at[size - 1] << 8 * (size - 1);
	}
	return (sx_bytes)(uint64_t __attribute__((vector_size(16)))){ sx_load64(halves, swap),
								      sx_load64(halves + 1, swap) };
}

/* Which bytes a writer cannot copy as they are. A NUL must be one. */
typedef sx_bytes sx_odd_fn(sx_bytes bytes);

static inline sx_bytes sx_nul_bytes(sx_bytes bytes)
{
	return bytes == 0;
}

/*
 * Copy @text to @to up to its first odd byte, and return how much that is. This may write 32 bytes
 * more than that, and read all up to @readable.
 */
SX_INLINE size_t sx_copy_plain(char *to, struct sx_span text, const uint8_t *readable,
			       sx_odd_fn *odd)
{
	size_t done = 0;

	/* Most text is shorter than two blocks, so the processor predicts one round of this. */
	for (; readable - (text.data + done) >= 32; done += 32) {
		sx_bytes first = sx_bytes_at(text.data + done),
			 second = sx_bytes_at(text.data + done + 16);
		uint64_t stops = sx_bytes_mask(odd(first)) | sx_bytes_mask(odd(second)) << 16 |
				 1ULL << SX_MIN(text.size - done, 33);

		memcpy(to + done, &first, 16);
		memcpy(to + done + 16, &second, 16);
		if (stops & 0x1ffffffff)
			return done + __builtin_ctzll(stops);
	}
	for (;; done += 16) {
		size_t left = text.size - done;
		sx_bytes bytes = {};

		if (SX_LIKELY(readable - (text.data + done) >= 16))
			bytes = sx_bytes_at(text.data + done);
		else
			bytes = sx_bytes_before(text.data + done, left);
		memcpy(to + done, &bytes, 16);

		unsigned stops = sx_bytes_mask(odd(bytes)) | 1U << SX_MIN(left, 17);

		if (stops & 0x1ffff)
			return done + __builtin_ctz(stops);
	}
}
