/*
 * ELF files and their DWARF, as the source of definitions and of a recording's types.
 * Seeds: tests/fixtures/probe/corners tests/fixtures/probe/corners-clang
 */
#include <sextant/probe.h>

#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const specs[] = { "take_* $vars", "note level", "corners.c:75 given",
					     "take_header header->across header->level",
					     "take_sample sample->grid[1][2] latest.mean" };
	const char *binary = fuzz_file(data, size),
		   *path = PROJECT_DIR "/tests/fixtures/probe/corners.dat";

	for (size_t i = 0; i < SX_COUNT(specs); i++) {
		struct sx_probes probes = {};

		sx_error_free(sx_probes_define(binary, (struct sx_strings){ &specs[i], 1 }, NULL,
					       &probes));
		sx_probes_fini(&probes);
	}
	return fuzz_traces((struct sx_strings){ &path, 1 },
			   (struct sx_open_options){ .debuginfo = { &binary, 1 } });
}
