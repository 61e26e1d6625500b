/* A checked reader of binary input. Failure sticks: read a group of values, then check once. */
#pragma once

#include "base/base.h"

struct sx_cursor {
	const uint8_t *data;
	size_t size, at;
	bool swap, overrun;
};

static inline size_t sx_cursor_left(const struct sx_cursor *c)
{
	return c->overrun ? 0 : c->size - c->at;
}

/* The next @size bytes, or NULL. */
static inline const uint8_t *sx_cursor_take(struct sx_cursor *c, uint64_t size)
{
	if (c->overrun || c->size - c->at < size) {
		c->overrun = true;
		return NULL;
	}
	c->at += size;
	return c->data + c->at - size;
}

static inline void sx_cursor_seek(struct sx_cursor *c, uint64_t at)
{
	if (at > c->size)
		c->overrun = true;
	else
		c->at = at;
}

/* The next @size bytes; empty after an overrun. */
static inline struct sx_span sx_cursor_span(struct sx_cursor *c, uint64_t size)
{
	const uint8_t *data = sx_cursor_take(c, size);

	return data ? (struct sx_span){ data, size } : sx_span_of("");
}

/* A cursor over the next @size bytes, which inherits an overrun. */
static inline struct sx_cursor sx_cursor_sub(struct sx_cursor *c, uint64_t size)
{
	struct sx_span span = sx_cursor_span(c, size);

	return (struct sx_cursor){ span.data, span.size, 0, c->swap, c->overrun };
}

static inline uint64_t sx_cursor_uint(struct sx_cursor *c, unsigned bytes)
{
	const uint8_t *at = sx_cursor_take(c, bytes);

	return at ? sx_load(at, bytes, c->swap) : 0;
}

static inline uint8_t sx_cursor_u8(struct sx_cursor *c)
{
	return sx_cursor_uint(c, 1);
}

static inline uint16_t sx_cursor_u16(struct sx_cursor *c)
{
	return sx_cursor_uint(c, 2);
}

static inline uint32_t sx_cursor_u32(struct sx_cursor *c)
{
	return sx_cursor_uint(c, 4);
}

static inline uint64_t sx_cursor_u64(struct sx_cursor *c)
{
	return sx_cursor_uint(c, 8);
}

/* A string with its terminator; "" after an overrun. */
static inline const char *sx_cursor_string(struct sx_cursor *c)
{
	size_t left = sx_cursor_left(c);
	size_t length = left ? strnlen((const char *)c->data + c->at, left) : 0;

	return (const char *)sx_cursor_span(c, length + 1).data;
}
