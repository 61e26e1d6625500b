/* One feed's events, into the lanes that they belong in. */
#include <stdio.h>

#include "write/ctf/lane.h"

enum {
	PACKET_BYTES = 256 << 10,
	SHARED_PACKET_BYTES = 32 << 10, /* where one feed fills the lanes of all CPUs */
	MAX_STEPS_BACK = 256,
	MAX_LANES = 4 * SX_MAX_CPUS,
	HEAD_ROOM = 32, /* for an event's header, its ids and the last word's excess */
};

struct lanes {
	struct ctf_output *output;
	const char *channel;
	size_t stream;
	bool is_shared;
	SX_VEC(struct slot {
		struct ctf_lane *lane;
		uint32_t next; /* the next lane of the same CPU, plus one */
	}) slots;
	struct sx_map firsts; /* from a CPU to its first lane, plus one */
};

static void lanes_fini(struct lanes *lanes)
{
	sx_vec_each(slot, &lanes->slots) {
		sx_ctf_lane_fini(slot->lane);
		free(slot->lane);
	}
	sx_vec_fini(&lanes->slots);
	sx_map_fini(&lanes->firsts);
}

static struct sx_error *add_lane(struct lanes *lanes, int32_t cpu, uint32_t group, size_t ordinal)
{
	char more[24] = "", where[16] = "any";

	if (ordinal > lanes->output->groups.count + MAX_STEPS_BACK ||
	    lanes->slots.count == MAX_LANES)
		return sx_error_new(SX_ERR_LIMIT, "%s: time steps back over %d times on CPU %d",
				    lanes->output->source->path, MAX_STEPS_BACK, cpu);
	SX_NEED(sx_vec_reserve(&lanes->slots, 1));

	struct ctf_lane *lane = SX_NEED(malloc(sizeof(*lane)));

	*lane = (struct ctf_lane){ .limit = lanes->is_shared ? SHARED_PACKET_BYTES : PACKET_BYTES,
				   .cpu = cpu,
				   .group = group,
				   .output = lanes->output,
				   .instance = (uint64_t)lanes->slots.count << 32 | lanes->stream };
	if (ordinal)
		snprintf(more, sizeof(more), ".%zu", ordinal);
	if (cpu >= 0)
		snprintf(where, sizeof(where), "%d", cpu);
	snprintf(lane->name, sizeof(lane->name), "%s%s_%s", lanes->channel, more, where);
	lanes->slots.items[lanes->slots.count++] = (struct slot){ lane };
	sx_ctf_lane_start(lane);
	return NULL;
}

/* A lane never goes back in time, so an event that does gets another. A NULL @kind takes any. */
static struct sx_error *find_lane(struct lanes *lanes, const struct sx_event *event,
				  const struct ctf_event_kind *kind, struct ctf_lane **out)
{
	uint64_t *first = SX_NEED(sx_map_insert(&lanes->firsts, (uint32_t)event->cpu));
	size_t ordinal = 0, last = 0;

	for (size_t at = *first; at; last = at, at = lanes->slots.items[at - 1].next, ordinal++) {
		*out = lanes->slots.items[at - 1].lane;
		if (!kind || ((*out)->group == kind->group && (*out)->last <= event->ts))
			return NULL;
	}
	SX_TRY(add_lane(lanes, event->cpu, kind ? kind->group : 0, ordinal));
	if (last)
		lanes->slots.items[last - 1].next = lanes->slots.count;
	else
		*first = lanes->slots.count;
	*out = lanes->slots.items[lanes->slots.count - 1].lane;
	/* The range comes from each stream's ends, which damage can make wrong. */
	if (kind && event->ts < (*out)->last)
		(*out)->begin = (*out)->last = event->ts;
	return NULL;
}

/* LTTng's large header: a 16-bit id and the low half of the time, or else both in full. */
SX_INLINE char *put_header(char *at, struct ctf_lane *lane, uint32_t id, int64_t ts, int64_t zero)
{
	uint64_t cycles = sx_wrap_sub(ts, zero), step = sx_wrap_sub(ts, lane->last);

	lane->last = ts;
	if (SX_LIKELY(id < CTF_EXTENDED_ID && step <= UINT32_MAX)) {
		sx_store16(at, id);
		sx_store32(at + 2, cycles);
		return at + 6;
	}
	sx_store16(at, CTF_EXTENDED_ID);
	sx_store32(at + 2, id);
	sx_store64(at + 6, cycles);
	return at + 14;
}

