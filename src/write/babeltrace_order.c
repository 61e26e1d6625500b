#include "write/babeltrace_order.h"

#include "base/map.h"

/* A name, or at the end an enumerator. */
struct entry {
	uint32_t id;
	uint64_t hash, key;
};

/* MurmurHash64A, with the library's seed. */
static uint64_t hash_of(struct sx_span text)
{
	const uint64_t factor = 0xc6a4a7935bd1e995;
	uint64_t hash = 0xc70f6907 ^ text.size * factor;
	uint8_t tail[8] = {};

	for (; text.size >= 8; text.data += 8, text.size -= 8) {
		uint64_t word = sx_load64(text.data, SX_HOST_BIG_ENDIAN) * factor;

		hash = (hash ^ (word ^ word >> 47) * factor) * factor;
	}
	memcpy(tail, text.data, text.size);
	if (text.size)
		hash = (hash ^ sx_load64(tail, SX_HOST_BIG_ENDIAN)) * factor;
	hash = (hash ^ hash >> 47) * factor;
	return hash ^ hash >> 47;
}

static int by_key(const void *left, const void *right)
{
	return SX_CMP(((const struct entry *)left)->key, ((const struct entry *)right)->key);
}

/* An entry goes to the front of its bucket, and a new bucket to the front of all. */
static bool insert_all(struct entry *entries, size_t count, size_t buckets)
{
	SX_AUTO(sx_freep) uint32_t *opened = calloc(buckets, sizeof(*opened));

	for (size_t i = 0; opened && i < count; i++) {
		uint32_t *first = &opened[entries[i].hash % buckets];

		*first = *first ?: i + 1;
		entries[i].key = ~((uint64_t)*first << 32 | i);
	}
	qsort(entries, count, sizeof(*entries), by_key);
	return opened;
}

/* A full table grows, and takes its entries again. */
static bool pass_through_table(struct entry *entries, size_t count)
{
	static const uint32_t sizes[] = { 13,	29,   59,    127,   257,   541,	 1109,
					  2357, 5087, 10273, 20753, 42043, 85229 };

	for (size_t i = 0; i < SX_COUNT(sizes) && (!i || count > sizes[i - 1]); i++)
		if (!insert_all(entries, SX_MIN(count, sizes[i]), sizes[i]))
			return false;
	return true;
}

static bool find_order(const struct sx_meaning *meaning, bool is_ctf2, uint32_t *out)
{
	size_t count = meaning->enum_count;
	SX_AUTO(sx_freep) struct entry *entries = calloc(count, sizeof(*entries));
	SX_AUTO(sx_pool_fini) struct sx_pool names = {};

	for (size_t i = 0; entries && i < count; i++) {
		struct sx_span name = sx_span_of(meaning->enums[i].name);
		int32_t id = sx_pool_add(&names, name);

		if (id < 0)
			return false;
		entries[id] = (struct entry){ id, hash_of(name) };
	}
	if (!entries || !pass_through_table(entries, names.strings.count) ||
	    (is_ctf2 && !pass_through_table(entries, names.strings.count)))
		return false;
	for (size_t i = 0; i < names.strings.count; i++)
		out[entries[i].id] = i;
	for (size_t i = 0; i < count; i++)
		entries[i] = (struct entry){
			i, .key = out[sx_pool_find(&names, sx_span_of(meaning->enums[i].name))]
		};
	qsort(entries, count, sizeof(*entries), by_key);
	for (size_t i = 0; i < count; i++)
		out[i] = entries[i].id;
	return true;
}

const void *sx_bt_label_order(struct sx_memo *memo, const struct sx_meaning *meaning, bool is_ctf2)
{
	const struct sx_memo_entry *known = sx_memo_find(memo, meaning, is_ctf2);

	if (known)
		return known->text;

	size_t size = meaning->enum_count * sizeof(uint32_t);
	SX_AUTO(sx_freep) uint32_t *order = malloc(size);

	if (order && find_order(meaning, is_ctf2, order))
		known = sx_memo_add(memo, meaning, is_ctf2,
				    (struct sx_span){ (uint8_t *)order, size });
	return known ? known->text : NULL;
}
