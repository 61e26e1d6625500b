/* An entry whose exit was not recorded would last for ever, so such entries are left out. */
#include "analysis/kernel/tracker.h"

static const struct pair {
	typeof(sx_on_switch) *entry, *exit;
} pairs[] = {
	{ sx_on_syscall_entry, sx_on_syscall_exit }, { sx_on_irq_entry, sx_on_irq_exit },
	{ sx_on_softirq_entry, sx_on_softirq_exit }, { sx_on_softirq_raise, sx_on_softirq_entry },
	{ sx_on_timer_entry, sx_on_timer_exit },
};

/* These calls have no exit of their own. */
static bool never_returns(const char *call)
{
	return sx_starts_with(call, "exit") || strstr(call, "sigreturn");
}

static struct sx_error *drop_unpaired(struct sx_tracker *tracker, const struct sx_source *source,
				      const struct pair *pair)
{
	SX_AUTO(sx_map_fini) struct sx_map exits = {};

	sx_vec_each(cls, &source->classes) {
		const struct sx_binding *binding = &tracker->bindings[(*cls)->index];

		if (binding->handle == pair->exit)
			SX_NEED(sx_map_insert(&exits, binding->name));
	}
	/* Old LTTng has one exit for all calls. */
	if (exits.count == 1 &&
	    sx_map_find(&exits,
			(uint32_t)sx_pool_find(&tracker->history->strings, sx_span_of("unknown"))))
		return NULL;
	sx_vec_each(cls, &source->classes) {
		struct sx_binding *binding = &tracker->bindings[(*cls)->index];

		if (binding->handle == pair->entry && !sx_map_find(&exits, binding->name) &&
		    !never_returns(sx_pool_text(&tracker->history->strings, binding->name)))
			binding->handle = NULL;
	}
	return NULL;
}

struct sx_error *sx_tracker_pair(struct sx_tracker *tracker, const struct sx_trace *trace)
{
	sx_vec_each(source, &trace->sources) {
		/* Text does not say which events were enabled, only which occurred. */
		for (size_t i = 0; i < SX_COUNT(pairs) && !(*source)->reader->is_text; i++)
			SX_TRY(drop_unpaired(tracker, *source, &pairs[i]));
	}
	sx_vec_each(cls, &trace->classes)
		tracker->expects_syscalls |=
			tracker->bindings[(*cls)->index].handle == sx_on_syscall_exit;
	return NULL;
}
