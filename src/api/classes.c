/* Classes and fields, for programs. */
#include <sextant/event.h>

#include "model/trace.h"

_Static_assert((int)SX_FIELD_STRING == SX_STRING && (int)SX_FIELD_OPTIONAL == SX_OPTIONAL,
	       "the public kinds are the model's");

const struct sx_class *sx_trace_next_class(struct sx_trace *trace, enum sx_names names,
					   const char *name, const struct sx_class *previous)
{
	for (size_t i = previous ? previous->index + 1 : 0; i < trace->classes.count; i++) {
		const struct sx_class *cls = trace->classes.items[i];

		if (sx_class_is_named(cls, names) &&
		    (!name || !strcmp(name, cls->name) || !strcmp(name, cls->short_name)))
			return cls;
	}
	return NULL;
}

const struct sx_class *sx_trace_class(struct sx_trace *trace, const char *name)
{
	return sx_trace_next_class(trace, SX_NAMES_NATIVE, name, NULL) ?:
		       sx_trace_next_class(trace, SX_NAMES_LTTNG, name, NULL);
}

const char *sx_class_name(const struct sx_class *cls)
{
	return cls->name;
}

const struct sx_field *sx_class_field(const struct sx_class *cls, const char *name)
{
	return cls ? sx_class_find(cls, name) : NULL;
}

const struct sx_field *sx_class_field_at(const struct sx_class *cls, size_t index)
{
	return cls && index < sx_class_complete(cls)->field_count ? &cls->fields[index] : NULL;
}

const char *sx_field_name(const struct sx_field *field)
{
	return field ? field->name : NULL;
}

enum sx_field_kind sx_field_kind(const struct sx_field *field)
{
	return field ? (enum sx_field_kind)field->type.kind : SX_FIELD_INT;
}

static const struct sx_type *number_type(const struct sx_field *field)
{
	static const struct sx_type none;
	const struct sx_type *type = field ? &field->type : &none;

	if (type->kind == SX_ARRAY)
		type = type->element;
	return sx_type_is_number(type) ? type : &none;
}

unsigned sx_field_bits(const struct sx_field *field)
{
	return number_type(field)->bits;
}

bool sx_field_is_signed(const struct sx_field *field)
{
	return number_type(field)->is_signed;
}
