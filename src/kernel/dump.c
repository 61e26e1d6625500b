/* The state dump: the threads, interrupts and disks that a recording knows of. */
#include <stdio.h>

#include "base/workers.h"
#include "kernel/parts.h"
#include "model/device.h"

struct sx_error *sx_view_add_dump_classes(struct view *view)
{
	return sx_dump_add_classes(view->source, SX_TYPE_COMM, !view->is_lttng, view->dump_classes);
}

/* Only some drivers have a fixed major number, which then gives the name. */
static const char *name_disk(struct sx_arena *arena, uint32_t device)
{
	uint32_t major = sx_device_major(device), minor = sx_device_minor(device);
	const char *lettered = major == 8 ? "sd" : (major == 202 ? "xvd" : NULL);
	const char *numbered = major == 9 ? "md" : (major == 11 ? "sr" : NULL);

	if (lettered && minor < 256)
		return sx_arena_printf(arena, "%s%c%.0u", lettered, 'a' + minor / 16, minor % 16);
	return numbered ? sx_arena_printf(arena, "%s%u", numbered, minor) : NULL;
}

static int by_id(const void *left, const void *right)
{
	const struct sx_event *a = left, *b = right;

	return SX_CMP(((const struct sx_dump_row *)a->data)->id,
		      ((const struct sx_dump_row *)b->data)->id);
}

static struct sx_error *add_devices(const struct view *view, const struct sx_dump *dump,
				    enum sx_dump_kind kind, const struct sx_map *devices)
{
	struct sx_batch *batch = dump->batch;
	size_t first = batch->events.count;

	sx_map_each(slot, devices) {
		uint32_t id = slot->key_plus_one - 1;
		const char *name = kind == SX_DUMP_DISK ?
					   name_disk(&batch->arena, id) :
					   sx_pool_text(&view->names, slot->value - 1);

		if (name)
			SX_TRY(sx_dump_add(dump, kind,
					   (struct sx_dump_row){ sx_span_of(name), id }));
	}
	qsort(batch->events.items + first, batch->events.count - first, sizeof(struct sx_event),
	      by_id);
	return NULL;
}

static bool takes(const struct view *view, const struct sx_selection *selection,
		  enum sx_dump_kind kind)
{
	return view->dump_classes[kind] &&
	       sx_selection_takes_class(selection, view->dump_classes[kind]);
}

struct sx_error *sx_view_dump(struct sx_source *source, int64_t ts, int32_t cpu,
			      const struct sx_selection *selection, struct sx_batch *batch)
{
	struct view *view = source->view_state;
	struct sx_dump dump = { view->dump_classes, batch, ts, cpu };
	bool takes_threads = takes(view, selection, SX_DUMP_THREAD);
	bool takes_devices =
		takes(view, selection, SX_DUMP_INTERRUPT) || takes(view, selection, SX_DUMP_DISK);

	/* LTTng made its own, which only a cut leaves out. */
	if (view->is_lttng && ts <= source->begin)
		return NULL;

	SX_LOCK(&view->lock);

	SX_TRY(sx_view_survey(view, takes_threads * VIEW_TASKS | takes_devices * VIEW_DEVICES));
	SX_TRY(sx_dump_begin(&dump, view->tasks));
	SX_TRY(add_devices(view, &dump, SX_DUMP_INTERRUPT, &view->interrupts));
	SX_TRY(add_devices(view, &dump, SX_DUMP_DISK, &view->disks));
	return sx_dump_end(&dump);
}
