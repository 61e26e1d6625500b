/* The events that each analysis needs, and the commands that record them. */
#pragma once

#include "model/trace.h"

enum sx_need {
	SX_NEED_STATE,
	SX_NEED_WHY,
	SX_NEED_CPU,
	SX_NEED_SCHED,
	SX_NEED_IRQ,
	SX_NEED_SYSCALLS,
	SX_NEED_IO,
	SX_NEED_MEM,
	SX_NEED_FREQ,
	SX_NEED_COUNT,
};

/* The command that runs the analysis, such as "report sched". */
const char *sx_need_name(enum sx_need need);
/* @counts is from sx_trace_count(), under either names. */
bool sx_need_is_met(enum sx_need need, const struct sx_trace *trace, const uint64_t *counts);
/* Append the LTTng names of what is needed: "sched_switch, and sched_waking or sched_wakeup". */
void sx_need_describe(enum sx_need need, struct sx_buf *out);
/* Append the command with which the trace's own tracer records it. */
void sx_need_command(enum sx_need which, const struct sx_trace *trace, struct sx_buf *out);
/* An SX_ERR_MISSING that says both, for an analysis that found none of its events. */
struct sx_error *sx_need_error(enum sx_need need, const struct sx_trace *trace);
