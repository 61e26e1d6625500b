#include "read/ftrace/text_known.h"

#include "model/kernel_labels.h"

#include <fnmatch.h>

#define TASK "comm=%s pid=%d prio=%d"
#define SWITCH(state, arrow)                                            \
	"prev_comm=%s prev_pid=%d prev_prio=%d prev_state=" state arrow \
	" next_comm=%s next_pid=%d "                                    \
	"next_prio=%d"
#define SECTORS "%{sector}U + %{nr_sector}u"
#define DEVICE "%{dev}D %{rwbs}s "
#define REMAP DEVICE SECTORS " <- (%{old_dev}D) %{old_sector}U"
/* Since Linux 6.11 a request's priority follows its sectors, as class, hint and level. */
#define REQUEST(middle, last) \
	DEVICE middle SECTORS " [" last "]", DEVICE middle SECTORS " %*,%*,%* [" last "]"

static const struct {
	const char *events; /* an extended glob */
	const char *forms[SX_TEXT_MAX_FORMS + 1];
} known[] = {
	/* The kernel's text, then that of the plug-ins of trace-cmd and perf, and of raw reports.
	 */
	{ "sched:sched_switch",
	  { SWITCH("%T", " ==>"),
	    "%{prev_comm}s:%{prev_pid}d [%{prev_prio}d] %{prev_state}T ==> %{next_comm}s:%{next_pid}d [%{next_prio}d]",
	    SWITCH("%l", "") } },
	{ "sched:sched_@(waking|wakeup|wakeup_new)",
	  { TASK " target_cpu=%d", TASK " success=%d target_cpu=%d",
	    "%{comm}s:%{pid}d [%{prio}d]%*CPU:%{target_cpu}d" } },
	{ "sched:sched_migrate_task", { TASK " orig_cpu=%d dest_cpu=%d" } },
	{ "sched:sched_@(process_exit|process_free|process_wait|wait_task)", { TASK } },
	{ "sched:sched_process_fork",
	  { "comm=%{parent_comm}s pid=%{parent_pid}d child_comm=%s child_pid=%d",
	    "parent_comm=%s parent_pid=%d child_comm=%s child_pid=%d" } },
	{ "sched:sched_process_exec", { "filename=%s pid=%d old_pid=%d" } },
	{ "sched:sched_pi_setprio", { "comm=%s pid=%d oldprio=%d newprio=%d" } },
	{ "sched:sched_stat_runtime",
	  { "comm=%s pid=%d runtime=%U [ns] vruntime=%U [ns]", "comm=%s pid=%d runtime=%U" } },
	{ "sched:sched_stat_*", { "comm=%s pid=%d delay=%U" } },
	{ "task:task_newtask", { "pid=%d comm=%s clone_flags=%x oom_score_adj=%d" } },
	{ "task:task_rename", { "pid=%d oldcomm=%s newcomm=%s oom_score_adj=%d" } },
	{ "signal:signal_generate",
	  { "sig=%d errno=%d code=%d comm=%s pid=%d grp=%{group}d res=%{result}d",
	    "sig=%d errno=%d code=%d comm=%s pid=%d group=%d result=%d" } },
	{ "signal:signal_deliver", { "sig=%d errno=%d code=%d sa_handler=%x sa_flags=%x" } },

	{ "irq:irq_handler_entry", { "irq=%d name=%s" } },
	{ "irq:irq_handler_exit", { "irq=%d ret=%R" } },
	{ "irq:softirq_*", { "vec=%V [action=%*]", "vec=%V" } },
	{ "irq_vectors:*", { "vector=%d" } },
	{ "power:cpu_@(idle|frequency)", { "state=%u cpu_id=%u" } },

	{ "raw_syscalls:sys_enter", { "NR %{id}l (%{args}A)", "id=%l args=ARRAY[%{args}B]" } },
	{ "raw_syscalls:sys_exit", { "NR %{id}l = %{ret}l", "id=%l ret=%l" } },
	{ "syscalls:sys_exit_*", { "%{ret}E", "__syscall_nr=%d ret=%E" } },

	{ "block:block_@(rq_insert|rq_issue|rq_merge|io_start|io_done)",
	  { REQUEST("%{bytes}u (%{cmd}s) ", "%{comm}s") } },
	{ "block:block_rq_@(complete|error)", { REQUEST("(%{cmd}s) ", "%{error}d") } },
	{ "block:block_rq_requeue", { REQUEST("(%{cmd}s) ", "%*") } },
	{ "block:block_bio_complete", { DEVICE SECTORS " [%{error}d]" } },
	{ "block:block_bio_remap", { REMAP } },
	{ "block:block_rq_remap", { REMAP " %{nr_bios}u" } },
	{ "block:block_@(bio_*|getrq|sleeprq)", { DEVICE SECTORS " [%{comm}s]" } },
	{ "block:block_split", { DEVICE "%{sector}U / %{new_sector}U [%{comm}s]" } },
	{ "block:block_*_buffer", { "%{dev}D sector=%U size=%U" } },
	{ "block:block_plug", { "[%{comm}s]" } },
	{ "block:block_unplug", { "[%{comm}s] %{nr_rq}d" } },

	/* A record has no page: the kernel computes it for the text. */
	{ "kmem:mm_page_alloc", { "page=%* pfn=%X order=%u migratetype=%d gfp_flags=%v" } },
	{ "kmem:mm_page_free", { "page=%* pfn=%X order=%u" } },
	{ "timer:hrtimer_@(init|setup)", { "hrtimer=%x clockid=%C mode=%M" } },
	{ "timer:hrtimer_start",
	  { "hrtimer=%x function=%v expires=%l softexpires=%l mode=%M",
	    "hrtimer=%x function=%v expires=%l softexpires=%l" } },
	{ "timer:hrtimer_expire_entry", { "hrtimer=%x function=%v now=%l" } },
	{ "timer:hrtimer_@(cancel|expire_exit)", { "hrtimer=%x" } },
	{ "timer:timer_start", { "timer=%x function=%v expires=%U [timeout=%l]" } },
	{ "net:@(net_dev_queue|net_dev_xmit|netif_receive_skb|netif_rx)",
	  { "dev=%{name}s skbaddr=%x len=%u" } },
	{ "skb:kfree_skb",
	  { "skbaddr=%x protocol=%u location=%v reason: %{reason}s",
	    "skbaddr=%x rx_sk=%x protocol=%u location=%v reason: %{reason}s" } },
	{ "workqueue:workqueue_queue_work", { "work struct=%{work}x" } },
	{ "workqueue:*", { "work struct %{work}x: function %v", "work struct %{work}x" } },

	{ "ftrace:@(print|bprint|bputs)",
	  { "ip=%v buf=%s", "ip=%v (%*) buf=%s", "%{ip}s:%_%{buf}s", "%{buf}s" } },
	{ "ftrace:function",
	  { "%{ip}v <-- %{parent_ip}v", "%{ip}s(%*) <-%{parent_ip}v", "%{ip}v <-%{parent_ip}v",
	    "%{ip}s(%*", "%{ip}v" } },
	{ "ftrace:funcgraph_entry",
	  { "--> %{func}v (%{depth}d)", "%{duration_ns}t|%{depth}I%{func}s(%*",
	    "%*|%{depth}I%{func}s(%*" } },
	{ "ftrace:funcgraph_exit",
	  { "<-- %{func}v (%{depth}d) (start: %{calltime}x  end: %{rettime}x)",
	    "func=%v depth=%d overrun=%u calltime=%x rettime=%x", "%{duration_ns}t|%{depth}I}%*",
	    "%*|%{depth}I}%*" } },
	{ "ftrace:@(*_stack|raw_data)", { "%{text}s" } },
};

