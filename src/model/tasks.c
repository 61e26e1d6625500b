#include "model/tasks.h"

struct sx_task_note {
	struct sx_task_change change;
	size_t order;
};

/* An entry being built. Threads that run one program image share its width. */
struct draft {
	struct sx_task task;
	uint32_t order, image;
	int32_t parent; /* of its fork, while nothing else has happened; else -2 */
};

struct builder {
	SX_VEC(struct draft) drafts;
	SX_VEC(enum sx_width) widths; /* for each image */
	struct sx_map latest; /* thread id to its newest draft, plus one */
};

static void builder_fini(struct builder *b)
{
	sx_vec_fini(&b->drafts);
	sx_vec_fini(&b->widths);
	sx_map_fini(&b->latest);
}

struct sx_error *sx_tasks_note(struct sx_tasks *tasks, struct sx_task_change change)
{
	if (change.tid < 0)
		return NULL;
	if (change.name.data) {
		int32_t id = sx_pool_add(&tasks->names, change.name);

		SX_NEED(id >= 0);
		change.name = tasks->names.strings.items[id];
	}
	SX_NEED(sx_vec_push(&tasks->notes, (struct sx_task_note){ change, tasks->notes.count }));
	return NULL;
}

static int by_time(const void *left, const void *right)
{
	const struct sx_task_note *a = left, *b = right;

	return SX_CMP(a->change.ts, b->change.ts) ?: SX_CMP(a->order, b->order);
}

/* From each thread to its earliest note, plus one. */
static struct sx_error *find_firsts(const struct sx_tasks *tasks, struct sx_map *firsts)
{
	sx_vec_each(note, &tasks->notes) {
		uint64_t *first = SX_NEED(sx_map_insert(firsts, note->change.tid));

		if (!*first || by_time(note, &tasks->notes.items[*first - 1]) < 0)
			*first = note - tasks->notes.items + 1;
	}
	return NULL;
}

struct sx_error *sx_tasks_adopt(struct sx_tasks *tasks, const struct sx_tasks *other, bool is_whole)
{
	SX_AUTO(sx_map_fini) struct sx_map firsts = {};

	SX_TRY(find_firsts(tasks, &firsts));
	sx_vec_each(task, &other->entries) {
		const uint64_t *first = sx_map_find(&firsts, task->tid);
		struct sx_task_change change = { task->is_gone ? SX_TASK_EXIT : SX_TASK_FACT,
						 task->since,
						 task->tid,
						 task->pid,
						 task->ppid,
						 -1,
						 task->name };

		if (!is_whole && !first)
			continue;
		if (!is_whole) {
			change.kind = SX_TASK_HINT;
			change.ts = tasks->notes.items[*first - 1].change.ts;
		}
		SX_TRY(sx_tasks_note(tasks, change));
	}
	return NULL;
}

struct sx_error *sx_tasks_backdate(struct sx_tasks *tasks)
{
	SX_AUTO(sx_map_fini) struct sx_map firsts = {};

	SX_TRY(find_firsts(tasks, &firsts));
	sx_map_each(slot, &firsts) {
		const struct sx_task_change *first = &tasks->notes.items[slot->value - 1].change;

		if (first->kind != SX_TASK_FORK && first->ts != SX_ALWAYS)
			SX_TRY(sx_tasks_note(tasks,
					     SX_TASK_CHANGE(SX_TASK_HINT, SX_ALWAYS, first->tid)));
	}
	return NULL;
}

static int by_thread(const void *left, const void *right)
{
	const struct draft *a = left, *b = right;

	return SX_CMP(a->task.tid, b->task.tid) ?: SX_CMP(a->order, b->order);
}

static struct draft *latest(struct builder *b, int32_t tid)
{
	const uint64_t *index = tid < 0 ? NULL : sx_map_find(&b->latest, tid);

	return index ? &b->drafts.items[*index - 1] : NULL;
}

static void fill_unknown(struct sx_task *task, const struct sx_task *from)
{
	task->name = task->name.data ? task->name : from->name;
	task->pid = task->pid >= 0 ? task->pid : from->pid;
	task->ppid = task->ppid >= 0 ? task->ppid : from->ppid;
}

