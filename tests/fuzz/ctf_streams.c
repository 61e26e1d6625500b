/*
 * A CTF stream. The input is the metadata, a NUL, and the stream.
 * Seeds: tests/fixtures/ctf/[a-z]*.trace
 */
#include "ctf_folder.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	size_t text = strnlen((const char *)data, size), start = SX_MIN(text + 1, size);

	return fuzz_ctf((struct sx_span){ data, text },
			(struct sx_span){ data + start, size - start });
}
