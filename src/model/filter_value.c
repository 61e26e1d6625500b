/* What a term's value means for a field of a given type: a number, labels, flags or text. */
#include <ctype.h>
#include <errno.h>
#include <strings.h>

#include "base/nearest.h"
#include "model/display.h"
#include "model/error_names.h"
#include "model/filter_test.h"

enum { MAX_ERRNO = 600 };

struct compiler {
	struct sx_test *test;
	const struct sx_term *term;
	const struct sx_type *type;
	const struct sx_meaning *meaning;
	struct sx_arena *arena;
	SX_VEC(struct sx_range) ranges;
};

static void compiler_fini(struct compiler *c)
{
	sx_vec_fini(&c->ranges);
}

static struct sx_error *misfit(const struct compiler *c, const char *what)
{
	return sx_error_new(SX_ERR_USAGE, "filter: field '%s' of %s %s", c->term->field,
			    c->test->field->cls ? c->test->field->cls->name : "every event", what);
}

static struct sx_error *add_range(struct compiler *c, uint64_t low, uint64_t high)
{
	SX_NEED(sx_vec_push(&c->ranges, (struct sx_range){ low, high - low }));
	return NULL;
}

static struct sx_error *as_text(struct compiler *c)
{
	c->test->kind = SX_TEST_TEXT;
	c->test->text = c->term->value;
	return NULL;
}

/* Compare with the values from @low to @high, which are one value unless a label spans several. */
static struct sx_error *relate(struct compiler *c, int64_t low, int64_t high)
{
	int64_t least = c->type->is_signed ? INT64_MIN : 0;

	switch (c->term->relation) {
	case SX_BELOW:
		return low == least ? NULL : add_range(c, least, (uint64_t)low - 1);
	case SX_AT_MOST:
		return add_range(c, least, high);
	case SX_HAS_BITS:
		c->test->kind = SX_TEST_BITS;
		c->test->bits = low;
		return NULL;
	default:
		return add_range(c, low, high);
	}
}

static int64_t errno_named(const char *name)
{
	for (int64_t number = 1; *name == 'E' && number < MAX_ERRNO; number++)
		if (!strcmp(sx_errno_name(number) ?: "", name))
			return number;
	return 0;
}

/* As in C. A bit pattern takes the field's sign, so 0xffffffff is -1 in an int, and the reverse. */
static bool parse_integer(const char *text, const struct sx_type *type, int64_t *out)
{
	bool is_negative = *text == '-';
	const char *digits = text + is_negative;
	uint64_t size = errno_named(digits);

	if (!size) {
		char *end;

		errno = 0;
		size = strtoull(digits, &end, 0);
		if (!isdigit((uint8_t)*digits) || *end || errno)
			return false;
	}
	*out = is_negative ? -size : size;
	if ((is_negative || *digits == '0') && sx_extend(*out, type->bits, is_negative) == *out)
		*out = sx_extend(*out, type->bits, type->is_signed);
	return true;
}

/* "CPUS{0,2-3}" */
static struct sx_error *add_cpus(struct compiler *c, const char *list)
{
	for (char *end; isdigit((uint8_t)*list); list = end + (*end == ',')) {
		uint64_t low = strtoull(list, &end, 10),
			 high = *end == '-' ? strtoull(end + 1, &end, 10) : low;

		if (high < low)
			break;
		SX_TRY(add_range(c, low, high));
	}
	if (strcmp(list, "}") != 0 || c->term->relation == SX_BELOW ||
	    c->term->relation == SX_AT_MOST)
		return misfit(c, "takes a list of CPUs as in 'cpu & CPUS{0,2-3}'");
	return NULL;
}

static struct sx_error *valueless(const struct compiler *c, const struct sx_label *label)
{
	return sx_error_advise(sx_error_new(SX_ERR_USAGE,
					    "filter: the trace does not say what value '%s' has",
					    label->name),
			       "give the kernel's BTF with --btf, or the value with --types");
}

/* Several enumerators may share a name. *@is_found says whether any has it. */
static struct sx_error *add_enumerators(struct compiler *c, bool *is_found)
{
	for (size_t i = 0; i < c->meaning->enum_count; i++) {
		const struct sx_label *label = &c->meaning->enums[i];

		if (strcmp(label->name, c->term->value) != 0)
			continue;
		*is_found = true;
		SX_TRY(label->is_unknown ? valueless(c, label) :
					   relate(c, label->low, label->high));
	}
	return NULL;
}

/* Names and masks joined by '|'. *@unknown is the first that is neither, or NULL. */
static struct sx_error *add_flags(struct compiler *c, const char **unknown)
{
	char *rest = SX_NEED(sx_arena_strdup(c->arena, c->term->value));
	bool is_set_test = c->term->relation == SX_HAS_BITS;
	int64_t all = 0, mask;

	for (const char *name; (name = strsep(&rest, "|"));) {
		const struct sx_label *flag = sx_meaning_find(c->meaning, name);

		if (flag && flag->is_unknown)
			return valueless(c, flag);
		if (flag) {
			mask = sx_extend(flag->low, c->type->bits, c->type->is_signed);
		} else if (!parse_integer(name, c->type, &mask)) {
			*unknown = name;
			return NULL;
		}
		all |= mask;
		if (is_set_test && mask)
			SX_TRY(add_range(c, mask, mask));
	}
	*unknown = NULL;
	if (is_set_test)
		c->test->kind = SX_TEST_FLAGS;
	return is_set_test ? NULL : relate(c, all, all);
}

