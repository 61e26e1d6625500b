/* What opens a stream: its format, facts about the target, and the list of threads. */
#include <inttypes.h>

#include "read/rtems/rtems.h"

#define MAGIC 0x82e14ec1
#define MAX_FREQUENCY (UINT64_C(1) << 40)

enum { VERSION_EVENT = 1, LAST_UNTIMED_IN_10 = 16 };
enum { LITTLE_32 = 0x11, LITTLE_64 = 0x22, BIG_32 = 0x33, BIG_64 = 0x44 };

static const struct {
	const char *name;
	uint16_t traits;
} meanings[] = {
	{ "EMPTY", SX_RTEMS_UNTIMED },
	{ "PROCESSOR", SX_RTEMS_PROCESSOR },
	{ "PER_CPU_OVERFLOW", SX_RTEMS_OVERFLOW },
	{ "PER_CPU_TAIL", SX_RTEMS_TAIL },
	{ "PER_CPU_HEAD", SX_RTEMS_HEAD },
	{ "UPTIME_LOW", SX_RTEMS_LOW },
	{ "UPTIME_HIGH", SX_RTEMS_HIGH },
	{ "THREAD_BEGIN", SX_RTEMS_RUNS },
	{ "THREAD_SWITCH_OUT", SX_RTEMS_RUNS },
	{ "THREAD_SWITCH_IN", SX_RTEMS_RUNS_NEXT },
	{ "THREAD_CREATE", SX_RTEMS_CREATE },
	{ "THREAD_ID", SX_RTEMS_ID },
	{ "THREAD_NAME", SX_RTEMS_NAME },
	{ "THREAD_TERMINATE", SX_RTEMS_END },
	{ "THREAD_DELETE", SX_RTEMS_END },
	{ "CALLER", SX_RTEMS_CODE },
	{ "LINE", SX_RTEMS_CODE },
	{ "FUNCTION_ENTRY", SX_RTEMS_CODE },
	{ "FUNCTION_EXIT", SX_RTEMS_CODE },
	{ "ISR_DISABLE", SX_RTEMS_CODE },
	{ "ISR_ENABLE", SX_RTEMS_CODE },
	{ "THREAD_DISPATCH_DISABLE", SX_RTEMS_CODE },
	{ "THREAD_DISPATCH_ENABLE", SX_RTEMS_CODE },
	{ "FATAL_SOURCE", SX_RTEMS_FATAL },
};

static const struct {
	const char *event, *setting;
} strings[] = {
	{ "ARCH", "rtems_arch" },   { "MULTILIB", "rtems_multilib" },
	{ "BSP", "rtems_bsp" },	    { "VERSION_CONTROL_KEY", "rtems_version" },
	{ "TOOLS", "rtems_tools" },
};

/* The magic number is left to sx_rtems_read_header(), which can say what is wrong with it. */
bool sx_rtems_is_stream(struct sx_span start)
{
	uint8_t format = start.size >= 4 ? start.data[0] : 0;

	if ((format != LITTLE_32 && format != LITTLE_64 && format != BIG_32 && format != BIG_64) ||
	    sx_load32(start.data, false) != format * 0x01010101U)
		return false;
	/* Three of the formats are also text: """", 3333 and DDDD. */
	for (size_t i = 4; i < SX_MIN(start.size, SX_RTEMS_PREAMBLE + 4); i++)
		if (!start.data[i] || start.data[i] == (uint8_t)(MAGIC >> 24))
			return true;
	return false;
}

void sx_rtems_add_text(const struct sx_rtems *rtems, const uint8_t *item,
		       struct sx_rtems_text *text)
{
	for (uint64_t data = sx_rtems_data(rtems, item);
	     (uint8_t)data && text->size < SX_RTEMS_MAX_TEXT; data >>= 8)
		text->bytes[text->size++] = data;
}

static const uint8_t *item_at(const struct sx_rtems *rtems, size_t offset)
{
	const struct sx_file *file = &rtems->source->file;

	return offset + rtems->item_size <= file->size ? file->data + offset : NULL;
}

