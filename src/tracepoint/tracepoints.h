/* A source's format files, and all that their print fmts need. Readers call these while opening. */
#pragma once

#include "model/source.h"

/* What the start of a trace.dat (up to version 6) and of perf's tracing data says. */
struct sx_tracing_header {
	unsigned version; /* perf's "0.5" and "0.6" are 0 */
	bool is_big_endian;
	unsigned long_bytes, page_size;
	struct sx_span header_page, header_event; /* their text */
	struct sx_span command_lines; /* "TID NAME" lines; may be empty */
};

/*
 * Make @source->tracepoints. Of @options it takes the formats (used only where the recording has
 * none with that id), kallsyms and btf. Set the byte order before adding classes.
 */
struct sx_error *sx_tracepoints_open(struct sx_source *source,
				     const struct sx_open_options *options);
void sx_tracepoints_close(struct sx_tracepoints *set);
void sx_tracepoints_set_byte_order(struct sx_tracepoints *set, bool is_big_endian);

/*
 * Read tracing data, from its magic (17 08 44 "tracing") through the command lines, adding its
 * formats, symbols and printk formats, and setting the byte order. @c is left after it, with
 * its swap set. Its bytes must outlive the source.
 */
struct sx_error *sx_tracepoints_read_data(struct sx_tracepoints *set, struct sx_cursor *c,
					  struct sx_tracing_header *out);

/* The pieces, for trace.dat 7. The bytes must outlive the source; they are parsed on demand. */
struct sx_error *sx_tracepoints_read_ftrace_formats(struct sx_tracepoints *set,
						    struct sx_cursor *c);
struct sx_error *sx_tracepoints_read_event_formats(struct sx_tracepoints *set, struct sx_cursor *c);
struct sx_error *sx_tracepoints_add_format(struct sx_tracepoints *set, const char *system,
					   struct sx_span text);
struct sx_error *sx_tracepoints_add_kallsyms(struct sx_tracepoints *set, struct sx_span text);
struct sx_error *sx_tracepoints_add_printk(struct sx_tracepoints *set, struct sx_span text);
struct sx_error *sx_tracepoints_add_btf(struct sx_tracepoints *set, struct sx_span bytes);
/*
 * Give a value to a name that print fmts leave unresolved. It wins over BTF and the built-in
 * table. Call it while the trace opens, before any text or label is asked for.
 */
struct sx_error *sx_tracepoints_define(struct sx_tracepoints *set, const char *name, int64_t value);

struct sx_format;

size_t sx_tracepoints_count(const struct sx_tracepoints *set);
struct sx_format *sx_tracepoints_get(const struct sx_tracepoints *set, size_t index);
/* The format with that id, or NULL. */
struct sx_format *sx_tracepoints_find(const struct sx_tracepoints *set, uint64_t id);
uint32_t sx_format_id(const struct sx_format *format);
/* Where the 32-bit number of the interrupt or disk that its events are about is, or 0. */
uint32_t sx_format_device_offset(struct sx_format *format);

/*
 * Add a class "system:name" for @format, whose accessors read the record at sx_event.data. Its
 * fields are the common_* ones (minor, with their roles), then @context_fields zeroed ones in
 * SX_SCOPE_CONTEXT for the caller to fill, then the payload. Records shorter than *@min_size
 * must not become events. A format may give several classes.
 */
struct sx_error *sx_format_add_class(struct sx_format *format, size_t context_fields,
				     struct sx_class **out, uint32_t *min_size);

/*
 * Append all that the kernel prints after an event's time, where that is not "name: " and the
 * event's text: system calls, markers, trace_printk() and probes. False, with nothing added: it
 * is. Takes any event.
 */
bool sx_tracepoint_render_line(const struct sx_event *event, struct sx_buf *out);
/* Append "(fd=0x3, flags=0)" for the argument registers of a traced @function, which may be NULL.
 */
void sx_tracepoints_render_args(struct sx_tracepoints *set, const char *function,
				struct sx_span args, struct sx_buf *out);
