/* The outputs of the kernel's state. Each function adds to a group whose @kernel is set. */
#pragma once

#include "analysis/kernel/kernel.h"
#include "server/output.h"

/* Okabe and Ito's colours, which mean the same in every view. */
#define SX_COLOUR_USER "#009e73"
#define SX_COLOUR_SYSCALL "#0072b2"
#define SX_COLOUR_IRQ "#cc79a7"
#define SX_COLOUR_WAIT "#e69f00"
#define SX_COLOUR_SOFTIRQ "#56b4e9"
#define SX_COLOUR_QUIET "#8a94a3"

#define SX_THREADS_OUTPUT \
	((struct sx_output){ "threads", "Threads", "States by process, the busiest first" })

/* The @context of these outputs' rows. */
struct sx_kernel_row {
	const struct sx_kernel *kernel;
	const struct sx_kernel_thread *thread; /* of a thread's row */
	const struct sx_kernel_cpu *cpu; /* of a row about one CPU */
};

struct sx_error *sx_group_add_cpus(struct sx_group *group);
struct sx_error *sx_group_add_threads(struct sx_group *group);

/* Append @row, with a copy of @context, to the group's last output. *@id may be NULL. */
struct sx_error *sx_kernel_row_add(struct sx_group *group, struct sx_graph_row row,
				   struct sx_kernel_row context, int32_t *id);
/* Append what the thread was called at @time. */
struct sx_error *sx_kernel_put_name(const struct sx_kernel *kernel, int32_t tid, int64_t time,
				    struct sx_buf *out);
/* Add the members "Thread" and "TID" to a tooltip. */
struct sx_error *sx_kernel_describe_thread(const struct sx_kernel *kernel, int32_t tid,
					   int64_t time, struct sx_buf *reply);
