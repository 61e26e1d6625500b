/* Reading a transition's tests for what narrows the search for scenarios. */
#include "analysis/xml/waitlist.h"

/* Flags for what a value depends on. */
enum { USES_SCENARIO = 1, USES_REST = 2 };

static unsigned uses_of_steps(const struct xml_node *step, unsigned *roots);

static unsigned uses_of(const struct xml_node *node)
{
	unsigned uses = node->mapping ? uses_of(node->mapping) : 0, roots = 0;

	if (node->source == XML_FROM_QUERY || node->source == XML_FROM_PEEK) {
		uses |= uses_of_steps(sx_xml_child(node, XML_STEP), &roots);
		return uses | (roots ?: USES_REST);
	}
	xml_each(child, node)
		uses |= uses_of(child);
	if (node->source == XML_FROM_POOL)
		return USES_SCENARIO | USES_REST;
	return node->source > XML_FROM_TEXT ? uses | USES_REST : uses;
}

static unsigned uses_of_steps(const struct xml_node *step, unsigned *roots)
{
	unsigned uses = 0;

	for (; step; step = sx_xml_first(step->next, XML_STEP)) {
		if (step->source == XML_FROM_SCENARIO)
			*roots = USES_SCENARIO;
		else if (step->source == XML_FROM_LOCATION)
			uses |= uses_of_steps(step->target->children, roots);
		else
			uses |= uses_of(step);
	}
	return uses;
}

static unsigned uses_of_side(const struct xml_node *side)
{
	unsigned roots = 0,
		 uses = side->kind == XML_STEP ? uses_of_steps(side, &roots) : uses_of(side);

	return side->kind == XML_STEP ? uses | (roots ?: USES_REST) : uses;
}

bool sx_xml_keys_are_steady(const struct xml_node *pattern)
{
	xml_each_within(node, pattern) {
		const struct xml_node *path =
			node->kind == XML_FUTURE ? sx_xml_child(node->parent, XML_STEP) : NULL;

		if (path && uses_of_side(path) & USES_SCENARIO)
			return false;
		if (node->kind == XML_STEP && node->text && !strcmp(node->text, "scenarios"))
			return false;
	}
	return true;
}

static struct sx_error *add_key(struct xml_compiler *c, const struct xml_node *condition,
				struct xml_waitlist *list)
{
	const struct xml_node *sides[2];

	if (list->key_count == XML_MAX_KEYS ||
	    (sx_xml_get(condition, "operator") && !sx_xml_is(condition, "operator", "eq")))
		return NULL;
	sx_xml_condition_sides(condition, sides);
	for (size_t own = 0; own < 2; own++) {
		if (uses_of_side(sides[own]) == USES_SCENARIO &&
		    !(uses_of_side(sides[!own]) & USES_SCENARIO)) {
			list->event_keys[list->key_count] = sides[!own];
			return sx_xml_compile_side(c, sides[own],
						   &list->own_keys[list->key_count++]);
		}
	}
	return NULL;
}

static bool uses_scenario(const struct xml_node *node)
{
	const struct xml_node *sides[2];

	node = sx_xml_condition_core(node);
	if (node->kind == XML_CONDITION) {
		sx_xml_condition_sides(node, sides);
		return (uses_of_side(sides[0]) | uses_of_side(sides[1])) & USES_SCENARIO;
	}
	xml_each(child, node)
		if (uses_scenario(child))
			return true;
	return node->kind == XML_SPAN;
}

static bool has_few_children(const struct xml_node *node)
{
	size_t count = 0;

	xml_each(child, node)
		count++;
	return count <= XML_MAX_ALTERNATIVES;
}

/* Only what must hold for the whole test to hold can narrow the search. */
static struct sx_error *add_necessary(struct xml_compiler *c, const struct xml_node *node,
				      struct xml_waitlist *list, const struct xml_node **choice)
{
	node = sx_xml_condition_core(node);
	if (!uses_scenario(node)) {
		if (list->guard_count < XML_MAX_KEYS)
			list->guards[list->guard_count++] = node;
		return NULL;
	}
	if (node->kind == XML_CONDITION)
		return add_key(c, node, list);
	if (node->kind == XML_SPAN && strcmp(node->tag, "less") != 0)
		SX_TRY(sx_xml_compile_condition(c, node, &list->timer));
	if (node->kind == XML_SPAN && strcmp(node->tag, "more") != 0)
		SX_TRY(sx_xml_compile_condition(c, node, &list->deadline));
	if (node->kind == XML_OR && has_few_children(node))
		*choice = node;
	if (node->kind == XML_AND)
		xml_each(child, node)
			SX_TRY(add_necessary(c, child, list, choice));
	return NULL;
}

struct sx_error *sx_xml_waitlists_make(struct xml_run *run, const struct xml_node *transition,
				       bool may_use_keys, struct xml_waitlist **out)
{
	struct xml_compiler c = { run, .owner = transition };
	struct xml_waitlist common = { transition };
	const struct xml_node *choice = NULL, *inner;

	for (size_t i = 0; may_use_keys && i < transition->tests.count; i++)
		SX_TRY(add_necessary(&c, transition->tests.items[i], &common, &choice));

	const struct xml_node *alternative = choice ? choice->children : NULL;

	do {
		XML_NEW(run, *out, 1);
		**out = common;
		if (alternative)
			SX_TRY(add_necessary(&c, alternative, *out, &inner));
		if ((*out)->key_count)
			SX_TRY(sx_xml_new_map(run, &(*out)->ready_by_hash));
		out = &(*out)->next;
	} while (alternative && (alternative = alternative->next));
	return NULL;
}

struct sx_error *sx_xml_compile_search(struct xml_compiler *c, struct xml_waitlist *list,
				       struct xml_search **chain)
{
	struct xml_search *search;

	XML_NEW(c->run, search, 1);
	*search = (struct xml_search){ list, .next = *chain };
	*chain = search;
	for (size_t i = 0; i < list->key_count; i++)
		SX_TRY(sx_xml_compile_side(c, list->event_keys[i], &search->keys[i]));
	for (size_t i = 0; i < list->guard_count; i++)
		SX_TRY(sx_xml_compile_condition(c, list->guards[i], &search->guards[i]));
	return NULL;
}
