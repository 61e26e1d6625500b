#include "base/arena.h"

#include <stdarg.h>
#include <stdio.h>

enum { FIRST_BLOCK = 2048, LARGEST_BLOCK = 256 * 1024 };

struct sx_arena_block {
	struct sx_arena_block *next;
	size_t size;
	uint64_t data[];
};

void *sx_arena_grow(struct sx_arena *arena, size_t size)
{
	if (size > SIZE_MAX / 2)
		return NULL;

	size_t usual = arena->blocks ? SX_MIN(arena->blocks->size * 2, LARGEST_BLOCK) : FIRST_BLOCK;
	size_t capacity = SX_MAX(usual, (size + 8) & ~(size_t)7);
	struct sx_arena_block *block = malloc(sizeof(*block) + capacity);

	if (!block)
		return NULL;
	block->next = arena->blocks;
	block->size = capacity;
	*arena = (struct sx_arena){ block, (uint8_t *)block->data, capacity };
	return sx_arena_take(arena, size);
}

void *sx_arena_zero(struct sx_arena *arena, size_t count, size_t size)
{
	if (__builtin_mul_overflow(count, size, &size))
		return NULL;

	void *result = sx_arena_take(arena, size);

	return result ? memset(result, 0, size) : NULL;
}

void *sx_arena_copy(struct sx_arena *arena, const void *data, size_t size)
{
	char *copy = sx_arena_take(arena, size + 1);

	if (!copy)
		return NULL;
	if (size)
		memcpy(copy, data, size);
	copy[size] = 0;
	return copy;
}

char *sx_arena_strdup(struct sx_arena *arena, const char *text)
{
	return sx_arena_copy(arena, text, strlen(text));
}

char *sx_arena_printf(struct sx_arena *arena, const char *format, ...)
{
	va_list args;
	char small[256];

	va_start(args, format);
	int length = vsnprintf(small, sizeof(small), format, args);
	va_end(args);
	if (length < 0)
		return NULL;
	if ((size_t)length < sizeof(small))
		return sx_arena_copy(arena, small, length);

	char *text = sx_arena_take(arena, length + 1);

	va_start(args, format);
	if (text)
		vsnprintf(text, length + 1, format, args);
	va_end(args);
	return text;
}

static void free_blocks(struct sx_arena_block *block)
{
	while (block) {
		struct sx_arena_block *next = block->next;

		free(block);
		block = next;
	}
}

void sx_arena_reset(struct sx_arena *arena)
{
	struct sx_arena_block *block = arena->blocks;

	if (!block)
		return;
	free_blocks(SX_MOVE(block->next));
	*arena = (struct sx_arena){ block, (uint8_t *)block->data, block->size };
}

void sx_arena_fini(struct sx_arena *arena)
{
	free_blocks(arena->blocks);
	*arena = (struct sx_arena){};
}
