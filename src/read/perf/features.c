/* Feature sections: what perf says about the machine and its events. */
#include "read/perf/perf.h"

enum {
	TRACING_DATA = 1,
	BUILD_IDS = 2,
	HOSTNAME = 3,
	RELEASE = 4,
	VERSION = 5,
	MACHINE = 6,
	CPU_COUNT = 7,
	EVENT_NAMES = 12,
	FOLDER = 24,
	WALL_CLOCK = 29,
	SIMPLEPERF_INFO = 129,
};

static struct sx_error *take_string(struct perf *perf, struct sx_cursor *c, const char **out)
{
	struct sx_span text = sx_cursor_span(c, sx_cursor_u32(c));

	text.size = strnlen((const char *)text.data, text.size);
	if (text.size)
		*out = SX_NEED(sx_arena_copy(&perf->source->arena, text.data, text.size));
	return NULL;
}

static struct sx_error *take_event_names(struct perf *perf, struct sx_cursor *c)
{
	uint32_t count = sx_cursor_u32(c), attr_size = sx_cursor_u32(c);

	for (size_t i = 0; i < count && !c->overrun; i++) {
		struct perf_event *event = i < perf->events.count ? &perf->events.items[i] : NULL;
		const char *name = NULL;

		sx_cursor_take(c, attr_size);

		uint32_t id_count = sx_cursor_u32(c);

		SX_TRY(take_string(perf, c, &name));

		struct sx_cursor ids = sx_cursor_sub(c, 8ULL * id_count);

		if (id_count)
			event = sx_perf_event_by_id(perf, sx_cursor_u64(&ids)) ?: event;
		if (event && name)
			event->name = name;
	}
	return NULL;
}

/* Keys and values by turns. That of event_type_info has a line "NAME,TYPE,CONFIG" for each event.
 */
static struct sx_error *take_simpleperf_info(struct perf *perf, struct sx_cursor *c)
{
	while (sx_cursor_left(c)) {
		const char *key = sx_cursor_string(c);
		struct sx_span lines = sx_span_of(sx_cursor_string(c)), line;

		for (size_t i = 0; !strcmp(key, "event_type_info") && i < perf->events.count &&
				   sx_next_line(&lines, &line);
		     i++) {
			char *name =
				SX_NEED(sx_arena_copy(&perf->source->arena, line.data, line.size));

			perf->events.items[i].name = strsep(&name, ",");
		}
	}
	return NULL;
}

static struct sx_error *take_build_ids(struct perf *perf, struct sx_cursor *c)
{
	while (sx_cursor_left(c) >= PERF_HEADER_SIZE) {
		struct sx_cursor record = perf_body(c->data + c->at, c->swap);

		if (sx_cursor_take(c, record.size))
			SX_TRY(sx_perf_take_build_id(perf, record));
	}
	return NULL;
}

static struct sx_error *take_tracing_data(struct perf *perf, struct sx_cursor c)
{
	struct sx_tracing_header header;
	struct sx_error *error = sx_tracepoints_read_data(perf->source->tracepoints, &c, &header);

	if (!error)
		perf->source->long_bytes = header.long_bytes;
	if (!error || sx_error_code(error) == SX_ERR_NOMEM)
		return error;
	sx_source_note(perf->source, SX_NOTE_DAMAGE, "the tracepoint formats are damaged: %s",
		       sx_error_message(error));
	sx_error_free(error);
	return NULL;
}

static struct sx_error *take_version(struct perf *perf, struct sx_cursor *c)
{
	struct sx_setting version = { "perf_version" };

	SX_TRY(take_string(perf, c, &version.text));
	return version.text ? sx_source_add_setting(perf->source, version) : NULL;
}

static void take_wall_clock(struct sx_clock *clock, struct sx_cursor *c)
{
	sx_cursor_take(c, 8);

	int64_t wall = sx_cursor_u64(c), ts = sx_cursor_u64(c);

	if (!c->overrun && !clock->has_wall) {
		clock->has_wall = true;
		clock->wall_ns = sx_wrap_sub(wall, ts);
	}
}

struct sx_error *sx_perf_take_feature(struct perf *perf, uint64_t feature, struct sx_cursor c)
{
	struct sx_source *source = perf->source;

	switch (feature) {
	case TRACING_DATA:
		return take_tracing_data(perf, c);
	case BUILD_IDS:
		return take_build_ids(perf, &c);
	case HOSTNAME:
		return take_string(perf, &c, &source->hostname);
	case RELEASE:
		return take_string(perf, &c, &source->kernel_release);
	case VERSION:
		return take_version(perf, &c);
	case MACHINE:
		return take_string(perf, &c, &source->machine);
	case CPU_COUNT:
		source->cpu_count = sx_cursor_u32(&c);
		source->cpu_count = SX_MIN(source->cpu_count, SX_MAX_CPUS);
		return NULL;
	case EVENT_NAMES:
		return take_event_names(perf, &c);
	case FOLDER:
		perf->is_folder = true;
		return NULL;
	case WALL_CLOCK:
		take_wall_clock(&source->clock, &c);
		return NULL;
	case SIMPLEPERF_INFO:
		return take_simpleperf_info(perf, &c);
	default:
		return NULL;
	}
}
