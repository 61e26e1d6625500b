#include "probe/ust_loads.h"

#include "model/scan.h"
#include "probe/mappings.h"

/* How many mappings of other processes may lie between a load and the event with its build id. */
enum { MOST_BETWEEN = 1024 };

static bool tells_of_binaries(const struct sx_class *cls)
{
	return sx_starts_with(cls->name, "lttng_ust_") && sx_class_find(cls, "baddr");
}

static struct sx_error *copy_field(const struct sx_event *event, const struct sx_field *field,
				   struct sx_span *out)
{
	*out = sx_field_span(event, field);
	out->data = SX_NEED(sx_arena_copy(&event->cls->source->arena, out->data, out->size));
	return NULL;
}

static struct sx_error *take_event(const struct sx_event *event)
{
	struct sx_source *source = event->cls->source;
	const struct sx_field *path = sx_class_find(event->cls, "path");
	const struct sx_field *size = sx_class_find(event->cls, "memsz");
	const struct sx_field *id = sx_class_find(event->cls, "build_id");
	struct sx_mapping mapping = { sx_wrap_sub(event->ts, source->shift),
				      sx_field_int(event, sx_class_find(event->cls, "baddr")),
				      .pid = SX_MAX(event->pid, SX_ANY_PROCESS) };
	struct sx_span bytes;

	if (path && size) {
		SX_TRY(copy_field(event, path, &bytes));
		mapping.path = (const char *)bytes.data;
		mapping.size = sx_field_int(event, size);
		if (sx_starts_with(event->cls->name, "lttng_ust_statedump:"))
			mapping.since = SX_ALWAYS;
		SX_NEED(sx_vec_push(&source->mappings, mapping));
		return NULL;
	}
	for (size_t back = 1; id && back <= SX_MIN(source->mappings.count, MOST_BETWEEN); back++) {
		struct sx_mapping *loaded = &source->mappings.items[source->mappings.count - back];

		if (loaded->pid == mapping.pid && loaded->start == mapping.start)
			return copy_field(event, id, &loaded->build_id);
	}
	return NULL;
}

struct sx_error *sx_source_add_ust_loads(struct sx_source *source)
{
	SX_AUTO(sx_vec_fini) SX_VEC(const char *) names = {};
	SX_AUTO(sx_iter_closep) struct sx_iter *iter = NULL;

	sx_vec_each(cls, &source->classes)
		if (source->tracer == SX_TRACER_LTTNG && tells_of_binaries(*cls))
			SX_NEED(sx_vec_push(&names, (*cls)->name));
	if (!names.count)
		return NULL;
	SX_TRY(sx_iter_open(source->trace,
			    &(struct sx_iter_options){ .events = { names.items, names.count } },
			    &iter));
	for (const struct sx_event *event; (event = sx_iter_next(iter));)
		if (event->cls->source == source && tells_of_binaries(event->cls))
			SX_TRY(take_event(event));
	for (size_t i = 0, count = source->mappings.count; i < count; i++) {
		struct sx_mapping shared = source->mappings.items[i];

		shared.pid = SX_ANY_PROCESS;
		SX_NEED(sx_vec_push(&source->mappings, shared));
	}
	return NULL;
}
