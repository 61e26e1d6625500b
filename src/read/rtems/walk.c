#include "read/rtems/walk.h"

#include <math.h>

#define SECOND UINT64_C(1000000000)
#define ONE_NS (UINT64_C(1) << SX_RTEMS_FRACTION_BITS)
#define LATEST_NS 0x1p62

enum {
	/* The uptime is read just before the counter; more than this between them is a fault. */
	TOLERANCE_NS = 1000000,
	/* With no pair at its other end, a segment only shows steps back that are this small. */
	OPEN_BACK_FROM = SX_RTEMS_WRAP - SX_RTEMS_WRAP / 64,
};

enum { SWITCHES = SX_RTEMS_RUNS | SX_RTEMS_RUNS_NEXT };

/* What a segment holds. */
struct extent {
	uint64_t count;
	uint64_t ticks; /* from its first item to its last */
	uint64_t span; /* the same, but up to the pair that closes it, if one does */
	uint64_t steps_back;
	uint32_t first_counter, last_counter;
	unsigned traits;
	const uint8_t *last_switch;
	bool is_closed;
	uint64_t uptime; /* of the closing pair */
	struct sx_rtems_place end;
};

/* Make @place->at an item, moving on to the next chunk if need be. False at the end. */
static bool settle(const struct sx_rtems *rtems, struct sx_rtems_place *place)
{
	const struct sx_file *file = &rtems->source->file;

	while (place->at == place->end) {
		if (place->next_chunk == rtems->chunks.size)
			return false;

		const struct sx_rtems_chunk *chunk =
			(const void *)(rtems->chunks.data + place->next_chunk);

		sx_file_release(&rtems->chunks, &place->table_mark, place->next_chunk);
		place->next_chunk += chunk->cpu == place->cpu ? sizeof(*chunk) : SX_RTEMS_BLOCK;
		if (chunk->cpu != place->cpu)
			continue;
		place->lost += chunk->lost;
		place->at = file->data + chunk->offset;
		place->end = place->at + (size_t)chunk->count * rtems->item_size;
		sx_file_release(file, &place->file_mark, chunk->offset);
	}
	return true;
}

/* Whether a whole pair starts at the settled @place. */
static bool is_pair(const struct sx_rtems *rtems, struct sx_rtems_place place, uint64_t *uptime)
{
	const uint8_t *low = place.at;

	place.at += rtems->item_size;
	place.lost = 0;
	if (!(sx_rtems_traits(rtems, low) & SX_RTEMS_LOW) || !settle(rtems, &place) || place.lost ||
	    !(sx_rtems_traits(rtems, place.at) & SX_RTEMS_HIGH))
		return false;
	*uptime = sx_rtems_uptime(rtems, low, place.at);
	return true;
}

/* The counter of the first item that has one. */
static uint32_t first_counter(const struct sx_rtems *rtems, struct sx_rtems_place place)
{
	for (; settle(rtems, &place) && !place.lost; place.at += rtems->item_size)
		if (!(sx_rtems_traits(rtems, place.at) & SX_RTEMS_UNTIMED))
			return sx_rtems_counter(rtems, place.at);
	return 0;
}

/* The ticks from *@counter to the item that starts with @word, whose counter it becomes. */
SX_INLINE uint32_t ticks_to(uint32_t word, uint32_t *counter)
{
	uint32_t ticks = ((word >> SX_RTEMS_EVENT_BITS) - *counter) % SX_RTEMS_WRAP;

	*counter = word >> SX_RTEMS_EVENT_BITS;
	return ticks;
}

/* Add the item at @e->end, and those that follow in its chunk up to an UPTIME_LOW. */
SX_INLINE void measure_items(const struct sx_rtems *rtems, struct extent *e, uint32_t back_from,
			     bool swap)
{
	const uint8_t *start = e->end.at, *at = start, *end = e->end.end;
	const size_t item_size = rtems->item_size;
	uint32_t counter = e->last_counter;
	uint64_t sum = 0, steps_back = 0;
	unsigned all = 0;

	for (; at < end; at += item_size) {
		uint32_t word = sx_load32(at, swap);
		unsigned traits = rtems->traits[word % SX_RTEMS_EVENTS];

		all |= traits;
		if (SX_UNLIKELY(traits & (SX_RTEMS_LOW | SX_RTEMS_UNTIMED))) {
			if (traits & SX_RTEMS_UNTIMED)
				continue;
			if (at != start)
				break;
		}

		uint32_t ticks = ticks_to(word, &counter);

		if (SX_LIKELY(ticks < back_from))
			sum += ticks;
		else
			steps_back++;
	}
	e->count += (at - start) / item_size;
	e->ticks += sum;
	e->steps_back += steps_back;
	e->traits |= all;
	e->last_counter = counter;
	e->end.at = at;
	if (all & SWITCHES) {
		do
			at -= item_size;
		while (!(sx_rtems_traits(rtems, at) & SWITCHES));
		e->last_switch = at;
	}
}

