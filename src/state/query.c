#include "state/query.h"

#include "base/number.h"

static const struct sx_column *column_of(const struct sx_history_cursor *cursor)
{
	return &cursor->history->columns.items[cursor->attribute];
}

uint64_t sx_history_size(const struct sx_history *history, int32_t attribute)
{
	const struct sx_column *column = &history->columns.items[attribute];

	return sx_column_total_before(column, column->block_count) + column->tail_count +
	       (column->start <= history->end);
}

void sx_history_range(const struct sx_history *history, int64_t *begin, int64_t *end)
{
	*begin = history->begin;
	*end = history->end;
}

struct sx_error *sx_history_check_times(const struct sx_history *history, int64_t begin,
					int64_t end)
{
	char first[SX_NUMBER_ROOM], last[SX_NUMBER_ROOM];

	if (begin <= history->end && end >= history->begin)
		return NULL;
	*sx_put_seconds(first, history->begin) = *sx_put_seconds(last, history->end) = '\0';
	return sx_error_advise(sx_error_new(SX_ERR_USAGE, "that time is outside the trace"),
			       "it runs from %s to %s; a time such as +1.5s counts from its start",
			       first, last);
}

/* Put the cursor just before the first interval of @block. */
static struct sx_error *load(struct sx_history_cursor *cursor, uint32_t block)
{
	const struct sx_column *column = column_of(cursor);

	cursor->is_loaded = true;
	cursor->block = block;
	cursor->at = 0;
	cursor->number = sx_column_total_before(column, block);
	cursor->interval.end =
		sx_wrap_sub(block ? column->blocks[block - 1].after : cursor->history->begin, 1);
	if (block < column->block_count) {
		cursor->total = column->blocks[block].total;
		return sx_store_read(&cursor->history->store, column->blocks[block].place,
				     cursor->bytes);
	}
	cursor->total = cursor->number + column->tail_count;
	if (column->tail)
		memcpy(cursor->bytes, column->tail, column->tail_capacity);
	return NULL;
}

/* Take the block's intervals up to the first that ends at or after @time. One must be left. */
static void unpack_until(struct sx_history_cursor *cursor, int64_t time)
{
	int64_t end = cursor->interval.end;
	uint64_t number = cursor->number;
	unsigned at = cursor->at;
	struct sx_packed packed;

	do {
		at += sx_packed_read(cursor->bytes + at, &packed);
		end = sx_wrap_add(end, packed.duration);
	} while (++number < cursor->total && end < time);
	cursor->at = at;
	cursor->number = number;
	cursor->interval =
		(struct sx_interval){ sx_wrap_sub(end, packed.duration - 1), end,
				      sx_state_from_bits(cursor->history, packed.type, packed.bits),
				      1 };
}

static void take_open_interval(struct sx_history_cursor *cursor)
{
	const struct sx_history *history = cursor->history;

	cursor->block = column_of(cursor)->block_count;
	cursor->number = cursor->total = sx_history_size(history, cursor->attribute);
	cursor->interval =
		(struct sx_interval){ column_of(cursor)->start, history->end,
				      sx_history_ongoing(history, cursor->attribute), 1 };
}

struct sx_error *sx_history_next(struct sx_history_cursor *cursor)
{
	cursor->is_done |= cursor->interval.end == cursor->history->end;
	if (cursor->is_done)
		return NULL;
	if (cursor->number == cursor->total && cursor->block < column_of(cursor)->block_count)
		SX_TRY(load(cursor, cursor->block + 1));
	if (cursor->number < cursor->total)
		unpack_until(cursor, INT64_MIN);
	else
		take_open_interval(cursor);
	return NULL;
}

struct sx_error *sx_history_seek(struct sx_history_cursor *cursor, int64_t time)
{
	time = SX_MAX(time, cursor->history->begin);
	cursor->is_done = cursor->attribute < 0 || time > cursor->history->end;
	if (cursor->is_done)
		return NULL;

	const struct sx_column *column = column_of(cursor);
	bool is_ahead = cursor->is_loaded && time >= cursor->interval.start;

	if (is_ahead && time <= cursor->interval.end)
		return NULL;
	if (time >= column->start) {
		cursor->is_loaded = true;
		take_open_interval(cursor);
		return NULL;
	}
	if (!is_ahead ||
	    (cursor->block < column->block_count && time >= column->blocks[cursor->block].after))
		SX_TRY(load(cursor, sx_column_find_block(column, time)));
	unpack_until(cursor, time);
	return NULL;
}

