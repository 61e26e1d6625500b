/* Running work on several threads. */
#pragma once

#include <pthread.h>

#include "base/error.h"

enum { SX_MAX_JOBS = 256 };

/* @jobs, or for 0 the number of CPUs that this process may use. */
unsigned sx_workers_count(unsigned jobs);

/*
 * Call @work for each index below @count, starting them in order, on up to @jobs threads of
 * which the caller's is worker 0. No index starts after a failure; the lowest one's error wins.
 */
struct sx_error *sx_workers_run(unsigned jobs, size_t count,
				struct sx_error *(*work)(void *context, size_t index,
							 unsigned worker),
				void *context);

/* A wait of some tens of microseconds costs about as much as sleeping and waking, so spin first. */
enum { SX_SPINS = 4000 };

static inline void sx_relax(void)
{
#if defined(__x86_64__) || defined(__i386__)
	__builtin_ia32_pause();
#endif
}

static inline void sx_unlockp(pthread_mutex_t **mutex)
{
	pthread_mutex_unlock(*mutex);
}

/* Hold @mutex until the end of the scope. */
#define SX_LOCK(mutex)      \
	SX_AUTO(sx_unlockp) \
	__attribute__((unused)) pthread_mutex_t *held_ = (pthread_mutex_lock(mutex), (mutex))
