/* XML analyses, run on a small trace. Seeds: analyses/[a-z]*.xml tests/fixtures/xml/[a-z]*.xml */
#include "fuzz.h"

#include <fcntl.h>

#include "analysis/xml/build.h"

static const char events[] =
	"# tracer: nop\n"
	" sh-5 [000] ..... 1.000001: cpu_idle: state=1 cpu_id=0\n"
	" sh-5 [000] ..... 1.000002: softirq_entry: vec=3 [action=NET_RX]\n"
	" sh-6 [001] ..... 1.000003: softirq_entry: vec=1 [action=TIMER]\n"
	" sh-5 [000] ..... 1.000004: tracing_mark_write: B|5|work\n"
	" sh-5 [000] ..... 1.000005: softirq_exit: vec=3 [action=NET_RX]\n"
	" sh-5 [000] ..... 1.000006: sched_switch: prev_comm=sh prev_pid=5 prev_prio=120 "
	"prev_state=S ==> next_comm=cat next_pid=7 next_prio=120\n"
	" sh-6 [001] ..... 1.000009: softirq_exit: vec=1 [action=TIMER]\n";

/* AddressSanitizer's own teardown trips over the stack of a script that had to be stopped. */
const char *__asan_default_options(void);
const char *__asan_default_options(void)
{
	return "use_sigaltstack=0";
}

static void write_all(const struct sx_xml_result *result, int fd)
{
	for (int tsv = 0; tsv < 2; tsv++) {
		struct sx_xml_write_options options = { sizeof(options), tsv };
		struct sx_xml_result one = *result;

		for (; one.views.count; one.views.count--, one.views.items++)
			sx_error_free(sx_xml_write_view(&one, &options, fd));
		for (; one.analyses.count; one.analyses.count--, one.analyses.items++)
			sx_error_free(sx_xml_write_segments(&one, &options, fd));
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	SX_AUTO(sx_xml_closep) struct sx_xml *xml = NULL;
	SX_AUTO(sx_xml_result_closep) struct sx_xml_result *result = NULL;
	SX_AUTO(sx_closep) int fd = open("/dev/null", O_WRONLY);
	static struct sx_trace *trace;

	if (!trace) {
		const char *path = fuzz_file((const uint8_t *)events, strlen(events));

		if (sx_trace_open_many((struct sx_strings){ &path, 1 },
				       &(struct sx_open_options){ .jobs = 1 }, &trace))
			abort();
	}
	sx_error_free(sx_xml_open_bytes("input", (struct sx_span){ data, size }, &xml));
	if (xml)
		sx_error_free(sx_xml_run(xml, trace, SX_XML_EVERYTHING, NULL, &result));
	if (result)
		write_all(result, fd);
	return 0;
}
