#include "probe/mappings.h"

/* How far up to look for a mapping that a process has from its parent. */
enum { MOST_FORKS = 64 };

/* Sorted by process, range and time. */
struct sx_mapping_entry {
	const struct sx_mapping *mapping;
	size_t first; /* the oldest entry with this range */
	uint64_t reach; /* the highest address in this and the process's earlier entries */
};

static int compare_ranges(const struct sx_mapping *a, const struct sx_mapping *b)
{
	return SX_CMP(a->pid, b->pid) ?: SX_CMP(a->start, b->start) ?: SX_CMP(a->size, b->size);
}

static int compare_ages(const struct sx_mapping *a, const struct sx_mapping *b)
{
	return SX_CMP(a->since, b->since) ?: SX_CMP(a, b);
}

static int compare_entries(const void *left, const void *right)
{
	const struct sx_mapping_entry *a = left, *b = right;

	return compare_ranges(a->mapping, b->mapping) ?: compare_ages(a->mapping, b->mapping);
}

struct sx_error *sx_mapping_index_init(struct sx_mapping_index *index,
				       const struct sx_source *source)
{
	size_t count = source->mappings.count;
	struct sx_mapping_entry *entries = SX_NEED(calloc(count + 1, sizeof(*entries)));

	for (size_t i = 0; i < count; i++)
		entries[i].mapping = &source->mappings.items[i];
	qsort(entries, count, sizeof(*entries), compare_entries);
	for (size_t i = 0; i < count; i++) {
		const struct sx_mapping *own = entries[i].mapping;

		entries[i].first = i;
		entries[i].reach = own->start + SX_MIN(own->size, ~own->start);
		if (!i || entries[i - 1].mapping->pid != own->pid)
			continue;
		entries[i].reach = SX_MAX(entries[i].reach, entries[i - 1].reach);
		if (!compare_ranges(entries[i - 1].mapping, own))
			entries[i].first = entries[i - 1].first;
	}
	*index = (struct sx_mapping_index){ source, entries };
	return NULL;
}

void sx_mapping_index_fini(struct sx_mapping_index *index)
{
	free(index->entries);
}

/* The number of entries from @entries on that sort no later than @key. */
static size_t count_up_to(const struct sx_mapping_entry *entries, size_t count,
			  const struct sx_mapping *key)
{
	size_t low = 0;

	while (low < count) {
		size_t middle = low + (count - low) / 2;
		const struct sx_mapping *own = entries[middle].mapping;

		if ((compare_ranges(own, key) ?: SX_CMP(own->since, key->since)) <= 0)
			low = middle + 1;
		else
			count = middle;
	}
	return low;
}

/* Unmapping is not recorded, so the newest mapping over an address is the one that holds it. */
static const struct sx_mapping *find_own(const struct sx_mapping_index *index, int32_t pid,
					 int64_t ts, uint64_t address)
{
	const struct sx_mapping_entry *entries = index->entries;
	struct sx_mapping key = { ts, address, UINT64_MAX, .pid = pid };
	size_t end = count_up_to(entries, index->source->mappings.count, &key);
	const struct sx_mapping *best = NULL;

	while (end && entries[end - 1].mapping->pid == pid && entries[end - 1].reach > address) {
		size_t first = entries[end - 1].first;

		key.start = entries[first].mapping->start;
		key.size = entries[first].mapping->size;

		size_t count = count_up_to(entries + first, end - first, &key);

		if (count && address - key.start < key.size &&
		    (!best || compare_ages(entries[first + count - 1].mapping, best) > 0))
			best = entries[first + count - 1].mapping;
		end = first;
	}
	return best;
}

/* The first entry of the process that has this id at @ts, or NULL. */
static const struct sx_task *birth_of(const struct sx_tasks *tasks, int32_t pid, int64_t ts)
{
	const struct sx_task *task = sx_tasks_at(tasks, pid, ts);

	while (task && task > tasks->entries.items && task[-1].tid == pid && !task[-1].is_gone)
		task--;
	return task;
}

static const struct sx_mapping *find_in_process(const struct sx_mapping_index *index, int32_t pid,
						int64_t ts, uint64_t address)
{
	const struct sx_tasks *tasks = &index->source->tasks;

	for (int forks = 0; pid > 0 && forks < MOST_FORKS; forks++) {
		const struct sx_mapping *own = find_own(index, pid, ts, address);
		const struct sx_task *birth = birth_of(tasks, pid, ts);

		if (!birth || birth->since == SX_ALWAYS)
			return own;

		bool is_reused = birth > tasks->entries.items && birth[-1].tid == pid;

		if (own && (!is_reused || own->since >= birth->since))
			return own;
		pid = birth->ppid;
		ts = birth->since;
	}
	return NULL;
}

const struct sx_mapping *sx_mapping_find(const struct sx_mapping_index *index,
					 const struct sx_event *event, uint64_t address)
{
	int64_t ts = event ? sx_wrap_sub(event->ts, index->source->shift) : INT64_MAX;
	const struct sx_mapping *own = event && event->pid > 0 ?
					       find_in_process(index, event->pid, ts, address) :
					       find_own(index, SX_ANY_PROCESS, ts, address);

	return own ?: find_own(index, -1, ts, address);
}
