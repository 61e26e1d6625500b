/* What the files of the LTTng view share. */
#pragma once

#include "kernel/maker.h"
#include "kernel/syscall_table.h"
#include "model/selection.h"
#include "model/state_dump.h"

/* A raw_syscalls class, and what each of its numbers becomes. */
struct view_raw {
	const struct sx_class *native;
	const struct sx_field *id, *args; /* @args is NULL for an exit */
	bool is_exit;
	struct view_calls {
		const struct sx_class **classes; /* the one at @count is for all other numbers */
		size_t count;
	} calls[2]; /* for native and 32-bit programs */
};

/* A class of the `syscalls` system. */
struct view_named {
	const struct sx_class *native;
	bool is_dropped; /* the raw events tell more of the same calls */
};

/* What a survey of the events can find out. */
enum { VIEW_TASKS = 1, VIEW_DEVICES = 2, VIEW_DOUBLES = 4, VIEW_EXEC_EXITS = 8 };

struct view {
	struct sx_source *source;
	bool is_lttng; /* LTTng recorded it */
	bool changes_events;
	const struct sx_abi *abis[2]; /* of native and 32-bit programs; either may be NULL */
	uint64_t execve[2]; /* its number in each */
	SX_VEC(struct view_raw) raws;
	SX_VEC(struct view_named) named;
	const struct sx_class *dump_classes[SX_DUMP_KINDS];

	/* Fixed once a pass is prepared, except that only a dump asks for the tasks of LTTng. */
	pthread_mutex_t prepare_lock;
	bool is_prepared, has_compat, drops_named;
	const struct sx_tasks *tasks; /* the source's, or @learnt */
	struct sx_tasks learnt;
	/* From a task entry to the time, plus one, of an execve's exit under the other ABI's
	 * number. */
	struct sx_map exec_exits;

	pthread_mutex_t lock; /* for dumps, and what follows */
	unsigned known; /* what was surveyed */
	struct sx_map interrupts; /* to an id of @names, plus one */
	struct sx_pool names;
	struct sx_map disks; /* a set of device numbers */
};

static inline bool view_is_x86(const struct view *view)
{
	return view->abis[0] == sx_abis || view->abis[0] == sx_abis + 1;
}

/* The thread at the time of @event, or NULL. */
static inline const struct sx_task *view_task(const struct view *view, int32_t tid,
					      const struct sx_event *event)
{
	return sx_tasks_at(view->tasks, tid, sx_wrap_sub(event->ts, view->source->shift));
}

/* names.c: LTTng's name for a class is @prefix and @rest. */
struct view_name {
	const char *prefix, *rest;
};
struct view_name sx_view_name_of(const struct view *view, const struct sx_class *cls);

/* rules.c: make the twin of a class that is no system call, unless it is its own. */
struct sx_error *sx_view_add_twin(struct view *view, struct sx_maker *maker,
				  struct sx_class *native);

/* syscalls.c */
/* Note @native in @view->raws or @view->named if it is a system call. */
struct sx_error *sx_view_note_syscall(struct view *view, struct sx_class *native);
struct sx_error *sx_view_add_syscalls(struct view *view, struct sx_maker *maker);
/* An argument register of an entry. */
uint64_t sx_view_register(const struct sx_event *event, const struct sx_field *args, size_t index);
/* Of calls recorded both ways, keep one. The counts are for each class, and for each number. */
void sx_view_drop_doubles(struct view *view, struct view_raw *raw, const uint64_t *counts,
			  const uint64_t *raw_counts);

/* machine.c: set @view->abis and @view->execve. */
struct sx_error *sx_view_find_abis(struct view *view, const char *machine);

/* survey.c: read the whole source for what its reader could not know. */
struct sx_error *sx_view_survey(struct view *view, unsigned wanted);

/* dump.c */
struct sx_error *sx_view_add_dump_classes(struct view *view);
struct sx_error *sx_view_dump(struct sx_source *source, int64_t ts, int32_t cpu,
			      const struct sx_selection *selection, struct sx_batch *batch);

/* labels.c: for an LTTng trace, before its twins are made. */
struct sx_error *sx_view_imply_labels(struct sx_source *source);
