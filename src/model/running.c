#include "model/running.h"

bool sx_running_helps(const struct sx_source *source)
{
	sx_vec_each(cls, &source->classes)
		if ((*cls)->roles[SX_ROLE_NEXT_TID] && !sx_class_find_kind(*cls, "tid", SX_INT) &&
		    !sx_class_find_kind(*cls, "vtid", SX_INT))
			return true;
	return false;
}

void sx_running_fill(struct sx_running *running, struct sx_batch *batch)
{
	sx_vec_each(event, &batch->events) {
		const struct sx_field *const *roles = event->cls->roles;
		bool is_switch = roles[SX_ROLE_PREV_TID] && roles[SX_ROLE_NEXT_TID];

		if (event->cls->is_loss)
			running->tid = -1;
		if (is_switch)
			running->tid = sx_field_int(event, roles[SX_ROLE_PREV_TID]);
		if (event->tid == -1)
			event->tid = running->tid;
		if (is_switch)
			running->tid = sx_field_int(event, roles[SX_ROLE_NEXT_TID]);
	}
}
