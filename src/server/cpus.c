/* The views of CPUs: usage, running threads and interrupts, frequency, and idle states. */
#include "server/kernel_views.h"

/* With more CPUs than this, their interrupts start folded. */
enum { FEW_CPUS = 4 };

static bool is_present(const struct sx_kernel_cpu *cpu)
{
	return cpu->state != SX_NO_ATTRIBUTE;
}

static bool has_values(const struct sx_history *history, int32_t attribute)
{
	return attribute != SX_NO_ATTRIBUTE && history->columns.items[attribute].first_type;
}

/* A row of @kind that shows @attribute, named after @cpu. */
static struct sx_graph_row cpu_row(struct sx_group *group, const struct sx_kernel_cpu *cpu,
				   const struct sx_row_kind *kind, const struct sx_history *history,
				   int32_t attribute)
{
	int number = cpu - group->kernel->cpus.items;
	struct sx_graph_row row = SX_ROW(sx_arena_printf(&group->arena, "CPU %d", number), -1);

	row.kind = kind;
	row.history = history;
	row.attribute = attribute;
	return row;
}

static struct sx_error *add_output(struct sx_group *group, struct sx_output output,
				   const struct sx_style *styles, size_t style_count)
{
	SX_NEED(sx_vec_push(&group->outputs, output));
	return sx_output_add_styles(&group->outputs.items[group->outputs.count - 1], styles,
				    style_count);
}

/* A view in which no CPU has anything to show is left out. */
static void drop_if_empty(struct sx_group *group)
{
	struct sx_output *output = &group->outputs.items[group->outputs.count - 1];

	if (!output->rows.count) {
		sx_vec_fini(&output->styles);
		group->outputs.count--;
	}
}

/* The share of the time in which the row's CPU, or any, ran a thread. */
static struct sx_error *plot_usage(const struct sx_graph_row *row, const struct sx_window *window,
				   double *values)
{
	const struct sx_kernel_row *context = row->context;
	size_t edges = window->columns + 1, cpus = 0;
	SX_AUTO(sx_freep) int64_t *times = SX_NEED(calloc(2 * edges, sizeof(*times)));
	int64_t *sums = times + edges;

	for (size_t i = 0; i < edges; i++)
		times[i] = sx_window_edge(window, i);
	sx_vec_each(cpu, &context->kernel->cpus) {
		if (!is_present(cpu) || (context->cpu && context->cpu != cpu))
			continue;
		SX_TRY(sx_kernel_run_times(context->kernel, cpu->run_time, times, edges, sums));
		cpus++;
	}
	for (size_t i = 0; cpus && i < window->columns; i++)
		values[i] = 100.0 * ((uint64_t)sums[i + 1] - sums[i]) /
			    ((uint64_t)times[i + 1] - times[i]) / cpus;
	return NULL;
}

static struct sx_error *add_usage(struct sx_group *group)
{
	static const struct sx_row_kind kind = { .plot = plot_usage };
	struct sx_graph_row row = SX_ROW("All CPUs", -1);

	SX_TRY(add_output(group,
			  (struct sx_output){ "usage", "CPU usage",
					      "The share of time outside the idle thread",
					      SX_OUTPUT_XY, .unit = "%" },
			  NULL, 0));
	row.kind = &kind;
	SX_TRY(sx_kernel_row_add(group, row, (struct sx_kernel_row){}, NULL));
	sx_vec_each(cpu, &group->kernel->cpus) {
		if (!is_present(cpu))
			continue;
		row = cpu_row(group, cpu, &kind, NULL, SX_NO_ATTRIBUTE);
		row.parent = 0;
		SX_TRY(sx_kernel_row_add(group, row, (struct sx_kernel_row){ .cpu = cpu }, NULL));
	}
	return NULL;
}

/* The styles of the CPUs' view are the palette, for threads, and then these. */
enum { IDLE_STYLE = SX_PALETTE_SIZE, FIRST_HANDLER_STYLE };
enum { IRQ_STYLE, SOFTIRQ_STYLE, RAISED_STYLE, HANDLER_STYLES };

