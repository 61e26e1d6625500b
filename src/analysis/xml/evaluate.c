/* Values, paths and conditions, for the current event. */
#include "analysis/xml/run.h"

static int32_t find_child(struct xml_run *run, int32_t parent, struct sx_state name)
{
	struct sx_history *history = run->history;

	sx_xml_force(history, &name, SX_STATE_STRING);
	name = sx_xml_keep(history, name);
	return run->is_probing ? sx_attribute_get(history, parent, name) :
				 sx_attribute_add(history, parent, name);
}

/* CPUs and thread ids are found without being spelt out. */
SX_INLINE int32_t find_numbered(struct xml_run *run, int32_t parent, int32_t number)
{
	uint64_t key = (uint64_t)parent << 32 | (uint32_t)number;
	uint64_t *known = sx_map_find(&run->numbered, key);

	if (SX_LIKELY(known))
		return *known;

	int32_t child = find_child(run, parent, sx_state_int(number));

	if (child >= 0 && (known = sx_xml_need(run, sx_map_insert(&run->numbered, key))))
		*known = child;
	return child;
}

int32_t sx_xml_follow(struct xml_run *run, const struct xml_path *path)
{
	int32_t at = path->is_in_scenario ? run->context->attribute : SX_ROOT_ATTRIBUTE;

	for (struct xml_value *step = path->steps; step && at >= 0; step = step->next) {
		if (step->parent == at) {
			at = step->child;
			continue;
		}

		struct sx_state name = sx_xml_evaluate(run, step, at);
		int32_t parent = at;

		if (name.type == SX_STATE_STRING) {
			at = sx_attribute_get(run->history, parent, name);
			at = SX_LIKELY(at >= 0) ? at : find_child(run, parent, name);
			if (step->op == XML_OP_CONSTANT && at >= 0) {
				step->parent = parent;
				step->child = at;
			}
		} else if (sx_xml_is_whole(name) && name.integer == (int32_t)name.integer) {
			at = find_numbered(run, parent, name.integer);
		} else {
			at = name.type ? find_child(run, parent, name) : SX_NO_ATTRIBUTE;
		}
	}
	return at;
}

SX_INLINE struct sx_state value_at(const struct xml_run *run, int32_t attribute)
{
	return attribute >= 0 ? sx_history_ongoing(run->history, attribute) : SX_NULL_STATE;
}

static struct sx_state peek(struct xml_run *run, const struct xml_path *path)
{
	int32_t stack = sx_xml_follow(run, path);
	struct sx_state depth = value_at(run, stack);

	if (depth.type != SX_STATE_INT)
		return SX_NULL_STATE;
	return value_at(run, sx_attribute_get(run->history, stack,
					      sx_history_number(run->history, depth.integer)));
}

static __attribute__((noinline)) struct sx_state run_script(struct xml_run *run,
							    struct xml_value *value)
{
	struct sx_state inputs[XML_SCRIPT_INPUTS], *next = inputs, result = {};

	for (struct xml_value *input = value->inputs; input; input = input->next)
		*next++ = sx_xml_keep(run->history, sx_xml_evaluate(run, input, SX_ROOT_ATTRIBUTE));

	struct sx_error *error =
		run->history->error ?
			NULL :
			sx_xml_script_run(run->scripts, value->script, inputs, &result);

	if (error && sx_error_code(error) != SX_ERR_FORMAT)
		sx_xml_fail(run, value->node, error);
	else if (error && sx_xml_may_warn(run, value->node))
		sx_xml_warn(run, value->node, sx_error_advise(error, "its value is then null"));
	else
		sx_error_free(error);
	return result;
}

static struct sx_state map(struct xml_run *run, const struct xml_value *value,
			   struct sx_state given)
{
	const struct xml_mapping *mapping = value->mapping;
	struct xml_value *key = mapping->entries;

	given = sx_xml_keep(run->history, given);
	if (mapping->keys) {
		const uint64_t *first = sx_map_find(mapping->keys, sx_xml_mapping_key(given));

		key = first ? (struct xml_value *)(uintptr_t)*first : NULL;
		if (given.type && !(mapping->key_types >> given.type & 1) &&
		    sx_xml_may_warn(run, value->node))
			sx_xml_warn(
				run, value->node,
				sx_error_new(
					SX_ERR_MISSING,
					"the value has type %s, but no key of the mappingGroup \"%s\" has",
					sx_state_type_name(given.type),
					sx_xml_get(value->node, "mappingGroup")));
	}
	for (; key; key = key->next->next) {
		struct sx_state known =
			sx_xml_keep(run->history, sx_xml_evaluate(run, key, SX_ROOT_ATTRIBUTE));

		if (known.type == given.type && sx_state_bits(known) == sx_state_bits(given))
			return sx_xml_evaluate(run, key->next, SX_ROOT_ATTRIBUTE);
	}
	return SX_NULL_STATE;
}

