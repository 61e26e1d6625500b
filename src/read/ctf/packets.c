/* From one packet of a stream to the next, over whatever is damaged between them. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "read/ctf/trace.h"

struct sx_error *sx_ctf_cursor_init(struct ctf_cursor *c, const struct ctf_trace *trace,
				    struct ctf_place from, struct ctf_place end)
{
	*c = (struct ctf_cursor){ trace, from, end, .last_ts = INT64_MIN, .floor = INT64_MIN };
	c->unpacker.values = SX_NEED(calloc(trace->meta.slot_count, sizeof(uint64_t)));
	return NULL;
}

void sx_ctf_cursor_fini(struct ctf_cursor *c)
{
	sx_ctf_unpacker_fini(&c->unpacker);
	sx_buf_fini(&c->packet.record);
}

void sx_ctf_note_damage(const struct ctf_cursor *c, uint64_t byte, const char *format, ...)
{
	char text[256];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	sx_source_note(c->trace->source, SX_NOTE_DAMAGE, "%s, byte %" PRIu64 ": %s",
		       c->trace->files.items[c->place.file].name, byte, text);
}

static bool has_magic_at(const struct ctf_cursor *c, size_t at)
{
	const struct sx_file *file = sx_ctf_file(c);

	return !memcmp(file->data + at, c->trace->magic, SX_MIN(file->size - at, 4));
}

/* The first byte from @from on where a packet may start, or @to. */
static size_t find_magic(const struct ctf_cursor *c, size_t from, size_t to)
{
	const uint8_t *data = sx_ctf_file(c)->data;
	const uint8_t *found = c->trace->has_magic && from < to ?
				       memmem(data + from, to - from, c->trace->magic, 4) :
				       NULL;

	return found ? (size_t)(found - data) : to;
}

static uint64_t value_or(const struct ctf_unpacker *u, enum ctf_role role, uint64_t fallback)
{
	return sx_ctf_has(u->seen, role) ? u->values[role] : fallback;
}

/* Read the header and context at the cursor. Returns what is wrong with them, or NULL. */
static const char *read_head(struct ctf_cursor *c)
{
	const struct ctf_metadata *meta = &c->trace->meta;
	struct ctf_unpacker *u = &c->unpacker;
	size_t left = sx_ctf_file(c)->size - c->place.packet;

	u->data = sx_ctf_file(c)->data + c->place.packet;
	u->at = u->seen = u->hollow = u->out.size = u->fault = 0;
	u->end = 8 * SX_MIN(left, CTF_MAX_PACKET_HEAD);
	u->clock = c->place.clock;
	sx_ctf_unpack(u, meta->packet_header);
	if (value_or(u, CTF_MAGIC, CTF_PACKET_MAGIC) != CTF_PACKET_MAGIC)
		return "no packet starts here, as its magic number is missing";
	if (meta->has_uuid && sx_ctf_has(u->seen, CTF_UUID) &&
	    memcmp(u->uuid, meta->uuid, CTF_UUID_BYTES))
		sx_source_note(
			c->trace->source, SX_NOTE_DAMAGE,
			"%s: its packets have the UUID of another trace, so this metadata may misread them",
			c->trace->files.items[c->place.file].name);

	uint64_t default_id = meta->streams.count == 1 ? meta->streams.items[0].id : 0;
	const uint64_t *index =
		sx_map_find(&meta->stream_ids, value_or(u, CTF_STREAM_CLASS, default_id));

	if (!index && !u->fault)
		return "the packet's stream class is not in the metadata";
	c->packet.channel = &c->trace->channels[index ? *index : 0];

	const struct ctf_type *context = c->packet.channel->cls->packet_context;

	sx_ctf_unpack_record(u, &context, 1, c->packet.channel->cell_count);
	if (u->fault == CTF_OVERRUN && left > CTF_MAX_PACKET_HEAD)
		return "the packet's header and context take more than 64 KiB";
	if (u->fault == CTF_OVERRUN)
		return "the file ends inside a packet's header";
	return u->fault ? "the packet's header or context is invalid" : NULL;
}

