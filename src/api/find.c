#include "api/find.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

#include "api/readers.h"
#include "tracepoint/tracepoints.h"

enum { MAX_DEPTH = 16, LIVE_HEAD = 1 << 16 };

struct search {
	struct sx_trace *trace;
	const struct sx_open_options *options;
	bool with_text, has_joined;
	struct sx_error *skipped; /* of the first trace in a folder that could not be read */
	size_t skipped_count;
};

void sx_source_close(struct sx_source *source)
{
	struct sx_tracepoints *tracepoints = source->tracepoints;

	sx_source_fini(source);
	if (tracepoints)
		sx_tracepoints_close(tracepoints);
	free(source);
}

/* Takes over @file, which is NULL for a folder or a URL. */
static struct sx_error *add_source(struct search *s, const struct sx_reader *reader,
				   struct sx_input input, struct sx_file *file)
{
	SX_NEED(sx_vec_reserve(&s->trace->sources, 1));

	struct sx_source *source = SX_NEED(malloc(sizeof(*source)));

	s->trace->sources.items[s->trace->sources.count++] = source;
	SX_TRY(sx_source_init(source, s->trace, input.path));
	SX_TRY(sx_source_add_loss_class(source));
	if (file) {
		source->file = *file;
		*file = (struct sx_file){};
		input.file = &source->file;
	}
	input.path = source->path;
	source->reader = reader;
	source->format = reader->name;
	source->is_live = input.live_fd >= 0;
	if (source->file.cut)
		sx_source_note(
			source, SX_NOTE_DAMAGE,
			"the compressed file is cut short or corrupt after %zu unpacked bytes",
			source->file.size);

	struct sx_error *error = sx_error_wrap(reader->open(source, &input), "%s", source->path);

	if (!error && !source->has_joined)
		return sx_tasks_build(&source->tasks);
	s->trace->sources.count--;
	s->trace->classes.count -= source->classes.count;
	s->has_joined |= !error;
	sx_source_close(source);
	return error;
}

static struct sx_error *refuse(const struct sx_file *file)
{
	char start[3 * 8 + 1] = "";

	if (!file->size)
		return sx_error_new(SX_ERR_FORMAT, "%s: the file is empty", file->path);
	for (size_t i = 0; i < SX_MIN(file->size, 8); i++)
		sprintf(start + 3 * i, " %02x", file->data[i]);
	return sx_error_advise(
		sx_error_new(SX_ERR_FORMAT,
			     "%s: not a trace: at byte 0 it has%s, which starts no known format",
			     file->path, start),
		"sextant reads perf.data, trace.dat, ftrace and perf text, CTF folders and RTEMS records");
}

static struct sx_error *add_file(struct search *s, struct sx_file *file, bool is_named)
{
	struct sx_error *error = sx_file_unpack(file);
	struct sx_input input = { file->path, file, -1, s->options };
	const struct sx_reader *reader = error ? NULL : sx_reader_for(&input, s->with_text);

	if (reader)
		return add_source(s, reader, input, file);
	if (is_named)
		return error ?: refuse(file);
	sx_error_free(error);
	return NULL;
}

/* Read a pipe until its start shows whether it is text that can be followed live. */
static struct sx_error *add_pipe(struct search *s, int fd, const char *name)
{
	SX_AUTO(sx_file_close) struct sx_file file = {};
	SX_AUTO(sx_buf_fini) struct sx_buf head = {};

	while (s->options->live && head.size < LIVE_HEAD) {
		ssize_t size = read(fd, SX_NEED(sx_buf_room(&head, LIVE_HEAD)), LIVE_HEAD);

		if (size <= 0)
			break;
		head.size += size;

		struct sx_file start = { (char *)name, (uint8_t *)head.data, head.size };
		struct sx_input input = { name, &start, fd, s->options };
		const struct sx_reader *reader = sx_reader_for(&input, true);

		if (reader && !reader->can_be_live)
			break;
		if (reader && memchr(head.data, '\n', head.size)) {
			SX_TRY(sx_file_copy(name, (struct sx_span){ start.data, start.size },
					    &file));
			input.live_fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
			if (input.live_fd < 0)
				return sx_error_errno("%s", name);
			return add_source(s, reader, input, &file);
		}
	}
	SX_TRY(sx_file_open_fd(fd, name, (struct sx_span){ (uint8_t *)head.data, head.size },
			       &file));
	return add_file(s, &file, true);
}

