/*
 * Type files and perf's probe cache, applied to a recording.
 * Seeds: tests/fixtures/probe/[a-z]*.types tests/fixtures/probe/[a-z]*.cache
 * tests/fixtures/probe/[a-z]*.probes
 */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const char *types = fuzz_file(data, size),
		   *binary = PROJECT_DIR "/tests/fixtures/probe/corners";
	const char *paths[] = { PROJECT_DIR "/tests/fixtures/probe/corners.dat",
				PROJECT_DIR "/tests/fixtures/probe/corners.txt" };

	return fuzz_traces((struct sx_strings){ paths, SX_COUNT(paths) },
			   (struct sx_open_options){ .types = { &types, 1 },
						     .debuginfo = { &binary, 1 },
						     .offsets = { (const char *[]){ "0" }, 1 } });
}
