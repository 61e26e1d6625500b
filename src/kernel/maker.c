#include "kernel/maker.h"

static struct sx_field *push(struct sx_maker *maker, struct sx_field field)
{
	if (sx_vec_push(&maker->fields, field))
		return &maker->fields.items[maker->fields.count - 1];
	maker->failed = true;
	maker->spare = field;
	return &maker->spare;
}

void sx_maker_use(struct sx_maker *maker, const struct sx_field *native)
{
	maker->failed |= !sx_vec_push(&maker->used, native);
}

struct sx_field *sx_maker_copy(struct sx_maker *maker, const char *name,
			       const struct sx_field *native)
{
	struct sx_field field = *native;

	field.name = name;
	field.origin = native;
	sx_maker_use(maker, native);
	return push(maker, field);
}

struct sx_field *sx_maker_add(struct sx_maker *maker, const char *name, struct sx_type type,
			      struct sx_access access)
{
	return push(maker, (struct sx_field){ name, type, access, SX_SCOPE_PAYLOAD });
}

struct sx_field *sx_maker_compute(struct sx_maker *maker, const char *name, struct sx_type type,
				  int64_t (*get)(const struct sx_event *event,
						 const struct sx_field *field),
				  const void *context)
{
	return sx_maker_add(maker, name, type,
			    (struct sx_access){ SX_LOAD_GET, .get = get, .context = context });
}

void sx_maker_start(struct sx_maker *maker, const struct sx_class *native)
{
	maker->native = native;
	maker->fields.count = maker->used.count = 0;
	sx_class_each(f, native)
		if (f->scope != SX_SCOPE_PAYLOAD && !f->is_minor)
			sx_maker_copy(maker, f->name, f);
}

static void keep_rest(struct sx_maker *maker)
{
	const struct sx_class *native = maker->native;
	size_t used = maker->used.count;

	sx_class_each(f, native) {
		bool is_kept = f->scope == SX_SCOPE_PAYLOAD && !f->is_minor;

		for (size_t i = 0; i < used && is_kept; i++)
			is_kept = maker->used.items[i] != f;
		if (is_kept)
			sx_maker_copy(maker, f->name, f);
	}
}

struct sx_error *sx_maker_finish(struct sx_maker *maker, const char *prefix, const char *name,
				 struct sx_class **out)
{
	const struct sx_class *native = maker->native;
	SX_AUTO(sx_freep) char *whole = SX_NEED(malloc(strlen(prefix) + strlen(name) + 1));
	struct sx_class *cls;

	keep_rest(maker);
	SX_NEED(!maker->failed);
	stpcpy(stpcpy(whole, prefix), name);
	SX_TRY(sx_source_add_class(native->source, whole, maker->fields.count, &cls));
	for (size_t i = 0; i < cls->field_count; i++) {
		cls->fields[i] = maker->fields.items[i];
		cls->fields[i].cls = cls;
	}
	memcpy(cls->roles, native->roles, sizeof(cls->roles));
	cls->native = native;
	cls->is_made = true;
	cls->is_tracepoint = native->is_tracepoint;
	cls->has_loglevel = native->has_loglevel;
	cls->loglevel = native->loglevel;
	*out = cls;
	return NULL;
}

void sx_maker_fini(struct sx_maker *maker)
{
	sx_vec_fini(&maker->fields);
	sx_vec_fini(&maker->used);
}

const struct sx_field *sx_payload_field(const struct sx_class *cls, const char *name,
					enum sx_kind kind)
{
	const struct sx_field *field = sx_class_find_kind(cls, name, kind);

	return field && field->scope == SX_SCOPE_PAYLOAD ? field : NULL;
}

static int64_t get_narrowed(const struct sx_event *event, const struct sx_field *field)
{
	return sx_extend(sx_field_int(event, field->access.context), field->type.bits,
			 field->type.is_signed);
}

void sx_field_narrow(struct sx_field *field, struct sx_type type)
{
	struct sx_access *a = &field->access;
	unsigned bytes = sx_type_bytes(&type);

	if (a->load >= SX_LOAD_GET || a->shift || field->type.bits != 8 * a->size ||
	    bytes > a->size) {
		*a = (struct sx_access){ SX_LOAD_GET, .get = get_narrowed,
					 .context = field->origin };
	} else {
		unsigned skipped = a->swap != SX_HOST_BIG_ENDIAN ? a->size - bytes : 0;
		struct sx_access narrow =
			sx_access_int(a->offset + skipped, bytes, type.is_signed, a->swap);

		narrow.base = a->base;
		narrow.slot = a->slot;
		*a = narrow;
	}
	field->type = type;
}
