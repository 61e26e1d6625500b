#include "state/history.h"

#include "base/number.h"

const char *sx_state_type_name(enum sx_state_type type)
{
	static const char *const names[] = { "null", "int", "long", "double", "string" };

	return names[type];
}

void sx_history_fail(struct sx_history *history, struct sx_error *error)
{
	if (history->error)
		sx_error_free(error);
	else
		history->error = error;
}

struct sx_state sx_history_string(struct sx_history *history, struct sx_span text)
{
	int32_t id = sx_pool_add(&history->strings, text);

	if (id < 0)
		sx_history_fail(history, sx_error_nomem());
	return sx_state_from_bits(history, SX_STATE_STRING, SX_MAX(id, 0));
}

struct sx_state sx_history_number(struct sx_history *history, int64_t number)
{
	/* The map cannot hold one key, so let that be the least likely number. */
	uint64_t key = (uint64_t)number + INT64_MAX;
	uint64_t *id = number == INT64_MIN ? NULL : sx_map_insert(&history->numbers, key);
	char digits[SX_NUMBER_ROOM];

	if (id && *id)
		return sx_state_from_bits(history, SX_STATE_STRING, *id);

	struct sx_span text = { (uint8_t *)digits, sx_put_i64(digits, number) - digits };
	struct sx_state name = sx_history_string(history, text);

	if (id)
		*id = name.text_id;
	return name;
}

static struct sx_error *append_attribute(struct sx_history *history, int32_t parent, int32_t name)
{
	if (history->attributes.count == SX_MAX_ATTRIBUTES)
		return sx_error_new(SX_ERR_LIMIT, "a history can have at most %d attributes",
				    SX_MAX_ATTRIBUTES);
	if (!sx_vec_reserve(&history->attributes, 1) ||
	    !sx_vec_push(&history->columns, (struct sx_column){ .start = history->begin }))
		return sx_error_nomem();
	history->attributes.items[history->attributes.count++] =
		(struct sx_attribute){ name, parent, SX_NO_ATTRIBUTE, SX_NO_ATTRIBUTE,
				       SX_NO_ATTRIBUTE };
	return NULL;
}

static struct sx_error *append_child(struct sx_history *history, int32_t parent, int32_t name)
{
	int32_t child = history->attributes.count;

	SX_TRY(append_attribute(history, parent, name));
	*SX_NEED(sx_map_insert(&history->children, (uint64_t)parent << 32 | name)) = child;

	struct sx_attribute *all = history->attributes.items;

	*(all[parent].last < 0 ? &all[parent].first : &all[all[parent].last].next) = child;
	all[parent].last = child;
	return NULL;
}

int32_t sx_attribute_add(struct sx_history *history, int32_t parent, struct sx_state name)
{
	int32_t child = sx_attribute_get(history, parent, name);

	if (child != SX_NO_ATTRIBUTE)
		return child;

	struct sx_error *error = append_child(history, parent, name.text_id);

	sx_history_fail(history, error);
	return error ? SX_ROOT_ATTRIBUTE : (int32_t)history->attributes.count - 1;
}

int32_t sx_attribute_add_loose(struct sx_history *history)
{
	struct sx_error *error = append_attribute(history, SX_NO_ATTRIBUTE, 0);

	sx_history_fail(history, error);
	return error ? SX_ROOT_ATTRIBUTE : (int32_t)history->attributes.count - 1;
}

struct sx_error *sx_history_open(int64_t begin, struct sx_history **out)
{
	SX_AUTO(sx_history_closep) struct sx_history *history = SX_NEED(calloc(1, sizeof(**out)));

	history->begin = history->end = begin;
	history->store.memory_limit = SX_STORE_MEMORY;
	/* The root's name is string 0, which also stands in for one that could not be made. */
	if (sx_pool_add(&history->strings, sx_span_of("")) < 0)
		return sx_error_nomem();
	SX_TRY(append_attribute(history, SX_NO_ATTRIBUTE, 0));
	*out = SX_MOVE(history);
	return NULL;
}

