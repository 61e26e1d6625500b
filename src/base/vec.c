#include "base/vec.h"

struct __attribute__((may_alias)) any_vec {
	char *items;
	size_t count, capacity;
};

bool sx_vec_grow(void *vec, size_t item_size, size_t capacity)
{
	struct any_vec *v = vec;

	if (capacity < v->count)
		return false;
	capacity = SX_MAX(capacity, SX_MAX(v->capacity * 2, 4));

	char *items = reallocarray(v->items, capacity, item_size);

	if (!items)
		return false;
	v->items = items;
	v->capacity = capacity;
	return true;
}

bool sx_vec_extend_items(void *vec, size_t item_size, size_t count)
{
	struct any_vec *v = vec;

	if (count <= v->count)
		return true;
	if (count > v->capacity && !sx_vec_grow(vec, item_size, count))
		return false;
	memset(v->items + v->count * item_size, 0, (count - v->count) * item_size);
	v->count = count;
	return true;
}

void sx_vec_fini(void *vec)
{
	struct any_vec *v = vec;

	free(v->items);
	*v = (struct any_vec){};
}
