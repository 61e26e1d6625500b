/* The layout of a trace.dat: one sequence in version 6, sections that options point to in 7. */
#include <inttypes.h>

#include "base/spool.h"
#include "read/ftrace/dat.h"

/* A section has the id of the option that points to it. */
enum {
	ID_OPTIONS = 0,
	ID_BUFFER = 3,
	ID_TRACECLOCK = 4,
	ID_HEADERS = 16,
	ID_FTRACE_FORMATS,
	ID_EVENT_FORMATS,
	ID_KALLSYMS,
	ID_PRINTK,
	ID_COMMAND_LINES,
	ID_BUFFER_TEXT,
	ID_BTF,
	ID_COUNT,
};

enum { MAGIC_SIZE = 10, TAG_SIZE = 10, SECTION_IS_PACKED = 1 };

struct section {
	unsigned id;
	bool is_packed;
	struct sx_cursor content; /* overrun if the file ends inside it */
	uint64_t start, end; /* of the content */
};

static struct sx_error *cut_short(const struct sx_dat *dat, const char *what, uint64_t offset)
{
	return sx_error_advise(
		sx_error_new(SX_ERR_TRUNCATED,
			     "the file ends at byte %zu, before the end of %s at byte %" PRIu64,
			     dat->source->file.size, what, offset),
		"the copy looks incomplete");
}

/* Saved names are those from the end of the recording, so any event overrules them. */
static struct sx_error *add_command_lines(struct sx_source *source, struct sx_span text)
{
	for (struct sx_span line; sx_next_line(&text, &line);) {
		struct sx_task_change hint = SX_TASK_CHANGE(SX_TASK_HINT, SX_ALWAYS, 0);
		size_t at = 0;

		while (at < SX_MIN(line.size, 9) && line.data[at] >= '0' && line.data[at] <= '9')
			hint.tid = 10 * hint.tid + line.data[at++] - '0';
		if (!at || at == line.size || line.data[at] != ' ')
			continue;
		hint.name = (struct sx_span){ line.data + at + 1, line.size - at - 1 };
		if (!sx_span_is(hint.name, "<...>"))
			SX_TRY(sx_tasks_note(&source->tasks, hint));
	}
	return NULL;
}

/* The header's own long is that of trace-cmd; the kernel's is the size of a page's commit. */
static void find_long_size(struct sx_source *source, struct sx_span header_page)
{
	const uint8_t *end = header_page.data + header_page.size;
	const uint8_t *at = memmem(header_page.data, header_page.size, " commit;", 8);

	at = at ? memmem(at, end - at, "size:", 5) : NULL;
	if (at && end - at > 5 && (at[5] == '4' || at[5] == '8'))
		source->long_bytes = at[5] - '0';
}

static bool take_tag(struct sx_cursor *c, const char *tag)
{
	bool found = sx_cursor_left(c) >= TAG_SIZE && !memcmp(c->data + c->at, tag, TAG_SIZE);

	c->at += found ? TAG_SIZE : 0;
	return found;
}

static struct sx_error *read_v6_buffer(struct sx_dat *dat, struct sx_cursor *c,
				       const char *instance, uint32_t cpus)
{
	size_t start = c->at;

	if (sx_cursor_left(c) < TAG_SIZE + (uint64_t)16 * cpus)
		return cut_short(dat, "the table of CPUs", start);
	if (!take_tag(c, "flyrecord"))
		return sx_error_new(SX_ERR_FORMAT, "expected \"flyrecord\" at byte %zu", start);
	for (uint32_t cpu = 0; cpu < cpus; cpu++) {
		struct sx_dat_ring ring = { instance, cpu, dat->page_size, sx_cursor_u64(c) };

		ring.size = sx_cursor_u64(c);
		SX_TRY(sx_dat_add_ring(dat, ring));
	}
	return NULL;
}

