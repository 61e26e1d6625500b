/*
 * The kernel's state: Trace Compass's attribute tree, and what the timeline and `why` need beyond
 * it. Once built it never changes, so threads may share it.
 */
#pragma once

#include "analysis/gaps.h"
#include "model/kernel_labels.h"
#include "model/trace.h"
#include "state/history.h"

enum { SX_COMM_LENGTH = 15 };

/* The values of Threads/TID. */
enum sx_thread_state {
	SX_THREAD_UNKNOWN,
	SX_THREAD_BLOCKED,
	SX_THREAD_USER,
	SX_THREAD_SYSCALL,
	SX_THREAD_INTERRUPTED,
	SX_THREAD_WAIT_CPU,
	SX_THREAD_WAIT_UNKNOWN,
	SX_THREAD_WAIT_FORK,
};

/* The values of CPUs/N. A softirq's attribute has SX_CPU_SOFTIRQ, SX_SOFTIRQ_RAISED or both. */
enum {
	SX_CPU_IDLE = 0,
	SX_SOFTIRQ_RAISED = 1,
	SX_CPU_USER = 2,
	SX_CPU_SYSCALL = 4,
	SX_CPU_SOFTIRQ = 8,
	SX_CPU_IRQ = 16,
};

/* A thread id's attributes. Any but @state may be SX_NO_ATTRIBUTE, which queries allow. */
struct sx_kernel_thread {
	int32_t tid; /* 0 for each CPU's idle thread */
	int32_t pid; /* the last that was known, or -1 */
	const char *name; /* the last that was known, or NULL */
	int32_t state, exec_name, syscall, prio, queue, ppid, tgid; /* in sx_kernel.history */
	int32_t cause, run_time; /* in sx_kernel.details */
	int32_t lock_owner; /* there too: the thread that it boosted, while it spins on that one's
			       lock */
};

/* The same for a CPU. All are SX_NO_ATTRIBUTE if the trace says nothing about it. */
struct sx_kernel_cpu {
	int32_t state, thread, frequency, irqs, softirqs; /* in sx_kernel.history */
	/* In sx_kernel.details. */
	int32_t run_time;
	int32_t idle_state; /* the C-state; null while awake */
	int32_t handler; /* the cause that stands for the innermost interrupt handler */
	int32_t sector; /* of the disk request that it last completed */
};

extern const struct sx_kernel_cpu sx_unseen_cpu;

struct sx_kernel {
	struct sx_history *history; /* the tree that `sextant state` prints */
	struct sx_history *details; /* NULL unless asked for; read it through the functions below */
	SX_VEC(struct sx_kernel_thread) threads; /* in order of appearance */
	struct sx_map thread_places; /* see sx_kernel_thread() */
	SX_VEC(struct sx_kernel_cpu) cpus; /* by number */
	sx_gaps gaps; /* by their beginning */
	const struct sx_source *source; /* of the switches */
	bool is_partial; /* many switches are missing, as when only one process was recorded */
	bool has_wakeups, has_syscalls, has_irqs; /* whether any such event occurred */
};

/*
 * Arrows, run times and `why` need @with_details. A trace that has no
 * sched_switch fails with SX_ERR_MISSING, and a hint that says what to record.
 */
struct sx_error *sx_kernel_open(struct sx_trace *trace, bool with_details, struct sx_kernel **out);
void sx_kernel_close(struct sx_kernel *kernel);

static inline void sx_kernel_closep(struct sx_kernel **kernel)
{
	sx_kernel_close(*kernel);
}

/* NULL if the thread never appears. @cpu matters only for the idle threads, whose @tid is 0. */
const struct sx_kernel_thread *sx_kernel_thread(const struct sx_kernel *kernel, int32_t tid,
						int32_t cpu);

/* "blocked", "waiting for CPU" and so on. */
const char *sx_thread_state_name(enum sx_thread_state state);

/* What woke a thread, or interrupted it. */
struct sx_cause {
	enum sx_cause_kind {
		SX_CAUSE_UNKNOWN,
		SX_CAUSE_THREAD,
		SX_CAUSE_IRQ,
		SX_CAUSE_SOFTIRQ,
		SX_CAUSE_TIMER,
		SX_CAUSE_DISK,
	} kind;
	int32_t cpu; /* where it ran; -1: unknown */
	int32_t tid; /* of a thread; else -1 */
	const char *name; /* of anything else, such as "24/virtio0", "NET_RX" or "vda"; or NULL */
	/* A disk's "read", "write" or "flush"; "packet" if a thread sent one; or NULL. */
	const char *operation;
	bool is_fork; /* the thread made the other one */
};

/* The cause that a value of sx_kernel_thread.cause stands for. */
struct sx_cause sx_kernel_cause(const struct sx_kernel *kernel, struct sx_state value);

struct sx_wakeup {
	int64_t time, run_time; /* of the wake-up, and when the thread then got a CPU */
	struct sx_cause by;
};

/*
 * Call @visit for the wake-ups of @thread whose wait for a CPU overlaps @begin to @end: all of
 * them, or with a @resolution above 1 about one for each cell of that many nanoseconds.
 */
struct sx_error *
sx_kernel_wakeups(const struct sx_kernel *kernel, const struct sx_kernel_thread *thread,
		  int64_t begin, int64_t end, int64_t resolution,
		  struct sx_error *(*visit)(const struct sx_wakeup *wakeup, void *context),
		  void *context);

/*
 * For each of @count rising @times, add to @sums how long a thread had been on a CPU before that
 * time, or a CPU had run other threads than its idle one. @run_time is the member of that name.
 * Usage between two times is the difference of their sums over the difference of the times.
 */
struct sx_error *sx_kernel_run_times(const struct sx_kernel *kernel, int32_t run_time,
				     const int64_t *times, size_t count, int64_t *sums);
