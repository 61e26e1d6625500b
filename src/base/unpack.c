#include "base/unpack.h"

#include <errno.h>
#include <iconv.h>

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

/* Traces shrink 5 to 50 times; output past both of these is refused. */
enum { FREE_OUTPUT = 256 << 20, MAX_RATIO = 1000 };

struct sx_unpacker {
	ZSTD_DStream *zstd;
	z_stream zlib;
	struct sx_error *(*take)(void *context, struct sx_span bytes);
	void *context;
	uint64_t taken, given;
	bool is_whole;
	uint8_t block[1 << 17];
};

struct sx_error *sx_unpacker_open(enum sx_packing packing,
				  struct sx_error *(*take)(void *context, struct sx_span bytes),
				  void *context, struct sx_unpacker **out)
{
	SX_AUTO(sx_unpacker_closep) struct sx_unpacker *u = SX_NEED(calloc(1, sizeof(*u)));

	u->take = take;
	u->context = context;
	if (packing == SX_PACKING_ZSTD)
		u->zstd = SX_NEED(ZSTD_createDStream());
	else if (inflateInit2(&u->zlib, MAX_WBITS + 32) != Z_OK)
		return sx_error_nomem();
	*out = SX_MOVE(u);
	return NULL;
}

static struct sx_error *take_into_spool(void *spool, struct sx_span bytes)
{
	return sx_spool_write(spool, bytes.data, bytes.size);
}

struct sx_error *sx_unpacker_open_spool(enum sx_packing packing, struct sx_spool *spool,
					struct sx_unpacker **out)
{
	return sx_unpacker_open(packing, take_into_spool, spool, out);
}

/* Fill at most one block. Returns what is wrong with the input, or NULL. */
static const char *step(struct sx_unpacker *u, struct sx_span packed, size_t *used, size_t *made)
{
	if (u->zstd) {
		ZSTD_inBuffer in = { packed.data, packed.size, 0 };
		ZSTD_outBuffer out = { u->block, sizeof(u->block), 0 };
		size_t result = ZSTD_decompressStream(u->zstd, &out, &in);

		*used = in.pos;
		*made = out.pos;
		if (in.pos || out.pos)
			u->is_whole = !result;
		return ZSTD_isError(result) ? ZSTD_getErrorName(result) : NULL;
	}
	if (u->is_whole && packed.size)
		inflateReset(&u->zlib);
	u->zlib.next_in = packed.data;
	u->zlib.avail_in = SX_MIN(packed.size, 1 << 30);
	u->zlib.next_out = u->block;
	u->zlib.avail_out = sizeof(u->block);

	int result = inflate(&u->zlib, Z_NO_FLUSH);

	*used = u->zlib.next_in - packed.data;
	*made = u->zlib.next_out - u->block;
	u->is_whole = result == Z_STREAM_END;
	if (result == Z_OK || result == Z_STREAM_END || result == Z_BUF_ERROR)
		return NULL;
	return u->zlib.msg ? u->zlib.msg : zError(result);
}

struct sx_error *sx_unpacker_feed(struct sx_unpacker *u, struct sx_span packed)
{
	for (size_t made = 0; packed.size || made == sizeof(u->block);) {
		size_t used;
		const char *fault = step(u, packed, &used, &made);

		packed = (struct sx_span){ packed.data + used, packed.size - used };
		u->taken += used;
		u->given += made;
		if (u->given > FREE_OUTPUT && u->given / MAX_RATIO > u->taken)
			return sx_error_new(SX_ERR_LIMIT, "it unpacks to over %d times its size",
					    MAX_RATIO);
		if (made)
			SX_TRY(u->take(u->context, (struct sx_span){ u->block, made }));
		if (fault)
			return sx_error_new(SX_ERR_FORMAT, "corrupt compressed data: %s", fault);
	}
	return NULL;
}

bool sx_unpacker_is_whole(const struct sx_unpacker *unpacker)
{
	return unpacker->is_whole;
}

void sx_unpacker_closep(struct sx_unpacker **unpacker)
{
	if (!*unpacker)
		return;
	ZSTD_freeDStream((*unpacker)->zstd);
	inflateEnd(&(*unpacker)->zlib);
	free(SX_MOVE(*unpacker));
}

