/*
 * CTF 2's metadata.
 * Seeds: tests/fixtures/ctf/[a-z]*.json
 */
#include "ctf_folder.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	return fuzz_ctf_metadata(data, size);
}
