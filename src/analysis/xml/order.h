/* Ordered sets (treaps) whose items live inside other structures. A NULL root is an empty set. */
#pragma once

#include "base/base.h"

/* Ordered by @rank, then by @serial, which is unique in the set. */
struct xml_item {
	int64_t rank;
	uint64_t serial;
	struct xml_item *below[2];
};

void sx_xml_order_add(struct xml_item **root, struct xml_item *item);
void sx_xml_order_remove(struct xml_item **root, const struct xml_item *item);

static inline struct xml_item *sx_xml_order_first(struct xml_item *root)
{
	while (root && root->below[0])
		root = root->below[0];
	return root;
}

/* In a set of equal ranks, the first item whose serial is above @serial, or NULL. */
static inline struct xml_item *sx_xml_order_after(struct xml_item *root, uint64_t serial)
{
	struct xml_item *found = NULL;

	for (; root; root = root->below[root->serial <= serial])
		if (root->serial > serial)
			found = root;
	return found;
}
