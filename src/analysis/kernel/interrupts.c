/* Interrupt handlers and softirqs, on each CPU and across them. */
#include "analysis/kernel/tracker.h"
#include "base/number.h"

enum { LONGEST_NAME = 128, BETWEEN_SOFTIRQS_NS = 1000000 };

static uint64_t handler_key(int32_t cpu, bool is_soft, struct sx_state name)
{
	return (uint64_t)(cpu + 1) << 33 | (uint64_t)is_soft << 32 | name.text_id;
}

static struct sx_handler *find_handler(const struct sx_tracker *tracker, uint64_t key)
{
	const uint64_t *place = sx_map_find(&tracker->handler_places, key);

	return place ? tracker->handlers.items[*place] : NULL;
}

static struct sx_handler *add_handler(struct sx_tracker *tracker, uint64_t key, int32_t parent,
				      struct sx_state name)
{
	struct sx_handler *handler = sx_tracker_new(tracker, sizeof(*handler));
	uint64_t *place = handler && sx_vec_push(&tracker->handlers, handler) ?
				  sx_map_insert(&tracker->handler_places, key) :
				  NULL;

	if (!place) {
		sx_history_fail(tracker->history, sx_error_nomem());
		return NULL;
	}
	*place = tracker->handlers.count - 1;
	handler->attribute = sx_attribute_add(tracker->history, parent, name);
	return handler;
}

/* The CPU's handler of that name, or NULL after a failure. People call it @title. */
static struct sx_handler *handler_of(struct sx_tracker *tracker, struct sx_tracked_cpu *cpu,
				     bool is_soft, struct sx_state name, const char *title)
{
	uint64_t key = handler_key(cpu->number, is_soft, name),
		 all = handler_key(-1, is_soft, name);
	struct sx_handler *handler = find_handler(tracker, key);

	if (SX_LIKELY(handler))
		return handler;

	int32_t top = sx_attribute_add_text(tracker->history, SX_ROOT_ATTRIBUTE,
					    is_soft ? "Soft_IRQs" : "IRQs");
	struct sx_handler *line =
		find_handler(tracker, all) ?: add_handler(tracker, all, top, name);

	if (!line || !(handler = add_handler(tracker, key,
					     is_soft ? cpu->ids.softirqs : cpu->ids.irqs, name)))
		return NULL;
	handler->line = line;
	if (tracker->details)
		handler->cause = sx_cause_pack(
			is_soft ? SX_CAUSE_SOFTIRQ : SX_CAUSE_IRQ, cpu->number,
			sx_history_string(tracker->details, sx_span_of(title ?: name.text))
				.text_id);
	if (is_soft) {
		handler->next = cpu->softirqs;
		cpu->softirqs = handler;
	}
	return handler;
}

/* After a handler began or ended. */
static void refresh(struct sx_tracker *tracker, struct sx_tracked_cpu *cpu, int64_t time)
{
	const struct sx_handler *top = sx_cpu_handler(cpu);

	if (cpu->timer_level > sx_cpu_depth(cpu) + 1)
		cpu->timer_level = 0;
	if (cpu->disk_level > sx_cpu_depth(cpu) + 1)
		cpu->disk_level = 0;
	if (top || !cpu->is_between_softirqs)
		sx_track_detail(tracker, cpu->ids.handler, time, top ? top->cause : -1);
	sx_cpu_refresh(tracker, cpu, time);
}

/*
 * With softirqs still raised, the kernel soon runs the next or switches to ksoftirqd. If neither
 * happens they were put off, and the thread has been running since the last one's exit.
 */
static void settle_softirqs(struct sx_tracker *tracker, struct sx_tracked_cpu *cpu, int64_t time)
{
	if (!cpu->is_between_softirqs)
		return;
	cpu->is_between_softirqs = false;
	if (sx_wrap_sub(time, cpu->change_time) > BETWEEN_SOFTIRQS_NS)
		refresh(tracker, cpu, cpu->change_time);
}

/* Another CPU that is in the line's handler, or -1. */
static int32_t find_active_cpu(const struct sx_tracker *tracker, const struct sx_handler *line)
{
	sx_vec_each(cpu, &tracker->cpus)
		for (unsigned i = 0; *cpu && i < (*cpu)->irq_depth; i++)
			if ((*cpu)->irqs[i]->line == line)
				return (*cpu)->number;
	return -1;
}

static void end_irqs(struct sx_tracker *tracker, struct sx_tracked_cpu *cpu, int64_t time,
		     unsigned depth)
{
	while (cpu->irq_depth > depth) {
		const struct sx_handler *handler = cpu->irqs[--cpu->irq_depth];
		struct sx_handler *line = handler->line;

		sx_track_null(tracker, handler->attribute, time);
		if (!--line->value)
			sx_track_null(tracker, line->attribute, time);
		else if (sx_history_ongoing(tracker->history, line->attribute).integer ==
			 cpu->number)
			sx_track_int(tracker, line->attribute, time,
				     find_active_cpu(tracker, line));
	}
}

/* A vector and an interrupt may have the same number. Only the latter's events have an "irq". */
static int64_t irq_number(const struct sx_event *event, const struct sx_binding *binding)
{
	return (int64_t)(int32_t)sx_field_int(event, binding->fields[0]) * 2 + !!binding->name;
}

/* The depth at which that interrupt is open, or the CPU's whole depth. */
static unsigned find_irq(const struct sx_tracked_cpu *cpu, int64_t number)
{
	unsigned depth = 0;

	while (depth < cpu->irq_depth && cpu->irqs[depth]->number != number)
		depth++;
	return depth;
}

