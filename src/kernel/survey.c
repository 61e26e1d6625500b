/* One walk over a source for what its reader could not know: threads, interrupts and disks. */
#include "base/workers.h"
#include "kernel/parts.h"
#include "kernel/sightings.h"
#include "model/scan.h"

enum { MAX_DEVICES = 1 << 16 };

enum kind { NOTHING, TASK, CALL, INTERRUPT, DISK };

struct watch {
	enum kind kind;
	const struct sx_field *number, *text;
	struct sighting_rule task;
	struct view_raw *raw;
	size_t first_count; /* of the raw class's numbers, among a walker's counts */
};

struct survey {
	struct view *view;
	unsigned wanted;
	struct watch *watches; /* for each class of the trace */
	size_t count_size;
	struct walker *walkers; /* for each stream */
	pthread_mutex_t lock; /* for @counts */
	uint64_t *counts; /* for each class, then for each number of each raw class */
};

struct walker {
	struct sightings sightings;
	struct sx_map interrupts; /* to a name of @sightings, plus one */
	struct sx_map disks;
	struct sx_map exec_exits; /* from an entry of the task table to a time, plus one */
};

static struct watch watch_for(const struct survey *survey, const struct sx_class *cls)
{
	struct watch watch = {};

	if (survey->wanted & VIEW_TASKS && sx_sighting_rule_for(cls, &watch.task)) {
		watch.kind = TASK;
	} else if (survey->wanted & VIEW_DEVICES && !strcmp(cls->name, "irq_handler_entry")) {
		watch.number = sx_payload_field(cls, "irq", SX_INT);
		watch.text = sx_payload_field(cls, "name", SX_STRING);
		watch.kind = watch.number && watch.text ? INTERRUPT : NOTHING;
	} else if (survey->wanted & VIEW_DEVICES && sx_starts_with(cls->name, "block_")) {
		watch.number = sx_payload_field(cls, "dev", SX_INT);
		watch.kind = watch.number ? DISK : NOTHING;
	}
	return watch;
}

/* Whether there is anything to see. */
static bool set_watches(struct survey *survey)
{
	const struct sx_source *source = survey->view->source;
	bool has_watches = false;

	sx_vec_each(at, &source->classes) {
		const struct sx_class *cls = *at;

		if (!cls->is_made && cls->lttng && (cls->count || !source->is_counted)) {
			survey->watches[cls->index] = watch_for(survey, cls->lttng);
			has_watches |= survey->watches[cls->index].kind != NOTHING;
		}
	}
	if (!(survey->wanted & ~VIEW_DEVICES))
		return has_watches;
	sx_vec_each(raw, &survey->view->raws) {
		survey->watches[raw->native->index] =
			(struct watch){ CALL, .raw = raw, .first_count = survey->count_size };
		survey->count_size += raw->calls[0].count + 1;
	}
	return has_watches || survey->view->raws.count;
}

/* The first such exit after a change of width is that of the execve. */
static struct sx_error *see_exec_exit(struct walker *walker, const struct view *view,
				      const struct sx_event *event, uint64_t number)
{
	const struct sx_task *task = view_task(view, event->tid, event);

	if (!task || task == view->tasks->entries.items || task[-1].tid != task->tid)
		return NULL;

	bool was_compat = task[-1].width == SX_WIDTH_COMPAT;

	if (was_compat != (task->width == SX_WIDTH_COMPAT) && number == view->execve[was_compat]) {
		uint64_t *ts = SX_NEED(
			sx_map_insert(&walker->exec_exits, task - view->tasks->entries.items));

		*ts = *ts ?: (uint64_t)event->ts + 1;
	}
	return NULL;
}

SX_INLINE struct sx_error *see(const struct survey *survey, struct walker *walker, uint64_t *counts,
			       const struct watch *watch, const struct sx_event *event)
{
	if (watch->kind == CALL) {
		uint64_t number = sx_field_int(event, watch->raw->id);

		counts[watch->first_count + SX_MIN(number, watch->raw->calls[0].count)]++;
		if (survey->wanted & VIEW_TASKS)
			return sightings_see_call(&walker->sightings, watch->raw, event, number);
		return survey->wanted & VIEW_EXEC_EXITS && watch->raw->is_exit ?
			       see_exec_exit(walker, survey->view, event, number) :
			       NULL;
	}
	if (watch->kind == TASK)
		return sx_sightings_see(&walker->sightings, &watch->task, event);

	struct sx_map *devices = watch->kind == DISK ? &walker->disks : &walker->interrupts;

	if (devices->count >= MAX_DEVICES)
		return NULL;

	uint64_t *name =
		SX_NEED(sx_map_insert(devices, (uint32_t)sx_field_int(event, watch->number)));

	if (watch->text && !*name)
		*name = SX_NEED(
			sx_pool_add(&walker->sightings.names, sx_field_text(event, watch->text)) +
			1);
	return NULL;
}

