#include "probe/rules.h"

#include <fnmatch.h>

#include "base/nearest.h"

/* Names of events and of fields may both hold dots, so each dot of a target is tried in turn. */
struct match {
	const struct sx_rule *rule;
	struct sx_pool *members;
	const char *event, *field;
	bool is_glob;
	bool has_event, is_matched;
	const struct sx_field *unsuited; /* one that a glob passed over */
	struct sx_nearest events, fields;
	bool is_explaining;
};

static bool is_glob(const char *text)
{
	return strpbrk(text, "*?[");
}

/* A glob leaves bookkeeping alone, unless it starts like it. */
static bool field_matches(const char *wanted, const struct sx_field *field)
{
	if (!is_glob(wanted))
		return !strcmp(wanted, field->name);
	if (strchr("*?[", *wanted) && (field->scope != SX_SCOPE_PAYLOAD || field->is_minor ||
				       sx_starts_with(field->name, "__probe_")))
		return false;
	return !fnmatch(wanted, field->name, 0);
}

static struct sx_error *apply(const struct sx_cast *cast, struct sx_field *field)
{
	return sx_error_wrap(sx_cast_apply(cast, field), "it does not fit %s.%s", field->cls->name,
			     field->name);
}

static struct sx_error *cast_field(struct match *m, struct sx_field *field)
{
	struct sx_field *origin = (struct sx_field *)field->origin;
	struct sx_cast cast = m->rule->cast;

	if (field->is_cast || (origin && origin->is_cast)) {
		m->is_matched = true;
		return NULL;
	}
	if (m->is_glob && !sx_cast_suits(&cast, &field->type)) {
		m->unsuited = field;
		return NULL;
	}
	m->is_matched = true;
	SX_TRY(apply(&cast, field));
	if (!origin || origin->cls->lttng != field->cls)
		return NULL;
	/* The view only renames this field, and may narrow it, so its native twin follows. */
	if (!cast.bits && field->type.kind == SX_INT) {
		cast.bits = field->type.bits;
		cast.is_signed = field->type.is_signed;
	}
	return apply(&cast, origin);
}

/* What follows "@name." in @path, or NULL. */
static const char *path_after(const char *path, const char *name)
{
	size_t length = name ? strlen(name) : 0;

	return length && !strncmp(path, name, length) && path[length] == '.' ? path + length + 1 :
									       NULL;
}

static struct sx_error *cast_member(struct match *m, const struct sx_field *field, const char *path,
				    const char *name, struct sx_type *type)
{
	SX_AUTO(sx_buf_fini) struct sx_buf place = {};
	size_t count = m->members->strings.count;

	m->is_matched = true;
	sx_buf_printf(&place, "%u %s.%.*s%s", field->cls->index, field->cls->name,
		      (int)(path - m->field), m->field, name);
	SX_NEED(sx_pool_add(m->members, sx_span_of(sx_buf_string(&place))) >= 0 && !place.failed);
	if (m->members->strings.count == count)
		return NULL;
	return sx_error_wrap(sx_cast_apply_packed(&m->rule->cast, field->cls, type),
			     "it does not fit %s", strchr(place.data, ' ') + 1);
}

/* Types are shared among fields, so each one on the way to the member is copied. */
static struct sx_error *cast_members(struct match *m, const struct sx_field *field,
				     const char *path, struct sx_type *type)
{
	struct sx_arena *arena = &field->cls->source->arena;

	if (type->element) {
		struct sx_type *element =
			SX_NEED(sx_arena_copy(arena, type->element, sizeof(*type)));

		type->element = element;
		return cast_members(m, field, path, element);
	}
	for (size_t i = 0; i < type->member_count; i++) {
		const char *name = type->members[i].name, *rest = path_after(path, name);

		if (!rest && (!name || fnmatch(path, name, 0)))
			continue;
		if (!rest && m->is_glob && !sx_cast_suits(&m->rule->cast, type->members[i].type))
			continue;

		struct sx_member *members = SX_NEED(
			sx_arena_copy(arena, type->members, type->member_count * sizeof(*members)));
		struct sx_type *own = SX_NEED(sx_arena_copy(arena, members[i].type, sizeof(*own)));

		members[i].type = own;
		type->members = members;
		SX_TRY(rest ? cast_members(m, field, rest, own) :
			      cast_member(m, field, path, name, own));
	}
	return NULL;
}

static struct sx_error *visit_class(struct match *m, struct sx_class *cls)
{
	m->has_event = true;
	sx_class_each(field, cls) {
		const char *path = path_after(m->field, field->name);

		if (m->is_explaining)
			sx_nearest_offer(&m->fields, field->name);
		else if (field_matches(m->field, field))
			SX_TRY(cast_field(m, field));
		else if (path)
			SX_TRY(cast_members(m, field, path, &field->type));
	}
	return NULL;
}

static struct sx_error *visit_classes(struct match *m, struct sx_trace *trace)
{
	bool is_event_glob = is_glob(m->event);

	sx_vec_each(each, &trace->classes) {
		struct sx_class *cls = *each;

		if (cls->is_loss || cls->is_record)
			continue;
		if (m->is_explaining)
			sx_nearest_offer(&m->events,
					 strchr(m->event, ':') ? cls->name : cls->short_name);
		if (is_event_glob ? sx_class_matches(cls, m->event) :
				    sx_class_is_called(cls, m->event))
			SX_TRY(visit_class(m, cls));
	}
	return NULL;
}

static struct sx_error *explain(struct match *m, struct sx_trace *trace)
{
	if (m->unsuited)
		return sx_error_new(
			SX_ERR_USAGE,
			"it does not fit any of the fields that it matches, such as %s.%s",
			m->unsuited->cls->name, m->unsuited->name);
	m->is_explaining = true;
	m->events.wanted = m->event;
	m->fields.wanted = m->field;
	SX_TRY(visit_classes(m, trace));
	if (m->has_event)
		return sx_nearest_advise(&m->fields,
					 sx_error_new(SX_ERR_USAGE, "no field of %s matches %s",
						      m->event, m->field));
	return sx_nearest_advise(&m->events,
				 sx_error_new(SX_ERR_USAGE, "no event matches %s", m->event));
}

struct sx_error *sx_rule_apply(const struct sx_rule *rule, struct sx_caster *caster,
			       bool *is_absent)
{
	struct sx_trace *trace = caster->trace;
	SX_AUTO(sx_freep) char *event = SX_NEED(strdup(rule->target));
	struct match m = { rule, &caster->members, event, .is_glob = is_glob(event) };
	char *dot = strchr(event, '.');

	for (char *next; dot; dot = next) {
		*dot = 0;
		m.field = dot + 1;
		SX_TRY(visit_classes(&m, trace));
		next = m.has_event ? NULL : strchr(dot + 1, '.');
		*dot = next ? '.' : 0;
	}
	if (is_absent)
		*is_absent = !m.is_matched && !m.unsuited && (!m.has_event || is_glob(event));
	return m.is_matched || (is_absent && *is_absent) ? NULL : explain(&m, trace);
}

void sx_rules_pass_to_view(struct sx_trace *trace)
{
	sx_vec_each(cls, &trace->classes) {
		for (size_t i = 0; i < (*cls)->field_count; i++) {
			struct sx_field *field = &(*cls)->fields[i];

			if (field->is_cast || !field->origin || !field->origin->is_cast)
				continue;
			field->type = field->origin->type;
			field->access = field->origin->access;
			field->is_cast = true;
		}
	}
}
