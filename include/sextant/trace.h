/* Opening traces and walking their events. */
#ifndef SEXTANT_TRACE_H
#define SEXTANT_TRACE_H

#include <sextant/error.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct sx_trace;
struct sx_class;
struct sx_field;
struct sx_event;
struct sx_iter;

/** A borrowed list of strings. */
struct sx_strings {
	const char *const *items;
	size_t count;
};

/** A borrowed list of CPU numbers or thread ids. */
struct sx_ids {
	const int32_t *items;
	size_t count;
};

/**
 * Zero is the default of every member. Set @size to the size of the structure, so that it can
 * grow. Nothing but @stop is borrowed past the call.
 */
struct sx_open_options {
	size_t size;
	unsigned jobs; /* threads for all work on the trace; 0: one for each CPU */
	struct sx_strings formats; /* format files, or folders of them, that a recording lacks */
	const char *kallsyms; /* a copy of /proc/kallsyms */
	const char *btf; /* the kernel's BTF, for the values of enum names */
	const char *machine; /* as `uname -m` says it, for a recording that does not */
	struct sx_strings casts; /* EVENT.FIELD=TYPE */
	struct sx_strings types; /* type files */
	struct sx_strings debuginfo; /* ELF files */
	struct sx_strings offsets; /* [TRACE=]DURATION, added to that trace's times */
	int64_t duration_ns; /* how long to read from a live target; 0: until it closes */
	bool live; /* text from a pipe is read as it arrives: once, with native names */
	const volatile sig_atomic_t
		*stop; /* when set, ends a live capture and cancels other work */
	bool take_formats; /* format files, or a folder of them, open as a trace with no events */
};

SX_API const char *sx_version(void);

/**
 * Open the trace at @path, recognizing its format from its content. @path is a file, a folder
 * to search for traces, or "-". On success the caller owns *@out and ends it with
 * sx_trace_close(); on failure *@out is untouched. Threads may share a trace.
 */
SX_API struct sx_error *sx_trace_open(const char *path, struct sx_trace **out);
/** The same for several traces on one timeline. @options may be NULL. */
SX_API struct sx_error *sx_trace_open_many(struct sx_strings paths,
					   const struct sx_open_options *options,
					   struct sx_trace **out);
/** Ends the trace and its classes and fields. Close its iterators first. NULL is allowed. */
SX_API void sx_trace_close(struct sx_trace *trace);

/** The times of the first and last events, in nanoseconds; both 0 if there are none. */
SX_API struct sx_error *sx_trace_range(struct sx_trace *trace, int64_t *begin, int64_t *end);
/** Read a time: seconds on the trace's clock, or "+1.5s", "+200ms" or "+50%" from its start. */
SX_API struct sx_error *sx_trace_parse_time(struct sx_trace *trace, const char *text, int64_t *out);
/** Read a duration such as "1.5", "-200ms" or "30us". A bare number is seconds. */
SX_API struct sx_error *sx_duration_parse(const char *text, int64_t *out);

enum sx_note_kind {
	SX_NOTE_REMARK, /* worth knowing; nothing is missing */
	SX_NOTE_LOST, /* the tracer itself lost events */
	SX_NOTE_DAMAGE, /* part of the input could not be used */
};

/**
 * Call @visit for each thing that reading has found so far, in a fixed order. Some damage shows
 * only when its events are read, so ask after the work. @text lives until @visit returns.
 */
SX_API void sx_trace_notes(struct sx_trace *trace,
			   void (*visit)(enum sx_note_kind kind, const char *text, void *context),
			   void *context);
/** How far the running pass over the whole trace has come, from 0 to 1. Any thread may ask. */
SX_API double sx_trace_progress(struct sx_trace *trace);

enum sx_names {
	SX_NAMES_NATIVE, /* events as the tracer recorded them */
	SX_NAMES_LTTNG, /* events as LTTng would have recorded them */
};

/** Which events to take. Zero selects all of them, with native names. Set @size as above. */
struct sx_iter_options {
	size_t size;
	enum sx_names names;
	struct sx_strings events; /* globs over native or LTTng names; "system:" is optional */
	const char *filter; /* an expression in ftrace's filter syntax */
	struct sx_ids cpus, tids;
	bool has_begin, has_end;
	int64_t begin, end; /* inclusive */
	bool losses; /* add an event of class "lost_events" wherever the tracer lost some */
	bool keep_state_dump; /* the LTTng view's state dump passes whatever is selected */
};

/**
 * Start at the first selected event. @options may be NULL, and is not borrowed. A trace serves
 * any number of iterators; each belongs to one thread at a time.
 */
SX_API struct sx_error *sx_iter_open(struct sx_trace *trace, const struct sx_iter_options *options,
				     struct sx_iter **out);
/** The next event in time order, valid until the next call. NULL: the end, or sx_iter_error(). */
SX_API const struct sx_event *sx_iter_next(struct sx_iter *iter);
/** Why the iterator ended early, or NULL. The iterator keeps ownership. */
SX_API const struct sx_error *sx_iter_error(const struct sx_iter *iter);
SX_API void sx_iter_close(struct sx_iter *iter);

#endif
