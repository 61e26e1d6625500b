/* What sched_switch's prev_state means. The LTTng view keeps the numbers of the traced kernel. */
#pragma once

#include "model/source.h"

enum sx_task_state {
	SX_TASK_RUNNABLE, /* R and R+: preempted, or it yielded */
	SX_TASK_SLEEPING, /* S */
	SX_TASK_UNINTERRUPTIBLE, /* D */
	SX_TASK_STOPPED, /* T and t */
	SX_TASK_IDLE, /* I and P: a kernel thread with no work */
	SX_TASK_DEAD, /* X, Z and x */
};

/*
 * @kernel is from sx_source_kernel(); 0 counts as a new one. "Preempted" is a bit above all the
 * others, which moved as states were added: 512 from 3.2, 1024 from 3.9, 2048 from 4.2, 4096 from
 * 4.8, and 256 since 4.14.
 */
static inline enum sx_task_state sx_task_state_of(unsigned kernel, int64_t prev_state)
{
	bool is_old = kernel && kernel < SX_KERNEL(4, 14);

	if (prev_state & 1)
		return SX_TASK_SLEEPING;
	if (prev_state & 2)
		return prev_state & 1024 ? SX_TASK_IDLE : SX_TASK_UNINTERRUPTIBLE;
	if (prev_state & (4 | 8))
		return SX_TASK_STOPPED;
	if (prev_state & (16 | 32 | (is_old ? 64 : 0)))
		return SX_TASK_DEAD;
	if (is_old)
		return prev_state == 512 && kernel >= SX_KERNEL(3, 9) ? SX_TASK_IDLE :
									SX_TASK_RUNNABLE;
	return prev_state & (64 | 128) ? SX_TASK_IDLE : SX_TASK_RUNNABLE;
}

/* The prev_state with which that kernel says "preempted". */
static inline int64_t sx_task_state_preempted(unsigned kernel)
{
	return kernel && kernel < SX_KERNEL(4, 14) ? 0 : 256;
}
