/* An unlinked temporary file in $TMPDIR, for input that must be reread. A zeroed one is empty. */
#pragma once

#include "base/buf.h"
#include "base/file.h"

struct sx_spool {
	int fd;
	bool is_open;
	uint64_t size;
	struct sx_buf pending;
};

/* The caller owns the descriptor of a new unlinked temporary file. */
struct sx_error *sx_temporary_open(int *out);

struct sx_error *sx_spool_write(struct sx_spool *spool, const void *data, size_t size);
struct sx_error *sx_spool_flush(struct sx_spool *spool);
/* Map what was written. The file outlives the spool. */
struct sx_error *sx_spool_map(struct sx_spool *spool, const char *name, struct sx_file *out);
void sx_spool_fini(struct sx_spool *spool);
