/* The view of threads: states, system calls and wake-ups. */
#include "server/kernel_views.h"

/* A row with more wake-ups than one for this many columns has no arrows. */
enum { WAKEUP_COLUMNS = 4 };

/* In the order in which a mixed column stacks them. */
static const struct {
	enum sx_thread_state state;
	const char *colour;
	bool is_faint;
} looks[] = {
	{ SX_THREAD_USER, SX_COLOUR_USER },
	{ SX_THREAD_SYSCALL, SX_COLOUR_SYSCALL },
	{ SX_THREAD_INTERRUPTED, SX_COLOUR_IRQ },
	{ SX_THREAD_WAIT_CPU, SX_COLOUR_WAIT },
	{ SX_THREAD_WAIT_FORK, "#f0e442" },
	{ SX_THREAD_WAIT_UNKNOWN, SX_COLOUR_WAIT, true },
	{ SX_THREAD_BLOCKED, SX_COLOUR_QUIET, true },
	{ SX_THREAD_UNKNOWN, "#b3a184", true },
};

static int style_of(const struct sx_graph_row *row, struct sx_state value)
{
	for (size_t i = 0; i < SX_COUNT(looks); i++)
		if (looks[i].state == value.integer)
			return i;
	return -1;
}

static struct sx_error *put_syscall(const struct sx_graph_row *row,
				    const struct sx_interval *interval, struct sx_buf *out)
{
	const struct sx_kernel_row *context = row->context;
	struct sx_interval call;

	SX_TRY(sx_history_at(row->history, context->thread->syscall, interval->start, &call));
	if (call.value.type == SX_STATE_STRING)
		sx_buf_text(out, call.value.text);
	return NULL;
}

static struct sx_error *label_of(const struct sx_graph_row *row, const struct sx_interval *interval,
				 struct sx_buf *out)
{
	int64_t state = interval->value.integer;

	/* Faint colours are hard to tell apart. */
	if (state == SX_THREAD_UNKNOWN || state == SX_THREAD_WAIT_UNKNOWN)
		sx_buf_text(out, sx_thread_state_name(state));
	return state == SX_THREAD_SYSCALL || state == SX_THREAD_BLOCKED ?
		       put_syscall(row, interval, out) :
		       NULL;
}

static struct sx_error *describe_waker(const struct sx_kernel_row *context, int64_t time,
				       struct sx_buf *reply)
{
	static const char *const kinds[] = { [SX_CAUSE_IRQ] = "interrupt",
					     [SX_CAUSE_SOFTIRQ] = "softirq",
					     [SX_CAUSE_TIMER] = "timer",
					     [SX_CAUSE_DISK] = "disk" };
	SX_AUTO(sx_buf_fini) struct sx_buf text = {};
	struct sx_interval wakeup;

	SX_TRY(sx_history_at(context->kernel->details, context->thread->cause, time, &wakeup));

	struct sx_cause cause = sx_kernel_cause(context->kernel, wakeup.value);

	if (cause.kind == SX_CAUSE_UNKNOWN)
		return NULL;
	if (cause.kind == SX_CAUSE_THREAD) {
		SX_TRY(sx_kernel_put_name(context->kernel, cause.tid, wakeup.start, &text));
		sx_buf_printf(&text, " %d", cause.tid);
	} else {
		sx_buf_text(&text, kinds[cause.kind]);
	}
	if (cause.name)
		sx_buf_printf(&text, " %s", cause.name);
	if (cause.operation)
		sx_buf_printf(&text, " %s", cause.operation);
	sx_reply(reply, ",'Woken by':%s", sx_buf_string(&text));
	return NULL;
}

static struct sx_error *describe_number(const struct sx_graph_row *row, int32_t attribute,
					int64_t time, const char *name, struct sx_buf *reply)
{
	struct sx_interval found;

	SX_TRY(sx_history_at(row->history, attribute, time, &found));
	if (found.value.type)
		sx_reply(reply, ",%s:'%jd'", name, found.value.integer);
	return NULL;
}

static struct sx_error *describe(const struct sx_graph_row *row, const struct sx_interval *interval,
				 struct sx_buf *reply)
{
	const struct sx_kernel_row *context = row->context;
	SX_AUTO(sx_buf_fini) struct sx_buf call = {};
	int64_t state = interval->value.integer;

	SX_TRY(sx_kernel_describe_thread(context->kernel, row->tid, interval->start, reply));
	SX_TRY(put_syscall(row, interval, &call));
	if (call.size)
		sx_reply(reply, ",'System call':%s", sx_buf_string(&call));
	if (state == SX_THREAD_BLOCKED)
		return describe_waker(context, sx_wrap_add(interval->end, 1), reply);
	SX_TRY(describe_number(row, context->thread->queue, interval->end, "CPU", reply));
	SX_TRY(describe_number(row, context->thread->prio, interval->end, "Priority", reply));
	return state == SX_THREAD_WAIT_CPU ? describe_waker(context, interval->start, reply) : NULL;
}

struct arrows {
	const struct sx_output *output;
	const struct sx_window *window;
	int target;
	size_t *room, wakeups_left;
	struct sx_buf *reply;
};

static struct sx_error *put_arrow(const struct sx_wakeup *wakeup, void *context)
{
	struct arrows *a = context;
	int source = sx_output_find(&a->output->thread_rows, wakeup->by.tid);

	if (!a->wakeups_left--)
		*a->room = 0;
	if (!*a->room)
		return sx_error_new(SX_ERR_STOPPED, "too many arrows");
	if (source < 0 || source == a->target || wakeup->time < a->window->begin)
		return NULL;
	--*a->room;
	sx_reply(a->reply, ",{'sourceId':%d,'targetId':%d,'start':%jd,'end':%jd}", source,
		 a->target, wakeup->time, wakeup->time);
	return NULL;
}

