/* Filters, run on events with labels and on nested ones. Seeds: tests/fixtures/print/filter-*.txt
 */
#include "fuzz.h"

static const char *const paths[] = { PROJECT_DIR "/tests/fixtures/ftrace/7.dat",
				     PROJECT_DIR "/tests/fixtures/print/kinds" };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct sx_trace *trace;
	SX_AUTO(sx_freep) char *filter = strndup((const char *)data, size);
	SX_AUTO(sx_iter_closep) struct sx_iter *iter = NULL;

	if (!trace && sx_trace_open_many((struct sx_strings){ paths, SX_COUNT(paths) },
					 &(struct sx_open_options){ .jobs = 1 }, &trace))
		abort();
	sx_error_free(sx_iter_open(trace, &(struct sx_iter_options){ .filter = filter }, &iter));
	while (iter && sx_iter_next(iter))
		;
	return 0;
}
