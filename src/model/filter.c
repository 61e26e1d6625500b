/* Finding a filter's fields in a class, and testing events. */
#include <ctype.h>
#include <fnmatch.h>
#include <math.h>

#include "base/nearest.h"
#include "model/display.h"
#include "model/filter_test.h"
#include "model/source.h"

static int64_t get_cpu(const struct sx_event *event, const struct sx_field *field)
{
	return event->cpu;
}

static int64_t get_tid(const struct sx_event *event, const struct sx_field *field)
{
	return event->tid;
}

#define NUMBER(name, getter)                                     \
	{                                                        \
		name, { SX_INT, .bits = 32, .is_signed = true }, \
		{                                                \
			SX_LOAD_GET, .get = getter               \
		}                                                \
	}
#define COMM(name)                                                       \
	{                                                                \
		name, { SX_STRING, .is_dynamic = true },                 \
		{                                                        \
			SX_LOAD_GET_SPAN, .get_span = sx_get_thread_name \
		}                                                        \
	}

/* What every event has, under the kernel's names. An event's own field of that name wins. */
static const struct sx_field generic_fields[] = {
	NUMBER("common_cpu", get_cpu),
	NUMBER("CPU", get_cpu),
	NUMBER("cpu", get_cpu),
	NUMBER("common_pid", get_tid),
	COMM("common_comm"),
	COMM("COMM"),
	COMM("comm"),
};

static const struct sx_field *find_field(const struct sx_class *cls, const char *name)
{
	const struct sx_field *field = sx_class_find(cls, name) ?: sx_class_find(cls->native, name);

	for (size_t i = 0; !field && i < SX_COUNT(generic_fields); i++)
		if (!strcmp(generic_fields[i].name, name))
			field = &generic_fields[i];
	return field;
}

static const struct sx_field *find_context(const struct sx_class *cls, const char *name)
{
	sx_class_each(field, cls)
		if (field->scope != SX_SCOPE_PAYLOAD && !strcmp(field->name, name))
			return field;
	return NULL;
}

/* Follow one ".member" or "[index]" at *@text. NULL: @type has no such part. */
static const struct sx_type *step_into(const struct sx_type *type, const char **text,
				       uint32_t *place)
{
	const char *name = *text + 1;
	size_t size = strcspn(name, ".[");

	if (**text == '[' && type->kind == SX_ARRAY && isdigit((uint8_t)*name)) {
		char *end;
		unsigned long long index = strtoull(name, &end, 10);

		*place = index;
		*text = end + 1;
		return *end == ']' && index < (type->is_dynamic ? UINT32_MAX : type->length) ?
			       type->element :
			       NULL;
	}
	for (*place = 0; **text == '.' && *place < type->member_count; ++*place) {
		if (sx_span_is((struct sx_span){ (const uint8_t *)name, size },
			       type->members[*place].name)) {
			*text = name + size;
			return type->members[*place].type;
		}
	}
	return NULL;
}

/* Set the test's field and path. *@out is the type they lead to, or NULL if there is none. */
static struct sx_error *locate(struct sx_filter *filter, const struct sx_class *cls,
			       const char *text, struct sx_test *test, const struct sx_type **out)
{
	bool is_context = sx_starts_with(text, "context.") && !sx_class_find(cls, "context");
	uint32_t path[SX_MAX_NESTING];
	char name[256] = "";

	text += is_context ? strlen("context.") : 0;

	size_t size = sx_class_find(cls, text) ? strlen(text) : strcspn(text, ".[");

	memcpy(name, text, SX_MIN(size, sizeof(name) - 1));
	test->field = is_context ? find_context(cls, name) : find_field(cls, name);

	const struct sx_type *type = test->field ? &test->field->type : NULL;

	for (text += size; type && *text;) {
		if (type->kind == SX_INT && !strcmp(text, ".function")) {
			test->kind = SX_TEST_FUNCTION;
			break;
		}
		type = test->depth < SX_COUNT(path) ? step_into(type, &text, &path[test->depth++]) :
						      NULL;
	}
	if (type && test->depth)
		test->path =
			SX_NEED(sx_arena_copy(&filter->arena, path, test->depth * sizeof(*path)));
	*out = type;
	return NULL;
}

static struct sx_error *bind_term(struct sx_filter *filter, struct sx_term *term,
				  const struct sx_class *cls, struct sx_test *test)
{
	const struct sx_type *type = NULL;

	*test = (struct sx_test){ .relation = term->relation,
				  .is_negated = term->is_negated,
				  .next = { term->next[0], term->next[1] } };
	SX_TRY(locate(filter, cls, term->field, test, &type));

	struct sx_error *error = type ? sx_test_compile(test, term, type, &filter->arena) : NULL;

	if (error && sx_error_code(error) != SX_ERR_USAGE)
		return error;
	if (error || !type)
		test->kind = SX_TEST_NEVER;
	term->was_bound |= test->kind != SX_TEST_NEVER;

	/* Of the classes that do not fit, one that has labels to suggest explains it best. */
	bool has_labels = error && test->field->cls && sx_field_has_labels(test->field);

	if (error && (!term->misfit || has_labels > term->misfit_has_labels)) {
		sx_error_free(term->misfit);
		term->misfit_has_labels = has_labels;
		term->misfit = SX_MOVE(error);
	}
	sx_error_free(error);
	return NULL;
}