/* Find where the packet and its content end. Returns what is wrong with its sizes, or NULL. */
static const char *measure(struct ctf_cursor *c)
{
	const struct ctf_unpacker *u = &c->unpacker;
	struct ctf_packet *packet = &c->packet;
	size_t start = c->place.packet, size = sx_ctf_file(c)->size;
	uint64_t left = 8 * (uint64_t)(size - start);
	uint64_t total =
		value_or(u, CTF_PACKET_BITS, sx_ctf_align(value_or(u, CTF_CONTENT_BITS, left), 8));
	uint64_t content = value_or(u, CTF_CONTENT_BITS, total);

	if (content > total)
		return "the packet's content is larger than the packet";
	if (!total || total % 8 || content < u->at)
		return "the packet's size is impossible";
	packet->head_bits = u->at;
	packet->is_sized = sx_ctf_has(u->seen, CTF_CONTENT_BITS);
	packet->next = start + SX_MIN(total, left) / 8;
	/* If no packet follows, bytes may be missing from this one, with the next inside it. */
	if (total > left || !has_magic_at(c, packet->next))
		packet->next = find_magic(c, start + (u->at + 7) / 8, packet->next);
	left = 8 * (uint64_t)(packet->next - start);
	if (left < total)
		sx_ctf_note_damage(c, start,
				   "the packet is cut short after %" PRIu64 " of its %" PRIu64
				   " bytes; the events before the cut were used",
				   left / 8, total / 8);
	packet->is_cut = left < content;
	packet->has_bad_events = false;
	packet->end = SX_MIN(content, left);
	packet->search_left = 64 * packet->end;
	return NULL;
}

static void skip_damage(struct ctf_cursor *c, const char *fault)
{
	const struct sx_file *file = sx_ctf_file(c);
	size_t start = c->place.packet, next = find_magic(c, start + 1, file->size);
	const uint8_t *bytes = file->data + start;

	if (!bytes[0] && !memcmp(bytes, bytes + 1, next - start - 1))
		sx_ctf_note_damage(c, start, "%zu zero bytes stand where a packet should",
				   next - start);
	else
		sx_ctf_note_damage(c, start, "%s; %zu bytes were skipped", fault, next - start);
	sx_file_drop(file, start, next);
	c->place.packet = next;
	c->place.has_sequence = false;
}

/* How far a counter has gone since it read @before. One that seems to go back was reset. */
static uint64_t growth(const struct ctf_unpacker *u, enum ctf_role role, uint64_t before)
{
	uint64_t step = (value_or(u, role, before) - before) & u->masks[role];

	return u->masks[role] >= UINT32_MAX && step > u->masks[role] / 2 ? 0 : step;
}

static struct sx_error *add_loss(struct ctf_cursor *c, struct sx_batch *batch, struct sx_loss loss,
				 int64_t ts, uint64_t until)
{
	if (!loss.events && !loss.packets)
		return NULL;

	int64_t end = sx_ctf_time(c->packet.channel->cls->clock, until);

	loss.duration_ns = end > ts ? sx_wrap_sub(end, ts) : 0;
	return sx_batch_add_loss(batch, c->trace->source, ts, c->packet.cpu, loss);
}

/* Report the packets that are missing before this one, and note the events that this one lost. */
static struct sx_error *count_losses(struct ctf_cursor *c, struct sx_batch *batch)
{
	const struct ctf_unpacker *u = &c->unpacker;
	struct ctf_place *place = &c->place;
	uint64_t step = place->has_sequence ? growth(u, CTF_SEQUENCE, place->sequence) : 0;
	uint64_t begin = c->packet.begin_time;

	place->lost_events = growth(u, CTF_DISCARDED, place->discarded);
	/* The count runs from the start of tracing, which a snapshot or a chunk does not hold. */
	if (place->lost_events && !place->has_previous && value_or(u, CTF_SEQUENCE, 0)) {
		sx_source_note(c->trace->source, SX_NOTE_LOST,
			       "%s: the tracer lost %" PRIu64
			       " events in or before the first packet",
			       c->trace->files.items[place->file].name, place->lost_events);
		place->lost_events = 0;
	}
	return add_loss(c, batch, (struct sx_loss){ .packets = step - !!step },
			sx_ctf_time(c->packet.channel->cls->clock, SX_MIN(place->end_time, begin)),
			begin);
}

