/* Finding each CPU's pages in a trace.dat, and unpacking compressed ones. */
#include <inttypes.h>
#include <zlib.h>
#include <zstd.h>

#include "read/ftrace/dat.h"

enum {
	MIN_PAGE = 64,
	MAX_PAGE = 16 << 20,
	MAX_RINGS = 1 << 16,
	/* A chunk of idle pages packs very well, so only a large one is held to a ratio. */
	FREE_UNPACKED = 1 << 20,
	MAX_UNPACKED = 256 << 20,
	MAX_RATIO = 1000,
};

struct sx_error *sx_dat_unpack(const struct sx_dat *dat, struct sx_cursor *c, void **context,
			       struct sx_arena *arena, struct sx_span *out)
{
	uint32_t packed_size = sx_cursor_u32(c), size = sx_cursor_u32(c);
	const uint8_t *packed = sx_cursor_take(c, packed_size);
	uLongf made = size;

	*out = (struct sx_span){};
	if (!packed || size > MAX_UNPACKED ||
	    (size > FREE_UNPACKED && size / MAX_RATIO > packed_size))
		return NULL;

	uint8_t *bytes = SX_NEED(sx_arena_take(arena, size));

	if (dat->packing == SX_DAT_ZSTD) {
		*context = *context ?: SX_NEED(ZSTD_createDCtx());
		made = ZSTD_decompressDCtx(*context, bytes, size, packed, packed_size);
	} else if (uncompress(bytes, &made, packed, packed_size) != Z_OK) {
		return NULL;
	}
	if (made == size)
		*out = (struct sx_span){ bytes, size };
	return NULL;
}

void sx_dat_unpack_fini(void **context)
{
	ZSTD_freeDCtx(SX_MOVE(*context));
}

/* Walk a count of chunks and the chunks. If the file ends in them, @c is left overrun. */
static struct sx_error *list_chunks(const struct sx_dat *dat, struct sx_cursor *c,
				    struct sx_dat_ring *ring)
{
	size_t mark = c->at;

	for (uint32_t count = sx_cursor_u32(c); count; count--) {
		size_t start = c->at;

		if (!sx_cursor_take(c, (uint64_t)sx_cursor_u32(c) + 4))
			break;
		SX_NEED(sx_vec_push(&ring->chunks, start));
		sx_file_release(&dat->source->file, &mark, start);
	}
	return NULL;
}

static struct sx_error *check_ring(const struct sx_dat *dat, const struct sx_dat_ring *ring)
{
	if ((uint32_t)ring->cpu >= SX_MAX_CPUS)
		return sx_error_new(SX_ERR_LIMIT, "CPU %" PRIu32 " is past the limit of %d CPUs",
				    (uint32_t)ring->cpu, SX_MAX_CPUS);
	if (dat->rings.count == MAX_RINGS)
		return sx_error_new(SX_ERR_LIMIT, "it has over %d per-CPU buffers", MAX_RINGS);
	if (ring->page_size < MIN_PAGE || ring->page_size > MAX_PAGE)
		return sx_error_new(SX_ERR_FORMAT,
				    "the page size is %" PRIu32 ", expected %d to %d",
				    ring->page_size, MIN_PAGE, MAX_PAGE);
	return NULL;
}

struct sx_error *sx_dat_add_ring(struct sx_dat *dat, struct sx_dat_ring given)
{
	if (!given.size)
		return NULL;
	SX_TRY(check_ring(dat, &given));
	SX_NEED(sx_vec_push(&dat->rings, given));

	struct sx_dat_ring *ring = &dat->rings.items[dat->rings.count - 1];
	struct sx_cursor c = sx_dat_at(dat, ring->offset);

	ring->size = SX_MIN(ring->size, sx_cursor_left(&c));
	if (ring->is_packed)
		SX_TRY(list_chunks(dat, &c, ring));
	if (ring->size < given.size)
		sx_source_note(dat->source, SX_NOTE_DAMAGE,
			       "CPU %d data%s%s should end at byte %" PRIu64
			       ", but the file has %zu bytes",
			       ring->cpu, ring->instance ? " of instance " : "",
			       ring->instance ?: "", given.offset + given.size, c.size);
	else if (c.overrun)
		sx_source_note(
			dat->source, SX_NOTE_DAMAGE,
			"the file ends inside the chunks of CPU %d, which start at byte %" PRIu64,
			ring->cpu, ring->offset);
	return NULL;
}

/* Where the ring that starts at @offset ends: after its chunks, or where time starts over. */
static struct sx_error *find_end(const struct sx_dat *dat, const struct sx_dat_ring *ring,
				 uint64_t *end)
{
	struct sx_cursor c = sx_dat_at(dat, ring->offset);

	if (ring->is_packed) {
		struct sx_dat_ring scratch = {};
		struct sx_error *error = list_chunks(dat, &c, &scratch);

		sx_vec_fini(&scratch.chunks);
		*end = c.overrun ? c.size : c.at;
		return error;
	}
	*end = ring->offset;
	for (uint64_t last = 0, stamp; *end < c.size; last = stamp) {
		sx_cursor_seek(&c, *end);
		stamp = sx_cursor_u64(&c);
		if (stamp < last)
			break;
		*end = SX_MIN(*end + ring->page_size, c.size);
	}
	return NULL;
}

struct sx_error *sx_dat_salvage_rings(struct sx_dat *dat, uint64_t offset, bool is_packed)
{
	struct sx_dat_ring ring = { .page_size = dat->page_size, .is_packed = is_packed };
	const struct sx_dat_ring *last =
		dat->rings.count ? &dat->rings.items[dat->rings.count - 1] : NULL;
	size_t first = 0, before = dat->rings.count;

	SX_TRY(check_ring(dat, &ring));
	/* The statistics list instances and CPUs in the order in which their pages were written. */
	for (size_t i = 0; last && i < dat->stats.count; i++)
		if (sx_dat_same_instance(dat->stats.items[i].instance, last->instance))
			first = i + 1;
	for (size_t i = first; i < dat->stats.count; i++) {
		const struct sx_dat_stats *stats = &dat->stats.items[i];

		if (stats->is_empty)
			continue;
		if (dat->rings.count > before && stats->instance != ring.instance)
			break;
		ring.instance = stats->instance;
		ring.cpu = stats->cpu;
		ring.offset = (offset + ring.page_size - 1) / ring.page_size * ring.page_size;
		if (ring.offset >= dat->source->file.size)
			break;
		SX_TRY(find_end(dat, &ring, &offset));
		ring.size = offset - ring.offset;
		SX_TRY(sx_dat_add_ring(dat, ring));
	}
	if (dat->rings.count > before)
		sx_source_note(
			dat->source, SX_NOTE_DAMAGE,
			"the table of CPUs is missing, so the CPU of each page is inferred from their order");
	return NULL;
}
