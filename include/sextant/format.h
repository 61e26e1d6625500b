/* Tracepoint format files without a recording, and the listing of a trace's classes. */
#ifndef SEXTANT_FORMAT_H
#define SEXTANT_FORMAT_H

#include <sextant/event.h>

/** What a format file does not say about its kernel. Zero is the default of every member. */
struct sx_format_options {
	size_t size; /* of the structure */
	bool swap; /* its byte order is not this machine's */
	unsigned long_bytes; /* 4 or 8; 0: as the format's own fields show, else 8 */
	const char *kernel_release; /* as `uname -r` says it, for the values of some enum names */
	const char *kallsyms, *btf; /* files, as in struct sx_open_options */
};

/**
 * Open a format file, several joined into one, or a folder such as /sys/kernel/tracing/events, as
 * a trace that has classes and no events. @options may be NULL. End *@out with sx_trace_close().
 */
SX_API struct sx_error *sx_formats_open(const char *path, const struct sx_format_options *options,
					struct sx_trace **out);
/** The same for @size bytes of @text, which are copied. */
SX_API struct sx_error *sx_formats_parse(const char *text, size_t size,
					 const struct sx_format_options *options,
					 struct sx_trace **out);

/** The ID in a tracepoint's format, which its records start with; -1 for other classes. */
SX_API int64_t sx_class_id(const struct sx_class *cls);

/** Room for one event. It needs no cleanup. */
struct sx_record {
	union {
		uint64_t aligned;
		unsigned char bytes[128];
	} opaque;
};

/**
 * Make an event of @cls from a tracepoint's raw record, which starts with common_type. *@out
 * lives in @record and borrows @data; it has no time and no CPU. Fails if @size is too small for
 * the fixed fields. The class may also come from a recording.
 */
SX_API struct sx_error *sx_record_event(struct sx_record *record, const struct sx_class *cls,
					const void *data, size_t size, const struct sx_event **out);

/**
 * Write the classes that @select takes by name, with their fields and tables, to @fd: for people,
 * or as JSON. @select may be NULL.
 */
SX_API struct sx_error *sx_trace_write_formats(struct sx_trace *trace,
					       const struct sx_iter_options *select, bool as_json,
					       int fd);

#endif
