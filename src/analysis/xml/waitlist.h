/*
 * The scenarios that a transition could take, found without trying them all. Where its tests
 * require attributes of the scenario to equal values of the event, scenarios are filed under a
 * hash of those. Where they require time to have passed, scenarios are held back until it has,
 * and where they set a deadline, dropped after it. What depends on no scenario is asked once.
 * Whatever is found must still pass the tests.
 */
#pragma once

#include "analysis/xml/run.h"

enum { XML_MAX_KEYS = 4, XML_MAX_ALTERNATIVES = 8 };

struct xml_waitlist {
	const struct xml_node *transition;
	size_t key_count, guard_count;
	struct xml_value *own_keys[XML_MAX_KEYS]; /* read from a scenario */
	const struct xml_node *event_keys[XML_MAX_KEYS]; /* what they must equal */
	const struct xml_node *guards[XML_MAX_KEYS]; /* conditions that are the same for all */
	struct xml_condition *timer, *deadline; /* or NULL */
	struct xml_item *early; /* ranked by the time at which the timer runs out */
	struct xml_item *ready; /* if there are no keys */
	struct sx_map *ready_by_hash; /* otherwise */
	struct xml_waitlist *next; /* of its state */
};

/* One scenario's place on one list. Its serial is the scenario's. */
struct xml_ticket {
	struct xml_item item;
	void *holder;
	uint64_t hash;
	int64_t deadline;
	enum { XML_TICKET_READY, XML_TICKET_EARLY, XML_TICKET_LATE } stage;
};

/* A list, as the events of one class search it. */
struct xml_search {
	struct xml_waitlist *list;
	struct xml_value *keys[XML_MAX_KEYS];
	struct xml_condition *guards[XML_MAX_KEYS];
	struct xml_search *next;
};

/* Whether scenarios' attributes change only when those scenarios move, as keys must. */
bool sx_xml_keys_are_steady(const struct xml_node *pattern);
/* Make the chain of lists of a transition: one, or one for each alternative of an <or>. */
struct sx_error *sx_xml_waitlists_make(struct xml_run *run, const struct xml_node *transition,
				       bool may_use_keys, struct xml_waitlist **out);
/* Put a search of @list at the front of *@chain. */
struct sx_error *sx_xml_compile_search(struct xml_compiler *c, struct xml_waitlist *list,
				       struct xml_search **chain);

/* Whether a scenario's place on the list depends on the scenario at all. */
static inline bool sx_xml_waitlist_is_plain(const struct xml_waitlist *list)
{
	return !list->key_count && !list->timer && !list->deadline;
}

/* File the current scenario. */
void sx_xml_waitlist_add(struct xml_run *run, struct xml_waitlist *list, struct xml_ticket *ticket);
void sx_xml_waitlist_remove(struct xml_waitlist *list, struct xml_ticket *ticket);
/* Over a chain of searches, the oldest scenario after @serial that this event could move. */
struct xml_ticket *sx_xml_search(struct xml_run *run, const struct xml_search *searches,
				 uint64_t serial);