/* Instances are read in a second round over the options, so that the top buffer comes first. */
static struct sx_error *read_v6_instances(struct sx_dat *dat, struct sx_cursor options,
					  uint32_t cpus)
{
	for (unsigned id; (id = sx_cursor_u16(&options));) {
		struct sx_cursor option = sx_cursor_sub(&options, sx_cursor_u32(&options));

		if (id != ID_BUFFER)
			continue;

		struct sx_cursor c = sx_dat_at(dat, sx_cursor_u64(&option));
		const char *name = sx_cursor_string(&option);
		SX_AUTO(sx_error_freep)
		struct sx_error *error = read_v6_buffer(dat, &c, name, cpus);

		if (error && sx_error_code(error) != SX_ERR_TRUNCATED)
			return SX_MOVE(error);
		if (error)
			sx_source_note(dat->source, SX_NOTE_DAMAGE,
				       "the file ends before the events of instance %s", name);
	}
	return NULL;
}

static struct sx_error *read_v6(struct sx_dat *dat)
{
	struct sx_source *source = dat->source;
	struct sx_cursor c = sx_file_cursor(&source->file), options = {};
	struct sx_tracing_header header;
	bool has_clock = false;

	SX_TRY(sx_tracepoints_read_data(source->tracepoints, &c, &header));
	find_long_size(source, header.header_page);
	SX_TRY(add_command_lines(source, header.command_lines));

	uint32_t cpus = source->cpu_count = sx_cursor_u32(&c);

	if (take_tag(&c, "options  "))
		options = c;
	for (unsigned id; options.data && (id = sx_cursor_u16(&c));) {
		size_t start = c.at - 2;
		struct sx_cursor option = sx_cursor_sub(&c, sx_cursor_u32(&c));

		if (c.overrun)
			return cut_short(dat, "the option", start);
		has_clock |= id == ID_TRACECLOCK;
		SX_TRY(sx_error_wrap(sx_dat_read_option(dat, id, option), "at byte %zu", start));
	}
	if (take_tag(&c, "latency  "))
		return sx_file_copy(source->path, sx_cursor_span(&c, sx_cursor_left(&c)),
				    &dat->latency);
	SX_TRY(read_v6_buffer(dat, &c, NULL, cpus));
	/* Some versions of trace-cmd wrote a wrong size here, which leaves the span empty. */
	if (has_clock)
		SX_TRY(sx_dat_choose_clock(dat, sx_cursor_span(&c, sx_cursor_u64(&c))));
	return read_v6_instances(dat, options, cpus);
}

/* Past the end of the file, its id is ID_COUNT. */
static struct section section_at(const struct sx_dat *dat, uint64_t offset)
{
	struct sx_cursor c = sx_dat_at(dat, offset);
	struct section section = { sx_cursor_u16(&c) };

	section.is_packed = sx_cursor_u16(&c) & SECTION_IS_PACKED;
	sx_cursor_u32(&c); /* its description */

	uint64_t size = sx_cursor_u64(&c);

	section.id = c.overrun ? ID_COUNT : section.id;
	section.start = c.at;
	section.content = sx_cursor_sub(&c, size);
	section.end = c.overrun ? c.size : c.at;
	return section;
}

static struct sx_error *open_section(struct sx_dat *dat, uint64_t offset, unsigned id,
				     struct sx_cursor *out)
{
	SX_AUTO(sx_dat_unpack_fini) void *context = NULL;
	struct section section = section_at(dat, offset);
	struct sx_span bytes = { section.content.data, section.content.size };

	if (section.id != id && section.id != ID_COUNT)
		return sx_error_new(SX_ERR_FORMAT,
				    "the section at byte %" PRIu64 " has id %u, expected %u",
				    offset, section.id, id);
	if (section.content.overrun)
		return cut_short(dat, "the section", offset);
	if (section.is_packed)
		SX_TRY(sx_dat_unpack(dat, &section.content, &context, &dat->source->arena, &bytes));
	if (!bytes.data)
		return sx_error_new(SX_ERR_FORMAT,
				    "the compressed section at byte %" PRIu64 " is corrupt",
				    offset);
	*out = (struct sx_cursor){ bytes.data, bytes.size, .swap = dat->swap };
	return NULL;
}

static struct sx_error *read_content(struct sx_dat *dat, unsigned id, struct sx_cursor *c)
{
	struct sx_tracepoints *tracepoints = dat->source->tracepoints;

