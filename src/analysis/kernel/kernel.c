/* The pass that builds the kernel's state. */
#include "analysis/kernel/tracker.h"
#include "kernel/needs.h"
#include "model/scan.h"

const struct sx_kernel_cpu sx_unseen_cpu = { -1, -1, -1, -1, -1, -1, -1, -1, -1 };

void sx_track(struct sx_history *history, int32_t attribute, int64_t time, struct sx_state value)
{
	sx_history_set(history, attribute, time, value);
}

void *sx_tracker_new(struct sx_tracker *tracker, size_t size)
{
	void *memory = sx_arena_zero(&tracker->arena, 1, size);

	if (!memory)
		sx_history_fail(tracker->history, sx_error_nomem());
	return memory;
}

static void tracker_fini(struct sx_tracker *tracker)
{
	sx_arena_fini(&tracker->arena);
	sx_vec_fini(&tracker->threads);
	sx_vec_fini(&tracker->known);
	sx_vec_fini(&tracker->gaps);
	sx_vec_fini(&tracker->cpus);
	sx_vec_fini(&tracker->handlers);
	sx_map_fini(&tracker->handler_places);
	sx_map_fini(&tracker->disks);
}

static bool is_wanted(const struct sx_class *cls, void *context)
{
	const struct sx_tracker *tracker = context;

	return tracker->bindings[cls->index].handle;
}

/* Most tracers say whose event it is, which tells what runs before a switch does. */
SX_INLINE void observe(struct sx_tracker *tracker, struct sx_tracked_cpu *cpu,
		       const struct sx_event *event, const struct sx_binding *binding)
{
	if (SX_UNLIKELY(!cpu->is_heard))
		sx_cpu_hear(tracker, cpu, event->ts);
	if (event->tid != -1 && SX_UNLIKELY(!cpu->thread || cpu->thread->ids.tid != event->tid) &&
	    !tracker->doubts_tids && binding->handle != sx_on_switch &&
	    (binding->handle != sx_on_exec || !cpu->thread))
		sx_cpu_adopt(tracker, cpu, sx_tracker_thread(tracker, event->tid, cpu), event->ts);
}

static struct sx_error *check(struct sx_tracker *tracker)
{
	return sx_history_check(tracker->history) ?:
		       (tracker->details ? sx_history_check(tracker->details) : NULL);
}

static struct sx_error *track_chunk(void *context, const struct sx_chunk *chunk)
{
	struct sx_tracker *tracker = context;

	for (size_t i = 0; i < chunk->count; i++) {
		const struct sx_event *event = chunk->events[i];
		const struct sx_binding *binding = &tracker->bindings[event->cls->index];
		struct sx_tracked_cpu *cpu = (size_t)event->cpu < tracker->cpus.count ?
						     tracker->cpus.items[event->cpu] :
						     NULL;

		if (SX_UNLIKELY(!binding->handle))
			continue;
		if (SX_UNLIKELY(event->ts >= tracker->next_gap))
			sx_tracker_enter_gaps(tracker, event->ts);
		if (SX_UNLIKELY(!cpu))
			cpu = sx_tracker_cpu(tracker, event->cpu);
		/* These did not happen on a CPU, so they say nothing about what runs there. */
		if (SX_UNLIKELY(event->cls->is_loss || event->cls->is_dump)) {
			binding->handle(tracker, cpu, event, binding);
		} else if (SX_LIKELY(cpu && event->ts >= cpu->gap_end)) {
			observe(tracker, cpu, event, binding);
			binding->handle(tracker, cpu, event, binding);
			cpu->last_time = event->ts;
			tracker->groups_seen |= binding->group;
		}
	}
	return tracker->needs_gaps ? sx_error_new(SX_ERR_STOPPED, "the pass must be repeated") :
				     check(tracker);
}

static struct sx_error *publish(struct sx_tracker *tracker, int64_t end)
{
	struct sx_kernel *kernel = tracker->kernel;

