/* The kernel's state and `why`, from events in any order. Seeds: tests/fixtures/state/toy.txt */
#include "analysis/why/why.h"
#include "fuzz.h"

static void explain(const struct sx_kernel *kernel, int32_t tid)
{
	SX_AUTO(sx_buf_fini) struct sx_buf out = {};
	char thread[16];
	struct sx_why_options options = { sizeof(options), thread, .has_begin = tid & 1,
					  .begin = INT64_MIN, .json = tid & 2 };

	snprintf(thread, sizeof(thread), "%u", (unsigned)tid);
	sx_error_free(sx_why_explain(kernel, &options, &out));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const char *path = fuzz_file(data, size);
	struct sx_trace *trace = NULL;
	struct sx_kernel *kernel = NULL;

	sx_error_free(sx_trace_open_many((struct sx_strings){ &path, 1 },
					 &(struct sx_open_options){ .jobs = 1 }, &trace));
	if (trace)
		sx_error_free(sx_kernel_open(trace, true, &kernel));
	for (size_t i = 0; kernel && i < SX_MIN(kernel->threads.count, 8); i++)
		explain(kernel, kernel->threads.items[i].tid);
	sx_kernel_close(kernel);
	sx_trace_close(trace);
	return 0;
}