/* A label that an expression computes is in no table, so try the values that are likely. */
static struct sx_error *offer_labels(const struct compiler *c, struct sx_nearest *nearest)
{
	const struct sx_meaning *meaning = c->meaning;
	SX_AUTO(sx_buf_fini) struct sx_buf text = {};

	for (size_t i = 0; i < meaning->enum_count; i++)
		sx_nearest_offer(nearest, meaning->enums[i].name);
	for (size_t i = 0; i < meaning->flag_count; i++)
		sx_nearest_offer(nearest, meaning->flags[i].name);
	for (int i = -64; meaning->append && i < 512; i++) {
		text.size = 0;
		if (sx_meaning_append(meaning, i < 0 ? 1ULL << ~i : (uint64_t)i, &text))
			sx_nearest_offer(nearest,
					 SX_NEED(sx_arena_strdup(c->arena, sx_buf_string(&text))));
	}
	return NULL;
}

static struct sx_error *compile_label(struct compiler *c)
{
	struct sx_nearest nearest = {};
	bool is_computed = c->meaning->append && c->term->relation == SX_EQUAL, is_found = false;

	SX_TRY(add_enumerators(c, &is_found));
	if (!is_found)
		SX_TRY(add_flags(c, &nearest.wanted));
	if (!nearest.wanted)
		return is_computed && (is_found || c->meaning->flag_count == 0) ? as_text(c) : NULL;
	SX_TRY(offer_labels(c, &nearest));
	for (size_t i = 0; is_computed && i < nearest.count; i++)
		if (!strcmp(nearest.names[i], nearest.wanted))
			return as_text(c);
	return sx_nearest_advise(
		&nearest, sx_error_new(SX_ERR_USAGE, "filter: field '%s' of %s has no label '%s'",
				       c->term->field, c->test->field->cls->name, nearest.wanted));
}

static struct sx_error *compile_integer(struct compiler *c)
{
	const char *text = c->term->value;
	enum sx_show show = c->type->show;
	bool is_label = c->meaning && (c->term->is_quoted || !isdigit((uint8_t)*text)) &&
			sx_meaning_find(c->meaning, text);
	int64_t number;

	c->test->kind = SX_TEST_RANGES;
	if (c->term->relation == SX_MATCHES)
		return as_text(c);
	if (!c->term->is_quoted && sx_starts_with(text, "CPUS{"))
		return add_cpus(c, text + strlen("CPUS{"));
	if (show == SX_SHOW_CHAR && c->term->is_quoted && strlen(text) == 1)
		return relate(c, (uint8_t)*text, (uint8_t)*text);
	if (show == SX_SHOW_BOOL && c->term->relation == SX_EQUAL &&
	    (!strcasecmp(text, "true") || !strcasecmp(text, "false")))
		return add_range(c, tolower(*text) == 't', tolower(*text) == 't' ? UINT64_MAX : 0);
	if (!is_label && parse_integer(text, c->type, &number)) {
		if (show == SX_SHOW_ERRNO && *text == 'E' && c->type->is_signed)
			number = -number;
		return relate(c, number, number);
	}
	if (c->meaning)
		return compile_label(c);
	if (show == SX_SHOW_SYMBOL && c->term->relation == SX_EQUAL) {
		SX_TRY(as_text(c));
		c->test->kind = strchr(text, '+') ? SX_TEST_TEXT : SX_TEST_FUNCTION;
		return NULL;
	}
	return sx_error_advise(misfit(c, "is an integer with no labels"),
			       "compare it with a 64-bit number, not with '%s'", text);
}

static struct sx_error *compile_real(struct compiler *c)
{
	char *end;
	double real = strtod(c->term->value, &end);

	if (*end || end == c->term->value || c->term->relation >= SX_HAS_BITS)
		return misfit(c, "is a float, which takes == != < <= > >= and a number");
	c->test->kind = SX_TEST_REAL;
	c->test->real = c->type->bits == 32 ? (float)real : real;
	return NULL;
}

struct sx_error *sx_test_compile(struct sx_test *test, const struct sx_term *term,
				 const struct sx_type *type, struct sx_arena *arena)
{
	SX_AUTO(compiler_fini) struct compiler c = { test, term, type, type->meaning, arena };

	if (type->kind == SX_FLOAT)
		return compile_real(&c);
	if (type->kind != SX_INT || test->kind == SX_TEST_FUNCTION) {
		bool is_flag_test = term->relation == SX_HAS_BITS && type->kind == SX_STRING &&
				    !isdigit((uint8_t)*term->value);

		if (term->relation != SX_EQUAL && term->relation != SX_MATCHES && !is_flag_test)
			return misfit(&c, "is not a number, so it takes only == != ~ !~");
		test->kind = test->kind ?: SX_TEST_TEXT;
		test->text = term->value;
		return NULL;
	}
	/* Finding the labels may compile a print fmt, which a plain number does not need. */
	if (!test->depth && test->field->cls &&
	    (term->is_quoted || !parse_integer(term->value, type, &(int64_t){ 0 }) ||
	     *term->value == 'E'))
		c.meaning = sx_field_meaning(test->field);
	SX_TRY(compile_integer(&c));
	if (test->kind == SX_TEST_RANGES || test->kind == SX_TEST_FLAGS) {
		test->count = c.ranges.count;
		if (test->count)
			test->ranges = SX_NEED(sx_arena_copy(arena, c.ranges.items,
							     test->count * sizeof(*test->ranges)));
	}
	return NULL;
}
