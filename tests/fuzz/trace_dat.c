/* trace.dat files. Seeds: tests/fixtures/ftrace/[67]*.dat */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	return fuzz_trace(fuzz_file(data, size));
}
