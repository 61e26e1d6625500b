/* The system calls of each architecture. */
#pragma once

#include "base/base.h"

/*
 * @arguments has a word "NAME:" TYPE REGISTER for each, in LTTng's order, or is "?" if unknown.
 * The types are i and u (32 bits, with and without sign), X (i in hexadecimal), H (16 bits),
 * l and L (a long), x (L in hexadecimal), q and Q (64 bits, in two registers if need be), and
 * s (the address of a string).
 */
struct sx_syscall {
	const char *name, *arguments;
};

struct sx_abi {
	const char *machines; /* what `uname -m` starts with, separated by spaces */
	const uint16_t *rows;
	size_t count; /* numbers are below it */
	bool is_64;
};

/* A 64-bit ABI, then its 32-bit sibling, and so on. The list ends with a zeroed one. */
extern const struct sx_abi sx_abis[];

/* NULL: the machine is unknown. */
const struct sx_abi *sx_abi_of(const char *machine);
/* NULL: the ABI has no call with that number. */
const struct sx_syscall *sx_abi_call(const struct sx_abi *abi, uint64_t number);
/* The lowest number with that name, or @abi->count. */
size_t sx_abi_number(const struct sx_abi *abi, const char *name);
/* The call behind a kernel function such as "ppoll_time32". @abi and the result may be NULL. */
const struct sx_syscall *sx_abi_find(const struct sx_abi *abi, const char *function);
