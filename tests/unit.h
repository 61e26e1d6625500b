/* What the cmocka tests share. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/error.h"

#define FIXTURE(name) PROJECT_DIR "/tests/fixtures/" name

#define assert_ok(call)                                             \
	do {                                                        \
		struct sx_error *failure_ = (call);                 \
		if (failure_)                                       \
			fail_msg("%s", sx_error_message(failure_)); \
	} while (0)

/* A seeded generator (splitmix64), so that property tests repeat exactly. */
static inline uint64_t random_next(uint64_t *state)
{
	uint64_t z = *state += 0x9e3779b97f4a7c15;

	z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
	z = (z ^ z >> 27) * 0x94d049bb133111eb;
	return z ^ z >> 31;
}
