/*
 * The task table: what each thread id stood for, over time. It is filled before the workers
 * start, who only read it. Times are on the source's own clock.
 */
#pragma once

#include "base/error.h"
#include "base/map.h"

#define SX_ALWAYS INT64_MIN

enum __attribute__((packed)) sx_width { SX_WIDTH_UNKNOWN, SX_WIDTH_NATIVE, SX_WIDTH_COMPAT };

/* A thread from @since until its next entry. */
struct sx_task {
	int64_t since; /* SX_ALWAYS: since before the recording */
	struct sx_span name; /* terminated; its data is NULL if unknown */
	int32_t tid, pid, ppid; /* -1: unknown. @ppid is the parent of the process. */
	enum sx_width width; /* of its system calls */
	bool is_gone;
};

struct sx_task_change {
	enum {
		SX_TASK_FACT, /* what is given holds from @ts on */
		SX_TASK_HINT, /* the same, but only where nothing else is known */
		SX_TASK_FORK, /* a new thread, like @parent in whatever is not given */
		SX_TASK_EXEC, /* a fact, after which the width is in doubt again */
		SX_TASK_EXIT,
	} kind;
	int64_t ts;
	int32_t tid, pid, ppid, parent; /* -1: not given */
	struct sx_span name; /* copied; NULL data: not given */
	enum sx_width width; /* holds for the whole program image that @tid runs at @ts */
};

#define SX_TASK_CHANGE(what, time, thread) \
	((struct sx_task_change){ what, time, thread, .pid = -1, .ppid = -1, .parent = -1 })

/* A zeroed table is empty. */
struct sx_tasks {
	SX_VEC(struct sx_task) entries; /* by thread id, then time */
	struct sx_map spans; /* thread id to first entry << 32 | count */
	SX_VEC(struct sx_task_note) notes;
	struct sx_pool names;
};

/* Changes may come in any order; those of one time apply in the order given. */
struct sx_error *sx_tasks_note(struct sx_tasks *tasks, struct sx_task_change change);
/* Note the entries of another table: as history if it @is_whole, else as hints on threads noted
 * here. */
struct sx_error *sx_tasks_adopt(struct sx_tasks *tasks, const struct sx_tasks *other,
				bool is_whole);
/* Where all forks are noted, a thread that turns up without one was there from the start. */
struct sx_error *sx_tasks_backdate(struct sx_tasks *tasks);
/* Turn the changes into entries. The trace does this when a reader's open returns. */
struct sx_error *sx_tasks_build(struct sx_tasks *tasks);
/* The thread at @ts, or its first entry if that is later. NULL: the id is unknown. */
const struct sx_task *sx_tasks_at(const struct sx_tasks *tasks, int32_t tid, int64_t ts);
/* The time up to which sx_tasks_at() gives @task, for callers that remember the last answer. */
int64_t sx_tasks_until(const struct sx_tasks *tasks, const struct sx_task *task);
void sx_tasks_fini(struct sx_tasks *tasks);
