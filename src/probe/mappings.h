/* Which of a recording's mappings held an address in a process at a time. */
#pragma once

#include "model/source.h"

/* The pid of mappings that stand in where an address comes without its process. */
enum { SX_ANY_PROCESS = 0 };

struct sx_mapping_index {
	const struct sx_source *source;
	struct sx_mapping_entry *entries;
};

/* The source's mappings must not change afterwards. A zeroed index may be ended too. */
struct sx_error *sx_mapping_index_init(struct sx_mapping_index *index,
				       const struct sx_source *source);
void sx_mapping_index_fini(struct sx_mapping_index *index);
/* One of the event's process, or else of the kernel, or NULL. @event may be NULL. */
const struct sx_mapping *sx_mapping_find(const struct sx_mapping_index *index,
					 const struct sx_event *event, uint64_t address);
