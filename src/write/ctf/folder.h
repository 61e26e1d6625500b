/* An output folder that appears only when it is complete. */
#pragma once

#include "model/trace.h"

struct ctf_folder {
	const char *path;
	char *partial; /* hidden, on the same file system, and removed at the end */
	char *work; /* in @partial: where to write meanwhile */
	bool is_inside; /* @path is a folder already, which holds @partial */
	bool force;
};

/* Fails if @path holds anything and @force is not set, or if @force would cost an input. */
struct sx_error *sx_ctf_folder_open(struct ctf_folder *folder, const char *path, bool force,
				    const struct sx_trace *trace);
struct sx_error *sx_ctf_folder_commit(struct ctf_folder *folder);
/* Removes what was not committed. A zeroed folder may be closed too. */
void sx_ctf_folder_close(struct ctf_folder *folder);
