/* Macros and unaligned loads that every other file uses. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SX_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define SX_MIN(a, b) ((a) < (b) ? (a) : (b))
#define SX_MAX(a, b) ((a) > (b) ? (a) : (b))
#define SX_CMP(a, b) (((a) > (b)) - ((a) < (b)))
#define SX_LIKELY(x) __builtin_expect(!!(x), 1)
#define SX_UNLIKELY(x) __builtin_expect(!!(x), 0)
#define SX_INLINE static inline __attribute__((always_inline))
#define SX_PRINTF(text, first) __attribute__((format(printf, text, first)))
#define SX_HOST_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

/* Run @fini on the variable's address when it leaves scope. */
#define SX_AUTO(fini) __attribute__((cleanup(fini)))
/* Hand a pointer over, leaving NULL behind. */
#define SX_MOVE(pointer)                        \
	({                                      \
		__auto_type moved_ = (pointer); \
		(pointer) = NULL;               \
		moved_;                         \
	})

static inline void sx_freep(void *pointer)
{
	free(*(void **)pointer);
}

static inline void sx_closep(const int *fd)
{
	if (*fd >= 0)
		close(*fd);
}

/* Borrowed bytes. */
struct sx_span {
	const uint8_t *data;
	size_t size;
};

static inline struct sx_span sx_span_of(const char *text)
{
	return (struct sx_span){ (const uint8_t *)text, strlen(text) };
}

static inline bool sx_span_is(struct sx_span span, const char *text)
{
	return span.size == strlen(text) && (!span.size || !memcmp(span.data, text, span.size));
}

static inline bool sx_starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

#define SX_DEFINE_LOAD(bits)                                              \
	SX_INLINE uint##bits##_t sx_load##bits(const void *at, bool swap) \
	{                                                                 \
		uint##bits##_t value;                                     \
		memcpy(&value, at, sizeof(value));                        \
		return swap ? __builtin_bswap##bits(value) : value;       \
	}                                                                 \
	SX_INLINE void sx_store##bits(void *at, uint##bits##_t value)     \
	{                                                                 \
		memcpy(at, &value, sizeof(value));                        \
	}
SX_DEFINE_LOAD(16)
SX_DEFINE_LOAD(32)
SX_DEFINE_LOAD(64)

/* @bytes is 1, 2, 4 or 8. */
SX_INLINE uint64_t sx_load(const void *at, unsigned bytes, bool swap)
{
	if (bytes == 4)
		return sx_load32(at, swap);
	if (bytes == 8)
		return sx_load64(at, swap);
	return bytes == 2 ? sx_load16(at, swap) : *(const uint8_t *)at;
}

SX_INLINE void sx_store(void *at, unsigned bytes, uint64_t value)
{
	if (bytes == 4)
		sx_store32(at, value);
	else if (bytes == 8)
		sx_store64(at, value);
	else if (bytes == 2)
		sx_store16(at, value);
	else
		*(uint8_t *)at = value;
}

/* The low @bits (1 to 64) of @value, widened with or without their sign. */
SX_INLINE int64_t sx_extend(uint64_t value, unsigned bits, bool is_signed)
{
	value <<= 64 - bits;
	return is_signed ? (int64_t)value >> (64 - bits) : (int64_t)(value >> (64 - bits));
}

/* Sums and differences of times from a damaged file must wrap, not overflow. */
SX_INLINE int64_t sx_wrap_add(int64_t a, int64_t b)
{
	return (int64_t)((uint64_t)a + (uint64_t)b);
}

SX_INLINE int64_t sx_wrap_sub(int64_t a, int64_t b)
{
	return (int64_t)((uint64_t)a - (uint64_t)b);
}

/* Copy a caller's option structure, which starts with its size and may be NULL or older. */
static inline void sx_options_copy(void *ours, size_t size, const void *theirs)
{
	size_t given = theirs ? *(const size_t *)theirs : 0;

	memset(ours, 0, size);
	if (theirs)
		memcpy(ours, theirs, given && given < size ? given : size);
	*(size_t *)ours = size;
}
