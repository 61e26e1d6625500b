/* The state dump: the threads, interrupts and disks that a recording knows of. */
#include <stdio.h>

#include "base/workers.h"
#include "kernel/parts.h"

enum { START, PROCESS, INTERRUPT, DISK, END };
enum { KTHREADD = 2, MODE_UNKNOWN = 5, MINOR_BITS = 20 };

/* The payload of each event of the dump. */
struct row {
	struct sx_span name;
	int32_t id, pid, ppid, type, mode, zero, unknown;
};

#define AT(member) offsetof(struct row, member)

static const struct {
	const char *name;
	struct column {
		const char *name;
		char type; /* i, u, s, or c for a thread's name */
		uint32_t offset;
	} columns[9];
} layouts[] = {
	[START] = { "lttng_statedump_start" },
	[PROCESS] = { "lttng_statedump_process_state",
		      { { "tid", 'i', AT(id) },
			{ "pid", 'i', AT(pid) },
			{ "ppid", 'i', AT(ppid) },
			{ "name", 'c', AT(name) },
			{ "type", 'i', AT(type) },
			{ "mode", 'i', AT(mode) },
			{ "submode", 'i', AT(zero) },
			{ "status", 'i', AT(zero) } } },
	[INTERRUPT] = { "lttng_statedump_interrupt",
			{ { "irq", 'u', AT(id) },
			  { "name", 's', AT(name) },
			  { "action", 's', AT(name) },
			  { "tid", 'i', AT(unknown) } } },
	[DISK] = { "lttng_statedump_block_device",
		   { { "dev", 'u', AT(id) }, { "diskname", 's', AT(name) } } },
	[END] = { "lttng_statedump_end" },
};

static void describe(struct sx_field *field, const struct column *column)
{
	field->name = column->name;
	if (strchr("iu", column->type)) {
		field->type = sx_type_int(32, column->type == 'i', SX_SHOW_DECIMAL);
		field->access = sx_access_int(column->offset, 4, column->type == 'i', false);
	} else {
		field->type = column->type == 'c' ? SX_TYPE_COMM : SX_TYPE_STRING;
		field->access = (struct sx_access){ SX_LOAD_NOTED, .offset = column->offset };
	}
}

struct sx_error *view_add_dump_classes(struct view *view)
{
	for (size_t i = 0; i < SX_COUNT(layouts); i++) {
		struct sx_class *cls;
		size_t count = 0;

		if (view->is_lttng && (i == INTERRUPT || i == DISK))
			continue;
		while (layouts[i].columns[count].name)
			count++;
		SX_TRY(sx_source_add_class(view->source, layouts[i].name, count, &cls));
		cls->is_made = cls->is_dump = true;
		while (count--)
			describe(&cls->fields[count], &layouts[i].columns[count]);
		view->dump_classes[i] = cls;
	}
	return NULL;
}

struct dump {
	struct view *view;
	struct sx_batch *batch;
	struct sx_event event;
};

static struct sx_error *add(struct dump *dump, size_t layout, struct row row)
{
	row.mode = MODE_UNKNOWN;
	row.unknown = -1;
	dump->event.cls = dump->view->dump_classes[layout];
	dump->event.data = SX_NEED(sx_arena_copy(&dump->batch->arena, &row, sizeof(row)));
	SX_NEED(sx_vec_push(&dump->batch->events, dump->event));
	return NULL;
}

static struct sx_error *add_threads(struct dump *dump)
{
	const struct sx_tasks *tasks = dump->view->tasks;
	int64_t ts = sx_wrap_sub(dump->event.ts, dump->view->source->shift);

	sx_vec_each(task, &tasks->entries) {
		bool is_kernels = task->pid == KTHREADD || task->ppid == KTHREADD;

		if (task->tid > 0 && !task->is_gone && task->name.data && task->since <= ts &&
		    sx_tasks_until(tasks, task) >= ts)
			SX_TRY(add(dump, PROCESS,
				   (struct row){ task->name, task->tid, task->pid, task->ppid,
						 is_kernels ? 1 : -(task->ppid < 0) }));
	}
	return NULL;
}

/* Only some drivers have a fixed major number, which then gives the name. */
static const char *name_disk(struct sx_arena *arena, uint32_t device)
{
	uint32_t major = device >> MINOR_BITS, minor = device & ((1 << MINOR_BITS) - 1);
	const char *lettered = major == 8 ? "sd" : (major == 202 ? "xvd" : NULL);
	const char *numbered = major == 9 ? "md" : (major == 11 ? "sr" : NULL);

	if (lettered && minor < 256)
		return sx_arena_printf(arena, "%s%c%.0u", lettered, 'a' + minor / 16, minor % 16);
	return numbered ? sx_arena_printf(arena, "%s%u", numbered, minor) : NULL;
}

static int by_id(const void *left, const void *right)
{
	const struct sx_event *a = left, *b = right;

	return SX_CMP(((const struct row *)a->data)->id, ((const struct row *)b->data)->id);
}

static struct sx_error *add_devices(struct dump *dump, size_t layout, const struct sx_map *devices)
{
	struct sx_batch *batch = dump->batch;
	size_t first = batch->events.count;

	sx_map_each(slot, devices) {
		uint32_t id = slot->key_plus_one - 1;
		const char *name = layout == DISK ?
					   name_disk(&batch->arena, id) :
					   sx_pool_text(&dump->view->names, slot->value - 1);

		if (name)
			SX_TRY(add(dump, layout, (struct row){ sx_span_of(name), id }));
	}
	qsort(batch->events.items + first, batch->events.count - first, sizeof(struct sx_event),
	      by_id);
	return NULL;
}

static bool takes(const struct view *view, const struct sx_selection *selection, size_t layout)
{
	return view->dump_classes[layout] &&
	       sx_selection_takes_class(selection, view->dump_classes[layout]);
}

struct sx_error *view_dump(struct sx_source *source, int64_t ts, int32_t cpu,
			   const struct sx_selection *selection, struct sx_batch *batch)
{
	struct view *view = source->view_state;
	struct dump dump = { view, batch, { ts, .size = sizeof(struct row), cpu, -1, -1 } };
	bool takes_threads = takes(view, selection, PROCESS);
	bool takes_devices = takes(view, selection, INTERRUPT) || takes(view, selection, DISK);

	/* LTTng made its own, which only a cut leaves out. */
	if (view->is_lttng && ts <= source->begin)
		return NULL;

	SX_LOCK(&view->lock);

	SX_TRY(view_survey(view, takes_threads * VIEW_TASKS | takes_devices * VIEW_DEVICES));
	SX_TRY(add(&dump, START, (struct row){}));
	SX_TRY(add_threads(&dump));
	SX_TRY(add_devices(&dump, INTERRUPT, &view->interrupts));
	SX_TRY(add_devices(&dump, DISK, &view->disks));
	if (batch->events.count > 1)
		return add(&dump, END, (struct row){});
	batch->events.count = 0;
	return NULL;
}
