#include "state/column.h"

#include <errno.h>

enum { FIRST_TAIL = 24 }; /* the smallest that malloc() gives; most attributes hardly change */

static struct sx_error *store_write(struct sx_store *store, const uint8_t *block)
{
	if (store->size < store->memory_limit) {
		/* Pages that are never touched cost nothing. */
		if (!store->memory)
			store->memory = SX_NEED(malloc(store->memory_limit));
		memcpy(store->memory + store->size, block, SX_BLOCK_SIZE);
	} else {
		SX_TRY(sx_spool_write(&store->spool, block, SX_BLOCK_SIZE));
	}
	store->size += SX_BLOCK_SIZE;
	return NULL;
}

/* Reading, unlike mapping, leaves nothing resident behind a walk over the whole history. */
struct sx_error *sx_store_read(const struct sx_store *store, uint64_t place, uint8_t *out)
{
	uint64_t flushed = store->size - store->spool.pending.size;

	if (place < store->memory_limit) {
		memcpy(out, store->memory + place, SX_BLOCK_SIZE);
	} else if (place >= flushed) {
		memcpy(out, store->spool.pending.data + (place - flushed), SX_BLOCK_SIZE);
	} else if (TEMP_FAILURE_RETRY(pread(store->spool.fd, out, SX_BLOCK_SIZE,
					    place - store->memory_limit)) != SX_BLOCK_SIZE) {
		return sx_error_errno("cannot read the history's temporary file");
	}
	return NULL;
}

struct sx_error *sx_store_replace(struct sx_store *store, uint64_t place, const uint8_t *block)
{
	if (place < store->memory_limit) {
		memcpy(store->memory + place, block, SX_BLOCK_SIZE);
		return NULL;
	}
	SX_TRY(sx_spool_flush(&store->spool));
	if (TEMP_FAILURE_RETRY(pwrite(store->spool.fd, block, SX_BLOCK_SIZE,
				      place - store->memory_limit)) != SX_BLOCK_SIZE)
		return sx_error_errno("cannot write the history's temporary file");
	return NULL;
}

void sx_store_fini(struct sx_store *store)
{
	free(store->memory);
	sx_spool_fini(&store->spool);
}

static struct sx_error *grow_tail(struct sx_column *column)
{
	size_t capacity =
		column->tail ? SX_MIN(column->tail_capacity * 2, SX_BLOCK_SIZE) : FIRST_TAIL;

	column->tail = SX_NEED(realloc(column->tail, capacity));
	memset(column->tail + column->tail_capacity, 0, capacity - column->tail_capacity);
	column->tail_capacity = capacity;
	return NULL;
}

static struct sx_error *seal_tail(struct sx_column *column, struct sx_store *store)
{
	size_t count = column->block_count;

	if (!(count & (count - 1)))
		column->blocks = SX_NEED(reallocarray(column->blocks, SX_MAX(2 * count, 1),
						      sizeof(*column->blocks)));
	column->blocks[count] = (struct sx_block){
		.after = column->start,
		.total = column->tail_count + (count ? column->blocks[count - 1].total : 0),
		.longest = column->longest,
		.place = store->size,
	};
	SX_TRY(store_write(store, column->tail));
	column->block_count++;
	column->tail_size = column->tail_count = column->longest = 0;
	return NULL;
}

bool sx_column_pack_any(struct sx_column *column, uint64_t duration, struct sx_store *store,
			struct sx_error **error)
{
	uint64_t zigzag = (uint64_t)column->bits << 1 ^ column->bits >> 63;
	unsigned time_code = (duration > 0xffff) + (duration > 0xffffff) + (duration > 0xffffffff);
	unsigned value_code = SX_MIN((71U - __builtin_clzll(zigzag | 1)) / 8, 7);
	unsigned value_at = 1 + sx_packed_time_size(time_code);

	if (!*error && !sx_column_has_room(column))
		*error = column->tail_capacity < SX_BLOCK_SIZE ? grow_tail(column) :
								 seal_tail(column, store);
	if (!*error)
		sx_column_pack(column, duration, time_code, zigzag, value_code, value_at,
			       value_at + sx_packed_value_size(value_code));
	return !*error;
}

uint32_t sx_column_find_block(const struct sx_column *column, int64_t time)
{
	uint32_t low = 0, high = column->block_count;

	while (low < high) {
		uint32_t middle = low + (high - low) / 2;

		if (column->blocks[middle].after <= time)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

void sx_column_fini(struct sx_column *column)
{
	free(column->tail);
	free(column->blocks);
}
