#include <stdlib.h>
#include <string.h>

#include "cli.h"

static struct sx_error *run(struct cli *cli)
{
	const char *path = cli_value(cli, "output");
	char *text;

	if (!cli_value(cli, "event"))
		return cli_usage("name an event with -e");
	CLI_TRY(cli_open(cli));
	CLI_TRY(sx_xml_draft(cli->trace, cli_values(cli, "event"), cli_value(cli, "id"), &text));

	struct sx_error *error = path && strcmp(path, "-") != 0 ?
					 cli_save(path, text, cli_value(cli, "force")) :
					 cli_put(text);

	free(text);
	return error;
}

static const struct cli_option options[] = {
	{ "event", 'e', "GLOB", "The events to handle, by native or LTTng name; may be repeated" },
	{ "output", 'o', "FILE", "Write here instead of to standard output" },
	{ "force", 0, NULL, "Replace FILE if it exists" },
	{ "id", 0, "ID", "The analysis's name; by default my-analysis" },
	{},
};

const struct cli_command cli_new_analysis = {
	.name = "new-analysis",
	.operands = "TRACE... -e EVENT",
	.summary = "Write a first XML analysis for some events",
	.description =
		"The file works as it is: it shows a field of the events in a row for each CPU,\n"
		"and counts them. Its comments list the events' fields. Edit it from there.",
	.examples = "sextant new-analysis perf.data -e sched_switch -o mine.xml\n"
		    "sextant view perf.data --xml mine.xml\n"
		    "# Among several events, one whose name ends in _end or _exit ends the state\n"
		    "sextant new-analysis lttng-session -e 'myapp:task_*'",
	.groups = CLI_INPUT | CLI_TYPES,
	.names = SX_NAMES_LTTNG,
	.options = options,
	.run = run,
};
