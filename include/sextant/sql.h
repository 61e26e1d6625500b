/* SQL over a trace's events and states, read in place. */
#ifndef SEXTANT_SQL_H
#define SEXTANT_SQL_H

#include <sextant/trace.h>

struct sx_sql;
struct sx_xml_result;

/**
 * Offer the events that @select takes as tables; NULL takes all, in the LTTng view. @select is
 * copied, and @trace is borrowed. *@out belongs to one thread at a time.
 */
SX_API struct sx_error *sx_sql_open(struct sx_trace *trace, const struct sx_iter_options *select,
				    struct sx_sql **out);
/** Close it before its trace. NULL is allowed. */
SX_API void sx_sql_close(struct sx_sql *sql);
/** Add the histories, segments and views of @result, which is borrowed, before the first query. */
SX_API struct sx_error *sx_sql_add_xml(struct sx_sql *sql, const struct sx_xml_result *result);

enum sx_sql_kind { SX_SQL_NULL, SX_SQL_INTEGER, SX_SQL_REAL, SX_SQL_TEXT, SX_SQL_BLOB };

struct sx_sql_value {
	enum sx_sql_kind kind;
	bool is_unsigned; /* the integer is from an unsigned 64-bit column */
	bool is_json; /* the text is from a JSON column or function */
	union {
		int64_t integer;
		double real;
		const char *data; /* of a text, which is terminated, or a blob */
	};
	size_t size;
};

/** It lives until the function that was given it returns. */
struct sx_sql_row {
	size_t count;
	const char *const *names;
	const struct sx_sql_value *values; /* NULL in the one call before each statement's rows */
};

/**
 * Run the statements of @query, which may only read, and call @visit for their rows. An error
 * from @visit ends the query and is returned.
 */
SX_API struct sx_error *
sx_sql_query(struct sx_sql *sql, const char *query,
	     struct sx_error *(*visit)(const struct sx_sql_row *row, void *context), void *context);

enum sx_sql_format { SX_SQL_TABLE, SX_SQL_CSV, SX_SQL_JSONL };

/** Write the rows to @fd. With a NULL @query, list the tables that can have rows. */
SX_API struct sx_error *sx_sql_write(struct sx_sql *sql, const char *query,
				     enum sx_sql_format format, int fd);

#endif
