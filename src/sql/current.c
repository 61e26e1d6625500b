#include "sql/current.h"

#include "model/scan.h"

enum { NAME_BYTES = 15 };

struct loader {
	struct sx_sql_turns *turns;
	const struct sx_class *cls; /* whose fields these are; any may be NULL */
	const struct sx_field *prev_tid, *prev_comm, *next_tid, *next_comm, *filename;
};

static bool is_lttng_kernel(const struct sx_source *source)
{
	return source->tracer == SX_TRACER_LTTNG && sx_source_is_kernel(source);
}

bool sx_sql_lacks_thread(const struct sx_class *cls)
{
	sx_class_each(field, cls->native)
		if (field->scope != SX_SCOPE_PAYLOAD && !strcmp(field->name, "tid"))
			return false;
	return is_lttng_kernel(cls->source) && !cls->is_dump;
}

static bool wants(const struct sx_class *cls, void *context)
{
	return is_lttng_kernel(cls->source) &&
	       (!strcmp(cls->name, "sched_switch") || !strcmp(cls->name, "sched_process_exec"));
}

static uint64_t key_of(const struct sx_event *event)
{
	return (uint64_t)event->cls->source->loss_class->index << 32 | (uint32_t)event->cpu;
}

static struct sx_span text_of(const struct sx_event *event, const struct sx_field *field)
{
	return field ? sx_field_text(event, field) : (struct sx_span){};
}

static struct sx_error *add_turn(struct loader *l, struct sx_sql_cpu *cpu, int64_t since,
				 int32_t tid, struct sx_span name)
{
	struct sx_sql_turn turn = { since, tid,
				    name.data ? sx_pool_add(&l->turns->names, name) : -1 };

	SX_NEED((!name.data || turn.name >= 0) && sx_vec_push(&cpu->turns, turn));
	return NULL;
}

static struct sx_span program_name(struct sx_span path)
{
	const uint8_t *slash = memrchr(path.data, '/', path.size);
	size_t start = slash ? slash + 1 - path.data : 0;

	return (struct sx_span){ path.data + start, SX_MIN(path.size - start, NAME_BYTES) };
}

static struct sx_error *learn(struct loader *l, const struct sx_event *event)
{
	const struct sx_class *cls = event->cls;
	uint64_t *place = SX_NEED(sx_map_insert(&l->turns->places, key_of(event)));

	if (!*place) {
		SX_NEED(sx_vec_add(&l->turns->cpus));
		*place = l->turns->cpus.count;
	}
	if (cls != l->cls)
		*l = (struct loader){ l->turns,
				      cls,
				      sx_class_find(cls, "prev_tid"),
				      sx_class_find(cls, "prev_comm"),
				      sx_class_find(cls, "next_tid"),
				      sx_class_find(cls, "next_comm"),
				      sx_class_find(cls, "filename") };

	struct sx_sql_cpu *cpu = &l->turns->cpus.items[*place - 1];
	size_t count = cpu->turns.count;

	if (l->filename && count)
		return add_turn(l, cpu, event->ts - (event->ts > cpu->turns.items[count - 1].since),
				cpu->turns.items[count - 1].tid,
				program_name(text_of(event, l->filename)));
	if (!l->prev_tid || !l->next_tid)
		return cls->is_loss ? add_turn(l, cpu, event->ts, -1, (struct sx_span){}) : NULL;
	if (!count)
		SX_TRY(add_turn(l, cpu, INT64_MIN, sx_field_int(event, l->prev_tid),
				text_of(event, l->prev_comm)));
	return add_turn(l, cpu, event->ts, sx_field_int(event, l->next_tid),
			text_of(event, l->next_comm));
}

static struct sx_error *learn_chunk(void *context, const struct sx_chunk *chunk)
{
	for (size_t i = 0; i < chunk->count; i++)
		if (chunk->events[i]->cpu >= 0)
			SX_TRY(learn(context, chunk->events[i]));
	return NULL;
}

struct sx_error *sx_sql_turns_load(struct sx_sql_turns *turns, struct sx_trace *trace)
{
	if (turns->is_loaded)
		return NULL;
	sx_sql_turns_fini(turns);
	SX_TRY(sx_scan_ordered(trace, &(struct sx_query){ { .losses = true }, wants },
			       &(struct sx_scan_ops){ .emit = learn_chunk },
			       &(struct loader){ turns }));
	turns->is_loaded = true;
	return NULL;
}

struct sx_sql_turn sx_sql_turn_of(const struct sx_sql_turns *turns, const struct sx_event *event)
{
	const uint64_t *place =
		event->cls->is_dump ? NULL : sx_map_find(&turns->places, key_of(event));
	const struct sx_sql_cpu *cpu = place ? &turns->cpus.items[*place - 1] : NULL;

	if (!cpu || !cpu->turns.count || cpu->turns.items[0].since >= event->ts)
		return (struct sx_sql_turn){ .tid = -1, .name = -1 };

	const struct sx_sql_turn *turn = cpu->turns.items;

	for (size_t count = cpu->turns.count; count > 1; count -= count / 2)
		turn += turn[count / 2].since < event->ts ? count / 2 : 0;
	return *turn;
}

void sx_sql_turns_fini(struct sx_sql_turns *turns)
{
	sx_vec_each(cpu, &turns->cpus)
		sx_vec_fini(&cpu->turns);
	sx_vec_fini(&turns->cpus);
	sx_map_fini(&turns->places);
	sx_pool_fini(&turns->names);
	*turns = (struct sx_sql_turns){};
}
