/* What running an XML file gives. It never changes once made, so threads may share it. */
#pragma once

#include <sextant/xml.h>

#include "state/history.h"

struct sx_xml_segment {
	int64_t start, end; /* the duration is their difference */
	uint32_t name; /* in the history's strings */
	uint32_t shape; /* in sx_xml_analysis.shapes */
	size_t values; /* its first in sx_xml_analysis.values; the shape says how many */
};

/* The fields of some segments, in order of name. Their values may be null. */
struct sx_xml_shape {
	const char **names;
	size_t count;
};

/* A state provider, a pattern or a call stack. */
struct sx_xml_analysis {
	const char *id, *label;
	const struct xml_node *node;
	struct sx_history *history;
	bool owns_history; /* a call stack borrows that of the analysis under it */
	bool has_segments; /* it is of a kind that makes them, even if there are none */
	SX_VEC(struct sx_xml_segment) segments; /* by start, then end */
	SX_VEC(struct sx_xml_shape) shapes;
	SX_VEC(struct sx_state) values;
};

struct sx_xml_row {
	const char *name;
	int32_t parent; /* an earlier row, or -1 */
	const struct sx_history *history;
	int32_t attribute; /* what it shows; SX_NO_ATTRIBUTE for a heading */
	bool shows_text; /* displayText */
	bool is_delta; /* a chart shows the change since the previous sample */
};

/* A view's <definedValue>. */
struct sx_xml_legend {
	const char *name;
	struct sx_state value; /* a long, or a string whose text alone is valid */
	const char *colour; /* "#rrggbb", or NULL */
};

/*
 * Besides the file's own views, each <callstack> gives a time graph under its id, and with
 * SX_XML_EVERYTHING each pattern's segments give one under "ID.segments".
 */
struct sx_xml_view {
	const char *id, *label;
	bool is_chart; /* an XY chart, else a time graph */
	const struct sx_trace *symbols; /* set in a call stack, whose numbers are addresses */
	SX_VEC(struct sx_xml_row) rows; /* as shown: each is followed by those below it */
	SX_VEC(struct sx_xml_legend) legend;
};

struct sx_xml_result {
	struct sx_trace *trace;
	SX_VEC(struct sx_xml_analysis) analyses;
	SX_VEC(struct sx_xml_view) views;
	SX_VEC(const char *) warnings;
	SX_VEC(struct sx_history *) extra_histories; /* that only views use */
	struct sx_history *kernel; /* if a view shows the kernel's states */
	struct sx_arena arena;
};

/* The view's entry for @value, or NULL. */
const struct sx_xml_legend *sx_xml_view_legend(const struct sx_xml_view *view,
					       struct sx_state value);
/* Append what people call @value, unescaped: its legend's name, its function, or itself. */
void sx_xml_view_label(const struct sx_xml_view *view, struct sx_state value, struct sx_buf *out);
/* A value as a chart plots it. Null, and text that is no number, count as 0. */
double sx_xml_chart_value(struct sx_state value);

/*
 * Whether the trace has events that the file handles, without reading them. @counts is from
 * sx_trace_count() under SX_NAMES_LTTNG; if NULL, every class is taken to have events.
 */
bool sx_xml_fits(const struct sx_xml *xml, const struct sx_trace *trace, const uint64_t *counts);
/* The label of the file's first analysis. */
const char *sx_xml_title(const struct sx_xml *xml);
/* Append what to record for the file: "power:cpu_frequency and power:cpu_idle". */
void sx_xml_describe_events(const struct sx_xml *xml, struct sx_buf *out);

static inline void sx_xml_result_closep(struct sx_xml_result **result)
{
	sx_xml_result_close(*result);
}