struct sx_error *sx_filter_bind(struct sx_filter *filter, const struct sx_class *cls,
				const struct sx_test **out)
{
	size_t count = filter->terms.count;
	SX_AUTO(sx_freep) struct sx_test *tests = SX_NEED(calloc(count, sizeof(*tests)));
	bool is_reached[SX_FILTER_REJECT + 1] = { true };

	for (size_t i = 0; i < count; i++) {
		SX_TRY(bind_term(filter, &filter->terms.items[i], cls, &tests[i]));
		is_reached[tests[i].next[0]] |= is_reached[i];
		is_reached[tests[i].next[1]] |= is_reached[i] && tests[i].kind != SX_TEST_NEVER;
	}
	*out = NULL;
	if (is_reached[SX_FILTER_ACCEPT])
		*out = SX_NEED(sx_arena_copy(&filter->arena, tests, count * sizeof(*tests)));
	return NULL;
}

struct sx_error *sx_filter_check(struct sx_filter *filter, const struct sx_class *const *classes,
				 size_t count)
{
	sx_vec_each(term, &filter->terms) {
		struct sx_nearest nearest = { term->field };

		if (term->was_bound)
			continue;
		if (term->misfit)
			return SX_MOVE(term->misfit);
		for (size_t i = 0; i < count; i++)
			sx_class_each(field, classes[i])
				sx_nearest_offer(&nearest, field->name);
		return sx_nearest_advise(&nearest,
					 sx_error_new(SX_ERR_USAGE,
						      "filter: no selected event has a field '%s'",
						      term->field));
	}
	return NULL;
}

/* False: this event lacks the element, or holds another choice of a variant. */
static bool descend(const struct sx_test *test, struct sx_value *value)
{
	for (size_t i = 0; i < test->depth; i++) {
		struct sx_walk walk = { *value };
		bool is_variant = value->type->kind == SX_VARIANT;

		if (is_variant && value->integer != test->path[i])
			return false;
		for (size_t left = is_variant ? 1 : (size_t)test->path[i] + 1; left; left--)
			if (!sx_walk_next(&walk))
				return false;
		*value = walk.value;
	}
	return true;
}

SX_INLINE bool integer_holds(const struct sx_test *test, uint64_t value)
{
	if (test->kind == SX_TEST_BITS)
		return value & test->bits;
	for (size_t i = 0; i < test->count; i++) {
		struct sx_range range = test->ranges[i];

		if (test->kind == SX_TEST_FLAGS ? (value & range.low) == range.low :
						  value - range.low <= range.span)
			return true;
	}
	return false;
}

/* Whether two lists of names joined by '|' have one in common. Traces that are text keep flags so.
 */
static bool share_a_name(const char *list, const char *wanted)
{
	for (size_t size; *wanted; wanted += size + !!wanted[size]) {
		size = strcspn(wanted, "|");
		for (const char *at = list; *at; at += strcspn(at, "|"), at += !!*at)
			if (strcspn(at, "|") == size && !strncmp(at, wanted, size))
				return true;
	}
	return false;
}

static bool text_holds(const struct sx_test *test, const struct sx_event *event,
		       struct sx_value value, struct sx_buf *scratch)
{
	struct sx_symbol symbol = {};

	if (value.type->kind == SX_STRING && test->relation == SX_EQUAL)
		return sx_span_is(value.bytes, test->text);
	scratch->size = 0;
	if (test->kind == SX_TEST_FUNCTION) {
		if (!sx_source_resolve(event->cls->source, event,
				       sx_extend(value.integer, value.type->bits, false), &symbol))
			return false;
		sx_buf_text(scratch, symbol.name ?: "");
	} else if (test->depth || !test->field->cls) {
		sx_display_value(scratch, event, &value);
	} else {
		sx_display_field(scratch, event, test->field);
	}
	if (test->relation == SX_EQUAL)
		return !strcmp(test->text, sx_buf_string(scratch));
	if (test->relation == SX_HAS_BITS)
		return share_a_name(sx_buf_string(scratch), test->text);
	return !fnmatch(test->text, sx_buf_string(scratch), 0);
}

static bool holds(const struct sx_test *test, const struct sx_event *event, struct sx_buf *scratch)
{
	if (test->kind == SX_TEST_NEVER)
		return false;
	if (test->kind <= SX_TEST_FLAGS && !test->depth)
		return integer_holds(test, sx_field_int(event, test->field)) != test->is_negated;

	struct sx_value value = sx_field_value(event, test->field);

	if (!descend(test, &value))
		return false;
	if (test->kind <= SX_TEST_FLAGS)
		return integer_holds(test, value.integer) != test->is_negated;
	if (test->kind != SX_TEST_REAL)
		return text_holds(test, event, value, scratch) != test->is_negated;
	if (isnan(value.real))
		return test->relation == SX_EQUAL && test->is_negated;
	return ((value.real < test->real && test->relation != SX_EQUAL) ||
		(value.real == test->real && test->relation != SX_BELOW)) != test->is_negated;
}

bool sx_filter_passes(const struct sx_test *tests, const struct sx_event *event,
		      struct sx_buf *scratch)
{
	size_t at = 0;

	while (at < SX_FILTER_ACCEPT)
		at = tests[at].next[holds(&tests[at], event, scratch)];
	return at == SX_FILTER_ACCEPT;
}