static void inherit(struct draft *child, const struct draft *parent)
{
	struct sx_task from = parent->task;

	/* A new thread has its creator's parent; a new process has its creator. */
	if (child->task.pid < 0 || from.pid < 0)
		from.ppid = -1;
	else if (child->task.pid != from.pid)
		from.ppid = from.pid;
	from.pid = -1;
	fill_unknown(&child->task, &from);
	child->image = parent->image;
}

static struct sx_error *apply(struct builder *b, const struct sx_task_change *c)
{
	struct draft *old = latest(b, c->tid);

	/* A fork starts a new life, unless two records or events tell of the same one. */
	if (c->kind == SX_TASK_FORK && old && old->task.since != c->ts &&
	    (old->task.is_gone || old->parent != c->parent))
		old = NULL;

	struct draft *kin = latest(b, c->kind == SX_TASK_FORK ? c->parent : c->pid);
	struct draft new = { { c->ts, c->name, c->tid, c->pid, c->ppid },
			     b->drafts.count,
			     UINT32_MAX,
			     c->kind == SX_TASK_FORK ? c->parent : -2 };

	if (old) {
		/* An id or a name that turns up late was true all along. */
		fill_unknown(&old->task, &new.task);
		if (c->kind == SX_TASK_HINT)
			new.task = old->task;
		fill_unknown(&new.task, &old->task);
		new.image = old->image;
	} else if (kin && c->kind == SX_TASK_FORK) {
		inherit(&new, kin);
	} else if (kin) {
		new.image = kin->image;
	}
	new.task.is_gone =
		c->kind == SX_TASK_EXIT || (old && old->task.is_gone && c->kind == SX_TASK_HINT);
	if (c->kind == SX_TASK_EXEC || new.image == UINT32_MAX) {
		new.image = b->widths.count;
		SX_NEED(sx_vec_push(&b->widths, SX_WIDTH_UNKNOWN));
	}
	if (c->width && !(c->kind == SX_TASK_HINT && b->widths.items[new.image]))
		b->widths.items[new.image] = c->width;
	if (old && old->image == new.image && old->task.name.data == new.task.name.data &&
	    old->task.pid == new.task.pid && old->task.ppid == new.task.ppid &&
	    old->task.is_gone == new.task.is_gone)
		return NULL;
	if (old && old->task.since == c->ts) {
		*old = new;
		old->order = old - b->drafts.items;
		return NULL;
	}
	SX_NEED(sx_vec_push(&b->drafts, new));
	*SX_NEED(sx_map_insert(&b->latest, c->tid)) = b->drafts.count;
	return NULL;
}

struct sx_error *sx_tasks_build(struct sx_tasks *tasks)
{
	SX_AUTO(builder_fini) struct builder b = {};

	sx_vec_sort(&tasks->notes, by_time);
	sx_vec_each(note, &tasks->notes)
		SX_TRY(apply(&b, &note->change));
	sx_vec_fini(&tasks->notes);
	sx_vec_sort(&b.drafts, by_thread);
	SX_NEED(sx_vec_reserve(&tasks->entries, b.drafts.count));
	sx_vec_each(draft, &b.drafts) {
		uint64_t *span = SX_NEED(sx_map_insert(&tasks->spans, draft->task.tid));

		*span = (*span ?: (uint64_t)tasks->entries.count << 32) + 1;
		draft->task.width = b.widths.items[draft->image];
		tasks->entries.items[tasks->entries.count++] = draft->task;
	}
	return NULL;
}

const struct sx_task *sx_tasks_at(const struct sx_tasks *tasks, int32_t tid, int64_t ts)
{
	const uint64_t *span = sx_map_find(&tasks->spans, (uint32_t)tid);

	if (!span)
		return NULL;

	const struct sx_task *task = &tasks->entries.items[*span >> 32];

	for (uint32_t count = *span; count > 1; count -= count / 2)
		task += task[count / 2].since <= ts ? count / 2 : 0;
	return task;
}

int64_t sx_tasks_until(const struct sx_tasks *tasks, const struct sx_task *task)
{
	bool is_last = task + 1 == tasks->entries.items + tasks->entries.count;

	return is_last || task[1].tid != task->tid ? INT64_MAX : task[1].since - 1;
}

void sx_tasks_fini(struct sx_tasks *tasks)
{
	sx_vec_fini(&tasks->entries);
	sx_map_fini(&tasks->spans);
	sx_vec_fini(&tasks->notes);
	sx_pool_fini(&tasks->names);
}
