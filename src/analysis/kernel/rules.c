/* Which events build the kernel's state, and from which of the merged traces. */
#include "analysis/kernel/tracker.h"
#include "kernel/needs.h"

/* @name is for sx_rule_fits(), and @fields for sx_rule_bind(). */
static const struct rule {
	const char *name;
	typeof(sx_on_switch) *handle;
	enum sx_event_group group;
	const char *fields[SX_RULE_FIELDS];
} rules[] = {
	/* clang-format off */
	{ "syscall_entry_*", sx_on_syscall_entry, SX_GROUP_SYSCALL },
	{ "syscall_exit_*", sx_on_syscall_exit, SX_GROUP_SYSCALL, { "?id" } },
	{ "compat_syscall_entry_*", sx_on_syscall_entry, SX_GROUP_SYSCALL },
	{ "compat_syscall_exit_*", sx_on_syscall_exit, SX_GROUP_SYSCALL },
	{ "sched_switch", sx_on_switch, SX_GROUP_SCHED,
	  { "prev_tid", "?$prev_comm", "?prev_prio", "next_tid", "?$next_comm", "?next_prio",
	    "?prev_state" } },
	{ "sched_waking", sx_on_waking, SX_GROUP_SCHED, { "tid", "?$comm", "?prio", "?target_cpu" } },
	{ "sched_wakeup", sx_on_wakeup, SX_GROUP_SCHED, { "tid", "?$comm", "?prio", "?target_cpu" } },
	{ "sched_wakeup_new", sx_on_wakeup, SX_GROUP_SCHED,
	  { "tid", "?$comm", "?prio", "?target_cpu" } },
	{ "sched_migrate_task", sx_on_migrate, SX_GROUP_SCHED, { "tid", "dest_cpu" } },
	{ "sched_pi_setprio", sx_on_setprio, SX_GROUP_SCHED, { "tid", "newprio", "?oldprio" } },
	{ "sched_process_fork", sx_on_fork, SX_GROUP_SCHED,
	  { "parent_tid", "child_tid", "?child_pid", "?$child_comm" } },
	{ "sched_process_exec", sx_on_exec, SX_GROUP_SCHED, { "tid", "?old_tid", "$filename" } },
	{ "sched_process_exit", sx_on_exit, SX_GROUP_SCHED, { "tid" } },
	{ "sched_process_free", sx_on_free, SX_GROUP_SCHED, { "tid" } },
	{ "task_rename", sx_on_rename, SX_GROUP_SCHED, { "pid", "$newcomm" } },
	{ "lttng_statedump_process_state", sx_on_dump_thread, SX_GROUP_SCHED,
	  { "tid", "?pid", "?ppid", "?$name", "?status", "?cpu" } },
	{ "irq_handler_entry", sx_on_irq_entry, SX_GROUP_IRQ, { "irq", "?$name" } },
	{ "irq_handler_exit", sx_on_irq_exit, SX_GROUP_IRQ, { "irq" } },
	{ "x86_irq_vectors_*_entry", sx_on_irq_entry, SX_GROUP_IRQ, { "vector" } },
	{ "x86_irq_vectors_*_exit", sx_on_irq_exit, SX_GROUP_IRQ, { "vector" } },
	{ "irq_softirq_raise", sx_on_softirq_raise, SX_GROUP_IRQ, { "vec" } },
	{ "irq_softirq_entry", sx_on_softirq_entry, SX_GROUP_IRQ, { "vec" } },
	{ "irq_softirq_exit", sx_on_softirq_exit, SX_GROUP_IRQ, { "vec" } },
	{ "power_cpu_frequency", sx_on_frequency, SX_GROUP_POWER, { "cpu_id", "state" } },
	/* The rest only feed the details. */
	{ "power_cpu_idle", sx_on_idle, SX_GROUP_POWER, { "cpu_id", "state" } },
	{ "timer_hrtimer_expire_entry", sx_on_timer_entry, SX_GROUP_TIMER },
	{ "timer_hrtimer_expire_exit", sx_on_timer_exit, SX_GROUP_TIMER },
	{ "timer_expire_entry", sx_on_timer_entry, SX_GROUP_TIMER },
	{ "timer_expire_exit", sx_on_timer_exit, SX_GROUP_TIMER },
	{ "net_dev_queue", sx_on_send, SX_GROUP_NET, { "$name" } },
	{ "block_rq_complete", sx_on_disk_complete, SX_GROUP_DISK, { "dev", "?sector", "?rwbs" } },
	{ "lttng_statedump_block_device", sx_on_dump_disk, SX_GROUP_DISK, { "dev", "$diskname" } },
	/* clang-format on */
};

static void bind_class(struct sx_tracker *tracker, const struct sx_class *cls)
{
	struct sx_binding *binding = &tracker->bindings[cls->index];
	struct sx_span middle;

	for (const struct rule *rule = rules; rule < rules + SX_COUNT(rules); rule++) {
		if (!sx_rule_fits(rule->name, cls->name, &middle))
			continue;
		if (sx_rule_bind(cls, rule->fields, binding->fields)) {
			binding->handle = rule->handle;
			binding->group = rule->group;
			binding->name = sx_history_string(tracker->history, middle).text_id;
			binding->kernel = sx_source_kernel(cls->source);
		}
		return;
	}
}

static bool is_switch(const struct sx_class *cls, void *bindings)
{
	return ((struct sx_binding *)bindings)[cls->index].handle == sx_on_switch;
}

struct sx_error *sx_tracker_bind(struct sx_tracker *tracker, struct sx_trace *trace)
{
	SX_AUTO(sx_freep) uint8_t *groups = SX_NEED(calloc(trace->classes.count + 1, 1));

	tracker->bindings =
		SX_NEED(sx_arena_new(&tracker->arena, struct sx_binding, trace->classes.count + 1));
	sx_vec_each(cls, &trace->classes) {
		if (sx_class_is_named(*cls, SX_NAMES_LTTNG))
			bind_class(tracker, *cls);
		groups[(*cls)->index] = tracker->bindings[(*cls)->index].group;
	}
	SX_TRY(sx_rules_choose(trace, groups, is_switch, tracker->bindings, "the kernel's state",
			       &tracker->kernel->source));
	if (!tracker->kernel->source)
		return sx_need_error(SX_NEED_STATE, trace);
	sx_vec_each(cls, &trace->classes) {
		if (!groups[(*cls)->index])
			tracker->bindings[(*cls)->index].handle = NULL;
		else if ((*cls)->is_loss)
			tracker->bindings[(*cls)->index].handle = sx_on_loss;
	}
	return NULL;
}
