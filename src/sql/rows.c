#include "sql/rows.h"

#include "base/map.h"

/* A text or a blob is its id in a pool. */
struct __attribute__((packed)) packed {
	uint8_t kind;
	int64_t bits;
};

struct __attribute__((packed)) row {
	int64_t time;
	struct packed cells[];
};

struct group {
	const struct packed *key;
	size_t count;
	SX_VEC(uint8_t) bytes;
};

struct part {
	struct sx_pool strings, keys; /* a key's id is the place of its group */
	SX_VEC(struct group) groups;
	struct sx_buf scratch;
} __attribute__((aligned(128)));

struct place {
	enum { NOWHERE, IN_TIME, IN_KEY, IN_ROW } where;
	uint32_t index;
};

struct sx_sql_rows {
	struct part all;
	struct sx_sql_keys keys;
	struct place *places; /* for each column of the table */
	SX_VEC(uint16_t) stored; /* the column of each cell of a row */
	size_t width; /* of a row; 0 if the keys say it all */
};

struct sx_sql_gather {
	const struct sx_sql_table *table;
	const struct sx_sql_bounds *bounds;
	struct sx_sql_rows *rows;
	struct part *parts;
	size_t part_count;
};

static void part_fini(struct part *part)
{
	sx_vec_each(group, &part->groups)
		sx_vec_fini(&group->bytes);
	sx_vec_fini(&part->groups);
	sx_pool_fini(&part->strings);
	sx_pool_fini(&part->keys);
	sx_buf_fini(&part->scratch);
}

static void gather_fini(struct sx_sql_gather *gather)
{
	for (size_t i = 0; i < gather->part_count; i++)
		part_fini(&gather->parts[i]);
	free(gather->parts);
	sx_sql_rows_close(gather->rows);
}

void sx_sql_rows_close(struct sx_sql_rows *rows)
{
	if (!rows)
		return;
	part_fini(&rows->all);
	sx_vec_fini(&rows->stored);
	free(rows->places);
	free(rows);
}

/* Parts lie on cache lines of their own, since each is written by another thread. */
static void *zero_aligned(size_t count, size_t size)
{
	void *memory = aligned_alloc(_Alignof(struct part), count * size);

	return memory ? memset(memory, 0, count * size) : NULL;
}

static struct sx_span key_bytes(const struct sx_sql_rows *rows, const struct packed *key)
{
	return (struct sx_span){ (const uint8_t *)key, rows->keys.count * sizeof(*key) };
}

static struct row *row_at(const struct sx_sql_rows *rows, const struct group *group, size_t index)
{
	return (struct row *)(group->bytes.items + index * rows->width);
}

/* NULL: out of memory. */
static struct group *add_group(const struct sx_sql_rows *rows, struct part *part,
			       const struct packed *key)
{
	if (!rows->keys.count && part->groups.count)
		return part->groups.items;

	int32_t id = sx_pool_add(&part->keys, key_bytes(rows, key));

	if (id < 0 || ((size_t)id == part->groups.count &&
		       !sx_vec_push(&part->groups,
				    (struct group){ (const void *)sx_pool_text(&part->keys, id) })))
		return NULL;
	return &part->groups.items[id];
}

static bool pack(const struct sx_sql_table *table, struct part *part, const void *row,
		 size_t column, struct packed *out)
{
	part->scratch.size = 0;

	struct sx_sql_cell cell = table->source->read(table, row, column, &part->scratch);

	*out = (struct packed){ cell.kind, cell.kind ? cell.integer : 0 };
	return cell.kind < SX_SQL_TEXT ||
	       ((out->bits = sx_pool_add(&part->strings, cell.bytes)) >= 0 &&
		!part->scratch.failed);
}

struct sx_error *sx_sql_gather_split(struct sx_sql_gather *gather, size_t parts)
{
	gather->parts = SX_NEED(zero_aligned(parts + 1, sizeof(struct part)));
	gather->part_count = parts;
	return NULL;
}

struct sx_error *sx_sql_gather_add(struct sx_sql_gather *gather, size_t index, int64_t time,
				   const void *row)
{
	const struct sx_sql_rows *rows = gather->rows;
	struct part *part = &gather->parts[index];
	struct packed key[SX_SQL_MAX_KEYS];

	if (time < gather->bounds->begin || time > gather->bounds->end)
		return NULL;
	for (size_t i = 0; i < rows->keys.count; i++)
		SX_NEED(pack(gather->table, part, row, rows->keys.columns[i], &key[i]));

	struct group *group = SX_NEED(add_group(rows, part, key));

	if (rows->width) {
		SX_NEED(sx_vec_reserve(&group->bytes, rows->width));

		struct row *stored = row_at(rows, group, group->count);

		stored->time = time;
		for (size_t i = 0; i < rows->stored.count; i++)
			SX_NEED(pack(gather->table, part, row, rows->stored.items[i],
				     &stored->cells[i]));
		group->bytes.count += rows->width;
	}
	group->count++;
	return NULL;
}

