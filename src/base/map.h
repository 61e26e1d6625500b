/* Hash tables: integers to integers, and strings to small ids. Zeroed ones are empty. */
#pragma once

#include "base/arena.h"
#include "base/vec.h"

/* Any key but UINT64_MAX. Widen a signed 32-bit key through uint32_t. */
struct sx_map {
	struct sx_map_slot {
		uint64_t key_plus_one, value;
	} * slots;
	size_t count, mask;
};

SX_INLINE size_t sx_map_home(const struct sx_map *map, uint64_t key)
{
	return ((key ^ key >> 32) * 0x9e3779b97f4a7c15 >> 32) & map->mask;
}

/* The key's value, or NULL. Pointers last until the next insertion or removal. */
SX_INLINE uint64_t *sx_map_find(const struct sx_map *map, uint64_t key)
{
	if (!map->slots)
		return NULL;
	for (size_t i = sx_map_home(map, key); map->slots[i].key_plus_one; i = (i + 1) & map->mask)
		if (map->slots[i].key_plus_one == key + 1)
			return &map->slots[i].value;
	return NULL;
}

/* Walk the slots that are in use, in no particular order. */
#define sx_map_each(slot, map)                                                                    \
	for (struct sx_map_slot *slot = (map)->slots; slot && slot <= (map)->slots + (map)->mask; \
	     slot++)                                                                              \
		if (slot->key_plus_one)

/* The key's value, which is 0 if the key is new. NULL: out of memory. */
uint64_t *sx_map_insert(struct sx_map *map, uint64_t key);
void sx_map_remove(struct sx_map *map, uint64_t key);
void sx_map_fini(struct sx_map *map);

uint64_t sx_hash(const void *data, size_t size);

/* Each distinct string once, with ids from 0 in order of arrival. Copies end with a NUL. */
struct sx_pool {
	SX_VEC(struct sx_span) strings;
	struct sx_map ids;
	struct sx_arena arena;
};

/* The string's id, or -1 if it is not there. */
int32_t sx_pool_find(const struct sx_pool *pool, struct sx_span text);
/* The string's id, or -1 when out of memory. */
int32_t sx_pool_add(struct sx_pool *pool, struct sx_span text);
void sx_pool_fini(struct sx_pool *pool);

static inline const char *sx_pool_text(const struct sx_pool *pool, int32_t id)
{
	return (const char *)pool->strings.items[id].data;
}
