/* What wakes a thread: finding it while the state is built, and reading it back. */
#include <stdio.h>

#include "analysis/kernel/tracker.h"
#include "model/device.h"
#include "state/query.h"

/* A packed cause has, from its lowest bit up: kind + 1, operation, CPU, id. */
enum { OPERATION_SHIFT = 3, CPU_SHIFT = 6, ID_SHIFT = 19 };
_Static_assert(SX_MAX_CPUS <= 1 << (ID_SHIFT - CPU_SHIFT), "a CPU must fit a packed cause");

/* In a tracepoint's common_flags. */
enum { FLAG_HARDIRQ = 0x08, FLAG_SOFTIRQ = 0x10 };

/* With no handler to bound it, a disk's completion explains wake-ups for this long. */
enum { DISK_WINDOW_NS = 1000000 };

enum operation { NONE, WRITE, READ, FLUSH, PACKET, FORK };

static const char *const operation_names[FORK + 1] = {
	[WRITE] = "write",
	[READ] = "read",
	[FLUSH] = "flush",
	[PACKET] = "packet",
};

/* From LTTng's rwbs bits. A write may ask for a flush as well, so it comes first. */
static enum operation disk_operation(int64_t rwbs)
{
	if (rwbs & 1)
		return WRITE;
	if (rwbs & (4 | 8))
		return READ;
	return rwbs & (256 | 1024) ? FLUSH : NONE;
}

int64_t sx_cause_pack(enum sx_cause_kind kind, int32_t cpu, int32_t id)
{
	return (kind + 1) | (int64_t)cpu << CPU_SHIFT | (int64_t)(uint32_t)id << ID_SHIFT;
}

int64_t sx_cause_fork(int32_t cpu, int32_t parent)
{
	return sx_cause_pack(SX_CAUSE_THREAD, cpu, parent) | FORK << OPERATION_SHIFT;
}

struct sx_cause sx_kernel_cause(const struct sx_kernel *kernel, struct sx_state value)
{
	if (!value.type)
		return (struct sx_cause){ SX_CAUSE_UNKNOWN, -1, -1 };

	int32_t id = value.integer >> ID_SHIFT;
	enum operation operation = (value.integer & ((1 << CPU_SHIFT) - 1)) >> OPERATION_SHIFT;
	struct sx_cause cause = {
		.kind = (value.integer & ((1 << OPERATION_SHIFT) - 1)) - 1,
		.cpu = (value.integer & ((1 << ID_SHIFT) - 1)) >> CPU_SHIFT,
		.tid = -1,
		.operation = operation_names[operation],
		.is_fork = operation == FORK,
	};

	if (cause.kind == SX_CAUSE_THREAD)
		cause.tid = id;
	else if (id)
		cause.name = sx_pool_text(&kernel->details->strings, id);
	return cause;
}

static void name_disk(struct sx_tracker *tracker, uint32_t device, struct sx_span name)
{
	uint64_t *id = sx_map_insert(&tracker->disks, device);

	if (id)
		*id = sx_history_string(tracker->details, name).text_id;
	else
		sx_history_fail(tracker->details, sx_error_nomem());
}

static int64_t disk_cause(struct sx_tracker *tracker, const struct sx_tracked_cpu *cpu)
{
	uint32_t device = cpu->disk_device;

	if (!sx_map_find(&tracker->disks, device)) {
		char name[24];

		snprintf(name, sizeof(name), "%u,%u", sx_device_major(device),
			 sx_device_minor(device));
		name_disk(tracker, device, sx_span_of(name));
	}

	const uint64_t *id = sx_map_find(&tracker->disks, device);

	return sx_cause_pack(SX_CAUSE_DISK, cpu->number, id ? *id : 0) |
	       disk_operation(cpu->disk_flags) << OPERATION_SHIFT;
}

