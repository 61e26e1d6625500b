/* One CTF trace that is being written, from one source. */
#pragma once

#include "model/scan.h"
#include "write/ctf/plan.h"

enum { CTF_UUID_SIZE = 16, CTF_UUID_TEXT = 37, CTF_EXTENDED_ID = 65535 };

/* The one clock of all traces of a session. Its cycles are nanoseconds. */
struct ctf_output_clock {
	char name[32], uuid[CTF_UUID_TEXT];
	int64_t zero; /* on the timeline */
	int64_t offset_seconds, offset_cycles;
	bool is_absolute;
};

/*
 * A stream class holds the events that share a common context. Each such group has two, as the
 * CPU can be known or not: their ids are twice its number, and that plus one.
 */
struct ctf_event_kind {
	const struct sx_class *cls; /* NULL: never written here */
	uint32_t id, group;
	const struct ctf_plan *_Atomic plan; /* once it occurs */
	atomic_uchar uses; /* a bit for each of its group's stream classes */
};

struct ctf_group {
	struct ctf_shape common;
	atomic_uchar uses;
};

struct ctf_output {
	struct sx_source *source;
	enum sx_names names;
	const struct ctf_output_clock *clock;
	const char *folder, *shown; /* where it is written, and where it will be */
	uint8_t uuid[CTF_UUID_SIZE];
	int64_t begin, end; /* which each of its streams spans */
	bool adds_tid, adds_pid, adds_name;

	struct ctf_event_kind *kinds; /* for each class of the trace */
	SX_VEC(struct ctf_group) groups;
	SX_VEC(struct sx_setting) environment;
	pthread_mutex_t lock; /* for @arena */
	struct sx_arena arena;
	atomic_uint_least64_t events;
};

/* classes.c */
/* Choose the contexts to add, and give the selected classes their ids and groups. */
struct sx_error *sx_ctf_output_number(struct ctf_output *output, const struct sx_query *query,
				      const struct sx_selection *selection);
/* Give @kind its plan, from any thread. */
struct sx_error *sx_ctf_output_compile(struct ctf_output *output, struct ctf_event_kind *kind);

/* identity.c */
void sx_ctf_clock_describe(const struct sx_trace *trace, int64_t begin,
			   struct ctf_output_clock *out);
/* Set its UUID and environment. */
struct sx_error *sx_ctf_output_identify(struct ctf_output *output,
					const struct sx_iter_options *options);
void sx_ctf_uuid_text(const uint8_t *uuid, char out[CTF_UUID_TEXT]);

/* streams.c: write a feed's events into files whose names start with @channel. */
struct sx_error *sx_ctf_write_feed(struct ctf_output *output, struct sx_feed *feed,
				   const char *channel);
/* The same for a trace with no events, since no reader opens one that has no stream. */
struct sx_error *sx_ctf_write_empty(struct ctf_output *output);

/* A kind of metadata. */
struct ctf_dialect {
	void (*start)(struct sx_buf *out, const struct ctf_output *output);
	void (*stream)(struct sx_buf *out, const struct ctf_group *group, size_t id);
	void (*event)(struct sx_buf *out, const struct ctf_event_kind *kind, size_t stream);
};

extern const struct ctf_dialect sx_ctf_tsdl, sx_ctf_json;
