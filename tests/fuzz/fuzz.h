/* What the fuzz targets share. A target's first comment names its seeds: "Seeds: GLOB...". */
#pragma once

#include <stdio.h>
#include <sys/mman.h>

#include "model/scan.h"
#include "model/value.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The path of a file that holds the input, until the next call. */
static inline const char *fuzz_file(const uint8_t *data, size_t size)
{
	static char path[32];
	static int fd = -1;

	if (fd < 0) {
		fd = memfd_create("input", 0);
		snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	}
	if (ftruncate(fd, 0) || pwrite(fd, data, size, 0) != (ssize_t)size)
		abort();
	return path;
}

static inline void fuzz_value(struct sx_value value, struct sx_buf *out)
{
	struct sx_walk walk = { value };

	if (value.type->kind == SX_STRING || value.type->kind == SX_BLOB)
		sx_buf_span(out, value.bytes);
	else if (!sx_type_is_number(value.type))
		for (int i = 0; i < 100 && sx_walk_next(&walk); i++)
			fuzz_value(walk.value, out);
}

static inline void fuzz_events(struct sx_trace *trace, enum sx_names names)
{
	SX_AUTO(sx_iter_closep) struct sx_iter *iter = NULL;
	SX_AUTO(sx_buf_fini) struct sx_buf text = {};
	const struct sx_event *event;

	sx_error_free(sx_iter_open(trace, &(struct sx_iter_options){ .names = names }, &iter));
	for (int n = 0; iter && n < 2000 && (event = sx_iter_next(iter)); n++) {
		text.size = 0;
		for (size_t i = 0; i < event->cls->field_count; i++)
			fuzz_value(sx_field_value(event, &event->cls->fields[i]), &text);
		sx_event_render(event, &text);
	}
}

/* Open the traces, and read every field of their first events under both names. */
static inline int fuzz_traces(struct sx_strings paths, struct sx_open_options options)
{
	struct sx_trace *trace = NULL;

	options.jobs = 1;
	sx_error_free(sx_trace_open_many(paths, &options, &trace));
	if (trace) {
		fuzz_events(trace, SX_NAMES_NATIVE);
		fuzz_events(trace, SX_NAMES_LTTNG);
	}
	sx_trace_close(trace);
	return 0;
}

static inline int fuzz_trace(const char *path)
{
	return fuzz_traces((struct sx_strings){ &path, 1 }, (struct sx_open_options){});
}