const char *const *sx_text_forms(const char *full_name)
{
	static const char *const none[] = { NULL };

	for (size_t i = 0; i < SX_COUNT(known); i++)
		if (!fnmatch(known[i].events, full_name, FNM_EXTMATCH))
			return known[i].forms;
	return none;
}

static const struct {
	const char *system, *events;
} systems[] = {
	{ "sched", "sched_*" },
	{ "raw_syscalls", "sys_@(enter|exit)" },
	{ "syscalls", "sys_@(enter|exit)_*" },
	{ "irq", "@(irq_handler|softirq|tasklet)_*" },
	{ "irq_vectors",
	  "@(local_timer|reschedule|call_function|call_function_single|irq_work|x86_platform_ipi|spurious_apic|error_apic|thermal_apic|threshold_apic|deferred_error_apic)_@(entry|exit)" },
	{ "ftrace", "@(print|bprint|bputs|function|funcgraph_*|kernel_stack|user_stack|raw_data)" },
	{ "block", "block_*" },
	{ "signal", "signal_*" },
	{ "task", "task_@(newtask|rename)" },
	{ "timer", "@(hrtimer_*|timer_*|itimer_*|tick_stop)" },
	{ "power",
	  "@(cpu_idle*|cpu_frequency*|clock_enable|clock_disable|clock_set_rate|suspend_resume|wakeup_source_*)" },
	{ "kmem", "@(mm_page_*|kmalloc*|kfree|kmem_cache_*|rss_stat)" },
	{ "vmscan", "@(mm_vmscan_*|mm_shrink_slab_*)" },
	{ "compaction", "mm_compaction_*" },
	{ "filemap", "mm_filemap_*" },
	{ "exceptions", "page_fault_@(user|kernel)" },
	{ "net", "@(net_dev_*|netif_*|napi_gro_*)" },
	{ "napi", "napi_poll" },
	{ "skb", "@(kfree_skb|consume_skb|skb_copy_datagram_iovec)" },
	{ "sock", "@(inet_sock_set_state|sock_*)" },
	{ "tcp", "tcp_*" },
	{ "workqueue", "workqueue_*" },
	{ "ipi", "ipi_*" },
	{ "rcu", "rcu_*" },
	{ "module", "module_*" },
	{ "printk", "console" },
	{ "writeback", "@(writeback_*|global_dirty_state|balance_dirty_pages)" },
	{ "ext4", "ext4_*" },
	{ "jbd2", "jbd2_*" },
	{ "scsi", "scsi_*" },
	{ "binder", "binder_*" },
};

