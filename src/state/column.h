/*
 * The intervals of one attribute. Closed ones are packed, about five bytes each, into a tail.
 * A full tail moves to the store as a block, and only its index entry stays behind.
 *
 * A packed interval is a tag, its duration and its value's zigzagged bits, both little-endian and
 * cut short. The tag holds the type in bits 0-2, and codes for the two sizes in bits 3-4 and 5-7.
 * Even zero has a value byte, so that one small int can replace another.
 */
#pragma once

#include <endian.h>

#include "base/spool.h"

enum {
	SX_BLOCK_SIZE = 256,
	SX_PACKED_MAX = 17, /* a tag and two whole words */
	SX_STORE_MEMORY = 32 << 20,
};

/* The blocks of all columns: the first ones in memory, the rest in a temporary file. */
struct sx_store {
	uint8_t *memory;
	size_t memory_limit; /* a multiple of SX_BLOCK_SIZE */
	uint64_t size;
	struct sx_spool spool;
};

struct sx_block {
	int64_t after; /* the time after its last interval */
	uint64_t total; /* of intervals in it and all earlier blocks */
	uint64_t longest; /* the duration of its longest interval that is not null */
	uint64_t place; /* in the store */
};

struct sx_column {
	int64_t start, bits; /* of the open interval */
	uint8_t *tail;
	uint64_t longest; /* in the tail */
	struct sx_block *blocks;
	uint32_t block_count;
	uint16_t tail_size, tail_capacity, tail_count;
	uint8_t type, first_type;
};

SX_INLINE bool sx_column_has_room(const struct sx_column *column)
{
	return column->tail_size + SX_PACKED_MAX <= column->tail_capacity;
}

/* Durations take 2, 3, 4 or 8 bytes, and values 1 to 6 or 8. */
SX_INLINE unsigned sx_packed_time_size(unsigned code)
{
	return 0x08040302 >> 8 * code & 0xff;
}

SX_INLINE unsigned sx_packed_value_size(unsigned code)
{
	return code + (code == 7);
}

SX_INLINE void sx_column_pack(struct sx_column *column, uint64_t duration, unsigned time_code,
			      uint64_t zigzag, unsigned value_code, unsigned value_at,
			      unsigned size)
{
	uint8_t *at = column->tail + column->tail_size, type = column->type;

	column->longest = SX_MAX(column->longest, type ? duration : 0);
	column->tail_size += size;
	column->tail_count++;
	at[0] = type + (time_code << 3) + (value_code << 5);
	sx_store64(at + 1, htole64(duration));
	sx_store64(at + value_at, htole64(zigzag));
}

/* Pack an interval of any size, and first make room. A failure is left in *@error. */
bool sx_column_pack_any(struct sx_column *column, uint64_t duration, struct sx_store *store,
			struct sx_error **error);

/* End the open interval before @time. */
SX_INLINE bool sx_column_close_interval(struct sx_column *column, int64_t time,
					struct sx_store *store, struct sx_error **error)
{
	uint64_t duration = (uint64_t)time - column->start, bits = column->bits;
	unsigned time_code = (duration > 0xffff) + (duration > 0xffffff), is_wide = bits > 0x7f;

	if (SX_UNLIKELY(duration >> 32 | bits >> 15 || !sx_column_has_room(column)))
		return sx_column_pack_any(column, duration, store, error);
	sx_column_pack(column, duration, time_code, bits << 1, 1 + is_wide, 3 + time_code,
		       4 + time_code + is_wide);
	return true;
}

struct sx_packed {
	uint64_t duration;
	int64_t bits;
	unsigned type;
};

/* Read the interval at @at and return its size. */
SX_INLINE unsigned sx_packed_read(const uint8_t *at, struct sx_packed *out)
{
	static const uint64_t masks[] = { 0,	      0xff,	    0xffff,	    0xffffff,
					  0xffffffff, 0xffffffffff, 0xffffffffffff, [8] = -1 };
	unsigned time_size = sx_packed_time_size(at[0] >> 3 & 3);
	unsigned value_size = sx_packed_value_size(at[0] >> 5);
	uint64_t zigzag = le64toh(sx_load64(at + 1 + time_size, false)) & masks[value_size];

	out->duration = le64toh(sx_load64(at + 1, false)) & masks[time_size];
	out->bits = zigzag >> 1 ^ -(zigzag & 1);
	out->type = at[0] & 7;
	return 1 + time_size + value_size;
}

/* The block that holds @time; the count of blocks if that is after them all. */
uint32_t sx_column_find_block(const struct sx_column *column, int64_t time);

static inline uint64_t sx_column_total_before(const struct sx_column *column, uint32_t block)
{
	return block ? column->blocks[block - 1].total : 0;
}

void sx_column_fini(struct sx_column *column);

/* Copy a block to @out, which has SX_BLOCK_SIZE bytes. Any thread may call this. */
struct sx_error *sx_store_read(const struct sx_store *store, uint64_t place, uint8_t *out);
struct sx_error *sx_store_replace(struct sx_store *store, uint64_t place, const uint8_t *block);
void sx_store_fini(struct sx_store *store);
