/*
 * RTEMS record streams and their wrappings.
 * Seeds: tests/fixtures/rtems/[sv]*.bin tests/fixtures/rtems/[cd]*.txt
 */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	return fuzz_trace(fuzz_file(data, size));
}