const char *sx_text_system(const char *name)
{
	for (size_t i = 0; i < SX_COUNT(systems); i++)
		if (!fnmatch(systems[i].events, name, FNM_EXTMATCH))
			return systems[i].system;
	return NULL;
}

#define LABEL(name, value)         \
	{                          \
		name, value, value \
	}

static const struct sx_label irq_results[] = { LABEL("unhandled", 0), LABEL("handled", 1) };
static const struct sx_label clocks[] = { LABEL("CLOCK_REALTIME", 0), LABEL("CLOCK_MONOTONIC", 1),
					  LABEL("CLOCK_BOOTTIME", 7), LABEL("CLOCK_TAI", 11) };
static const struct sx_label timer_bases[] = { LABEL("ABS", 0) };
static const struct sx_label timer_modes[] = { LABEL("REL", 1), LABEL("PINNED", 2),
					       LABEL("SOFT", 4), LABEL("HARD", 8) };
/* As in asm-generic/fcntl.h; a text does not say which architecture's they are. */
static const struct sx_label read_only[] = { LABEL("O_RDONLY", 0) };
static const struct sx_label open_flags[] = {
	LABEL("O_WRONLY", 01),	       LABEL("O_RDWR", 02),	      LABEL("O_CREAT", 0100),
	LABEL("O_EXCL", 0200),	       LABEL("O_NOCTTY", 0400),	      LABEL("O_TRUNC", 01000),
	LABEL("O_APPEND", 02000),      LABEL("O_NONBLOCK", 04000),    LABEL("O_SYNC", 04010000),
	LABEL("O_DSYNC", 010000),      LABEL("O_DIRECT", 040000),     LABEL("O_LARGEFILE", 0100000),
	LABEL("O_TMPFILE", 020200000), LABEL("O_DIRECTORY", 0200000), LABEL("O_NOFOLLOW", 0400000),
	LABEL("O_NOATIME", 01000000),  LABEL("O_CLOEXEC", 02000000),  LABEL("O_PATH", 010000000),
};

const struct sx_meaning *sx_text_meaning(char letter)
{
	static const char letters[] = "RCMO";
	static const struct sx_meaning meanings[] = {
		{ irq_results, NULL, SX_COUNT(irq_results) },
		{ clocks, NULL, SX_COUNT(clocks) },
		{ timer_bases, timer_modes, SX_COUNT(timer_bases), SX_COUNT(timer_modes) },
		{ read_only, open_flags, SX_COUNT(read_only), SX_COUNT(open_flags) },
	};
	const char *at = strchr(letters, letter);

	if (letter == 'V' || letter == 'T')
		return letter == 'V' ? &sx_softirq_labels : &sx_task_state_labels;
	return at && letter ? &meanings[at - letters] : NULL;
}

bool sx_text_take_state(struct sx_text *t, uint64_t *out)
{
	enum { UNINTERRUPTIBLE = 2, IDLE = 128, PREEMPTED = 256, NO_LOAD = 512, MODIFIER = 1024 };
	/* Before 4.14, x is a dead task and D|N an idle one. Old plug-ins print I as W. */
	static const uint16_t bits[128] = {
		['R'] = MODIFIER, ['S'] = 1,	    ['D'] = UNINTERRUPTIBLE,
		['T'] = 4,	  ['t'] = 8,	    ['X'] = 16,
		['x'] = 16,	  ['Z'] = 32,	    ['P'] = 64,
		['I'] = IDLE,	  ['W'] = IDLE,	    ['+'] = PREEMPTED,
		['N'] = NO_LOAD,  ['K'] = MODIFIER, ['n'] = MODIFIER,
		['|'] = MODIFIER,
	};
	const uint8_t *start = t->at;
	uint64_t state = 0;

	while (t->at < t->end && *t->at < SX_COUNT(bits) && bits[*t->at])
		state |= bits[*t->at++];
	if (state & NO_LOAD)
		state = IDLE;
	else if (state & (IDLE - 1))
		state &= ~IDLE;
	*out = state & (NO_LOAD - 1);
	return t->at != start;
}
