#include <string.h>
#include <unistd.h>

#include "cli.h"

enum { MAX_XML = 32 };

struct session {
	struct sx_xml *files[MAX_XML];
	struct sx_xml_result *results[MAX_XML];
	struct sx_sql *sql;
};

static bool names_trace(const char *operand)
{
	return !strcmp(operand, "-") || !access(operand, F_OK) || !strpbrk(operand, " \t\n(*");
}

static struct sx_error *run_xml(struct cli *cli, struct session *s, size_t index)
{
	CLI_TRY(sx_xml_run(s->files[index], cli->trace, SX_XML_EVERYTHING, NULL,
			   &s->results[index]));

	struct sx_strings warnings = sx_xml_warnings(s->results[index]);

	for (size_t i = 0; i < warnings.count; i++)
		cli_say(warnings.items[i]);
	return sx_sql_add_xml(s->sql, s->results[index]);
}

static struct sx_error *ask(struct cli *cli, struct session *s)
{
	struct sx_strings xml = cli_values(cli, "xml");
	const char *query = NULL;

	if (xml.count > MAX_XML)
		return cli_usage("--xml may be given %d times at most", MAX_XML);
	if (cli->operands.count && (!names_trace(cli->operands.items[0]) || !**cli->operands.items))
		CLI_TRY(cli_shift(cli, "the query", &query));
	for (size_t i = 0; i < xml.count; i++)
		CLI_TRY(sx_xml_open(xml.items[i], &s->files[i]));
	CLI_TRY(cli_open(cli));
	CLI_TRY(sx_sql_open(cli->trace, &cli->select, &s->sql));
	for (size_t i = 0; i < xml.count; i++)
		CLI_TRY(run_xml(cli, s, i));
	return sx_sql_write(s->sql, query, cli_choice(cli, "format"), STDOUT_FILENO);
}

static struct sx_error *run(struct cli *cli)
{
	struct session s = {};
	struct sx_error *error = ask(cli, &s);

	sx_sql_close(s.sql);
	for (size_t i = 0; i < MAX_XML; i++) {
		sx_xml_result_close(s.results[i]);
		sx_xml_close(s.files[i]);
	}
	return error;
}

static const struct cli_option options[] = {
	{ "format", 0, "table|csv|jsonl", "how to write rows" },
	{ "xml", 0, "FILE", "add the states, segments and views of this analysis; repeatable" },
	{},
};

const struct cli_command cli_sql = {
	.name = "sql",
	.operands = "[QUERY] TRACE...",
	.summary = "Query events and states with SQL",
	.description =
		"Each kind of event is a table, named as LTTng names it, beside events, threads,\n"
		"states and thread_states. Times are nanoseconds. FIELD_label is a field's label.\n"
		"The dialect is SQLite's, and it only reads. With no query, the tables are listed.",
	.examples =
		"sextant sql perf.data\n"
		"sextant sql 'SELECT vec_label, count(*) FROM irq_softirq_entry GROUP BY 1' perf.data\n"
		"sextant sql 'SELECT state, sum(dur) FROM thread_states WHERE tid = 1 GROUP BY 1' trace.dat\n"
		"sextant sql 'SELECT * FROM sched_switch' lttng-session --cpu 0 --format csv",
	.groups = CLI_INPUT | CLI_TYPES | CLI_SELECT | CLI_NAMES,
	.names = SX_NAMES_LTTNG,
	.options = options,
	.run = run,
};
