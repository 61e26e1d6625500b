/*
 * Building a history, with Trace Compass's rules. One thread builds; after sx_history_finish()
 * any number may query. A failure sticks: change freely, and call sx_history_check() now and then.
 */
#pragma once

#include <sextant/state.h>

#include "base/map.h"
#include "state/column.h"

enum { SX_MAX_STACK_DEPTH = 100000, SX_MAX_ATTRIBUTES = 1 << 24 };

struct sx_attribute {
	int32_t name; /* in sx_history.strings */
	int32_t parent, first, last, next;
};

struct sx_history {
	int64_t begin, end; /* @end is set by sx_history_finish() */
	SX_VEC(struct sx_attribute) attributes;
	SX_VEC(struct sx_column) columns; /* one for each attribute */
	struct sx_map children; /* parent << 32 | name */
	struct sx_map numbers; /* an integer to its decimal name */
	struct sx_pool strings; /* names and values */
	struct sx_store store;
	struct sx_error *error;
	/* If set, says for people what an attribute's value means, or returns NULL. */
	const char *(*label)(const struct sx_history *history, int32_t attribute,
			     struct sx_state value);
};

#define SX_NULL_STATE ((struct sx_state){})

static inline struct sx_state sx_state_int(int32_t value)
{
	return (struct sx_state){ SX_STATE_INT, .integer = value };
}

static inline struct sx_state sx_state_long(int64_t value)
{
	return (struct sx_state){ SX_STATE_LONG, .integer = value };
}

static inline struct sx_state sx_state_double(double value)
{
	return (struct sx_state){ SX_STATE_DOUBLE, .real = value };
}

/* "null", "int", "long", "double" or "string". */
const char *sx_state_type_name(enum sx_state_type type);

/* Every attribute is null from @begin on, whenever it is made. */
struct sx_error *sx_history_open(int64_t begin, struct sx_history **out);
/* End every open interval at @end, or at sx_history_closed_end() if that is later. */
struct sx_error *sx_history_finish(struct sx_history *history, int64_t end);

static inline void sx_history_closep(struct sx_history **history)
{
	sx_history_close(*history);
}

/* Hand over the first failure since the last check. */
static inline struct sx_error *sx_history_check(struct sx_history *history)
{
	return SX_MOVE(history->error);
}

/* Keep @error, which may be NULL, for the next check. */
void sx_history_fail(struct sx_history *history, struct sx_error *error);

/* A string, for use as a value or a name in this history only. Make constant ones once. */
struct sx_state sx_history_string(struct sx_history *history, struct sx_span text);
/* The same for the decimal digits of @number, which are remembered. */
struct sx_state sx_history_number(struct sx_history *history, int64_t number);

/* The child whose name is the string @name, or SX_NO_ATTRIBUTE. */
static inline int32_t sx_attribute_get(const struct sx_history *history, int32_t parent,
				       struct sx_state name)
{
	const uint64_t *found =
		sx_map_find(&history->children, (uint64_t)(uint32_t)parent << 32 | name.text_id);

	return found ? (int32_t)*found : SX_NO_ATTRIBUTE;
}

/* The same, made if need be. After a failure it is the root, which is harmless to change. */
int32_t sx_attribute_add(struct sx_history *history, int32_t parent, struct sx_state name);

static inline int32_t sx_attribute_add_text(struct sx_history *history, int32_t parent,
					    const char *name)
{
	return sx_attribute_add(history, parent, sx_history_string(history, sx_span_of(name)));
}

/* An attribute outside the tree, known only by its number. */
int32_t sx_attribute_add_loose(struct sx_history *history);

