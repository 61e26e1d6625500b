#include "model/running.h"

static const struct sx_field *find_int(const struct sx_class *cls, const char *name)
{
	const struct sx_field *field = sx_class_find(cls, name);

	return field && field->type.kind == SX_INT ? field : NULL;
}

static bool is_switch(const struct sx_class *cls)
{
	return !strcmp(cls->name, "sched_switch") && !cls->is_made && find_int(cls, "prev_tid") &&
	       find_int(cls, "next_tid");
}

bool sx_running_helps(const struct sx_source *source)
{
	if (source->tracer != SX_TRACER_LTTNG)
		return false;
	sx_vec_each(cls, &source->classes)
		if (is_switch(*cls) && !find_int(*cls, "tid") && !find_int(*cls, "vtid"))
			return true;
	return false;
}

void sx_running_fill(struct sx_running *running, struct sx_batch *batch)
{
	sx_vec_each(event, &batch->events) {
		const struct sx_class *cls = event->cls;

		if (cls != running->last_switch && is_switch(cls)) {
			running->last_switch = cls;
			running->prev_tid = find_int(cls, "prev_tid");
			running->next_tid = find_int(cls, "next_tid");
		}
		if (cls->is_loss)
			running->tid = -1;
		if (cls == running->last_switch)
			running->tid = sx_field_int(event, running->prev_tid);
		if (event->tid == -1)
			event->tid = running->tid;
		if (cls == running->last_switch)
			running->tid = sx_field_int(event, running->next_tid);
	}
}
