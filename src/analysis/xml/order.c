#include "analysis/xml/order.h"

static bool is_after(const struct xml_item *a, const struct xml_item *b)
{
	return a->rank != b->rank ? a->rank > b->rank : a->serial > b->serial;
}

/* Any number that looks random keeps the tree shallow. */
static uint64_t priority(const struct xml_item *item)
{
	uint64_t mixed = item->serial * 0x9e3779b97f4a7c15;

	return (mixed ^ mixed >> 32) * 0xbf58476d1ce4e5b9;
}

void sx_xml_order_add(struct xml_item **root, struct xml_item *item)
{
	struct xml_item **sides[2] = { &item->below[0], &item->below[1] };

	while (*root && priority(*root) > priority(item))
		root = &(*root)->below[is_after(item, *root)];
	for (struct xml_item *at = *root; at;) {
		bool side = is_after(at, item);

		*sides[side] = at;
		sides[side] = &at->below[!side];
		at = at->below[!side];
	}
	*sides[0] = *sides[1] = NULL;
	*root = item;
}

void sx_xml_order_remove(struct xml_item **root, const struct xml_item *item)
{
	struct xml_item *sides[2] = { item->below[0], item->below[1] };

	while (*root != item)
		root = &(*root)->below[is_after(item, *root)];
	while (sides[0] && sides[1]) {
		bool side = priority(sides[1]) > priority(sides[0]);

		*root = sides[side];
		root = &sides[side]->below[!side];
		sides[side] = *root;
	}
	*root = sides[0] ?: sides[1];
}
