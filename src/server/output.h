/* What the protocol calls outputs: trees of rows, each of which shows one attribute over time. */
#pragma once

#include "server/request.h"
#include "state/query.h"

enum sx_output_type { SX_OUTPUT_TIME_GRAPH, SX_OUTPUT_XY, SX_OUTPUT_TABLE };

struct sx_style {
	const char *name; /* for the legend; NULL if the colour only tells neighbours apart */
	const char *colour; /* "#rrggbb" */
	bool is_faint; /* nothing is happening */
};

/* Colours that stay apart with every common kind of colour blindness: Paul Tol's "muted". */
enum { SX_PALETTE_SIZE = 9 };
extern const struct sx_style sx_palette[SX_PALETTE_SIZE];

struct sx_graph_row;

/* How a row is shown. A time graph needs @style and @label, a chart @plot. */
struct sx_row_kind {
	/* The place of a value that is not null among the row's styles; -1 to draw nothing. */
	int (*style)(const struct sx_graph_row *row, struct sx_state value);
	struct sx_error *(*label)(const struct sx_graph_row *row,
				  const struct sx_interval *interval, struct sx_buf *out);
	/* Add members to a tooltip. May be NULL. */
	struct sx_error *(*describe)(const struct sx_graph_row *row,
				     const struct sx_interval *interval, struct sx_buf *reply);
	/* One value for each column. */
	struct sx_error *(*plot)(const struct sx_graph_row *row, const struct sx_window *window,
				 double *values);
};

/* A row's id is its place in its output. Parents come first. */
struct sx_graph_row {
	const char *name, *detail; /* @detail may be NULL */
	int32_t parent, tid, cpu; /* -1: none */
	const struct sx_row_kind *kind; /* NULL for a heading */
	const void *context; /* for @kind */
	const struct sx_history *history;
	int32_t attribute;
	uint32_t first_style, style_count; /* in its output */
	int64_t *milestones; /* see sample.h */
	size_t milestone_count;
};

#define SX_ROW(text, above) ((struct sx_graph_row){ text, .parent = above, .tid = -1, .cpu = -1 })

struct sx_output {
	const char *id, *name, *description;
	enum sx_output_type type;
	unsigned version; /* changes when a file is reloaded */
	const char *unit; /* of a chart */
	bool is_optional; /* the page hides it at first */
	int open_depth; /* rows above this depth start open; -1: all */
	const struct sx_error *failure; /* why it has no rows, or NULL */
	SX_VEC(struct sx_style) styles;
	SX_VEC(struct sx_graph_row) rows;
	struct sx_map thread_rows, cpu_rows; /* the first row that has each tid and CPU */
	/* Add the arrows that end on @row, up to *@room of them. May be NULL. */
	struct sx_error *(*arrows)(const struct sx_output *output, const struct sx_graph_row *row,
				   const struct sx_window *window, size_t *room,
				   struct sx_buf *reply);
};

struct sx_remark {
	const char *kind; /* "error", "warning" or "remark" */
	const char *text, *hint;
};

/* The outputs that one analysis gives. It never changes once finished, so threads share it. */
struct sx_group {
	SX_VEC(struct sx_output) outputs;
	SX_VEC(struct sx_remark) remarks;
	struct sx_arena arena;
	struct sx_error *failure; /* of the analysis; see sx_output.failure */
	struct sx_kernel *kernel;
	struct sx_xml *xml;
	struct sx_xml_result *result;
};

/* Fill a zeroed group. A trace that lacks the kernel's events gives one output that says so. */
struct sx_error *sx_group_of_kernel(struct sx_group *group, struct sx_trace *trace);
/* The same from @group->xml. @place keeps the ids of different files apart. */
struct sx_error *sx_group_of_xml(struct sx_group *group, struct sx_trace *trace, size_t place,
				 bool keeps_empty);
/* Index the rows, on the trace's threads. */
struct sx_error *sx_group_finish(struct sx_group *group, unsigned jobs);
/* Both texts are copied. @hint may be NULL. */
struct sx_error *sx_group_remark(struct sx_group *group, const char *kind, const char *text,
				 const char *hint);
void sx_group_closep(struct sx_group **pointer);

struct sx_error *sx_output_add_styles(struct sx_output *output, const struct sx_style *styles,
				      size_t count);
/* The row with that id, or NULL if there is none or it is a heading. */
const struct sx_graph_row *sx_output_row(const struct sx_output *output, int64_t id);

/* The id of the row for a thread or a CPU, or -1. */
static inline int sx_output_find(const struct sx_map *rows, int32_t number)
{
	const uint64_t *found = sx_map_find(rows, (uint32_t)number);

	return found ? (int)*found : -1;
}

/* The place of @value among the row's styles, or -1. */
static inline int sx_row_style(const struct sx_graph_row *row, struct sx_state value)
{
	return value.type ? row->kind->style(row, value) : -1;
}

/* For sx_row_kind.plot: the attribute's value, and its change over each column. */
struct sx_error *sx_plot_level(const struct sx_graph_row *row, const struct sx_window *window,
			       double *values);
struct sx_error *sx_plot_change(const struct sx_graph_row *row, const struct sx_window *window,
				double *values);
