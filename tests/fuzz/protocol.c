/*
 * A call about an experiment: a line with the end of its path, then the body if it is a POST.
 * Seeds: tests/fixtures/view/call-*
 */
#include "fuzz.h"
#include "server/catalog.h"
#include "server/routes.h"

#define SWITCH(time, from, state, to)                                                  \
	"t-" #from " [000] d..2. " #time ": sched_switch: prev_comm=t prev_pid=" #from \
	" prev_prio=120 prev_state=" #state " ==> next_comm=t next_pid=" #to " next_prio=120\n"

/* clang-format off */
static const char trace_text[] =
	SWITCH(1.000000, 0, R, 1)
	SWITCH(1.000100, 1, S, 2)
	"t-2 [000] d..2. 1.000200: sched_waking: comm=t pid=1 prio=120 target_cpu=000\n"
	"t-2 [000] d.h1. 1.000300: irq_handler_entry: irq=24 name=disk\n"
	"t-2 [000] d.h1. 1.000301: irq_handler_exit: irq=24 ret=handled\n"
	"t-2 [000] ..... 1.000400: cpu_frequency: state=1200000 cpu_id=0\n"
	SWITCH(1.000500, 2, R, 1)
	"CPU:0 [LOST 3 EVENTS]\n"
	SWITCH(1.001000, 1, S, 0);
/* clang-format on */

static struct sx_catalog *open_catalog(void)
{
	static struct sx_catalog catalog;
	struct sx_server_options options = {};
	const char *path = fuzz_file((const uint8_t *)trace_text, strlen(trace_text));

	if (sx_trace_open_many((struct sx_strings){ &path, 1 },
			       &(struct sx_open_options){ .jobs = 1 }, &options.trace) ||
	    sx_catalog_init(&catalog, &options))
		abort();
	while (catalog.open.items[0]->is_loading)
		usleep(1000);
	/* Now no call waits for news. */
	sx_catalog_stop(&catalog);
	return &catalog;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct sx_catalog *catalog;
	SX_AUTO(sx_buf_fini) struct sx_buf call = {}, reply = {};

	if (!catalog)
		catalog = open_catalog();
	sx_buf_printf(&call, "experiments/%s/%.*s", catalog->open.items[0]->uuid, (int)size, data);

	char *body = strchr(sx_buf_string(&call), '\n');

	if (body)
		*body++ = '\0';
	if (sx_route(catalog, body ? "POST" : "GET", call.data, body ?: "", &reply) > 501)
		abort();
	return 0;
}
