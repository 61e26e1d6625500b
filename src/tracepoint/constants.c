/* The values of the names that a print fmt leaves unresolved. */
#include "tracepoint/format.h"

struct sx_error *sx_tracepoints_define(struct sx_tracepoints *set, const char *name, int64_t value)
{
	int32_t id = sx_pool_add(&set->constant_names, sx_span_of(name));

	SX_NEED(id >= 0 && sx_vec_extend(&set->constant_values, id + 1));
	set->constant_values.items[id] = value;
	return NULL;
}
