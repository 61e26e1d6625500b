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
		const struct xml_node *path = sx_xml_child(node->parent, XML_STEP);

		if (node->kind == XML_FUTURE && path && uses_of_side(path) & USES_SCENARIO)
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

/* Only what must hold for the whole test to hold can narrow the search. */
static struct sx_error *add_necessary(struct xml_compiler *c, const struct xml_node *node,
				      struct xml_waitlist *list)
{
	node = sx_xml_condition_core(node);
	if (node->kind == XML_CONDITION)
		return add_key(c, node, list);
	if (node->kind == XML_SPAN && strcmp(node->tag, "less") != 0)
		return sx_xml_compile_condition(c, node, &list->timer);
	if (node->kind == XML_AND)
		xml_each(child, node)
			SX_TRY(add_necessary(c, child, list));
	return NULL;
}

struct sx_error *sx_xml_waitlist_init(struct xml_run *run, const struct xml_node *transition,
				      bool may_use_keys, struct xml_waitlist *list)
{
	struct xml_compiler c = { run, .owner = transition };

	for (size_t i = 0; may_use_keys && i < transition->tests.count; i++)
		SX_TRY(add_necessary(&c, transition->tests.items[i], list));
	return list->key_count ? sx_xml_new_map(run, &list->ready_by_hash) : NULL;
}

struct sx_error *sx_xml_compile_search(struct xml_compiler *c, struct xml_waitlist *list,
				       struct xml_search **out)
{
	XML_NEW(c->run, *out, 1);
	(*out)->list = list;
	for (size_t i = 0; i < list->key_count; i++)
		SX_TRY(sx_xml_compile_side(c, list->event_keys[i], &(*out)->keys[i]));
	return NULL;
}

static uint64_t hash_keys(struct xml_run *run, struct xml_value *const *keys, size_t count)
{
	uint64_t hash = 0;

	run->is_probing = true;
	for (size_t i = 0; i < count; i++) {
		struct sx_state key = sx_xml_evaluate(run, keys[i], SX_ROOT_ATTRIBUTE);

		hash = hash * 0x9e3779b97f4a7c15 +
		       (sx_xml_is_whole(key) ? (uint32_t)key.integer : sx_xml_hash(key));
	}
	run->is_probing = false;
	return hash & INT64_MAX;
}

static void make_ready(struct xml_run *run, struct xml_waitlist *list, struct xml_ticket *ticket)
{
	ticket->is_early = false;
	ticket->item.rank = 0;
	if (!list->key_count) {
		sx_xml_order_add(&list->ready, &ticket->item);
		return;
	}

	uint64_t *bucket = sx_xml_need(run, sx_map_insert(list->ready_by_hash, ticket->hash));

	if (bucket) {
		struct xml_item *root = (struct xml_item *)(uintptr_t)*bucket;

		sx_xml_order_add(&root, &ticket->item);
		*bucket = (uintptr_t)root;
	}
}

void sx_xml_waitlist_add(struct xml_run *run, struct xml_waitlist *list, struct xml_ticket *ticket)
{
	ticket->hash = hash_keys(run, list->own_keys, list->key_count);
	if (!list->timer) {
		make_ready(run, list, ticket);
		return;
	}

	struct sx_state since = sx_xml_entered(run, list->timer->since);

	if (since.type != SX_STATE_LONG ||
	    __builtin_add_overflow(since.integer, list->timer->node->number, &ticket->item.rank))
		ticket->item.rank = list->timer->node->number < 0 ? INT64_MIN : INT64_MAX;
	ticket->is_early = true;
	sx_xml_order_add(&list->early, &ticket->item);
}

void sx_xml_waitlist_remove(struct xml_waitlist *list, struct xml_ticket *ticket)
{
	if (ticket->is_early || !list->key_count) {
		sx_xml_order_remove(ticket->is_early ? &list->early : &list->ready, &ticket->item);
		return;
	}

	uint64_t *bucket = sx_map_find(list->ready_by_hash, ticket->hash);
	struct xml_item *root = (struct xml_item *)(uintptr_t)*bucket;

	sx_xml_order_remove(&root, &ticket->item);
	*bucket = (uintptr_t)root;
	if (!root)
		sx_map_remove(list->ready_by_hash, ticket->hash);
}

static struct xml_item *find_ready(struct xml_run *run, const struct xml_search *search)
{
	struct xml_waitlist *list = search->list;

	for (struct xml_item *item;
	     (item = sx_xml_order_first(list->early)) && item->rank <= run->event->ts;) {
		sx_xml_order_remove(&list->early, item);
		make_ready(run, list, (struct xml_ticket *)item);
	}
	if (!list->key_count || !list->ready_by_hash->count)
		return list->ready;

	const uint64_t *bucket =
		sx_map_find(list->ready_by_hash, hash_keys(run, search->keys, list->key_count));

	return bucket ? (struct xml_item *)(uintptr_t)*bucket : NULL;
}

struct xml_ticket *sx_xml_search(struct xml_run *run, const struct xml_search *search,
				 uint64_t serial)
{
	struct xml_item *oldest = NULL;

	for (; search; search = search->next) {
		struct xml_item *item = sx_xml_order_after(find_ready(run, search), serial);

		if (item && (!oldest || item->serial < oldest->serial))
			oldest = item;
	}
	return run->history->error ? NULL : (struct xml_ticket *)oldest;
}
