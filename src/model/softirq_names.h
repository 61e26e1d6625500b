/* The names of the kernel's softirqs, whose numbers have not changed since Linux 3.0. */
#pragma once

#include "base/base.h"

/* "NET_RX" for 3; NULL if @vec has no name. */
static inline const char *sx_softirq_name(int64_t vec)
{
	static const char *const names[] = { "HI",	 "TIMER",   "NET_TX", "NET_RX",	 "BLOCK",
					     "IRQ_POLL", "TASKLET", "SCHED",  "HRTIMER", "RCU" };

	return (uint64_t)vec < SX_COUNT(names) ? names[vec] : NULL;
}
