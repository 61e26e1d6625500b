#include "analysis/xml/waitlist.h"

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
	ticket->stage = XML_TICKET_READY;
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

/* When the timer runs out for the current scenario; never, if it was not started. */
static int64_t time_up(const struct xml_run *run, const struct xml_condition *timer)
{
	struct sx_state since = sx_xml_entered(run, timer->since);
	int64_t time;

	if (since.type != SX_STATE_LONG)
		return INT64_MAX;
	if (__builtin_add_overflow(since.integer, timer->node->number, &time))
		return timer->node->number < 0 ? INT64_MIN : INT64_MAX;
	return time;
}

void sx_xml_waitlist_add(struct xml_run *run, struct xml_waitlist *list, struct xml_ticket *ticket)
{
	ticket->hash = hash_keys(run, list->own_keys, list->key_count);
	ticket->deadline = list->deadline ? time_up(run, list->deadline) : INT64_MAX;
	if (!list->timer) {
		make_ready(run, list, ticket);
		return;
	}
	ticket->item.rank = time_up(run, list->timer);
	ticket->stage = XML_TICKET_EARLY;
	sx_xml_order_add(&list->early, &ticket->item);
}

void sx_xml_waitlist_remove(struct xml_waitlist *list, struct xml_ticket *ticket)
{
	if (ticket->stage == XML_TICKET_LATE)
		return;
	if (ticket->stage == XML_TICKET_EARLY || !list->key_count) {
		sx_xml_order_remove(ticket->stage == XML_TICKET_EARLY ? &list->early : &list->ready,
				    &ticket->item);
		return;
	}

	uint64_t *bucket = sx_map_find(list->ready_by_hash, ticket->hash);
	struct xml_item *root = (struct xml_item *)(uintptr_t)*bucket;

	sx_xml_order_remove(&root, &ticket->item);
	*bucket = (uintptr_t)root;
	if (!root)
		sx_map_remove(list->ready_by_hash, ticket->hash);
}

static void release_early(struct xml_run *run, struct xml_waitlist *list)
{
	struct xml_item *item;

	while ((item = sx_xml_order_first(list->early)) && item->rank <= run->event->ts) {
		sx_xml_order_remove(&list->early, item);
		make_ready(run, list, (struct xml_ticket *)item);
	}
}

static struct xml_item *find_ready(struct xml_run *run, const struct xml_search *search)
{
	const struct xml_waitlist *list = search->list;

	if (!list->key_count || !list->ready_by_hash->count)
		return list->ready;

	const uint64_t *bucket =
		sx_map_find(list->ready_by_hash, hash_keys(run, search->keys, list->key_count));

	return bucket ? (struct xml_item *)(uintptr_t)*bucket : NULL;
}

static bool passes_guards(struct xml_run *run, const struct xml_search *search)
{
	bool passes = true;

	run->is_probing = true;
	for (size_t i = 0; passes && i < search->list->guard_count; i++)
		passes = sx_xml_holds(run, search->guards[i]);
	run->is_probing = false;
	return passes;
}

static struct xml_ticket *search_list(struct xml_run *run, const struct xml_search *search,
				      uint64_t serial)
{
	release_early(run, search->list);
	for (;;) {
		struct xml_item *root = find_ready(run, search);
		struct xml_ticket *ticket = (struct xml_ticket *)sx_xml_order_after(root, serial);

		if (!ticket)
			return NULL;
		/* A lone scenario is about to be asked the same. */
		if (run->event->ts <= ticket->deadline)
			return (!root->below[0] && !root->below[1]) || passes_guards(run, search) ?
				       ticket :
				       NULL;
		sx_xml_waitlist_remove(search->list, ticket);
		ticket->stage = XML_TICKET_LATE;
	}
}

struct xml_ticket *sx_xml_search(struct xml_run *run, const struct xml_search *search,
				 uint64_t serial)
{
	struct xml_ticket *oldest = NULL;

	for (; search; search = search->next) {
		struct xml_ticket *ticket = search_list(run, search, serial);

		if (ticket && (!oldest || ticket->item.serial < oldest->item.serial))
			oldest = ticket;
	}
	return run->history->error ? NULL : oldest;
}
