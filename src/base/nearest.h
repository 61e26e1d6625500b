/* The names closest to one that was not found, for "did you mean". */
#pragma once

#include "base/error.h"

enum { SX_NEAREST_COUNT = 4 };

/* Set @wanted, zero the rest, and offer every valid name. Names are borrowed. */
struct sx_nearest {
	const char *wanted;
	const char *names[SX_NEAREST_COUNT]; /* best first */
	unsigned distances[SX_NEAREST_COUNT];
	size_t count;
};

void sx_nearest_offer(struct sx_nearest *nearest, const char *name);
/* Give @error a hint that lists the nearest names, if any were offered. */
struct sx_error *sx_nearest_advise(const struct sx_nearest *nearest, struct sx_error *error);
