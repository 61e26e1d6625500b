#include "base/buf.h"

#include <errno.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>

char *sx_buf_grow(struct sx_buf *buf, size_t more)
{
	size_t capacity = SX_MAX(SX_MAX(buf->capacity * 2, 256), buf->size + more + 1);
	char *data = buf->failed || more > SIZE_MAX / 4 ? NULL : realloc(buf->data, capacity);

	if (!data) {
		buf->failed = true;
		return NULL;
	}
	buf->data = data;
	buf->capacity = capacity;
	return data + buf->size;
}

void sx_buf_repeat(struct sx_buf *buf, char c, size_t count)
{
	char *at = sx_buf_room(buf, count);

	if (at) {
		memset(at, c, count);
		buf->size += count;
	}
}

void sx_buf_printf(struct sx_buf *buf, const char *format, ...)
{
	for (size_t room = 128; sx_buf_room(buf, room);) {
		va_list args;

		va_start(args, format);
		int length = vsnprintf(buf->data + buf->size, room + 1, format, args);
		va_end(args);
		if (length < 0)
			return;
		if ((size_t)length <= room) {
			buf->size += length;
			return;
		}
		room = length;
	}
}

const char *sx_buf_string(struct sx_buf *buf)
{
	char *end = sx_buf_room(buf, 0);

	if (!end || buf->failed)
		return "";
	*end = 0;
	return buf->data;
}

struct sx_error *sx_buf_flush(struct sx_buf *buf, int fd, const char *name)
{
	size_t size = buf->size;

	buf->size = 0;
	return buf->failed ? sx_error_nomem() : sx_write_all(fd, buf->data, size, name);
}

void sx_buf_fini(struct sx_buf *buf)
{
	free(buf->data);
	*buf = (struct sx_buf){};
}

struct sx_error *sx_write_all(int fd, const void *data, size_t size, const char *name)
{
	for (size_t done = 0; done < size;) {
		ssize_t written = write(fd, (const char *)data + done, size - done);

		if (written >= 0)
			done += written;
		else if (errno == EAGAIN)
			poll(&(struct pollfd){ fd, POLLOUT }, 1, -1);
		else if (errno != EINTR)
			return sx_error_errno("cannot write %s", name);
	}
	return NULL;
}