/* A tracer drops events while it has no room for a new packet, so after this one's last event. */
static struct sx_error *leave(struct ctf_cursor *c, struct sx_batch *batch)
{
	struct ctf_place *place = &c->place;
	int64_t begin = sx_ctf_time(c->packet.channel->cls->clock, c->packet.begin_time);
	bool is_ours = place->file != c->end.file || place->packet != c->end.packet;

	place->packet = c->packet.next;
	place->at = 0;
	return add_loss(c, batch, (struct sx_loss){ is_ours ? place->lost_events : 0 },
			SX_MAX(c->last_ts, begin), place->end_time);
}

static void keep_context(struct ctf_cursor *c)
{
	struct ctf_packet *packet = &c->packet;
	const struct sx_field *cpu = &packet->channel->cpu;
	struct sx_buf spare = packet->record;

	packet->record = c->unpacker.out;
	c->unpacker.out = spare;
	packet->shared = NULL;
	packet->cpu = -1;
	if (cpu->name)
		packet->cpu = sx_ctf_cpu(sx_field_int(
			&(struct sx_event){ .aux = (uint8_t *)packet->record.data }, cpu));
}

static struct sx_error *enter(struct ctf_cursor *c, struct sx_batch *batch)
{
	const struct ctf_unpacker *u = &c->unpacker;
	struct ctf_packet *packet = &c->packet;
	struct ctf_place *place = &c->place;
	const struct ctf_clock *clock = packet->channel->cls->clock;
	uint64_t end_time = sx_ctf_advance(u->clock, value_or(u, CTF_END_TIME, u->clock),
					   u->masks[CTF_END_TIME]);

	keep_context(c);
	packet->before = *place;
	packet->begin_time = u->clock;
	/* Old LTTng may end a packet just before its last event; after a crash it has no end. */
	if (!clock || end_time <= u->clock || u->masks[CTF_END_TIME] != UINT64_MAX ||
	    __builtin_add_overflow(end_time, sx_ctf_slack(clock), &packet->latest))
		packet->latest = UINT64_MAX;
	if (place->file == c->end.file && place->packet == c->end.packet)
		packet->end = SX_MIN(packet->end, c->end.at);
	if (place->at)
		return NULL;
	end_time = SX_MAX(end_time, u->clock);
	SX_TRY(count_losses(c, batch));
	place->at = packet->head_bits;
	/* With no other time, events are as old as the end of the packet before them. */
	place->clock =
		sx_ctf_has(packet->channel->cls->roles, CTF_TIME) ? u->clock : place->end_time;
	place->has_previous = true;
	place->has_sequence = sx_ctf_has(u->seen, CTF_SEQUENCE);
	place->discarded = value_or(u, CTF_DISCARDED, 0);
	place->sequence = value_or(u, CTF_SEQUENCE, 0);
	place->end_time = end_time;
	return NULL;
}

static bool is_before(const struct ctf_place *a, const struct ctf_place *b)
{
	return (SX_CMP(a->file, b->file)	     ?:
			SX_CMP(a->packet, b->packet) ?:
						       SX_CMP(a->at, b->at)) < 0;
}

struct sx_error *sx_ctf_next_packet(struct ctf_cursor *c, struct sx_batch *batch)
{
	struct ctf_place *place = &c->place;

	if (c->packet.channel)
		SX_TRY(leave(c, batch));
	while (is_before(place, &c->end)) {
		place->packet = SX_MAX(place->packet, c->trace->files.items[place->file].first);
		if (place->packet >= sx_ctf_file(c)->size) {
			place->file++;
			place->packet = 0;
			continue;
		}
		if (!is_before(place, &c->end))
			break;

		const char *fault = read_head(c) ?: measure(c);

		if (c->unpacker.out.failed)
			return sx_error_nomem();
		if (!fault)
			return enter(c, batch);
		skip_damage(c, fault);
	}
	c->packet.channel = NULL;
	return NULL;
}