	kernel->is_partial = tracker->missed_switches > tracker->switches / 100;
	sx_vec_each(thread, &tracker->threads) {
		sx_thread_doubt_sleep(tracker, *thread);
		if (kernel->is_partial && !(*thread)->was_switched_out)
			sx_thread_doubt_outsider(tracker, *thread, end);
		if (!sx_vec_push(&kernel->threads, (*thread)->ids))
			return sx_error_nomem();
	}
	sx_vec_each(cpu, &tracker->cpus)
		if (!sx_vec_push(&kernel->cpus, *cpu ? (*cpu)->ids : sx_unseen_cpu))
			return sx_error_nomem();
	kernel->has_syscalls = tracker->groups_seen & SX_GROUP_SYSCALL;
	kernel->has_irqs = tracker->groups_seen & SX_GROUP_IRQ;
	kernel->history->label = sx_kernel_label;
	SX_TRY(sx_history_finish(kernel->history, end));
	return kernel->details ? sx_history_finish(kernel->details, end) : NULL;
}

/* With @out left NULL and no error, a loss turned up, so it must be built @with_gaps. */
static struct sx_error *build(struct sx_trace *trace, bool with_details, bool with_gaps,
			      struct sx_kernel **out)
{
	SX_AUTO(sx_kernel_closep) struct sx_kernel *kernel = SX_NEED(calloc(1, sizeof(*kernel)));
	SX_AUTO(tracker_fini)
	struct sx_tracker tracker = { kernel, .gap_end = INT64_MIN, .next_gap = INT64_MIN };
	struct sx_query query = {
		.options = { .names = SX_NAMES_LTTNG, .losses = true, .has_end = true },
		.wants = is_wanted,
		.wants_context = &tracker
	};
	int64_t begin;

	SX_TRY(sx_trace_range(trace, &begin, &query.options.end));
	SX_TRY(sx_history_open(begin, &kernel->history));
	if (with_details)
		SX_TRY(sx_history_open(begin, &kernel->details));
	tracker.history = kernel->history;
	tracker.details = kernel->details;
	tracker.cpus_attribute = sx_attribute_add_text(tracker.history, SX_ROOT_ATTRIBUTE, "CPUs");
	tracker.threads_attribute =
		sx_attribute_add_text(tracker.history, SX_ROOT_ATTRIBUTE, "Threads");
	tracker.knows_gaps = with_gaps || sx_trace_has_gaps(trace);
	SX_TRY(sx_tracker_bind(&tracker, trace));
	SX_TRY(sx_tracker_pair(&tracker, trace));
	SX_TRY(sx_tracker_find_gaps(&tracker, trace));

	SX_AUTO(sx_error_freep)
	struct sx_error *error = sx_scan_ordered(
		trace, &query, &(struct sx_scan_ops){ .emit = track_chunk }, &tracker);

	if (tracker.needs_gaps)
		return NULL;
	SX_TRY(SX_MOVE(error));
	if (!tracker.switches)
		return sx_need_error(SX_NEED_STATE, trace);
	sx_tracker_enter_gaps(&tracker, query.options.end);
	SX_TRY(publish(&tracker, query.options.end));
	*out = SX_MOVE(kernel);
	return NULL;
}

struct sx_error *sx_kernel_open(struct sx_trace *trace, bool with_details, struct sx_kernel **out)
{
	struct sx_kernel *kernel = NULL;

	for (bool with_gaps = false; !kernel; with_gaps = true)
		SX_TRY(build(trace, with_details, with_gaps, &kernel));
	*out = kernel;
	return NULL;
}

void sx_kernel_close(struct sx_kernel *kernel)
{
	if (!kernel)
		return;
	sx_history_close(kernel->history);
	sx_history_close(kernel->details);
	sx_vec_fini(&kernel->threads);
	sx_map_fini(&kernel->thread_places);
	sx_vec_fini(&kernel->cpus);
	sx_vec_fini(&kernel->gaps);
	free(kernel);
}

struct sx_error *sx_kernel_history(struct sx_trace *trace, struct sx_history **out)
{
	SX_AUTO(sx_kernel_closep) struct sx_kernel *kernel = NULL;

	SX_TRY(sx_kernel_open(trace, false, &kernel));
	*out = SX_MOVE(kernel->history);
	return NULL;
}

const struct sx_kernel_thread *sx_kernel_thread(const struct sx_kernel *kernel, int32_t tid,
						int32_t cpu)
{
	const uint64_t *place = sx_map_find(&kernel->thread_places, sx_thread_key(tid, cpu));

	return place ? &kernel->threads.items[*place] : NULL;
}
