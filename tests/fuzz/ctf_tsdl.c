/*
 * CTF 1.8's metadata, plain or in packets.
 * Seeds: tests/fixtures/ctf/[a-z]*.tsdl
 */
#include "ctf_folder.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	return fuzz_ctf_metadata(data, size);
}
