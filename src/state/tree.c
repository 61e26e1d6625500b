/* Finding and naming attributes. */
#include "base/number.h"
#include "state/history.h"

int32_t sx_attribute_count(const struct sx_history *history)
{
	return history->attributes.count;
}

const char *sx_attribute_name(const struct sx_history *history, int32_t attribute)
{
	return sx_pool_text(&history->strings, history->attributes.items[attribute].name);
}

int32_t sx_attribute_parent(const struct sx_history *history, int32_t attribute)
{
	return history->attributes.items[attribute].parent;
}

int32_t sx_attribute_first(const struct sx_history *history, int32_t parent)
{
	return parent < 0 ? SX_NO_ATTRIBUTE : history->attributes.items[parent].first;
}

int32_t sx_attribute_next(const struct sx_history *history, int32_t attribute)
{
	return history->attributes.items[attribute].next;
}

int32_t sx_attribute_walk(const struct sx_history *history, int32_t top, int32_t at)
{
	const struct sx_attribute *all = history->attributes.items;

	if (all[at].first != SX_NO_ATTRIBUTE)
		return all[at].first;
	while (at != top && all[at].next == SX_NO_ATTRIBUTE)
		at = all[at].parent;
	return at == top ? SX_NO_ATTRIBUTE : all[at].next;
}

int32_t sx_attribute_child(const struct sx_history *history, int32_t parent, const char *name)
{
	int32_t id = sx_pool_find(&history->strings, sx_span_of(name));

	return id < 0 ? SX_NO_ATTRIBUTE :
			sx_attribute_get(history, parent, (struct sx_state){ .text_id = id });
}

/* Each character that is escaped, and the letter that follows its backslash. */
static const char plain[] = "\\\t\n\r/", escaped[] = "\\tnr/";

int32_t sx_attribute_find(const struct sx_history *history, const char *path)
{
	SX_AUTO(sx_buf_fini) struct sx_buf name = {};
	int32_t attribute = SX_ROOT_ATTRIBUTE;

	for (bool more = *path; more; more = *path++) {
		for (name.size = 0; *path && *path != '/'; path++) {
			const char *letter =
				*path == '\\' && path[1] ? strchr(escaped, path[1]) : NULL;

			sx_buf_put(&name, letter ? &plain[letter - escaped] : path, 1);
			path += !!letter;
		}
		attribute = sx_attribute_child(history, attribute, sx_buf_string(&name));
	}
	return attribute;
}

void sx_state_escape(struct sx_buf *out, struct sx_span text, bool is_name)
{
	char *at = sx_buf_room(out, 2 * text.size);

	for (size_t i = 0; at && i < text.size; i++) {
		uint8_t c = text.data[i];
		const char *special = c > '/' && c != '\\' ? NULL : memchr(plain, c, 4 + is_name);

		if (special)
			*at++ = '\\';
		*at++ = special ? escaped[special - plain] : (char)c;
	}
	if (at)
		out->size = at - out->data;
}

void sx_attribute_path(const struct sx_history *history, int32_t attribute, struct sx_buf *out)
{
	const struct sx_attribute *all = history->attributes.items;
	SX_AUTO(sx_vec_fini) SX_VEC(int32_t) names = {};

	for (; attribute > SX_ROOT_ATTRIBUTE; attribute = all[attribute].parent)
		out->failed |= !sx_vec_push(&names, all[attribute].name);
	for (size_t i = names.count; i--;) {
		sx_state_escape(out, history->strings.strings.items[names.items[i]], true);
		sx_buf_put(out, "/", i > 0);
	}
}

void sx_state_append(struct sx_buf *out, struct sx_state value)
{
	if (value.type == SX_STATE_STRING)
		sx_state_escape(out, sx_span_of(value.text), false);
	else if (value.type == SX_STATE_DOUBLE)
		sx_buf_printf(out, "%.17g", value.real);
	else if (value.type)
		sx_buf_i64(out, value.integer);
}
