/*
 * Probes in perf's syntax, a line each, worked out on an optimised program.
 * Seeds: tests/fixtures/probe/[a-z]*.specs
 */
#include <sextant/probe.h>

#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	SX_AUTO(sx_freep) char *text = strndup((const char *)data, size);
	char *rest = text;

	for (int i = 0; rest && i < 8; i++) {
		const char *spec = strsep(&rest, "\n");
		struct sx_probes probes = {};

		sx_error_free(sx_probes_define(PROJECT_DIR "/tests/fixtures/probe/corners",
					       (struct sx_strings){ &spec, 1 }, NULL, &probes));
		sx_probes_fini(&probes);
	}
	return 0;
}
