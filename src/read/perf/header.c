/* The header of a perf.data file, and the records that stand for it in a pipe. */
#include <inttypes.h>

#include "read/perf/sample.h"

enum { PIPE_HEADER_SIZE = 16, OLD_HEADER_SIZE = 72, HEADER_SIZE = 104, SECTION_SIZE = 16 };
enum { MIN_ATTR_SIZE = 64, FEATURE_COUNT = 256, TRACING_DATA = 1, HOSTNAME = 3, UPDATE_NAME = 2 };

bool sx_perf_has_magic(const struct sx_file *file)
{
	return file->size >= 8 &&
	       (!memcmp(file->data, "PERFILE2", 8) || !memcmp(file->data, "2ELIFREP", 8) ||
		!memcmp(file->data, "PERFFILE", 8));
}

/* Read an offset and a size at @c, and give a cursor over that part of the file. */
static struct sx_cursor take_section(struct sx_cursor *c, const struct sx_file *file)
{
	struct sx_cursor whole = { file->data, file->size, .swap = c->swap, c->overrun };

	sx_cursor_seek(&whole, sx_cursor_u64(c));
	return sx_cursor_sub(&whole, sx_cursor_u64(c));
}

static struct sx_error *read_attrs(struct perf *perf, const struct sx_file *file,
				   struct sx_cursor *header)
{
	uint64_t size = sx_cursor_u64(header), id_bytes = 0;
	struct sx_cursor attrs = take_section(header, file);

	if (size < MIN_ATTR_SIZE + SECTION_SIZE || size > UINT16_MAX)
		return sx_error_new(SX_ERR_FORMAT,
				    "at byte 16, %" PRIu64
				    " cannot be the size of an event's attributes",
				    size);
	if (attrs.overrun)
		return sx_error_new(
			SX_ERR_TRUNCATED,
			"the events that byte 24 points to lie past the end of the file, at byte %zu",
			file->size);
	while (sx_cursor_left(&attrs) >= size) {
		struct sx_cursor attr = sx_cursor_sub(&attrs, size - SECTION_SIZE);
		struct sx_cursor ids = take_section(&attrs, file);

		id_bytes += ids.size;
		if (ids.overrun || id_bytes > file->size)
			return sx_error_new(SX_ERR_FORMAT,
					    "the ids of the event at byte %td lie outside the file",
					    attr.data - file->data);
		SX_TRY(sx_perf_add_event(perf, attr, ids));
	}
	return NULL;
}

/* Before feature sections, a table or a record gave the names, by config. */
static struct sx_error *take_old_name(struct perf *perf, struct sx_cursor c)
{
	uint64_t config = sx_cursor_u64(&c);
	const char *name = sx_cursor_string(&c);

	sx_vec_each(event, &perf->events)
		if (*name && !event->name && event->type == PERF_TYPE_TRACEPOINT &&
		    event->config == config)
			event->name = SX_NEED(sx_arena_strdup(&perf->source->arena, name));
	return NULL;
}

/* The bitmap is of longs, whose size shows only in where the bit that perf always sets is. */
static bool has_feature(const uint8_t *bitmap, bool swap, unsigned feature)
{
	if (sx_load64(bitmap, swap) >> HOSTNAME & 1)
		return sx_load64(bitmap + feature / 64 * 8, swap) >> feature % 64 & 1;
	return sx_load32(bitmap + feature / 32 * 4, swap) >> feature % 32 & 1;
}

static struct sx_error *read_features(struct perf *perf, const struct sx_file *file, size_t at)
{
	struct sx_cursor table = { file->data, file->size, at, perf->swap };
	unsigned missing = 0;

	for (unsigned feature = 0; feature < FEATURE_COUNT; feature++) {
		if (!has_feature(file->data + OLD_HEADER_SIZE, perf->swap, feature))
			continue;

		struct sx_cursor section = take_section(&table, file);

		if (section.overrun || table.overrun)
			missing++;
		else
			SX_TRY(sx_perf_take_feature(perf, feature, section));
	}
	if (missing)
		sx_source_note(
			perf->source, SX_NOTE_DAMAGE,
			"%u of the sections that describe the recording, listed at byte %zu, lie past the end of the file, at byte %zu",
			missing, at, file->size);
	return NULL;
}

static struct sx_error *read_file_header(struct perf *perf, const struct sx_file *file,
					 struct sx_cursor c, struct perf_segment *data)
{
	SX_TRY(read_attrs(perf, file, &c));

	uint64_t begin = sx_cursor_u64(&c), size = sx_cursor_u64(&c);

	if (begin < c.size || begin > file->size)
		return sx_error_new(SX_ERR_TRUNCATED,
				    "byte 40 says that the records start at byte %" PRIu64
				    ", but the file has %zu bytes",
				    begin, file->size);
	data->begin = begin;
	if (size && size <= file->size - begin) {
		data->end = begin + size;
		return c.size >= HEADER_SIZE ? read_features(perf, file, data->end) : NULL;
	}
	if (!size)
		sx_source_note(
			perf->source, SX_NOTE_DAMAGE,
			"the size of the data, at byte 48, is 0: perf was killed before it finished the file");
	else
		sx_source_note(perf->source, SX_NOTE_DAMAGE,
			       "the records should end at byte %" PRIu64
			       ", but the file is cut at byte %zu",
			       begin + size, file->size);
	return NULL;
}

static struct sx_error *take_attr_record(struct perf *perf, struct sx_cursor c)
{
	struct sx_cursor start = c;

	sx_cursor_u32(&start);

