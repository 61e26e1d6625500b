/* Opening a trace: the readers, the timeline, the LTTng view, then the user's types. */
#include "api/find.h"
#include "base/workers.h"
#include "kernel/view.h"
#include "model/align.h"
#include "probe/retype.h"
#include "tracepoint/tracepoints.h"

const char *sx_version(void)
{
	return SX_VERSION;
}

struct sx_error *sx_trace_open_many(struct sx_strings paths, const struct sx_open_options *given,
				    struct sx_trace **out)
{
	SX_AUTO(sx_trace_closep) struct sx_trace *trace = SX_NEED(calloc(1, sizeof(*trace)));
	struct sx_open_options options;

	sx_options_copy(&options, sizeof(options), given);
	options.live &= paths.count == 1 && !options.casts.count && !options.types.count &&
			!options.debuginfo.count;
	pthread_mutex_init(&trace->lock, NULL);
	trace->jobs = sx_workers_count(options.jobs);
	trace->stop = options.stop;
	for (size_t i = 0; i < paths.count; i++)
		SX_TRY(sx_trace_add_path(trace, paths.items[i], &options));
	sx_vec_each(source, &trace->sources)
		if ((*source)->reader->finish)
			SX_TRY(sx_error_wrap((*source)->reader->finish(*source), "%s",
					     (*source)->path));
	SX_TRY(sx_trace_align(trace, options.offsets));
	sx_vec_each(source, &trace->sources)
		SX_TRY(sx_view_attach(*source, options.machine));
	SX_TRY(sx_trace_retype(trace, &options));
	*out = SX_MOVE(trace);
	return NULL;
}

struct sx_error *sx_trace_open(const char *path, struct sx_trace **out)
{
	return sx_trace_open_many((struct sx_strings){ &path, 1 }, NULL, out);
}

void sx_trace_close(struct sx_trace *trace)
{
	if (!trace)
		return;
	sx_vec_each(source, &trace->sources)
		sx_source_close(*source);
	sx_vec_fini(&trace->sources);
	sx_vec_fini(&trace->classes);
	free(trace);
}
