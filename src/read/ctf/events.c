/* The events of a packet: a quick loop for the usual ones, and a careful way for all others. */
#include <inttypes.h>
#include <stdio.h>

#include "read/ctf/trace.h"

enum {
	/* After damage, so many events in a row must be plausible, within so many bits. */
	PROOF_EVENTS = 6,
	PROOF_BITS = 8 << 16,
};

static uint64_t pass_words(const struct ctf_type *type, uint64_t count, const uint8_t *data,
			   uint64_t at, size_t room);

/* A wordy array or BLOB. */
SX_INLINE uint64_t pass_run(const struct ctf_type *type, const uint8_t *data, uint64_t at,
			    size_t room)
{
	const struct ctf_type *element = type->element;
	uint64_t count = type->length;

	if (type->model.counter)
		count = SX_MIN(sx_load(data + at - type->key->bits / 8, type->key->bits / 8,
				       type->key->model.swap),
			       UINT32_MAX);
	if (element && element->is_wordy)
		return pass_words(element, count, data, at, room);
	return at + count * (element ? element->bits / 8 : 1);
}

/* The end of @count values at @at, whose @type is wordy. More than @room if they are not whole. */
static uint64_t pass_words(const struct ctf_type *type, uint64_t count, const uint8_t *data,
			   uint64_t at, size_t room)
{
	for (; count && at <= room; count--) {
		if (type->kind == CTF_STRING)
			at += strnlen((const char *)data + at, room - at) + 1;
		else if (type->kind != CTF_STRUCT)
			at = pass_run(type, data, at, room);
		for (size_t i = 0; i < type->member_count; i++) {
			const struct ctf_type *part = type->members[i].type;

			at = part->is_plain ? at + part->bits / 8 :
					      pass_words(part, 1, data, at, room);
		}
	}
	return at;
}

SX_INLINE uint64_t length_of(const struct ctf_step *step, const uint8_t *data,
			     const uint32_t *slots)
{
	uint64_t count = sx_load(data + slots[step->length_slot] + step->length_offset,
				 step->length_bytes, step->length_swap);

	return SX_MIN(count, UINT32_MAX);
}

/*
 * Follow the steps of the event at byte @start of @packet, and note where each ends in @slots.
 * Returns its size; more than @room if it is not whole.
 */
SX_INLINE uint64_t follow_steps(const struct ctf_decoder *decoder, const uint8_t *packet,
				size_t start, size_t room, uint32_t *slots)
{
	const uint8_t *data = packet + start;
	uint64_t at = slots[0] = 0;

	for (size_t i = 0; i < decoder->step_count; i++) {
		const struct ctf_step *step = &decoder->steps[i];

		at += step->skip;
		if (SX_UNLIKELY(at > room))
			return at;
		if (step->kind == CTF_STEP_STRING) {
			at += strnlen((const char *)data + at, room - at) + 1;
		} else if (step->kind == CTF_STEP_SEQUENCE) {
			at += length_of(step, data, slots) * step->bytes;
		} else if (step->kind == CTF_STEP_WORDY) {
			at = pass_words(step->element,
					step->length_bytes ? length_of(step, data, slots) : 1, data,
					at, room);
		} else {
			at = sx_ctf_align(start + at, step->bytes) - start;
		}
		slots[i + 1] = at;
	}
	return at + decoder->tail;
}

/* Room for an event's notes, with its cycles and its packet's record already there. */
SX_INLINE uint32_t *take_notes(struct ctf_cursor *c, struct sx_batch *batch,
			       const struct ctf_decoder *decoder, uint64_t cycles)
{
	const struct sx_buf *record = &c->packet.record;
	size_t size = decoder->note_bytes + record->size;
	uint8_t *notes = sx_arena_take(&batch->arena, size);

	if (SX_UNLIKELY(!notes))
		return NULL;
	c->batch_bytes += size;
	sx_store64(notes, cycles);
	if (record->size == CTF_CELL)
		memcpy(notes + decoder->note_bytes, record->data, CTF_CELL);
	else if (record->size)
		memcpy(notes + decoder->note_bytes, record->data, record->size);
	return (uint32_t *)notes;
}

SX_INLINE void read_ids(const struct ctf_decoder *decoder, struct sx_event *event)
{
	if (decoder->cpu)
		event->cpu = sx_ctf_cpu(sx_field_int(event, decoder->cpu));
	if (decoder->tid)
		event->tid = sx_field_int(event, decoder->tid);
	if (decoder->pid)
		event->pid = sx_field_int(event, decoder->pid);
}

