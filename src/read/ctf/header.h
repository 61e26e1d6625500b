/* An event header as a few loads and shifts, for the shapes that tracers use. */
#pragma once

#include "read/ctf/unpack.h"

/* A header is read only where this many bytes from its start are in the file. */
enum { CTF_HEADER_ROOM = 96 };

/* An integer within the eight bytes at @offset. One that is absent reads as 0. */
struct ctf_bits {
	uint32_t offset, shift;
	uint64_t mask;
};

/* The header when its selector has certain values, such as LTTng's "compact" or "extended". */
struct ctf_form {
	uint64_t low, span;
	/* What follows counts from @skip bytes into the header, rounded up by @padding_mask. */
	uint32_t skip, padding_mask, size;
	bool has_id; /* else the selector is the id */
	struct ctf_bits id, time;
};

struct ctf_header {
	bool is_simple; /* else it needs the general decoder */
	bool is_big;
	uint32_t padding_mask;
	struct ctf_bits selector;
	struct ctf_form forms[2];
};

struct ctf_header sx_ctf_compile_header(const struct ctf_stream_class *stream);

SX_INLINE uint64_t sx_ctf_read_bits(const uint8_t *at, const struct ctf_bits *bits, bool is_big)
{
	return sx_load64(at + bits->offset, is_big != SX_HOST_BIG_ENDIAN) >> bits->shift &
	       bits->mask;
}