int64_t sx_history_closed_end(const struct sx_history *history)
{
	int64_t end = history->begin;

	sx_vec_each(column, &history->columns)
		if (column->start > end)
			end = column->start - 1;
	return end;
}

struct sx_error *sx_history_finish(struct sx_history *history, int64_t end)
{
	int64_t closed = sx_history_closed_end(history);

	history->end = SX_MAX(end, closed);
	sx_map_fini(&history->numbers);
	return sx_history_check(history);
}

void sx_history_close(struct sx_history *history)
{
	if (!history)
		return;
	sx_vec_each(column, &history->columns)
		sx_column_fini(column);
	sx_vec_fini(&history->columns);
	sx_vec_fini(&history->attributes);
	sx_map_fini(&history->children);
	sx_map_fini(&history->numbers);
	sx_pool_fini(&history->strings);
	sx_store_fini(&history->store);
	sx_error_free(history->error);
	free(history);
}

/* Put the attribute's path before @error, and keep it for the next check. */
static void fail_at(struct sx_history *history, int32_t attribute, struct sx_error *error)
{
	SX_AUTO(sx_buf_fini) struct sx_buf path = {};

	sx_attribute_path(history, attribute, &path);
	sx_history_fail(history, sx_error_wrap(error, "attribute %s", sx_buf_string(&path)));
}

bool sx_history_fix_type(struct sx_history *history, int32_t attribute, enum sx_state_type type)
{
	struct sx_column *column = &history->columns.items[attribute];

	if (!column->first_type) {
		column->first_type = type;
		return true;
	}
	fail_at(history, attribute,
		sx_error_new(SX_ERR_FORMAT, "it holds values of type %s, and cannot take type %s",
			     sx_state_type_name(column->first_type), sx_state_type_name(type)));
	return false;
}

void sx_history_remove(struct sx_history *history, int32_t attribute, int64_t time)
{
	for (int32_t at = attribute; at != SX_NO_ATTRIBUTE;
	     at = sx_attribute_walk(history, attribute, at))
		sx_history_set(history, at, time, SX_NULL_STATE);
}

/* The stack's depth, or -1 after a failure. */
static int32_t stack_depth(struct sx_history *history, int32_t stack)
{
	struct sx_state depth = sx_history_ongoing(history, stack);

	if (!depth.type || (depth.type == SX_STATE_INT && depth.integer >= 0))
		return depth.integer;
	fail_at(history, stack,
		sx_error_new(SX_ERR_FORMAT, "it is used as a stack, but its %s is no depth",
			     sx_state_type_name(depth.type)));
	return -1;
}

void sx_history_push(struct sx_history *history, int32_t stack, int64_t time, struct sx_state value)
{
	int32_t depth = stack_depth(history, stack);

	if (depth >= SX_MAX_STACK_DEPTH) {
		fail_at(history, stack,
			sx_error_new(SX_ERR_LIMIT, "a stack can be at most %d deep",
				     SX_MAX_STACK_DEPTH));
	} else if (depth >= 0) {
		int32_t top =
			sx_attribute_add(history, stack, sx_history_number(history, depth + 1));

		sx_history_set(history, stack, time, sx_state_int(depth + 1));
		sx_history_set(history, top, time, value);
	}
}

struct sx_state sx_history_pop(struct sx_history *history, int32_t stack, int64_t time)
{
	int32_t depth = stack_depth(history, stack);

	if (depth <= 0)
		return SX_NULL_STATE;

	int32_t top = sx_attribute_add(history, stack, sx_history_number(history, depth));
	struct sx_state value = sx_history_ongoing(history, top);

	sx_history_set(history, stack, time, depth > 1 ? sx_state_int(depth - 1) : SX_NULL_STATE);
	sx_history_remove(history, top, time);
	return value;
}
