/* Many small allocations that end together. A zeroed arena is empty. Not for several threads. */
#pragma once

#include "base/base.h"

struct sx_arena {
	struct sx_arena_block *blocks;
	uint8_t *at;
	size_t left;
};

void *sx_arena_grow(struct sx_arena *arena, size_t size);

/* Uninitialised bytes, aligned to 8, or NULL. */
static inline void *sx_arena_take(struct sx_arena *arena, size_t size)
{
	if (SX_UNLIKELY(size >= arena->left))
		return sx_arena_grow(arena, size);

	void *result = arena->at;

	size = (size + 7) & ~(size_t)7;
	arena->at += size;
	arena->left -= size;
	return result;
}

/* All of these return NULL when out of memory. */
void *sx_arena_zero(struct sx_arena *arena, size_t count, size_t size);
#define sx_arena_new(arena, type, count) ((type *)sx_arena_zero(arena, count, sizeof(type)))
/* A copy, with a NUL after it. */
void *sx_arena_copy(struct sx_arena *arena, const void *data, size_t size);
char *sx_arena_strdup(struct sx_arena *arena, const char *text);
char *sx_arena_printf(struct sx_arena *arena, const char *format, ...) SX_PRINTF(2, 3);

/* End all allocations, and keep the newest block for the next ones. */
void sx_arena_reset(struct sx_arena *arena);
void sx_arena_fini(struct sx_arena *arena);
