#include <unistd.h>

#include "cli.h"

static struct sx_error *check_options(const struct cli *cli)
{
	static const char *const need_xml[] = { "analysis", "segments", "view" };
	static const char *const exclusive[][2] = {
		{ "at", "begin" },	{ "at", "end" },	{ "segments", "view" },
		{ "analysis", "view" }, { "segments", "path" }, { "view", "path" },
	};

	for (size_t i = 0; i < sizeof(need_xml) / sizeof(*need_xml); i++)
		if (cli_value(cli, need_xml[i]) && !cli_value(cli, "xml"))
			return cli_usage("--%s needs --xml", need_xml[i]);
	for (size_t i = 0; i < sizeof(exclusive) / sizeof(*exclusive); i++)
		if (cli_value(cli, exclusive[i][0]) && cli_value(cli, exclusive[i][1]))
			return cli_usage("--%s and --%s do not go together", exclusive[i][0],
					 exclusive[i][1]);
	return NULL;
}

static struct sx_error *open_trace(struct cli *cli, struct sx_state_options *options)
{
	const char *at = cli_value(cli, "at");

	CLI_TRY(cli_open(cli));
	*options = (struct sx_state_options){
		sizeof(*options),
		.format = cli_choice(cli, "format"),
		.paths = cli_values(cli, "path"),
		.has_begin = at || cli->select.has_begin,
		.has_end = at || cli->select.has_end,
		.begin = cli->select.begin,
		.end = cli->select.end,
	};
	if (at) {
		CLI_TRY(sx_trace_parse_time(cli->trace, at, &options->begin));
		options->end = options->begin;
	}
	cli_progress_start(cli);
	return NULL;
}

static struct sx_error *run_kernel(struct cli *cli)
{
	struct sx_state_options options;
	struct sx_history *history;

	CLI_TRY(open_trace(cli, &options));
	CLI_TRY(sx_kernel_history(cli->trace, &history));
	cli_progress_stop();

	struct sx_error *error = sx_history_write(history, &options, STDOUT_FILENO);

	sx_history_close(history);
	return error;
}

static struct sx_error *write_result(const struct sx_xml_result *result, enum sx_xml_goal goal,
				     const struct sx_state_options *options)
{
	struct sx_xml_write_options range = {
		sizeof(range),	    options->format == SX_STATE_TSV,
		options->has_begin, options->has_end,
		options->begin,	    options->end,
	};

	if (goal == SX_XML_SEGMENTS)
		return sx_xml_write_segments(result, &range, STDOUT_FILENO);
	if (goal == SX_XML_VIEW)
		return sx_xml_write_view(result, &range, STDOUT_FILENO);
	return sx_history_write(sx_xml_history(result), options, STDOUT_FILENO);
}

static struct sx_error *run_xml(struct cli *cli, const struct sx_xml *xml)
{
	const char *view = cli_value(cli, "view");
	enum sx_xml_goal goal = cli_value(cli, "segments") ? SX_XML_SEGMENTS : SX_XML_HISTORY;
	struct sx_state_options options;
	struct sx_xml_result *result;

	goal = view ? SX_XML_VIEW : goal;
	CLI_TRY(open_trace(cli, &options));
	CLI_TRY(sx_xml_run(xml, cli->trace, goal, view ?: cli_value(cli, "analysis"), &result));
	cli_progress_stop();

	struct sx_error *error = write_result(result, goal, &options);
	struct sx_strings warnings = sx_xml_warnings(result);

	for (size_t i = 0; i < warnings.count; i++)
		cli_say(warnings.items[i]);
	sx_xml_result_close(result);
	return error;
}

static struct sx_error *run(struct cli *cli)
{
	const char *name = cli_value(cli, "xml");
	struct sx_xml *xml;

	CLI_TRY(check_options(cli));
	if (!name)
		return run_kernel(cli);
	CLI_TRY(sx_xml_open(name, &xml));

	struct sx_error *error = run_xml(cli, xml);

	sx_xml_close(xml);
	return error;
}

static const struct cli_option own_options[] = {
	{ "at", 0, "TIME", "only the states at this time" },
	{ "path", 0, "GLOB", "only attributes whose path matches; may be repeated" },
	{ "format", 0, "text|tsv", "a table for people, or path, start, end, type and value" },
	{ "xml", 0, "FILE", "run an XML analysis: a file, or the name of a shipped one" },
	{ "analysis", 0, "ID", "which analysis, if the file has several" },
	{ "segments", 0, NULL, "print the segments that a pattern or call stack finds" },
	{ "view", 0, "ID", "print the rows of a view of the file" },
	{},
};

const struct cli_command cli_state = {
	.name = "state",
	.operands = "TRACE...",
	.summary = "Print the states of threads and CPUs, or of your own analysis",
	.description =
		"A state history is a tree of attributes, each with one value at any time. The\n"
		"kernel's has Trace Compass's attributes and codes, from any tracer. States always\n"
		"come from the whole trace: --at, --begin and --end only choose what is printed.",
	.examples = "# What every CPU was running half way through\n"
		    "sextant state perf.data --at +50% --path 'CPUs/*/Current_thread'\n"
		    "# One thread's states and system calls\n"
		    "sextant state trace.dat --path Threads/205 --path Threads/205/System_call\n"
		    "# Frequency and idle states, from a shipped analysis\n"
		    "sextant state lttng-session --xml cpu-power --format tsv",
	.groups = CLI_INPUT | CLI_TYPES | CLI_TIME,
	.names = SX_NAMES_LTTNG,
	.options = own_options,
	.run = run,
};
