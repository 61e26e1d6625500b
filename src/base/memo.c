#include "base/memo.h"

const struct sx_memo_entry *sx_memo_add(struct sx_memo *memo, const void *owner, int64_t value,
					struct sx_span text)
{
	struct sx_memo_entry *entry = calloc(1, sizeof(*entry) + text.size + SX_MEMO_PADDING);
	struct sx_memo_entry *found;

	if (!entry)
		return NULL;
	entry->owner = owner;
	entry->value = value;
	entry->size = text.size;
	if (text.size)
		memcpy(entry->text, text.data, text.size);
	do {
		struct sx_memo_entry *_Atomic *link = sx_memo_place(memo, owner, value, &found);

		if (found) {
			free(entry);
			return found;
		}
		atomic_compare_exchange_strong(link, &found, entry);
	} while (found);
	return entry;
}

static void free_entry(struct sx_memo_entry *entry)
{
	for (size_t i = 0; entry && i < SX_COUNT(entry->children); i++)
		free_entry(entry->children[i]);
	free(entry);
}

void sx_memo_fini(struct sx_memo *memo)
{
	for (size_t i = 0; i < SX_COUNT(memo->roots); i++)
		free_entry(memo->roots[i]);
}
