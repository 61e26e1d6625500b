/* The kernel's integer types, by name. */
#pragma once

#include "base/base.h"

struct sx_scalar {
	uint8_t bytes; /* 0: not known */
	bool is_signed, is_bool;
	bool is_char; /* plain char, whose arrays are text */
	bool is_long; /* as wide as the kernel's long */
	uint8_t stars; /* levels of pointer; the other members are those of what is at the end */
};

/* What a type name such as "const unsigned long" or "u32 *" stands for. */
struct sx_scalar sx_scalar_parse(struct sx_span name, unsigned long_bytes);
/* Whether @word can only be the start of a type name. */
bool sx_scalar_starts_with(struct sx_span word);
