/* What the subcommands share: their description, the common options, and the way out. */
#pragma once

#include <sextant/sextant.h>
#include <stdio.h>

enum { CLI_DONE, CLI_FAILED, CLI_USAGE, CLI_DAMAGED };

/* Groups of common options. */
enum {
	CLI_INPUT = 1, /* --formats --kallsyms --btf --machine --offset --duration --jobs */
	CLI_TYPES = 2, /* --cast --types --debuginfo */
	CLI_TIME = 4, /* --begin --end */
	CLI_WHERE = 8, /* --cpu --tid */
	CLI_WHAT = 16, /* --event --filter */
	CLI_NAMES = 32, /* --names */
	CLI_SELECT = CLI_TIME | CLI_WHERE | CLI_WHAT,
};

struct cli_option {
	const char *name; /* "output", for --output; NULL ends a list */
	char letter; /* or 0 */
	const char *value; /* "FILE", or "a|b|c" to allow only those words; NULL for a switch */
	const char *help;
};

struct cli;

struct cli_command {
	const char *name;
	const char *operands; /* "TRACE..." */
	const char *summary; /* one line */
	const char *description; /* paragraphs wrapped at 80 columns; may be NULL */
	const char *examples; /* lines, each a whole command or a "# comment" */
	unsigned groups;
	enum sx_names names; /* when --names is not given */
	const struct cli_option *options;
	/* SX_ERR_USAGE gives status 2, other errors 1, and damage in the opened trace 3. */
	struct sx_error *(*run)(struct cli *cli);
};

struct cli {
	const struct cli_command *command;
	struct sx_strings operands; /* a command may take its own off the front */
	struct sx_open_options open; /* from the common options; may be changed before cli_open() */
	struct sx_iter_options select; /* the same; cli_open() adds the times */
	struct sx_trace *trace; /* after cli_open(); reported on and closed at the end */
	/*
	 * While set, Ctrl-C only raises *@open.stop, so that the command can tidy up. Otherwise
	 * it ends the program.
	 */
	volatile bool handles_stop;
	struct cli_given *given;
};

/* The option's last value, "" for a switch, or NULL if it was not given. */
const char *cli_value(const struct cli *cli, const char *name);
struct sx_strings cli_values(const struct cli *cli, const char *name);
/* The place of the option's value among its "a|b|c", or 0 if it was not given. */
int cli_choice(const struct cli *cli, const char *name);
/* Leaves *@out alone if the option was not given. */
struct sx_error *cli_number(const struct cli *cli, const char *name, long low, long high,
			    long *out);
/* Take the first operand off, or fail with "WHAT is missing". */
struct sx_error *cli_shift(struct cli *cli, const char *what, const char **out);

/* Open the operands as @cli->trace, and finish @cli->select. */
struct sx_error *cli_open(struct cli *cli);
/* Whether stdout is a terminal that wants colour. */
bool cli_has_colour(void);
/* Show a progress bar during long work, if stderr is a terminal. It ends with the command. */
void cli_progress_start(struct cli *cli);
void cli_progress_stop(void);

/* A file appears only when it is whole. A link, a pipe or a device is simply written to. */
struct sx_error *cli_save(const char *path, const char *text, bool may_replace);
/* Write to standard output. */
struct sx_error *cli_put(const char *text);

struct sx_error *cli_usage(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Print "sextant: text" on stderr, with control characters escaped. */
void cli_say(const char *text);

#define CLI_TRY(call)                             \
	do {                                      \
		struct sx_error *tried_ = (call); \
		if (tried_)                       \
			return tried_;            \
	} while (0)

/* For main(). */
extern const struct cli_command *const cli_commands[]; /* ends with NULL */
extern const struct cli_option cli_common_options[];
extern const unsigned cli_common_groups[];
struct sx_error *cli_parse(struct cli *cli, int argc, char **argv);
void cli_release(struct cli *cli);
/* For a NULL @command, about the whole program. */
void cli_print_help(FILE *out, const struct cli_command *command, bool as_man);
void cli_catch_signals(struct cli *cli);
/* A message if an input shrank while it was read, which makes all results worthless; else NULL. */
const char *cli_shrunken_file(void);
