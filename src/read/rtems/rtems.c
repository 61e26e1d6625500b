/* The readers of RTEMS event records. */
#include "read/rtems/walk.h"

static bool stream_probe(const struct sx_input *input)
{
	if (!input->file)
		return sx_starts_with(input->path, "tcp://");

	struct sx_span bytes = { input->file->data, input->file->size };

	return sx_rtems_is_stream(bytes) || sx_rtems_is_packed(bytes);
}

static bool log_probe(const struct sx_input *input)
{
	return input->file && sx_rtems_is_log(input->file);
}

static struct sx_error *add_classes(struct sx_rtems *rtems)
{
	for (int number = 0; number < SX_RTEMS_EVENTS; number++) {
		struct sx_class *cls;

		if (!rtems->counts[number])
			continue;
		SX_TRY(sx_source_add_class(rtems->source, SX_NEED(sx_rtems_name(rtems, number)), 1,
					   &cls));
		cls->fields->name = "data";
		cls->fields->type = sx_type_int(
			8 * rtems->word_size, false,
			rtems->traits[number] & SX_RTEMS_CODE ? SX_SHOW_SYMBOL : SX_SHOW_HEX);
		cls->fields->access = sx_access_int(4, rtems->word_size, false, rtems->swap);
		cls->count = rtems->counts[number];
		rtems->classes[number] = cls;
		rtems->has_ends |= rtems->traits[number] & SX_RTEMS_END;
		rtems->is_dump |= rtems->traits[number] & SX_RTEMS_FATAL;
	}
	return NULL;
}

static struct sx_error *rtems_open(struct sx_source *source, const struct sx_input *input)
{
	struct sx_rtems *rtems = SX_NEED(sx_arena_new(&source->arena, struct sx_rtems, 1));
	bool was_stopped = false;

	rtems->source = source;
	source->state = rtems;
	source->tracer = SX_TRACER_RTEMS;
	source->domain = "kernel";
	source->clock = (struct sx_clock){ "uptime" };
	source->has_task_records = source->is_counted = true;
	if (!input->file) {
		SX_TRY(sx_rtems_capture(source, input->options->duration_ns, &was_stopped));
	} else if (!sx_rtems_is_stream((struct sx_span){ source->file.data, source->file.size })) {
		rtems->is_dump = true;
		SX_TRY(sx_rtems_unwrap(source));
	}
	SX_TRY(sx_rtems_read_header(rtems));
	SX_TRY(sx_rtems_find_chunks(rtems, was_stopped));
	SX_TRY(add_classes(rtems));
	rtems->cpus = SX_NEED(sx_arena_new(&source->arena, struct sx_rtems_cpu, source->cpu_count));
	for (unsigned cpu = 0; cpu < source->cpu_count; cpu++)
		SX_TRY(sx_source_add_stream(source, NULL, cpu, 0));
	sx_rtems_prepare_walks(rtems);
	SX_TRY(sx_rtems_survey(rtems));
	return sx_rtems_add_view(rtems, input->options->debuginfo.count);
}

static void rtems_close(struct sx_source *source)
{
	struct sx_rtems *rtems = source->state;

	if (!rtems)
		return;
	for (unsigned cpu = 0; rtems->cpus && cpu < source->cpu_count; cpu++)
		sx_vec_fini(&rtems->cpus[cpu].checkpoints);
	sx_vec_fini(&rtems->listed);
	sx_file_close(&rtems->chunks);
}

#define READER                                                                             \
	.name = "rtems", .open = rtems_open, .seek = sx_rtems_seek, .fill = sx_rtems_fill, \
	.stop = sx_rtems_stop, .close = rtems_close

const struct sx_reader sx_rtems_reader = { READER, .probe = stream_probe };
const struct sx_reader sx_rtems_log_reader = { READER, .probe = log_probe, .is_text = true };
