/* What --cast, type files and perf's probe cache say. */
#pragma once

#include "model/source.h"
#include "probe/cast.h"
#include "probe/spec.h"

enum { SX_MAX_TYPE_FILE = 16 << 20, SX_MAX_DECLARATIONS = 50000 };

/* EVENT.FIELD = TYPE */
struct sx_rule {
	const char *target;
	struct sx_cast cast;
	unsigned line;
};

struct sx_constant {
	const char *name;
	int64_t value;
};

/* A line of kprobe_events or uprobe_events, which the probe cache keeps too. */
struct sx_definition {
	const char *event; /* "group:name" */
	bool has_offset; /* it is a uprobe */
	uint64_t offset;
	struct sx_spec fetched; /* the arguments as the kernel got them, each with its name */
	struct sx_spec asked; /* as perf was asked for them; may have none */
};

/* Set @arena, which gets all text and labels, and zero the rest. */
struct sx_declarations {
	struct sx_arena *arena;
	SX_VEC(struct sx_rule) rules;
	SX_VEC(struct sx_constant) constants;
	SX_VEC(struct sx_definition) definitions;
	struct sx_cast_names names;
};

struct sx_error *sx_declarations_add_cast(struct sx_declarations *set, const char *text);
struct sx_error *sx_declarations_read(struct sx_declarations *set, const char *path);
void sx_declarations_fini(struct sx_declarations *set);

/* Whether its events were read from lines of text, which have no formats and no widths. */
static inline bool sx_class_is_text(const struct sx_class *cls)
{
	return cls->is_tracepoint && !cls->is_made && cls->source->reader->is_text;
}

/* Whether @name is the class's, where either may lack its "system:". */
bool sx_class_is_called(const struct sx_class *cls, const char *name);
/* The last definition of the class's event, or NULL. */
const struct sx_definition *sx_declarations_find(const struct sx_declarations *set,
						 const struct sx_class *cls);
