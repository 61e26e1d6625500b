#include "server/kernel_views.h"

#include "kernel/needs.h"

struct sx_error *sx_kernel_row_add(struct sx_group *group, struct sx_graph_row row,
				   struct sx_kernel_row context, int32_t *id)
{
	struct sx_output *output = &group->outputs.items[group->outputs.count - 1];

	context.kernel = group->kernel;
	row.context = SX_NEED(sx_arena_copy(&group->arena, &context, sizeof(context)));
	if (!row.style_count)
		row.style_count = output->styles.count;
	if (id)
		*id = output->rows.count;
	SX_NEED(row.name && sx_vec_push(&output->rows, row));
	return NULL;
}

struct sx_error *sx_kernel_put_name(const struct sx_kernel *kernel, int32_t tid, int64_t time,
				    struct sx_buf *out)
{
	const struct sx_kernel_thread *thread = tid > 0 ? sx_kernel_thread(kernel, tid, -1) : NULL;
	struct sx_interval name = {};

	if (thread)
		SX_TRY(sx_history_at(kernel->history, thread->exec_name, time, &name));
	if (name.value.type == SX_STATE_STRING)
		sx_buf_text(out, name.value.text);
	else
		sx_buf_text(out, thread && thread->name ? thread->name : tid ? "unnamed" : "idle");
	return NULL;
}

struct sx_error *sx_kernel_describe_thread(const struct sx_kernel *kernel, int32_t tid,
					   int64_t time, struct sx_buf *reply)
{
	SX_AUTO(sx_buf_fini) struct sx_buf name = {};

	SX_TRY(sx_kernel_put_name(kernel, tid, time, &name));
	sx_reply(reply, ",'Thread':%s,'TID':'%d'", sx_buf_string(&name), tid);
	return NULL;
}

static struct sx_error *say_lacking(struct sx_group *group, const struct sx_trace *trace,
				    enum sx_need need, const char *text)
{
	SX_AUTO(sx_buf_fini) struct sx_buf command = {};

	sx_buf_text(&command, "to record them: ");
	sx_need_command(need, trace, &command);
	return sx_group_remark(group, "remark", text, sx_buf_string(&command));
}

static struct sx_error *say_all_lacking(struct sx_group *group, const struct sx_trace *trace)
{
	const struct sx_kernel *kernel = group->kernel;
	bool has_frequency = false;

	sx_vec_each(cpu, &kernel->cpus)
		has_frequency |= cpu->frequency != SX_NO_ATTRIBUTE;
	if (!kernel->has_wakeups)
		SX_TRY(say_lacking(group, trace, SX_NEED_WHY, "The trace has no wake-ups"));
	if (!kernel->has_syscalls)
		SX_TRY(say_lacking(group, trace, SX_NEED_SYSCALLS,
				   "The trace has no system calls"));
	if (!kernel->has_irqs)
		SX_TRY(say_lacking(group, trace, SX_NEED_IRQ, "The trace has no interrupts"));
	if (!has_frequency)
		SX_TRY(say_lacking(group, trace, SX_NEED_FREQ, "The trace has no CPU frequencies"));
	return NULL;
}

struct sx_error *sx_group_of_kernel(struct sx_group *group, struct sx_trace *trace)
{
	struct sx_error *error = sx_kernel_open(trace, true, &group->kernel);

	if (!error)
		return sx_group_add_cpus(group)		   ?:
			       sx_group_add_threads(group) ?:
							     say_all_lacking(group, trace);
	if (sx_error_code(error) != SX_ERR_MISSING)
		return error;

	struct sx_output output = SX_THREADS_OUTPUT;

	output.failure = group->failure = error;
	SX_NEED(sx_vec_push(&group->outputs, output));
	return NULL;
}
