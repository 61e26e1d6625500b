#include <unistd.h>

#include "cli.h"

static struct sx_error *run(struct cli *cli)
{
	struct sx_print_options options = {
		sizeof(options),
		.format = cli_choice(cli, "format"),
		.colour =
			cli_choice(cli, "color") ? cli_choice(cli, "color") == 1 : cli_has_colour(),
		.clock_seconds = cli_value(cli, "clock-seconds"),
		.clock_cycles = cli_value(cli, "clock-cycles"),
		.clock_gmt = cli_value(cli, "clock-gmt"),
		.clock_date = cli_value(cli, "clock-date"),
		.no_delta = cli_value(cli, "no-delta"),
	};

	if (options.format != SX_PRINT_BABELTRACE &&
	    (options.clock_seconds || options.clock_cycles || options.clock_gmt ||
	     options.clock_date || options.no_delta))
		return cli_usage("--clock-* and --no-delta need --format babeltrace");
	/* A pipe that is read as it arrives has no range, and no LTTng view. */
	cli->open.live = cli->select.names == SX_NAMES_NATIVE && !cli_value(cli, "begin") &&
			 !cli_value(cli, "end");
	CLI_TRY(cli_open(cli));
	return sx_trace_print(cli->trace, &cli->select, &options, STDOUT_FILENO);
}

static const struct cli_option options[] = {
	{ "format", 0, "text|ftrace|perf|babeltrace|jsonl|csv", "how to write events" },
	{ "color", 0, "auto|always|never", "colour the text format; auto: on a terminal" },
	{ "clock-seconds", 0, NULL, "babeltrace format: times as seconds" },
	{ "clock-cycles", 0, NULL, "babeltrace format: times as clock cycles" },
	{ "clock-gmt", 0, NULL, "babeltrace format: times in UTC" },
	{ "clock-date", 0, NULL, "babeltrace format: times with their date" },
	{ "no-delta", 0, NULL, "babeltrace format: no time since the previous event" },
	{},
};

const struct cli_command cli_print = {
	.name = "print",
	.operands = "TRACE...",
	.summary = "Show events in time order",
	.description =
		"The formats ftrace, perf and babeltrace imitate the kernel's trace file,\n"
		"`perf script --ns` and babeltrace2. Text from a pipe is shown as it arrives.",
	.examples = "sextant print perf.data | less\n"
		    "sextant print trace.dat -e 'sched_*' --cpu 0 --begin +1.5s --end +1.6s\n"
		    "# Labels and flag names compare\n"
		    "sextant print trace.dat -e softirq_entry --filter 'vec == \"NET_RX\"'\n"
		    "sextant print perf.data --filter 'gfp_flags & \"__GFP_ZERO\"' --format jsonl",
	.groups = CLI_INPUT | CLI_TYPES | CLI_SELECT | CLI_NAMES,
	.names = SX_NAMES_NATIVE,
	.options = options,
	.run = run,
};
