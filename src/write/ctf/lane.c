#include "write/ctf/lane.h"

#include <endian.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>

/* LTTng's packet header and context, as both kinds of metadata describe them. */
struct __attribute__((packed)) packet_head {
	uint32_t magic;
	uint8_t uuid[CTF_UUID_SIZE];
	uint32_t stream_id;
	uint64_t stream_instance_id;
	uint64_t timestamp_begin, timestamp_end, content_size, packet_size;
	uint64_t packet_seq_num, events_discarded;
	uint32_t cpu_id;
};

enum { INDEX_WORDS = 9 };

struct sx_error *sx_ctf_append_file(const struct ctf_output *output, const char *name,
				    struct sx_buf *bytes)
{
	char path[PATH_MAX], shown[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s", output->folder, name);
	snprintf(shown, sizeof(shown), "%s/%s", output->shown, name);

	int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);

	if (fd < 0)
		return sx_error_errno("cannot write %s", shown);

	struct sx_error *error = sx_buf_flush(bytes, fd, shown);

	return close(fd) && !error ? sx_error_errno("cannot write %s", shown) : error;
}

static size_t head_size(const struct ctf_lane *lane)
{
	return lane->cpu < 0 ? offsetof(struct packet_head, cpu_id) : sizeof(struct packet_head);
}

static void open_packet(struct ctf_lane *lane, int64_t ts)
{
	lane->start = lane->bytes.size;
	lane->begin = lane->last = ts;
	sx_buf_repeat(&lane->bytes, 0, head_size(lane));
}

void sx_ctf_lane_start(struct ctf_lane *lane)
{
	const uint32_t head[] = { htobe32(0xc1f1dcc1), htobe32(1), htobe32(1),
				  htobe32(8 * INDEX_WORDS) };

	lane->output->groups.items[lane->group].uses |= 1 << (lane->cpu < 0);
	sx_buf_put(&lane->index, head, sizeof(head));
	open_packet(lane, lane->output->begin);
}

static struct sx_error *close_packet(struct ctf_lane *lane, int64_t ts)
{
	int64_t zero = lane->output->clock->zero;
	uint64_t bits = 8 * (uint64_t)(lane->bytes.size - lane->start);
	struct packet_head head = { 0xc1fc1fc1,
				    {},
				    2 * lane->group + (lane->cpu < 0),
				    lane->instance,
				    sx_wrap_sub(lane->begin, zero),
				    sx_wrap_sub(ts, zero),
				    bits,
				    bits,
				    lane->sequence++,
				    lane->discarded,
				    lane->cpu };
	uint64_t entry[INDEX_WORDS] = { lane->written + lane->start,
					bits,
					bits,
					head.timestamp_begin,
					head.timestamp_end,
					lane->discarded,
					head.stream_id,
					lane->instance,
					head.packet_seq_num };

	SX_NEED(!lane->bytes.failed);
	memcpy(head.uuid, lane->output->uuid, sizeof(head.uuid));
	memcpy(lane->bytes.data + lane->start, &head, head_size(lane));
	for (size_t i = 0; i < INDEX_WORDS; i++)
		entry[i] = htobe64(entry[i]);
	sx_buf_put(&lane->index, entry, sizeof(entry));
	return NULL;
}

static struct sx_error *write_packets(struct ctf_lane *lane)
{
	lane->written += lane->bytes.size;
	return sx_ctf_append_file(lane->output, lane->name, &lane->bytes);
}

static struct sx_error *write_index(struct ctf_lane *lane)
{
	char name[sizeof(lane->name) + sizeof("index/.idx")];

	snprintf(name, sizeof(name), "index/%s.idx", lane->name);
	return sx_ctf_append_file(lane->output, name, &lane->index);
}

struct sx_error *sx_ctf_lane_turn(struct ctf_lane *lane, int64_t ts)
{
	SX_TRY(close_packet(lane, ts));
	if (lane->bytes.size >= lane->limit)
		SX_TRY(write_packets(lane));
	if (lane->index.size >= lane->limit)
		SX_TRY(write_index(lane));
	open_packet(lane, ts);
	return NULL;
}

/*
 * Readers place a loss between the ends of two packets, so it gets an empty one of its own. CTF
 * cannot say that events were lost but not counted; a missing packet is the nearest to that.
 */
struct sx_error *sx_ctf_lane_lose(struct ctf_lane *lane, int64_t ts, const struct sx_loss *loss)
{
	ts = SX_MIN(SX_MAX(ts, lane->last), lane->output->end);
	if (!lane->is_in_gap)
		SX_TRY(sx_ctf_lane_turn(lane, ts));
	lane->discarded += loss->events;
	lane->sequence += loss->packets ?: !loss->events;
	lane->is_in_gap = true;
	if (loss->duration_ns <= 0 || __builtin_add_overflow(ts, loss->duration_ns, &lane->gap_end))
		lane->gap_end = INT64_MAX;
	return NULL;
}

struct sx_error *sx_ctf_lane_end_gap(struct ctf_lane *lane, int64_t ts)
{
	lane->is_in_gap = false;
	return sx_ctf_lane_turn(lane, SX_MIN(ts, lane->gap_end));
}

struct sx_error *sx_ctf_lane_finish(struct ctf_lane *lane)
{
	int64_t end = SX_MAX(lane->output->end, lane->last);

	if (lane->is_in_gap)
		SX_TRY(sx_ctf_lane_end_gap(lane, end));
	SX_TRY(close_packet(lane, end));
	return write_packets(lane) ?: write_index(lane);
}

void sx_ctf_lane_fini(struct ctf_lane *lane)
{
	sx_buf_fini(&lane->bytes);
	sx_buf_fini(&lane->index);
}
