#include <stdio.h>
#include <stdlib.h>

#include "cli.h"

static struct sx_error *run(struct cli *cli)
{
	const char *thread = cli_value(cli, "thread");

	if (!thread)
		return cli_usage("--thread is missing: give a thread's id or name");
	CLI_TRY(cli_open(cli));

	struct sx_why_options options = {
		sizeof(options),
		.thread = thread,
		.has_begin = cli->select.has_begin,
		.has_end = cli->select.has_end,
		.begin = cli->select.begin,
		.end = cli->select.end,
		.json = cli_value(cli, "json"),
		.all = cli_value(cli, "all"),
	};
	char *text;

	cli_progress_start(cli);
	CLI_TRY(sx_why(cli->trace, &options, &text));
	cli_progress_stop();
	fputs(text, stdout);
	free(text);
	return NULL;
}

static const struct cli_option own_options[] = {
	{ "thread", 't', "TID|NAME",
	  "the thread; of several with a name, the one that waited longest" },
	{ "all", 0, NULL, "list even the smallest parts" },
	{ "json", 0, NULL, "write every part, and the critical path, as JSON" },
	{},
};

const struct cli_command cli_why = {
	.name = "why",
	.operands = "TRACE...",
	.summary = "Explain where a thread's time went, and whom it waited for",
	.description =
		"Splits an interval into running, interrupted, preempted and blocked. A sleep that\n"
		"another thread ended is split again by what that thread did meanwhile. With no\n"
		"--begin or --end, the interval is the thread's longest wait.",
	.examples = "sextant why perf.data --thread 205\n"
		    "sextant why trace.dat --thread nginx --begin +1.5s --end +1.6s\n"
		    "# The thread's whole life\n"
		    "sextant why lttng-session --thread 205 --begin +0 --json",
	.groups = CLI_INPUT | CLI_TIME,
	.names = SX_NAMES_LTTNG,
	.options = own_options,
	.run = run,
};
