#include <unistd.h>

#include "cli.h"

static struct sx_error *run(struct cli *cli)
{
	CLI_TRY(cli_open(cli));
	return sx_trace_info(cli->trace, cli_value(cli, "json"), STDOUT_FILENO);
}

static const struct cli_option options[] = {
	{ "json", 0, NULL, "write one JSON object" },
	{},
};

const struct cli_command cli_info = {
	.name = "info",
	.operands = "TRACE...",
	.summary = "Say what a trace holds, and which analyses it can feed",
	.description =
		"Events are counted as they were recorded. For each analysis that lacks its events,\n"
		"it gives the command that records them.",
	.examples = "sextant info perf.data\n"
		    "sextant info ~/lttng-traces/session --json | jq .lost",
	.groups = CLI_INPUT,
	.options = options,
	.run = run,
};
