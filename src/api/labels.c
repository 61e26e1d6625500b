/* Labels and their tables, for programs. */
#include <sextant/event.h>

#include "api/events.h"
#include "model/display.h"
#include "model/source.h"

static const struct sx_meaning *meaning_of(const struct sx_field *field)
{
	static const struct sx_meaning none;
	const struct sx_meaning *meaning = NULL;

	if (field)
		meaning = field->type.kind == SX_ARRAY ? field->type.element->meaning :
							 sx_field_meaning(field);
	return meaning ?: &none;
}

static const char *keep(const struct sx_field *field, const void *owner, int64_t key,
			const struct sx_buf *text)
{
	const struct sx_memo_entry *entry =
		text->failed ? NULL :
			       sx_memo_add(&field->cls->source->labels, owner, key,
					   (struct sx_span){ (uint8_t *)text->data, text->size });

	return entry ? entry->text : NULL;
}

/* Label @value as if a made-up event held it, so that the words are those of `print`. */
static __attribute__((noinline)) const char *compose(const struct sx_field *field, int64_t value)
{
	SX_AUTO(sx_buf_fini) struct sx_buf text = {};
	struct sx_event event = {
		.cls = field->cls, .data = (uint8_t *)&value, .tid = -1, .pid = -1
	};
	struct sx_field copy = { .type = field->type.kind == SX_ARRAY ? *field->type.element :
									field->type,
				 .access = sx_access_int(0, sizeof(value), true, false),
				 .is_cast = field->is_cast,
				 .cls = field->cls,
				 .origin = field };

	if (copy.type.kind != SX_INT ||
	    sx_extend(value, copy.type.bits, copy.type.is_signed) != value ||
	    !sx_display_label(&text, &event, &copy))
		return NULL;
	return keep(field, field, value, &text);
}

const char *sx_field_label(const struct sx_field *field, int64_t value)
{
	if (!field)
		return NULL;

	const struct sx_memo_entry *known = sx_memo_find(&field->cls->source->labels, field, value);

	return SX_LIKELY(known) ? known->text : compose(field, value);
}

/* A symbol depends on the process, and an array is no single value: both are kept by their text. */
static __attribute__((noinline)) const char *label_in_context(const struct sx_event *event,
							      const struct sx_field *field)
{
	SX_AUTO(sx_buf_fini) struct sx_buf text = {};

	if (!sx_display_label(&text, event, field))
		return NULL;
	return keep(field, &field->type, sx_hash(text.data, text.size), &text);
}

const char *sx_event_label(const struct sx_event *event, const struct sx_field *field)
{
	field = sx_event_field(event, field);
	if (!field)
		return NULL;
	if (SX_UNLIKELY(field->type.kind != SX_INT || field->type.show == SX_SHOW_SYMBOL))
		return label_in_context(event, field);
	return sx_field_label(field, sx_field_int(event, field));
}

static bool find_value(const struct sx_meaning *meaning, const char *name, int64_t *out)
{
	const struct sx_label *label = sx_meaning_find(meaning, name);
	char *end;

	if (label) {
		*out = label->low;
		return !label->is_unknown;
	}
	*out = strtoull(name, &end, 16);
	return meaning->flag_count && sx_starts_with(name, "0x") && !*end;
}

bool sx_field_label_value(const struct sx_field *field, const char *label, int64_t *out)
{
	const struct sx_meaning *meaning = meaning_of(field);
	const char *delimiter = meaning->delimiter ?: "|";
	SX_AUTO(sx_freep) char *copy = NULL;
	int64_t all = 0, value;

	if (find_value(meaning, label, &value)) {
		*out = value;
		return true;
	}
	if (!meaning->flag_count || !*delimiter || !(copy = strdup(label)))
		return false;
	for (char *part = copy, *end; part; part = end ? end + strlen(delimiter) : NULL) {
		if ((end = strstr(part, delimiter)))
			*end = '\0';
		if (!find_value(meaning, part, &value))
			return false;
		all |= value;
	}
	*out = all;
	return true;
}

size_t sx_field_flags(const struct sx_field *field, int64_t value, const char **names,
		      size_t capacity, uint64_t *rest)
{
	const struct sx_meaning *meaning = meaning_of(field);
	uint64_t left = value;
	size_t count = 0;

	for (size_t i = 0; i < meaning->flag_count && left; i++) {
		const struct sx_label *flag = &meaning->flags[i];

		if (flag->is_unknown || !flag->low || (left & flag->low) != (uint64_t)flag->low)
			continue;
		left &= ~flag->low;
		if (count < capacity)
			names[count] = flag->name;
		count++;
	}
	if (rest)
		*rest = sx_extend(left, sx_field_bits(field) ?: 64, false);
	return count;
}

bool sx_field_table(const struct sx_field *field, enum sx_table table, size_t index,
		    struct sx_table_row *out)
{
	const struct sx_meaning *meaning = meaning_of(field);
	bool is_flags = table == SX_TABLE_FLAGS;

	if (index >= (is_flags ? meaning->flag_count : meaning->enum_count))
		return false;

	const struct sx_label *label = (is_flags ? meaning->flags : meaning->enums) + index;

	*out = (struct sx_table_row){ label->name, label->low, is_flags ? label->low : label->high,
				      !label->is_unknown };
	return true;
}
