/* The reader of trace-cmd's trace.dat, versions 6 and 7. */
#include "read/ftrace/dat.h"

#include "read/ftrace/calls.h"
#include "read/ftrace/text.h"

static bool dat_probe(const struct sx_input *input)
{
	static const char magic[] = "\x17\x08\x44tracing";

	return input->file && input->file->size >= strlen(magic) &&
	       !memcmp(input->file->data, magic, strlen(magic));
}

static struct sx_span get_instance(const struct sx_event *event, const struct sx_field *field)
{
	return sx_span_of((const char *)event->aux);
}

static void add_instance(struct sx_class *cls)
{
	struct sx_field *field = cls->fields;

	while (field->scope != SX_SCOPE_CONTEXT)
		field++;
	field->name = "instance";
	field->type = SX_TYPE_STRING;
	field->access = (struct sx_access){ SX_LOAD_GET_SPAN, .get_span = get_instance };
}

static struct sx_error *add_classes(struct sx_dat *dat)
{
	const struct sx_tracepoints *tracepoints = dat->source->tracepoints;
	bool has_instances = false;

	sx_vec_each(ring, &dat->rings)
		has_instances |=
			strcmp(ring->instance ?: "", dat->rings.items->instance ?: "") != 0;
	for (size_t i = 0; i < sx_tracepoints_count(tracepoints); i++) {
		struct sx_format *format = sx_tracepoints_get(tracepoints, i);
		uint32_t id = sx_format_id(format), min_size;
		struct sx_class *cls;

		if (id > UINT16_MAX || sx_tracepoints_find(tracepoints, id) != format)
			continue;
		SX_TRY(sx_format_add_class(format, has_instances, &cls, &min_size));
		if (has_instances)
			add_instance(cls);
		SX_TRY(sx_calls_adopt(cls, &min_size));
		SX_NEED(sx_vec_extend(&dat->classes, id + 1));
		dat->classes.items[id] =
			(struct sx_dat_class){ cls, SX_MAX(min_size, SX_DAT_COMMON_SIZE) };
	}
	return NULL;
}

static uint64_t ring_key(const char *instance, int32_t cpu)
{
	return (sx_hash(instance ?: "", strlen(instance ?: "")) >> 2) + (uint32_t)cpu;
}

/* A page has no room for its count at times, and no page tells of events refused by a full buffer.
 */
static struct sx_error *add_streams(struct sx_dat *dat)
{
	SX_AUTO(sx_map_fini) struct sx_map lost = {};
	struct sx_source *source = dat->source;

	sx_vec_each(stats, &dat->stats)
		*SX_NEED(sx_map_insert(&lost, ring_key(stats->instance, stats->cpu))) = stats->lost;
	source->cpu_count = source->cpu_count > SX_MAX_CPUS ? 0 : source->cpu_count;
	sx_vec_each(ring, &dat->rings) {
		const uint64_t *count = sx_map_find(&lost, ring_key(ring->instance, ring->cpu));

		SX_TRY(sx_source_add_stream(source, ring->instance, ring->cpu, ring->size));
		source->streams.items[source->streams.count - 1].lost_events = count ? *count : 0;
		source->cpu_count = SX_MAX(source->cpu_count, (unsigned)ring->cpu + 1);
	}
	return NULL;
}

static void check_clock(const struct sx_dat *dat)
{
	static const char *const counters[] = { "counter", "uptime", "x86-tsc", "ppc-tb" };
	const char *name = dat->source->clock.name;

	for (size_t i = 0; i < SX_COUNT(counters) && !dat->time.tsc_multiplier; i++)
		if (!strcmp(name, counters[i]))
			sx_source_note(
				dat->source, SX_NOTE_REMARK,
				"the %s clock has no known rate, so each tick shows as a nanosecond",
				name);
}

static void dat_close(struct sx_source *source)
{
	struct sx_dat *dat = SX_MOVE(source->state);

	if (!dat)
		return;
	sx_vec_each(ring, &dat->rings)
		sx_vec_fini(&ring->chunks);
	sx_vec_fini(&dat->rings);
	sx_vec_fini(&dat->stats);
	sx_vec_fini(&dat->classes);
	sx_dat_time_fini(&dat->time);
	sx_file_close(&dat->latency);
}

/* A latency tracer's file holds the kernel's text, so the reader of text takes over. */
static struct sx_error *open_latency(struct sx_dat *dat, const struct sx_input *input)
{
	struct sx_source *source = dat->source;
	struct sx_file text = dat->latency;

	dat->latency = (struct sx_file){};
	dat_close(source);
	for (struct sx_resolver *kallsyms; (kallsyms = source->resolvers);
	     kallsyms->close(kallsyms))
		source->resolvers = kallsyms->next;
	sx_tracepoints_close(SX_MOVE(source->tracepoints));
	sx_file_close(&source->file);
	source->file = text;
	source->reader = &sx_trace_text_reader;
	return source->reader->open(source, input);
}

static struct sx_error *dat_open(struct sx_source *source, const struct sx_input *input)
{
	struct sx_dat *dat = SX_NEED(sx_arena_new(&source->arena, struct sx_dat, 1));

	dat->source = source;
	source->state = dat;
	source->tracer = SX_TRACER_FTRACE;
	source->domain = "kernel";
	source->clock.name = "local";
	SX_TRY(sx_tracepoints_open(source, input->options));
	SX_TRY(sx_dat_read_layout(dat));
	if (dat->latency.data)
		return open_latency(dat, input);
	check_clock(dat);
	return add_classes(dat) ?: add_streams(dat);
}

const struct sx_reader sx_trace_dat_reader = {
	.name = "trace.dat",
	.probe = dat_probe,
	.open = dat_open,
	.seek = sx_dat_seek,
	.fill = sx_dat_fill,
	.stop = sx_dat_stop,
	.close = dat_close,
};
