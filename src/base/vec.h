/* Growing arrays. A zeroed one is empty. */
#pragma once

#include "base/base.h"

#define SX_VEC(type)                    \
	struct {                        \
		type *items;            \
		size_t count, capacity; \
	}

bool sx_vec_grow(void *vec, size_t item_size, size_t capacity);
/* Takes any SX_VEC, so it also serves SX_AUTO(). */
void sx_vec_fini(void *vec);

/* Make room for @more items. False: out of memory. */
#define sx_vec_reserve(vec, more)                            \
	((vec)->capacity - (vec)->count >= (size_t)(more) || \
	 sx_vec_grow((vec), sizeof(*(vec)->items), (vec)->count + (more)))

/* Append a value. False: out of memory. */
#define sx_vec_push(vec, ...)                                                         \
	(sx_vec_reserve(vec, 1) ?                                                     \
		 ((vec)->items[(vec)->count] = (__VA_ARGS__), (vec)->count++, true) : \
		 false)

/* Append a zeroed item and return it, or NULL. */
#define sx_vec_add(vec)                                                                           \
	((typeof((vec)->items))(sx_vec_reserve(vec, 1) ? memset(&(vec)->items[(vec)->count++], 0, \
								sizeof(*(vec)->items)) :          \
							 NULL))

/* Append all items of another vector. False: out of memory. */
#define sx_vec_append(vec, other)                                                 \
	(!(other)->count || (sx_vec_reserve(vec, (other)->count) &&               \
			     (memcpy((vec)->items + (vec)->count, (other)->items, \
				     (other)->count * sizeof(*(vec)->items)),     \
			      (vec)->count += (other)->count)))

#define sx_vec_each(item, vec) \
	for (__auto_type item = (vec)->items; item && item < (vec)->items + (vec)->count; item++)

#define sx_vec_sort(vec, compare)                                                               \
	((vec)->count > 1 ? qsort((vec)->items, (vec)->count, sizeof(*(vec)->items), compare) : \
			    (void)0)

/* Grow with zeroed items to at least @count. False: out of memory. */
#define sx_vec_extend(vec, count) sx_vec_extend_items((vec), sizeof(*(vec)->items), (count))
bool sx_vec_extend_items(void *vec, size_t item_size, size_t count);
