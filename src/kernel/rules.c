/* The fields that LTTng gives to events: their names, order, types and values. */
#include "kernel/parts.h"
#include "kernel/task_state.h"

enum how {
	SAME,
	PLAIN, /* a number that analyses need without its labels */
	U32,
	ADDRESS,
	ENUM,
	COMM,
	PRIORITY,
	RWBS,
	PROCESS, /* the process of the thread in @from */
	THREAD, /* the current one */
};

struct field_rule {
	const char *name;
	enum how how;
	const char *from; /* NULL: @name */
};

#define TASK                       \
	{ "comm", COMM },          \
	{                          \
		"tid", SAME, "pid" \
	}
#define SECTORS                       \
	{ "dev", U32 }, { "sector" }, \
	{                             \
		"nr_sector"           \
	}
#define ISSUER               \
	{ "tid", THREAD },   \
	{                    \
		"comm", COMM \
	}

/* Fields that an event lacks are left out, and those with no rule follow the others. */
static const struct event_rule {
	const char *start, *ends; /* of LTTng's names; each end is between spaces */
	struct field_rule fields[8];
} rules[] = {
	{ "sched_",
	  " switch ",
	  { { "prev_comm", COMM },
	    { "prev_tid", SAME, "prev_pid" },
	    { "prev_prio", PRIORITY },
	    { "prev_state", PLAIN },
	    { "next_comm", COMM },
	    { "next_tid", SAME, "next_pid" },
	    { "next_prio", PRIORITY } } },
	{ "sched_",
	  " waking wakeup wakeup_new ",
	  { TASK, { "prio", PRIORITY }, { "target_cpu" } } },
	{ "sched_",
	  " migrate_task process_exit process_free process_wait wait_task kthread_stop"
	  " stat_runtime stat_blocked stat_iowait stat_sleep stat_wait ",
	  { TASK, { "prio", PRIORITY } } },
	{ "sched_", " pi_setprio ", { TASK, { "oldprio", PRIORITY }, { "newprio", PRIORITY } } },
	{ "sched_",
	  " process_fork ",
	  { { "parent_comm", COMM },
	    { "parent_tid", SAME, "parent_pid" },
	    { "parent_pid", PROCESS },
	    { "child_comm", COMM },
	    { "child_tid", SAME, "child_pid" },
	    { "child_pid", PROCESS } } },
	{ "sched_",
	  " process_exec ",
	  { { "filename" }, { "tid", SAME, "pid" }, { "old_tid", SAME, "old_pid" } } },
	{ "irq_", " softirq_raise softirq_entry softirq_exit ", { { "vec", PLAIN } } },
	{ "irq_", " handler_exit ", { { "irq" }, { "ret", PLAIN } } },
	{ "block_",
	  " rq_insert rq_issue rq_merge io_start io_done ",
	  { SECTORS, { "bytes" }, { "tid", THREAD }, { "rwbs", RWBS }, { "comm", COMM } } },
	{ "block_",
	  " rq_complete rq_error rq_requeue rq_abort bio_complete ",
	  { SECTORS, { "error" }, { "error", SAME, "errors" }, { "rwbs", RWBS } } },
	{ "block_",
	  " bio_queue bio_bounce bio_backmerge bio_frontmerge getrq sleeprq ",
	  { SECTORS, { "rwbs", RWBS }, ISSUER } },
	{ "block_", " split ", { SECTORS, { "rwbs", RWBS }, { "new_sector" }, ISSUER } },
	{ "block_", " plug unplug ", { { "nr_rq" }, ISSUER } },
	{ "block_", " bio_remap ", { SECTORS, { "rwbs", RWBS } } },
	{ "block_", " rq_remap ", { SECTORS, { "old_dev" }, { "old_sector" }, { "rwbs", RWBS } } },
	{ "kmem_",
	  " mm_page_alloc mm_page_free ",
	  { { "page", ADDRESS }, { "pfn" }, { "order" }, { "gfp_flags", U32 } } },
	{ "kmem_",
	  " kmalloc kmalloc_node cache_alloc cache_alloc_node kfree cache_free ",
	  { { "call_site", ADDRESS },
	    { "ptr", ADDRESS },
	    { "bytes_req" },
	    { "bytes_alloc" },
	    { "gfp_flags", U32 },
	    { "node" } } },
	{ "timer_",
	  " hrtimer_start ",
	  { { "hrtimer" }, { "function" }, { "expires" }, { "softexpires" }, { "mode", ENUM } } },
	{ "skb_",
	  " kfree ",
	  { { "skbaddr" }, { "location" }, { "protocol" }, { "reason", ENUM } } },
	{ "signal_", " generate ", { { "sig" }, { "errno" }, { "code" }, { "comm", COMM } } },
};

/* LTTng counts from MAX_RT_PRIO, so the kernel's 120 is its 20. */
static int64_t get_priority(const struct sx_event *event, const struct sx_field *field)
{
	return sx_wrap_sub(sx_field_int(event, field->access.context), 100);
}

/* The kernel's letters are an optional F for a preflush, the operation, then its flags. */
static int64_t get_rwbs(const struct sx_event *event, const struct sx_field *field)
{
	enum { FLUSH = 256, FUA = 512, PREFLUSH = 1024 };
	static const char letters[] = "WDRABSME";
	struct sx_span text = sx_field_text(event, field->access.context);
	size_t operation = text.size > 1 && text.data[0] == 'F' && strchr("WDFRN", text.data[1]);
	int64_t mask = operation ? PREFLUSH : 0;

	for (size_t i = operation; i < text.size; i++) {
		const char *letter = strchr(letters, text.data[i]);

		if (letter)
			mask |= 1 << (letter - letters);
		else if (text.data[i] == 'F')
			mask |= i == operation ? FLUSH : FUA;
	}
	return mask;
}