/* Move the unpacker's output into the batch, as the event's data. False: out of memory. */
static bool keep_unpacked(struct ctf_cursor *c, struct sx_batch *batch, struct sx_event *event)
{
	const struct sx_buf *out = &c->unpacker.out;

	event->data = sx_arena_copy(&batch->arena, out->data, out->size);
	event->size = out->size;
	c->batch_bytes += out->size;
	return event->data;
}

/* Unpack what follows a header at byte @start. Returns the event's end, or 0 if it needs care. */
static size_t unpack_usual(struct ctf_cursor *c, struct sx_batch *batch,
			   const struct ctf_decoder *decoder, size_t start, struct sx_event *event)
{
	struct ctf_unpacker *u = &c->unpacker;

	u->at = 8 * (uint64_t)start;
	u->end = c->packet.end;
	u->hollow = u->fault = 0;
	sx_ctf_unpack_record(u, decoder->roots, SX_COUNT(decoder->roots), decoder->cell_count);
	if (u->fault || u->out.failed || u->at % 8 || sx_ctf_is_full(c, batch, SIZE_MAX))
		return 0;
	return keep_unpacked(c, batch, event) ? u->at / 8 : 0;
}

/*
 * Append events while they are whole, in order and start with a byte. Unless @is_general, nothing
 * needs padding, and the clock counts nanoseconds.
 */
SX_INLINE void read_usual(struct ctf_cursor *c, struct sx_batch *batch, size_t limit, bool is_big,
			  bool is_general)
{
	const struct ctf_channel *channel = c->packet.channel;
	const struct ctf_header *header = &channel->header;
	const struct ctf_clock *clock = channel->cls->clock;
	const uint8_t *packet = c->unpacker.data, *shared = c->packet.shared;
	size_t at = c->place.at / 8, left = sx_ctf_file(c)->size - c->place.packet;
	size_t end = SX_MIN(c->packet.end / 8, (uint64_t)at + CTF_MAX_EVENT);
	size_t stop = SX_MIN(end, left - SX_MIN(left, CTF_HEADER_ROOM));
	struct sx_event *event = batch->events.items + batch->events.count;
	const struct sx_event *last = batch->events.items + limit;
	uint64_t cycles = c->place.clock, latest = c->packet.latest;
	int64_t zero = sx_ctf_time(clock, 0);
	int32_t cpu = c->packet.cpu, pid = c->trace->pid;

	for (; event < last && at < stop; event++) {
		size_t start = is_general ?
				       (at + header->padding_mask) & ~(size_t)header->padding_mask :
				       at;
		uint64_t id = sx_ctf_read_bits(packet + start, &header->selector, is_big);
		const struct ctf_form *form = header->forms;

		__builtin_prefetch(packet + at + 1024);
		if (SX_UNLIKELY(id - form->low > form->span) &&
		    (form++, id - form->low > form->span))
			break;
		if (is_general)
			start = (start + form->skip + form->padding_mask) &
				~(size_t)form->padding_mask;
		if (SX_UNLIKELY(form->has_id))
			id = sx_ctf_read_bits(packet + start, &form->id, is_big);

		uint64_t now = sx_ctf_advance(cycles,
					      sx_ctf_read_bits(packet + start, &form->time, is_big),
					      form->time.mask);
		const struct ctf_decoder *decoder =
			SX_LIKELY(id < channel->decoder_count) ? channel->decoders[id] : NULL;

		if (SX_UNLIKELY(!decoder || now < cycles || now > latest))
			break;
		start += form->size;
		if (is_general)
			start = (start + decoder->padding_mask) & ~(size_t)decoder->padding_mask;

		const uint8_t *aux = shared;
		uint64_t size = decoder->tail;

		if (decoder->note_bytes) {
			uint32_t *notes = take_notes(c, batch, decoder, now);

			if (SX_UNLIKELY(!notes || start > end || sx_ctf_is_full(c, batch, limit)))
				break;
			if (decoder->step_count)
				size = follow_steps(decoder, packet, start, end - start,
						    notes + decoder->first_slot);
			aux = (const uint8_t *)notes;
		}
		if (SX_UNLIKELY(start + size > end))
			break;
		*event = (struct sx_event){ is_general ? sx_ctf_time(clock, now) :
							 sx_wrap_add(zero, now),
					    decoder->cls,
					    packet + start,
					    aux,
					    size,
					    cpu,
					    -1,
					    pid };

		size_t next = SX_LIKELY(decoder->is_in_place) ?
				      start + size :
				      unpack_usual(c, batch, decoder, start, event);

		if (SX_UNLIKELY(!next))
			break;
		if (decoder->has_ids)
			read_ids(decoder, event);
		at = next;
		cycles = now;
	}
	if (event > batch->events.items + batch->events.count)
		c->last_ts = event[-1].ts;
	batch->events.count = event - batch->events.items;
	c->place.at = 8 * (uint64_t)at;
	c->place.clock = cycles;
}

