/* What the public readers of an event share. */
#pragma once

#include "model/event.h"

/* Whether the field's accessor fits the event, which a program's handle need not. */
SX_INLINE bool sx_event_has(const struct sx_event *event, const struct sx_field *field)
{
	return SX_LIKELY(field && (field->cls == event->cls || field->cls == event->cls->native));
}
