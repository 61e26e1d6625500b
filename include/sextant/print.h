/* Events as text, in time order. */
#ifndef SEXTANT_PRINT_H
#define SEXTANT_PRINT_H

#include <sextant/trace.h>

enum sx_print_format {
	SX_PRINT_TEXT, /* aligned and interpreted, for people */
	SX_PRINT_FTRACE, /* as the kernel's `trace` file */
	SX_PRINT_PERF, /* as `perf script --ns` */
	SX_PRINT_BABELTRACE, /* as babeltrace2 */
	SX_PRINT_JSONL,
	SX_PRINT_CSV,
};

/** Zero is the default of every member. Set @size to the size of the structure. */
struct sx_print_options {
	size_t size;
	enum sx_print_format format;
	bool colour; /* for SX_PRINT_TEXT */
	/* For SX_PRINT_BABELTRACE, as babeltrace2's options of these names. */
	bool clock_seconds, clock_cycles, clock_gmt, clock_date, no_delta;
};

/**
 * Write the events that @select takes to @fd, which stays open. Either option structure may be
 * NULL, and neither is borrowed past the call. If the reader of @fd goes away, the call ends at
 * once with SX_ERR_STOPPED, provided that the program ignores SIGPIPE.
 */
SX_API struct sx_error *sx_trace_print(struct sx_trace *trace, const struct sx_iter_options *select,
				       const struct sx_print_options *options, int fd);

#endif
