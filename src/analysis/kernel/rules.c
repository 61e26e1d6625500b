/* Which events build the kernel's state, and from which of the merged traces. */
#include "analysis/kernel/tracker.h"
#include "kernel/needs.h"

/* A '*' in @name stands for any text. Fields are integers; '$' marks text, and '?' optional. */
static const struct rule {
	const char *name;
	typeof(sx_on_switch) *handle;
	enum sx_event_group group;
	const char *fields[SX_RULE_FIELDS];
} rules[] = {
	/* clang-format off */
	{ "syscall_entry_*", sx_on_syscall_entry, SX_GROUP_SYSCALL },
	{ "syscall_exit_*", sx_on_syscall_exit, SX_GROUP_SYSCALL },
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
	{ "sched_pi_setprio", sx_on_setprio, SX_GROUP_SCHED, { "tid", "newprio" } },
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

/* Whether @name fits @pattern. *@middle is then what the '*' stood for. */
static bool fits(const char *pattern, const char *name, struct sx_span *middle)
{
	while (*pattern && *pattern == *name && *pattern != '*')
		pattern++, name++;
	*middle = (struct sx_span){ (const uint8_t *)name };
	if (*pattern != '*')
		return *pattern == *name;

	size_t length = strlen(name), tail = strlen(++pattern);

	middle->size = length - tail;
	return length > tail && !strcmp(name + middle->size, pattern);
}

static bool bind_fields(struct sx_binding *binding, const struct rule *rule,
			const struct sx_class *cls)
{
	for (size_t i = 0; i < SX_RULE_FIELDS && rule->fields[i]; i++) {
		bool is_optional = rule->fields[i][0] == '?';
		bool is_text = rule->fields[i][is_optional] == '$';
		const struct sx_field *field =
			sx_class_find(cls, rule->fields[i] + is_optional + is_text);

		if (field && field->scope == SX_SCOPE_PAYLOAD &&
		    field->type.kind == (is_text ? SX_STRING : SX_INT))
			binding->fields[i] = field;
		else if (!is_optional)
			return false;
	}
	return true;
}

static void bind_class(struct sx_tracker *tracker, const struct sx_class *cls)
{
	struct sx_binding *binding = &tracker->bindings[cls->index];
	struct sx_span middle;

	for (const struct rule *rule = rules; rule < rules + SX_COUNT(rules); rule++) {
		if (!fits(rule->name, cls->name, &middle))
			continue;
		if (bind_fields(binding, rule, cls)) {
			binding->handle = rule->handle;
			binding->group = rule->group;
			binding->name = sx_history_string(tracker->history, middle).text_id;
			binding->kernel = sx_source_kernel(cls->source);
		}
		return;
	}
}

/* What one of several merged traces offers, and what is taken from it. */
struct offer {
	struct sx_source *source;
	uint64_t switches;
	unsigned groups;
};

static int compare_offers(const void *left, const void *right)
{
	const struct offer *a = left, *b = right;

	return SX_CMP(b->switches, a->switches) ?: strcmp(a->source->path, b->source->path);
}

/* With no @counts, every class is taken to occur. */
static struct offer offer_of(const struct sx_tracker *tracker, struct sx_source *source,
			     const uint64_t *counts)
{
	struct offer offer = { source };

	sx_vec_each(cls, &source->classes) {
		const struct sx_binding *binding = &tracker->bindings[(*cls)->index];
		uint64_t count = counts ? counts[(*cls)->index] : 1;

		offer.groups |= count && !(*cls)->is_dump ? binding->group : 0;
		offer.switches += binding->handle == sx_on_switch ? count : 0;
	}
	return offer;
}

/*
 * Two tracers that saw the same switches would each undo the other's, and another machine has
 * other threads. So a trace only adds what the better ones lack, in kind or in time.
 */
static void take_offer(struct sx_tracker *tracker, struct offer *offers, size_t index)
{
	struct offer *offer = &offers[index];
	struct sx_source *source = offer->source;
	const char *host = offers[0].source->hostname;
	unsigned offered = offer->groups;

	if (host && source->hostname && strcmp(host, source->hostname) != 0)
		offer->groups = 0;
	for (const struct offer *better = offers; better < offer; better++)
		if (better->source->begin < source->end && source->begin < better->source->end)
			offer->groups &= ~better->groups;
	if (offered & ~offer->groups & SX_GROUP_SCHED && offer->switches)
		sx_source_note(source, SX_NOTE_REMARK,
			       "its switches are left out of the kernel's state, which follows %s",
			       offers[0].source->path);
	sx_vec_each(cls, &source->classes)
		if (!(tracker->bindings[(*cls)->index].group & offer->groups))
			tracker->bindings[(*cls)->index].handle = NULL;
	if (offer->groups && source->loss_class)
		tracker->bindings[source->loss_class->index].handle = sx_on_loss;
}

struct sx_error *sx_tracker_bind(struct sx_tracker *tracker, struct sx_trace *trace)
{
	SX_AUTO(sx_vec_fini) SX_VEC(struct offer) offers = {};
	SX_AUTO(sx_freep) uint64_t *counts = NULL;

	tracker->bindings =
		SX_NEED(sx_arena_new(&tracker->arena, struct sx_binding, trace->classes.count + 1));
	sx_vec_each(cls, &trace->classes)
		if (sx_class_is_named(*cls, SX_NAMES_LTTNG))
			bind_class(tracker, *cls);
	sx_vec_each(source, &trace->sources) {
		struct offer offer = offer_of(tracker, *source, NULL);

		if (offer.groups && !sx_vec_push(&offers, offer))
			return sx_error_nomem();
	}
	if (offers.count > 1) {
		SX_TRY(sx_trace_count(trace, SX_NAMES_LTTNG, &counts));
		sx_vec_each(offer, &offers)
			*offer = offer_of(tracker, offer->source, counts);
	}
	sx_vec_sort(&offers, compare_offers);
	if (!offers.count || !offers.items[0].switches)
		return sx_need_error(SX_NEED_STATE, trace);
	for (size_t i = 0; i < offers.count; i++)
		take_offer(tracker, offers.items, i);
	tracker->kernel->source = offers.items[0].source;
	return NULL;
}