int64_t sx_cause_of(struct sx_tracker *tracker, const struct sx_tracked_cpu *cpu,
		    const struct sx_event *event)
{
	if (!tracker->details)
		return sx_cause_pack(SX_CAUSE_UNKNOWN, 0, 0);

	/* perf and ftrace tell an interrupt even when its own events were not recorded. */
	const struct sx_field *field = event->cls->native->roles[SX_ROLE_IRQ_FLAGS];
	int64_t flags = field ? sx_field_int(event, field) & (FLAG_HARDIRQ | FLAG_SOFTIRQ) : 0;
	const struct sx_handler *handler = sx_cpu_handler(cpu);
	int32_t tid = cpu->thread ? cpu->thread->ids.tid : -1;
	unsigned level = sx_cpu_depth(cpu) + 1;

	if (cpu->timer_level == level)
		return sx_cause_pack(SX_CAUSE_TIMER, cpu->number, 0);
	if (cpu->disk_level == level &&
	    (handler ||
	     ((flags || !tid) && sx_wrap_sub(event->ts, cpu->disk_time) < DISK_WINDOW_NS)))
		return disk_cause(tracker, cpu);
	if (cpu->sender && handler == cpu->softirq && handler && handler->number == SX_NET_RX &&
	    !(flags & FLAG_HARDIRQ))
		return sx_cause_pack(SX_CAUSE_THREAD, cpu->number, cpu->sender) |
		       PACKET << OPERATION_SHIFT;
	if (handler && (cpu->irq_depth || !(flags & FLAG_HARDIRQ)))
		return handler->cause;
	if (flags)
		return sx_cause_pack(flags & FLAG_HARDIRQ ? SX_CAUSE_IRQ : SX_CAUSE_SOFTIRQ,
				     cpu->number, 0);
	/* The idle thread only passes on wake-ups. Another may be under a handler that began
	 * unseen. */
	if (tid == 0 || tid == -1 || (!field && !cpu->is_context_known))
		return sx_cause_pack(SX_CAUSE_UNKNOWN, cpu->number, 0);
	return sx_cause_pack(SX_CAUSE_THREAD, cpu->number, tid);
}

SX_HANDLER(sx_on_timer_entry)
{
	cpu->timer_level = sx_cpu_depth(cpu) + 1;
}

SX_HANDLER(sx_on_timer_exit)
{
	cpu->timer_level = 0;
}

/* A packet for this machine is received by a softirq that runs as soon as its sender allows. */
SX_HANDLER(sx_on_send)
{
	if (cpu->thread && !sx_cpu_depth(cpu) &&
	    sx_span_is(sx_field_text(event, binding->fields[0]), "lo"))
		cpu->sender = cpu->thread->ids.tid;
}

SX_HANDLER(sx_on_disk_complete)
{
	cpu->disk_level = sx_cpu_depth(cpu) + 1;
	cpu->disk_time = event->ts;
	cpu->disk_device = sx_bound_int(event, binding, 0);
	cpu->disk_flags = binding->fields[2] ? sx_bound_int(event, binding, 2) : 0;
	sx_track_detail(tracker, cpu->ids.sector, event->ts, sx_bound_int(event, binding, 1));
}

SX_HANDLER(sx_on_dump_disk)
{
	if (tracker->details)
		name_disk(tracker, sx_bound_int(event, binding, 0),
			  sx_field_text(event, binding->fields[1]));
}

struct wakeup_query {
	const struct sx_kernel *kernel;
	struct sx_history_cursor cursor;
	struct sx_error *(*visit)(const struct sx_wakeup *wakeup, void *context);
	void *context;
};

/* Of joined intervals, the first wake-up stands for all: an arrow must join true times. */
static struct sx_error *visit_wakeup(const struct sx_interval *interval, void *context)
{
	struct wakeup_query *query = context;

	if (!interval->value.type)
		return NULL;
	if (interval->count > 1) {
		SX_TRY(sx_history_seek(&query->cursor, interval->start));
		while (!query->cursor.interval.value.type)
			SX_TRY(sx_history_next(&query->cursor));
		interval = &query->cursor.interval;
	}
	return query->visit(&(struct sx_wakeup){ interval->start, sx_wrap_add(interval->end, 1),
						 sx_kernel_cause(query->kernel, interval->value) },
			    query->context);
}

struct sx_error *
sx_kernel_wakeups(const struct sx_kernel *kernel, const struct sx_kernel_thread *thread,
		  int64_t begin, int64_t end, int64_t resolution,
		  struct sx_error *(*visit)(const struct sx_wakeup *wakeup, void *context),
		  void *context)
{
	struct wakeup_query query = { kernel, { kernel->details, thread->cause }, visit, context };

	return sx_history_query(kernel->details, thread->cause, begin, end, resolution,
				visit_wakeup, &query);
}
