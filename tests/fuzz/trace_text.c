/* The text of ftrace and perf. Seeds: tests/fixtures/ftrace/[gpt]*.txt */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	return fuzz_trace(fuzz_file(data, size));
}
