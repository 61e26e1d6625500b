#include "model/meaning.h"

#include "base/number.h"

const struct sx_meaning *sx_field_meaning(const struct sx_field *field)
{
	const struct sx_class_ops *ops = field->cls->ops;

	if (field->type.meaning || field->is_cast)
		return field->type.meaning;
	if (field->origin)
		return sx_field_meaning(field->origin);
	return ops && ops->meaning ? ops->meaning(field->cls, field) : field->implied;
}

const char *sx_meaning_name(const struct sx_meaning *meaning, int64_t value)
{
	for (size_t i = 0; i < meaning->enum_count; i++)
		if (sx_label_covers(&meaning->enums[i], value))
			return meaning->enums[i].name;
	return NULL;
}

bool sx_meaning_append(const struct sx_meaning *meaning, int64_t value, struct sx_buf *out)
{
	if (meaning->append)
		return meaning->append(meaning, value, out);

	const char *name = sx_meaning_name(meaning, value);
	const char *delimiter = meaning->delimiter ? meaning->delimiter : "|";
	uint64_t left = value;

	if (name) {
		sx_buf_text(out, name);
		return true;
	}
	for (size_t i = 0; i < meaning->flag_count && (left || meaning->is_bit_map); i++) {
		const struct sx_label *flag = &meaning->flags[i];

		if (meaning->is_bit_map ? !(value & flag->low) :
					  flag->is_unknown || !flag->low ||
						  (left & flag->low) != (uint64_t)flag->low)
			continue;
		sx_buf_text(out, left == (uint64_t)value ? "" : delimiter);
		sx_buf_text(out, flag->name);
		left &= ~flag->low;
	}
	if (left && left != (uint64_t)value) {
		sx_buf_text(out, delimiter);
		sx_buf_text(out, "0x");
		sx_buf_hex(out, left);
	}
	return left != (uint64_t)value;
}

const struct sx_label *sx_meaning_find(const struct sx_meaning *meaning, const char *name)
{
	for (size_t i = 0; i < meaning->enum_count; i++)
		if (!strcmp(meaning->enums[i].name, name))
			return &meaning->enums[i];
	for (size_t i = 0; i < meaning->flag_count; i++)
		if (!strcmp(meaning->flags[i].name, name))
			return &meaning->flags[i];
	return NULL;
}