/* The segment that starts at the settled @place. */
static struct extent measure(const struct sx_rtems *rtems, struct sx_rtems_place place,
			     uint32_t back_from)
{
	struct extent e = { .end = place };

	e.end.lost = 0;
	e.first_counter = e.last_counter = first_counter(rtems, e.end);
	do {
		if (rtems->swap)
			measure_items(rtems, &e, back_from, true);
		else
			measure_items(rtems, &e, back_from, false);
		if (!settle(rtems, &e.end) || e.end.lost)
			break;
		e.is_closed = is_pair(rtems, e.end, &e.uptime);
	} while (!e.is_closed);
	e.span = e.ticks;
	if (e.is_closed) {
		uint32_t ticks =
			ticks_to(sx_rtems_word(rtems, e.end.at), &(uint32_t){ e.last_counter });

		e.span += ticks < back_from ? ticks : 0;
		e.steps_back += ticks >= back_from;
	}
	return e;
}

/* @ticks is below SX_RTEMS_WRAP. */
SX_INLINE void advance(struct sx_rtems_time *time, struct sx_rtems_time tick, uint32_t ticks)
{
	uint64_t fraction = time->fraction + ticks * tick.fraction;

	time->ns += ticks * tick.ns + (fraction >> SX_RTEMS_FRACTION_BITS);
	time->fraction = fraction % ONE_NS;
}

static struct sx_rtems_time later(struct sx_rtems_time time, struct sx_rtems_time tick,
				  uint64_t ticks)
{
	uint64_t wraps = ticks / SX_RTEMS_WRAP;
	struct sx_rtems_time wrap = {};

	advance(&time, tick, ticks % SX_RTEMS_WRAP);
	advance(&wrap, tick, SX_RTEMS_WRAP / 2);
	advance(&wrap, tick, SX_RTEMS_WRAP / 2);
	for (; wraps; wraps--)
		advance(&time, wrap, 1);
	return time;
}

static bool is_before(struct sx_rtems_time a, struct sx_rtems_time b)
{
	return a.ns < b.ns || (a.ns == b.ns && a.fraction < b.fraction);
}

/* Its nanoseconds may be negative. */
static struct sx_rtems_time earlier(struct sx_rtems_time time, struct sx_rtems_time tick,
				    uint64_t ticks)
{
	struct sx_rtems_time span = later((struct sx_rtems_time){}, tick, ticks);

	return (struct sx_rtems_time){ time.ns - span.ns - (time.fraction < span.fraction),
				       (time.fraction - span.fraction) % ONE_NS };
}

/* The target rounds down, so the next value is taken: a whole nanosecond then stays whole. */
static struct sx_rtems_time time_of(uint64_t uptime)
{
	uint64_t part = ((uptime & UINT32_MAX) + 1) * SECOND;

	return (struct sx_rtems_time){ (uptime >> 32) * SECOND + (part >> 32),
				       (part & UINT32_MAX) << (SX_RTEMS_FRACTION_BITS - 32) };
}

static double ns_of(const struct sx_rtems *rtems, double ticks)
{
	return ticks * SECOND / rtems->frequency;
}

static double tolerance_ns(const struct sx_rtems *rtems)
{
	return fmin(TOLERANCE_NS + ns_of(rtems, 1), ns_of(rtems, SX_RTEMS_WRAP) / 4);
}

/* How much longer the counter makes a closed segment than its two uptimes do. */
static double excess_ns(const struct sx_rtems *rtems, const struct extent *e, uint64_t uptime)
{
	return ns_of(rtems, e->span) - (int64_t)(e->uptime - uptime) * 0x1p-32 * SECOND;
}

/*
 * A step back looks like almost a whole wrap. Between two pairs the number of such false wraps is
 * known, and they are the largest steps. Elsewhere, a pair would have come within one wrap.
 */
