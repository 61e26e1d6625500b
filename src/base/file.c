#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/spool.h"

static struct sx_error *map(int fd, const char *name, uint64_t size, struct sx_file *out)
{
	if (size > PTRDIFF_MAX)
		return sx_error_new(SX_ERR_LIMIT, "%s: too large for a 32-bit program", name);

	SX_AUTO(sx_freep) char *path = SX_NEED(strdup(name));
	const void *data = size ? mmap(NULL, size, PROT_READ, MAP_SHARED, fd, 0) : "";

	if (data == MAP_FAILED)
		return sx_error_errno("cannot map %s", name);
	*out = (struct sx_file){ SX_MOVE(path), data, size };
	return NULL;
}

struct sx_error *sx_file_open_fd(int fd, const char *name, struct sx_span head, struct sx_file *out)
{
	struct stat status;

	if (fstat(fd, &status))
		return sx_error_errno("%s", name);
	/* Files in /proc and /sys are regular too, but their size says nothing. */
	if (S_ISREG(status.st_mode) && status.st_size &&
	    (status.st_blocks || status.st_size > 1 << 26))
		return map(fd, name, status.st_size, out);

	SX_AUTO(sx_spool_fini) struct sx_spool spool = {};

	SX_TRY(sx_spool_write(&spool, head.data, head.size));
	for (;;) {
		uint8_t block[1 << 16];
		ssize_t size = read(fd, block, sizeof(block));

		if (!size)
			return sx_spool_map(&spool, name, out);
		if (size > 0)
			SX_TRY(sx_spool_write(&spool, block, size));
		else if (errno != EINTR)
			return sx_error_errno("cannot read %s", name);
	}
}

struct sx_error *sx_spool_map(struct sx_spool *spool, const char *name, struct sx_file *out)
{
	SX_TRY(sx_spool_flush(spool));
	return map(spool->fd, name, spool->size, out);
}

struct sx_error *sx_file_copy(const char *name, struct sx_span bytes, struct sx_file *out)
{
	SX_AUTO(sx_spool_fini) struct sx_spool spool = {};

	SX_TRY(sx_spool_write(&spool, bytes.data, bytes.size));
	return sx_spool_map(&spool, name, out);
}

struct sx_error *sx_file_open(const char *path, struct sx_file *out)
{
	if (!strcmp(path, "-"))
		return sx_file_open_fd(STDIN_FILENO, "standard input", (struct sx_span){}, out);

	SX_AUTO(sx_closep) int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return sx_error_errno("cannot open %s", path);
	return sx_file_open_fd(fd, path, (struct sx_span){}, out);
}

struct sx_error *sx_file_open_text(const char *path, struct sx_file *out, struct sx_span *text)
{
	SX_AUTO(sx_file_close) struct sx_file file = {};

	SX_TRY(sx_file_open(path, &file));
	SX_TRY(sx_file_unpack(&file));
	if (file.cut)
		return sx_error_new(SX_ERR_TRUNCATED, "%s: the compressed file is cut short", path);

	size_t mark = file.size >= 3 && !memcmp(file.data, "\xef\xbb\xbf", 3) ? 3 : 0;

	*text = (struct sx_span){ file.data + mark, file.size - mark };
	*out = file;
	file = (struct sx_file){};
	return NULL;
}

void sx_file_close(struct sx_file *file)
{
	if (file->size)
		munmap((void *)file->data, file->size);
	free(file->path);
	*file = (struct sx_file){};
}

void sx_file_drop(const struct sx_file *file, size_t from, size_t to)
{
	/* The kernel maps pages in aligned groups, so the group that @from is in goes whole. */
	from &= ~(size_t)0xffff;
	to = SX_MIN(to, file->size);
	if (from < to)
		madvise((void *)(file->data + from), to - from, MADV_DONTNEED);
}

void sx_file_drop_around(const struct sx_file *file, size_t from, size_t to)
{
	to = SX_MIN(to, file->size);
	sx_file_drop(file, from - from % SX_RELEASE_STEP, to + -to % SX_RELEASE_STEP);
}

void sx_file_release(const struct sx_file *file, size_t *from, size_t to)
{
	to -= to % SX_RELEASE_STEP;
	if (to > *from) {
		/* Events that were still in use at the last release have brought pages back. */
		sx_file_drop_around(file, *from - (*from > 0), to);
		*from = to;
	}
}