static int is_visible(const struct dirent *entry)
{
	return entry->d_name[0] != '.';
}

static struct sx_error *search_folder(struct search *s, const char *path, int depth);

static struct sx_error *search_entry(struct search *s, const char *folder, const char *name,
				     int depth)
{
	SX_AUTO(sx_file_close) struct sx_file file = {};
	char path[PATH_MAX];
	struct stat status, link;
	size_t length = strlen(name);

	snprintf(path, sizeof(path), "%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/",
		 name);
	if (stat(path, &status) || lstat(path, &link))
		return NULL;
	/* Links to folders count only at the top, so that a loop of them ends. */
	if (S_ISDIR(status.st_mode))
		return depth < MAX_DEPTH && !(depth && S_ISLNK(link.st_mode)) ?
			       search_folder(s, path, depth + 1) :
			       NULL;
	/* perf keeps the recording before the last one as perf.data.old. */
	if (!S_ISREG(status.st_mode) || (length > 4 && !strcmp(name + length - 4, ".old")))
		return NULL;
	SX_TRY(sx_file_open(path, &file));
	return add_file(s, &file, false);
}

/* One broken trace must not cost the user the others in its folder. */
static struct sx_error *skip_invalid(struct search *s, struct sx_error *error)
{
	if (!error ||
	    (sx_error_code(error) != SX_ERR_FORMAT && sx_error_code(error) != SX_ERR_TRUNCATED))
		return error;
	if (s->skipped_count++)
		sx_error_free(error);
	else
		s->skipped = error;
	return NULL;
}

static struct sx_error *search_folder(struct search *s, const char *path, int depth)
{
	struct sx_input input = { path, NULL, -1, s->options };
	const struct sx_reader *reader = sx_reader_for(&input, false);
	struct sx_error *error = NULL;
	struct dirent **entries;

	if (reader)
		return add_source(s, reader, input, NULL);

	int count = scandir(path, &entries, is_visible, versionsort);

	if (count < 0)
		return sx_error_errno("cannot list %s", path);
	for (int i = 0; i < count; i++) {
		error = error ?: skip_invalid(s, search_entry(s, path, entries[i]->d_name, depth));
		free(entries[i]);
	}
	free(entries);
	return error;
}

/* Text is often a listing of a recording beside it, so it counts only where nothing else does. */
static struct sx_error *add_folder(struct search *s, const char *path)
{
	size_t before = s->trace->sources.count;
	struct sx_error *error = NULL;
	bool has_found = false;

	for (int round = 0; round < 2 && !error && !has_found && !s->skipped; round++) {
		s->with_text = round;
		error = search_folder(s, path, 0);
		has_found = s->has_joined || s->trace->sources.count > before;
	}

	SX_AUTO(sx_error_freep) struct sx_error *skipped = s->skipped;

	if (error || (skipped && !has_found))
		return error ?: SX_MOVE(skipped);
	if (!has_found)
		return sx_error_new(SX_ERR_FORMAT, "%s: no trace in this folder or below it", path);
	if (skipped)
		sx_source_note(s->trace->sources.items[s->trace->sources.count - 1], SX_NOTE_DAMAGE,
			       "%zu other input%s in %s could not be read: %s", s->skipped_count,
			       s->skipped_count > 1 ? "s" : "", path, sx_error_message(skipped));
	return NULL;
}

struct sx_error *sx_trace_add_path(struct sx_trace *trace, const char *path,
				   const struct sx_open_options *options)
{
	struct search s = { trace, options, true };
	struct sx_input url = { path, NULL, -1, options };
	const struct sx_reader *reader = strstr(path, "://") ? sx_reader_for(&url, false) : NULL;

	if (reader)
		return add_source(&s, reader, url, NULL);

	bool is_stdin = !strcmp(path, "-");
	const char *name = is_stdin ? "standard input" : path;
	SX_AUTO(sx_closep) int fd = is_stdin ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
	SX_AUTO(sx_file_close) struct sx_file file = {};
	struct stat status;

	if (fd < 0 || fstat(fd, &status))
		return sx_error_errno("cannot open %s", name);
	if (S_ISDIR(status.st_mode))
		return add_folder(&s, path);
	if (!S_ISREG(status.st_mode) || !status.st_size)
		return add_pipe(&s, fd, name);
	SX_TRY(sx_file_open_fd(fd, name, (struct sx_span){}, &file));
	return add_file(&s, &file, true);
}
