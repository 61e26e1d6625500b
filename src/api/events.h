/* What the public readers of an event share. */
#pragma once

#include "model/event.h"

/*
 * The field whose accessor fits the event: @field itself, its namesake in another class of the
 * same name, or NULL.
 */
SX_INLINE const struct sx_field *sx_event_field(const struct sx_event *event,
						const struct sx_field *field)
{
	if (SX_LIKELY(!field || field->cls == event->cls || field->cls == event->cls->native))
		return field;
	return strcmp(field->cls->name, event->cls->name) ? NULL :
							    sx_class_find(event->cls, field->name);
}
