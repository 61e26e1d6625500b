/* Changing the history, now or later, and making segments. */
#include "analysis/xml/run.h"

struct future {
	struct xml_item item; /* its rank is its time */
	const struct xml_action *action;
	int32_t attribute;
	struct sx_state value;
};

struct xml_pool {
	int32_t attribute, count;
	struct xml_item *free;
};

SX_INLINE void change(struct sx_history *history, enum xml_verb verb, int32_t attribute,
		      int64_t time, struct sx_state value)
{
	if (SX_LIKELY(verb == XML_DO_SET))
		sx_history_set(history, attribute, time, value);
	else if (verb == XML_DO_PUSH)
		sx_history_push(history, attribute, time, value);
	else if (verb == XML_DO_UPDATE)
		sx_history_update(history, attribute, value);
	else
		sx_history_pop(history, attribute, time);
}

static void put_off(struct xml_run *run, const struct xml_action *action, int32_t attribute,
		    int64_t time, struct sx_state value)
{
	struct future *future = (struct future *)run->spare_futures;

	if (future)
		run->spare_futures = future->item.below[0];
	else if (!(future = sx_xml_need(run, sx_arena_new(&run->arena, struct future, 1))))
		return;
	*future = (struct future){ { time, ++run->serial }, action, attribute, value };
	sx_xml_order_add(&run->futures, &future->item);
	run->next_future = SX_MIN(run->next_future, time);
}

void sx_xml_catch_up(struct xml_run *run, int64_t time)
{
	struct xml_item *item;

	while ((item = sx_xml_order_first(run->futures)) && item->rank <= time &&
	       !run->history->error) {
		struct future *future = (struct future *)item;

		sx_xml_order_remove(&run->futures, item);
		change(run->history, future->action->verb, future->attribute, item->rank,
		       future->value);
		sx_xml_fail(run, future->action->node, NULL);
		item->below[0] = run->spare_futures;
		run->spare_futures = item;
	}
	run->next_future = item ? item->rank : INT64_MAX;
}

/* The time that @value gives, if there is one and it is a number. */
static int64_t time_of(struct xml_run *run, struct xml_value *value, int64_t otherwise)
{
	struct sx_state time =
		value ? sx_xml_number(sx_xml_evaluate(run, value, SX_ROOT_ATTRIBUTE)) :
			SX_NULL_STATE;

	return time.type ? sx_xml_whole(time) : otherwise;
}

/* A change with a <futureTime>, or several pops. */
static void change_slowly(struct xml_run *run, const struct xml_action *action, int32_t attribute,
			  struct sx_state value)
{
	int64_t now = run->event->ts, time = time_of(run, action->time, now), count = 1;
	struct sx_state depth = sx_history_ongoing(run->history, attribute);

	if (action->verb == XML_DO_POP_ALL)
		count = depth.type == SX_STATE_INT ? SX_MIN(depth.integer, SX_MAX_STACK_DEPTH) : 0;
	if (action->verb == XML_DO_SET && time < now) {
		if (sx_xml_may_warn(run, action->time->node))
			sx_xml_warn(
				run, action->time->node,
				sx_error_new(
					SX_ERR_MISSING,
					"changes were dropped, because this time was in the past"));
		return;
	}
	while (count-- > 0) {
		if (time > now && action->verb != XML_DO_UPDATE)
			put_off(run, action, attribute, time, value);
		else
			change(run->history, action->verb, attribute, now, value);
	}
}

/* If the types differ, the change that follows fails and says so. */
SX_INLINE struct sx_state add(struct sx_state value, struct sx_state before)
{
	if (value.type != before.type)
		return value;
	if (value.type == SX_STATE_INT)
		return sx_state_int(value.integer + before.integer);
	if (value.type == SX_STATE_LONG)
		return sx_state_long(sx_wrap_add(value.integer, before.integer));
	return value.type == SX_STATE_DOUBLE ? sx_state_double(value.real + before.real) : value;
}

SX_INLINE void assign(struct xml_run *run, const struct xml_action *action)
{
	struct sx_history *history = run->history;
	int32_t attribute = sx_xml_follow(run, &action->path);

	if (attribute < 0)
		return;

	struct sx_state value =
		sx_xml_keep(history, sx_xml_evaluate(run, action->value, SX_ROOT_ATTRIBUTE));

	if (action->increments)
		value = add(value, sx_history_ongoing(history, attribute));
	if (SX_UNLIKELY(action->time || action->verb == XML_DO_POP_ALL))
		change_slowly(run, action, attribute, value);
	else
		change(history, action->verb, attribute, run->event->ts, value);
}