void sx_xml_convert(struct xml_run *run, const struct xml_node *node, struct sx_state *value,
		    enum sx_state_type type)
{
	char room[XML_NUMBER_ROOM];

	if (value->type == type || sx_xml_force(run->history, value, type))
		return;

	struct sx_span text = sx_xml_text(*value, room);

	if (!run->is_probing)
		sx_xml_fail(run, node,
			    sx_error_new(SX_ERR_FORMAT,
					 "the text \"%.*s\" cannot be forced to type %s",
					 (int)SX_MIN(text.size, 80), text.data,
					 sx_state_type_name(type)));
	*value = SX_NULL_STATE;
}

static struct sx_state leased_name(struct xml_run *run, int32_t parent)
{
	int32_t attribute = sx_xml_lease(run, parent);

	return sx_state_from_bits(run->history, SX_STATE_STRING,
				  run->history->attributes.items[attribute].name);
}

SX_INLINE struct sx_state fetch(struct xml_run *run, struct xml_value *value, int32_t parent)
{
	const struct sx_event *event = run->event;

	switch (value->op) {
	case XML_OP_CONSTANT:
		return value->constant;
	case XML_OP_INT_FIELD:
		return sx_state_long(sx_field_int(event, value->field));
	case XML_OP_TEXT_FIELD:
		return sx_xml_borrow(sx_field_text(event, value->field));
	case XML_OP_CPU:
		return event->cpu >= 0 ? (struct sx_state){ value->type, .integer = event->cpu } :
					 SX_NULL_STATE;
	case XML_OP_TIME:
		return sx_state_long(event->ts);
	case XML_OP_QUERY:
		return value_at(run, sx_xml_follow(run, &value->path));
	case XML_OP_PEEK:
		return peek(run, &value->path);
	case XML_OP_SCRIPT:
		return run_script(run, value);
	case XML_OP_POOL:
		return leased_name(run, parent);
	default:
		return sx_xml_read_field(run, value);
	}
}

struct sx_state sx_xml_evaluate_slow(struct xml_run *run, struct xml_value *value, int32_t parent)
{
	struct sx_state result = fetch(run, value, parent);

	if (value->mapping)
		result = map(run, value, result);
	if (value->forced)
		sx_xml_convert(run, value->node, &result, value->forced);
	return result;
}

struct sx_state sx_xml_entered(const struct xml_run *run, struct sx_state name)
{
	int32_t state = sx_attribute_get(run->history, run->context->state, name);

	return value_at(run,
			state < 0 ? state : sx_attribute_get(run->history, state, run->start_word));
}

SX_INLINE bool accepts(const struct xml_condition *condition, int order)
{
	return condition->accepts & (order < 0 ? XML_BELOW : (order ? XML_ABOVE : XML_EQUAL));
}

static bool compares(struct xml_run *run, const struct xml_condition *condition)
{
	struct sx_state left = sx_xml_evaluate(run, condition->left, SX_ROOT_ATTRIBUTE);
	struct sx_state right = sx_xml_evaluate(run, condition->right, SX_ROOT_ATTRIBUTE);

	if (sx_xml_is_whole(left) && sx_xml_is_whole(right) && left.type >= right.type)
		return accepts(condition, SX_CMP(left.integer, right.integer));
	return accepts(condition, sx_xml_compare(left, right));
}

bool sx_xml_holds(struct xml_run *run, const struct xml_condition *condition)
{
	const struct xml_node *node = condition->node;
	int64_t now = run->event->ts;

	if (condition->kind == XML_CONDITION)
		return compares(run, condition);
	if (condition->kind == XML_NOT)
		return !sx_xml_holds(run, condition->children);
	if (condition->kind == XML_RANGE)
		return accepts(condition, now < node->number || now > node->last);
	if (condition->kind == XML_SPAN) {
		struct sx_state since = sx_xml_entered(run, condition->since);

		return since.type == SX_STATE_LONG &&
		       accepts(condition, SX_CMP(sx_wrap_sub(now, since.integer), node->number));
	}

	bool decides = condition->kind == XML_OR;

	for (const struct xml_condition *child = condition->children; child; child = child->next)
		if (sx_xml_holds(run, child) == decides)
			return decides;
	return !decides;
}
