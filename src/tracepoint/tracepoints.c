/* The set of a source's formats, and the tracing data that they come in. */
#include "tracepoint/btf.h"
#include "tracepoint/scan.h"

struct sx_error *sx_tracepoints_load(struct sx_tracepoints *set, const char *path, bool is_text,
				     struct sx_span *out)
{
	struct sx_file *file = SX_NEED(sx_vec_add(&set->files));

	if (is_text)
		return sx_file_open_text(path, file, out);
	SX_TRY(sx_file_open(path, file));
	SX_TRY(sx_file_unpack(file));
	*out = (struct sx_span){ file->data, file->size };
	return NULL;
}

struct sx_error *sx_tracepoints_open(struct sx_source *source,
				     const struct sx_open_options *options)
{
	struct sx_tracepoints *set = SX_NEED(calloc(1, sizeof(*set)));
	struct sx_span bytes;

	*set = (struct sx_tracepoints){ source, .lock = PTHREAD_MUTEX_INITIALIZER };
	source->tracepoints = set;
	for (size_t i = 0; i < options->formats.count; i++)
		SX_TRY(sx_tracepoints_add_path(set, options->formats.items[i]));
	if (options->kallsyms) {
		SX_TRY(sx_tracepoints_load(set, options->kallsyms, true, &bytes));
		SX_TRY(sx_error_wrap(sx_kallsyms_check(bytes), "%s", options->kallsyms));
		SX_TRY(sx_tracepoints_add_kallsyms(set, bytes));
	}
	if (options->btf) {
		SX_TRY(sx_tracepoints_load(set, options->btf, false, &bytes));
		SX_TRY(sx_error_wrap(sx_btf_extract(&bytes), "%s", options->btf));
		SX_TRY(sx_tracepoints_add_btf(set, bytes));
	}
	return NULL;
}

void sx_tracepoints_close(struct sx_tracepoints *set)
{
	sx_vec_each(file, &set->files)
		sx_file_close(file);
	sx_vec_fini(&set->files);
	sx_vec_fini(&set->formats);
	sx_vec_fini(&set->printk_texts);
	sx_vec_fini(&set->defined_values);
	sx_pool_fini(&set->defined_names);
	sx_memo_fini(&set->memo);
	sx_btf_close(set->btf);
	sx_map_fini(&set->ids);
	sx_map_fini(&set->printk_strings);
	sx_arena_fini(&set->arena);
	free(set);
}

void sx_tracepoints_set_byte_order(struct sx_tracepoints *set, bool is_big_endian)
{
	set->swap = is_big_endian != SX_HOST_BIG_ENDIAN;
}

static bool read_title(struct sx_span text, struct sx_format *format)
{
	uint64_t id;

	if (!sx_take_prefix(&text, "name:"))
		return false;
	format->name = sx_span_trim(sx_take_until(&text, '\n'));
	if (!format->name.size || !sx_take_prefix(&text, "ID:"))
		return false;
	sx_skip_blanks(&text);
	if (!sx_take_number(&text, 10, &id) || id > UINT32_MAX)
		return false;
	format->id = id;
	format->body = text;
	return true;
}

struct sx_error *sx_tracepoints_add(struct sx_tracepoints *set, const char *system,
				    struct sx_span text, bool is_given)
{
	struct sx_format *format = SX_NEED(sx_arena_new(&set->arena, struct sx_format, 1));

	format->set = set;
	format->system = system;
	format->is_given = is_given;
	if (!read_title(text, format))
		return sx_error_new(SX_ERR_FORMAT, "a format does not start with a name and an ID");

	uint64_t *place = SX_NEED(sx_map_insert(&set->ids, format->id));

	if (*place && !is_given) {
		if (set->formats.items[*place - 1]->is_given)
			set->formats.items[*place - 1] = format;
		return NULL;
	}
	SX_NEED(sx_vec_push(&set->formats, format));
	*place = *place ? *place : set->formats.count;
	return NULL;
}

/* A format that has no title costs only its own events, which the reader then reports. */
static struct sx_error *add_recorded(struct sx_tracepoints *set, const char *system,
				     struct sx_span text)
{
	struct sx_error *error = sx_tracepoints_add(set, system, text, false);

	if (!error || sx_error_code(error) != SX_ERR_FORMAT)
		return error;
	sx_source_note(set->source, SX_NOTE_REMARK, "%s, so it is not used",
		       sx_error_message(error));
	sx_error_free(error);
	return NULL;
}

struct sx_error *sx_tracepoints_add_format(struct sx_tracepoints *set, const char *system,
					   struct sx_span text)
{
	return add_recorded(set, system ? SX_NEED(sx_arena_strdup(&set->arena, system)) : NULL,
			    text);
}