static struct sx_error *replace(struct sx_file *file, struct sx_spool *spool, bool is_cut)
{
	struct sx_file plain;

	SX_TRY(sx_spool_map(spool, file->path, &plain));
	plain.cut = is_cut;
	sx_file_close(file);
	*file = plain;
	return NULL;
}

static struct sx_error *decompress(struct sx_file *file)
{
	enum { PIECE = 1 << 20 };
	bool is_zstd = file->size >= 4 && !memcmp(file->data, "\x28\xb5\x2f\xfd", 4);

	if (!is_zstd && (file->size < 3 || memcmp(file->data, "\x1f\x8b\x08", 3)))
		return NULL;

	SX_AUTO(sx_spool_fini) struct sx_spool spool = {};
	SX_AUTO(sx_unpacker_closep) struct sx_unpacker *unpacker = NULL;
	SX_AUTO(sx_error_freep) struct sx_error *error = NULL;

	SX_TRY(sx_unpacker_open_spool(is_zstd ? SX_PACKING_ZSTD : SX_PACKING_ZLIB, &spool,
				      &unpacker));
	for (size_t at = 0, mark = 0; at < file->size && !error; at += PIECE) {
		error = sx_unpacker_feed(
			unpacker,
			(struct sx_span){ file->data + at, SX_MIN(file->size - at, PIECE) });
		sx_file_release(file, &mark, at);
	}
	if (error && (sx_error_code(error) != SX_ERR_FORMAT || !spool.size))
		return sx_error_wrap(SX_MOVE(error), "%s", file->path);
	return replace(file, &spool, error || !sx_unpacker_is_whole(unpacker));
}

/* A character that the end of the file cuts in two is left out. */
static struct sx_error *recode(iconv_t converter, const struct sx_file *file,
			       struct sx_spool *spool)
{
	char *in = (char *)file->data, block[1 << 16];

	for (size_t left = file->size, mark = 0; left;) {
		char *out = block;
		size_t room = sizeof(block);
		int fault = iconv(converter, &in, &left, &out, &room) == (size_t)-1 ? errno : 0;

		if (fault == EILSEQ)
			return sx_error_new(SX_ERR_FORMAT, "%s: invalid UTF-16 at byte %zu",
					    file->path, file->size - left);
		SX_TRY(sx_spool_write(spool, block, out - block));
		sx_file_release(file, &mark, file->size - left);
		left = fault == EINVAL ? 0 : left;
	}
	return NULL;
}

/* PowerShell writes what it redirects as UTF-16. */
static struct sx_error *to_utf8(struct sx_file *file)
{
	if (file->size < 2 ||
	    (memcmp(file->data, "\xff\xfe", 2) && memcmp(file->data, "\xfe\xff", 2)))
		return NULL;

	SX_AUTO(sx_spool_fini) struct sx_spool spool = {};
	iconv_t converter = iconv_open("UTF-8", "UTF-16");

	if ((intptr_t)converter == -1)
		return sx_error_errno("%s: cannot read UTF-16", file->path);

	struct sx_error *error = recode(converter, file, &spool);

	iconv_close(converter);
	return error ?: replace(file, &spool, file->cut);
}

/* Some serial terminals end their lines with CR alone. */
static struct sx_error *to_line_feeds(struct sx_file *file)
{
	char block[1 << 16];
	size_t size = SX_MIN(file->size, sizeof(block));

	if (memchr(file->data, '\0', size) || memchr(file->data, '\n', size) ||
	    !memchr(file->data, '\r', size))
		return NULL;

	SX_AUTO(sx_spool_fini) struct sx_spool spool = {};

	for (size_t at = 0, mark = 0; at < file->size; at += size) {
		size = SX_MIN(file->size - at, sizeof(block));
		for (size_t i = 0; i < size; i++)
			block[i] = file->data[at + i] == '\r' ? '\n' : file->data[at + i];
		SX_TRY(sx_spool_write(&spool, block, size));
		sx_file_release(file, &mark, at);
	}
	return replace(file, &spool, file->cut);
}

struct sx_error *sx_file_unpack(struct sx_file *file)
{
	return decompress(file) ?: to_utf8(file) ?: to_line_feeds(file);
}
