/* What the parts of the trace.dat reader share. */
#pragma once

#include "read/ftrace/dat_time.h"
#include "tracepoint/tracepoints.h"

/* The fields that start every record: its id, flags, preempt count and thread. */
enum { SX_DAT_COMMON_SIZE = 8 };

enum sx_dat_packing { SX_DAT_PLAIN, SX_DAT_ZSTD, SX_DAT_ZLIB };

/* One CPU's ring buffer pages in one instance: a stream. */
struct sx_dat_ring {
	const char *instance; /* NULL: the top one */
	int32_t cpu;
	uint32_t page_size;
	uint64_t offset, size;
	bool is_packed;
	SX_VEC(uint64_t) chunks; /* where each whole compressed chunk starts */
};

/* What per_cpu/cpuN/stats said when the recording ended. */
struct sx_dat_stats {
	const char *instance;
	int32_t cpu;
	uint64_t lost;
	bool is_empty;
};

struct sx_dat_class {
	const struct sx_class *cls;
	uint32_t min_size;
};

struct sx_dat {
	struct sx_source *source;
	bool swap;
	enum sx_dat_packing packing;
	uint32_t page_size;
	struct sx_dat_time time;
	SX_VEC(struct sx_dat_ring) rings;
	SX_VEC(struct sx_dat_stats) stats;
	SX_VEC(struct sx_dat_class) classes; /* by event id */
	struct sx_file
		latency; /* a latency tracer's text, which such a file has in place of pages */
};

/* dat_sections.c: everything but the pages. */
struct sx_error *sx_dat_read_layout(struct sx_dat *dat);

/* dat_options.c: take in one of the options that only describe the recording. */
struct sx_error *sx_dat_read_option(struct sx_dat *dat, unsigned id, struct sx_cursor c);
struct sx_error *sx_dat_set_clock(struct sx_dat *dat, const char *name);
/* @text is the content of tracefs's trace_clock file, with the chosen clock in brackets. */
struct sx_error *sx_dat_choose_clock(struct sx_dat *dat, struct sx_span text);

/* dat_rings.c: where the pages are. */
struct sx_error *sx_dat_add_ring(struct sx_dat *dat, struct sx_dat_ring given);
/* Find the rings in the buffer section at @offset, whose description was cut off. */
struct sx_error *sx_dat_salvage_rings(struct sx_dat *dat, uint64_t offset, bool is_packed);
/*
 * Unpack the chunk at @c into @arena. *@out has no data if the chunk is cut or corrupt.
 * *@context starts as NULL, may serve several calls, and ends with sx_dat_unpack_fini().
 */
struct sx_error *sx_dat_unpack(const struct sx_dat *dat, struct sx_cursor *c, void **context,
			       struct sx_arena *arena, struct sx_span *out);
void sx_dat_unpack_fini(void **context);

/* dat_pages.c: the reader's cursors. */
struct sx_error *sx_dat_seek(struct sx_source *source, size_t stream, int64_t from, void **out);
struct sx_error *sx_dat_fill(void *cursor, struct sx_batch *batch);
void sx_dat_stop(void *cursor);

static inline struct sx_cursor sx_dat_at(const struct sx_dat *dat, uint64_t offset)
{
	struct sx_cursor c = sx_file_cursor(&dat->source->file);

	c.swap = dat->swap;
	sx_cursor_seek(&c, offset);
	return c;
}

static inline bool sx_dat_same_instance(const char *a, const char *b)
{
	return !strcmp(a ?: "", b ?: "");
}
