#include "model/state_dump.h"

enum { KTHREADD = 2, MODE_UNKNOWN = 5 };

#define AT(member) offsetof(struct sx_dump_row, member)

static const struct {
	const char *name;
	struct column {
		const char *name;
		char type; /* i, u, s, or c for a thread's name */
		uint32_t offset;
	} columns[9];
} layouts[] = {
	[SX_DUMP_START] = { "lttng_statedump_start" },
	[SX_DUMP_THREAD] = { "lttng_statedump_process_state",
			     { { "tid", 'i', AT(id) },
			       { "pid", 'i', AT(pid) },
			       { "ppid", 'i', AT(ppid) },
			       { "name", 'c', AT(name) },
			       { "type", 'i', AT(type) },
			       { "mode", 'i', AT(mode) },
			       { "submode", 'i', AT(zero) },
			       { "status", 'i', AT(zero) } } },
	[SX_DUMP_INTERRUPT] = { "lttng_statedump_interrupt",
				{ { "irq", 'u', AT(id) },
				  { "name", 's', AT(name) },
				  { "action", 's', AT(name) },
				  { "tid", 'i', AT(unknown) } } },
	[SX_DUMP_DISK] = { "lttng_statedump_block_device",
			   { { "dev", 'u', AT(id) }, { "diskname", 's', AT(name) } } },
	[SX_DUMP_END] = { "lttng_statedump_end" },
};

static void describe(struct sx_field *field, const struct column *column, struct sx_type comm)
{
	field->name = column->name;
	if (strchr("iu", column->type)) {
		field->type = sx_type_int(32, column->type == 'i', SX_SHOW_DECIMAL);
		field->access = sx_access_int(column->offset, 4, column->type == 'i', false);
	} else {
		field->type = column->type == 'c' ? comm : SX_TYPE_STRING;
		field->access = (struct sx_access){ SX_LOAD_NOTED, .offset = column->offset };
	}
}

struct sx_error *sx_dump_add_classes(struct sx_source *source, struct sx_type comm,
				     bool has_devices, const struct sx_class **classes)
{
	for (size_t i = 0; i < SX_COUNT(layouts); i++) {
		struct sx_class *cls;
		size_t count = 0;

		if (!has_devices && (i == SX_DUMP_INTERRUPT || i == SX_DUMP_DISK))
			continue;
		while (layouts[i].columns[count].name)
			count++;
		SX_TRY(sx_source_add_class(source, layouts[i].name, count, &cls));
		cls->is_made = cls->is_dump = true;
		while (count--)
			describe(&cls->fields[count], &layouts[i].columns[count], comm);
		classes[i] = cls;
	}
	return NULL;
}

struct sx_error *sx_dump_add(const struct sx_dump *dump, enum sx_dump_kind kind,
			     struct sx_dump_row row)
{
	struct sx_event event = { dump->ts, dump->classes[kind], .size = sizeof(row), dump->cpu, -1,
				  -1 };

	row.mode = MODE_UNKNOWN;
	row.unknown = -1;
	event.data = SX_NEED(sx_arena_copy(&dump->batch->arena, &row, sizeof(row)));
	SX_NEED(sx_vec_push(&dump->batch->events, event));
	return NULL;
}

struct sx_error *sx_dump_begin(const struct sx_dump *dump, const struct sx_tasks *tasks)
{
	int64_t ts = sx_wrap_sub(dump->ts, dump->classes[SX_DUMP_START]->source->shift);

	SX_TRY(sx_dump_add(dump, SX_DUMP_START, (struct sx_dump_row){}));
	sx_vec_each(task, &tasks->entries) {
		bool is_kernels = task->pid == KTHREADD || task->ppid == KTHREADD;

		if (task->tid > 0 && !task->is_gone && task->name.data && task->since <= ts &&
		    sx_tasks_until(tasks, task) >= ts)
			SX_TRY(sx_dump_add(
				dump, SX_DUMP_THREAD,
				(struct sx_dump_row){ task->name, task->tid, task->pid, task->ppid,
						      is_kernels ? 1 : -(task->ppid < 0) }));
	}
	return NULL;
}

struct sx_error *sx_dump_end(const struct sx_dump *dump)
{
	if (dump->batch->events.count > 1)
		return sx_dump_add(dump, SX_DUMP_END, (struct sx_dump_row){});
	dump->batch->events.count = 0;
	return NULL;
}