	switch (id) {
	case ID_HEADERS:
		sx_cursor_string(c);
		find_long_size(dat->source, sx_cursor_span(c, sx_cursor_u64(c)));
		return NULL;
	case ID_FTRACE_FORMATS:
		return sx_tracepoints_read_ftrace_formats(tracepoints, c);
	case ID_EVENT_FORMATS:
		return sx_tracepoints_read_event_formats(tracepoints, c);
	case ID_KALLSYMS:
		return sx_tracepoints_add_kallsyms(tracepoints,
						   sx_cursor_span(c, sx_cursor_u32(c)));
	case ID_PRINTK:
		return sx_tracepoints_add_printk(tracepoints, sx_cursor_span(c, sx_cursor_u32(c)));
	case ID_COMMAND_LINES:
		return add_command_lines(dat->source, sx_cursor_span(c, sx_cursor_u64(c)));
	default:
		return sx_tracepoints_add_btf(tracepoints, sx_cursor_span(c, c->size));
	}
}

/* Events can be read without symbols, printk formats, thread names and BTF. */
static struct sx_error *read_section(struct sx_dat *dat, uint64_t offset, unsigned id)
{
	struct sx_cursor c;
	SX_AUTO(sx_error_freep)
	struct sx_error *error = open_section(dat, offset, id, &c) ?:
					 sx_error_wrap(read_content(dat, id, &c),
						       "in the section at byte %" PRIu64, offset);

	if (!error && c.overrun)
		error = sx_error_new(SX_ERR_FORMAT,
				     "the section at byte %" PRIu64 " is smaller than its content",
				     offset);
	if (!error || id < ID_KALLSYMS || sx_error_code(error) < SX_ERR_FORMAT)
		return SX_MOVE(error);
	sx_source_note(dat->source, SX_NOTE_DAMAGE, "%s; names may be missing",
		       sx_error_message(error));
	return NULL;
}

static struct sx_error *read_v7_buffer(struct sx_dat *dat, struct sx_cursor *option)
{
	struct sx_dat_ring ring = { .is_packed = section_at(dat, sx_cursor_u64(option)).is_packed };
	const char *name = sx_cursor_string(option), *clock = sx_cursor_string(option);

	ring.instance = *name ? name : NULL;
	ring.page_size = sx_cursor_u32(option);

	uint32_t count = sx_cursor_u32(option);

	if (count && *clock && !dat->rings.count)
		SX_TRY(sx_dat_set_clock(dat, clock));
	while (count-- && !option->overrun) {
		ring.cpu = sx_cursor_u32(option);
		ring.offset = sx_cursor_u64(option);
		ring.size = sx_cursor_u64(option);
		SX_TRY(sx_dat_add_ring(dat, ring));
	}
	return NULL;
}

static struct sx_error *read_v7_latency(struct sx_dat *dat, uint64_t offset)
{
	SX_AUTO(sx_spool_fini) struct sx_spool spool = {};
	SX_AUTO(sx_arena_fini) struct sx_arena arena = {};
	SX_AUTO(sx_dat_unpack_fini) void *context = NULL;
	struct section section = section_at(dat, offset);
	struct sx_span text = { section.content.data, section.content.size };

	if (section.content.overrun)
		return cut_short(dat, "the section", offset);
	sx_file_close(&dat->latency);
	if (!section.is_packed)
		return sx_file_copy(dat->source->path, text, &dat->latency);
	for (uint32_t chunks = sx_cursor_u32(&section.content); chunks; chunks--) {
		sx_arena_reset(&arena);
		SX_TRY(sx_dat_unpack(dat, &section.content, &context, &arena, &text));
		if (!text.data)
			return sx_error_new(SX_ERR_FORMAT,
					    "the compressed text at byte %" PRIu64 " is corrupt",
					    offset);
		SX_TRY(sx_spool_write(&spool, text.data, text.size));
	}
	return sx_spool_map(&spool, dat->source->path, &dat->latency);
}

/* Note in @places where sections are; that of ID_OPTIONS becomes the next one, or 0. */
static struct sx_error *read_v7_options(struct sx_dat *dat, struct sx_cursor c, uint64_t *places)
{
	for (unsigned id = ID_COUNT; id != ID_OPTIONS;) {
		id = sx_cursor_u16(&c);

		struct sx_cursor option = sx_cursor_sub(&c, sx_cursor_u32(&c));

		if (id == ID_OPTIONS || (id >= ID_HEADERS && id < ID_COUNT))
			places[id] = sx_cursor_u64(&option);
		else if (id == ID_BUFFER)
			SX_TRY(read_v7_buffer(dat, &option));
		else
			SX_TRY(sx_dat_read_option(dat, id, option));
		if (option.overrun)
			return sx_error_new(SX_ERR_FORMAT, "option %u is cut short", id);
	}
	return NULL;
}

