/* Every report and print format, on events in any order. Seeds: tests/fixtures/report/[a-z]*.txt */
#include <fcntl.h>
#include <sextant/print.h>
#include <sextant/report.h>

#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	SX_AUTO(sx_closep) int fd = open("/dev/null", O_WRONLY | O_CLOEXEC);
	const char *path = fuzz_file(data, size);
	struct sx_open_options options = { .jobs = 1, .machine = "x86_64" };
	struct sx_trace *trace = NULL;

	sx_error_free(sx_trace_open_many((struct sx_strings){ &path, 1 }, &options, &trace));
	for (int kind = 0; trace && sx_report_name(kind); kind++)
		sx_error_free(sx_report_write(
			trace, NULL,
			&(struct sx_report_options){ .kind = kind, .json = size % 2, .top = 2 },
			fd));
	if (trace)
		sx_error_free(sx_trace_print(
			trace, &(struct sx_iter_options){ .names = size % 5 < 2 },
			&(struct sx_print_options){ .format = size % (SX_PRINT_CSV + 1) }, fd));
	sx_trace_close(trace);
	return 0;
}
