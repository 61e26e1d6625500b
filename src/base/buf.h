/*
 * A growing output buffer. A zeroed one is empty. Running out of memory sticks in @failed, so
 * append freely and check once.
 */
#pragma once

#include "base/error.h"

struct sx_buf {
	char *data;
	size_t size, capacity;
	bool failed;
};

char *sx_buf_grow(struct sx_buf *buf, size_t more);

/* Where @more bytes may be written, or NULL. The caller then adds what it used to @size. */
SX_INLINE char *sx_buf_room(struct sx_buf *buf, size_t more)
{
	return SX_LIKELY(buf->capacity - buf->size > more) ? buf->data + buf->size :
							     sx_buf_grow(buf, more);
}

/* The same for a caller who writes at @at, and lets the size lag behind. */
SX_INLINE char *sx_room_at(struct sx_buf *out, char *at, size_t size)
{
	if (SX_LIKELY((size_t)(out->data + out->capacity - at) > size))
		return at;
	out->size = at - out->data;
	return sx_buf_grow(out, size);
}

SX_INLINE void sx_buf_put(struct sx_buf *buf, const void *data, size_t size)
{
	char *at = sx_buf_room(buf, size);

	if (SX_LIKELY(at && size)) {
		memcpy(at, data, size);
		buf->size += size;
	}
}

SX_INLINE void sx_buf_char(struct sx_buf *buf, char c)
{
	sx_buf_put(buf, &c, 1);
}

SX_INLINE void sx_buf_text(struct sx_buf *buf, const char *text)
{
	sx_buf_put(buf, text, strlen(text));
}

SX_INLINE void sx_buf_span(struct sx_buf *buf, struct sx_span span)
{
	sx_buf_put(buf, span.data, span.size);
}

void sx_buf_repeat(struct sx_buf *buf, char c, size_t count);
void sx_buf_printf(struct sx_buf *buf, const char *format, ...) SX_PRINTF(2, 3);
/* The content with a NUL after it; "" if the buffer failed. */
const char *sx_buf_string(struct sx_buf *buf);
/* Write the content to @fd and empty the buffer. @name is for the error. */
struct sx_error *sx_buf_flush(struct sx_buf *buf, int fd, const char *name);
void sx_buf_fini(struct sx_buf *buf);

/* Write all of @data, or fail. A closed pipe gives SX_ERR_STOPPED. */
struct sx_error *sx_write_all(int fd, const void *data, size_t size, const char *name);
