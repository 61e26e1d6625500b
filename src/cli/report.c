#include <unistd.h>

#include "cli.h"

static struct sx_error *run(struct cli *cli)
{
	struct sx_report_options options = { sizeof(options), .json = cli_value(cli, "json"),
					     .all = cli_value(cli, "all") };
	const char *name;
	long top = 0;

	CLI_TRY(cli_shift(cli, "the report's name", &name));
	CLI_TRY(sx_report_find(name, &options.kind));
	CLI_TRY(cli_number(cli, "top", 1, SX_REPORT_MAX_TOP, &top));
	options.top = top;
	CLI_TRY(cli_open(cli));
	return sx_report_write(cli->trace, &cli->select, &options, STDOUT_FILENO);
}

static const struct cli_option options[] = {
	{ "json", 0, NULL, "write JSON, with times in nanoseconds and every row" },
	{ "top", 0, "N", "show N outliers, and N rows of a ranked table" },
	{ "all", 0, NULL, "show every row of every table" },
	{},
};

const struct cli_command cli_report = {
	.name = "report",
	.operands = "cpu|sched|irq|syscalls|io|mem|freq TRACE...",
	.summary = "Sum up CPU use, delays, interrupts, calls, disks, memory or power",
	.description =
		"  cpu       Time on the CPUs, by thread, process and CPU\n"
		"  sched     Waits for a CPU: after a wake-up, and after preemption\n"
		"  irq       Interrupts and softirqs, and the delay from raise to run\n"
		"  syscalls  Counts, errors and latency of system calls\n"
		"  io        Latency and throughput of block requests\n"
		"  mem       Pages allocated and freed, by process, GFP flag and order\n"
		"  freq      Time at each frequency and in each idle state\n\n"
		"--cpu and --tid choose what is measured. --event and --filter apply to the\n"
		"event that begins a measurement, under its LTTng name and fields.",
	.examples = "sextant report sched perf.data\n"
		    "# Then look into an outlier\n"
		    "sextant why perf.data --thread 252 --begin 21.224784259 --end 21.233638598\n"
		    "sextant report syscalls trace.dat --tid 205 --begin +1s --json\n"
		    "sextant report irq trace.dat --filter 'vec == \"NET_RX\"'",
	.groups = CLI_INPUT | CLI_SELECT,
	.names = SX_NAMES_LTTNG,
	.options = options,
	.run = run,
};