static __attribute__((noinline)) void read_quickly(struct ctf_cursor *c, struct sx_batch *batch,
						   size_t limit)
{
	const struct ctf_channel *channel = c->packet.channel;

	if (channel->header.is_big)
		read_usual(c, batch, limit, true, true);
	else if (channel->is_packed)
		read_usual(c, batch, limit, false, false);
	else
		read_usual(c, batch, limit, false, true);
}

/* One event as the unpacker has just met it. */
struct found {
	const struct ctf_decoder *decoder;
	uint64_t id;
	size_t start, size; /* in the packet, if it is read in place; else it is the output */
	uint32_t slots[CTF_MAX_STEPS + 1];
};

static void find_in_place(struct ctf_unpacker *u, struct found *found)
{
	uint64_t at = sx_ctf_align(u->at, found->decoder->align);
	size_t room = at > u->end ? 0 : SX_MIN((u->end - at) / 8, CTF_MAX_EVENT);
	uint64_t size =
		at > u->end ? 1 : follow_steps(found->decoder, u->data, at / 8, room, found->slots);

	found->start = at / 8;
	found->size = SX_MIN(size, room);
	u->at = SX_MIN(at + 8 * (uint64_t)found->size, u->end);
	if (size > room)
		u->fault = room == CTF_MAX_EVENT ? CTF_TOO_LARGE : CTF_OVERRUN;
}

/* Read the event at the unpacker's place, or leave a fault there. */
static void find_event(struct ctf_cursor *c, struct found *found)
{
	const struct ctf_stream_class *cls = c->packet.channel->cls;
	struct ctf_unpacker *u = &c->unpacker;
	uint64_t start = u->at;

	u->seen = u->hollow = u->out.size = u->fault = 0;
	sx_ctf_unpack(u, cls->event_header);
	if (u->fault)
		return;
	found->id = sx_ctf_has(u->seen, CTF_EVENT_CLASS) ? u->values[CTF_EVENT_CLASS] :
							   c->packet.channel->default_id;

	const uint64_t *index = sx_map_find(&cls->events, found->id);

	if (!index) {
		u->fault = CTF_UNKNOWN_EVENT;
		return;
	}

	const struct ctf_decoder *decoder = found->decoder =
		sx_ctf_decoder(&c->trace->meta.events.items[*index]);

	if (!decoder) {
		u->out.failed = true;
		u->fault = CTF_UNKNOWN_EVENT;
	} else if (decoder->is_in_place) {
		find_in_place(u, found);
	} else {
		sx_ctf_unpack_record(u, decoder->roots, SX_COUNT(decoder->roots),
				     decoder->cell_count);
	}
	if (!u->fault && u->at == start)
		u->fault = CTF_EMPTY_EVENT;
}

/* Bytes that are not an event seldom read as several in a row whose times are close. */
static bool starts_events(struct ctf_cursor *c, uint64_t at, bool may_be_last)
{
	struct ctf_unpacker *u = &c->unpacker;
	struct found found;

	u->at = at;
	u->end = SX_MIN(c->packet.end, at + PROOF_BITS);
	u->clock = c->place.clock;
	for (int i = 0; i < PROOF_EVENTS; i++) {
		uint64_t before = u->clock;

		find_event(c, &found);
		if (u->fault || u->clock < before || u->clock > c->packet.latest ||
		    u->clock - before > u->masks[CTF_TIME] / 4)
			return false;
		if (u->at == c->packet.end && may_be_last)
			break;
	}
	return true;
}

static uint64_t find_next_event(struct ctf_cursor *c, bool may_be_last)
{
	struct ctf_packet *packet = &c->packet;
	const struct ctf_type *header = packet->channel->cls->event_header;
	uint64_t step = SX_MAX(header ? header->align : 1, 8);

	/* Without ids, any bytes would pass. */
	if (!sx_ctf_has(packet->channel->cls->roles, CTF_EVENT_CLASS))
		return packet->end;
	for (uint64_t at = sx_ctf_align(c->place.at, step) + step;
	     at < packet->end && packet->search_left; at += step) {
		bool is_found = starts_events(c, at, may_be_last);

		packet->search_left -= SX_MIN(packet->search_left, c->unpacker.at - at);
		if (is_found)
			return at;
	}
	return packet->end;
}