static struct sx_error *see_batch(const struct survey *survey, struct walker *walker,
				  uint64_t *counts, const struct sx_batch *batch)
{
	const struct watch *watches = survey->watches;

	for (const struct sx_event *event = batch->events.items, *end = event + batch->events.count;
	     event < end; event++) {
		uint32_t index = event->cls->index;

		counts[index]++;
		if (watches[index].kind)
			SX_TRY(see(survey, walker, counts, &watches[index], event));
	}
	return NULL;
}

static struct sx_error *walk(struct survey *survey, struct walker *walker, void *cursor)
{
	const struct sx_source *source = survey->view->source;
	SX_AUTO(sx_batch_fini) struct sx_batch batch = {};
	SX_AUTO(sx_freep) uint64_t *counts = SX_NEED(calloc(survey->count_size, sizeof(*counts)));

	do {
		if (sx_trace_is_stopped(source->trace))
			return sx_error_new(SX_ERR_STOPPED, "interrupted");
		SX_TRY(sx_batch_fill(&batch, source, cursor));
		SX_TRY(see_batch(survey, walker, counts, &batch));
	} while (batch.events.count);

	SX_LOCK(&survey->lock);

	for (size_t i = 0; i < survey->count_size; i++)
		survey->counts[i] += counts[i];
	return NULL;
}

static struct sx_error *walk_stream(void *context, size_t stream, unsigned worker)
{
	struct survey *survey = context;
	struct sx_source *source = survey->view->source;
	void *cursor;

	survey->walkers[stream].sightings = sx_sightings_for(survey->view);
	SX_TRY(source->reader->seek(source, stream, INT64_MIN, &cursor));

	struct sx_error *error = walk(survey, &survey->walkers[stream], cursor);

	source->reader->stop(cursor);
	return error;
}

static struct sx_error *gather(struct view *view, const struct walker *walker,
			       struct sx_map *exec_exits)
{
	sx_map_each(slot, &walker->interrupts) {
		uint64_t *name = SX_NEED(sx_map_insert(&view->interrupts, slot->key_plus_one - 1));

		if (!*name)
			*name = SX_NEED(sx_pool_add(&view->names, walker->sightings.names.strings
									  .items[slot->value - 1]) +
					1);
	}
	sx_map_each(slot, &walker->disks)
		SX_NEED(sx_map_insert(&view->disks, slot->key_plus_one - 1));
	sx_map_each(slot, &walker->exec_exits) {
		uint64_t *ts = SX_NEED(sx_map_insert(exec_exits, slot->key_plus_one - 1));

		*ts = *ts ? SX_MIN(*ts, slot->value) : slot->value;
	}
	return NULL;
}

static struct sx_error *conclude(struct survey *survey)
{
	struct view *view = survey->view;
	size_t streams = view->source->streams.count;

	for (size_t i = 0; i < streams; i++) {
		SX_TRY(gather(view, &survey->walkers[i], &view->exec_exits));
		SX_TRY(sx_sightings_note(&survey->walkers[i].sightings, &view->learnt));
	}
	if (survey->wanted & VIEW_TASKS)
		SX_TRY(sx_sightings_build(view, survey->counts));
	if (survey->wanted & VIEW_DOUBLES)
		sx_vec_each(raw, &view->raws)
			sx_view_drop_doubles(
				view, raw, survey->counts,
				survey->counts + survey->watches[raw->native->index].first_count);
	return NULL;
}

static void survey_fini(struct survey *survey)
{
	for (size_t i = 0; survey->walkers && i < survey->view->source->streams.count; i++) {
		sx_sightings_fini(&survey->walkers[i].sightings);
		sx_map_fini(&survey->walkers[i].interrupts);
		sx_map_fini(&survey->walkers[i].disks);
		sx_map_fini(&survey->walkers[i].exec_exits);
	}
	free(survey->walkers);
	free(survey->watches);
	free(survey->counts);
}

struct sx_error *sx_view_survey(struct view *view, unsigned wanted)
{
	const struct sx_source *source = view->source;
	size_t classes = source->trace->classes.count, streams = source->streams.count;

	if (!(wanted & ~view->known))
		return NULL;
	/* Devices cost next to nothing on a walk that is made anyway. */
	wanted |= view->is_lttng ? 0 : VIEW_DEVICES;

	SX_AUTO(survey_fini)
	struct survey survey = { view, wanted & ~view->known, .count_size = classes,
				 .lock = PTHREAD_MUTEX_INITIALIZER };

	survey.watches = SX_NEED(calloc(classes, sizeof(*survey.watches)));
	if (set_watches(&survey)) {
		survey.counts = SX_NEED(calloc(survey.count_size, sizeof(*survey.counts)));
		survey.walkers = SX_NEED(calloc(streams + 1, sizeof(*survey.walkers)));
		if (survey.wanted != VIEW_DEVICES || !source->device_events)
			SX_TRY(sx_workers_run(source->trace->jobs, streams, walk_stream, &survey));
		else if (source->device_events->events.count)
			SX_TRY(see_batch(&survey, survey.walkers, survey.counts,
					 source->device_events));
		SX_TRY(conclude(&survey));
	}
	view->known |= wanted;
	return NULL;
}
