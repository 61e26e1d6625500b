#include "server/index.h"

#include "server/experiment.h"

struct builder {
	struct sx_index *index;
	struct sx_spool spool;
};

static struct sx_error *add_chunk(void *context, const struct sx_chunk *chunk)
{
	struct builder *builder = context;
	struct sx_index_row rows[chunk->count];

	for (size_t i = 0; i < chunk->count; i++) {
		const struct sx_event *event = chunk->events[i];

		rows[i] = (struct sx_index_row){ event->ts, event->cpu, event->tid };
		if (SX_UNLIKELY(event->cls->is_loss)) {
			struct sx_index_loss loss = { event->ts, event->cpu,
						      *(const struct sx_loss *)event->data };

			SX_NEED(sx_vec_push(&builder->index->losses, loss));
		}
	}
	return sx_spool_write(&builder->spool, rows, sizeof(rows));
}

static struct sx_error *build(struct sx_index *index, struct sx_trace *trace)
{
	struct sx_query query = { index->choice, .no_state_dump = true };
	struct builder builder = { index };
	struct sx_error *error =
		sx_scan_ordered(trace, &query, &(struct sx_scan_ops){ .emit = add_chunk }, &builder) ?:
			sx_spool_map(&builder.spool, "the table's index", &index->file);

	sx_spool_fini(&builder.spool);
	index->rows = (const struct sx_index_row *)index->file.data;
	index->count = index->file.size / sizeof(*index->rows);
	index->is_built = !error;
	return error;
}

void sx_index_fini(struct sx_index *index)
{
	index->is_built = false;
	sx_buf_fini(&index->key);
	sx_arena_fini(&index->arena);
	sx_file_close(&index->file);
	sx_vec_fini(&index->losses);
}

static struct sx_index *lock(struct sx_index *index)
{
	pthread_mutex_lock(&index->lock);
	return index;
}

void sx_index_unlockp(struct sx_index **index)
{
	if (*index)
		pthread_mutex_unlock(&(*index)->lock);
}

struct sx_error *sx_index_of_all(struct sx_experiment *experiment, struct sx_index **out)
{
	struct sx_index *index = *out = lock(&experiment->indexes.all);

	if (index->is_built)
		return NULL;
	sx_index_fini(index);
	index->choice =
		(struct sx_iter_options){ .names = experiment->options->names, .losses = true };
	SX_TRY(build(index, experiment->trace));
	experiment->event_count = index->count - index->losses.count;
	return NULL;
}

struct choice {
	struct sx_list events, tids, cpus;
	const char *filter;
};

static struct sx_error *copy_ids(struct sx_arena *arena, struct sx_list list, struct sx_ids *out)
{
	int32_t *ids = SX_NEED(sx_arena_new(arena, int32_t, list.count + 1));

	for (size_t i = 0; i < list.count; i++)
		ids[i] = sx_list_int(list, i);
	*out = (struct sx_ids){ ids, list.count };
	return NULL;
}

static struct sx_error *copy_choice(struct sx_index *index, const struct choice *choice)
{
	struct sx_arena *arena = &index->arena;
	const char **events = SX_NEED(sx_arena_new(arena, const char *, choice->events.count + 1));

	for (size_t i = 0; i < choice->events.count; i++)
		events[i] = SX_NEED(sx_arena_strdup(arena, sx_list_text(choice->events, i)));
	index->choice.events = (struct sx_strings){ events, choice->events.count };
	if (*choice->filter)
		index->choice.filter = SX_NEED(sx_arena_strdup(arena, choice->filter));
	return copy_ids(arena, choice->tids, &index->choice.tids) ?:
		       copy_ids(arena, choice->cpus, &index->choice.cpus);
}

struct sx_error *sx_index_of_request(const struct sx_request *request, struct sx_index **out)
{
	struct sx_experiment *experiment = request->experiment;
	SX_AUTO(sx_buf_fini) struct sx_buf key = {};
	struct choice c = { .filter = "" };

	SX_TRY(sx_request_texts(request, "events", &c.events));
	SX_TRY(sx_request_ints(request, "tids", &c.tids));
	SX_TRY(sx_request_ints(request, "cpus", &c.cpus));
	SX_TRY(sx_request_text(request, "filter", &c.filter));
	if (!c.events.count && !c.tids.count && !c.cpus.count && !*c.filter)
		return sx_index_of_all(experiment, out);
	sx_buf_printf(&key, "%s%s%s%s", sx_list_json(c.events), sx_list_json(c.tids),
		      sx_list_json(c.cpus), c.filter);

	struct sx_index *index = *out = lock(&experiment->indexes.chosen);

	if (index->is_built && !strcmp(sx_buf_string(&index->key), sx_buf_string(&key)))
		return NULL;
	sx_index_fini(index);
	sx_buf_text(&index->key, sx_buf_string(&key));
	SX_NEED(!key.failed && !index->key.failed);
	index->choice = (struct sx_iter_options){ .names = experiment->options->names };
	return copy_choice(index, &c) ?: build(index, experiment->trace);
}

size_t sx_index_find(const struct sx_index *index, int64_t time)
{
	size_t low = 0, high = index->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (index->rows[middle].ts < time)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}
