#include "analysis/rules.h"

bool sx_rule_fits(const char *pattern, const char *name, struct sx_span *middle)
{
	while (*pattern && *pattern == *name && *pattern != '*')
		pattern++, name++;
	*middle = (struct sx_span){ (const uint8_t *)name };
	if (*pattern != '*')
		return *pattern == *name;

	size_t length = strlen(name), tail = strlen(++pattern);

	middle->size = length - tail;
	return length > tail && !strcmp(name + middle->size, pattern);
}

bool sx_rule_bind(const struct sx_class *cls, const char *const names[SX_RULE_FIELDS],
		  const struct sx_field *fields[SX_RULE_FIELDS])
{
	for (size_t i = 0; i < SX_RULE_FIELDS && names[i]; i++) {
		bool is_optional = names[i][0] == '?';
		bool is_text = names[i][is_optional] == '$';
		const struct sx_field *field = sx_class_find(cls, names[i] + is_optional + is_text);

		if (field && field->scope == SX_SCOPE_PAYLOAD &&
		    field->type.kind == (is_text ? SX_STRING : SX_INT))
			fields[i] = field;
		else if (!is_optional)
			return false;
	}
	return true;
}

/* What one of several merged traces offers, and what is taken from it. */
struct offer {
	struct sx_source *source;
	uint64_t main_events;
	unsigned groups, main_groups;
};

struct choice {
	uint8_t *groups;
	bool (*is_main)(const struct sx_class *cls, void *context);
	void *context;
};

static int compare_offers(const void *left, const void *right)
{
	const struct offer *a = left, *b = right;

	return SX_CMP(b->main_events, a->main_events) ?: strcmp(a->source->path, b->source->path);
}

/* With no @counts, every class is taken to occur. */
static struct offer offer_of(const struct choice *choice, struct sx_source *source,
			     const uint64_t *counts)
{
	struct offer offer = { source };

	sx_vec_each(cls, &source->classes) {
		unsigned group = choice->groups[(*cls)->index];
		uint64_t count = counts ? counts[(*cls)->index] : 1;

		if (!group || !count || (*cls)->is_dump)
			continue;
		offer.groups |= group;
		if (choice->is_main(*cls, choice->context)) {
			offer.main_events += count;
			offer.main_groups |= group;
		}
	}
	return offer;
}

static void take_offer(uint8_t *groups, struct offer *offers, size_t index, const char *user)
{
	struct offer *offer = &offers[index];
	struct sx_source *source = offer->source;
	const char *host = offers[0].source->hostname;

	if (host && source->hostname && strcmp(host, source->hostname) != 0)
		offer->groups = 0;
	for (const struct offer *better = offers; better < offer; better++)
		if (better->source->begin < source->end && source->begin < better->source->end)
			offer->groups &= ~better->groups;
	if (offer->main_groups & ~offer->groups)
		sx_source_note(source, SX_NOTE_REMARK, "left out of %s, which follows %s", user,
			       offers[0].source->path);
	sx_vec_each(cls, &source->classes)
		groups[(*cls)->index] &= offer->groups;
	if (source->loss_class)
		groups[source->loss_class->index] = offer->groups;
}

struct sx_error *sx_rules_choose(struct sx_trace *trace, uint8_t *groups,
				 bool (*is_main)(const struct sx_class *cls, void *context),
				 void *context, const char *user, const struct sx_source **best)
{
	SX_AUTO(sx_vec_fini) SX_VEC(struct offer) offers = {};
	SX_AUTO(sx_freep) uint64_t *counts = NULL;
	struct choice choice = { groups, is_main, context };

	sx_vec_each(source, &trace->sources) {
		struct offer offer = offer_of(&choice, *source, NULL);

		if (offer.groups && !sx_vec_push(&offers, offer))
			return sx_error_nomem();
	}
	if (offers.count > 1) {
		SX_TRY(sx_trace_count(trace, SX_NAMES_LTTNG, &counts));
		sx_vec_each(offer, &offers)
			*offer = offer_of(&choice, offer->source, counts);
	}
	sx_vec_sort(&offers, compare_offers);
	*best = offers.count && offers.items[0].main_events ? offers.items[0].source : NULL;
	for (size_t i = 0; *best && i < offers.count; i++)
		take_offer(groups, offers.items, i, user);
	return NULL;
}