struct sx_error *sx_history_at(const struct sx_history *history, int32_t attribute, int64_t time,
			       struct sx_interval *out)
{
	struct sx_history_cursor cursor = { history, attribute };

	SX_TRY(sx_history_seek(&cursor, time));
	*out = cursor.is_done || time < history->begin ?
		       (struct sx_interval){ time, time, .count = 1 } :
		       cursor.interval;
	return NULL;
}

/* One less than the duration, so that it cannot overflow. */
static uint64_t span_of(const struct sx_interval *interval)
{
	return (uint64_t)interval->end - interval->start;
}

/* The short intervals that start in one cell. */
struct cell {
	int64_t last; /* its last nanosecond */
	uint64_t resolution;
	struct sx_interval joined;
	uint64_t longest; /* the duration of the interval whose value @joined has */
};

static bool cell_takes(const struct cell *cell, const struct sx_history_cursor *cursor)
{
	return !cursor->is_done && cursor->interval.start <= cell->last &&
	       span_of(&cursor->interval) < cell->resolution - 1;
}

static void weigh(struct cell *cell, const struct sx_interval *interval)
{
	if (interval->value.type && span_of(interval) >= cell->longest) {
		cell->longest = span_of(interval) + 1;
		cell->joined.value = interval->value;
	}
}

/*
 * The cursor is on the last interval of a block. Of the blocks after it that end inside the cell,
 * unpack only the one with the longest interval, and leave the cursor at the end of them all.
 */
static struct sx_error *join_blocks(struct cell *cell, struct sx_history_cursor *cursor)
{
	const struct sx_column *column = column_of(cursor);
	const struct sx_block *blocks = column->blocks;
	uint32_t first = cursor->block + 1, best = first;

	if (first >= column->block_count || blocks[first].after > cell->last)
		return NULL;

	uint32_t stop = sx_column_find_block(column, cell->last);

	for (uint32_t i = first; i < stop; i++)
		if (blocks[i].longest > blocks[best].longest)
			best = i;
	if (blocks[best].longest > cell->longest) {
		SX_TRY(load(cursor, best));
		while (cell->longest < blocks[best].longest) {
			unpack_until(cursor, INT64_MIN);
			weigh(cell, &cursor->interval);
		}
	}
	cell->joined.count += blocks[stop - 1].total - blocks[first - 1].total;
	cell->joined.end = blocks[stop - 1].after - 1;
	return load(cursor, stop);
}

/* Join intervals from the cursor's on, and leave it on the first one that is not joined. */
static struct sx_error *join(struct cell *cell, struct sx_history_cursor *cursor)
{
	cell->joined = (struct sx_interval){ .start = cursor->interval.start };
	while (cell_takes(cell, cursor)) {
		weigh(cell, &cursor->interval);
		cell->joined.end = cursor->interval.end;
		cell->joined.count++;
		if (cursor->number == cursor->total)
			SX_TRY(join_blocks(cell, cursor));
		SX_TRY(sx_history_next(cursor));
	}
	return NULL;
}

/* The last nanosecond of the cell that holds @time, but no later than @end. */
static int64_t cell_end(int64_t begin, int64_t end, uint64_t resolution, int64_t time)
{
	time = SX_MAX(time, begin);

	uint64_t left = resolution - 1 - ((uint64_t)time - begin) % resolution;

	return left < (uint64_t)end - time ? sx_wrap_add(time, left) : end;
}

struct sx_error *sx_history_query(const struct sx_history *history, int32_t attribute,
				  int64_t begin, int64_t end, int64_t resolution,
				  struct sx_error *(*visit)(const struct sx_interval *interval,
							    void *context),
				  void *context)
{
	struct sx_history_cursor cursor = { history, attribute };

	SX_TRY(sx_history_seek(&cursor, begin));
	while (!cursor.is_done && cursor.interval.start <= end && begin <= end) {
		if (resolution > 1 && span_of(&cursor.interval) < (uint64_t)resolution - 1) {
			struct cell cell = {
				cell_end(begin, end, resolution, cursor.interval.start), resolution
			};

			SX_TRY(join(&cell, &cursor));
			SX_TRY(visit(&cell.joined, context));
		} else {
			SX_TRY(visit(&cursor.interval, context));
			SX_TRY(sx_history_next(&cursor));
		}
	}
	return NULL;
}
