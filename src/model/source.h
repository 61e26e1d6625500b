/* A source is one recording: a perf.data, a trace.dat, one CTF trace. A reader fills it in. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "base/file.h"
#include "base/memo.h"
#include "model/batch.h"
#include "model/symbols.h"
#include "model/tasks.h"

enum { SX_MAX_CPUS = 8192 };

/* What a reader is asked to recognize or open. */
struct sx_input {
	const char *path;
	const struct sx_file *file; /* mapped and unpacked; NULL for a folder or a URL */
	/* -1, or a pipe to read as data arrives, which open takes over. @file is then its start. */
	int live_fd;
	const struct sx_open_options *options;
};

struct sx_reader {
	const char *name; /* the `format` of `info`, unless open sets a more exact one */
	bool is_text; /* recognized by a guess, so tried last */
	bool can_be_live; /* takes sx_input.live_fd */
	bool (*probe)(const struct sx_input *input);
	/* Add classes, streams and what else is known. @input->file lives as long as the source. */
	struct sx_error *(*open)(struct sx_source *source, const struct sx_input *input);
	/*
	 * Make a cursor that starts no later than the stream's last event before @from, which is
	 * on the source's own clock. Several threads may seek and fill at once.
	 */
	struct sx_error *(*seek)(struct sx_source *source, size_t stream, int64_t from, void **out);
	/* The same for one of the stream's parts, which together hold each of its events once. */
	struct sx_error *(*seek_part)(struct sx_source *source, size_t stream, size_t part,
				      void **out);
	/*
	 * Append the next events to the empty @batch; none means the end. Damage that can be
	 * stepped over, or that ends the stream, is a note and no error.
	 */
	struct sx_error *(*fill)(void *cursor, struct sx_batch *batch);
	void (*stop)(void *cursor);
	/* Give back the memory behind the files that it mapped itself. Any thread; may be NULL. */
	void (*sweep)(const struct sx_source *source);
	/* May be NULL. Complete a source once all inputs are open, as later ones can join it. */
	struct sx_error *(*finish)(struct sx_source *source);
	/* Release @source->state. Also called after a failed open. */
	void (*close)(struct sx_source *source);
};

struct sx_stream {
	const char *channel; /* an ftrace instance or an LTTng channel; NULL for the default one */
	int32_t cpu; /* -1: unknown, or each event says */
	uint64_t weight; /* roughly its bytes, to balance the workers */
	size_t cuts; /* if not 0: seek_part() takes one more part than this, and losses are known */
	/* Losses, from the reader's open if it knows them, else counted as the stream is read. */
	uint64_t lost_events, lost_packets, gaps;
	int64_t cut_ns; /* when it begins, if its earlier packets are missing, as in a snapshot;
			   else 0 */
};

struct sx_clock {
	const char *name; /* as the tracer calls it: "monotonic", "perf", "local", "x86-tsc" */
	bool is_monotonic; /* CLOCK_MONOTONIC */
	bool has_wall;
	int64_t zero_ns; /* the event time at which the clock read 0: CTF's offset, else 0 */
	int64_t wall_ns; /* the time since the Unix epoch at which it read 0 */
	const char *boot_id; /* LTTng's clock UUID, or NULL */
};

/* A fact about the traced system, as in CTF's environment. */
struct sx_setting {
	const char *name;
	const char *text; /* NULL: it is @number */
	int64_t number;
};

enum sx_tracer {
	SX_TRACER_PERF,
	SX_TRACER_FTRACE,
	SX_TRACER_LTTNG,
	SX_TRACER_RTEMS,
	SX_TRACER_OTHER
};

struct sx_selection;

/* How a source's events become LTTng's. Any thread may call these. */
struct sx_view {
	/* Make the view ready for a pass that starts at @from, on the timeline. */
	struct sx_error *(*prepare)(struct sx_source *source, int64_t from);
	/* Append the state dump for the time @ts, whose events go on @cpu. It is selected later. */
	struct sx_error *(*dump)(struct sx_source *source, int64_t ts, int32_t cpu,
				 const struct sx_selection *selection, struct sx_batch *batch);
	/* Give each event its class in the view, or a NULL class to drop it. */
	void (*apply)(const struct sx_source *source, struct sx_event *events, size_t count);
	void (*close)(struct sx_source *source);
};