static void skip_damage(struct ctf_cursor *c, uint64_t id)
{
	static const char *const causes[] = {
		[CTF_OVERRUN] = "an event runs past the end of the data",
		[CTF_NO_OPTION] = "a variant has no option for its selector's value",
		[CTF_LONG_NUMBER] = "a variable-length integer does not fit in 64 bits",
		[CTF_TOO_LARGE] =
			"an event is larger than 1 GiB, or has over 65,536 empty elements",
		[CTF_NO_CONVERTER] = "this system's iconv cannot convert a string's encoding",
		[CTF_EMPTY_EVENT] = "an event takes no bits",
	};
	enum ctf_fault fault = c->unpacker.fault;
	uint64_t start = c->place.at;
	char unknown[64];

	c->packet.has_bad_events = true;
	/* The cut has been reported, and so has padding where no size tells it from content. */
	if (fault == CTF_OVERRUN &&
	    (c->packet.is_cut || (!c->packet.is_sized && c->packet.end - start < 8))) {
		c->place.at = c->packet.end;
		return;
	}
	snprintf(unknown, sizeof(unknown), "the metadata has no event with the id %" PRIu64, id);
	c->place.at = find_next_event(c, fault != CTF_OVERRUN);
	sx_ctf_note_damage(c, c->place.packet + start / 8, "%s; %" PRIu64 " bytes were skipped",
			   causes[fault] ?: unknown, (c->place.at - start + 7) / 8);
}

static struct sx_error *add_event(struct ctf_cursor *c, struct sx_batch *batch,
				  const struct found *found, int64_t ts)
{
	const struct ctf_unpacker *u = &c->unpacker;
	const struct ctf_decoder *decoder = found->decoder;
	struct sx_event event = { ts, decoder->cls, .aux = c->packet.shared, .cpu = c->packet.cpu,
				  -1, c->trace->pid };

	if (decoder->is_in_place) {
		event.data = u->data + found->start;
		event.size = found->size;
	} else {
		SX_NEED(keep_unpacked(c, batch, &event));
	}
	if (decoder->note_bytes) {
		uint32_t *notes = SX_NEED(take_notes(c, batch, decoder, u->clock));

		memcpy(notes + decoder->first_slot, found->slots,
		       decoder->note_bytes - 4 * decoder->first_slot);
		event.aux = (const uint8_t *)notes;
	}
	read_ids(decoder, &event);
	batch->events.items[batch->events.count++] = event;
	c->place.at = u->at;
	c->place.clock = u->clock;
	c->last_ts = ts;
	return NULL;
}

static struct sx_error *read_carefully(struct ctf_cursor *c, struct sx_batch *batch)
{
	const struct ctf_clock *clock = c->packet.channel->cls->clock;
	struct ctf_unpacker *u = &c->unpacker;
	struct found found;

	found.id = 0;
	u->at = c->place.at;
	u->end = c->packet.end;
	u->clock = c->place.clock;
	find_event(c, &found);
	if (u->out.failed)
		return sx_error_nomem();
	if (u->fault) {
		skip_damage(c, found.id);
		return NULL;
	}
	/* One wrong time must not put all that follows it out of order. */
	if (u->clock > c->packet.latest) {
		sx_ctf_note_damage(c, c->place.packet,
				   "the packet has events from long after its end; "
				   "each was given the time of the one before it");
		return add_event(c, batch, &found,
				 SX_MAX(c->last_ts, sx_ctf_time(clock, c->packet.begin_time)));
	}

	int64_t ts = sx_ctf_time(clock, u->clock);

	c->steps_back = ts < c->last_ts;
	if (!c->steps_back)
		return add_event(c, batch, &found, ts);
	c->last_ts = INT64_MIN;
	return NULL;
}

void sx_ctf_note_step_back(const struct ctf_cursor *c)
{
	sx_ctf_note_damage(c, c->place.packet + c->place.at / 8, "time steps back");
}

struct sx_error *sx_ctf_read_events(struct ctf_cursor *c, struct sx_batch *batch, size_t limit)
{
	struct ctf_packet *packet = &c->packet;

	if (!packet->shared) {
		packet->shared = SX_NEED(
			sx_arena_copy(&batch->arena, packet->record.data, packet->record.size));
		c->batch_bytes += batch->events.count ? packet->record.size : 0;
	}
	/* The quick loop compares cycles only, so it follows an event whose time was compared. */
	for (c->steps_back = false;
	     c->place.at < packet->end && !sx_ctf_is_full(c, batch, limit);) {
		size_t count = batch->events.count;

		SX_TRY(read_carefully(c, batch));
		if (c->steps_back)
			break;
		if (batch->events.count > count && packet->channel->header.is_simple &&
		    c->place.at % 8 == 0)
			read_quickly(c, batch, limit);
	}
	return NULL;
}