static struct sx_error *gather_in_turn(struct sx_sql_table *table, struct sx_sql_gather *gather)
{
	const struct sx_sql_source *source = table->source;
	size_t clock = 0;
	const void *row = NULL;
	void *scan = NULL;

	while (clock < table->columns.count && table->columns.items[clock].role != SX_SQL_TIME)
		clock++;
	SX_TRY(sx_sql_gather_split(gather, 1));

	struct sx_error *error = source->open(table, gather->bounds, &scan);

	while (!error && !(error = source->next(scan, &row)) && row)
		error = sx_sql_gather_add(gather, 0,
					  clock < table->columns.count ?
						  source->read(table, row, clock, NULL).integer :
						  0,
					  row);
	if (scan)
		source->close(scan);
	return error;
}

static void renumber(struct packed *cells, size_t count, const int32_t *ids)
{
	for (size_t i = 0; i < count; i++)
		if (cells[i].kind >= SX_SQL_TEXT)
			cells[i].bits = ids[cells[i].bits];
}

static struct sx_error *absorb(struct sx_sql_rows *rows, struct part *part)
{
	SX_AUTO(sx_freep) int32_t *ids = SX_NEED(calloc(part->strings.strings.count + 1, 4));
	struct packed key[SX_SQL_MAX_KEYS];

	for (size_t i = 0; i < part->strings.strings.count; i++)
		SX_NEED((ids[i] = sx_pool_add(&rows->all.strings,
					      part->strings.strings.items[i])) >= 0);
	sx_vec_each(from, &part->groups) {
		memcpy(key, from->key, key_bytes(rows, key).size);
		renumber(key, rows->keys.count, ids);
		for (size_t i = 0; part->strings.strings.count && rows->width && i < from->count;
		     i++)
			renumber(row_at(rows, from, i)->cells, rows->stored.count, ids);

		struct group *to = SX_NEED(add_group(rows, &rows->all, key));

		if (!to->count) {
			to->bytes = from->bytes;
			from->bytes.items = NULL;
		} else if (rows->width) {
			SX_NEED(sx_vec_reserve(&to->bytes, from->bytes.count));
			memcpy(row_at(rows, to, to->count), from->bytes.items, from->bytes.count);
			to->bytes.count += from->bytes.count;
		}
		to->count += from->count;
		sx_vec_fini(&from->bytes);
	}
	part_fini(part);
	*part = (struct part){};
	return NULL;
}

static int64_t time_at(const uint8_t *row)
{
	return ((const struct row *)row)->time;
}

static const uint8_t *end_of_rise(const uint8_t *at, const uint8_t *end, size_t width)
{
	while (at < end && (at += width) < end && time_at(at) >= time_at(at - width))
		;
	return at;
}

/* Merge each two rising stretches into one, and return how many are left. */
static size_t merge_pairs(const uint8_t *from, size_t size, size_t width, uint8_t *to)
{
	size_t left = 0;

	for (const uint8_t *end = from + size; from < end; left++) {
		const uint8_t *a = from, *middle = end_of_rise(a, end, width), *b = middle;

		from = end_of_rise(b, end, width);
		while (a < middle && b < from) {
			const uint8_t **next = time_at(b) < time_at(a) ? &b : &a;

			to = mempcpy(to, *next, width);
			*next += width;
		}
		to = mempcpy(mempcpy(to, a, middle - a), b, from - b);
	}
	return left;
}

/* A group is a few stretches in time order, one from each part. Ties keep the order of parts. */
static struct sx_error *order_by_time(struct group *group, size_t width)
{
	size_t size = group->bytes.count;
	uint8_t *end = group->bytes.items + size;

	if (end_of_rise(group->bytes.items, end, width) == end)
		return NULL;

	SX_AUTO(sx_freep) uint8_t *spare = SX_NEED(malloc(size));

	for (size_t left = 2; left > 1;) {
		uint8_t *from = group->bytes.items;

		left = merge_pairs(from, size, width, spare);
		group->bytes.items = spare;
		spare = from;
	}
	group->bytes.capacity = size;
	return NULL;
}

static struct sx_error *lay_out(struct sx_sql_rows *rows, const struct sx_sql_table *table,
				uint64_t used)
{
	bool has_time = false;

	rows->places = SX_NEED(calloc(table->columns.count, sizeof(*rows->places)));
	for (size_t i = 0; i < rows->keys.count; i++)
		rows->places[rows->keys.columns[i]] = (struct place){ IN_KEY, i };
	for (size_t i = 0; i < table->columns.count; i++) {
		bool is_time = table->columns.items[i].role == SX_SQL_TIME;

		if (!sx_sql_is_used(used, i))
			continue;
		has_time |= is_time;
		if (rows->places[i].where)
			continue;
		rows->places[i] = (struct place){ is_time ? IN_TIME : IN_ROW, rows->stored.count };
		SX_NEED(is_time || sx_vec_push(&rows->stored, i));
	}
	if (has_time || rows->stored.count)
		rows->width = sizeof(struct row) + rows->stored.count * sizeof(struct packed);
	return NULL;
}

