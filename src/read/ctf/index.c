/*
 * Which files make a stream, where its time steps back, and where a cursor can start. Where packets
 * say when they begin, only their first events are read; else all are.
 */
#include <stdio.h>

#include "base/workers.h"
#include "model/trace.h"
#include "read/ctf/trace.h"

enum { MARK_BYTES = 256 << 10, PART_BYTES = 4 << 20, MAX_STEPS_BACK = 64, OFFSET_BITS = 44 };

/* The files of one stream. */
struct group {
	size_t first, count;
	int64_t stop_ns;
	SX_VEC(struct ctf_run) runs;
};

struct indexing {
	struct ctf_trace *trace;
	SX_VEC(struct group) groups;
};

struct walk {
	struct ctf_cursor cursor;
	struct sx_batch batch;
	struct group *group;
	bool reads_all;
	size_t steps_back;
	uint64_t cut_weight; /* of the last run, at its last cut */
};

static struct sx_error *walk_init(struct walk *w, const struct ctf_trace *trace, size_t first,
				  size_t count)
{
	*w = (struct walk){};
	SX_TRY(sx_ctf_cursor_init(&w->cursor, trace, (struct ctf_place){ first },
				  (struct ctf_place){ first + count }));
	SX_NEED(sx_vec_reserve(&w->batch.events, SX_BATCH_EVENTS));
	return NULL;
}

static void walk_fini(struct walk *w)
{
	sx_ctf_cursor_fini(&w->cursor);
	sx_batch_fini(&w->batch);
}

static void empty_batch(struct walk *w)
{
	w->batch.events.count = 0;
	sx_arena_reset(&w->batch.arena);
	sx_ctf_start_batch(&w->cursor);
}

static struct sx_error *next_packet(struct walk *w)
{
	empty_batch(w);
	return sx_ctf_next_packet(&w->cursor, &w->batch);
}

static struct sx_error *identify(struct ctf_trace *trace, size_t index)
{
	struct ctf_file *file = &trace->files.items[index];
	SX_AUTO(walk_fini) struct walk w;
	const struct ctf_cursor *c = &w.cursor;

	SX_TRY(walk_init(&w, trace, index, 1));
	/* It is not known yet which file is the first of its stream. */
	w.cursor.place.has_previous = true;
	SX_TRY(next_packet(&w));
	if (c->packet.channel) {
		file->class_id = c->packet.channel->cls->id;
		file->has_instance = sx_ctf_has(c->unpacker.seen, CTF_STREAM_ID) &&
				     sx_ctf_has(c->unpacker.seen, CTF_TIME);
		file->instance = file->has_instance ? c->unpacker.values[CTF_STREAM_ID] : 0;
		file->begin = file->has_instance ? c->packet.begin_time : 0;
	}
	sx_file_drop(&file->file, 0, SIZE_MAX);
	return NULL;
}

/* Streams break ties in babeltrace2's order. */
static int by_stream(const void *left, const void *right)
{
	const struct ctf_file *a = left, *b = right;

	return SX_CMP(a->class_id, b->class_id)		?:
		       SX_CMP(a->instance, b->instance) ?:
		       SX_CMP(a->begin, b->begin)	?:
							  strcmp(a->name, b->name);
}

/* Whether the cursor's packet is also at @holder: a file's index, and one more than a byte. */
static bool is_repeat(const struct ctf_cursor *c, uint64_t holder)
{
	const struct sx_file *other = &c->trace->files.items[holder >> OFFSET_BITS].file;
	size_t at = (holder & sx_ctf_mask(OFFSET_BITS)) - 1, size = c->packet.end / 8;
	bool is_same = other != sx_ctf_file(c) && size <= other->size - at &&
		       !memcmp(other->data + at, c->unpacker.data, size);

	sx_file_drop(other, at, at + size);
	return is_same;
}

/* Snapshots that overlap hold the same packets. @seen has those of the files before. */
static struct sx_error *skip_repeats(struct ctf_trace *trace, size_t index, struct sx_map *seen)
{
	struct ctf_file *file = &trace->files.items[index];
	SX_AUTO(walk_fini) struct walk w;
	const struct ctf_cursor *c = &w.cursor;
	size_t released = 0;

	SX_TRY(walk_init(&w, trace, index, 1));
	w.cursor.place.has_previous = true;
	for (;;) {
		SX_TRY(next_packet(&w));
		if (!c->packet.channel)
			break;

		uint64_t key = sx_hash(c->unpacker.data, c->packet.head_bits / 8) >> 1;
		uint64_t *holder = SX_NEED(sx_map_insert(seen, key));

		if (!*holder)
			*holder = (uint64_t)index << OFFSET_BITS | (c->place.packet + 1);
		else if (file->first == c->place.packet && is_repeat(c, *holder))
			file->first = c->packet.next;
		sx_file_release(&file->file, &released, c->place.packet);
	}
	sx_file_drop(&file->file, 0, SIZE_MAX);
	return NULL;
}