/* One name has several types in different events, and scenarios reuse their attributes. */
static void store(struct xml_run *run, const struct xml_action *action)
{
	struct sx_state value = sx_xml_evaluate(run, action->value, SX_ROOT_ATTRIBUTE);

	if (!value.type)
		return;

	int32_t attribute = sx_xml_follow(run, &action->path);

	value = sx_xml_keep(run->history, value);
	run->history->columns.items[attribute].first_type = value.type;
	sx_history_set(run->history, attribute, run->event->ts, value);
}

int32_t sx_xml_start_record(struct xml_run *run)
{
	struct xml_context *context = run->context;

	if (!context->start)
		context->start =
			sx_attribute_add(run->history, context->attribute, run->start_word);
	return context->start;
}

static void make_segment(struct xml_run *run, const struct xml_segment *plan)
{
	struct sx_xml_analysis *analysis = run->analysis;
	struct sx_history *history = run->history;
	struct sx_state name = sx_xml_evaluate(run, plan->name, SX_ROOT_ATTRIBUTE);
	int64_t now = run->event->ts;
	int64_t start =
		time_of(run, plan->begin, sx_history_since(history, sx_xml_start_record(run)));
	int64_t end = plan->duration ? sx_wrap_add(start, time_of(run, plan->duration, -1)) :
				       time_of(run, plan->end, now);
	char room[XML_NUMBER_ROOM];

	if (name.type != SX_STATE_STRING)
		name = sx_history_string(history, sx_xml_text(name, room));
	if (!sx_vec_reserve(&analysis->values, plan->count) ||
	    !sx_vec_push(&analysis->segments,
			 (struct sx_xml_segment){ start, end >= start ? end : now, name.text_id,
						  plan->shape, analysis->values.count })) {
		sx_xml_need(run, NULL);
		return;
	}
	for (size_t i = 0; i < plan->count; i++) {
		const struct xml_segment_field *field = &plan->fields[i];
		struct sx_state value = sx_xml_evaluate(run, field->value, SX_ROOT_ATTRIBUTE);

		if (!value.type && field->otherwise)
			value = sx_xml_evaluate(run, field->otherwise, SX_ROOT_ATTRIBUTE);
		if (field->type)
			sx_xml_convert(run, field->value->node, &value, field->type);
		analysis->values.items[analysis->values.count++] = sx_xml_keep(history, value);
	}
}

void sx_xml_act(struct xml_run *run, const struct xml_action *action)
{
	for (; action; action = action->next) {
		if (action->verb < XML_DO_IF)
			assign(run, action);
		else if (action->verb == XML_DO_IF)
			sx_xml_act(run, sx_xml_holds(run, action->condition) ? action->then :
									       action->otherwise);
		else if (action->verb == XML_DO_STORE)
			store(run, action);
		else
			make_segment(run, action->segment);
		if (SX_UNLIKELY(run->history->error)) {
			sx_xml_fail(run, action->node, NULL);
			return;
		}
	}
}

static struct sx_error *take_lease(struct xml_run *run, int32_t parent)
{
	uint64_t *known = SX_NEED(sx_map_insert(&run->pools, parent));

	if (!*known)
		*known = (uintptr_t)SX_NEED(sx_arena_new(&run->arena, struct xml_pool, 1));

	struct xml_pool *pool = (struct xml_pool *)(uintptr_t)*known;
	struct xml_lease *lease = (struct xml_lease *)sx_xml_order_first(pool->free);

	pool->attribute = parent;
	if (lease) {
		sx_xml_order_remove(&pool->free, &lease->item);
	} else {
		lease = SX_NEED(sx_arena_new(&run->arena, struct xml_lease, 1));
		lease->item.serial = sx_attribute_add(
			run->history, parent, sx_history_number(run->history, pool->count++));
		lease->pool = pool;
	}
	lease->next = run->context->leases;
	run->context->leases = lease;
	return NULL;
}

int32_t sx_xml_lease(struct xml_run *run, int32_t parent)
{
	for (const struct xml_lease *lease = run->context->leases; lease; lease = lease->next)
		if (lease->pool->attribute == parent)
			return lease->item.serial;
	sx_history_fail(run->history, take_lease(run, parent));
	return run->history->error ? SX_ROOT_ATTRIBUTE : (int32_t)run->context->leases->item.serial;
}

void sx_xml_clear_context(struct xml_run *run, struct xml_context *context, int64_t time)
{
	sx_history_remove(run->history, context->attribute, time);
	for (struct xml_lease *lease = SX_MOVE(context->leases); lease; lease = lease->next) {
		sx_history_remove(run->history, lease->item.serial, time);
		sx_xml_order_add(&lease->pool->free, &lease->item);
	}
}
