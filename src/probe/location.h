/* Where a variable is, in terms that the kernel's probes can follow. */
#pragma once

#include "probe/scope.h"

/* A value, or the memory at an offset from an address. */
struct sx_location {
	enum {
		SX_LOCATION_VALUE, /* @base gives the value itself */
		SX_LOCATION_MEMORY, /* it is at @base plus @offset */
		SX_LOCATION_STATIC, /* it is at the linker's address @offset */
		SX_LOCATION_ADDRESS, /* it is that address: a pointer that can only be followed */
	} kind;
	char base[512]; /* in the kernel's syntax, such as "%di" or "+8(%sp)" */
	uint64_t offset;
	int64_t skipped_bits; /* of a value: which of the variable's bits is its first */
};

/*
 * Find the part of @variable that holds its @bits from @bit_offset on. Fails with SX_ERR_MISSING
 * if it is optimised out there, or out of the kernel's reach.
 */
struct sx_error *sx_location_find(struct sx_scopes *scopes, Dwarf_Die *variable,
				  uint64_t bit_offset, uint64_t bits, struct sx_location *out);
/* Turn it into a value: the kernel's text for reading what is there. */
struct sx_error *sx_location_load(const struct sx_scopes *scopes, bool is_user,
				  struct sx_location *location);
