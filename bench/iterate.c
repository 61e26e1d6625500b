/* iterate TRACE: pull every event through the C API, and read one field of each switch. */
#include <inttypes.h>
#include <sextant/sextant.h>
#include <stdio.h>

int main(int argc, char **argv)
{
	struct sx_iter_options options = { sizeof(options), SX_NAMES_LTTNG };
	struct sx_trace *trace;
	struct sx_iter *iter;
	uint64_t sum = 0;

	if (argc != 2 || sx_trace_open(argv[1], &trace) || sx_iter_open(trace, &options, &iter))
		return 1;

	const struct sx_class *cls =
		sx_trace_next_class(trace, SX_NAMES_LTTNG, "sched_switch", NULL);
	const struct sx_field *tid = sx_class_field(cls, "next_tid");

	for (const struct sx_event *event; (event = sx_iter_next(iter));)
		if (sx_event_class(event) == cls)
			sum += sx_event_int(event, tid);
	printf("%" PRIu64 "\n", sum);

	bool has_failed = sx_iter_error(iter);

	sx_iter_close(iter);
	sx_trace_close(trace);
	return has_failed;
}