/* A buffer's option comes after its pages, so a cut file has pages that nothing points to. */
static struct sx_error *salvage(struct sx_dat *dat, uint64_t offset, uint64_t missing)
{
	struct section section = section_at(dat, offset);

	sx_source_note(dat->source, SX_NOTE_DAMAGE,
		       "the file has %zu bytes, but should go on with options at byte %" PRIu64,
		       dat->source->file.size, missing);
	while (section.id != ID_BUFFER && !section.content.overrun)
		section = section_at(dat, section.end);
	return section.id == ID_BUFFER ?
		       sx_dat_salvage_rings(dat, section.start, section.is_packed) :
		       NULL;
}

static struct sx_error *read_v7(struct sx_dat *dat, uint64_t first)
{
	SX_AUTO(sx_map_fini) struct sx_map seen = {};
	uint64_t places[ID_COUNT] = { first }, end = 0, offset;

	while ((offset = places[ID_OPTIONS])) {
		struct section section = section_at(dat, offset);
		struct sx_cursor c;

		if (section.content.overrun && end)
			break;
		SX_TRY(open_section(dat, offset, ID_OPTIONS, &c));
		if ((*SX_NEED(sx_map_insert(&seen, offset)))++)
			return sx_error_new(
				SX_ERR_FORMAT,
				"the options at byte %" PRIu64 " lead back to themselves", offset);
		SX_TRY(sx_error_wrap(read_v7_options(dat, c, places),
				     "in the options at byte %" PRIu64, offset));
		end = section.end;
	}
	if (!places[ID_HEADERS])
		return sx_error_advise(
			sx_error_new(SX_ERR_FORMAT,
				     "the options at byte %" PRIu64 " name no headers", first),
			"trace-cmd may have been killed; try `trace-cmd restore`");
	for (unsigned id = ID_HEADERS; id < ID_COUNT; id++)
		if (places[id])
			SX_TRY(id == ID_BUFFER_TEXT ? read_v7_latency(dat, places[id]) :
						      read_section(dat, places[id], id));
	return offset ? salvage(dat, end, offset) : NULL;
}

static struct sx_error *choose_packing(struct sx_dat *dat, const char *name)
{
	static const char *const names[] = { "none", "zstd", "zlib" };

	for (dat->packing = 0; dat->packing < SX_COUNT(names); dat->packing++)
		if (!strcmp(name, names[dat->packing]))
			return NULL;
	return sx_error_new(SX_ERR_FORMAT, "it is compressed with \"%.20s\", expected zstd or zlib",
			    name);
}

struct sx_error *sx_dat_read_layout(struct sx_dat *dat)
{
	struct sx_source *source = dat->source;
	struct sx_cursor c = sx_dat_at(dat, MAGIC_SIZE);
	const char *version = sx_cursor_string(&c);
	bool is_big_endian = sx_cursor_u8(&c);

	c.swap = dat->swap = is_big_endian != SX_HOST_BIG_ENDIAN;
	source->long_bytes = sx_cursor_u8(&c) == 4 ? 4 : 8;
	dat->page_size = sx_cursor_u32(&c);
	if (c.overrun)
		return cut_short(dat, "the header", 0);
	if (!strcmp(version, "6"))
		return read_v6(dat);
	if (strcmp(version, "7"))
		return sx_error_new(SX_ERR_FORMAT,
				    "the version at byte %d is \"%.20s\", expected 6 or 7",
				    MAGIC_SIZE, version);

	const char *packing = sx_cursor_string(&c);

	sx_cursor_string(&c); /* the compressor's version */

	uint64_t options = sx_cursor_u64(&c);

	if (c.overrun)
		return cut_short(dat, "the header", 0);
	SX_TRY(choose_packing(dat, packing));
	sx_tracepoints_set_byte_order(source->tracepoints, is_big_endian);
	return read_v7(dat, options);
}