static struct sx_state irq_name(struct sx_tracker *tracker, const struct sx_event *event,
				const struct sx_binding *binding)
{
	char name[SX_NUMBER_ROOM + LONGEST_NAME];
	char *end = sx_put_i64(name, (int32_t)sx_field_int(event, binding->fields[0]));

	if (binding->fields[1]) {
		struct sx_span text = sx_field_text(event, binding->fields[1]);

		*end++ = '/';
		end = mempcpy(end, text.data, SX_MIN(text.size, LONGEST_NAME));
	}
	return sx_history_string(tracker->history, (struct sx_span){ (uint8_t *)name, end - name });
}

SX_HANDLER(sx_on_irq_entry)
{
	const char *vector = sx_pool_text(&tracker->history->strings, binding->name);
	struct sx_handler *handler = handler_of(
		tracker, cpu, false, irq_name(tracker, event, binding), *vector ? vector : NULL);

	if (!handler)
		return;
	settle_softirqs(tracker, cpu, event->ts);
	handler->number = irq_number(event, binding);
	/* An interrupt does not nest in itself, so if it is open its exit was missed. */
	end_irqs(tracker, cpu, event->ts,
		 SX_MIN(find_irq(cpu, handler->number), SX_MAX_NESTED_IRQS - 1U));
	cpu->irqs[cpu->irq_depth++] = handler;
	handler->line->value++;
	sx_track_int(tracker, handler->attribute, event->ts, cpu->number);
	sx_track_int(tracker, handler->line->attribute, event->ts, cpu->number);
	refresh(tracker, cpu, event->ts);
}

SX_HANDLER(sx_on_irq_exit)
{
	unsigned depth = find_irq(cpu, irq_number(event, binding));

	if (depth == cpu->irq_depth && !cpu->is_context_known && !cpu->has_left_irq) {
		sx_cpu_amend_context(tracker, cpu, SX_CPU_IRQ);
		cpu->has_left_irq = true;
	}
	end_irqs(tracker, cpu, event->ts, depth);
	refresh(tracker, cpu, event->ts);
}

static void set_softirq(struct sx_tracker *tracker, struct sx_tracked_cpu *cpu,
			struct sx_handler *handler, int64_t time, int value)
{
	int32_t *counts = handler->line->counts;
	int highest = SX_CPU_SOFTIRQ | SX_SOFTIRQ_RAISED;

	cpu->raised += (value & SX_SOFTIRQ_RAISED) - (handler->value & SX_SOFTIRQ_RAISED);
	counts[handler->value]--;
	counts[value]++;
	handler->value = value;
	while (highest && !counts[highest])
		highest--;
	sx_track(tracker->history, handler->attribute, time,
		 value ? sx_state_int(value) : SX_NULL_STATE);
	sx_track(tracker->history, handler->line->attribute, time,
		 highest ? sx_state_int(highest) : SX_NULL_STATE);
}

static struct sx_handler *softirq_of(struct sx_tracker *tracker, struct sx_tracked_cpu *cpu,
				     const struct sx_event *event, const struct sx_binding *binding)
{
	int32_t vector = sx_field_int(event, binding->fields[0]);

	struct sx_handler *handler =
		handler_of(tracker, cpu, true, sx_history_number(tracker->history, vector),
			   sx_softirq_name(vector));

	if (handler)
		handler->number = vector;
	return handler;
}

static void end_softirq(struct sx_tracker *tracker, struct sx_tracked_cpu *cpu, int64_t time)
{
	end_irqs(tracker, cpu, time, 0);
	if (cpu->softirq)
		set_softirq(tracker, cpu, cpu->softirq, time,
			    cpu->softirq->value & SX_SOFTIRQ_RAISED);
	cpu->softirq = NULL;
}

SX_HANDLER(sx_on_softirq_raise)
{
	struct sx_handler *handler = softirq_of(tracker, cpu, event, binding);

	if (handler)
		set_softirq(tracker, cpu, handler, event->ts, handler->value | SX_SOFTIRQ_RAISED);
}

SX_HANDLER(sx_on_softirq_entry)
{
	settle_softirqs(tracker, cpu, event->ts);
	end_softirq(tracker, cpu, event->ts);
	cpu->softirq = softirq_of(tracker, cpu, event, binding);
	cpu->is_context_known = true;
	cpu->timer_level = cpu->disk_level = 0;
	if (cpu->softirq)
		set_softirq(tracker, cpu, cpu->softirq, event->ts, SX_CPU_SOFTIRQ);
	refresh(tracker, cpu, event->ts);
}

SX_HANDLER(sx_on_softirq_exit)
{
	if (!cpu->is_context_known)
		sx_cpu_amend_context(tracker, cpu, SX_CPU_SOFTIRQ);
	if (cpu->softirq && cpu->softirq->number == SX_NET_RX)
		cpu->sender = 0;
	end_softirq(tracker, cpu, event->ts);
	cpu->is_context_known = true;
	cpu->is_between_softirqs = cpu->raised;
	refresh(tracker, cpu, event->ts);
}

void sx_cpu_end_handlers(struct sx_tracker *tracker, struct sx_tracked_cpu *cpu, int64_t time)
{
	if (SX_UNLIKELY(sx_cpu_depth(cpu) || cpu->is_between_softirqs)) {
		settle_softirqs(tracker, cpu, time);
		end_softirq(tracker, cpu, time);
		sx_track_detail(tracker, cpu->ids.handler, time, -1);
	}
	cpu->timer_level = cpu->disk_level = cpu->sender = 0;
	cpu->is_context_known = true;
}

void sx_cpu_forget_softirqs(struct sx_tracker *tracker, struct sx_tracked_cpu *cpu, int64_t time)
{
	for (struct sx_handler *handler = cpu->softirqs; handler; handler = handler->next)
		set_softirq(tracker, cpu, handler, time, 0);
}
