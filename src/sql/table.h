/* A table as its source sees it: typed columns, and a scan that bounds can narrow. */
#pragma once

#include <sextant/sql.h>

#include "base/arena.h"
#include "base/buf.h"
#include "base/vec.h"

enum __attribute__((packed)) sx_sql_type {
	SX_SQL_TYPE_INTEGER,
	SX_SQL_TYPE_UNSIGNED, /* 64 bits, which SQLite holds as signed */
	SX_SQL_TYPE_TEXT,
	SX_SQL_TYPE_JSON,
	SX_SQL_TYPE_REAL,
	SX_SQL_TYPE_BLOB,
	SX_SQL_TYPE_ANY,
};

/* The member of the bounds that a constraint on the column goes to. */
enum __attribute__((packed)) sx_sql_role {
	SX_SQL_PLAIN,
	SX_SQL_TIME,
	SX_SQL_END,
	SX_SQL_CPU,
	SX_SQL_TID,
	SX_SQL_NAME,
};

struct sx_sql_column {
	const char *name;
	enum sx_sql_type type;
	uint8_t content; /* the source's own code */
	enum sx_sql_role role;
	bool is_hidden; /* left out of SELECT * */
};

struct sx_sql_cell {
	enum sx_sql_kind kind;
	union {
		int64_t integer;
		double real;
		struct sx_span bytes;
	};
};

/* Rows outside these may be left out; SQLite tests every row again. An empty list allows all. */
struct sx_sql_bounds {
	uint64_t used; /* the columns that will be read; see sx_sql_is_used() */
	int64_t begin, end; /* of the time, inclusive */
	int64_t least_end;
	SX_VEC(int32_t) cpus, tids;
	SX_VEC(const char *) names;
	enum { SX_SQL_EQUAL, SX_SQL_GLOB, SX_SQL_LIKE } name_test;
	bool is_empty;
	struct sx_arena arena;
};

struct sx_sql_table;
struct sx_sql_gather;

struct sx_sql_source {
	/* Add the columns, when a query first names the table. NULL: they are @columns. */
	struct sx_error *(*describe)(struct sx_sql_table *table);
	const struct sx_sql_column *columns; /* up to one without a name */
	/* *@out is also closed after a failure. @bounds lasts until then. */
	struct sx_error *(*open)(struct sx_sql_table *table, const struct sx_sql_bounds *bounds,
				 void **out);
	/* The next row, which lasts until the next call, or NULL at the end. */
	struct sx_error *(*next)(void *scan, const void **out);
	void (*close)(void *scan);
	/* Any thread may call this. A text may be made in @scratch, which is empty. */
	struct sx_sql_cell (*read)(const struct sx_sql_table *table, const void *row, size_t column,
				   struct sx_buf *scratch);
	/* If set, a way to all rows that uses several threads. */
	struct sx_error *(*gather)(struct sx_sql_table *table, const struct sx_sql_bounds *bounds,
				   struct sx_sql_gather *gather);
	void (*fini)(struct sx_sql_table *table); /* may be NULL */
	bool is_ordered; /* by time, within the trace's range */
	bool is_indexed; /* it finds a name or a thread without a search */
	double rows; /* a guess, for the planner */
};

struct sx_sql_table {
	struct sx_sql *sql;
	const char *name;
	const struct sx_sql_source *source;
	SX_VEC(struct sx_sql_column) columns;
	SX_VEC(const struct sx_class *) classes; /* of a table of events */
	void *state; /* the source's */
};

extern const struct sx_sql_source sx_sql_events, sx_sql_class_events, sx_sql_states,
	sx_sql_thread_states, sx_sql_xml_states, sx_sql_view_states, sx_sql_threads,
	sx_sql_segments, sx_sql_tables;

/* Make sure that the table has its columns. */
struct sx_error *sx_sql_describe(struct sx_sql_table *table);
/* As a column is declared: "INTEGER". */
const char *sx_sql_type_name(enum sx_sql_type type);

/* The last bit stands for all further columns too. */
static inline bool sx_sql_is_used(uint64_t used, size_t column)
{
	return used >> SX_MIN(column, 63) & 1;
}

bool sx_sql_bounds_take_name(const struct sx_sql_bounds *bounds, const char *name);
void sx_sql_bounds_fini(struct sx_sql_bounds *bounds);

static inline struct sx_sql_cell sx_sql_integer(int64_t value)
{
	return (struct sx_sql_cell){ SX_SQL_INTEGER, .integer = value };
}

/* Null for the -1 of a CPU or an id that is not known. */
static inline struct sx_sql_cell sx_sql_id(int32_t value)
{
	return value == -1 ? (struct sx_sql_cell){} : sx_sql_integer(value);
}

/* Null if @text has no data. */
static inline struct sx_sql_cell sx_sql_span(struct sx_span text)
{
	return (struct sx_sql_cell){ text.data ? SX_SQL_TEXT : SX_SQL_NULL, .bytes = text };
}

static inline struct sx_sql_cell sx_sql_text(const char *text)
{
	return text ? sx_sql_span(sx_span_of(text)) : (struct sx_sql_cell){};
}

static inline struct sx_sql_cell sx_sql_made(const struct sx_buf *text)
{
	return sx_sql_span((struct sx_span){ (const uint8_t *)(text->data ?: ""), text->size });
}
