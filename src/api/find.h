/* From a path that the user gave to the recordings in it. */
#pragma once

#include "model/trace.h"

/* Open each recording at or under @path, and add it to @trace. None is an error. */
struct sx_error *sx_trace_add_path(struct sx_trace *trace, const char *path,
				   const struct sx_open_options *options);
/* End and free a source that this has added. */
void sx_source_close(struct sx_source *source);
