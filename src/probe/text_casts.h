/* Casts in traces that are text, where an event's message is the recorded line. */
#pragma once

#include "probe/declarations.h"

/*
 * Give the class's fields the types in their probe's @definition, which may be NULL, where they
 * have no cast yet. Then make its message show all its cast fields in their new types.
 */
struct sx_error *sx_text_class_recast(struct sx_class *cls, const struct sx_definition *definition);
/*
 * An accessor for an array that was printed as "{1,0x2}". Its context is the field as a string.
 * Other text is taken as bytes. The result lasts until this thread asks for the next.
 */
struct sx_span sx_text_get_list(const struct sx_event *event, const struct sx_field *field);
