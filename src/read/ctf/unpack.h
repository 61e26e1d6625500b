/* The general decoder: any CTF value, at any bit, into the model's packed form. */
#pragma once

#include <iconv.h>

#include "read/ctf/metadata.h"

enum {
	CTF_CELL = 8, /* bytes for each field at the start of a record */
	CTF_MAX_EVENT = 1 << 30, /* bytes, recorded or unpacked */
	CTF_MAX_HOLLOW = 1 << 16, /* array elements of no size in one event */
};

enum ctf_fault {
	CTF_WHOLE,
	CTF_OVERRUN,
	CTF_NO_OPTION,
	CTF_LONG_NUMBER,
	CTF_TOO_LARGE,
	CTF_NO_CONVERTER,
	CTF_UNKNOWN_EVENT,
	CTF_EMPTY_EVENT,
};

/* Set @data and the positions, and zero the rest. The first fault sticks, and stops all reading. */
struct ctf_unpacker {
	const uint8_t *data; /* the packet, from whose start alignments count */
	uint64_t at, end; /* in bits */
	enum ctf_fault fault;
	uint32_t hollow;
	struct sx_buf out;

	uint64_t clock; /* in cycles */
	uint32_t seen; /* the roles met */
	uint64_t *values; /* of each role, then of each key */
	uint64_t masks[CTF_ROLE_COUNT]; /* of the bits that each role's field had */
	uint8_t uuid[CTF_UUID_BYTES];
	iconv_t converters[4];
};

/* Read a value and append it to @u->out. @type may be NULL. */
void sx_ctf_unpack(struct ctf_unpacker *u, const struct ctf_type *type);

/*
 * Read structures, any of which may be NULL, and make @u->out a record of their @cell_count
 * members that have no role. A record can be moved: each cell holds a number, or says where in
 * the record a value is.
 */
void sx_ctf_unpack_record(struct ctf_unpacker *u, const struct ctf_type *const *roots, size_t count,
			  size_t cell_count);
/* How to read cell @index of a record that starts @offset bytes from @base. */
struct sx_access sx_ctf_cell_access(const struct sx_type *type, enum sx_base base, uint32_t offset,
				    uint32_t index);
void sx_ctf_unpacker_fini(struct ctf_unpacker *u);

/* @align is a power of two. */
SX_INLINE uint64_t sx_ctf_align(uint64_t at, uint64_t align)
{
	return (at + align - 1) & -align;
}

/* The first value from @clock on that ends in the bits @low. A full value replaces it. */
SX_INLINE uint64_t sx_ctf_advance(uint64_t clock, uint64_t low, uint64_t mask)
{
	return clock + ((low - clock) & mask);
}

static inline uint64_t sx_ctf_mask(uint64_t bits)
{
	return bits < 64 ? (1ULL << bits) - 1 : UINT64_MAX;
}
