/* perf's records about threads and their mappings, into the task table. */
#include "read/perf/sample.h"

enum { BUILD_ID_SIZE = 20, BUILD_ID_ROOM = 24 };

#define KERNEL "[kernel.kallsyms]"

static struct sx_error *take_comm(struct perf *perf, struct sx_cursor c, int64_t ts)
{
	bool is_exec = perf_misc(c.data, c.swap) & PERF_COMM_IS_EXEC && ts != SX_ALWAYS;
	struct sx_task_change change = SX_TASK_CHANGE(is_exec ? SX_TASK_EXEC : SX_TASK_FACT, ts, 0);

	change.pid = sx_cursor_u32(&c);
	change.tid = sx_cursor_u32(&c);
	change.name = sx_span_of(sx_cursor_string(&c));
	perf->source->has_task_records = true;
	return c.overrun ? NULL : sx_tasks_note(&perf->source->tasks, change);
}

static struct sx_error *take_fork_or_exit(struct perf *perf, struct sx_cursor c)
{
	bool is_fork = perf_type(c.data, c.swap) == PERF_FORK;
	struct sx_task_change change = SX_TASK_CHANGE(is_fork ? SX_TASK_FORK : SX_TASK_EXIT, 0, 0);

	change.pid = sx_cursor_u32(&c);

	int32_t parent_pid = sx_cursor_u32(&c);

	change.tid = sx_cursor_u32(&c);
	change.parent = sx_cursor_u32(&c);
	change.ts = (int64_t)sx_cursor_u64(&c) ?: SX_ALWAYS;
	if (is_fork && change.pid == change.tid) {
		change.ppid = parent_pid;
		/* A process from before the recording no longer runs its parent's program. */
		if (change.ts == SX_ALWAYS)
			change.kind = SX_TASK_FACT;
	}
	return c.overrun ? NULL : sx_tasks_note(&perf->source->tasks, change);
}

static struct sx_error *keep_path(struct perf *perf, const char *path, struct sx_span build_id,
				  int32_t *out)
{
	*out = sx_pool_add(&perf->paths, sx_span_of(path));
	SX_NEED(*out >= 0 && sx_vec_extend(&perf->build_ids, *out + 1));

	struct sx_span *known = &perf->build_ids.items[*out];

	if (build_id.size &&
	    (known->size != build_id.size || memcmp(known->data, build_id.data, known->size))) {
		known->data =
			SX_NEED(sx_arena_copy(&perf->source->arena, build_id.data, build_id.size));
		known->size = build_id.size;
	}
	return NULL;
}

/* A 32-bit program has nothing above 4 GB, and a 64-bit one has its vDSO there. */
static struct sx_error *note_width(struct perf *perf, const struct sx_mapping *mapping, int32_t tid)
{
	struct sx_task_change change = SX_TASK_CHANGE(SX_TASK_FACT, mapping->since, tid);

	change.pid = mapping->pid;
	change.width = SX_WIDTH_NATIVE;
	if (mapping->start > INT64_MAX)
		return NULL;
	if (mapping->start <= UINT32_MAX) {
		if (strcmp(mapping->path, "[vdso]") && strcmp(mapping->path, "[vectors]") &&
		    strcmp(mapping->path, "[sigpage]"))
			return NULL;
		change.kind = SX_TASK_HINT;
		change.width = SX_WIDTH_COMPAT;
	}
	return sx_tasks_note(&perf->source->tasks, change);
}

static struct sx_error *take_mapping(struct perf *perf, struct sx_cursor c, int64_t ts)
{
	struct sx_mapping mapping = { ts, .pid = sx_cursor_u32(&c) };
	uint32_t misc = perf_misc(c.data, c.swap);
	int32_t tid = sx_cursor_u32(&c), path_id;
	struct sx_span build_id = {};

	mapping.start = sx_cursor_u64(&c);
	mapping.size = sx_cursor_u64(&c);
	mapping.file_offset = sx_cursor_u64(&c);
	if (perf_type(c.data, c.swap) == PERF_MMAP2) {
		const uint8_t *file = sx_cursor_take(&c, BUILD_ID_ROOM + 8);

		if (file && misc & PERF_MMAP_HAS_BUILD_ID)
			build_id = (struct sx_span){ file + 4, SX_MIN(file[0], BUILD_ID_SIZE) };
	}

	const char *path = sx_cursor_string(&c);

	if (c.overrun)
		return NULL;
	SX_TRY(keep_path(perf, path, build_id, &path_id));
	mapping.path = sx_pool_text(&perf->paths, path_id);
	mapping.build_id = perf->build_ids.items[path_id];
	SX_NEED(sx_vec_push(&perf->source->mappings, mapping));
	return mapping.pid > 0 && (misc & PERF_MODE_MASK) == PERF_MODE_USER ?
		       note_width(perf, &mapping, tid) :
		       NULL;
}

struct sx_error *sx_perf_take_build_id(struct perf *perf, struct sx_cursor c)
{
	sx_cursor_u32(&c);

	struct sx_span id = sx_cursor_span(&c, BUILD_ID_ROOM);
	const char *path = sx_cursor_string(&c);
	int32_t path_id;

	if (c.overrun)
		return NULL;
	id.size = BUILD_ID_SIZE;
	if (perf_misc(c.data, c.swap) & PERF_BUILD_ID_HAS_SIZE)
		id.size = SX_MIN(id.data[BUILD_ID_SIZE], BUILD_ID_SIZE);
	return keep_path(perf, path, id, &path_id);
}

struct sx_error *sx_perf_take_task_record(struct perf *perf, struct sx_cursor record, int64_t ts)
{
	uint32_t type = perf_type(record.data, record.swap);

	if (type == PERF_BUILD_ID)
		return sx_perf_take_build_id(perf, record);
	if (type == PERF_FORK || type == PERF_EXIT)
		return take_fork_or_exit(perf, record);
	if (perf->events.items->has_sample_id && perf->events.items->time_at)
		ts = sx_perf_trailer(perf, record).ts ?: SX_ALWAYS;
	return type == PERF_COMM ? take_comm(perf, record, ts) : take_mapping(perf, record, ts);
}

struct sx_error *sx_perf_finish_tasks(struct perf *perf)
{
	struct sx_task_change idle = SX_TASK_CHANGE(SX_TASK_HINT, SX_ALWAYS, 0);

	/* In a pipe, build ids come after the mappings. */
	sx_vec_each(mapping, &perf->source->mappings) {
		const char *path = sx_starts_with(mapping->path, KERNEL) ? KERNEL : mapping->path;
		int32_t id =
			mapping->build_id.size ? -1 : sx_pool_find(&perf->paths, sx_span_of(path));

		if (id >= 0)
			mapping->build_id = perf->build_ids.items[id];
	}
	idle.name = sx_span_of("swapper");
	idle.pid = 0;
	return sx_tasks_note(&perf->source->tasks, idle);
}
