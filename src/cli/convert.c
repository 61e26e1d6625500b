#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "cli.h"

static struct sx_error *run(struct cli *cli)
{
	struct sx_convert_options options = { sizeof(options), cli_choice(cli, "to"),
					      cli_value(cli, "force") };
	const char *output = cli_value(cli, "output");
	char message[256];
	uint64_t events;

	if (!output || !*output)
		return cli_usage("name the output folder with -o");
	CLI_TRY(cli_open(cli));
	cli->handles_stop = true;
	cli_progress_start(cli);
	CLI_TRY(sx_trace_convert(cli->trace, &cli->select, &options, output, &events));
	cli_progress_stop();
	snprintf(message, sizeof(message), "wrote %" PRIu64 " events to %s", events, output);
	if (isatty(STDERR_FILENO) || !events)
		cli_say(message);
	return NULL;
}

static const struct cli_option options[] = {
	{ "output", 'o', "FOLDER", "where to write; it appears when it is complete" },
	{ "to", 0, "ctf|ctf2", "CTF 1.8, which all tools read, or CTF 2" },
	{ "force", 'f', NULL, "replace the traces in an existing output" },
	{},
};

const struct cli_command cli_convert = {
	.name = "convert",
	.operands = "TRACE... -o FOLDER",
	.summary = "Write an LTTng trace for Trace Compass and babeltrace",
	.description =
		"Events get the names, fields and values that LTTng gives them. The output is laid\n"
		"out as an LTTng session, and several traces share one clock there.",
	.examples = "sextant convert perf.data -o out\n"
		    "perf record -a -e 'sched:*' -o - sleep 1 | sextant convert - -o out\n"
		    "# One second of a long recording, with its thread names\n"
		    "sextant convert trace.dat --begin +10s --end +11s -o out\n"
		    "# Kernel and user space in one session\n"
		    "sextant convert perf.data ~/lttng-traces/app -o out",
	.groups = CLI_INPUT | CLI_TYPES | CLI_SELECT | CLI_NAMES,
	.names = SX_NAMES_LTTNG,
	.options = options,
	.run = run,
};
