/* Where a thread's time went, followed through the chain of wake-ups. */
#ifndef SEXTANT_WHY_H
#define SEXTANT_WHY_H

#include <sextant/trace.h>

/** Set @size to the size of the structure. With neither time, the thread's longest wait. */
struct sx_why_options {
	size_t size;
	const char *thread; /* a thread id or name */
	bool has_begin, has_end;
	int64_t begin, end; /* the interval lasts @end - @begin */
	bool json;
	bool all; /* for text: list even the smallest parts */
};

/** The explanation, as a tree for people or as JSON. The caller frees *@out with free(). */
SX_API struct sx_error *sx_why(struct sx_trace *trace, const struct sx_why_options *options,
			       char **out);

#endif
