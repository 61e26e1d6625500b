/* Where a recording's kprobes and uprobes were: in memory, and then in a binary. */
#pragma once

#include "probe/declarations.h"
#include "probe/images.h"

/* What the first event of a probe shows. */
struct sx_hit {
	struct sx_class *cls;
	struct sx_event event; /* without its bytes */
	const uint64_t *values; /* of its fields that are integers, by their place in the class */
	bool is_return;
	uint64_t address; /* of the probe, or of the function that returned; 0: see @symbol */
	const char *symbol; /* the kernel's name for the function, or NULL */
	uint64_t offset; /* from @symbol */
	struct sx_place place;
};

typedef SX_VEC(struct sx_hit) sx_hits;

/* Append a hit for each probe that fired, with no place yet. Reads only as far as it must. */
struct sx_error *sx_hits_find(struct sx_source *source, sx_hits *out);
/* Fill in the places that can be told. Fails if the probes contradict an added binary. */
struct sx_error *sx_hits_place(sx_hits *hits, struct sx_images *images,
			       const struct sx_declarations *declared);
/* Whether the event has the name that perf gives to a probe on @function. */
bool sx_hit_is_named_after(const struct sx_hit *hit, const char *function);
