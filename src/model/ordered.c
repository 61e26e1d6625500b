/*
 * The ordered scan. Each thread in turn merges a chunk, works on it alone, and emits it when the
 * chunks before it are out. Merging, working and emitting so overlap.
 */
#include "base/workers.h"
#include "model/merge.h"

enum { CHUNK_EVENTS = 4096 };

struct scan {
	struct sx_merge merge;
	const struct sx_scan_ops *ops;
	void *context;

	pthread_mutex_t merge_lock; /* for the merge and the next three */
	size_t taken;
	int64_t last_ts;
	bool is_drained;

	pthread_mutex_t turn_lock;
	pthread_cond_t turn_passed;
	atomic_size_t emitted;
	atomic_bool has_failed;
};

/* Reading takes longer than merging, so a thread that waits for the merge reads ahead for it. */
static void lock_merge(struct scan *scan, struct sx_batch **spent)
{
	for (int i = 0; i < SX_SPINS; i++, sx_relax()) {
		if (i % 16)
			continue;
		if (!pthread_mutex_trylock(&scan->merge_lock))
			return;
		if (sx_merge_help(&scan->merge, spent))
			i = -1;
	}
	pthread_mutex_lock(&scan->merge_lock);
}

static void await_turn(struct scan *scan, size_t number)
{
	for (int i = 0; i < SX_SPINS && scan->emitted != number; i++)
		sx_relax();

	SX_LOCK(&scan->turn_lock);

	while (scan->emitted != number)
		pthread_cond_wait(&scan->turn_passed, &scan->turn_lock);
}

static void pass_turn(struct scan *scan)
{
	SX_LOCK(&scan->turn_lock);

	scan->emitted++;
	pthread_cond_broadcast(&scan->turn_passed);
}

static void show_progress(struct sx_trace *trace, int64_t ts)
{
	if (pthread_mutex_trylock(&trace->lock))
		return;
	if (trace->has_range && ts >= trace->begin && ts < trace->end)
		trace->progress =
			1e6 * ((double)ts - trace->begin) / ((double)trace->end - trace->begin);
	pthread_mutex_unlock(&trace->lock);
}

static struct sx_error *serve(void *context, size_t index, unsigned worker)
{
	struct scan *scan = context;
	const struct sx_event *events[CHUNK_EVENTS];
	struct sx_batch *spent = NULL;
	struct sx_error *error = NULL;

	for (;;) {
		struct sx_chunk chunk = { events, .worker = worker };

		lock_merge(scan, &spent);
		sx_merge_recycle(&scan->merge, &spent);
		if (scan->is_drained || scan->has_failed) {
			pthread_mutex_unlock(&scan->merge_lock);
			return error;
		}

		size_t number = scan->taken++;

		chunk.is_first = !number;
		chunk.previous_ts = scan->last_ts;
		error = sx_merge_take(&scan->merge, events, CHUNK_EVENTS, &chunk.count, &spent);
		scan->is_drained = error || !chunk.count;
		if (chunk.count)
			scan->last_ts = events[chunk.count - 1]->ts;
		pthread_mutex_unlock(&scan->merge_lock);

		if (!error && chunk.count && scan->ops->work)
			error = scan->ops->work(scan->context, &chunk);
		await_turn(scan, number);
		if (!error && chunk.count && !scan->has_failed)
			error = scan->ops->emit(scan->context, &chunk);
		if (error)
			scan->has_failed = true;
		show_progress(scan->merge.pass.trace, chunk.previous_ts);
		pass_turn(scan);
	}
}

struct sx_error *sx_scan_ordered(struct sx_trace *trace, const struct sx_query *query,
				 const struct sx_scan_ops *ops, void *context)
{
	struct scan scan = { .ops = ops,
			     .context = context,
			     .merge_lock = PTHREAD_MUTEX_INITIALIZER,
			     .turn_lock = PTHREAD_MUTEX_INITIALIZER,
			     .turn_passed = PTHREAD_COND_INITIALIZER };
	/* With nothing to do between merging and emitting, a third thread would only wait. */
	unsigned jobs = ops->work ? trace->jobs : SX_MIN(trace->jobs, 2);

	sx_vec_each(source, &trace->sources)
		if ((*source)->is_live)
			jobs = 1;

	struct sx_error *error = sx_merge_init(&scan.merge, trace, query) ?:
					 sx_workers_run(jobs, jobs, serve, &scan);

	sx_merge_fini(&scan.merge);
	return error;
}
