/* What is remembered while the kernel's state is built, and the handlers of its events. */
#pragma once

#include "analysis/kernel/kernel.h"
#include "analysis/rules.h"

struct sx_tracker;

enum { SX_MAX_NESTED_IRQS = 16, SX_NET_RX = 3 };

/* In a system call or not. It is unknown until an entry or exit is seen, and after a loss. */
struct sx_mode {
	int32_t syscall; /* the id of its name; 0: none */
	bool is_known;
};

struct sx_tracked_thread {
	struct sx_kernel_thread ids;
	struct sx_tracked_cpu *cpu; /* where it runs, or NULL */
	struct sx_tracked_cpu *moved_from; /* where it still seemed to run when it came to @cpu */
	struct sx_tracked_thread *booster; /* the last that lent it a priority */
	struct sx_mode mode;
	int64_t known_since; /* if @is_known */
	int64_t early_cause; /* of a wake-up that came while it still ran; 0: none */
	bool is_early_done; /* that wake-up was a sched_wakeup, so none will follow it */
	bool is_queue_stale; /* it is from sched_waking, which comes before a CPU is chosen */
	bool ran_in_gap; /* so a wake-up before its last switch out may be lost */
	bool is_listed; /* in sx_tracker.known */
	bool is_known, is_forked, is_dead, was_switched_out;
};

/* An interrupt or a softirq on one CPU, or its line: the same across all CPUs. */
struct sx_handler {
	struct sx_handler *line;
	struct sx_handler *next; /* the CPU's softirqs are a list */
	int64_t number, cause;
	int32_t attribute;
	int32_t value; /* a softirq's; on an interrupt's line, how many CPUs handle it */
	int32_t counts[(SX_CPU_SOFTIRQ | SX_SOFTIRQ_RAISED) + 1]; /* on a line: CPUs by value */
};

struct sx_tracked_cpu {
	struct sx_kernel_cpu ids;
	int32_t number;
	struct sx_tracked_thread *thread; /* NULL: unknown */
	struct sx_mode mode; /* of the unknown thread */
	int64_t mode_since;
	bool is_heard; /* it has had an event since the start, or since its last loss */
	bool is_context_known; /* it cannot be inside a handler whose entry was not seen */
	bool has_left_irq; /* one whose entry was not seen */
	int64_t heard_since, last_time, change_time, switch_time, gap_end;

	struct sx_handler *irqs[SX_MAX_NESTED_IRQS], *softirq, *softirqs;
	unsigned irq_depth, raised;
	bool is_between_softirqs;
	unsigned timer_level; /* 0, or 1 + sx_cpu_depth() when a timer began to run */
	unsigned disk_level; /* the same for the last completion of a disk request */
	int64_t disk_time, disk_device, disk_flags;
	int32_t sender; /* the thread whose packet waits for NET_RX here, or 0 */
};

/* A class's handler, with the fields that its rule lists. One that the class lacks is NULL. */
struct sx_binding {
	void (*handle)(struct sx_tracker *tracker, struct sx_tracked_cpu *cpu,
		       const struct sx_event *event, const struct sx_binding *binding);
	const struct sx_field *fields[SX_RULE_FIELDS];
	enum sx_event_group group;
	int32_t name; /* the id of what the '*' of the rule stood for: a call or a vector */
	unsigned kernel; /* the source's version */
};

struct sx_tracker {
	struct sx_kernel *kernel;
	struct sx_history *history, *details; /* the kernel's */
	struct sx_binding *bindings; /* by class index */
	struct sx_arena arena;
	SX_VEC(struct sx_tracked_thread *) threads;
	SX_VEC(struct sx_tracked_thread *) known; /* those whose state a loss would put in doubt */
	SX_VEC(struct sx_tracked_cpu *) cpus; /* by number; NULL where there is none */
	SX_VEC(struct sx_handler *) handlers;
	struct sx_map handler_places, disks;
	struct sx_tracked_thread spare; /* stands in for one that could not be made */
	int32_t threads_attribute, cpus_attribute;
	int64_t gap_end; /* of the latest loss on any CPU */
	unsigned groups_seen;
	sx_gaps gaps; /* the kernel's, and with CPU -1 the ends of recordings */
	size_t gaps_entered;
	int64_t next_gap; /* when the next one begins */
	bool knows_gaps,
		needs_gaps; /* the latter ends a pass that met a loss without knowing them */
	uint64_t switches, missed_switches;
	bool expects_syscalls;
	bool doubts_tids; /* events name threads otherwise than switches do, as in a container */
};

#define SX_HANDLER(name)                                                  \
	void name(struct sx_tracker *tracker, struct sx_tracked_cpu *cpu, \
		  const struct sx_event *event, const struct sx_binding *binding)

