#include "write/ctf/folder.h"

#include <dirent.h>
#include <errno.h>
#include <ftw.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

struct listing {
	struct dirent **entries;
	int count;
};

static void listing_fini(struct listing *listing)
{
	while (listing->count > 0)
		free(listing->entries[--listing->count]);
	free(listing->entries);
}

static struct sx_error *list(const char *path, int (*takes)(const struct dirent *),
			     struct listing *out)
{
	out->count = scandir(path, &out->entries, takes, alphasort);
	return out->count < 0 ? sx_error_errno("cannot list %s", path) : NULL;
}

static int is_entry(const struct dirent *entry)
{
	return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

/* The names that a conversion gives its traces. Whatever else is in a folder is the user's. */
static int is_trace(const struct dirent *entry)
{
	size_t digits = strspn(entry->d_name, "0123456789");
	const char *name =
		entry->d_name + (digits && entry->d_name[digits] == '-' ? digits + 1 : 0);

	return !strcmp(name, "kernel") || !strcmp(name, "ust") || !strcmp(name, "ctf");
}

static bool holds(const char *outer, const char *inner)
{
	size_t length = strlen(outer);

	return !strncmp(outer, inner, length) && (!inner[length] || inner[length] == '/');
}

static struct sx_error *spare_inputs(const char *doomed, const struct sx_trace *trace)
{
	SX_AUTO(sx_freep) char *outer = realpath(doomed, NULL);

	sx_vec_each(source, &trace->sources) {
		SX_AUTO(sx_freep) char *input = realpath((*source)->path, NULL);

		if (outer && input && holds(outer, input))
			return sx_error_advise(
				sx_error_new(SX_ERR_EXISTS,
					     "replacing %s would delete the input %s", doomed,
					     (*source)->path),
				"choose another output");
	}
	return NULL;
}

static int has_metadata(const char *path, const struct stat *status, int kind, struct FTW *place)
{
	return place->level && !strcmp(path + place->base, "metadata");
}

/* A folder named "kernel" can also be a source tree. */
static struct sx_error *check_doomed(const char *folder, const char *name,
				     const struct sx_trace *trace)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s", folder, name);
	if (nftw(path, has_metadata, 16, FTW_PHYS) != 1)
		return sx_error_advise(
			sx_error_new(SX_ERR_EXISTS, "%s is in the way, and is no trace", path),
			"choose another output");
	return spare_inputs(path, trace);
}

static struct sx_error *check(struct ctf_folder *folder, const struct sx_trace *trace)
{
	SX_AUTO(listing_fini) struct listing listing = {};
	const char *path = folder->path;
	struct stat status;

	if (lstat(path, &status))
		return errno == ENOENT ? NULL : sx_error_errno("cannot write %s", path);
	folder->is_inside = !stat(path, &status) && S_ISDIR(status.st_mode);
	if (folder->is_inside)
		SX_TRY(list(path, folder->force ? is_trace : is_entry, &listing));
	if (!folder->force && (listing.count || !folder->is_inside))
		return sx_error_advise(sx_error_new(SX_ERR_EXISTS, "%s already exists", path),
				       "choose another output, or replace it with --force");
	for (int i = 0; i < listing.count; i++)
		SX_TRY(check_doomed(path, listing.entries[i]->d_name, trace));
	if (folder->is_inside)
		return NULL;
	if (!S_ISREG(status.st_mode) && !S_ISLNK(status.st_mode))
		return sx_error_new(SX_ERR_EXISTS, "%s is a device or a pipe, and CTF is a folder",
				    path);
	return spare_inputs(path, trace);
}

struct sx_error *sx_ctf_folder_open(struct ctf_folder *folder, const char *path, bool force,
				    const struct sx_trace *trace)
{
	SX_AUTO(sx_freep) char *copy = SX_NEED(strdup(path));
	SX_AUTO(sx_freep) char *partial = NULL;

	*folder = (struct ctf_folder){ path, .force = force };
	SX_TRY(check(folder, trace));
	SX_NEED(asprintf(&partial, "%s/.sextant-partial-XXXXXX",
			 folder->is_inside ? path : dirname(copy)) >= 0);
	if (!mkdtemp(partial))
		return sx_error_errno("cannot write %s", path);
	folder->partial = SX_MOVE(partial);
	/* mkdtemp() makes a private folder, so the output is one inside it, with the usual mode. */
	SX_NEED(asprintf(&folder->work, "%s/new", folder->partial) >= 0);
	return mkdir(folder->work, 0777) ? sx_error_errno("cannot write %s", path) : NULL;
}

static struct sx_error *move_traces(const char *from, const char *to, const char *shown)
{
	SX_AUTO(listing_fini) struct listing listing = {};
	char old[PATH_MAX], new[PATH_MAX];

	SX_TRY(list(from, is_trace, &listing));
	for (int i = 0; i < listing.count; i++) {
		snprintf(old, sizeof(old), "%s/%s", from, listing.entries[i]->d_name);
		snprintf(new, sizeof(new), "%s/%s", to, listing.entries[i]->d_name);
		if (rename(old, new))
			return sx_error_errno("cannot write %s/%s", shown,
					      listing.entries[i]->d_name);
	}
	return NULL;
}

struct sx_error *sx_ctf_folder_commit(struct ctf_folder *folder)
{
	if (folder->is_inside) {
		if (folder->force)
			SX_TRY(move_traces(folder->path, folder->partial, folder->path));
		return move_traces(folder->work, folder->path, folder->path);
	}
	if (folder->force)
		unlink(folder->path);
	return rename(folder->work, folder->path) ?
		       sx_error_errno("cannot write %s", folder->path) :
		       NULL;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
	remove(path);
	return 0;
}

void sx_ctf_folder_close(struct ctf_folder *folder)
{
	if (folder->partial)
		nftw(folder->partial, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
	free(folder->partial);
	free(folder->work);
}
