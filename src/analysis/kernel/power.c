/* Frequencies and idle states. */
#include "analysis/kernel/tracker.h"

/* The extremes hold for the whole trace. @sign is -1 for a minimum. */
static void widen(struct sx_history *history, int32_t cpu, const char *name, int64_t hertz,
		  int sign)
{
	int32_t attribute = sx_attribute_add_text(history, cpu, name);
	struct sx_state old = sx_history_ongoing(history, attribute);

	if (!old.type || SX_CMP(hertz, old.integer) == sign)
		sx_history_update(history, attribute, sx_state_long(hertz));
}

SX_HANDLER(sx_on_frequency)
{
	struct sx_tracked_cpu *target = sx_tracker_cpu(tracker, sx_bound_int(event, binding, 0));
	int64_t hertz = (int64_t)(uint32_t)sx_bound_int(event, binding, 1) * 1000;

	if (!target)
		return;
	target->ids.frequency =
		sx_attribute_add_text(tracker->history, target->ids.state, "Frequency");
	sx_track(tracker->history, target->ids.frequency, event->ts, sx_state_long(hertz));
	widen(tracker->history, target->ids.state, "Min frequency", hertz, -1);
	widen(tracker->history, target->ids.state, "Max frequency", hertz, 1);
}

/* Leaving idle is state -1, as 32 bits. */
SX_HANDLER(sx_on_idle)
{
	struct sx_tracked_cpu *target = sx_tracker_cpu(tracker, sx_bound_int(event, binding, 0));

	if (target)
		sx_track_detail(tracker, target->ids.idle_state, event->ts,
				(int32_t)sx_bound_int(event, binding, 1));
}
