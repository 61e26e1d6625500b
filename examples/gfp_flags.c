/* Page allocations by GFP flag, from perf or ftrace: gfp_flags TRACE */
#include <inttypes.h>
#include <sextant/sextant.h>
#include <stdio.h>
#include <string.h>

enum { MAX_FLAGS = 256 };

static struct total {
	const char *flag;
	uint64_t allocations, pages;
} totals[MAX_FLAGS];

static int fail(const struct sx_error *error)
{
	fprintf(stderr, "%s\n", sx_error_message(error));
	return 1;
}

static void add(const char *flag, uint64_t pages)
{
	for (struct total *total = totals; total < totals + MAX_FLAGS; total++) {
		if (total->flag && strcmp(total->flag, flag) != 0)
			continue;
		/* The name lives as long as the trace. */
		*total = (struct total){ flag, total->allocations + 1, total->pages + pages };
		return;
	}
}

static int count(struct sx_trace *trace, struct sx_iter *iter)
{
	const struct sx_class *cls = sx_trace_class(trace, "kmem:mm_page_alloc");
	const struct sx_field *flags = sx_class_field(cls, "gfp_flags");
	const struct sx_field *order = sx_class_field(cls, "order");

	for (const struct sx_event *event; (event = sx_iter_next(iter));) {
		const char *names[64];
		size_t set = sx_field_flags(flags, sx_event_int(event, flags), names, 64, NULL);

		for (size_t i = 0; i < set; i++)
			add(names[i], UINT64_C(1) << (sx_event_int(event, order) & 63));
	}
	if (sx_iter_error(iter))
		return fail(sx_iter_error(iter));
	for (struct total *total = totals; total < totals + MAX_FLAGS && total->flag; total++)
		printf("%-24s %8" PRIu64 " allocations %8" PRIu64 " pages\n", total->flag,
		       total->allocations, total->pages);
	return 0;
}

int main(int argc, char **argv)
{
	const char *const name = "kmem:mm_page_alloc";
	struct sx_iter_options options = { sizeof(options), .events = { &name, 1 } };
	struct sx_trace *trace = NULL;
	struct sx_iter *iter = NULL;

	if (argc != 2) {
		fprintf(stderr, "usage: %s TRACE\n", argv[0]);
		return 2;
	}

	struct sx_error *error = sx_trace_open(argv[1], &trace);

	if (!error)
		error = sx_iter_open(trace, &options, &iter);

	int status = error ? fail(error) : count(trace, iter);

	sx_error_free(error);
	sx_iter_close(iter);
	sx_trace_close(trace);
	return status;
}
