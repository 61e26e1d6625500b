/* The events of LTTng's state dump, for the views that make one. */
#pragma once

#include "model/source.h"

enum sx_dump_kind {
	SX_DUMP_START,
	SX_DUMP_THREAD,
	SX_DUMP_INTERRUPT,
	SX_DUMP_DISK,
	SX_DUMP_END,
	SX_DUMP_KINDS,
};

/* The payload of each event of the dump. The members from @mode on are not the caller's. */
struct sx_dump_row {
	struct sx_span name;
	int32_t id, pid, ppid, type, mode, zero, unknown;
};

/* One dump being written. */
struct sx_dump {
	const struct sx_class *const *classes; /* by kind */
	struct sx_batch *batch;
	int64_t ts;
	int32_t cpu;
};

/* Fill @classes, by kind. @comm is the type of a thread's name. */
struct sx_error *sx_dump_add_classes(struct sx_source *source, struct sx_type comm,
				     bool has_devices, const struct sx_class **classes);
/* Add the start, and the threads of @tasks that have a name and live at the dump's time. */
struct sx_error *sx_dump_begin(const struct sx_dump *dump, const struct sx_tasks *tasks);
struct sx_error *sx_dump_add(const struct sx_dump *dump, enum sx_dump_kind kind,
			     struct sx_dump_row row);
/* Add the end, or leave the batch empty if there was nothing to say. */
struct sx_error *sx_dump_end(const struct sx_dump *dump);