static struct sx_error *put_arrows(const struct sx_output *output, const struct sx_graph_row *row,
				   const struct sx_window *window, size_t *room,
				   struct sx_buf *reply)
{
	const struct sx_kernel_row *context = row->context;
	struct arrows arrows = { output,
				 window,
				 row - output->rows.items,
				 room,
				 *room + window->columns / WAKEUP_COLUMNS,
				 reply };
	SX_AUTO(sx_error_freep)
	struct sx_error *error = sx_kernel_wakeups(context->kernel, context->thread, window->begin,
						   window->end - 1, 1, put_arrow, &arrows);

	return *room ? SX_MOVE(error) : NULL;
}

/* The threads that are listed together: a process, or all of the kernel's own. */
enum { KERNEL_FAMILY = -1, KTHREADD = 2 };

struct member {
	const struct sx_kernel_thread *thread;
	int32_t family;
	int64_t run_time, family_run_time;
};

typedef SX_VEC(struct member) members;

static struct sx_error *find_family(const struct sx_kernel *kernel, struct member *member)
{
	const struct sx_kernel_thread *thread = member->thread;
	const struct sx_kernel_thread *parent = sx_kernel_thread(kernel, KTHREADD, -1);
	struct sx_interval ppid;

	SX_TRY(sx_history_at(kernel->history, thread->ppid, kernel->history->end, &ppid));
	/* In a container or on RTEMS, 2 is an id like any other. */
	if (parent && parent->name && !strcmp(parent->name, "kthreadd") &&
	    (thread == parent || ppid.value.integer == KTHREADD))
		member->family = KERNEL_FAMILY;
	else
		member->family = thread->pid > 0 ? thread->pid : thread->tid;
	return NULL;
}

static int compare_members(const void *left, const void *right)
{
	const struct member *a = left, *b = right;

	if ((a->family == KERNEL_FAMILY) != (b->family == KERNEL_FAMILY))
		return a->family == KERNEL_FAMILY ? 1 : -1;
	if (a->family != b->family)
		return SX_CMP(b->family_run_time, a->family_run_time) ?:
									SX_CMP(a->family, b->family);
	return SX_CMP(b->run_time, a->run_time) ?: SX_CMP(a->thread->tid, b->thread->tid);
}

static struct sx_error *list_members(const struct sx_kernel *kernel, members *out)
{
	SX_AUTO(sx_map_fini) struct sx_map run_times = {};

	sx_vec_each(thread, &kernel->threads) {
		struct member member = { thread };

		if (thread->tid <= 0)
			continue;
		SX_TRY(find_family(kernel, &member));
		SX_TRY(sx_kernel_run_times(kernel, thread->run_time, &kernel->history->end, 1,
					   &member.run_time));
		*SX_NEED(sx_map_insert(&run_times, (uint32_t)member.family)) += member.run_time;
		SX_NEED(sx_vec_push(out, member));
	}
	sx_vec_each(member, out)
		member->family_run_time = *sx_map_find(&run_times, (uint32_t)member->family);
	sx_vec_sort(out, compare_members);
	return NULL;
}

static struct sx_error *add_family(struct sx_group *group, const struct member *first, int32_t *id)
{
	struct sx_graph_row row = SX_ROW("Kernel threads", -1);

	if (first->family != KERNEL_FAMILY) {
		const struct sx_kernel_thread *leader =
			sx_kernel_thread(group->kernel, first->family, -1) ?: first->thread;

		row.name = leader->name ?: "unnamed";
		row.detail = SX_NEED(sx_arena_printf(&group->arena, "%d", first->family));
	}
	return sx_kernel_row_add(group, row, (struct sx_kernel_row){}, id);
}

static struct sx_error *add_thread(struct sx_group *group, const struct sx_kernel_thread *thread,
				   int32_t parent)
{
	static const struct sx_row_kind kind = { style_of, label_of, describe };
	struct sx_graph_row row = SX_ROW(thread->name ?: "unnamed", parent);

	row.detail = SX_NEED(sx_arena_printf(&group->arena, "%d", thread->tid));
	row.tid = thread->tid;
	row.kind = &kind;
	row.history = group->kernel->history;
	row.attribute = thread->state;
	return sx_kernel_row_add(group, row, (struct sx_kernel_row){ .thread = thread }, NULL);
}

struct sx_error *sx_group_add_threads(struct sx_group *group)
{
	struct sx_output *output = SX_NEED(sx_vec_add(&group->outputs));
	SX_AUTO(sx_vec_fini) members list = {};
	int32_t parent = -1;

	*output = SX_THREADS_OUTPUT;
	output->open_depth = -1;
	output->arrows = put_arrows;
	for (size_t i = 0; i < SX_COUNT(looks); i++)
		SX_NEED(sx_vec_push(&output->styles,
				    (struct sx_style){ sx_thread_state_name(looks[i].state),
						       looks[i].colour, looks[i].is_faint }));
	SX_TRY(list_members(group->kernel, &list));
	for (size_t i = 0; i < list.count; i++) {
		const struct member *member = &list.items[i];

		/* A process with one thread needs no heading. */
		if (!i || member[-1].family != member->family) {
			parent = -1;
			if (i + 1 < list.count && member[1].family == member->family)
				SX_TRY(add_family(group, member, &parent));
		}
		SX_TRY(add_thread(group, member->thread, parent));
	}
	return NULL;
}
