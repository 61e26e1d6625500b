#include "model/source.h"

#include <stdio.h>

#include "model/trace.h"

struct sx_error *sx_source_init(struct sx_source *source, struct sx_trace *trace, const char *path)
{
	*source = (struct sx_source){ trace, .lock = PTHREAD_MUTEX_INITIALIZER };
	source->path = SX_NEED(sx_arena_strdup(&source->arena, path));
	return NULL;
}

struct sx_error *sx_class_add_fields(struct sx_class *cls, struct sx_arena *arena, size_t count)
{
	cls->fields = SX_NEED(sx_arena_new(arena, struct sx_field, count));
	cls->field_count = count;
	for (size_t i = 0; i < count; i++) {
		cls->fields[i].cls = cls;
		cls->fields[i].scope = SX_SCOPE_PAYLOAD;
	}
	return NULL;
}

struct sx_error *sx_source_add_class(struct sx_source *source, const char *name, size_t field_count,
				     struct sx_class **out)
{
	struct sx_class *cls = SX_NEED(sx_arena_new(&source->arena, struct sx_class, 1));

	cls->name = cls->short_name = SX_NEED(sx_arena_strdup(&source->arena, name));
	SX_TRY(sx_class_add_fields(cls, &source->arena, field_count));
	cls->index = source->trace->classes.count;
	cls->source = source;
	cls->native = cls->lttng = cls;
	SX_NEED(sx_vec_push(&source->classes, cls));
	SX_NEED(sx_vec_push(&source->trace->classes, cls));
	*out = cls;
	return NULL;
}

struct sx_error *sx_source_add_loss_class(struct sx_source *source)
{
	static const char *const names[] = { "events", "packets", "duration_ns" };
	struct sx_class *cls;

	SX_TRY(sx_source_add_class(source, "lost_events", SX_COUNT(names), &cls));
	for (size_t i = 0; i < SX_COUNT(names); i++) {
		cls->fields[i].name = names[i];
		cls->fields[i].type = sx_type_int(64, false, SX_SHOW_DECIMAL);
		cls->fields[i].access = sx_access_int(8 * i, 8, false, false);
	}
	cls->is_loss = true;
	source->loss_class = cls;
	return NULL;
}

struct sx_error *sx_batch_add_loss(struct sx_batch *batch, const struct sx_source *source,
				   int64_t ts, int32_t cpu, struct sx_loss loss)
{
	const uint8_t *data = SX_NEED(sx_arena_copy(&batch->arena, &loss, sizeof(loss)));

	batch->has_losses = true;
	SX_NEED(sx_vec_push(&batch->events, (struct sx_event){ ts, source->loss_class, data, NULL,
							       sizeof(loss), cpu, -1, -1 }));
	return NULL;
}

void sx_batch_fini(struct sx_batch *batch)
{
	sx_vec_fini(&batch->events);
	sx_arena_fini(&batch->arena);
}

struct sx_error *sx_source_add_stream(struct sx_source *source, const char *channel, int32_t cpu,
				      uint64_t weight)
{
	if (channel)
		channel = SX_NEED(sx_arena_strdup(&source->arena, channel));
	SX_NEED(sx_vec_push(&source->streams, (struct sx_stream){ channel, cpu, weight }));
	return NULL;
}

struct sx_error *sx_source_add_setting(struct sx_source *source, struct sx_setting setting)
{
	setting.name = SX_NEED(sx_arena_strdup(&source->arena, setting.name));
	if (setting.text)
		setting.text = SX_NEED(sx_arena_strdup(&source->arena, setting.text));
	SX_NEED(sx_vec_push(&source->settings, setting));
	return NULL;
}

const struct sx_setting *sx_source_setting(const struct sx_source *source, const char *name)
{
	sx_vec_each(setting, &source->settings)
		if (!strcmp(setting->name, name))
			return setting;
	return NULL;
}

unsigned sx_source_kernel(const struct sx_source *source)
{
	unsigned major, minor;

	if (!source->kernel_release ||
	    sscanf(source->kernel_release, "%3u.%3u", &major, &minor) != 2)
		return 0;
	return SX_KERNEL(major, minor);
}

void sx_source_add_resolver(struct sx_source *source, struct sx_resolver *resolver)
{
	resolver->next = source->resolvers;
	source->resolvers = resolver;
}

bool sx_source_resolve(const struct sx_source *source, const struct sx_event *event,
		       uint64_t address, struct sx_symbol *out)
{
	for (struct sx_resolver *resolver = source->resolvers; resolver; resolver = resolver->next)
		if (resolver->find(resolver, event, address, out))
			return true;
	return false;
}

void sx_source_fini(struct sx_source *source)
{
	if (source->view)
		source->view->close(source);
	sx_vec_each(cls, &source->classes)
		if ((*cls)->ops && (*cls)->ops->fini)
			(*cls)->ops->fini(*cls);
	while (source->resolvers) {
		struct sx_resolver *resolver = source->resolvers;

		source->resolvers = resolver->next;
		resolver->close(resolver);
	}
	if (source->reader)
		source->reader->close(source);
	sx_vec_fini(&source->settings);
	sx_vec_fini(&source->streams);
	sx_vec_fini(&source->classes);
	sx_vec_fini(&source->mappings);
	sx_tasks_fini(&source->tasks);
	sx_pool_fini(&source->notes);
	sx_memo_fini(&source->labels);
	sx_file_close(&source->file);
	sx_arena_fini(&source->arena);
}
