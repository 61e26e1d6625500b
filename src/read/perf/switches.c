/* The records of --switch-events, as a class from which the LTTng view makes sched_switch. */
#include "read/perf/perf.h"
#include "tracepoint/format.h"

static uint16_t misc_of(const struct sx_event *event, const struct sx_field *field)
{
	return perf_misc(event->data, field->access.swap);
}

static int64_t get_previous(const struct sx_event *event, const struct sx_field *field)
{
	return misc_of(event, field) & PERF_SWITCH_IS_OUT ? event->tid : -1;
}

/* Only a CPU-wide recording knows the other side of a switch. */
static int64_t get_next(const struct sx_event *event, const struct sx_field *field)
{
	if (perf_type(event->data, field->access.swap) == PERF_SWITCH_CPU_WIDE)
		return (int32_t)sx_load32(event->data + PERF_HEADER_SIZE + 4, field->access.swap);
	return misc_of(event, field) & PERF_SWITCH_IS_OUT ? -1 : event->tid;
}

static int64_t get_preempted(const struct sx_event *event, const struct sx_field *field)
{
	return !!(misc_of(event, field) & PERF_SWITCH_IS_PREEMPT);
}

bool sx_perf_has_sched_switch(const struct perf *perf)
{
	sx_vec_each(event, &perf->events) {
		const struct sx_format *format = perf_format_of(perf, event);

		if (format && sx_format_is(format, "sched", "sched_switch"))
			return true;
	}
	return false;
}

struct sx_error *sx_perf_add_switch_class(struct perf *perf)
{
	static const struct {
		const char *name;
		int64_t (*get)(const struct sx_event *event, const struct sx_field *field);
	} fields[] = { { "prev_pid", get_previous },
		       { "next_pid", get_next },
		       { "preempted", get_preempted } };

	if (!perf->switch_count)
		return NULL;
	SX_TRY(sx_source_add_class(perf->source, "perf:switch", SX_COUNT(fields),
				   &perf->switch_class));
	perf->switch_class->is_record = true;
	perf->switch_class->count = perf->switch_count;
	for (size_t i = 0; i < SX_COUNT(fields); i++) {
		struct sx_field *field = &perf->switch_class->fields[i];

		field->name = fields[i].name;
		field->type = sx_type_int(32, true, SX_SHOW_DECIMAL);
		field->access =
			(struct sx_access){ SX_LOAD_GET, .swap = perf->swap, .get = fields[i].get };
	}
	return NULL;
}
