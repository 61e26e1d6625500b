/* The kernel's codes in words. */
#include "analysis/kernel/tracker.h"

#define LOOK_UP(names, index) ((uint64_t)(index) < SX_COUNT(names) ? (names)[index] : NULL)

const char *sx_thread_state_name(enum sx_thread_state state)
{
	static const char *const names[] = {
		"unknown",     "blocked",	  "running", "system call",
		"interrupted", "waiting for CPU", "waiting", "forking",
	};

	return LOOK_UP(names, state);
}

static bool is_named(const struct sx_history *history, int32_t attribute, const char *name)
{
	return !strcmp(sx_attribute_name(history, attribute), name);
}

const char *sx_kernel_label(const struct sx_history *history, int32_t attribute,
			    struct sx_state value)
{
	static const char *const cpu_names[] = {
		[SX_CPU_IDLE] = "idle",		  [SX_CPU_USER] = "running",
		[SX_CPU_SYSCALL] = "system call", [SX_CPU_SOFTIRQ] = "softirq",
		[SX_CPU_IRQ] = "interrupt",
	};
	static const char *const softirq_names[] = {
		[SX_SOFTIRQ_RAISED] = "raised",
		[SX_CPU_SOFTIRQ] = "running",
		[SX_CPU_SOFTIRQ | SX_SOFTIRQ_RAISED] = "running and raised",
	};
	int32_t parent = sx_attribute_parent(history, attribute);

	if (is_named(history, parent, "Threads"))
		return sx_thread_state_name(value.integer);
	if (is_named(history, parent, "CPUs"))
		return LOOK_UP(cpu_names, value.integer);
	return is_named(history, parent, "Soft_IRQs") ? LOOK_UP(softirq_names, value.integer) :
							NULL;
}