static struct ctf_run *last_run(const struct walk *w)
{
	return &w->group->runs.items[w->group->runs.count - 1];
}

static struct sx_error *start_run(struct walk *w, struct ctf_place place)
{
	if (w->group->runs.count)
		last_run(w)->end = place;

	struct ctf_run *run = SX_NEED(sx_vec_add(&w->group->runs));

	w->cut_weight = 0;
	run->end = w->cursor.end;
	run->stream.cpu = w->cursor.packet.channel ? w->cursor.packet.cpu : -1;
	SX_NEED(sx_vec_push(&run->marks, (struct ctf_mark){ place, INT64_MIN }));
	return NULL;
}

/* A part does not see past its end, so it must not end where damage is stepped over. */
static struct sx_error *cut_if_long(struct walk *w)
{
	const struct ctf_cursor *c = &w->cursor;
	struct ctf_run *run = last_run(w);

	if (run->stream.weight - w->cut_weight < PART_BYTES || c->packet.has_bad_events ||
	    c->steps_back)
		return NULL;
	SX_NEED(sx_vec_push(&run->cuts, (struct ctf_mark){ c->place, c->last_ts }));
	run->stream.cuts++;
	w->cut_weight = run->stream.weight;
	return NULL;
}

/* Read up to @limit events, and mark @place, which is before them, if the last mark is far. */
static struct sx_error *read_and_mark(struct walk *w, struct ctf_place place, size_t limit)
{
	struct ctf_cursor *c = &w->cursor;

	empty_batch(w);
	SX_TRY(sx_ctf_read_events(c, &w->batch, limit));

	/* Files that overlap in time are only streams that share an id. */
	bool starts_file = !w->batch.events.count && !place.at && !place.packet;

	if (c->steps_back && (starts_file || w->steps_back++ < MAX_STEPS_BACK)) {
		if (!starts_file)
			sx_ctf_note_step_back(c);
		return start_run(w, w->batch.events.count ? c->place : place);
	}

	struct ctf_run *run = last_run(w);
	const struct ctf_mark *last = &run->marks.items[run->marks.count - 1];
	uint64_t distance = place.packet + place.at / 8 - last->place.packet - last->place.at / 8;

	if (w->batch.events.count && w->batch.events.items[0].ts >= last->ts &&
	    (place.file != last->place.file || distance >= MARK_BYTES))
		SX_NEED(sx_vec_push(&run->marks,
				    (struct ctf_mark){ place, w->batch.events.items[0].ts }));
	return NULL;
}

static struct sx_error *walk_packet(struct walk *w, size_t *released)
{
	struct ctf_cursor *c = &w->cursor;
	const struct ctf_packet *packet = &c->packet;
	const struct ctf_stream_class *cls = packet->channel->cls;
	bool reads_all = w->reads_all || (cls->clock && !sx_ctf_has(c->unpacker.seen, CTF_TIME));

	if (!w->group->runs.count)
		SX_TRY(start_run(w, (struct ctf_place){ w->group->first }));
	SX_TRY(read_and_mark(w, packet->before, 1));
	SX_TRY(cut_if_long(w));

	struct sx_stream *stream = &last_run(w)->stream;

	w->group->stop_ns = SX_MAX(w->group->stop_ns, sx_ctf_time(cls->clock, c->place.end_time));
	if (!packet->before.has_previous && c->place.sequence)
		stream->cut_ns = sx_ctf_time(cls->clock, packet->begin_time);
	stream->weight += packet->end / 8;
	if (stream->cpu != packet->cpu || packet->channel->has_event_cpus)
		stream->cpu = -1;
	if (c->steps_back)
		SX_TRY(read_and_mark(w, packet->before, 1));
	while (reads_all && sx_ctf_has_events(c)) {
		SX_TRY(read_and_mark(w, c->place, SX_BATCH_EVENTS));
		sx_file_release(sx_ctf_file(c), released, c->place.packet + c->place.at / 8);
	}
	sx_file_release(sx_ctf_file(c), released, packet->next);
	return NULL;
}

/* Between packets, the batch holds only losses. */
static void count_losses(struct walk *w)
{
	sx_vec_each(event, &w->batch.events) {
		const struct sx_loss *loss = (const struct sx_loss *)event->data;
		struct sx_stream *stream = &last_run(w)->stream;

		stream->lost_events += loss->events;
		stream->lost_packets += loss->packets;
		stream->gaps++;
	}
}

