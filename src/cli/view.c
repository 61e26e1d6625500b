/* sextant view */
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli.h"

/* A browser that does not start is no failure: the URL has been printed. */
static void open_browser(const char *url)
{
	const char *chosen = getenv("BROWSER");
	char *command[] = { (char *)(chosen && *chosen ? chosen : "xdg-open"), (char *)url, NULL };
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;

	/* Without a display, xdg-open would start a text browser in this terminal. */
	if (command[0] != chosen && !getenv("DISPLAY") && !getenv("WAYLAND_DISPLAY"))
		return;
	posix_spawn_file_actions_init(&actions);
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_RDWR, 0);
	/* In a session of its own, the browser outlives our Ctrl-C. */
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
	if (posix_spawnp(NULL, command[0], &actions, &attributes, command, environ))
		cli_say("cannot start a browser; open the URL yourself, or set BROWSER");
	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&actions);
}

static struct sx_error *run(struct cli *cli)
{
	struct sx_server *server;
	long port = 0;

	CLI_TRY(cli_number(cli, "port", 0, 65535, &port));
	if (cli->operands.count)
		CLI_TRY(cli_open(cli));

	struct sx_server_options options = {
		.size = sizeof(options),
		.port = port,
		.secret = cli_value(cli, "secret"),
		.trace = cli->trace,
		.paths = cli->operands,
		.xml = cli_values(cli, "xml"),
		.open = &cli->open,
		.names = cli->select.names,
	};

	CLI_TRY(sx_server_open(&options, &server));
	cli->handles_stop = true;
	puts(sx_server_url(server));
	fflush(stdout);
	if (isatty(STDERR_FILENO))
		cli_say("serving until Ctrl-C");
	if (!cli_value(cli, "no-open"))
		open_browser(sx_server_url(server));
	/* The signal may go to another thread, so it need not end this wait. */
	while (!__atomic_load_n(cli->open.stop, __ATOMIC_RELAXED))
		poll(NULL, 0, 50);
	sx_server_close(server);
	return NULL;
}

const struct cli_command cli_view = {
	.name = "view",
	.operands = "[TRACE...]",
	.summary = "Show a timeline in the browser",
	.description =
		"Serves a page with threads, CPUs, custom views, events and reports, on the\n"
		"loopback address, until Ctrl-C. The first line of output is its URL. Press ? in\n"
		"the page for the keys. The Trace Server Protocol, for editors, is at tsp/api\n"
		"under that URL.",
	.examples = "sextant view perf.data\n"
		    "sextant view trace.dat --xml my-view.xml\n"
		    "# For the VS Code trace extension\n"
		    "sextant view --port 8080 --secret \"$SECRET\" --no-open\n",
	.groups = CLI_INPUT | CLI_TYPES | CLI_NAMES,
	.names = SX_NAMES_NATIVE,
	.options =
		(const struct cli_option[]){
			{ "xml", 0, "FILE",
			  "Add the views of an XML file; reloaded when it is saved" },
			{ "port", 0, "N", "Listen on this port (default 0: any free one)" },
			{ "secret", 0, "TEXT", "Start every path with this (default: random)" },
			{ "no-open", 0, NULL, "Do not start a browser" },
			{},
		},
	.run = run,
};
