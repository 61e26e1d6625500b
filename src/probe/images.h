/* The binaries that a recording ran: found, matched by build id, and used to name addresses. */
#pragma once

#include "probe/binary.h"
#include "probe/mappings.h"

/* The source owns it, as one of its resolvers. */
struct sx_images;

/* What an address was part of. */
struct sx_place {
	const struct sx_mapping *mapping; /* NULL: the recording does not say */
	struct sx_binary *binary; /* with its symbols loaded; NULL: not found */
	bool is_rebuilt; /* the file at the mapping's path has another build id */
	bool has_address;
	uint64_t address; /* the linker's */
};

struct sx_error *sx_images_open(struct sx_source *source, struct sx_images **out);
/* Look in another folder like perf's ~/.debug too. */
struct sx_error *sx_images_add_cache(struct sx_images *images, const char *folder);
/* Add a binary that the user names. *@refusal says why not, if the recording shows another. */
struct sx_error *sx_images_add(struct sx_images *images, const char *path,
			       struct sx_error **refusal);
/* The binaries that were added, by number; NULL after the last. */
struct sx_binary *sx_images_added(const struct sx_images *images, size_t index);

/* Any thread may call this. @event may be NULL. */
struct sx_place sx_images_locate(struct sx_images *images, const struct sx_event *event,
				 uint64_t address);
/* Put the path of perf's cached probes on @binary in @out. False: there are none. */
bool sx_images_find_probes(const struct sx_images *images, const struct sx_binary *binary,
			   struct sx_buf *out);
