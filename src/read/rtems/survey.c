/* The first walk over each CPU's items. It only dates those that tell about threads. */
#include <inttypes.h>

#include "base/workers.h"
#include "model/trace.h"
#include "read/rtems/walk.h"

enum { CHECKPOINT_ITEMS = 1 << 15 };
enum { THREAD_TRAITS = SX_RTEMS_CREATE | SX_RTEMS_ID | SX_RTEMS_NAME | SX_RTEMS_END };

/* Something to tell the user: how often, and the time of the first. */
struct tally {
	uint64_t count;
	int64_t first_ns;
};

struct findings {
	SX_VEC(struct sx_task_change) changes;
	struct sx_pool names;
	struct sx_task_change named; /* whose name is being read; its tid is -1 for none */
	struct sx_rtems_text name;
	struct tally doubtful, steps_back;
	uint64_t doubts;
};

struct survey {
	struct sx_rtems *rtems;
	struct findings *cpus;
};

static struct sx_error *end_name(struct findings *f)
{
	struct sx_task_change change = f->named;
	struct sx_span name = { f->name.bytes, f->name.size };

	f->named.tid = -1;
	f->name.size = 0;
	/* Without a name, THREAD_ID only says which thread other items are about. */
	if (change.tid < 0 || (change.kind == SX_TASK_FACT && !name.size))
		return NULL;

	int32_t id = sx_pool_add(&f->names, name);

	SX_NEED(id >= 0);
	change.name = f->names.strings.items[id];
	SX_NEED(sx_vec_push(&f->changes, change));
	return NULL;
}

static struct sx_error *take_item(const struct sx_rtems *rtems, struct findings *f,
				  const struct sx_event *event)
{
	unsigned traits = sx_rtems_traits(rtems, event->data);

	if (traits & SX_RTEMS_NAME) {
		sx_rtems_add_text(rtems, event->data, &f->name);
		return NULL;
	}
	if (f->named.tid >= 0 || f->name.size)
		SX_TRY(end_name(f));
	if (!(traits & THREAD_TRAITS))
		return NULL;

	struct sx_task_change change =
		SX_TASK_CHANGE(traits & SX_RTEMS_CREATE ? SX_TASK_FORK : SX_TASK_FACT, event->ts,
			       sx_rtems_tid(rtems, event->data));

	change.pid = change.tid;
	/* THREAD_ID has the time of the item before it, for which the old name still holds. */
	change.ts += !!(traits & SX_RTEMS_ID);
	if (traits & SX_RTEMS_END) {
		change.kind = SX_TASK_EXIT;
		SX_NEED(sx_vec_push(&f->changes, change));
	} else {
		f->named = change;
	}
	return NULL;
}

static struct sx_error *read_threads(const struct sx_rtems *rtems, struct sx_rtems_walk walk,
				     struct findings *f)
{
	while (walk.left) {
		struct sx_event events[64];
		size_t count = sx_rtems_walk_items(rtems, &walk, events, SX_COUNT(events));

		for (size_t i = 0; i < count; i++)
			SX_TRY(take_item(rtems, f, &events[i]));
	}
	return NULL;
}

static void add(struct tally *tally, struct tally more)
{
	if (more.count && (!tally->count || more.first_ns < tally->first_ns))
		tally->first_ns = more.first_ns;
	tally->count += more.count;
}

static struct sx_error *survey_cpu(void *context, size_t cpu, unsigned worker)
{
	struct sx_rtems *rtems = ((struct survey *)context)->rtems;
	struct findings *f = &((struct survey *)context)->cpus[cpu];
	struct sx_stream *stream = &rtems->source->streams.items[cpu];
	struct sx_rtems_walk walk = sx_rtems_walk_of(cpu), before = walk;
	struct sx_rtems_segment segment;
	uint64_t next_checkpoint = 0;

	f->named.tid = -1;
	for (; sx_rtems_begin_segment(rtems, &walk, &segment); before = walk = segment.after) {
		if (segment.count && stream->weight >= next_checkpoint) {
			SX_NEED(sx_vec_push(
				&rtems->cpus[cpu].checkpoints,
				(struct sx_rtems_checkpoint){ segment.begin_ns, before }));
			next_checkpoint = stream->weight + CHECKPOINT_ITEMS * rtems->item_size;
		}
		if (segment.lost || !(segment.traits & THREAD_TRAITS))
			SX_TRY(end_name(f));
		if (segment.traits & THREAD_TRAITS)
			SX_TRY(read_threads(rtems, walk, f));
		stream->weight += segment.count * rtems->item_size;
		stream->lost_events += segment.lost;
		stream->gaps += segment.lost > 0;
		f->doubts += segment.doubtful > 0;
		add(&f->doubtful, (struct tally){ segment.doubtful, segment.begin_ns });
		add(&f->steps_back, (struct tally){ segment.steps_back, segment.begin_ns });
	}
	if (segment.is_too_late)
		return sx_error_new(
			SX_ERR_LIMIT,
			"the items of CPU %zu from byte %td on pass 146 years of uptime", cpu,
			walk.place.at - rtems->source->file.data);
	return end_name(f);
}

