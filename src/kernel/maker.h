/* Building a class of the LTTng view, field by field. */
#pragma once

#include "model/source.h"

#define SX_UNKNOWN_TEXT "(unknown)"
#define SX_TYPE_S32 sx_type_int(32, true, SX_SHOW_DECIMAL)
#define SX_TYPE_U32 sx_type_int(32, false, SX_SHOW_DECIMAL)
#define SX_TYPE_COMM ((struct sx_type){ SX_STRING, .length = 16 })

/* Running out of memory sticks until sx_maker_finish(). It can then make another class. */
struct sx_maker {
	const struct sx_class *native;
	SX_VEC(struct sx_field) fields;
	SX_VEC(const struct sx_field *) used;
	struct sx_field spare;
	bool failed;
};

/* Begin with the contexts of @native. */
void sx_maker_start(struct sx_maker *maker, const struct sx_class *native);
/* Say that a native field has its twin, so that it is not kept as well. */
void sx_maker_use(struct sx_maker *maker, const struct sx_field *native);
/* These return the new payload field, which may be changed until the next call. */
struct sx_field *sx_maker_copy(struct sx_maker *maker, const char *name,
			       const struct sx_field *native);
struct sx_field *sx_maker_add(struct sx_maker *maker, const char *name, struct sx_type type,
			      struct sx_access access);
/* A field whose value @get works out from @context. */
struct sx_field *sx_maker_compute(struct sx_maker *maker, const char *name, struct sx_type type,
				  int64_t (*get)(const struct sx_event *event,
						 const struct sx_field *field),
				  const void *context);
/* Add the payload fields that are still unused, and then the class, named @prefix and @name. */
struct sx_error *sx_maker_finish(struct sx_maker *maker, const char *prefix, const char *name,
				 struct sx_class **out);
void sx_maker_fini(struct sx_maker *maker);

/* The payload field of that name and kind, or NULL. */
const struct sx_field *sx_payload_field(const struct sx_class *cls, const char *name,
					enum sx_kind kind);
/* Give an integer field @type, which keeps its low bits. */
void sx_field_narrow(struct sx_field *field, struct sx_type type);
