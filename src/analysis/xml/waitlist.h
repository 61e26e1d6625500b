/*
 * The scenarios that a transition could take, found without trying them all. Where its tests
 * require attributes of the scenario to equal values of the event, scenarios are filed under a
 * hash of those. Where they require time to have passed, scenarios are held back until it has.
 * Whatever is found must still pass the tests.
 */
#pragma once

#include "analysis/xml/run.h"

enum { XML_MAX_KEYS = 4 };

struct xml_waitlist {
	size_t key_count;
	struct xml_value *own_keys[XML_MAX_KEYS]; /* read from a scenario */
	const struct xml_node *event_keys[XML_MAX_KEYS]; /* what they must equal */
	struct xml_condition *timer; /* or NULL */
	struct xml_item *early; /* ranked by the time at which the timer runs out */
	struct xml_item *ready; /* if there are no keys */
	struct sx_map *ready_by_hash; /* otherwise */
};

/* One scenario's place on one list. Its serial is the scenario's. */
struct xml_ticket {
	struct xml_item item;
	void *holder;
	uint64_t hash;
	bool is_early;
};

/* A list, as the events of one class search it. */
struct xml_search {
	struct xml_waitlist *list;
	struct xml_value *keys[XML_MAX_KEYS];
	struct xml_search *next;
};

/* Whether scenarios' attributes change only when those scenarios move, as keys must. */
bool sx_xml_keys_are_steady(const struct xml_node *pattern);
struct sx_error *sx_xml_waitlist_init(struct xml_run *run, const struct xml_node *transition,
				      bool may_use_keys, struct xml_waitlist *list);
struct sx_error *sx_xml_compile_search(struct xml_compiler *c, struct xml_waitlist *list,
				       struct xml_search **out);

static inline bool sx_xml_waitlist_is_plain(const struct xml_waitlist *list)
{
	return !list->key_count && !list->timer;
}

/* File the current scenario. */
void sx_xml_waitlist_add(struct xml_run *run, struct xml_waitlist *list, struct xml_ticket *ticket);
void sx_xml_waitlist_remove(struct xml_waitlist *list, struct xml_ticket *ticket);
/* Over a chain of searches, the oldest scenario after @serial that this event could move. */
struct xml_ticket *sx_xml_search(struct xml_run *run, const struct xml_search *searches,
				 uint64_t serial);
