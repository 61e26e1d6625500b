#include <string.h>

#include "cli.h"

static struct sx_error *show(struct cli *cli, struct sx_probes *probes)
{
	const char *types = cli_value(cli, "types-out");

	if (types)
		CLI_TRY(cli_save(types, probes->types, cli_value(cli, "force")));
	for (char *rest = probes->remarks, *line; *(line = strsep(&rest, "\n"));)
		cli_say(line);
	return cli_put(probes->definitions);
}

static struct sx_error *run(struct cli *cli)
{
	struct sx_probe_options options = { sizeof(options), cli_value(cli, "tracefs-readme") };
	struct sx_probes probes;
	const char *binary;

	CLI_TRY(cli_shift(cli, "the binary", &binary));
	if (!cli->operands.count)
		return cli_usage("a probe is missing, such as 'FUNCTION VARIABLE'");
	CLI_TRY(sx_probes_define(binary, cli->operands, &options, &probes));

	struct sx_error *error = show(cli, &probes);

	sx_probes_fini(&probes);
	return error;
}

static const struct cli_option options[] = {
	{ "types-out", 0, "FILE", "write a type file, for --types when the trace is read" },
	{ "tracefs-readme", 0, "FILE", "use only the fetch types that this README lists" },
	{ "force", 0, NULL, "replace an existing type file" },
	{},
};

const struct cli_command cli_probe = {
	.name = "probe",
	.operands = "BINARY SPEC...",
	.summary = "Work out uprobe and kprobe definitions and their types from DWARF",
	.description =
		"Prints lines for tracefs's uprobe_events, or for kprobe_events if BINARY is a\n"
		"vmlinux or a module. Nothing on the system changes. Each SPEC is one argument,\n"
		"as for `perf probe`:\n"
		"\n"
		"  [[GROUP:]EVENT=]PLACE [[NAME=]VALUE[:TYPE]]...\n"
		"\n"
		"PLACE is FUNCTION[@FILE][:LINE|+OFFSET|%return] or FILE:LINE. VALUE is a\n"
		"variable with any .MEMBER, ->MEMBER and [INDEX], $params, $vars or $retval.",
	.examples = "sextant probe ./server 'handle req->port req->kind' --types-out server.types\n"
		    "sextant probe ./server 'handle%return ret=$retval:errno'\n"
		    "# For another machine's kernel\n"
		    "sextant probe vmlinux 'vfs_read $params' --tracefs-readme README",
	.options = options,
	.run = run,
};
