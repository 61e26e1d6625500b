#include "sql/list.h"

struct scan {
	const struct sx_buf *rows;
	size_t row_size, at;
};

void sx_sql_list_fini(struct sx_sql_table *table)
{
	sx_buf_fini(table->state);
	free(SX_MOVE(table->state));
}

struct sx_error *sx_sql_list_open(struct sx_sql_table *table, size_t row_size,
				  struct sx_error *(*load)(struct sx_sql_table *table,
							   struct sx_buf *rows),
				  void **out)
{
	if (!table->state) {
		struct sx_buf *rows = table->state = SX_NEED(calloc(1, sizeof(*rows)));
		struct sx_error *error = load(table, rows);

		if (error || rows->failed) {
			sx_sql_list_fini(table);
			return error ?: sx_error_nomem();
		}
	}

	struct scan *scan = *out = SX_NEED(malloc(sizeof(*scan)));

	*scan = (struct scan){ table->state, row_size };
	return NULL;
}

struct sx_error *sx_sql_list_next(void *context, const void **out)
{
	struct scan *scan = context;

	*out = scan->at < scan->rows->size ? scan->rows->data + scan->at : NULL;
	scan->at += scan->row_size;
	return NULL;
}
