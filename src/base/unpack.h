/* Decompressing a stream piece by piece, with a limit on how much it may grow. */
#pragma once

#include "base/spool.h"

enum sx_packing { SX_PACKING_ZSTD, SX_PACKING_ZLIB /* with a zlib or gzip header */ };

struct sx_unpacker;

/* Each piece of output goes to @take. */
struct sx_error *sx_unpacker_open(enum sx_packing packing,
				  struct sx_error *(*take)(void *context, struct sx_span bytes),
				  void *context, struct sx_unpacker **out);
/* The same, appending to @spool. */
struct sx_error *sx_unpacker_open_spool(enum sx_packing packing, struct sx_spool *spool,
					struct sx_unpacker **out);
/* Corrupt input gives SX_ERR_FORMAT, after all that came before it was delivered. */
struct sx_error *sx_unpacker_feed(struct sx_unpacker *unpacker, struct sx_span packed);
/* Whether the input so far ends where a stream does. */
bool sx_unpacker_is_whole(const struct sx_unpacker *unpacker);
void sx_unpacker_closep(struct sx_unpacker **unpacker);
