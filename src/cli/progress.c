/* A progress bar on stderr, for work that takes long enough to wonder about. */
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "cli.h"

enum { WIDTH = 30, STEP_NS = 100000000, QUIET_STEPS = 5 };

static pthread_t painter;
static sem_t finished;
static bool is_running;

static bool rest(void)
{
	struct timespec until;

	clock_gettime(CLOCK_REALTIME, &until);
	until.tv_nsec += STEP_NS;
	until.tv_sec += until.tv_nsec / 1000000000;
	until.tv_nsec %= 1000000000;
	return sem_timedwait(&finished, &until) != 0;
}

static void *paint(void *trace)
{
	int steps = 0;

	while (rest()) {
		double done = sx_trace_progress(trace);

		if (++steps > QUIET_STEPS)
			fprintf(stderr, "\r[%-*.*s] %3.0f%%", WIDTH, (int)(done * WIDTH),
				"==============================", 100 * done);
	}
	if (steps > QUIET_STEPS)
		fputs("\r\033[K", stderr);
	return NULL;
}

void cli_progress_start(struct cli *cli)
{
	int64_t begin, end;

	if (is_running || !isatty(STDERR_FILENO))
		return;
	/* An ordered pass measures its progress against the range. The work will report any error.
	 */
	sx_error_free(sx_trace_range(cli->trace, &begin, &end));
	sem_init(&finished, 0, 0);
	is_running = !pthread_create(&painter, NULL, paint, cli->trace);
}

void cli_progress_stop(void)
{
	if (!is_running)
		return;
	sem_post(&finished);
	pthread_join(painter, NULL);
	is_running = false;
}
