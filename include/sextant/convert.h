/* Writing a trace as CTF. */
#ifndef SEXTANT_CONVERT_H
#define SEXTANT_CONVERT_H

#include <sextant/trace.h>

enum sx_convert_format {
	SX_CONVERT_CTF, /* 1.8 */
	SX_CONVERT_CTF2,
};

/** Zero is the default of every member. Set @size to the size of the structure. */
struct sx_convert_options {
	size_t size;
	enum sx_convert_format format;
	bool force; /* replace the traces in an existing folder, but never an input */
};

/**
 * Write the events that @select takes into the folder @path, laid out as an LTTng session, and
 * set *@events, unless that is NULL, to their number. With a NULL @select, all events are written
 * under LTTng's names. The output appears only when it is complete.
 */
SX_API struct sx_error *sx_trace_convert(struct sx_trace *trace,
					 const struct sx_iter_options *select,
					 const struct sx_convert_options *options, const char *path,
					 uint64_t *events);

#endif
