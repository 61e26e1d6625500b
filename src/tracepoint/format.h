/* What the files of this folder share: the set of formats, and one format's layout. */
#pragma once

#include "base/memo.h"
#include "tracepoint/scalar.h"
#include "tracepoint/tracepoints.h"

enum { SX_MAX_FORMAT_FIELDS = 1024, SX_MAX_RECORD = 1 << 20 };

/* A field as the format file declares it. */
struct sx_member_layout {
	struct sx_field field; /* of no class */
	struct sx_scalar ctype; /* of the field, or of its elements */
	uint32_t offset, size;
};

struct sx_format {
	struct sx_tracepoints *set;
	const char *system; /* NULL: unknown */
	struct sx_span name, body; /* @body is the text after the ID */
	uint32_t id;
	bool is_given; /* by the user, not by the recording */

	/* Once a class was asked for. */
	struct sx_member_layout *members;
	uint32_t member_count, common_count, min_size;
	const struct sx_field *thread; /* common_pid, or NULL */
	unsigned long_bytes;
	bool is_probe; /* a kprobe, uprobe or fprobe */
	struct sx_span print_fmt;

	const struct sx_program *_Atomic program; /* once its text or a label was asked for */
};

struct sx_tracepoints {
	struct sx_source *source;
	bool swap;
	unsigned long_bytes; /* as the tracing data says; 0 if unknown */
	SX_VEC(struct sx_format *) formats;
	struct sx_map ids; /* to an index of @formats, plus one */
	SX_VEC(struct sx_file) files; /* that the user gave */
	SX_VEC(struct sx_span) printk_texts;
	struct sx_span btf_bytes;
	struct sx_pool defined_names;
	SX_VEC(int64_t) defined_values;
	struct sx_memo memo; /* rendered names, by step or meaning, and value */

	pthread_mutex_t lock; /* for what is made on first use: all that follows */
	struct sx_arena arena;
	struct sx_btf *_Atomic btf;
	struct sx_map printk_strings; /* from an address to a char * */
	atomic_bool has_read_printk;
};

/* Add the formats in a file or folder that the user names. */
struct sx_error *sx_tracepoints_add_path(struct sx_tracepoints *set, const char *path);
/* The same for a text with one format or several. @file hints at the system, and may be "". */
struct sx_error *sx_tracepoints_add_listing(struct sx_tracepoints *set, const char *file,
					    struct sx_span text);
/* Fail unless the set has more formats than it had @before it read @name. */
struct sx_error *sx_tracepoints_require(const struct sx_tracepoints *set, size_t before,
					const char *name);
/* Whether a file that the user gives has symbols with addresses. */
struct sx_error *sx_kallsyms_check(struct sx_span text);
bool sx_folder_has_formats(const char *path);
/* SX_ERR_FORMAT if @text has no name and ID. @system is borrowed. */
struct sx_error *sx_tracepoints_add(struct sx_tracepoints *set, const char *system,
				    struct sx_span text, bool is_given);
/* Map a file for as long as the set lives. */
struct sx_error *sx_tracepoints_load(struct sx_tracepoints *set, const char *path, bool is_text,
				     struct sx_span *out);

static inline unsigned sx_tracepoints_long_bytes(const struct sx_tracepoints *set)
{
	unsigned bytes = set->source->long_bytes ? set->source->long_bytes : set->long_bytes;

	return bytes == 4 ? 4 : 8;
}

/* The member of that name, or NULL. */
const struct sx_member_layout *sx_format_member(const struct sx_format *format,
						struct sx_span name);
/* The value of a name in the format's print fmt, if it is certain. The caller holds the lock. */
bool sx_format_constant(const struct sx_format *format, struct sx_span name, int64_t *out);

extern const struct sx_class_ops sx_tracepoint_ops;

/* The format of a class that sx_format_add_class() made; else NULL. */
static inline struct sx_format *sx_class_format(const struct sx_class *cls)
{
	return cls->ops && cls->ops->meaning == sx_tracepoint_ops.meaning ? cls->detail : NULL;
}

static inline bool sx_format_is(const struct sx_format *format, const char *system,
				const char *name)
{
	return (!format->system || !strcmp(format->system, system)) &&
	       sx_span_is(format->name, name);
}
