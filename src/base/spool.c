#include "base/spool.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>

enum { WRITE_SIZE = 1 << 16 };

struct sx_error *sx_temporary_open(int *out)
{
	const char *folder = getenv("TMPDIR");
	char path[PATH_MAX];

	folder = folder && *folder ? folder : "/tmp";
	snprintf(path, sizeof(path), "%s/sextant-XXXXXX", folder);
	*out = mkostemp(path, O_CLOEXEC);
	if (*out < 0)
		return sx_error_advise(sx_error_errno("cannot make a temporary file in %s", folder),
				       "set TMPDIR to a folder that you can write to");
	unlink(path);
	return NULL;
}

static struct sx_error *append(struct sx_spool *spool, const void *data, size_t size)
{
	if (!spool->is_open)
		SX_TRY(sx_temporary_open(&spool->fd));
	spool->is_open = true;
	return sx_error_advise(sx_write_all(spool->fd, data, size, "a temporary file"),
			       "set TMPDIR to a folder with more room");
}

struct sx_error *sx_spool_flush(struct sx_spool *spool)
{
	size_t size = spool->pending.size;

	spool->pending.size = 0;
	if (spool->pending.failed)
		return sx_error_nomem();
	return size ? append(spool, spool->pending.data, size) : NULL;
}

struct sx_error *sx_spool_write(struct sx_spool *spool, const void *data, size_t size)
{
	spool->size += size;
	if (spool->pending.size + size >= WRITE_SIZE)
		SX_TRY(sx_spool_flush(spool));
	if (size >= WRITE_SIZE)
		return append(spool, data, size);
	sx_buf_put(&spool->pending, data, size);
	return NULL;
}

void sx_spool_fini(struct sx_spool *spool)
{
	if (spool->is_open)
		close(spool->fd);
	sx_buf_fini(&spool->pending);
	*spool = (struct sx_spool){};
}
