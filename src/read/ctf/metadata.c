/* The metadata file: its packets, its version, and which parser it goes to. */
#include "read/ctf/metadata.h"

#include <stdarg.h>
#include <stdio.h>

#define PACKET_MAGIC 0x75d11d57U

enum { RECORD_SEPARATOR = 0x1e, SIGNATURE_WITHIN = 4096 };

static size_t line_of(const struct ctf_metadata *meta, size_t where)
{
	size_t line = 1;

	for (size_t i = 0; i < SX_MIN(where, meta->text.size); i++)
		line += meta->text.data[i] == '\n';
	return line;
}

struct sx_error *sx_ctf_invalid(const struct ctf_metadata *meta, size_t where, const char *format,
				...)
{
	char cause[256];
	va_list args;

	va_start(args, format);
	vsnprintf(cause, sizeof(cause), format, args);
	va_end(args);
	return sx_error_new(SX_ERR_FORMAT, "metadata line %zu: %s", line_of(meta, where), cause);
}

struct sx_error *sx_ctf_note_cut(struct ctf_metadata *meta, size_t where)
{
	meta->damage = SX_NEED(sx_arena_printf(
		&meta->arena, "metadata line %zu: the file ends inside this declaration",
		line_of(meta, where)));
	return NULL;
}

const char *sx_ctf_intern(struct ctf_metadata *meta, struct sx_span text)
{
	int32_t id = sx_pool_add(&meta->names, text);

	return id < 0 ? NULL : sx_pool_text(&meta->names, id);
}

static bool is_in_packets(const struct sx_file *file)
{
	return file->size >= 4 && (sx_load32(file->data, false) == PACKET_MAGIC ||
				   sx_load32(file->data, true) == PACKET_MAGIC);
}

/* Append the text of the packet at the start of @c, and leave @c after it. */
static struct sx_error *read_packet(struct ctf_metadata *meta, struct sx_cursor *c)
{
	size_t start = c->at;
	uint32_t magic = sx_cursor_u32(c);

	sx_cursor_take(c, CTF_UUID_BYTES + sizeof(uint32_t)); /* and a checksum */

	size_t content = sx_cursor_u32(c) / 8, total = sx_cursor_u32(c) / 8;
	const uint8_t *schemes = sx_cursor_take(c, 3);
	unsigned major = sx_cursor_u8(c), minor = sx_cursor_u8(c);

	/* CTF 2 adds three reserved bytes and the header's own size. */
	if (major == 2 && sx_cursor_take(c, 3))
		sx_cursor_u32(c);
	if (c->overrun)
		return sx_error_new(SX_ERR_TRUNCATED, "its header is cut short");
	if (magic != PACKET_MAGIC)
		return sx_error_new(SX_ERR_FORMAT, "its magic number is %#x", magic);
	if (major != 2 && (major != 1 || minor != 8))
		return sx_error_new(SX_ERR_FORMAT, "its version is %u.%u, not 1.8 or 2", major,
				    minor);
	if (schemes[0] || schemes[1])
		return sx_error_new(SX_ERR_FORMAT, "it is compressed or encrypted");
	if (content < c->at - start || content > total)
		return sx_error_new(SX_ERR_FORMAT, "it claims %zu bytes of content in %zu", content,
				    total);
	sx_buf_put(&meta->text, c->data + c->at, SX_MIN(start + content, c->size) - c->at);
	if (start + content > c->size)
		return sx_error_new(SX_ERR_TRUNCATED, "it is cut short");
	c->at = SX_MIN(start + total, c->size);
	return NULL;
}

static struct sx_error *read_packets(struct ctf_metadata *meta, const struct sx_file *file)
{
	struct sx_cursor c = sx_file_cursor(file);

	c.swap = sx_load32(file->data, false) != PACKET_MAGIC;
	while (sx_cursor_left(&c)) {
		size_t start = c.at;
		SX_AUTO(sx_error_freep)
		struct sx_error *error = sx_error_wrap(read_packet(meta, &c),
						       "the metadata packet at byte %zu", start);

		if (error && !meta->text.size)
			return SX_MOVE(error);
		/* Old tracers left a stray byte after the last packet. */
		if (error && file->size - start > 1)
			meta->damage =
				SX_NEED(sx_arena_strdup(&meta->arena, sx_error_message(error)));
		if (error)
			break;
	}
	return NULL;
}

static const char *find_signature(const char *text, size_t size)
{
	char head[SIGNATURE_WITHIN] = "";

	memcpy(head, text, SX_MIN(size, sizeof(head) - 1));

	const char *found = strcasestr(head, "/* CTF 1.8");

	return found ? text + (found - head) : NULL;
}

static bool is_json(const char *text, size_t size)
{
	return memchr(text, RECORD_SEPARATOR, SX_MIN(size, SIGNATURE_WITHIN)) &&
	       !find_signature(text, size);
}

bool sx_ctf_is_metadata(const struct sx_file *file)
{
	const char *text = (const char *)file->data;
	size_t head = SX_MIN(file->size, 16 * SIGNATURE_WITHIN);

	return is_in_packets(file) || memmem(text, head, "/* CTF", 6) ||
	       memmem(text, head, "byte_order", 10) || memmem(text, head, "typealias", 9) ||
	       (is_json(text, file->size) && memmem(text, head, "\"type\"", 6));
}

/* Where TSDL starts: after a byte-order mark, and after prose above the version comment. */
static size_t tsdl_start(const char *text, const char *signature)
{
	if (signature && strcspn(text, "{/") == (size_t)(signature - text))
		return signature - text;
	return sx_starts_with(text, "\xef\xbb\xbf") ? 3 : 0;
}

struct sx_error *sx_ctf_metadata_read(const struct sx_file *file, struct ctf_metadata *meta)
{
	if (file->size > CTF_MAX_METADATA)
		return sx_error_new(SX_ERR_LIMIT, "the metadata is larger than %d MiB",
				    CTF_MAX_METADATA >> 20);
	SX_NEED(sx_buf_room(&meta->text, file->size + 1));
	if (is_in_packets(file))
		SX_TRY(read_packets(meta, file));
	else
		sx_buf_put(&meta->text, file->data, file->size);
	while (meta->text.size && !meta->text.data[meta->text.size - 1])
		meta->text.size--;
	if (!meta->text.size)
		return sx_error_new(SX_ERR_FORMAT, "the metadata is empty");

	const char *text = sx_buf_string(&meta->text);
	const char *signature = find_signature(text, meta->text.size);

	meta->is_json = is_json(text, meta->text.size);
	if (!meta->is_json && !signature && !is_in_packets(file))
		meta->damage = "metadata line 1: the comment /* CTF 1.8 */ is missing, "
			       "so that version is assumed";
	SX_TRY(meta->is_json ? sx_ctf_parse_json(meta) :
			       sx_ctf_parse_tsdl(meta, tsdl_start(text, signature)));
	return sx_ctf_link(meta);
}

void sx_ctf_metadata_fini(struct ctf_metadata *meta)
{
	sx_vec_each(stream, &meta->streams)
		sx_map_fini(&stream->events);
	sx_buf_fini(&meta->text);
	sx_vec_fini(&meta->environment);
	sx_vec_fini(&meta->clocks);
	sx_vec_fini(&meta->streams);
	sx_vec_fini(&meta->events);
	sx_map_fini(&meta->stream_ids);
	sx_vec_fini(&meta->spellings);
	sx_map_fini(&meta->spelled);
	sx_map_fini(&meta->owners);
	sx_pool_fini(&meta->names);
	sx_arena_fini(&meta->arena);
}
