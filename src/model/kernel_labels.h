/* Labels of the kernel's that are certain even where a trace does not list them. */
#pragma once

#include "model/meaning.h"

/* Softirqs have had these numbers since Linux 3.0, and sched_switch these states since 4.14. */
extern const struct sx_meaning sx_softirq_labels, sx_task_state_labels;

/* "NET_RX" for 3; NULL if @vec has no name. */
static inline const char *sx_softirq_name(int64_t vec)
{
	return (uint64_t)vec < sx_softirq_labels.enum_count ? sx_softirq_labels.enums[vec].name :
							      NULL;
}
