#include "base/map.h"

static struct sx_map_slot *free_slot(struct sx_map *map, uint64_t key)
{
	size_t i = sx_map_home(map, key);

	while (map->slots[i].key_plus_one)
		i = (i + 1) & map->mask;
	return &map->slots[i];
}

static bool grow(struct sx_map *map)
{
	size_t size = map->slots ? (map->mask + 1) * 2 : 16;
	struct sx_map larger = { calloc(size, sizeof(*map->slots)), map->count, size - 1 };

	if (!larger.slots)
		return false;
	for (size_t i = 0; map->slots && i <= map->mask; i++)
		if (map->slots[i].key_plus_one)
			*free_slot(&larger, map->slots[i].key_plus_one - 1) = map->slots[i];
	free(map->slots);
	*map = larger;
	return true;
}

uint64_t *sx_map_insert(struct sx_map *map, uint64_t key)
{
	uint64_t *value = sx_map_find(map, key);

	if (value)
		return value;
	if (map->count * 2 >= map->mask && !grow(map))
		return NULL;

	struct sx_map_slot *slot = free_slot(map, key);

	*slot = (struct sx_map_slot){ key + 1, 0 };
	map->count++;
	return &slot->value;
}

void sx_map_remove(struct sx_map *map, uint64_t key)
{
	uint64_t *value = sx_map_find(map, key);

	if (!value)
		return;

	size_t hole = ((char *)value - (char *)map->slots) / sizeof(*map->slots);

	/* Pull back each later entry whose probe would otherwise stop at the hole. */
	for (size_t i = (hole + 1) & map->mask; map->slots[i].key_plus_one;
	     i = (i + 1) & map->mask) {
		size_t home = sx_map_home(map, map->slots[i].key_plus_one - 1);

		if (((i - home) & map->mask) >= ((i - hole) & map->mask)) {
			map->slots[hole] = map->slots[i];
			hole = i;
		}
	}
	map->slots[hole].key_plus_one = 0;
	map->count--;
}

void sx_map_fini(struct sx_map *map)
{
	free(map->slots);
	*map = (struct sx_map){};
}

uint64_t sx_hash(const void *data, size_t size)
{
	const uint8_t *at = data;
	uint64_t hash = size * 0x9e3779b97f4a7c15, last = 0;

	for (size_t i = 0; i + 8 < size; i += 8) {
		hash = (hash ^ sx_load64(at + i, false)) * 0xff51afd7ed558ccd;
		hash ^= hash >> 32;
	}
	if (size >= 8)
		last = sx_load64(at + size - 8, false);
	else if (size >= 4)
		last = (uint64_t)sx_load32(at, false) << 32 | sx_load32(at + size - 4, false);
	else if (size)
		last = at[0] << 16 | at[size / 2] << 8 | at[size - 1];
	hash = (hash ^ last) * 0xc4ceb9fe1a85ec53;
	return hash ^ hash >> 29;
}

/* The id of @text, or -1 with the key that it would take. Equal hashes take consecutive keys. */
static int32_t look_up(const struct sx_pool *pool, struct sx_span text, uint64_t *key)
{
	*key = sx_hash(text.data, text.size) >> 1;
	for (const uint64_t *id; (id = sx_map_find(&pool->ids, *key)); ++*key) {
		struct sx_span held = pool->strings.items[*id];

		if (held.size == text.size &&
		    (!text.size || !memcmp(held.data, text.data, text.size)))
			return *id;
	}
	return -1;
}

int32_t sx_pool_find(const struct sx_pool *pool, struct sx_span text)
{
	uint64_t key;

	return look_up(pool, text, &key);
}

int32_t sx_pool_add(struct sx_pool *pool, struct sx_span text)
{
	uint64_t key;
	int32_t id = look_up(pool, text, &key);

	if (id >= 0)
		return id;
	text.data = sx_arena_copy(&pool->arena, text.data, text.size);
	if (!text.data || pool->strings.count == INT32_MAX || !sx_vec_reserve(&pool->strings, 1))
		return -1;

	uint64_t *slot = sx_map_insert(&pool->ids, key);

	if (!slot)
		return -1;
	*slot = pool->strings.count;
	pool->strings.items[pool->strings.count++] = text;
	return *slot;
}

void sx_pool_fini(struct sx_pool *pool)
{
	sx_vec_fini(&pool->strings);
	sx_map_fini(&pool->ids);
	sx_arena_fini(&pool->arena);
}