static const struct sx_style cpu_styles[] = {
	{ "idle", SX_COLOUR_QUIET, true },
	[1 + IRQ_STYLE] = { "interrupt", SX_COLOUR_IRQ },
	[1 + SOFTIRQ_STYLE] = { "softirq", SX_COLOUR_SOFTIRQ },
	[1 + RAISED_STYLE] = { "softirq raised", SX_COLOUR_WAIT },
};

static int running_style(const struct sx_graph_row *row, struct sx_state tid)
{
	return tid.integer > 0 ? tid.integer % SX_PALETTE_SIZE : tid.integer ? -1 : IDLE_STYLE;
}

static struct sx_error *running_label(const struct sx_graph_row *row,
				      const struct sx_interval *interval, struct sx_buf *out)
{
	const struct sx_kernel_row *context = row->context;
	int32_t tid = interval->value.integer;

	return tid ? sx_kernel_put_name(context->kernel, tid, interval->end, out) : NULL;
}

static struct sx_error *describe_running(const struct sx_graph_row *row,
					 const struct sx_interval *interval, struct sx_buf *reply)
{
	if (interval->value.integer)
		sx_reply(reply, ",'TID':'%jd'", interval->value.integer);
	return NULL;
}

static struct sx_cause handler_of(const struct sx_graph_row *row, struct sx_state value)
{
	return sx_kernel_cause(((const struct sx_kernel_row *)row->context)->kernel, value);
}

static int handler_style(const struct sx_graph_row *row, struct sx_state value)
{
	return handler_of(row, value).kind == SX_CAUSE_SOFTIRQ ? SOFTIRQ_STYLE : IRQ_STYLE;
}

static struct sx_error *handler_label(const struct sx_graph_row *row,
				      const struct sx_interval *interval, struct sx_buf *out)
{
	sx_buf_text(out, handler_of(row, interval->value).name ?: "");
	return NULL;
}

static struct sx_error *describe_handler(const struct sx_graph_row *row,
					 const struct sx_interval *interval, struct sx_buf *reply)
{
	sx_reply(reply, ",'Handler':%s", handler_of(row, interval->value).name);
	return NULL;
}

static int irq_style(const struct sx_graph_row *row, struct sx_state value)
{
	return IRQ_STYLE;
}

static int softirq_style(const struct sx_graph_row *row, struct sx_state value)
{
	return value.integer & SX_CPU_SOFTIRQ ? SOFTIRQ_STYLE : RAISED_STYLE;
}

static struct sx_error *no_label(const struct sx_graph_row *row, const struct sx_interval *interval,
				 struct sx_buf *out)
{
	return NULL;
}

/* A row like @row for each interrupt or softirq under the attribute @list. */
static struct sx_error *add_lines(struct sx_group *group, struct sx_graph_row row, int32_t list,
				  bool is_soft)
{
	static const struct sx_row_kind kinds[] = { { irq_style, no_label },
						    { softirq_style, no_label } };

	row.history = group->kernel->history;
	row.kind = &kinds[is_soft];
	row.detail = is_soft ? "softirq" : "IRQ";
	for (row.attribute = sx_attribute_first(row.history, list);
	     row.attribute != SX_NO_ATTRIBUTE;
	     row.attribute = sx_attribute_next(row.history, row.attribute)) {
		row.name = sx_attribute_name(row.history, row.attribute);
		if (is_soft)
			row.name = sx_softirq_name(strtol(row.name, NULL, 10)) ?: row.name;
		SX_TRY(sx_kernel_row_add(group, row, (struct sx_kernel_row){}, NULL));
	}
	return NULL;
}

static struct sx_error *add_cpu(struct sx_group *group, const struct sx_kernel_cpu *cpu)
{
	static const struct sx_row_kind running = { running_style, running_label,
						    describe_running };
	static const struct sx_row_kind handler = { handler_style, handler_label,
						    describe_handler };
	const struct sx_kernel *kernel = group->kernel;
	struct sx_graph_row row = cpu_row(group, cpu, &running, kernel->history, cpu->thread);
	int32_t id;

