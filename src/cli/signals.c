/* Ctrl-C, a closed pipe, and an input that shrinks while it is mapped. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli.h"

static volatile sig_atomic_t stop;
static const struct cli *running;

static void on_stop(int number)
{
	if (stop || !running->handles_stop) {
		signal(number, SIG_DFL);
		raise(number);
	}
	stop = number;
}

void cli_catch_signals(struct cli *cli)
{
	static const int stops[] = { SIGINT, SIGTERM, SIGHUP };
	struct sigaction action = { .sa_handler = on_stop }, before;

	running = cli;
	cli->open.stop = &stop;
	for (size_t i = 0; i < sizeof(stops) / sizeof(*stops); i++)
		if (!sigaction(stops[i], NULL, &before) && before.sa_handler != SIG_IGN)
			sigaction(stops[i], &action, NULL);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
}
