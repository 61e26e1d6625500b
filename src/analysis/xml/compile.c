/* Compiling values, paths and conditions for one class. */
#include "analysis/xml/run.h"

static struct sx_state text_of(struct xml_compiler *c, const char *text)
{
	return sx_history_string(c->run->history, sx_span_of(text));
}

enum sx_state_type sx_xml_type_of(const struct xml_node *node, const char *attribute)
{
	enum sx_state_type type = SX_STATE_STRING;

	while (type && !sx_xml_is(node, attribute, sx_state_type_name(type)))
		type--;
	return type;
}

static struct sx_error *new_value(struct xml_compiler *c, const struct xml_node *node,
				  struct xml_value **out)
{
	XML_NEW(c->run, *out, 1);
	(*out)->node = node;
	(*out)->parent = SX_NO_ATTRIBUTE;
	return NULL;
}

static struct sx_error *append_steps(struct xml_compiler *c, const struct xml_node *node,
				     struct xml_path *path, struct xml_value ***tail)
{
	for (; node; node = sx_xml_first(node->next, XML_STEP)) {
		if (node->source == XML_FROM_SCENARIO) {
			path->is_in_scenario = true;
		} else if (node->source == XML_FROM_LOCATION) {
			SX_TRY(append_steps(c, node->target->children, path, tail));
		} else if (node->source != XML_FROM_SELF) {
			SX_TRY(sx_xml_compile_value(c, node, *tail));
			*tail = &(**tail)->next;
		}
	}
	return NULL;
}

struct sx_error *sx_xml_compile_path(struct xml_compiler *c, const struct xml_node *node,
				     struct xml_path *out)
{
	return append_steps(c, node, out, &(struct xml_value **){ &out->steps });
}

const char *sx_xml_stored_name(const struct xml_node *node)
{
	return sx_xml_get(node, "alias") ?: sx_xml_get(node, "id");
}

struct sx_error *sx_xml_compile_stored_path(struct xml_compiler *c, const struct xml_node *node,
					    struct xml_path *out)
{
	out->is_in_scenario = true;
	SX_TRY(new_value(c, node, &out->steps));
	SX_TRY(new_value(c, node, &out->steps->next));
	out->steps->constant = text_of(c, "storedFields");
	out->steps->next->constant = text_of(c, sx_xml_stored_name(node));
	return NULL;
}

/* Append the <stateValue> children of @node to the list that ends at *@tail. */
static struct sx_error *append_values(struct xml_compiler *c, const struct xml_node *node,
				      struct xml_value ***tail)
{
	xml_each_of(child, node, XML_VALUE) {
		SX_TRY(sx_xml_compile_value(c, child, *tail));
		*tail = &(**tail)->next;
	}
	return NULL;
}

static struct sx_error *index_mapping(struct xml_run *run, struct xml_mapping *mapping)
{
	SX_TRY(sx_xml_new_map(run, &mapping->keys));
	for (struct xml_value *key = mapping->entries; key; key = key->next->next) {
		uint64_t *entry =
			SX_NEED(sx_map_insert(mapping->keys, sx_xml_mapping_key(key->constant)));

		*entry = *entry ?: (uintptr_t)key;
		mapping->key_types |= 1U << key->constant.type;
	}
	return NULL;
}

static struct sx_error *compile_mapping(struct xml_compiler *c, const struct xml_node *node,
					struct xml_mapping **out)
{
	void **shared = &c->run->facts[node->index].shared;
	bool is_constant = true;

	*out = *shared;
	if (*out)
		return NULL;
	XML_NEW(c->run, *out, 1);

	struct xml_value **tail = &(*out)->entries;

	xml_each(entry, node)
		SX_TRY(append_values(c, entry, &tail));
	for (const struct xml_value *v = (*out)->entries; v; v = v->next)
		is_constant &= v->node->source <= XML_FROM_TEXT && !v->mapping && !v->forced;
	if (!is_constant)
		return NULL;
	*shared = *out;
	return index_mapping(c->run, *out);
}

static struct sx_error *compile_script(struct xml_compiler *c, const struct xml_node *node,
				       struct xml_value *out)
{
	size_t count = sx_xml_count(node, XML_VALUE), i = 0;
	struct xml_script *script;
	const char **names;

	XML_NEW(c->run, script, 1);
	XML_NEW(c->run, names, count + 1);
	xml_each_of(input, node, XML_VALUE)
		names[i++] = sx_xml_get(input, "id");
	*script = (struct xml_script){ node->text, names, count, node->index,
				       sx_xml_script_only_selects(node->text) };
	out->op = XML_OP_SCRIPT;
	out->script = script;
	return append_values(c, node, &(struct xml_value **){ &out->inputs });
}

