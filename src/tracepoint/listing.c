/* Formats that the user gives: a file, a copy of tracefs, or many files joined into one. */
#include <dirent.h>
#include <sys/stat.h>

#include "tracepoint/format.h"
#include "tracepoint/scan.h"

enum { MAX_FOLDER_DEPTH = 8 };

static struct sx_span take_last_part(struct sx_span *path)
{
	const uint8_t *slash = path->size ? memrchr(path->data, '/', path->size) : NULL;
	struct sx_span last = sx_span_from(*path, slash ? slash + 1 - path->data : 0);

	path->size -= last.size + !!slash;
	return last;
}

/* The SYSTEM of a path that ends in SYSTEM/EVENT/format; else empty. */
static struct sx_span system_of(struct sx_span path, struct sx_span text)
{
	if (!sx_span_is(take_last_part(&path), "format") || !sx_take_prefix(&text, "name:"))
		return sx_span_of("");

	struct sx_span folder = take_last_part(&path),
		       name = sx_span_trim(sx_take_until(&text, '\n'));

	if (folder.size != name.size || memcmp(folder.data, name.data, name.size) != 0)
		return sx_span_of("");

	struct sx_span system = take_last_part(&path);

	return system.size && *system.data == '.' ? sx_span_of("") : system;
}

static struct sx_error *add_one(struct sx_tracepoints *set, struct sx_span path,
				const uint8_t *begin, const uint8_t *end)
{
	if (!begin)
		return NULL;

	struct sx_span text = { begin, end - begin }, system = system_of(path, text);
	const char *copy = NULL;

	if (system.size)
		copy = SX_NEED(sx_arena_copy(&set->arena, system.data, system.size));
	return sx_tracepoints_add(set, copy, text, true);
}

/* A format runs from its "name:" to the next one, or to a "==> PATH" line as head(1) prints. */
struct sx_error *sx_tracepoints_add_listing(struct sx_tracepoints *set, const char *file,
					    struct sx_span text)
{
	struct sx_span path = sx_span_of(file), line;
	const uint8_t *begin = NULL;
	size_t number = 0, begin_number = 0;

	if (text.size >= 3 && !memcmp(text.data, "\xef\xbb\xbf", 3))
		text = sx_span_from(text, 3);
	for (const uint8_t *at = text.data; sx_next_line(&text, &line); at = text.data) {
		bool is_title = sx_take_prefix(&line, "name:");

		number++;
		if (!is_title && !sx_take_prefix(&line, "==>"))
			continue;
		SX_TRY(sx_error_wrap(add_one(set, path, begin, at), "line %zu", begin_number));
		begin = is_title ? at : NULL;
		begin_number = number;
		if (!is_title)
			path = sx_span_trim(sx_take_until(&line, '<'));
	}
	return sx_error_wrap(add_one(set, path, begin, text.data), "line %zu", begin_number);
}

/* Copied, since a folder holds thousands of files, and mappings are dear and limited. */
static struct sx_error *load_copy(struct sx_tracepoints *set, const char *path, struct sx_span *out)
{
	SX_AUTO(sx_file_close) struct sx_file file = {};

	SX_TRY(sx_file_open_text(path, &file, out));
	out->data = SX_NEED(sx_arena_copy(&set->arena, out->data, out->size));
	return NULL;
}

static struct sx_error *add_file(struct sx_tracepoints *set, const char *path)
{
	struct sx_span text;

	SX_TRY(load_copy(set, path, &text));
	return sx_error_wrap(sx_tracepoints_add_listing(set, path, text), "%s", path);
}

/* Without a @set, the first format file ends the walk with SX_ERR_STOPPED. */
static struct sx_error *add_folder(struct sx_tracepoints *set, const char *path, unsigned depth);

static struct sx_error *add_entry(struct sx_tracepoints *set, const char *folder, const char *name,
				  unsigned depth)
{
	SX_AUTO(sx_buf_fini) struct sx_buf buf = {};
	bool is_format = !strcmp(name, "format") || strstr(name, ".format");
	struct sx_span text;
	struct stat status;

	sx_buf_printf(&buf, "%s/%s", folder, name);

	const char *path = sx_buf_string(&buf);

	/* The instances of tracefs repeat its events. */
	if (*name == '.' || !strcmp(name, "instances") || lstat(path, &status))
		return NULL;
	if (S_ISDIR(status.st_mode))
		return depth < MAX_FOLDER_DEPTH ? add_folder(set, path, depth + 1) : NULL;
	if (stat(path, &status) || !S_ISREG(status.st_mode))
		return NULL;
	if (is_format)
		return set ? add_file(set, path) : sx_error_new(SX_ERR_STOPPED, "found");
	if (!set || strcmp(name, "printk_formats") != 0)
		return NULL;
	SX_TRY(load_copy(set, path, &text));
	return sx_tracepoints_add_printk(set, text);
}

static int by_name(const struct dirent **a, const struct dirent **b)
{
	return strcmp((*a)->d_name, (*b)->d_name);
}

static struct sx_error *add_folder(struct sx_tracepoints *set, const char *path, unsigned depth)
{
	struct dirent **entries;
	struct sx_error *error = NULL;
	int count = scandir(path, &entries, NULL, by_name);

	if (count < 0)
		return sx_error_errno("%s", path);
	for (int i = 0; i < count; i++) {
		error = error ? error : add_entry(set, path, entries[i]->d_name, depth);
		free(entries[i]);
	}
	free(entries);
	return error;
}

bool sx_folder_has_formats(const char *path)
{
	SX_AUTO(sx_error_freep) struct sx_error *error = add_folder(NULL, path, 0);

	return error && sx_error_code(error) == SX_ERR_STOPPED;
}

struct sx_error *sx_tracepoints_require(const struct sx_tracepoints *set, size_t before,
					const char *name)
{
	if (set->formats.count > before)
		return NULL;
	return sx_error_advise(
		sx_error_new(SX_ERR_FORMAT, "%s: no tracepoint format in it", name),
		"give a copy of /sys/kernel/tracing/events, or format files from it");
}

struct sx_error *sx_tracepoints_add_path(struct sx_tracepoints *set, const char *path)
{
	size_t before = set->formats.count;
	struct stat status;

	SX_TRY(!stat(path, &status) && S_ISDIR(status.st_mode) ? add_folder(set, path, 0) :
								 add_file(set, path));
	return sx_tracepoints_require(set, before, path);
}