static struct sx_error *check_whole(const struct sx_cursor *c, const char *what)
{
	if (!c->overrun)
		return NULL;
	return sx_error_new(SX_ERR_TRUNCATED,
			    "the tracing data is cut short in its %s, at byte %zu", what, c->at);
}

static struct sx_error *read_system(struct sx_tracepoints *set, const char *system,
				    struct sx_cursor *c)
{
	for (uint32_t count = sx_cursor_u32(c); count && !c->overrun; count--) {
		struct sx_span text = sx_cursor_span(c, sx_cursor_u64(c));

		if (!c->overrun)
			SX_TRY(add_recorded(set, system, text));
	}
	return check_whole(c, "event formats");
}

struct sx_error *sx_tracepoints_read_ftrace_formats(struct sx_tracepoints *set, struct sx_cursor *c)
{
	return read_system(set, "ftrace", c);
}

struct sx_error *sx_tracepoints_read_event_formats(struct sx_tracepoints *set, struct sx_cursor *c)
{
	for (uint32_t count = sx_cursor_u32(c); count; count--)
		SX_TRY(read_system(set, sx_cursor_string(c), c));
	return check_whole(c, "event formats");
}

static struct sx_span read_named_text(struct sx_cursor *c, const char *name, bool *is_valid)
{
	*is_valid &= !strcmp(sx_cursor_string(c), name);
	return sx_cursor_span(c, sx_cursor_u64(c));
}

static struct sx_error *read_header(struct sx_cursor *c, struct sx_tracing_header *out,
				    const char **version)
{
	size_t start = c->at;
	bool is_valid = sx_span_is(sx_cursor_span(c, 10), "\x17\x08\x44tracing");

	*version = sx_cursor_string(c);
	*out = (struct sx_tracing_header){ strtoul(*version, NULL, 10),
					   .command_lines = sx_span_of("") };
	out->is_big_endian = sx_cursor_u8(c);
	c->swap = out->is_big_endian != SX_HOST_BIG_ENDIAN;
	out->long_bytes = sx_cursor_u8(c);
	out->page_size = sx_cursor_u32(c);
	out->header_page = read_named_text(c, "header_page", &is_valid);
	out->header_event = read_named_text(c, "header_event", &is_valid);
	SX_TRY(check_whole(c, "header"));
	if (!is_valid || (out->long_bytes != 4 && out->long_bytes != 8))
		return sx_error_new(SX_ERR_FORMAT,
				    "the tracing data at byte %zu has no valid header", start);
	return NULL;
}

struct sx_error *sx_tracepoints_read_data(struct sx_tracepoints *set, struct sx_cursor *c,
					  struct sx_tracing_header *out)
{
	const char *version;

	SX_TRY(read_header(c, out, &version));
	set->swap = c->swap;
	set->long_bytes = out->long_bytes;
	SX_TRY(sx_tracepoints_read_ftrace_formats(set, c));
	SX_TRY(sx_tracepoints_read_event_formats(set, c));
	SX_TRY(sx_tracepoints_add_kallsyms(set, sx_cursor_span(c, sx_cursor_u32(c))));
	SX_TRY(sx_tracepoints_add_printk(set, sx_cursor_span(c, sx_cursor_u32(c))));
	SX_TRY(check_whole(c, "symbols or printk formats"));
	if (out->version || strcmp(version, "0.6") >= 0)
		out->command_lines = sx_cursor_span(c, sx_cursor_u64(c));
	return check_whole(c, "thread names");
}

struct sx_error *sx_tracepoints_add_printk(struct sx_tracepoints *set, struct sx_span text)
{
	SX_NEED(sx_vec_push(&set->printk_texts, text));
	return NULL;
}

struct sx_error *sx_tracepoints_add_btf(struct sx_tracepoints *set, struct sx_span bytes)
{
	/* The user's comes first, and is whole where a recording's may be cut down. */
	if (!set->btf_bytes.size)
		set->btf_bytes = bytes;
	return NULL;
}

size_t sx_tracepoints_count(const struct sx_tracepoints *set)
{
	return set->formats.count;
}

struct sx_format *sx_tracepoints_get(const struct sx_tracepoints *set, size_t index)
{
	return set->formats.items[index];
}

struct sx_format *sx_tracepoints_find(const struct sx_tracepoints *set, uint64_t id)
{
	const uint64_t *place = id <= UINT32_MAX ? sx_map_find(&set->ids, id) : NULL;

	return place && *place ? set->formats.items[*place - 1] : NULL;
}

uint32_t sx_format_id(const struct sx_format *format)
{
	return format->id;
}
