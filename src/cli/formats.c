#include <unistd.h>

#include "cli.h"

static struct sx_error *run(struct cli *cli)
{
	cli->open.take_formats = true;
	/* Format files alone are enough, wherever they are named. */
	if (!cli->operands.count)
		cli->operands = cli->open.formats;
	CLI_TRY(cli_open(cli));
	return sx_trace_write_formats(cli->trace, &cli->select, cli_value(cli, "json"),
				      STDOUT_FILENO);
}

static const struct cli_option options[] = {
	{ "json", 0, NULL, "write JSON" },
	{},
};

const struct cli_command cli_formats = {
	.name = "formats",
	.operands = "TRACE|FORMAT_FILE...",
	.summary = "Show the fields of each kind of event, and what their values mean",
	.description =
		"Below a field, \"= VALUE LABEL\" is an enumerator and \"& MASK LABEL\" a flag.\n"
		"A value of ? is one that the trace does not give; --btf may know it.",
	.examples = "sextant formats trace.dat -e softirq_entry\n"
		    "sextant formats /sys/kernel/tracing/events/kmem/kmalloc/format --json\n"
		    "sextant formats /sys/kernel/tracing/events --btf /sys/kernel/btf/vmlinux",
	.groups = CLI_INPUT | CLI_TYPES | CLI_WHAT | CLI_NAMES,
	.names = SX_NAMES_NATIVE,
	.options = options,
	.run = run,
};