/* The integer in the rule's field number @index, or -1 if the class lacks it. */
SX_INLINE int64_t sx_bound_int(const struct sx_event *event, const struct sx_binding *binding,
			       unsigned index)
{
	return binding->fields[index] ? sx_field_int(event, binding->fields[index]) : -1;
}

SX_INLINE void sx_track_int(struct sx_tracker *tracker, int32_t attribute, int64_t time,
			    int32_t value)
{
	sx_history_set(tracker->history, attribute, time, sx_state_int(value));
}

/* Any value in either history, out of line: for all but the most frequent changes. */
void sx_track(struct sx_history *history, int32_t attribute, int64_t time, struct sx_state value);

static inline void sx_track_null(struct sx_tracker *tracker, int32_t attribute, int64_t time)
{
	sx_track(tracker->history, attribute, time, SX_NULL_STATE);
}

/* A long in the details, if they are wanted. Negative is null. */
static inline void sx_track_detail(struct sx_tracker *tracker, int32_t attribute, int64_t time,
				   int64_t value)
{
	if (tracker->details)
		sx_track(tracker->details, attribute, time,
			 value < 0 ? SX_NULL_STATE : sx_state_long(value));
}

int32_t sx_tracker_add_detail(struct sx_tracker *tracker);

static inline void sx_thread_end_spin(struct sx_tracker *tracker,
				      const struct sx_tracked_thread *thread, int64_t time)
{
	if (SX_UNLIKELY(thread->ids.lock_owner > 0))
		sx_track_detail(tracker, thread->ids.lock_owner, time, -1);
}

/* Zeroed memory that lasts as long as the tracker. NULL has been noted as a failure. */
void *sx_tracker_new(struct sx_tracker *tracker, size_t size);

static inline unsigned sx_cpu_depth(const struct sx_tracked_cpu *cpu)
{
	return cpu->irq_depth + !!cpu->softirq;
}

/* The innermost handler, or NULL. */
static inline const struct sx_handler *sx_cpu_handler(const struct sx_tracked_cpu *cpu)
{
	return cpu->irq_depth ? cpu->irqs[cpu->irq_depth - 1] : cpu->softirq;
}

/* The key of sx_kernel.thread_places. */
static inline uint64_t sx_thread_key(int32_t tid, int32_t cpu)
{
	return tid ? (uint32_t)tid : (uint64_t)1 << 32 | (uint32_t)cpu;
}

/* rules.c */
struct sx_error *sx_tracker_bind(struct sx_tracker *tracker, struct sx_trace *trace);

/* pairs.c */
struct sx_error *sx_tracker_pair(struct sx_tracker *tracker, const struct sx_trace *trace);

/* threads.c: who runs where. */
struct sx_tracked_thread *sx_tracker_thread(struct sx_tracker *tracker, int32_t tid,
					    const struct sx_tracked_cpu *cpu);
/* NULL if @number is no CPU's, or after a failure. */
struct sx_tracked_cpu *sx_tracker_cpu(struct sx_tracker *tracker, int64_t number);
/* Note that the thread's state is known from @time on, unless it already was. */
void sx_thread_know(struct sx_tracker *tracker, struct sx_tracked_thread *thread, int64_t time);
void sx_thread_set_mode(struct sx_tracker *tracker, struct sx_tracked_thread *thread, int64_t time,
			struct sx_mode mode);
/* Put @thread on @cpu, or take the CPU's thread off. Its state is the caller's to set. */
void sx_cpu_enter(struct sx_tracker *tracker, struct sx_tracked_cpu *cpu,
		  struct sx_tracked_thread *thread, int64_t time);
void sx_cpu_leave(struct sx_tracker *tracker, struct sx_tracked_cpu *cpu, int64_t time);
/* Only whole intervals can be amended, so a thread whose mode is open gets its own on the CPU. */
void sx_cpu_keep_apart(struct sx_tracker *tracker, struct sx_tracked_cpu *cpu, int64_t time);
/* An event at @time shows that @thread, which is not the CPU's as far as was known, runs there. */
void sx_cpu_adopt(struct sx_tracker *tracker, struct sx_tracked_cpu *cpu,
		  struct sx_tracked_thread *thread, int64_t time);
/* Set the states of the CPU and of its thread from what they are doing. */
void sx_cpu_refresh(struct sx_tracker *tracker, struct sx_tracked_cpu *cpu, int64_t time);
SX_HANDLER(sx_on_syscall_entry);
SX_HANDLER(sx_on_syscall_exit);