struct sx_error *sx_sql_rows_open(struct sx_sql_table *table, const struct sx_sql_bounds *bounds,
				  const struct sx_sql_keys *keys, struct sx_sql_rows **out)
{
	SX_AUTO(gather_fini) struct sx_sql_gather gather = { table, bounds };
	struct sx_sql_rows *rows = gather.rows = SX_NEED(zero_aligned(1, sizeof(*rows)));

	rows->keys = *keys;
	SX_TRY(lay_out(rows, table, bounds->used));
	if (!bounds->is_empty)
		SX_TRY(table->source->gather ? table->source->gather(table, bounds, &gather) :
					       gather_in_turn(table, &gather));
	for (size_t i = 0; i < gather.part_count; i++)
		SX_TRY(absorb(rows, &gather.parts[i]));
	sx_vec_each(group, &rows->all.groups)
		if (rows->width)
			SX_TRY(order_by_time(group, rows->width));
	*out = SX_MOVE(gather.rows);
	return NULL;
}

static struct sx_sql_cell unpack(const struct sx_sql_rows *rows, struct packed cell)
{
	if (cell.kind >= SX_SQL_TEXT)
		return (struct sx_sql_cell){ cell.kind,
					     .bytes = rows->all.strings.strings.items[cell.bits] };
	return (struct sx_sql_cell){ cell.kind, .integer = cell.bits };
}

static int compare_cells(struct sx_sql_cell a, struct sx_sql_cell b)
{
	if (a.kind != b.kind || a.kind < SX_SQL_TEXT)
		return SX_CMP(a.kind, b.kind) ?: SX_CMP(a.integer, b.integer);
	return memcmp(a.bytes.data, b.bytes.data, SX_MIN(a.bytes.size, b.bytes.size)) ?:
		       SX_CMP(a.bytes.size, b.bytes.size);
}

static int by_key(const void *left, const void *right, void *context)
{
	const struct group *a = left, *b = right;
	const struct sx_sql_rows *rows = context;

	for (size_t i = 0; i < rows->keys.count; i++) {
		int order = compare_cells(unpack(rows, a->key[i]), unpack(rows, b->key[i]));

		if (order)
			return (order < 0) == rows->keys.is_falling[i] ? 1 : -1;
	}
	return 0;
}

void sx_sql_rows_sort(struct sx_sql_rows *rows)
{
	if (rows->all.groups.count)
		qsort_r(rows->all.groups.items, rows->all.groups.count, sizeof(struct group),
			by_key, rows);
}

struct sx_sql_run sx_sql_rows_group(const struct sx_sql_rows *rows, size_t group)
{
	return (struct sx_sql_run){
		group, 0, group < rows->all.groups.count ? rows->all.groups.items[group].count : 0
	};
}

/* The number of the group's rows whose time is below @time, or with @or_equal not above it. */
static size_t count_before(const struct sx_sql_rows *rows, const struct group *group, int64_t time,
			   bool or_equal)
{
	size_t low = 0;

	for (size_t high = group->count; low < high;) {
		size_t middle = low + (high - low) / 2;
		int64_t there = row_at(rows, group, middle)->time;

		if (there < time || (or_equal && there == time))
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

struct sx_sql_run sx_sql_rows_find(const struct sx_sql_rows *rows, const struct sx_sql_cell *keys,
				   int64_t begin, int64_t end)
{
	struct packed key[SX_SQL_MAX_KEYS] = {};

	for (size_t i = 0; i < rows->keys.count; i++)
		key[i] = (struct packed){ keys[i].kind,
					  keys[i].kind >= SX_SQL_TEXT ?
						  sx_pool_find(&rows->all.strings, keys[i].bytes) :
						  keys[i].integer };

	struct sx_sql_run run =
		sx_sql_rows_group(rows, sx_pool_find(&rows->all.keys, key_bytes(rows, key)));

	if (run.end && rows->width) {
		const struct group *group = &rows->all.groups.items[run.group];

		run.first = count_before(rows, group, begin, false);
		run.end = SX_MAX(run.first, count_before(rows, group, end, true));
	}
	return run;
}

struct sx_sql_cell sx_sql_rows_read(const struct sx_sql_rows *rows, size_t index, size_t row,
				    size_t column)
{
	const struct group *group = &rows->all.groups.items[index];
	struct place place = rows->places[column];

	switch (place.where) {
	case IN_TIME:
		return sx_sql_integer(row_at(rows, group, row)->time);
	case IN_KEY:
		return unpack(rows, group->key[place.index]);
	case IN_ROW:
		return unpack(rows, row_at(rows, group, row)->cells[place.index]);
	default:
		return (struct sx_sql_cell){};
	}
}