static bool is_event(const struct sx_rtems *rtems, const uint8_t *item, int number)
{
	return item && (int)(sx_rtems_word(rtems, item) % SX_RTEMS_EVENTS) == number;
}

static struct sx_error *cut_short(const struct sx_rtems *rtems)
{
	return sx_error_new(SX_ERR_TRUNCATED, "the record stream ends at byte %zu, in its header",
			    rtems->source->file.size);
}

static struct sx_error *read_format(struct sx_rtems *rtems)
{
	const struct sx_file *file = &rtems->source->file;

	if (file->size < SX_RTEMS_PREAMBLE)
		return cut_short(rtems);
	if (!sx_rtems_is_stream((struct sx_span){ file->data, file->size }))
		return sx_error_new(SX_ERR_FORMAT,
				    "at byte 0 it has 0x%08" PRIx32 ", which is no record format",
				    sx_load32(file->data, false));
	rtems->swap = (file->data[0] >= BIG_32) != SX_HOST_BIG_ENDIAN;
	rtems->word_size = file->data[0] == LITTLE_32 || file->data[0] == BIG_32 ? 4 : 8;
	rtems->item_size = 4 + rtems->word_size;
	rtems->id_at = file->data[0] == BIG_64 ? 8 : 4;
	if (sx_rtems_word(rtems, file->data + 4) != MAGIC)
		return sx_error_new(SX_ERR_FORMAT,
				    "the magic number at byte 4 is 0x%08" PRIx32
				    ", expected 0x%08x",
				    sx_rtems_word(rtems, file->data + 4), MAGIC);

	const uint8_t *item = item_at(rtems, SX_RTEMS_PREAMBLE);

	if (!item)
		return cut_short(rtems);
	if (!is_event(rtems, item, VERSION_EVENT))
		return sx_error_new(SX_ERR_FORMAT, "the item at byte %d is not VERSION",
				    SX_RTEMS_PREAMBLE);

	uint64_t version = sx_rtems_data(rtems, item);

	if (version != 9 && version != 10)
		return sx_error_new(SX_ERR_FORMAT,
				    "the record format version at byte %d is %" PRIu64
				    ", expected 9 (RTEMS 5) or 10 (RTEMS 6 and later)",
				    SX_RTEMS_PREAMBLE, version);
	rtems->version = version;
	return NULL;
}

static void set_traits(struct sx_rtems *rtems)
{
	for (int i = 0; rtems->version == 10 && i <= LAST_UNTIMED_IN_10; i++)
		rtems->traits[i] = SX_RTEMS_UNTIMED;
	for (size_t i = 0; i < SX_COUNT(meanings); i++) {
		int number = sx_rtems_number(rtems, meanings[i].name);

		if (number >= 0)
			rtems->traits[number] |= meanings[i].traits;
	}
}

/* The offset of the header's first item of that name; that of the body if there is none. */
static size_t find(const struct sx_rtems *rtems, const char *name)
{
	int number = sx_rtems_number(rtems, name);
	size_t at = SX_RTEMS_PREAMBLE;

	while (at < rtems->body && !is_event(rtems, item_at(rtems, at), number))
		at += rtems->item_size;
	return at;
}

static struct sx_error *read_number(const struct sx_rtems *rtems, const char *name, uint64_t low,
				    uint64_t high, uint64_t *out)
{
	size_t at = find(rtems, name);

	if (at == rtems->body && !item_at(rtems, at))
		return cut_short(rtems);
	if (at == rtems->body)
		return sx_error_new(SX_ERR_FORMAT, "the header, which ends at byte %zu, has no %s",
				    at, name);
	*out = sx_rtems_data(rtems, item_at(rtems, at));
	if (*out < low || *out > high)
		return sx_error_new(*out < low ? SX_ERR_FORMAT : SX_ERR_LIMIT,
				    "%s at byte %zu is %" PRIu64 ", expected %" PRIu64
				    " to %" PRIu64,
				    name, at, *out, low, high);
	return NULL;
}

