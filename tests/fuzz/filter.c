/* Filters, run on events with labels and on nested ones. Seeds: tests/fixtures/print/filter-*.txt
 */
#include "fuzz.h"

static const char *const paths[] = { PROJECT_DIR "/tests/fixtures/report/all.txt",
				     PROJECT_DIR "/tests/fixtures/print/kinds" };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct sx_trace *traces[SX_COUNT(paths)];
	SX_AUTO(sx_freep) char *filter = strndup((const char *)data, size);

	for (size_t i = 0; i < SX_COUNT(paths); i++) {
		SX_AUTO(sx_iter_closep) struct sx_iter *iter = NULL;

		if (!traces[i] && sx_trace_open(paths[i], &traces[i]))
			abort();
		sx_error_free(sx_iter_open(traces[i], &(struct sx_iter_options){ .filter = filter },
					   &iter));
		for (int n = 0; iter && n < 100 && sx_iter_next(iter); n++)
			;
	}
	return 0;
}
