/* Recognizing and opening a recording: one file, or the folder that --threads writes. */
#include <dirent.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

#include "read/perf/perf.h"

static struct sx_error *open_in(const char *folder, const char *name, struct sx_file *out)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s", folder, name);
	return sx_file_open(path, out);
}

static bool probe(const struct sx_input *input)
{
	SX_AUTO(sx_file_close) struct sx_file file = {};
	char path[PATH_MAX];
	struct stat status;

	if (input->file)
		return sx_perf_has_magic(input->file);
	snprintf(path, sizeof(path), "%s/data", input->path);
	if (!stat(path, &status) && S_ISREG(status.st_mode))
		sx_error_free(sx_file_open(path, &file));
	return sx_perf_has_magic(&file);
}

static int is_thread_file(const struct dirent *entry)
{
	const char *name = entry->d_name;

	return sx_starts_with(name, "data.") && name[5] &&
	       !name[5 + strspn(name + 5, "0123456789")];
}

static struct sx_error *add_segment(struct perf *perf, const char *folder, const char *name)
{
	if (perf->segments.count >= SX_MAX_CPUS)
		return sx_error_new(SX_ERR_LIMIT, "it has over %d files", SX_MAX_CPUS);

	struct perf_segment *segment = SX_NEED(sx_vec_add(&perf->segments));

	SX_TRY(open_in(folder, name, &segment->file));
	segment->end = segment->file.size;
	return NULL;
}

/* The files of the other threads lie beside the one with the header. */
static struct sx_error *add_thread_files(struct perf *perf)
{
	SX_AUTO(sx_freep) char *path = SX_NEED(strdup(perf->source->file.path));
	const char *folder = dirname(path);
	struct sx_error *error = NULL;
	struct dirent **entries;
	int count = scandir(folder, &entries, is_thread_file, versionsort);

	if (count < 0)
		return sx_error_errno("cannot list %s", folder);
	for (int i = 0; i < count; i++) {
		if (atoi(entries[i]->d_name + 5) != (i ? atoi(entries[i - 1]->d_name + 5) + 1 : 0))
			sx_source_note(perf->source, SX_NOTE_DAMAGE,
				       "the file before %s is missing", entries[i]->d_name);
		error = error ?: add_segment(perf, folder, entries[i]->d_name);
	}
	while (count)
		free(entries[--count]);
	free(entries);
	return error;
}

static struct sx_error *open_recording(struct sx_source *source, const struct sx_input *input)
{
	struct perf *perf = source->state = SX_NEED(calloc(1, sizeof(*perf)));

	perf->source = source;
	source->tracer = SX_TRACER_PERF;
	source->domain = "kernel";
	source->clock.name = "perf";
	if (!input->file)
		SX_TRY(open_in(input->path, "data", &source->file));
	SX_TRY(sx_tracepoints_open(source, input->options));
	SX_TRY(sx_perf_read_header(perf, &source->file));
	SX_TRY(sx_perf_finish_events(perf));
	perf->is_folder |= !input->file;
	if (perf->is_folder)
		SX_TRY(add_thread_files(perf));
	perf->takes_switches = !sx_perf_has_sched_switch(perf);
	SX_TRY(sx_perf_index(perf));
	if (perf->is_folder && perf->segments.count == 1 && !perf->pieces.count)
		sx_source_note(
			source, SX_NOTE_DAMAGE,
			"the files data.0, data.1 and so on, which hold the samples, are not beside it");
	SX_TRY(sx_perf_add_classes(perf));
	SX_TRY(sx_perf_add_switch_class(perf));
	SX_TRY(sx_perf_decode_devices(perf));
	return sx_perf_finish_tasks(perf);
}

static void sweep(const struct sx_source *source)
{
	const struct perf *perf = source->state;

	sx_vec_each(segment, &perf->segments)
		if (!segment->is_borrowed)
			sx_file_drop(&segment->file, 0, SIZE_MAX);
}

static void close_recording(struct sx_source *source)
{
	struct perf *perf = source->state;

	if (!perf)
		return;
	sx_vec_each(segment, &perf->segments)
		if (!segment->is_borrowed)
			sx_file_close(&segment->file);
	sx_vec_fini(&perf->segments);
	sx_vec_fini(&perf->events);
	sx_map_fini(&perf->ids);
	sx_map_fini(&perf->devices);
	sx_batch_fini(&perf->device_events);
	sx_vec_fini(&perf->pieces);
	sx_vec_fini(&perf->stream_ends);
	sx_vec_fini(&perf->deferred);
	sx_pool_fini(&perf->paths);
	sx_vec_fini(&perf->build_ids);
	sx_buf_fini(&perf->split);
	free(perf);
}

const struct sx_reader sx_perf_reader = {
	.name = "perf",
	.probe = probe,
	.open = open_recording,
	.seek = sx_perf_seek,
	.fill = sx_perf_fill,
	.stop = sx_perf_stop,
	.sweep = sweep,
	.close = close_recording,
};