static uint32_t find_back_from(const struct sx_rtems *rtems, struct sx_rtems_place place,
			       const struct extent *e, const uint64_t *uptime)
{
	if (!uptime || !e->is_closed)
		return e->span > SX_RTEMS_WRAP ? OPEN_BACK_FROM : SX_RTEMS_WRAP;

	double wraps = round(excess_ns(rtems, e, *uptime) / ns_of(rtems, SX_RTEMS_WRAP));
	uint32_t from = SX_RTEMS_WRAP / 2;

	if (wraps < 1)
		return SX_RTEMS_WRAP;
	for (uint32_t step = from / 2; step; step /= 2)
		from += measure(rtems, place, from + step).steps_back >= wraps ? step : 0;
	return from;
}

/*
 * With no uptime, the counter gives a time only up to whole wraps. Take the earliest that can be;
 * it is certain if one wrap later would run into the next dated item.
 */
static bool guess_begin(const struct sx_rtems *rtems, const struct sx_rtems_walk *walk,
			const struct extent *e, struct sx_rtems_time *out)
{
	if (!walk->is_started) {
		uint32_t ahead = (e->first_counter - rtems->reference_counter + SX_RTEMS_WRAP / 2) %
				 SX_RTEMS_WRAP;

		*out = earlier(later(rtems->reference, rtems->tick, ahead), rtems->tick,
			       SX_RTEMS_WRAP / 2);
		return false;
	}
	*out = later(walk->now, rtems->tick, (e->first_counter - walk->counter) % SX_RTEMS_WRAP);
	if (e->end.at == e->end.end || !walk->is_exact)
		return false;

	struct sx_rtems_time limit;
	uint64_t uptime;

	if (is_pair(rtems, e->end, &uptime)) {
		limit = time_of(uptime);
	} else {
		struct extent next = measure(rtems, e->end, SX_RTEMS_WRAP);

		if (!next.is_closed)
			return false;
		limit = earlier(time_of(next.uptime), rtems->tick, next.span);
	}

	double room = sx_wrap_sub(limit.ns, out->ns) - ns_of(rtems, e->ticks);

	return room >= 0 && room < ns_of(rtems, SX_RTEMS_WRAP) - tolerance_ns(rtems);
}

/* The time of a segment's first item. False: its items cannot be dated with certainty. */
static bool find_begin(const struct sx_rtems *rtems, const struct sx_rtems_walk *walk,
		       const struct extent *e, const uint64_t *uptime, struct sx_rtems_time *out)
{
	bool is_certain = true;

	if (uptime) {
		*out = time_of(*uptime);
		is_certain = !e->is_closed || e->count == 2 ||
			     fabs(excess_ns(rtems, e, *uptime)) <= tolerance_ns(rtems);
	} else if (e->is_closed) {
		*out = earlier(time_of(e->uptime), rtems->tick, e->span);
	} else {
		is_certain = guess_begin(rtems, walk, e, out);
	}
	/* Time never goes back. The whole segment moves instead, so that its intervals stay. */
	if ((int64_t)out->ns < 0 || is_before(*out, walk->now)) {
		is_certain &= walk->now.ns - out->ns <= tolerance_ns(rtems);
		*out = walk->now;
	}
	return is_certain;
}

bool sx_rtems_begin_segment(const struct sx_rtems *rtems, struct sx_rtems_walk *walk,
			    struct sx_rtems_segment *out)
{
	bool has_items = settle(rtems, &walk->place);
	uint64_t value;

	*out = (struct sx_rtems_segment){ 0, walk->place.lost, walk->now.ns, walk->now.ns };
	walk->tid = out->lost ? -1 : walk->tid;
	walk->place.lost = 0;
	out->after = *walk;
	if (!has_items)
		return out->lost;

	const uint64_t *uptime = is_pair(rtems, walk->place, &value) ? &value : NULL;
	struct extent e = measure(rtems, walk->place, SX_RTEMS_WRAP);
	struct sx_rtems_time begin;

