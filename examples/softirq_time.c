/* Time spent in softirqs, by action: softirq_time TRACE */
#include <inttypes.h>
#include <sextant/sextant.h>
#include <stdio.h>
#include <string.h>

enum { MAX_CPUS = 8192, MAX_VECTORS = 32 };
enum { ENTRY, EXIT };

/* In the LTTng view, every tracer's events have the same names. */
static const char *const names[] = { "irq_softirq_entry", "irq_softirq_exit" };

static struct {
	bool is_running;
	int64_t since;
} cpus[MAX_CPUS];

static struct {
	int64_t count, total_ns;
} vectors[MAX_VECTORS];

static int fail(const struct sx_error *error)
{
	fprintf(stderr, "%s\n", sx_error_message(error));
	return 1;
}

static int measure(struct sx_trace *trace, struct sx_iter *iter)
{
	const struct sx_field *vec = sx_class_field(
		sx_trace_next_class(trace, SX_NAMES_LTTNG, names[EXIT], NULL), "vec");

	for (const struct sx_event *event; (event = sx_iter_next(iter));) {
		const char *name = sx_class_name(sx_event_class(event));
		uint32_t cpu = sx_event_cpu(event);
		uint64_t number = sx_event_int(event, vec);

		if (cpu >= MAX_CPUS || number >= MAX_VECTORS)
			continue;
		if (!strcmp(name, names[EXIT]) && cpus[cpu].is_running) {
			vectors[number].count++;
			vectors[number].total_ns += sx_event_time(event) - cpus[cpu].since;
		}
		/* An event that tells of a loss ends the run too, without counting it. */
		cpus[cpu].is_running = !strcmp(name, names[ENTRY]);
		cpus[cpu].since = sx_event_time(event);
	}
	if (sx_iter_error(iter))
		return fail(sx_iter_error(iter));
	for (int number = 0; number < MAX_VECTORS; number++) {
		const char *label = sx_field_label(vec, number);

		if (vectors[number].count)
			printf("%2d %-10s %8" PRId64 " runs %12" PRId64 " ns\n", number,
			       label ? label : "?", vectors[number].count,
			       vectors[number].total_ns);
	}
	return 0;
}

int main(int argc, char **argv)
{
	struct sx_iter_options options = { sizeof(options), .names = SX_NAMES_LTTNG,
					   .events = { names, 2 }, .losses = true };
	struct sx_trace *trace = NULL;
	struct sx_iter *iter = NULL;

	if (argc != 2) {
		fprintf(stderr, "usage: %s TRACE\n", argv[0]);
		return 2;
	}

	struct sx_error *error = sx_trace_open(argv[1], &trace);

	if (!error)
		error = sx_iter_open(trace, &options, &iter);

	int status = error ? fail(error) : measure(trace, iter);

	sx_error_free(error);
	sx_iter_close(iter);
	sx_trace_close(trace);
	return status;
}
