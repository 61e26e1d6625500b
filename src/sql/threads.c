/* The table `threads`: each thread id, with what was last known of it. */
#include "model/scan.h"
#include "sql/list.h"

enum content { TID, PID, PPID, COMM };

struct thread {
	int32_t tid, pid, ppid;
	const char *name;
};

struct census {
	struct sx_sql *sql;
	struct sx_buf *rows;
	struct sx_map places; /* from a thread id to the end of its row */
};

static void census_fini(struct census *census)
{
	sx_map_fini(&census->places);
}

/* What is not known here stays as it was. */
static struct sx_error *note(struct census *census, struct thread seen, struct sx_span name)
{
	if (seen.tid == -1)
		return NULL;

	uint64_t *end = SX_NEED(sx_map_insert(&census->places, (uint32_t)seen.tid));

	if (!*end) {
		sx_buf_put(census->rows, &seen, sizeof(seen));
		SX_NEED(!census->rows->failed);
		*end = census->rows->size;
	}

	struct thread *thread = (struct thread *)(census->rows->data + *end) - 1;

	thread->pid = seen.pid == -1 ? thread->pid : seen.pid;
	thread->ppid = seen.ppid == -1 ? thread->ppid : seen.ppid;
	if (name.data && (!thread->name || !sx_span_is(name, thread->name)))
		thread->name = SX_NEED(sx_arena_copy(&census->sql->arena, name.data, name.size));
	return NULL;
}

static struct sx_error *note_ppid(const struct sx_interval *interval, void *ppid)
{
	if (interval->value.type)
		*(int32_t *)ppid = interval->value.integer;
	return NULL;
}

static struct sx_error *note_kernel(struct census *census, const struct sx_kernel *kernel)
{
	sx_vec_each(thread, &kernel->threads) {
		struct thread seen = { thread->tid, thread->pid, -1 };
		const char *name = thread->tid ? thread->name : "swapper";

		SX_TRY(sx_history_query(kernel->history, thread->ppid, INT64_MIN, INT64_MAX, 0,
					note_ppid, &seen.ppid));
		SX_TRY(note(census, seen, name ? sx_span_of(name) : (struct sx_span){}));
	}
	return NULL;
}

static struct sx_error *note_events(void *context, const struct sx_chunk *chunk)
{
	for (const struct sx_event *const *at = chunk->events; at < chunk->events + chunk->count;
	     at++)
		SX_TRY(note(context, (struct thread){ (*at)->tid, (*at)->pid, -1 },
			    sx_event_thread_name(*at)));
	return NULL;
}

static int by_tid(const void *a, const void *b)
{
	return SX_CMP(((const struct thread *)a)->tid, ((const struct thread *)b)->tid);
}

/* The kernel's state knows most; the recordings that it is not made from have their events. */
static struct sx_error *load(struct sx_sql_table *table, struct sx_buf *rows)
{
	SX_AUTO(census_fini) struct census census = { table->sql, rows };
	const struct sx_kernel *kernel = NULL;
	struct sx_error *error = sx_sql_kernel(table->sql, &kernel);

	if (error && sx_error_code(error) != SX_ERR_MISSING)
		return error;
	sx_error_free(error);
	sx_vec_each(source, &table->sql->trace->sources) {
		sx_vec_each(task, &(*source)->tasks.entries)
			SX_TRY(note(&census, (struct thread){ task->tid, task->pid, task->ppid },
				    task->name));
		if (!kernel || kernel->source != *source)
			SX_TRY(sx_scan_ordered(
				table->sql->trace, &(struct sx_query){ .source = *source },
				&(struct sx_scan_ops){ .emit = note_events }, &census));
	}
	if (kernel)
		SX_TRY(note_kernel(&census, kernel));
	if (rows->size)
		qsort(rows->data, rows->size / sizeof(struct thread), sizeof(struct thread),
		      by_tid);
	return NULL;
}

static struct sx_error *open_scan(struct sx_sql_table *table, const struct sx_sql_bounds *bounds,
				  void **out)
{
	return sx_sql_list_open(table, sizeof(struct thread), load, out);
}

static struct sx_sql_cell read_cell(const struct sx_sql_table *table, const void *row,
				    size_t column, struct sx_buf *scratch)
{
	const struct thread *thread = row;

	if (column == COMM)
		return sx_sql_text(thread->name);
	return sx_sql_id(column == TID ? thread->tid :
					 (column == PID ? thread->pid : thread->ppid));
}

static const struct sx_sql_column columns[] = {
	[TID] = { "tid" },
	[PID] = { "pid" },
	[PPID] = { "ppid" },
	[COMM] = { "comm", SX_SQL_TYPE_TEXT },
	{},
};

const struct sx_sql_source sx_sql_threads = {
	.columns = columns, .open = open_scan, .read = read_cell, .rows = 1e3, SX_SQL_LIST
};
