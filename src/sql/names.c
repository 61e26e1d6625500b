/* Names of tables and columns, which SQL compares without their letter case. */
#include "sql/database.h"

static struct sx_span fold(struct sx_buf *buf, const char *name)
{
	for (buf->size = 0; *name; name++)
		sx_buf_char(buf, *name >= 'A' && *name <= 'Z' ? *name | 0x20 : *name);
	return sx_span_of(sx_buf_string(buf));
}

int32_t sx_sql_claimed(const struct sx_pool *pool, const char *name)
{
	SX_AUTO(sx_buf_fini) struct sx_buf buf = {};

	return sx_pool_find(pool, fold(&buf, name));
}

struct sx_error *sx_sql_claim(struct sx_pool *pool, struct sx_arena *arena, const char *name,
			      const char **out)
{
	SX_AUTO(sx_buf_fini) struct sx_buf buf = {};

	*out = SX_NEED(sx_arena_strdup(arena, name));
	/* The first number that is tried is the usual one; the next ones are nearly always free. */
	for (size_t tries = 0; sx_sql_claimed(pool, *out) >= 0; tries++)
		*out = SX_NEED(sx_arena_printf(arena, "%s_%zu", name,
					       tries ? pool->strings.count + tries : 2));
	SX_NEED(sx_pool_add(pool, fold(&buf, *out)) >= 0 && !buf.failed);
	return NULL;
}
