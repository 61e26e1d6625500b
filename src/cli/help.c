/* A subcommand's --help. */
#include <stdio.h>
#include <string.h>

#include "cli.h"

enum { HELP_COLUMN = 26 };

static void print_option(const struct cli_option *option)
{
	int width = option->letter ? printf("  -%c, ", option->letter) : printf("      ");

	width += printf("--%s", option->name);
	if (option->value)
		width += printf(" %s", option->value);
	if (width > HELP_COLUMN - 2) {
		putchar('\n');
		width = 0;
	}
	printf("%*s%s\n", HELP_COLUMN - width, "", option->help);
}

void cli_print_help(const struct cli_command *command)
{
	printf("Usage: sextant %s [OPTION...] %s\n\n%s.\n", command->name, command->operands,
	       command->summary);
	if (command->description)
		printf("\n%s\n", command->description);
	printf("\nOptions:\n");
	for (const struct cli_option *own = command->options; own && own->name; own++)
		print_option(own);
	for (size_t i = 0; cli_common_options[i].name; i++)
		if (cli_common_groups[i] == ~0U || cli_common_groups[i] & command->groups)
			print_option(&cli_common_options[i]);
	printf("\nExamples:\n");
	for (const char *line = command->examples; *line;) {
		size_t length = strcspn(line, "\n");

		printf("  %.*s\n", (int)length, line);
		line += length + (line[length] == '\n');
	}
}
