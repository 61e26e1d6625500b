/* Items to events. */
#include "read/rtems/walk.h"

struct cursor {
	const struct sx_rtems *rtems;
	struct sx_rtems_walk walk;
};

struct sx_error *sx_rtems_seek(struct sx_source *source, size_t stream, int64_t from, void **out)
{
	const struct sx_rtems *rtems = source->state;
	const struct sx_rtems_cpu *cpu = &rtems->cpus[stream];
	const struct sx_rtems_checkpoint *low = cpu->checkpoints.items;
	struct cursor *c = SX_NEED(malloc(sizeof(*c)));

	for (size_t count = cpu->checkpoints.count; count > 1; count -= count / 2)
		low += low[count / 2].begin_ns < from ? count / 2 : 0;
	*c = (struct cursor){ rtems, low ? low->walk : sx_rtems_walk_of(stream) };
	*out = c;
	return NULL;
}

/* An item like the target's, whose data says how many of those that follow are in doubt. */
static struct sx_error *add_doubt(const struct cursor *c, const struct sx_rtems_segment *segment,
				  struct sx_batch *batch)
{
	const uint8_t *data = SX_NEED(
		sx_arena_copy(&batch->arena, &segment->doubtful, sizeof(segment->doubtful)));

	SX_NEED(sx_vec_push(&batch->events,
			    (struct sx_event){ segment->begin_ns, c->rtems->doubt_class, data, NULL,
					       sizeof(segment->doubtful), c->walk.place.cpu, -1,
					       -1 }));
	return NULL;
}

struct sx_error *sx_rtems_fill(void *cursor, struct sx_batch *batch)
{
	struct cursor *c = cursor;
	struct sx_rtems_segment segment;

	while (batch->events.count < SX_BATCH_EVENTS) {
		if (c->walk.left) {
			batch->events.count += sx_rtems_walk_items(
				c->rtems, &c->walk, batch->events.items + batch->events.count,
				SX_BATCH_EVENTS - batch->events.count);
			continue;
		}
		if (!sx_rtems_begin_segment(c->rtems, &c->walk, &segment))
			break;
		if (segment.lost)
			SX_TRY(sx_batch_add_loss(
				batch, c->rtems->source, segment.previous_ns, c->walk.place.cpu,
				(struct sx_loss){ segment.lost, 0,
						  segment.begin_ns - segment.previous_ns }));
		if (segment.doubtful)
			SX_TRY(add_doubt(c, &segment, batch));
	}
	return NULL;
}

void sx_rtems_stop(void *cursor)
{
	struct cursor *c = cursor;
	const struct sx_file *file = &c->rtems->source->file;

	sx_file_drop(file, c->walk.place.file_mark, file->size);
	free(c);
}
