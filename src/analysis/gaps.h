/*
 * When each CPU was not heard. Tracers report a loss late and date it loosely, so a lossy trace
 * gets a pass of its own, which bounds each gap by the events around it.
 */
#pragma once

#include "model/trace.h"

/* A stretch in which the tracer lost events, up to the next event on that CPU. */
struct sx_kernel_gap {
	int64_t begin, end;
	int32_t cpu;
	uint64_t events; /* 0: not counted */
};

typedef SX_VEC(struct sx_kernel_gap) sx_gaps;

/* As far as is known: some readers find losses only as they read. */
bool sx_trace_has_gaps(const struct sx_trace *trace);
/* Add the gaps of the streams that have events for which @matters holds, and sort them. */
struct sx_error *sx_gaps_find(struct sx_trace *trace,
			      bool (*matters)(const struct sx_class *cls, void *context),
			      void *context, sx_gaps *gaps);
void sx_gaps_sort(sx_gaps *gaps);