/* The attribute after @at in a walk of @top and all below it, parents first. */
int32_t sx_attribute_walk(const struct sx_history *history, int32_t top, int32_t at);
/* Append the path as TSV has it: names joined by "/", escaped by sx_state_escape(). */
void sx_attribute_path(const struct sx_history *history, int32_t attribute, struct sx_buf *out);
/* Backslash, tab, newline and carriage return get a backslash; in a name, a slash does too. */
void sx_state_escape(struct sx_buf *out, struct sx_span text, bool is_name);
/* Append a value as TSV has it: decimal, "%.17g" or escaped text. Null adds nothing. */
void sx_state_append(struct sx_buf *out, struct sx_state value);

SX_INLINE int64_t sx_state_bits(struct sx_state value)
{
	return value.type == SX_STATE_STRING ? value.text_id : value.integer;
}

SX_INLINE struct sx_state sx_state_from_bits(const struct sx_history *history, unsigned type,
					     int64_t bits)
{
	if (type == SX_STATE_STRING)
		return (struct sx_state){ type, bits,
					  .text = sx_pool_text(&history->strings, bits) };
	return (struct sx_state){ type, .integer = bits };
}

/* The value of the open interval. */
SX_INLINE struct sx_state sx_history_ongoing(const struct sx_history *history, int32_t attribute)
{
	const struct sx_column *column = &history->columns.items[attribute];

	return sx_state_from_bits(history, column->type, column->bits);
}

/* When the open interval began. */
SX_INLINE int64_t sx_history_since(const struct sx_history *history, int32_t attribute)
{
	return history->columns.items[attribute].start;
}

/* The latest end of any closed interval, or the history's beginning. It visits every attribute. */
int64_t sx_history_closed_end(const struct sx_history *history);

/* For sx_history_set(). */
bool sx_history_fix_type(struct sx_history *history, int32_t attribute, enum sx_state_type type);

/*
 * Give the attribute a new value from @time on. The same value again changes nothing. At or
 * before the start of the open interval, the value replaces that interval's. An attribute keeps
 * the type of its first value: another one fails with SX_ERR_FORMAT.
 */
SX_INLINE void sx_history_set(struct sx_history *history, int32_t attribute, int64_t time,
			      struct sx_state value)
{
	struct sx_column *column = &history->columns.items[attribute];
	int64_t bits = sx_state_bits(value);

	if (column->bits == bits && column->type == value.type)
		return;
	if (SX_UNLIKELY(value.type && value.type != column->first_type) &&
	    !sx_history_fix_type(history, attribute, value.type))
		return;
	if (SX_LIKELY(time > column->start)) {
		if (!sx_column_close_interval(column, time, &history->store, &history->error))
			return;
		column->start = time;
	}
	column->type = value.type;
	column->bits = bits;
}

/* Replace the value of the open interval, back to its start. Its type is not checked. */
SX_INLINE void sx_history_update(struct sx_history *history, int32_t attribute,
				 struct sx_state value)
{
	history->columns.items[attribute].type = value.type;
	history->columns.items[attribute].bits = sx_state_bits(value);
}

#define SX_STILL_OPEN INT64_MAX

struct sx_amendment {
	int64_t begin, end; /* without @end, which may be SX_STILL_OPEN */
	uint32_t from; /* a bit for each int that is to change */
	int to; /* from 0 to 127 */
};

/*
 * With hindsight, change the closed intervals that lie wholly inside the amendment's times. One
 * that is still open also changes the open interval, from @begin on.
 */
void sx_history_amend(struct sx_history *history, int32_t attribute, struct sx_amendment amendment);

/* Let the builder's own queries see up to @time, as if the history ended there. */
static inline void sx_history_reach(struct sx_history *history, int64_t time)
{
	history->end = time;
}

/* Make the attribute and all below it null. */
void sx_history_remove(struct sx_history *history, int32_t attribute, int64_t time);
/* A stack holds its depth as an int, null when empty, and its values in children "1", "2"... */
void sx_history_push(struct sx_history *history, int32_t stack, int64_t time,
		     struct sx_state value);
/* Remove the top and return its value; null if the stack is empty. */
struct sx_state sx_history_pop(struct sx_history *history, int32_t stack, int64_t time);
