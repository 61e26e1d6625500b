#include "probe/text_casts.h"

#include "base/letters.h"
#include "model/display.h"
#include "model/source.h"

struct recast_ops {
	struct sx_class_ops ops;
	const struct sx_class_ops *reader;
};

struct sx_span sx_text_get_list(const struct sx_event *event, const struct sx_field *field)
{
	enum { MOST_ELEMENTS = 64, MOST_TEXT = MOST_ELEMENTS * 24 };
	static _Thread_local uint8_t packed[MOST_ELEMENTS * 8];
	struct sx_span text = sx_field_text(event, field->access.context);
	unsigned bytes = sx_type_bytes(field->type.element);
	char copy[MOST_TEXT + 1] = "";
	size_t size = 0;

	if (!text.size || *text.data != '{')
		return text;
	memcpy(copy, text.data, SX_MIN(text.size, MOST_TEXT));
	for (char *at = copy; (*at == '{' || *at == ',') && size < MOST_ELEMENTS * bytes;
	     size += bytes) {
		bool is_letter = at[1] == '\'' && at[2] && at[3] == '\'';

		sx_store(packed + size, bytes,
			 is_letter ? (uint8_t)at[2] : strtoull(at + 1, &at, 0));
		at += is_letter ? 4 : 0;
	}
	return (struct sx_span){ packed, size };
}

/* Where the value after "NAME=" or "NAME: " starts in the text from @at on, or 0. */
static size_t find_value(const char *text, size_t at, size_t end, const char *name)
{
	size_t length = strlen(name);

	for (const char *found; (found = memmem(text + at, end - at, name, length));) {
		size_t start = found - text, after = start + length;

		if ((start == at || !sx_is_word(found[-1])) && after + 1 < end) {
			if (text[after] == '=')
				return after + 1;
			if (text[after] == ':' && text[after + 1] == ' ')
				return after + 2;
		}
		at = SX_MIN(after + 1, end);
	}
	return 0;
}

static size_t skip_value(const struct sx_event *event, const struct sx_field *field,
			 const char *text, size_t at, size_t end)
{
	if (field->type.kind == SX_STRING)
		return SX_MIN(at + sx_field_text(event, field).size, end);

	const char *brace = text[at] == '{' ? memchr(text + at, '}', end - at) : NULL;

	if (brace)
		return brace + 1 - text;
	while (at < end && !strchr(" ,)]", text[at]))
		at++;
	return at;
}

/* Append bytes of the buffer itself. */
static void repeat(struct sx_buf *out, size_t from, size_t to)
{
	if (sx_buf_room(out, to - from))
		sx_buf_put(out, out->data + from, to - from);
}

/* The new message is built after the recorded one, and then moved over it. */
static bool render(const struct sx_class *cls, const struct sx_event *event, struct sx_buf *out)
{
	size_t start = out->size, at = start;

	if (!((const struct recast_ops *)cls->ops)->reader->render(cls, event, out))
		return false;

	size_t end = out->size, copied = start;
	bool is_whole = true;

	for (size_t i = 0; i < cls->field_count && sx_buf_room(out, 1); i++) {
		const struct sx_field *field = &cls->fields[i];
		size_t value = field->scope == SX_SCOPE_PAYLOAD ?
				       find_value(out->data, at, end, field->name) :
				       0;

		is_whole &= value || !field->is_cast || field->scope != SX_SCOPE_PAYLOAD;
		at = value ? skip_value(event, field, out->data, value, end) : at;
		if (value && field->is_cast && field->type.kind != SX_STRING) {
			repeat(out, copied, value);
			sx_display_field(out, event, field);
			copied = at;
		}
	}
	repeat(out, copied, end);
	if (!out->failed)
		memmove(out->data + start, out->data + end, out->size - end);
	out->size -= end - start;
	/* The line does not name a field that is cast, so list the fields instead. */
	if (!is_whole) {
		out->size = start;
		sx_display_fields(out, event);
	}
	return true;
}

/* Text does not say how wide a value was, and perf's prints narrow negative ones unsigned. */
static void apply_fetch_type(struct sx_field *field, const struct sx_argument *argument)
{
	if (!argument || !argument->type || field->is_cast || field->type.kind != SX_INT)
		return;

	struct sx_cast_parser parser = { argument->type, &field->cls->source->arena };
	struct sx_cast cast;
	SX_AUTO(sx_error_freep) struct sx_error *error = sx_cast_parse(&parser, &cast);

	cast.shift = 0;
	if (!error && cast.bits && !cast.is_array)
		error = sx_cast_apply(&cast, field);
}

struct sx_error *sx_text_class_recast(struct sx_class *cls, const struct sx_definition *definition)
{
	bool has_casts = false;

	sx_class_each(field, cls) {
		if (definition)
			apply_fetch_type(field,
					 sx_spec_argument(&definition->fetched, field->name));
		has_casts |= field->is_cast;
	}
	if (!has_casts || !cls->ops || !cls->ops->render)
		return NULL;

	struct recast_ops *ops = SX_NEED(sx_arena_new(&cls->source->arena, struct recast_ops, 1));

	*ops = (struct recast_ops){ *cls->ops, cls->ops };
	ops->ops.render = render;
	cls->ops = &ops->ops;
	return NULL;
}