/* The string in the items of event @number from *@at on, which it moves past them. */
static const char *take_string(struct sx_rtems *rtems, int number, size_t *at)
{
	struct sx_rtems_text text = {};

	for (; is_event(rtems, item_at(rtems, *at), number); *at += rtems->item_size)
		sx_rtems_add_text(rtems, item_at(rtems, *at), &text);
	return sx_arena_copy(&rtems->source->arena, text.bytes, text.size);
}

static struct sx_error *read_settings(struct sx_rtems *rtems)
{
	struct sx_source *source = rtems->source;
	const struct sx_setting numbers[] = {
		{ "rtems_record_version", .number = rtems->version },
		{ "rtems_counter_frequency", .number = rtems->frequency },
		{ "rtems_ring_items", .number = rtems->ring_size },
	};

	for (size_t i = 0; i < SX_COUNT(strings); i++) {
		size_t at = find(rtems, strings[i].event);
		const char *text =
			SX_NEED(take_string(rtems, sx_rtems_number(rtems, strings[i].event), &at));

		if (*text)
			SX_TRY(sx_source_add_setting(
				source, (struct sx_setting){ strings[i].setting, text }));
		if (*text && !strcmp(strings[i].event, "ARCH"))
			source->machine = text;
	}
	for (size_t i = 0; i < SX_COUNT(numbers); i++)
		SX_TRY(sx_source_add_setting(source, numbers[i]));
	return NULL;
}

static struct sx_error *read_threads(struct sx_rtems *rtems)
{
	int name_event = sx_rtems_number(rtems, "THREAD_NAME");

	for (size_t at = SX_RTEMS_PREAMBLE; at < rtems->body;) {
		const uint8_t *item = item_at(rtems, at);

		at += rtems->item_size;
		if (!(sx_rtems_traits(rtems, item) & SX_RTEMS_ID))
			continue;

		const char *name = SX_NEED(take_string(rtems, name_event, &at));

		SX_NEED(sx_vec_push(
			&rtems->listed,
			(struct sx_rtems_listed){ sx_rtems_tid(rtems, item), sx_span_of(name) }));
	}
	return NULL;
}

/* The header ends at the first PROCESSOR. An event before that belongs to no CPU. */
static void find_body(struct sx_rtems *rtems)
{
	size_t strays = 0, mark = 0;
	const uint8_t *item;

	for (rtems->body = SX_RTEMS_PREAMBLE; (item = item_at(rtems, rtems->body)) &&
					      !(sx_rtems_traits(rtems, item) & SX_RTEMS_PROCESSOR);
	     rtems->body += rtems->item_size) {
		strays += sx_rtems_counter(rtems, item) &&
			  !(sx_rtems_traits(rtems, item) & SX_RTEMS_UNTIMED);
		sx_file_release(&rtems->source->file, &mark, rtems->body);
	}
	if (strays)
		sx_source_note(
			rtems->source, SX_NOTE_DAMAGE,
			"skipped %zu items before byte %zu, for which no PROCESSOR names a CPU",
			strays, rtems->body);
}

struct sx_error *sx_rtems_read_header(struct sx_rtems *rtems)
{
	uint64_t last_cpu;

	SX_TRY(read_format(rtems));
	set_traits(rtems);
	find_body(rtems);
	SX_TRY(read_number(rtems, "PROCESSOR_MAXIMUM", 0, SX_RTEMS_MAX_CPUS - 1, &last_cpu));
	SX_TRY(read_number(rtems, "PER_CPU_COUNT", 1, UINT32_MAX, &rtems->ring_size));
	SX_TRY(read_number(rtems, "FREQUENCY", 1, MAX_FREQUENCY, &rtems->frequency));
	rtems->source->cpu_count = last_cpu + 1;
	rtems->source->long_bytes = rtems->word_size;
	return read_settings(rtems) ?: read_threads(rtems);
}
