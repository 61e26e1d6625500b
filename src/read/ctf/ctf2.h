/* The parser of CTF 2's metadata, a sequence of JSON fragments. */
#pragma once

#include <json.h>

#include "read/ctf/metadata.h"

/*
 * In a shortened fragment, a field class whose spelling is known is a string: this character and
 * the spelling's index. Any other has that index as a property with this name.
 */
#define CTF_SPELLED "\x1e"

struct ctf_json {
	struct ctf_metadata *meta;
	size_t where; /* of the fragment */
	struct sx_map aliases; /* an interned name to its type */
	struct sx_buf shortened;
	bool has_preamble, has_trace;
	struct sx_error *error; /* the first one; after it, the getters give their defaults */
};

/* Replace @out with @fragment, shortened. That is valid JSON only if @fragment is. */
void sx_ctf_json_shorten(struct ctf_metadata *meta, struct sx_span fragment, struct sx_buf *out);

void sx_ctf_json_fail(struct ctf_json *p, const char *format, ...) SX_PRINTF(2, 3);

enum ctf_need { CTF_IF_PRESENT, CTF_REQUIRED };

/* The property @key of @object, which may be NULL. NULL if it is absent or not of that @type. */
json_object *sx_ctf_json_get(struct ctf_json *p, json_object *object, const char *key,
			     json_type type, enum ctf_need need);
/* The interned text, or NULL. */
const char *sx_ctf_json_text(struct ctf_json *p, json_object *object, const char *key,
			     enum ctf_need need);
uint64_t sx_ctf_json_unsigned(struct ctf_json *p, json_object *object, const char *key,
			      enum ctf_need need, uint64_t fallback);
/* The bits of an integer, be it below 0 or above 2^63. */
int64_t sx_ctf_json_integer(json_object *number);
/* The index of the string @value among @count @words. It must be there. */
size_t sx_ctf_json_word(struct ctf_json *p, json_object *value, const char *what,
			const char *const *words, size_t count);
/* The field class that is the property @key, or NULL. */
struct ctf_type *sx_ctf_json_type(struct ctf_json *p, json_object *object, const char *key,
				  enum ctf_need need);

static inline size_t sx_ctf_json_count(json_object *array)
{
	return array ? json_object_array_length(array) : 0;
}

/* Keep the first error, and say whether all is well. */
static inline bool sx_ctf_json_check(struct ctf_json *p, struct sx_error *error)
{
	if (p->error)
		sx_error_free(error);
	else
		p->error = error;
	return !p->error;
}

/* The result of an allocation. NULL fails the parse. */
static inline void *sx_ctf_json_need(struct ctf_json *p, const void *allocation)
{
	if (!allocation)
		sx_ctf_json_check(p, sx_error_nomem());
	return (void *)allocation;
}
