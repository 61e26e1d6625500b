/* Reading the command line. */
#include <errno.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "cli.h"

enum { MAX_OPTIONS = 48, FIRST_LONG = 256, MAX_IDS = 1 << 20 };

#define COMMON_OPTIONS(X)                                                                       \
	X(CLI_WHAT, "event", 'e', "GLOB",                                                       \
	  "only these events, by native or LTTng name; repeatable")                             \
	X(CLI_WHAT, "filter", 0, "EXPR", "only events for which this ftrace filter holds")      \
	X(CLI_WHERE, "cpu", 0, "LIST", "only these CPUs, such as 0,2-3")                        \
	X(CLI_WHERE, "tid", 0, "LIST", "only these threads")                                    \
	X(CLI_TIME, "begin", 0, "TIME", "start here: seconds, or +1.5s, +200ms, +50%")          \
	X(CLI_TIME, "end", 0, "TIME", "stop here")                                              \
	X(CLI_NAMES, "names", 0, "native|lttng", "name events as recorded, or as LTTng does")   \
	X(CLI_TYPES, "cast", 0, "EVENT.FIELD=TYPE", "give a field another type; repeatable")    \
	X(CLI_TYPES, "types", 0, "FILE", "read such declarations from a type file")             \
	X(CLI_TYPES, "debuginfo", 0, "FILE", "take probe types and symbols from this ELF file") \
	X(CLI_INPUT, "formats", 0, "PATH", "format files that the recording lacks")             \
	X(CLI_INPUT, "kallsyms", 0, "FILE", "kernel symbols, as in /proc/kallsyms")             \
	X(CLI_INPUT, "btf", 0, "FILE", "the kernel's BTF, for the values of enum names")        \
	X(CLI_INPUT, "machine", 0, "NAME", "the traced machine, if the recording does not say") \
	X(CLI_INPUT, "offset", 0, "[TRACE=]TIME", "move a trace in time; repeatable")           \
	X(CLI_INPUT, "duration", 0, "TIME", "how long to read from tcp://HOST[:PORT]")          \
	X(CLI_INPUT, "jobs", 'j', "N", "threads to use; one for each CPU by default")           \
	X(~0U, "help", 'h', NULL, "show this help")

#define OPTION(group, ...) { __VA_ARGS__ },
#define GROUP(group, ...) group,
const struct cli_option cli_common_options[] = { COMMON_OPTIONS(OPTION){} };
const unsigned cli_common_groups[] = { COMMON_OPTIONS(GROUP) };

struct cli_given {
	const struct cli_option *options[MAX_OPTIONS];
	size_t counts[MAX_OPTIONS], option_count, room;
	int32_t *cpus, *tids;
	const char *values[]; /* @room for each option */
};

struct sx_error *cli_usage(const char *format, ...)
{
	char message[512];
	va_list args;

	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	return sx_error_make(SX_ERR_USAGE, message);
}

static size_t find(const struct cli_given *given, const char *name)
{
	size_t i = 0;

	while (i < given->option_count && strcmp(given->options[i]->name, name) != 0)
		i++;
	return i;
}

struct sx_strings cli_values(const struct cli *cli, const char *name)
{
	const struct cli_given *given = cli->given;
	size_t i = find(given, name);

	if (i == given->option_count)
		return (struct sx_strings){};
	return (struct sx_strings){ &given->values[i * given->room], given->counts[i] };
}

const char *cli_value(const struct cli *cli, const char *name)
{
	struct sx_strings values = cli_values(cli, name);

	return values.count ? values.items[values.count - 1] : NULL;
}

static int place_among(const char *words, const char *word)
{
	for (int place = 0; *words; place++) {
		size_t length = strcspn(words, "|");

		if (length == strlen(word) && !strncasecmp(words, word, length))
			return place;
		words += length + (words[length] == '|');
	}
	return -1;
}

int cli_choice(const struct cli *cli, const char *name)
{
	const char *word = cli_value(cli, name);

	return word ? place_among(cli->given->options[find(cli->given, name)]->value, word) : 0;
}

struct sx_error *cli_number(const struct cli *cli, const char *name, long low, long high, long *out)
{
	const char *text = cli_value(cli, name);
	char *end;

	if (!text)
		return NULL;
	errno = 0;
	*out = strtol(text, &end, 10);
	if (errno || end == text || *end || *out < low || *out > high)
		return cli_usage("--%s takes a number from %ld to %ld, not '%s'", name, low, high,
				 text);
	return NULL;
}

struct sx_error *cli_shift(struct cli *cli, const char *what, const char **out)
{
	if (!cli->operands.count)
		return cli_usage("%s is missing", what);
	*out = *cli->operands.items++;
	cli->operands.count--;
	return NULL;
}

static long parse_id(const char *text, char **end)
{
	return strtol(text, end, strncasecmp(text, "0x", 2) ? 10 : 16);
}

/* Lists such as "0,2-3". */
static struct sx_error *parse_ids(const struct cli *cli, const char *name, int32_t **ids,
				  struct sx_ids *out)
{
	struct sx_strings lists = cli_values(cli, name);

