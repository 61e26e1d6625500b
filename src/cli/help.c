/* Help, as text for --help or as a man page. */
#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "cli.h"

enum { COMMAND_COLUMN = 16, OPTION_COLUMN = 26 };

static const struct cli_command overview = {
	.operands = "TRACE...",
	.summary = "Read, convert and analyse perf, ftrace, LTTng and RTEMS traces",
	.description =
		"A TRACE is a file, a folder to search, or - for standard input. Its format comes\n"
		"from its content. Several traces merge into one timeline.",
	.examples = "sextant info perf.data\n"
		    "sextant convert perf.data -o out\n"
		    "sextant print trace.dat -e sched_switch\n"
		    "sextant report --help",
};

static const char *const statuses[] = {
	[CLI_DONE] = "Done, even if the tracer lost events",
	[CLI_FAILED] = "Failed",
	[CLI_USAGE] = "Wrong usage",
	[CLI_DAMAGED] = "The input was damaged, and all that was whole was used",
};

struct page {
	FILE *out;
	bool is_man;
};

static void put_lines(struct page page, const char *indent, const char *text)
{
	for (const char *c = text; *c; c++) {
		if (page.is_man && (c == text || c[-1] == '\n') && *c != '\n')
			fputs("\\&", page.out);
		else if (c == text || c[-1] == '\n')
			fputs(indent, page.out);
		if (page.is_man && strchr("\\-'`", *c))
			fputs(*c == '\\' ? "\\e" :
					   (*c == '-' ? "\\-" : (*c == '`' ? "\\(ga" : "\\(aq")),
			      page.out);
		else
			fputc(*c, page.out);
	}
	fputc('\n', page.out);
}

static void put_heading(struct page page, const char *title)
{
	fputs(page.is_man ? ".SH " : "\n", page.out);
	for (; *title; title++)
		fputc(page.is_man ? toupper(*title) : *title, page.out);
	fputs(page.is_man ? "\n" : ":\n", page.out);
}

static void put_item(struct page page, int column, const char *term, const char *text)
{
	if (page.is_man) {
		fputs(".TP\n.B\n", page.out);
		put_lines(page, "", term + strspn(term, " "));
	} else if ((int)strlen(term) > column - 4) {
		fprintf(page.out, "  %s\n%*s", term, column, "");
	} else {
		fprintf(page.out, "  %-*s", column - 2, term);
	}
	put_lines(page, "", text);
}

static void put_option(struct page page, const struct cli_option *option)
{
	char term[128];

	snprintf(term, sizeof(term), "-%c, --%s%s%s", option->letter ?: ' ', option->name,
		 option->value ? " " : "", option->value ?: "");
	if (!option->letter)
		memset(term, ' ', strlen("-x,"));
	put_item(page, OPTION_COLUMN, term, option->help);
}

static void put_options(struct page page, const struct cli_command *command)
{
	put_heading(page, "Options");
	for (const struct cli_option *own = command->options; own && own->name; own++)
		put_option(page, own);
	for (size_t i = 0; cli_common_options[i].name; i++)
		if (cli_common_groups[i] == ~0U || cli_common_groups[i] & command->groups)
			put_option(page, &cli_common_options[i]);
}

static void put_commands(struct page page)
{
	put_heading(page, "Commands");
	for (const struct cli_command *const *command = cli_commands; *command; command++)
		put_item(page, COMMAND_COLUMN, (*command)->name, (*command)->summary);
	put_heading(page, "Exit status");
	for (int status = 0; status <= CLI_DAMAGED; status++)
		put_item(page, COMMAND_COLUMN, (char[]){ '0' + status, 0 }, statuses[status]);
}

static void put_start(struct page page, const struct cli_command *command)
{
	const char *name = command->name ?: "", *dash = *name ? "-" : "";

	if (page.is_man)
		fprintf(page.out,
			".TH sextant%s%s 1 \"\" \"sextant %s\"\n.SH NAME\nsextant%s%s \\- %s\n.SH SYNOPSIS\n",
			dash, name, sx_version(), dash, name, command->summary);
	fprintf(page.out, "%ssextant %s [OPTION...] %s\n",
		page.is_man ? "" : "Usage: ", *name ? name : "COMMAND", command->operands);
	if (!page.is_man)
		fprintf(page.out, "\n%s.\n", command->summary);
	if (command->description) {
		fputs(page.is_man ? ".SH DESCRIPTION\n.nf\n" : "\n", page.out);
		put_lines(page, "", command->description);
		fputs(page.is_man ? ".fi\n" : "", page.out);
	}
}

void cli_print_help(FILE *out, const struct cli_command *command, bool as_man)
{
	struct page page = { out, as_man };

	put_start(page, command ?: &overview);
	if (command)
		put_options(page, command);
	else
		put_commands(page);
	put_heading(page, "Examples");
	fputs(as_man ? ".nf\n" : "", out);
	put_lines(page, "  ", (command ?: &overview)->examples);
	if (!as_man)
		return;
	fputs(command ? ".fi\n.SH SEE ALSO\n.BR sextant (1)\n" : ".fi\n.SH SEE ALSO\n", out);
	for (const struct cli_command *const *other = cli_commands; !command && *other; other++)
		fprintf(out, ".BR sextant-%s (1)\n", (*other)->name);
}