static int64_t get_process(const struct sx_event *event, const struct sx_field *field)
{
	const struct sx_task *task = view_task(field->cls->source->view_state,
					       sx_field_int(event, field->access.context), event);

	return task ? task->pid : -1;
}

/* The tracepoint's own id is the one that the scheduler's events use, even in a pid namespace. */
static int64_t get_thread(const struct sx_event *event, const struct sx_field *field)
{
	return field->access.context ? sx_field_int(event, field->access.context) : event->tid;
}

static void follow(struct sx_maker *maker, const struct field_rule *rule)
{
	const struct sx_class *native = maker->native;
	const struct sx_field *from = sx_class_find(native, rule->from ?: rule->name);

	if (rule->how == THREAD) {
		from = sx_class_find(native, "common_pid");
		sx_maker_compute(maker, rule->name, SX_TYPE_S32, get_thread, from);
		return;
	}
	if (!from || from->scope != SX_SCOPE_PAYLOAD)
		return;

	bool is_integer = from->type.kind == SX_INT, is_text = from->type.kind == SX_STRING;

	if ((rule->how == PRIORITY || rule->how == PROCESS) && is_integer) {
		sx_maker_use(maker, from);
		sx_maker_compute(maker, rule->name, SX_TYPE_S32,
				 rule->how == PRIORITY ? get_priority : get_process, from);
	} else if (rule->how == RWBS && is_text) {
		sx_maker_use(maker, from);
		sx_maker_compute(maker, rule->name, SX_TYPE_U32, get_rwbs, from);
	} else {
		struct sx_field *field = sx_maker_copy(maker, rule->name, from);

		if (rule->how == COMM && is_text)
			field->type = SX_TYPE_COMM;
		else if (rule->how == U32 && is_integer && from->type.bits > 32)
			sx_field_narrow(field, SX_TYPE_U32);
		else if (rule->how == ADDRESS && is_integer)
			field->type.show = SX_SHOW_POINTER;
		else if (rule->how == PLAIN)
			field->type.meaning = NULL;
		field->is_enum = rule->how == ENUM && is_integer;
	}
}

static const struct event_rule *find_rule(struct view_name name)
{
	char whole[64];
	size_t prefix = strlen(name.prefix), length = prefix + strlen(name.rest);

	if (length + 2 > sizeof(whole))
		return NULL;
	stpcpy(stpcpy(stpcpy(whole, name.prefix), name.rest), " ");
	for (const struct event_rule *rule = rules; rule < rules + SX_COUNT(rules); rule++) {
		if (*whole != *rule->start || !sx_starts_with(whole, rule->start))
			continue;

		char *end = whole + strlen(rule->start) - 1;

		*end = ' ';
		if (strstr(rule->ends, end))
			return rule;
		*end = '_';
	}
	return NULL;
}

static struct sx_span get_name(const struct sx_event *event, const struct sx_field *field)
{
	const struct sx_task *task = view_task(field->cls->source->view_state,
					       sx_field_int(event, field->access.context), event);

	return task && task->name.data ? task->name : sx_span_of(SX_UNKNOWN_TEXT);
}

static int64_t get_unknown(const struct sx_event *event, const struct sx_field *field)
{
	return -1;
}

/* A switch record tells preemption from sleep, and no more. */
static int64_t get_state(const struct sx_event *event, const struct sx_field *field)
{
	return sx_field_int(event, field->access.context) ? field->access.offset : 1;
}

static void add_side(struct sx_maker *maker, const char *from, const char *const names[3])
{
	const struct sx_field *tid = sx_class_find(maker->native, from);

	sx_maker_add(maker, names[0], SX_TYPE_COMM,
		     (struct sx_access){ SX_LOAD_GET_SPAN, .get_span = get_name, .context = tid });
	sx_maker_copy(maker, names[1], tid);
	sx_maker_compute(maker, names[2], SX_TYPE_S32, get_unknown, NULL);
}

static void describe_switch_record(struct sx_maker *maker)
{
	const struct sx_field *preempted = sx_class_find(maker->native, "preempted");

	add_side(maker, "prev_pid", (const char *[]){ "prev_comm", "prev_tid", "prev_prio" });
	sx_maker_use(maker, preempted);
	sx_maker_compute(maker, "prev_state", sx_type_int(64, true, SX_SHOW_DECIMAL), get_state,
			 preempted)
		->access.offset = sx_task_state_preempted(sx_source_kernel(maker->native->source));
	add_side(maker, "next_pid", (const char *[]){ "next_comm", "next_tid", "next_prio" });
}

struct sx_error *sx_view_add_twin(struct view *view, struct sx_maker *maker,
				  struct sx_class *native)
{
	struct view_name name = sx_view_name_of(view, native);
	const struct event_rule *rule = view->is_lttng ? NULL : find_rule(name);
	struct sx_class *twin;

	if (!rule && !*name.prefix && name.rest == native->name && !native->is_record)
		return NULL;
	sx_maker_start(maker, native);
	if (native->is_record) {
		name = (struct view_name){ "", "sched_switch" };
		describe_switch_record(maker);
	}
	for (size_t i = 0; rule && rule->fields[i].name; i++)
		follow(maker, &rule->fields[i]);
	SX_TRY(sx_maker_finish(maker, name.prefix, name.rest, &twin));
	native->lttng = twin;
	return NULL;
}