	uint32_t size = sx_cursor_u32(&start) ?: MIN_ATTR_SIZE;
	struct sx_cursor attr = sx_cursor_sub(&c, size);

	return c.overrun ? NULL : sx_perf_add_event(perf, attr, c);
}

static struct sx_error *take_event_update(struct perf *perf, struct sx_cursor c)
{
	uint64_t kind = sx_cursor_u64(&c);
	struct perf_event *event = sx_perf_event_by_id(perf, sx_cursor_u64(&c));
	const char *name = sx_cursor_string(&c);

	if (kind == UPDATE_NAME && event && *name)
		event->name = SX_NEED(sx_arena_strdup(&perf->source->arena, name));
	return NULL;
}

static struct sx_error *take_simpleperf_ids(struct perf *perf, struct sx_cursor c)
{
	sx_cursor_u64(&c);
	while (sx_cursor_left(&c) >= 16) {
		uint64_t event = sx_cursor_u64(&c);

		SX_TRY(sx_perf_add_id(perf, sx_cursor_u64(&c), SX_MIN(event, UINT32_MAX)));
	}
	return NULL;
}

static struct sx_error *take_record(struct perf *perf, struct sx_cursor c);

static struct sx_error *take_joined(struct perf *perf)
{
	const uint8_t *record = (const uint8_t *)perf->split.data;
	size_t size = perf->split.size;

	SX_NEED(!perf->split.failed);
	perf->split.size = 0;
	if (size < PERF_HEADER_SIZE || perf_type(record, perf->swap) != SIMPLEPERF_TRACING_DATA)
		return NULL;
	record = SX_NEED(sx_arena_copy(&perf->source->arena, record, size));
	return take_record(perf, (struct sx_cursor){ record, size, PERF_HEADER_SIZE, perf->swap });
}

static struct sx_error *take_record(struct perf *perf, struct sx_cursor c)
{
	uint32_t type = perf_type(c.data, c.swap), size;

	switch (type) {
	case PERF_ATTR:
		return take_attr_record(perf, c);
	case PERF_EVENT_TYPE:
		return take_old_name(perf, c);
	case PERF_EVENT_UPDATE:
		return take_event_update(perf, c);
	case PERF_FEATURE:
		type = sx_cursor_u64(&c);
		return sx_perf_take_feature(perf, type, sx_cursor_sub(&c, sx_cursor_left(&c)));
	case PERF_TRACING_DATA:
	case SIMPLEPERF_TRACING_DATA:
		/* perf puts the data after the record, and simpleperf inside it. */
		size = sx_cursor_u32(&c);
		if (type == PERF_TRACING_DATA && perf_size(c.data, c.swap) == 16)
			sx_cursor_u32(&c);
		return sx_perf_take_feature(perf, TRACING_DATA, sx_cursor_sub(&c, size));
	case SIMPLEPERF_EVENT_ID:
		return take_simpleperf_ids(perf, c);
	case SIMPLEPERF_SPLIT:
		sx_buf_span(&perf->split, sx_cursor_span(&c, sx_cursor_left(&c)));
		return NULL;
	case SIMPLEPERF_SPLIT_END:
		return take_joined(perf);
	default:
		return NULL;
	}
}

/* Take in what comes before the first sample. Damage is left for the index to report. */
static struct sx_error *read_opening_records(struct perf *perf, const struct perf_segment *data)
{
	for (size_t at = data->begin, mark = at; data->end - at >= PERF_HEADER_SIZE;) {
		const uint8_t *record = data->file.data + at;
		uint32_t type = perf_type(record, perf->swap);
		uint64_t size = sx_perf_extent(perf, record, data->end - at);

		if (!size || size > data->end - at || type == PERF_SAMPLE ||
		    type == PERF_FINISHED_ROUND || type == PERF_COMPRESSED ||
		    type == PERF_COMPRESSED2)
			break;
		SX_TRY(take_record(
			perf, (struct sx_cursor){ record, size, PERF_HEADER_SIZE, perf->swap }));
		at += size;
		sx_file_release(&data->file, &mark, at);
	}
	return NULL;
}

struct sx_error *sx_perf_read_header(struct perf *perf, const struct sx_file *file)
{
	struct perf_segment *data = SX_NEED(sx_vec_add(&perf->segments));
	struct sx_cursor c = sx_file_cursor(file);

	*data = (struct perf_segment){ *file, PIPE_HEADER_SIZE, file->size, .is_borrowed = true };
	sx_cursor_take(&c, 8);

	uint64_t size = sx_cursor_u64(&c);

	/* The oldest magic reads the same in both byte orders, but the size does not. */
	perf->swap = c.swap = size > UINT32_MAX;
	size = c.swap ? __builtin_bswap64(size) : size;
	sx_tracepoints_set_byte_order(perf->source->tracepoints, perf->swap != SX_HOST_BIG_ENDIAN);
	if (!c.overrun && size != PIPE_HEADER_SIZE && (size < OLD_HEADER_SIZE || size > UINT16_MAX))
		return sx_error_new(SX_ERR_FORMAT,
				    "at byte 8, %" PRIu64 " cannot be the size of perf's header",
				    size);
	if (c.overrun || size > file->size)
		return sx_error_new(SX_ERR_TRUNCATED,
				    "the file ends inside perf's header, at byte %zu", file->size);
	c.size = size;
	if (size != PIPE_HEADER_SIZE)
		SX_TRY(read_file_header(perf, file, c, data));
	SX_TRY(read_opening_records(perf, data));
	if (!perf->events.count)
		return sx_error_new(
			SX_ERR_TRUNCATED,
			"no event is described in the header or after it, at byte %" PRIu64, size);
	return NULL;
}