struct sx_error *sx_xml_compile_value(struct xml_compiler *c, const struct xml_node *node,
				      struct xml_value **out)
{
	SX_TRY(new_value(c, node, out));

	struct xml_value *value = *out;

	value->forced = sx_xml_type_of(node, "forcedType");
	if (node->mapping)
		SX_TRY(compile_mapping(c, node->mapping, &value->mapping));
	switch (node->source) {
	case XML_FROM_INT:
		value->constant = sx_state_int(node->number);
		return NULL;
	case XML_FROM_LONG:
		value->constant = sx_state_long(node->number);
		return NULL;
	case XML_FROM_TEXT:
		value->constant = text_of(c, node->text);
		return NULL;
	case XML_FROM_NAME:
		value->constant = text_of(c, c->naming.name);
		value->forced = node->mapping ? SX_STATE_STRING : SX_STATE_NULL;
		return NULL;
	case XML_FROM_FIELD:
		return sx_xml_bind_field(c, node, node->text, value);
	case XML_FROM_QUERY:
	case XML_FROM_PEEK:
		value->op = node->source == XML_FROM_PEEK ? XML_OP_PEEK : XML_OP_QUERY;
		return sx_xml_compile_path(c, sx_xml_child(node, XML_STEP), &value->path);
	case XML_FROM_SCRIPT:
		return compile_script(c, node, value);
	case XML_FROM_POOL:
		value->op = XML_OP_POOL;
		return NULL;
	default:
		return NULL;
	}
}

void sx_xml_condition_sides(const struct xml_node *node, const struct xml_node *sides[2])
{
	const struct xml_node *value = sx_xml_child(node, XML_VALUE);

	sides[0] = sx_xml_child(node, XML_STEP) ?: (sx_xml_child(node, XML_FIELD) ?: value);
	sides[1] = sides[0] == value ? sx_xml_first(value->next, XML_VALUE) : value;
}

struct sx_error *sx_xml_compile_side(struct xml_compiler *c, const struct xml_node *node,
				     struct xml_value **out)
{
	if (node->kind != XML_STEP)
		return sx_xml_compile_value(c, node, out);
	SX_TRY(new_value(c, node, out));
	(*out)->op = XML_OP_QUERY;
	return sx_xml_compile_path(c, node, &(*out)->path);
}

static unsigned outcomes_of(const char *word)
{
	static const struct {
		const char *word;
		unsigned outcomes;
	} operators[] = {
		{ "ne", XML_BELOW | XML_ABOVE },
		{ "out", XML_BELOW | XML_ABOVE },
		{ "lt", XML_BELOW },
		{ "less", XML_BELOW },
		{ "gt", XML_ABOVE },
		{ "more", XML_ABOVE },
		{ "le", XML_BELOW | XML_EQUAL },
		{ "ge", XML_ABOVE | XML_EQUAL },
	};

	for (size_t i = 0; word && i < SX_COUNT(operators); i++)
		if (!strcmp(operators[i].word, word))
			return operators[i].outcomes;
	return XML_EQUAL;
}

const struct xml_node *sx_xml_condition_core(const struct xml_node *node)
{
	while (node->kind == XML_TEST || node->kind == XML_IF)
		node = node->children;
	if (node->kind == XML_CONDITION && !sx_xml_child(node, XML_VALUE))
		return node->children->children;
	return node;
}

struct sx_error *sx_xml_compile_condition(struct xml_compiler *c, const struct xml_node *node,
					  struct xml_condition **out)
{
	const struct xml_node *sides[2];

	node = sx_xml_condition_core(node);
	XML_NEW(c->run, *out, 1);

	struct xml_condition *condition = *out, **tail = &condition->children;

	*condition = (struct xml_condition){ node->kind, outcomes_of(node->tag), .node = node };
	if (node->kind == XML_SPAN)
		condition->since = text_of(c, node->text);
	if (node->kind == XML_CONDITION) {
		condition->accepts = outcomes_of(sx_xml_get(node, "operator"));
		sx_xml_condition_sides(node, sides);
		return sx_xml_compile_side(c, sides[0], &condition->left) ?:
			       sx_xml_compile_side(c, sides[1], &condition->right);
	}
	xml_each(child, node) {
		SX_TRY(sx_xml_compile_condition(c, child, tail));
		tail = &(*tail)->next;
	}
	return NULL;
}

struct sx_error *sx_xml_compile_tests(struct xml_compiler *c, struct xml_condition **out)
{
	const struct xml_nodes *tests = &c->owner->tests;

	if (tests->count != 1) {
		XML_NEW(c->run, *out, 1);
		(*out)->kind = XML_AND;
		out = &(*out)->children;
	}
	for (size_t i = 0; i < tests->count; i++, out = &(*out)->next)
		SX_TRY(sx_xml_compile_condition(c, tests->items[i], out));
	return NULL;
}
