/* perf.data files. Seeds: tests/fixtures/perf/[a-z]*.data */
#include "fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	return fuzz_trace(fuzz_file(data, size));
}