static void forget_runs(struct group *group)
{
	sx_vec_each(run, &group->runs)
		sx_ctf_run_fini(run);
	sx_vec_fini(&group->runs);
}

/* If a packet overlaps the last or ends before it begins, only events show if time steps back. */
static bool has_odd_times(const struct ctf_cursor *c)
{
	const struct ctf_unpacker *u = &c->unpacker;
	uint64_t begin = c->packet.begin_time, end = u->values[CTF_END_TIME];

	return sx_ctf_has(u->seen, CTF_TIME) &&
	       (begin < c->packet.before.end_time ||
		(u->masks[CTF_END_TIME] == UINT64_MAX && end && end < begin));
}

static struct sx_error *walk_files(const struct ctf_trace *trace, struct group *group,
				   bool reads_all)
{
	SX_AUTO(walk_fini) struct walk w;
	const struct ctf_packet *packet = &w.cursor.packet;
	size_t file = group->first, released = 0;

	forget_runs(group);
	SX_TRY(walk_init(&w, trace, group->first, group->count));
	w.group = group;
	w.reads_all = reads_all;
	for (;;) {
		SX_TRY(next_packet(&w));
		for (; file < w.cursor.place.file; file++, released = 0)
			sx_file_drop(&trace->files.items[file].file, 0, SIZE_MAX);
		count_losses(&w);
		if (!packet->channel)
			return NULL;
		if (!reads_all && has_odd_times(&w.cursor))
			return walk_files(trace, group, true);
		SX_TRY(walk_packet(&w, &released));
	}
}

static struct sx_error *walk_group(void *context, size_t index, unsigned worker)
{
	struct indexing *indexing = context;
	struct group *group = &indexing->groups.items[index];
	SX_AUTO(sx_map_fini) struct sx_map seen = {};

	for (size_t i = 0; group->count > 1 && i < group->count; i++)
		SX_TRY(skip_repeats(indexing->trace, group->first + i, &seen));
	return walk_files(indexing->trace, group, false);
}

/* LTTng names a file CHANNEL_CPU, and adds _NUMBER if it limits the size of files. */
static const char *channel_of(struct sx_arena *arena, const struct group *group,
			      const struct ctf_file *file, int32_t cpu)
{
	char *name = sx_arena_strdup(arena, strrchr(file->file.path, '/') + 1), suffix[16];
	size_t length = snprintf(suffix, sizeof(suffix), "_%d", cpu);
	char *last = name ? strrchr(name, '_') : NULL;

	if (!last || last == name || last[1 + strspn(last + 1, "0123456789")])
		return name;

	bool has_number = strcmp(last, suffix) || group->count > 1;

	if (has_number && (size_t)(last - name) > length && !memcmp(last - length, suffix, length))
		last -= length;
	*last = 0;
	return name;
}

static struct sx_error *add_runs(struct ctf_trace *trace, struct group *group)
{
	struct sx_source *source = trace->source;

	source->stop_ns = SX_MAX(source->stop_ns, group->stop_ns);
	sx_vec_each(run, &group->runs) {
		struct sx_stream stream = run->stream;

		stream.channel = SX_NEED(channel_of(&source->arena, group,
						    &trace->files.items[group->first], stream.cpu));
		SX_NEED(sx_vec_push(&source->streams, stream));
		SX_NEED(sx_vec_push(&trace->runs, *run));
		*run = (struct ctf_run){};
		source->cpu_count = SX_MAX(source->cpu_count, stream.cpu + 1U);
	}
	return NULL;
}

static void indexing_fini(struct indexing *indexing)
{
	sx_vec_each(group, &indexing->groups)
		forget_runs(group);
	sx_vec_fini(&indexing->groups);
}

static bool continues(const struct ctf_file *file, const struct ctf_file *before)
{
	return file->has_instance && before->has_instance && file->class_id == before->class_id &&
	       file->instance == before->instance;
}

struct sx_error *sx_ctf_index(struct ctf_trace *trace)
{
	SX_AUTO(indexing_fini) struct indexing indexing = { trace };

	for (size_t i = 0; i < trace->files.count; i++)
		SX_TRY(identify(trace, i));
	sx_vec_sort(&trace->files, by_stream);
	for (size_t i = 0; i < trace->files.count; i++) {
		if (!i || !continues(&trace->files.items[i], &trace->files.items[i - 1]))
			SX_NEED(sx_vec_push(&indexing.groups, (struct group){ i }));
		indexing.groups.items[indexing.groups.count - 1].count++;
	}
	SX_TRY(sx_workers_run(trace->source->trace->jobs, indexing.groups.count, walk_group,
			      &indexing));
	sx_vec_each(group, &indexing.groups)
		SX_TRY(add_runs(trace, group));
	return NULL;
}
