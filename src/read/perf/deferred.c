/* Deferred call chains: a sample ends its chain with a cookie, and the user frames come later. */
#include "read/perf/sample.h"

enum { USER_MARK = -512, DEFERRED_MARK = -640 };

static int has_cookie(const void *cookie, const void *entry)
{
	return SX_CMP(*(const uint64_t *)cookie, ((const struct perf_cookie *)entry)->cookie);
}

const uint8_t *sx_perf_join_deferred(const struct perf *perf, const struct perf_event *event,
				     const uint8_t *record, struct sx_arena *arena)
{
	struct sx_span chain = sx_perf_sample_part(event, record, PERF_HAS_CALLCHAIN);
	const bool swap = perf->swap;

	if (chain.size < 16 ||
	    (int64_t)sx_load64(chain.data + chain.size - 16, swap) != DEFERRED_MARK)
		return record;

	uint64_t cookie = sx_load64(chain.data + chain.size - 8, swap);
	const struct perf_cookie *found =
		!perf->deferred.count ? NULL :
					bsearch(&cookie, perf->deferred.items, perf->deferred.count,
						sizeof(*found), has_cookie);
	struct sx_span user = sx_span_of("");

	if (found) {
		struct sx_cursor c = perf_body(perf_record_at(perf, found->position), swap);

		sx_cursor_u64(&c);
		user = sx_cursor_span(&c, 8 * (sx_cursor_u64(&c) & UINT16_MAX));
	}

	/* The mark becomes perf's usual one for user frames; with none, it goes with the cookie. */
	size_t kept = chain.data + chain.size - (user.size ? 8 : 16) - record;
	size_t rest = record + perf_size(record, swap) - (chain.data + chain.size);
	size_t size = kept + user.size + rest;
	uint64_t count = (kept + user.size - (chain.data - record)) / 8;

	if (size > UINT16_MAX)
		return record;

	uint8_t *copy = sx_arena_take(arena, size);

	if (copy) {
		memcpy(mempcpy(mempcpy(copy, record, kept), user.data, user.size),
		       chain.data + chain.size, rest);
		sx_store16(copy + 6, swap ? __builtin_bswap16(size) : size);
		sx_store64(copy + (chain.data - record) - 8,
			   swap ? __builtin_bswap64(count) : count);
		if (user.size)
			sx_store64(copy + kept - 8,
				   swap ? __builtin_bswap64(USER_MARK) : (uint64_t)USER_MARK);
	}
	return copy;
}
