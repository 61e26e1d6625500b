/* A CTF trace from a fuzzer's input. */
#pragma once

#include <fcntl.h>
#include <sextant/print.h>

#include "fuzz.h"

static char fuzz_folder[] = "/tmp/sextant-fuzz-XXXXXX";
static const char *const fuzz_names[] = { "metadata", "stream" };
static int fuzz_folder_fd = -1;

static void remove_fuzz_folder(void)
{
	for (size_t i = 0; i < SX_COUNT(fuzz_names); i++)
		unlinkat(fuzz_folder_fd, fuzz_names[i], 0);
	rmdir(fuzz_folder);
}

/* Read and print the trace whose files hold @metadata and @stream. */
static inline int fuzz_ctf(struct sx_span metadata, struct sx_span stream)
{
	const struct sx_span files[] = { metadata, stream };
	SX_AUTO(sx_closep) int nowhere = open("/dev/null", O_WRONLY);
	const char *path = fuzz_folder;
	struct sx_trace *trace = NULL;

	if (fuzz_folder_fd < 0 && mkdtemp(fuzz_folder)) {
		fuzz_folder_fd = open(fuzz_folder, O_RDONLY);
		atexit(remove_fuzz_folder);
	}
	for (size_t i = 0; i < SX_COUNT(files); i++) {
		SX_AUTO(sx_closep)
		int fd = openat(fuzz_folder_fd, fuzz_names[i], O_WRONLY | O_CREAT | O_TRUNC, 0600);

		if (write(fd, files[i].data, files[i].size) != (ssize_t)files[i].size)
			abort();
	}
	sx_error_free(sx_trace_open_many((struct sx_strings){ &path, 1 },
					 &(struct sx_open_options){ .jobs = 1 }, &trace));
	if (trace) {
		fuzz_events(trace, SX_NAMES_LTTNG);
		sx_error_free(sx_trace_print(
			trace, NULL, &(struct sx_print_options){ .format = SX_PRINT_BABELTRACE },
			nowhere));
	}
	sx_trace_close(trace);
	return 0;
}

/* Small numbers, so that ids, lengths and selectors are often valid. */
static inline int fuzz_ctf_metadata(const uint8_t *data, size_t size)
{
	uint8_t stream[256];

	for (size_t i = 0; i < sizeof(stream); i++)
		stream[i] = i % 7 ? 0 : i % 4;
	return fuzz_ctf((struct sx_span){ data, size }, (struct sx_span){ stream, sizeof(stream) });
}