struct sx_source {
	struct sx_trace *trace;
	const struct sx_reader *reader;
	void *state; /* the reader's */
	struct sx_file file; /* what sx_input.file pointed to */
	struct sx_arena arena; /* for all that lives as long as the source; not for workers */
	const char *path;

	/* The reader's open sets what it knows of these. */
	const char *format;
	bool is_ctf;
	enum sx_tracer tracer;
	const char *domain; /* "kernel", "ust", or NULL for something else */
	const char *hostname, *kernel_release;
	const char *machine; /* as `uname -m` says it */
	unsigned long_bytes; /* of the kernel; 0 if unknown */
	unsigned cpu_count; /* of the machine; 0 if unknown */
	struct sx_clock clock;
	int64_t stop_ns; /* when the last CTF packet ends, on the source's own clock; 0 if unknown
			  */
	SX_VEC(struct sx_setting) settings;
	SX_VEC(struct sx_stream) streams; /* at equal times, an earlier stream comes first */
	SX_VEC(struct sx_class *) classes; /* native ones, then the view's */
	SX_VEC(struct sx_mapping) mappings;
	struct sx_tasks tasks;
	bool has_task_records; /* @tasks is whole; else the view learns the rest from the events */
	/* If set, an event for each interrupt and disk, which spares the view a walk to find them.
	 */
	const struct sx_batch *device_events;
	bool is_counted; /* sx_class.count and the streams' losses are whole */
	bool has_joined; /* open gave its input to an earlier source, so this one is dropped */
	bool is_live; /* it can be read once, and a fill may add classes */
	struct sx_tracepoints
		*tracepoints; /* format files and what they need; closed by the trace */
	struct sx_resolver *resolvers;
	struct sx_memo labels; /* that programs have asked for, by field and value; kernel frames */

	const struct sx_class *loss_class;
	int64_t shift; /* added to the reader's times to put them on the timeline */
	const struct sx_view *view; /* NULL: the events are LTTng's already */
	void *view_state;
	bool view_drops; /* the view may drop events */

	pthread_mutex_t lock; /* for notes and losses */
	struct sx_pool notes; /* each starts with a byte for its kind */
	uint64_t notes_dropped;
	/* The first and last event on the timeline, after sx_trace_range(); @begin > @end: none. */
	int64_t begin, end;
};

/* A new native class with @field_count zeroed payload fields. @name is copied. */
struct sx_error *sx_source_add_class(struct sx_source *source, const char *name, size_t field_count,
				     struct sx_class **out);
/* The same fields for a class that has none yet. */
struct sx_error *sx_class_add_fields(struct sx_class *cls, struct sx_arena *arena, size_t count);
/* @channel is copied, and may be NULL. */
struct sx_error *sx_source_add_stream(struct sx_source *source, const char *channel, int32_t cpu,
				      uint64_t weight);
/* Both strings are copied. */
struct sx_error *sx_source_add_setting(struct sx_source *source, struct sx_setting setting);
const struct sx_setting *sx_source_setting(const struct sx_source *source, const char *name);

/*
 * Tell the user something, from any thread. The source's path is put in front. The same text
 * counts once, so rereading adds nothing. SX_NOTE_DAMAGE makes the command exit with status 3.
 */
void sx_source_note(struct sx_source *source, enum sx_note_kind kind, const char *format, ...)
	SX_PRINTF(3, 4);

static inline bool sx_source_is_kernel(const struct sx_source *source)
{
	return source->domain && !strcmp(source->domain, "kernel");
}

/* The kernel's version as SX_KERNEL(6, 1), or 0 if unknown. */
#define SX_KERNEL(major, minor) ((major)*1000U + (minor))
unsigned sx_source_kernel(const struct sx_source *source);
/* All its streams' losses, as far as they are known. *@gaps says in how many places. */
struct sx_loss sx_source_losses(struct sx_source *source, uint64_t *gaps);

/* For the trace. */
struct sx_error *sx_source_init(struct sx_source *source, struct sx_trace *trace, const char *path);
struct sx_error *sx_source_add_loss_class(struct sx_source *source);
void sx_source_visit_notes(struct sx_source *source,
			   void (*visit)(enum sx_note_kind kind, const char *text, void *context),
			   void *context);
void sx_source_fini(struct sx_source *source);