	row.cpu = cpu - kernel->cpus.items;
	row.style_count = FIRST_HANDLER_STYLE;
	SX_TRY(sx_kernel_row_add(group, row, (struct sx_kernel_row){}, &id));
	if (!has_values(kernel->details, cpu->handler))
		return NULL;
	row.name = "Interrupts";
	row.parent = id;
	row.kind = &handler;
	row.history = kernel->details;
	row.attribute = cpu->handler;
	row.first_style = FIRST_HANDLER_STYLE;
	row.style_count = HANDLER_STYLES;
	SX_TRY(sx_kernel_row_add(group, row, (struct sx_kernel_row){}, &row.parent));
	return add_lines(group, row, cpu->irqs, false) ?:
							 add_lines(group, row, cpu->softirqs, true);
}

static struct sx_error *add_running(struct sx_group *group)
{
	SX_TRY(add_output(group,
			  (struct sx_output){ "cpus", "CPUs",
					      "The running thread, interrupts and softirqs",
					      .open_depth = group->kernel->cpus.count <= FEW_CPUS },
			  sx_palette, SX_PALETTE_SIZE));
	SX_TRY(sx_output_add_styles(&group->outputs.items[group->outputs.count - 1], cpu_styles,
				    SX_COUNT(cpu_styles)));
	sx_vec_each(cpu, &group->kernel->cpus)
		if (is_present(cpu))
			SX_TRY(add_cpu(group, cpu));
	return NULL;
}

static struct sx_error *add_frequency(struct sx_group *group)
{
	static const struct sx_row_kind kind = { .plot = sx_plot_level };
	const struct sx_history *history = group->kernel->history;

	SX_TRY(add_output(group,
			  (struct sx_output){ "frequency", "Frequency", "Each CPU's clock rate",
					      SX_OUTPUT_XY, .unit = "Hz", .is_optional = true },
			  NULL, 0));
	sx_vec_each(cpu, &group->kernel->cpus)
		if (has_values(history, cpu->frequency))
			SX_TRY(sx_kernel_row_add(
				group, cpu_row(group, cpu, &kind, history, cpu->frequency),
				(struct sx_kernel_row){}, NULL));
	drop_if_empty(group);
	return NULL;
}

/* Deeper is darker. */
static const struct sx_style idle_styles[] = {
	{ "state 0", "#b5dcf2" }, { "state 1", "#7ab8e0" }, { "state 2", "#468fc7" },
	{ "state 3", "#2566a8" }, { "deeper", "#3a4190" },
};

static int idle_style(const struct sx_graph_row *row, struct sx_state value)
{
	return SX_MIN((uint64_t)value.integer, SX_COUNT(idle_styles) - 1);
}

static struct sx_error *idle_label(const struct sx_graph_row *row,
				   const struct sx_interval *interval, struct sx_buf *out)
{
	sx_buf_printf(out, "state %jd", interval->value.integer);
	return NULL;
}

static struct sx_error *add_idle(struct sx_group *group)
{
	static const struct sx_row_kind kind = { idle_style, idle_label };
	const struct sx_history *details = group->kernel->details;

	SX_TRY(add_output(group,
			  (struct sx_output){ "idle", "Idle states", "How deeply each CPU sleeps",
					      .is_optional = true },
			  idle_styles, SX_COUNT(idle_styles)));
	sx_vec_each(cpu, &group->kernel->cpus)
		if (has_values(details, cpu->idle_state))
			SX_TRY(sx_kernel_row_add(
				group, cpu_row(group, cpu, &kind, details, cpu->idle_state),
				(struct sx_kernel_row){}, NULL));
	drop_if_empty(group);
	return NULL;
}

struct sx_error *sx_group_add_cpus(struct sx_group *group)
{
	SX_TRY(add_usage(group));
	SX_TRY(add_running(group));
	SX_TRY(add_frequency(group));
	return add_idle(group);
}