static void tell(struct sx_rtems *rtems, struct tally doubtful, struct tally steps_back)
{
	const int64_t second = 1000000000;

	if (steps_back.count)
		sx_source_note(rtems->source, SX_NOTE_REMARK,
			       "the counter steps back %" PRIu64 " time%s, first after %" PRId64
			       ".%09" PRId64 "; such a step takes no time",
			       steps_back.count, steps_back.count > 1 ? "s" : "",
			       steps_back.first_ns / second, steps_back.first_ns % second);
	if (doubtful.count && !rtems->has_uptime)
		sx_source_note(rtems->source, SX_NOTE_REMARK,
			       "the stream has no uptime, so its %" PRIu64
			       " items cannot be dated: only the time between them is right",
			       doubtful.count);
	else if (doubtful.count)
		sx_source_note(
			rtems->source, SX_NOTE_REMARK,
			"%" PRIu64 " items cannot be dated for certain, the first at %" PRId64
			".%09" PRId64 "; an UNRELIABLE_TIME event starts each run of them",
			doubtful.count, doubtful.first_ns / second, doubtful.first_ns % second);
}

static struct sx_error *add_doubt_class(struct sx_rtems *rtems, uint64_t count)
{
	struct sx_class *cls;

	SX_TRY(sx_source_add_class(rtems->source, "UNRELIABLE_TIME", 1, &cls));
	cls->fields->name = "items";
	cls->fields->type = sx_type_int(64, false, SX_SHOW_DECIMAL);
	cls->fields->access = sx_access_int(0, 8, false, false);
	cls->count = count;
	rtems->doubt_class = cls;
	return NULL;
}

/*
 * The list is made when the stream starts, after the oldest items in the rings; for a dump, after
 * all of them. So an entry may be about a thread whose creation is still to come.
 */
static struct sx_error *add_listed(struct survey *s)
{
	SX_AUTO(sx_map_fini) struct sx_map earliest = {};
	SX_AUTO(sx_map_fini) struct sx_map created = {};
	struct sx_rtems *rtems = s->rtems;

	for (unsigned cpu = 0; cpu < rtems->source->cpu_count; cpu++) {
		sx_vec_each(change, &s->cpus[cpu].changes) {
			uint64_t *slot = SX_NEED(sx_map_insert(&earliest, (uint32_t)change->tid));

			if (!*slot || change->ts < ((struct sx_task_change *)(uintptr_t)*slot)->ts)
				*slot = (uintptr_t)change;
			if (change->kind == SX_TASK_FORK)
				SX_NEED(sx_map_insert(&created, (uint32_t)change->tid));
		}
	}
	sx_vec_each(thread, &rtems->listed) {
		struct sx_task_change fact = SX_TASK_CHANGE(SX_TASK_FACT, SX_ALWAYS, thread->tid);
		const uint64_t *slot = sx_map_find(&earliest, (uint32_t)thread->tid);
		const struct sx_task_change *first = slot ? (void *)(uintptr_t)*slot : NULL;

		if (rtems->is_dump ?
			    !!sx_map_find(&created, (uint32_t)thread->tid) :
			    first && first->kind == SX_TASK_FORK &&
				    sx_span_is(first->name, (const char *)thread->name.data))
			continue;
		fact.pid = thread->tid;
		fact.name = thread->name;
		SX_TRY(sx_tasks_note(&rtems->source->tasks, fact));
	}
	return NULL;
}

static struct sx_error *gather(struct survey *s)
{
	struct sx_rtems *rtems = s->rtems;
	struct tally doubtful = {}, steps_back = {};
	uint64_t doubts = 0;

	SX_TRY(add_listed(s));
	for (struct findings *f = s->cpus; f < s->cpus + rtems->source->cpu_count; f++) {
		sx_vec_each(change, &f->changes)
			SX_TRY(sx_tasks_note(&rtems->source->tasks, *change));
		add(&doubtful, f->doubtful);
		add(&steps_back, f->steps_back);
		doubts += f->doubts;
	}
	tell(rtems, doubtful, steps_back);
	return doubts ? add_doubt_class(rtems, doubts) : NULL;
}

struct sx_error *sx_rtems_survey(struct sx_rtems *rtems)
{
	struct sx_source *source = rtems->source;
	SX_AUTO(sx_freep) struct findings *cpus = SX_NEED(calloc(source->cpu_count, sizeof(*cpus)));
	struct survey survey = { rtems, cpus };
	struct sx_error *error =
		sx_workers_run(source->trace->jobs, source->cpu_count, survey_cpu, &survey) ?:
			gather(&survey);

	for (unsigned cpu = 0; cpu < source->cpu_count; cpu++) {
		sx_vec_fini(&cpus[cpu].changes);
		sx_pool_fini(&cpus[cpu].names);
	}
	sx_file_drop(&source->file, 0, source->file.size);
	return error;
}
