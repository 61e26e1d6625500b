/* The names that LTTng gives to events. */
#include "kernel/parts.h"

/* LTTng starts the names of these systems' events with the system, if the kernel does not. */
static const char *const systems[] = {
	"asoc_",       "btrfs_",  "irq_",    "jbd_",	"kmem_",  "power_",
	"preemptirq_", "printk_", "random_", "regmap_", "timer_", "writeback_",
};

/* The first rule whose @start begins the name puts @prefix in the place of its first @cut bytes. */
static const struct rename {
	const char *system; /* NULL: any, or none, as in text and in the traces of old LTTng */
	const char *start, *prefix;
	size_t cut;
} renames[] = {
	{ NULL, "softirq_", "irq_" },
	{ NULL, "hrtimer_", "timer_" },
	{ NULL, "itimer_", "timer_" },
	{ NULL, "mm_page_", "kmem_" },
	{ NULL, "kmalloc", "kmem_" },
	{ NULL, "kfree_skb", "skb_kfree", 9 },
	{ NULL, "kfree", "kmem_" },
	{ NULL, "consume_skb", "skb_consume", 11 },
	{ NULL, "cpu_idle", "power_" },
	{ NULL, "cpu_frequency", "power_" },
	{ NULL, "wakeup_source_", "power_" },
	{ NULL, "netif_", "net_if_", 6 },
	{ NULL, "napi_gro_", "net_" },
	{ NULL, "mm_compaction_", "", 3 },
	{ NULL, "mm_shrink_slab_", "mm_vmscan_", 3 },
	{ "writeback", "folio_wait_writeback", "writeback_folio_wait", 20 },
	{ "irq_vectors", "", "x86_irq_vectors_" },
	{ "exceptions", "", "x86_exceptions_" },
	{ "kvmmmu", "kvm_mmu_", "" },
	{ "kvmmmu", "", "kvm_mmu_" },
}, old_lttng_renames[] = {
	{ NULL, "sys_", "syscall_entry_", 4 },
	{ NULL, "compat_sys_", "compat_syscall_entry_", 11 },
	{ NULL, "exit_syscall", "syscall_exit_unknown", 12 },
};

/* What the kvm system has on x86 alone, after "kvm_". */
static const char *const kvm_x86[] = {
	"apic",
	"cpuid",
	"cr",
	"emulate_insn",
	"entry",
	"eoi",
	"exit",
	"hv_hypercall",
	"hypercall",
	"inj_",
	"invlpga",
	"msr",
	"nested_",
	"page_fault",
	"pic_",
	"pio",
	"pv_eoi",
	"skinit",
	"track_tsc",
	"update_master_clock",
	"write_tsc_offset",
};

static const struct rename *find(const struct rename *rule, size_t count, struct sx_span system,
				 const char *name)
{
	for (; count--; rule++)
		if ((rule->system ? sx_span_is(system, rule->system) : *name == *rule->start) &&
		    sx_starts_with(name, rule->start))
			return rule;
	return NULL;
}

struct view_name sx_view_name_of(const struct view *view, const struct sx_class *cls)
{
	/* CTF that perf wrote has a tracepoint's whole name, and nothing else to mark it. */
	bool has_system = cls->is_tracepoint || !view->source->tracepoints;
	const char *colon = has_system ? strchr(cls->name, ':') : NULL;
	const char *name = colon ? colon + 1 : cls->name;
	struct sx_span system = { (const uint8_t *)cls->name, colon ? colon - cls->name : 0 };
	const struct rename *rule = find(renames, SX_COUNT(renames), system, name);

	if (colon && (sx_starts_with(cls->name, "probe") || !colon[1]))
		return (struct view_name){ "", colon[1] ? name : cls->name };
	if (!rule && view->is_lttng)
		rule = find(old_lttng_renames, SX_COUNT(old_lttng_renames), system, name);
	if (rule)
		return (struct view_name){ rule->prefix, name + rule->cut };
	for (size_t i = 0; i < SX_COUNT(systems); i++)
		if (strlen(systems[i]) == system.size + 1 &&
		    !memcmp(systems[i], system.data, system.size) &&
		    !sx_starts_with(name, systems[i]))
			return (struct view_name){ systems[i], name };
	if (sx_starts_with(cls->name, "kvm:kvm_") && view_is_x86(view))
		for (size_t i = 0; i < SX_COUNT(kvm_x86); i++)
			if (sx_starts_with(name + 4, kvm_x86[i]))
				return (struct view_name){ "kvm_x86_", name + 4 };
	return (struct view_name){ "", name };
}
