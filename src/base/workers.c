#include "base/workers.h"

#include <sched.h>

struct crew {
	struct sx_error *(*work)(void *context, size_t index, unsigned worker);
	void *context;
	pthread_mutex_t lock;
	size_t next, count, failed;
	struct sx_error *error;
};

struct worker {
	struct crew *crew;
	pthread_t thread;
	unsigned number;
};

unsigned sx_workers_count(unsigned jobs)
{
	cpu_set_t set;

	if (!jobs)
		jobs = sched_getaffinity(0, sizeof(set), &set) ? 1 : CPU_COUNT(&set);
	return SX_MIN(jobs, SX_MAX_JOBS);
}

static void *serve(void *argument)
{
	struct worker *worker = argument;
	struct crew *crew = worker->crew;

	pthread_mutex_lock(&crew->lock);
	while (!crew->error && crew->next < crew->count) {
		size_t index = crew->next++;

		pthread_mutex_unlock(&crew->lock);
		struct sx_error *error = crew->work(crew->context, index, worker->number);
		pthread_mutex_lock(&crew->lock);
		if (error && (!crew->error || index < crew->failed)) {
			sx_error_free(crew->error);
			crew->error = SX_MOVE(error);
			crew->failed = index;
		}
		sx_error_free(error);
	}
	pthread_mutex_unlock(&crew->lock);
	return NULL;
}

struct sx_error *sx_workers_run(unsigned jobs, size_t count,
				struct sx_error *(*work)(void *context, size_t index,
							 unsigned worker),
				void *context)
{
	struct crew crew = { work, context, PTHREAD_MUTEX_INITIALIZER, .count = count };
	struct worker workers[SX_MAX_JOBS];
	unsigned started = 1;

	jobs = sx_workers_count(jobs);
	/* With fewer threads than asked for, the work is only slower. */
	for (; started < SX_MIN(jobs, count); started++) {
		workers[started] = (struct worker){ &crew, .number = started };
		if (pthread_create(&workers[started].thread, NULL, serve, &workers[started]))
			break;
	}
	serve(&(struct worker){ &crew });
	while (--started)
		pthread_join(workers[started].thread, NULL);
	return crew.error;
}
