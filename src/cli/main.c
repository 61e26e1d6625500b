/* Choosing the subcommand, opening its traces, and turning the outcome into an exit status. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli.h"

extern const struct cli_command cli_info, cli_convert, cli_print, cli_formats, cli_state,
	cli_report, cli_why, cli_sql, cli_view, cli_new_analysis, cli_probe;

const struct cli_command *const cli_commands[] = {
	&cli_info, &cli_convert, &cli_print, &cli_formats,	&cli_state, &cli_report,
	&cli_why,  &cli_sql,	 &cli_view,  &cli_new_analysis, &cli_probe, NULL,
};

static void say(const char *prefix, const char *text)
{
	char *safe = sx_text_for_terminal(text);

	fprintf(stderr, "%s%s\n", prefix, safe ? safe : "out of memory");
	free(safe);
}

void cli_say(const char *text)
{
	say("sextant: ", text);
}

bool cli_has_colour(void)
{
	const char *terminal = getenv("TERM"), *no_colour = getenv("NO_COLOR");

	return isatty(STDOUT_FILENO) && !(no_colour && *no_colour) && terminal &&
	       strcmp(terminal, "dumb") != 0;
}

static struct sx_error *take_time(struct cli *cli, const char *name, bool *is_given, int64_t *out)
{
	const char *text = cli_value(cli, name);

	*is_given = text;
	return text ? sx_trace_parse_time(cli->trace, text, out) : NULL;
}

struct sx_error *cli_open(struct cli *cli)
{
	struct sx_iter_options *select = &cli->select;
	bool handles_stop = cli->handles_stop, is_capture = false;

	if (!cli->operands.count)
		return cli_usage("name a trace: a file, a folder, or - for standard input");
	/* Ctrl-C ends a capture from a live target, and the command goes on with what it has. */
	for (size_t i = 0; i < cli->operands.count; i++)
		is_capture |= strstr(cli->operands.items[i], "://") != NULL;
	cli->handles_stop = is_capture;
	CLI_TRY(sx_trace_open_many(cli->operands, &cli->open, &cli->trace));
	*(volatile sig_atomic_t *)cli->open.stop = 0;
	cli->handles_stop = handles_stop;
	CLI_TRY(take_time(cli, "begin", &select->has_begin, &select->begin));
	CLI_TRY(take_time(cli, "end", &select->has_end, &select->end));
	if (select->has_begin && select->has_end && select->begin > select->end)
		return cli_usage("--begin is after --end");
	return NULL;
}

static void show_note(enum sx_note_kind kind, const char *text, void *is_damaged)
{
	*(bool *)is_damaged |= kind == SX_NOTE_DAMAGE;
	cli_say(text);
}

static int conclude(struct cli *cli, const struct sx_error *error)
{
	bool is_damaged = false;

	/* Whoever read the output has had enough, as `head` does. */
	if (error && sx_error_code(error) == SX_ERR_STOPPED && !(cli->open.stop && *cli->open.stop))
		return CLI_DONE;
	if (cli->trace && !cli_shrunken_file())
		sx_trace_notes(cli->trace, show_note, &is_damaged);
	if (!error) {
		if (is_damaged)
			say("  hint: ", "everything that was whole has been used");
		return is_damaged ? CLI_DAMAGED : CLI_DONE;
	}
	cli_say(sx_error_message(error));
	if (sx_error_hint(error))
		say("  hint: ", sx_error_hint(error));
	else if (sx_error_code(error) == SX_ERR_USAGE)
		fprintf(stderr, "  hint: see `sextant %s --help`\n", cli->command->name);
	return sx_error_code(error) == SX_ERR_USAGE ? CLI_USAGE : CLI_FAILED;
}

static int run(const struct cli_command *command, int argc, char **argv)
{
	struct cli cli = { command };
	struct sx_error *error = cli_parse(&cli, argc, argv);

	if (!error && cli_value(&cli, "help")) {
		cli_print_help(stdout, command, false);
	} else if (!error) {
		cli_catch_signals(&cli);
		error = command->run(&cli);
		cli_progress_stop();
	}
	if (!error && (fflush(stdout) || ferror(stdout)) && errno != EPIPE)
		error = sx_error_make(SX_ERR_SYSTEM, "cannot write standard output");

	if (cli_shrunken_file()) {
		sx_error_free(error);
		error = sx_error_make(SX_ERR_TRUNCATED, cli_shrunken_file());
	}

	int status = conclude(&cli, error);

	sx_error_free(error);
	sx_trace_close(cli.trace);
	cli_release(&cli);
	return status;
}

static const struct cli_command *find_command(const char *name)
{
	const struct cli_command *const *command = cli_commands;

	while (*command && strcmp((*command)->name, name) != 0)
		command++;
	return *command;
}

int main(int argc, char **argv)
{
	const char *word = argc > 1 ? argv[1] : "";
	bool as_man = !strcmp(word, "man");
	bool wants_help =
		as_man || !strcmp(word, "help") || !strcmp(word, "--help") || !strcmp(word, "-h");
	const char *name = wants_help && argc > 2 ? argv[2] : word;
	const struct cli_command *command = find_command(name);

	if (wants_help && (command || argc == 2)) {
		cli_print_help(stdout, command, as_man);
		return CLI_DONE;
	}
	if (command)
		return run(command, argc - 1, argv + 1);
	if (!strcmp(word, "--version")) {
		printf("sextant %s\n", sx_version());
		return CLI_DONE;
	}
	if (argc == 1) {
		cli_print_help(stderr, NULL, false);
		return CLI_USAGE;
	}
	say("sextant: no such command: ", name);
	say("  hint: ", "see `sextant --help`");
	return CLI_USAGE;
}
