/*
 * Texts that were worked out once, by owner and value. Any thread may find and add without a
 * lock, and an entry lasts as long as the memo. A zeroed one is empty.
 */
#pragma once

#include <stdatomic.h>

#include "base/base.h"

/* So many bytes of a text may always be read, which lets short ones be copied at a fixed size. */
enum { SX_MEMO_PADDING = 32 };

struct sx_memo_entry {
	const void *owner;
	int64_t value;
	struct sx_memo_entry *_Atomic children[4];
	size_t size;
	char text[]; /* terminated */
};

/* A trie over the bits of a hash. */
struct sx_memo {
	struct sx_memo_entry *_Atomic roots[512];
};

/* The link that holds the entry, or the empty one at which it belongs. */
SX_INLINE struct sx_memo_entry *_Atomic *sx_memo_place(struct sx_memo *memo, const void *owner,
						       int64_t value, struct sx_memo_entry **found)
{
	uint64_t hash = ((uintptr_t)owner * 31 + value) * 0x9e3779b97f4a7c15;
	struct sx_memo_entry *_Atomic *link = &memo->roots[hash >> 55];
	struct sx_memo_entry *entry;

	for (hash <<= 9; (entry = atomic_load_explicit(link, memory_order_acquire)) &&
			 (entry->value != value || entry->owner != owner);
	     hash <<= 2)
		link = &entry->children[hash >> 62];
	*found = entry;
	return link;
}

SX_INLINE const struct sx_memo_entry *sx_memo_find(struct sx_memo *memo, const void *owner,
						   int64_t value)
{
	struct sx_memo_entry *entry;

	sx_memo_place(memo, owner, value, &entry);
	return entry;
}

/* A new entry with a copy of @text, or the one that was there. NULL: out of memory. */
const struct sx_memo_entry *sx_memo_add(struct sx_memo *memo, const void *owner, int64_t value,
					struct sx_span text);
void sx_memo_fini(struct sx_memo *memo);
