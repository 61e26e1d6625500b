#include "analysis/xml/paths.h"

#include "analysis/xml/document.h"
#include "state/query.h"

enum { MOST_ADVISED = 2000 };

struct step {
	struct xml_match match;
	bool is_literal;
};

struct search {
	const struct xml_finder *finder;
	SX_VEC(struct step) steps;
	struct sx_arena arena;
	struct sx_buf text;
};

static void search_fini(struct search *search)
{
	sx_vec_each(step, &search->steps)
		sx_xml_match_fini(&step->match);
	sx_vec_fini(&search->steps);
	sx_arena_fini(&search->arena);
	sx_buf_fini(&search->text);
}

static struct sx_error *add_step(struct search *search, const char *name, size_t size,
				 const struct xml_groups *groups)
{
	struct step *step = SX_NEED(sx_vec_add(&search->steps));
	bool has_group = false;

	search->text.size = 0;
	for (const char *at = name; at < name + size; at++) {
		if (*at == '$' && at[1] >= '1' && (size_t)(at[1] - '1') < groups->count) {
			sx_buf_span(&search->text, groups->items[*++at - '1']);
			has_group = true;
		} else {
			sx_buf_char(&search->text, *at);
		}
	}
	step->match.text = SX_NEED(sx_arena_strdup(&search->arena, sx_buf_string(&search->text)));
	/* A name from the trace is no pattern. */
	if (has_group ? memchr(name, '*', size) != NULL : strcmp(step->match.text, "..") != 0)
		SX_TRY(sx_xml_match_init(&step->match, step->match.text));
	step->is_literal =
		!step->match.is_regex && (has_group || strcmp(step->match.text, "*") != 0);
	return NULL;
}

static struct sx_error *descend(const struct search *search, size_t depth, int32_t at,
				const struct xml_groups *groups)
{
	const struct xml_finder *finder = search->finder;
	const struct sx_history *history = finder->history;

	if (++*finder->visits > XML_MAX_VISITS)
		return sx_error_new(SX_ERR_LIMIT, "a view may look at no more than %d attributes",
				    XML_MAX_VISITS);
	if (at == SX_NO_ATTRIBUTE)
		return NULL;
	if (depth == search->steps.count)
		return finder->found(finder->context, at, groups);

	const struct step *step = &search->steps.items[depth];

	if (step->is_literal)
		return descend(search, depth + 1,
			       strcmp(step->match.text, "..") ?
				       sx_attribute_child(history, at, step->match.text) :
				       sx_attribute_parent(history, at),
			       groups);
	for (at = sx_attribute_first(history, at); at >= 0; at = sx_attribute_next(history, at)) {
		struct xml_groups more = *groups;
		bool matches =
			sx_xml_match_test(&step->match, sx_attribute_name(history, at), &more);

		SX_TRY(descend(search, depth + 1, matches ? at : SX_NO_ATTRIBUTE, &more));
	}
	return NULL;
}

struct sx_error *sx_xml_find_paths(const struct xml_finder *finder, int32_t base, const char *path,
				   const struct xml_groups *groups)
{
	SX_AUTO(search_fini) struct search search = { finder };

	for (size_t size; *(path += strspn(path, "/")); path += size) {
		size = strcspn(path, "/");
		if (search.steps.count == XML_MAX_DEPTH)
			return sx_error_new(SX_ERR_LIMIT, "a path may have at most %d names",
					    XML_MAX_DEPTH);
		SX_TRY(add_step(&search, path, size, groups));
	}
	return descend(&search, 0, base, groups);
}

struct sx_error *sx_xml_advise_paths(const struct sx_history *history, const char *path,
				     struct sx_error *error)
{
	SX_AUTO(sx_arena_fini) struct sx_arena arena = {};
	SX_AUTO(sx_buf_fini) struct sx_buf text = {};
	struct sx_nearest nearest = { path };

	for (int32_t i = 1; i < SX_MIN(sx_attribute_count(history), MOST_ADVISED); i++) {
		text.size = 0;
		sx_attribute_path(history, i, &text);
		sx_nearest_offer(&nearest, sx_arena_strdup(&arena, sx_buf_string(&text)) ?: "");
	}
	return sx_nearest_advise(&nearest, error);
}

struct sx_error *sx_xml_first_value(const struct sx_history *history, int32_t attribute,
				    struct sx_state *out)
{
	struct sx_history_cursor cursor = { history, attribute };

	*out = SX_NULL_STATE;
	if (attribute == SX_NO_ATTRIBUTE)
		return NULL;
	SX_TRY(sx_history_seek(&cursor, history->begin));
	while (!cursor.is_done && !cursor.interval.value.type)
		SX_TRY(sx_history_next(&cursor));
	if (!cursor.is_done)
		*out = cursor.interval.value;
	return NULL;
}
