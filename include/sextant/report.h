/* Summaries of a kernel trace, as tables for people or as JSON. */
#ifndef SEXTANT_REPORT_H
#define SEXTANT_REPORT_H

#include <sextant/trace.h>

enum sx_report_kind {
	SX_REPORT_CPU,
	SX_REPORT_SCHED,
	SX_REPORT_IRQ,
	SX_REPORT_SYSCALLS,
	SX_REPORT_IO,
	SX_REPORT_MEM,
	SX_REPORT_FREQ,
};

enum { SX_REPORT_MAX_TOP = 10000 };

/** Zero is the default of every member. Set @size to the size of the structure. */
struct sx_report_options {
	size_t size;
	enum sx_report_kind kind;
	bool json;
	bool all; /* for text: every row of every table, as JSON always has */
	unsigned top; /* outliers, and rows of a text table; 0: 10 outliers and 20 rows */
};

/** "cpu", "sched" and so on; NULL past the last kind. */
SX_API const char *sx_report_name(enum sx_report_kind kind);
/** The kind with that name, in either letter case. */
SX_API struct sx_error *sx_report_find(const char *name, enum sx_report_kind *out);

/**
 * Write a report to @fd, which stays open. @select says what is measured, and may be NULL; its
 * names are always LTTng's. A trace that lacks the report's events gives SX_ERR_MISSING, with a
 * hint that says how to record them, and so does a selection that leaves nothing to measure.
 * Several threads may report on one trace at once.
 */
SX_API struct sx_error *sx_report_write(struct sx_trace *trace,
					const struct sx_iter_options *select,
					const struct sx_report_options *options, int fd);

#endif