SX_INLINE bool put_event(struct ctf_lane *lane, const struct ctf_event_kind *kind,
			 const struct ctf_plan *plan, const struct sx_event *event, int64_t zero)
{
	struct sx_buf *out = &lane->bytes;
	const struct ctf_run *run = plan->runs;
	char *at = sx_buf_room(out, HEAD_ROOM + run->size);

	if (SX_UNLIKELY(!at))
		return false;
	at = put_header(at, lane, kind->id, event->ts, zero);
	sx_store32(at, event->tid);
	sx_store32(at + 4, event->pid);
	for (at += plan->id_bytes;;) {
		ctf_put_run(at, run, event);
		out->size = at + run->size - out->data;
		if (SX_LIKELY(!run->after))
			return true;
		sx_ctf_put_field(out, run->after, event);
		if (++run == plan->runs + plan->run_count)
			return true;
		at = sx_buf_room(out, HEAD_ROOM + run->size);
		if (SX_UNLIKELY(!at))
			return false;
	}
}

/* All that is rare about an event: a new class, another lane, a full packet, or a loss before it.
 */
static struct sx_error *get_ready(struct lanes *lanes, const struct sx_event *event,
				  struct ctf_event_kind *kind, struct ctf_lane **lane)
{
	unsigned use = 1 << (event->cpu < 0);

	if (!kind->plan)
		SX_TRY(sx_ctf_output_compile(lanes->output, kind));
	if (!(kind->uses & use))
		kind->uses |= use;
	SX_TRY(find_lane(lanes, event, kind, lane));
	if ((*lane)->is_in_gap)
		return sx_ctf_lane_end_gap(*lane, event->ts);
	return (*lane)->bytes.size >= (*lane)->limit ? sx_ctf_lane_turn(*lane, (*lane)->last) :
						       NULL;
}

static struct sx_error *put_batch(struct lanes *lanes, const struct sx_batch *batch)
{
	struct ctf_output *output = lanes->output;
	struct ctf_event_kind *kinds = output->kinds;
	int64_t zero = output->clock->zero;
	size_t count = batch->events.count;
	struct ctf_lane *lane = NULL;

	for (const struct sx_event *event = batch->events.items, *end = event + count; event < end;
	     event++) {
		struct ctf_event_kind *kind = &kinds[event->cls->index];

		if (SX_UNLIKELY(!kind->cls)) {
			SX_TRY(find_lane(lanes, event, NULL, &lane));
			SX_TRY(sx_ctf_lane_lose(lane, event->ts,
						(const struct sx_loss *)event->data));
			lane = NULL;
			count--;
			continue;
		}
		if (SX_UNLIKELY(!lane || lane->cpu != event->cpu || lane->group != kind->group ||
				lane->last > event->ts || lane->bytes.size >= lane->limit ||
				!(kind->uses >> (event->cpu < 0) & 1)))
			SX_TRY(get_ready(lanes, event, kind, &lane));
		SX_NEED(put_event(lane, kind, kind->plan, event, zero));
	}
	output->events += count;
	return NULL;
}

struct sx_error *sx_ctf_write_feed(struct ctf_output *output, struct sx_feed *feed,
				   const char *channel)
{
	SX_AUTO(lanes_fini)
	struct lanes lanes = { output, channel, feed->stream,
			       output->source->streams.items[feed->stream].cpu < 0 };
	SX_AUTO(sx_batch_fini) struct sx_batch batch = {};

	do {
		SX_TRY(sx_feed_fill(feed, &batch));
		SX_TRY(put_batch(&lanes, &batch));
	} while (batch.events.count);
	sx_vec_each(slot, &lanes.slots)
		SX_TRY(sx_ctf_lane_finish(slot->lane));
	return NULL;
}

struct sx_error *sx_ctf_write_empty(struct ctf_output *output)
{
	SX_AUTO(lanes_fini) struct lanes lanes = { output, "channel0" };

	SX_TRY(add_lane(&lanes, 0, 0, 0));
	return sx_ctf_lane_finish(lanes.slots.items->lane);
}