	walk->back_from = find_back_from(rtems, walk->place, &e, uptime);
	if (walk->back_from < SX_RTEMS_WRAP)
		e = measure(rtems, walk->place, walk->back_from);
	walk->is_exact = find_begin(rtems, walk, &e, uptime, &begin);
	out->is_too_late = begin.ns + ns_of(rtems, e.span) > LATEST_NS;
	if (out->is_too_late)
		return false;
	out->count = walk->left = e.count;
	out->begin_ns = begin.ns;
	out->previous_ns = walk->is_started ? out->previous_ns : out->begin_ns;
	out->doubtful = walk->is_exact ? 0 : e.count;
	out->steps_back = e.steps_back;
	out->traits = e.traits;
	walk->now = begin;
	walk->counter = e.first_counter;
	walk->is_started = true;
	out->after = (struct sx_rtems_walk){
		e.end,
		.now = later(begin, rtems->tick, e.ticks),
		.counter = e.last_counter,
		.tid = e.last_switch ? sx_rtems_tid(rtems, e.last_switch) : walk->tid,
		.is_started = true,
		.is_exact = walk->is_exact,
	};
	return true;
}

SX_INLINE void walk_items(const struct sx_rtems *rtems, struct sx_rtems_walk *walk,
			  struct sx_event *out, size_t count, bool swap)
{
	const uint32_t item_size = rtems->item_size, id_at = rtems->id_at,
		       back_from = walk->back_from;
	const int32_t cpu = walk->place.cpu;
	const uint8_t *at = walk->place.at;
	const struct sx_rtems_time tick = rtems->tick;
	struct sx_rtems_time now = walk->now;
	uint32_t counter = walk->counter;
	int32_t running = walk->tid;

	for (const struct sx_event *end = out + count; out < end; out++, at += item_size) {
		uint32_t word = sx_load32(at, swap), event = word % SX_RTEMS_EVENTS;
		unsigned traits = rtems->traits[event];
		uint32_t ticks =
			SX_UNLIKELY(traits & SX_RTEMS_UNTIMED) ? 0 : ticks_to(word, &counter);
		int32_t change = running ^ sx_rtems_tid_of(sx_load32(at + id_at, swap));
		int32_t tid = running ^ (change & rtems->runs_masks[event]);

		running ^= change & rtems->runs_after_masks[event];
		advance(&now, tick, ticks < back_from ? ticks : 0);
		*out = (struct sx_event){
			now.ns, rtems->classes[event], at, NULL, item_size, cpu, tid, -1
		};
	}
	walk->place.at = at;
	walk->now = now;
	walk->counter = counter;
	walk->tid = running;
	walk->left -= count;
}

size_t sx_rtems_walk_items(const struct sx_rtems *rtems, struct sx_rtems_walk *walk,
			   struct sx_event *out, size_t room)
{
	settle(rtems, &walk->place);

	size_t count = (walk->place.end - walk->place.at) / rtems->item_size;

	count = SX_MIN(SX_MIN(count, room), walk->left);
	if (rtems->swap)
		walk_items(rtems, walk, out, count, true);
	else
		walk_items(rtems, walk, out, count, false);
	return count;
}

/* The first pair of the first CPU that has one. With none, the first item is at one wrap or more.
 */
static void find_reference(struct sx_rtems *rtems)
{
	bool has_items = false;

	for (uint32_t cpu = 0; cpu < rtems->source->cpu_count && !rtems->has_uptime; cpu++) {
		struct sx_rtems_place place = { .cpu = cpu };
		uint64_t uptime;

		while (!rtems->has_uptime && settle(rtems, &place)) {
			rtems->has_uptime = is_pair(rtems, place, &uptime);
			if (rtems->has_uptime || !has_items) {
				place.lost = 0;
				rtems->reference_counter = first_counter(rtems, place);
				rtems->reference =
					rtems->has_uptime ?
						time_of(uptime) :
						later((struct sx_rtems_time){}, rtems->tick,
						      SX_RTEMS_WRAP + rtems->reference_counter);
			}
			has_items = true;
			place = measure(rtems, place, SX_RTEMS_WRAP).end;
		}
	}
}

void sx_rtems_prepare_walks(struct sx_rtems *rtems)
{
	enum { HALF = SX_RTEMS_FRACTION_BITS / 2 };
	uint64_t frequency = rtems->frequency, rest = SECOND % frequency << HALF;

	/* Rounded up, like the uptime. */
	rtems->tick.ns = SECOND / frequency;
	rtems->tick.fraction = (rest / frequency << HALF) +
			       ((rest % frequency << HALF) + frequency - 1) / frequency;
	for (size_t i = 0; i < SX_RTEMS_EVENTS; i++) {
		rtems->runs_masks[i] = -!!(rtems->traits[i] & SX_RTEMS_RUNS);
		rtems->runs_after_masks[i] = -!!(rtems->traits[i] & SWITCHES);
	}
	find_reference(rtems);
}