/* losses.c */
void sx_thread_forget(struct sx_tracker *tracker, struct sx_tracked_thread *thread, int64_t time);
/* Nothing more is known about what the CPU does. */
void sx_cpu_forget(struct sx_tracker *tracker, struct sx_tracked_cpu *cpu, int64_t time);
/* A switch went unrecorded, at any time between the CPU's last event and @time. */
void sx_cpu_lose_track(struct sx_tracker *tracker, struct sx_tracked_cpu *cpu, int64_t time);
/* The first event after the start or a loss. */
void sx_cpu_hear(struct sx_tracker *tracker, struct sx_tracked_cpu *cpu, int64_t time);
/* Forget what the gaps that begin up to @time put in doubt. */
void sx_tracker_enter_gaps(struct sx_tracker *tracker, int64_t time);
SX_HANDLER(sx_on_loss);

/* losses.c, before the pass. */
/* Fill the list of gaps: with losses only if @knows_gaps is set, since that takes a pass. */
struct sx_error *sx_tracker_find_gaps(struct sx_tracker *tracker, struct sx_trace *trace);

/* hindsight.c */
/* From @since to @now the thread was in that system call, or with 0 in none that is known. */
void sx_thread_amend_mode(struct sx_tracker *tracker, struct sx_tracked_thread *thread,
			  int64_t since, int64_t now, int32_t syscall);
/* The CPU has been in a handler of that kind ever since it was first heard. */
void sx_cpu_amend_context(struct sx_tracker *tracker, struct sx_tracked_cpu *cpu, int state);
/* The thread, which seemed to wait, has been running since some unknown time. */
void sx_thread_doubt_wait(struct sx_tracker *tracker, struct sx_tracked_thread *thread);
/* The thread may be one whose own events were not recorded, so its last state did not last. */
void sx_thread_doubt_outsider(struct sx_tracker *tracker, struct sx_tracked_thread *thread,
			      int64_t end);
/* No event will tell whether a wake-up before the thread's switch out kept it from sleeping. */
void sx_thread_doubt_sleep(struct sx_tracker *tracker, const struct sx_tracked_thread *thread);

/* sched.c */
SX_HANDLER(sx_on_switch);
SX_HANDLER(sx_on_waking);
SX_HANDLER(sx_on_wakeup);
SX_HANDLER(sx_on_migrate);
SX_HANDLER(sx_on_setprio);
/* Make a thread that is off its CPU wait for one. A negative @cause is none. */
void sx_thread_wake(struct sx_tracker *tracker, struct sx_tracked_thread *thread, int64_t time,
		    int64_t cause);

/* lives.c: births, names and deaths. */
void sx_thread_rename(struct sx_tracker *tracker, struct sx_tracked_thread *thread,
		      const struct sx_event *event, const struct sx_field *name);
void sx_thread_set_pid(struct sx_tracker *tracker, struct sx_tracked_thread *thread, int64_t time,
		       int32_t pid);
/* One of them runs where the other was thought to. If execve explains that, follow it. */
bool sx_threads_traded(struct sx_tracker *tracker, struct sx_tracked_thread *a,
		       struct sx_tracked_thread *b, int64_t time);
SX_HANDLER(sx_on_fork);
SX_HANDLER(sx_on_exec);
SX_HANDLER(sx_on_rename);
SX_HANDLER(sx_on_exit);
SX_HANDLER(sx_on_free);
SX_HANDLER(sx_on_dump_thread);

/* interrupts.c */
/* The CPU is in no handler, whatever exits were missed. */
void sx_cpu_end_handlers(struct sx_tracker *tracker, struct sx_tracked_cpu *cpu, int64_t time);
void sx_cpu_forget_softirqs(struct sx_tracker *tracker, struct sx_tracked_cpu *cpu, int64_t time);
SX_HANDLER(sx_on_irq_entry);
SX_HANDLER(sx_on_irq_exit);
SX_HANDLER(sx_on_softirq_raise);
SX_HANDLER(sx_on_softirq_entry);
SX_HANDLER(sx_on_softirq_exit);

/* power.c */
SX_HANDLER(sx_on_frequency);
SX_HANDLER(sx_on_idle);

/* causes.c */
/* A cause as a positive number. @id is a thread, or a name in the details; 0 is no name. */
int64_t sx_cause_pack(enum sx_cause_kind kind, int32_t cpu, int32_t id);
int64_t sx_cause_fork(int32_t cpu, int32_t parent);
/* What the CPU is running as @event happens. */
int64_t sx_cause_of(struct sx_tracker *tracker, const struct sx_tracked_cpu *cpu,
		    const struct sx_event *event);
SX_HANDLER(sx_on_timer_entry);
SX_HANDLER(sx_on_timer_exit);
SX_HANDLER(sx_on_send);
SX_HANDLER(sx_on_disk_complete);
SX_HANDLER(sx_on_dump_disk);

/* labels.c */
const char *sx_kernel_label(const struct sx_history *history, int32_t attribute,
			    struct sx_state value);