	for (size_t i = 0; i < lists.count; i++) {
		for (char *at = (char *)lists.items[i], *end;; at = end + 1) {
			long low = parse_id(at, &end),
			     high = *end == '-' ? parse_id(end + 1, &end) : low;

			if (end == at || (*end && *end != ',') || low < 0 || high < low ||
			    high > INT32_MAX || high - low >= MAX_IDS - (long)out->count)
				return cli_usage("--%s takes a list such as 0,2-3, not '%s'", name,
						 lists.items[i]);

			int32_t *more =
				realloc(*ids, (out->count + high - low + 1) * sizeof(*more));

			if (!more)
				return sx_error_make(SX_ERR_NOMEM, "out of memory");
			out->items = *ids = more;
			for (long k = 0; k <= high - low; k++)
				more[out->count++] = low + k;
			if (!*end)
				break;
		}
	}
	return NULL;
}

static struct sx_error *take_common(struct cli *cli)
{
	const char *duration = cli_value(cli, "duration");
	long jobs = 0;

	CLI_TRY(cli_number(cli, "jobs", 1, 256, &jobs));
	cli->open = (struct sx_open_options){
		sizeof(cli->open),
		.jobs = jobs,
		.formats = cli_values(cli, "formats"),
		.kallsyms = cli_value(cli, "kallsyms"),
		.btf = cli_value(cli, "btf"),
		.machine = cli_value(cli, "machine"),
		.casts = cli_values(cli, "cast"),
		.types = cli_values(cli, "types"),
		.debuginfo = cli_values(cli, "debuginfo"),
		.offsets = cli_values(cli, "offset"),
	};
	if (duration)
		CLI_TRY(sx_duration_parse(duration, &cli->open.duration_ns));
	if (duration && cli->open.duration_ns <= 0)
		return cli_usage("--duration must be above zero");
	cli->select = (struct sx_iter_options){
		sizeof(cli->select),
		.names = cli_value(cli, "names") ? (enum sx_names)cli_choice(cli, "names") :
						   cli->command->names,
		.events = cli_values(cli, "event"),
		.filter = cli_value(cli, "filter"),
	};
	CLI_TRY(parse_ids(cli, "cpu", &cli->given->cpus, &cli->select.cpus));
	return parse_ids(cli, "tid", &cli->given->tids, &cli->select.tids);
}

static void list_options(struct cli_given *given, const struct cli_command *command,
			 struct option *longs, char *letters)
{
	for (const struct cli_option *own = command->options; own && own->name; own++)
		given->options[given->option_count++] = own;
	for (size_t i = 0; cli_common_options[i].name; i++)
		if (cli_common_groups[i] == ~0U || cli_common_groups[i] & command->groups)
			given->options[given->option_count++] = &cli_common_options[i];
	*letters++ = ':';
	for (size_t i = 0; i < given->option_count; i++) {
		const struct cli_option *option = given->options[i];

		longs[i] = (struct option){ option->name, !!option->value, NULL, FIRST_LONG + i };
		if (option->letter)
			*letters++ = option->letter;
		if (option->letter && option->value)
			*letters++ = ':';
	}
}

struct sx_error *cli_parse(struct cli *cli, int argc, char **argv)
{
	struct cli_given *given = calloc(1, sizeof(*given) + sizeof(char *) * MAX_OPTIONS * argc);
	struct option longs[MAX_OPTIONS + 1] = {};
	char letters[2 * MAX_OPTIONS + 2] = {};

	if (!given)
		return sx_error_make(SX_ERR_NOMEM, "out of memory");
	cli->given = given;
	given->room = argc;
	list_options(given, cli->command, longs, letters);
	for (int found; (found = getopt_long(argc, argv, letters, longs, NULL)) != -1;) {
		if (found == ':')
			return cli_usage("%s needs a value", argv[optind - 1]);
		if (found == '?' && optopt > 0 && optopt < FIRST_LONG)
			return cli_usage("%s has no option -%c", cli->command->name, optopt);
		if (found == '?')
			return cli_usage("%s has no option %s", cli->command->name,
					 argv[optind - 1]);

		size_t i = found >= FIRST_LONG ? found - FIRST_LONG : 0;

		while (found < FIRST_LONG && given->options[i]->letter != found)
			i++;

		const struct cli_option *option = given->options[i];

		if (option->value && strchr(option->value, '|') && option->value[0] >= 'a' &&
		    place_among(option->value, optarg) < 0)
			return cli_usage("--%s takes %s, not '%s'", option->name, option->value,
					 optarg);
		if (given->counts[i] < given->room)
			given->values[i * given->room + given->counts[i]++] =
				option->value ? optarg : "";
	}
	cli->operands = (struct sx_strings){ (const char *const *)argv + optind, argc - optind };
	return take_common(cli);
}

void cli_release(struct cli *cli)
{
	if (cli->given) {
		free(cli->given->cpus);
		free(cli->given->tids);
	}
	free(cli->given);
}
