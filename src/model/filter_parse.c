/* A filter's text, turned into terms and the jumps between them. */
#include <ctype.h>

#include "model/filter.h"

#define SPACE " \t\r\n"

struct parser {
	struct sx_filter *filter;
	const char *text, *at;
	unsigned depth;
};

/* Longer signs come before their beginnings. */
static const struct {
	const char *sign;
	enum sx_relation relation;
	bool is_negated;
} signs[] = {
	{ "==", SX_EQUAL },	    { "!=", SX_EQUAL, true }, { "<=", SX_AT_MOST },
	{ ">=", SX_BELOW, true },   { "<", SX_BELOW },	      { ">", SX_AT_MOST, true },
	{ "!~", SX_MATCHES, true }, { "~", SX_MATCHES },      { "&", SX_HAS_BITS },
};

static struct sx_error *expected(const struct parser *p, const char *what)
{
	if (!*p->at)
		return sx_error_new(SX_ERR_USAGE, "the filter ends where %s should follow", what);
	return sx_error_new(SX_ERR_USAGE, "filter, column %td: expected %s, found '%.20s'",
			    p->at - p->text + 1, what, p->at);
}

static bool sees(struct parser *p, const char *sign)
{
	p->at += strspn(p->at, SPACE);
	return sx_starts_with(p->at, sign);
}

static bool takes(struct parser *p, const char *sign)
{
	bool is_there = sees(p, sign);

	p->at += is_there ? strlen(sign) : 0;
	return is_there;
}

static struct sx_error *take_text(struct parser *p, size_t size, const char **out)
{
	*out = SX_NEED(sx_arena_copy(&p->filter->arena, p->at, size));
	p->at += size;
	return NULL;
}

static struct sx_error *parse_field(struct parser *p, struct sx_term *term)
{
	size_t size = 0;

	while (isalnum((uint8_t)p->at[size]) || (uint8_t)p->at[size] >= 0x80 ||
	       (p->at[size] && strchr("_.[]-", p->at[size])))
		size++;
	return size ? take_text(p, size, &term->field) : expected(p, "a field's name");
}

/* As in the kernel, a string has no escapes: it ends at the next quote of its kind. */
static struct sx_error *parse_value(struct parser *p, struct sx_term *term)
{
	term->is_quoted = sees(p, "\"") || sees(p, "'");
	if (!term->is_quoted) {
		size_t size = strcspn(p->at, SPACE "()&|=<>\"'");

		return size ? take_text(p, size, &term->value) : expected(p, "a value");
	}

	const char *end = strchr(p->at + 1, *p->at);

	if (!end)
		return expected(p, "a string with its closing quote");
	p->at++;
	SX_TRY(take_text(p, end - p->at, &term->value));
	p->at++;
	return NULL;
}

static struct sx_error *parse_term(struct parser *p, bool is_negated)
{
	struct sx_term term = { .next = { SX_FILTER_REJECT, SX_FILTER_ACCEPT } };
	size_t i = 0;

	if (p->filter->terms.count == SX_FILTER_MAX_TERMS)
		return sx_error_new(SX_ERR_USAGE, "the filter has more than %d comparisons",
				    SX_FILTER_MAX_TERMS);
	SX_TRY(parse_field(p, &term));
	while (i < SX_COUNT(signs) && (sees(p, "&&") || !takes(p, signs[i].sign)))
		i++;
	if (i == SX_COUNT(signs))
		return expected(p, "one of == != < <= > >= & ~ !~");
	SX_TRY(parse_value(p, &term));
	term.relation = signs[i].relation;
	term.is_negated = signs[i].is_negated != is_negated;
	if (term.relation == SX_MATCHES && *term.value == '!') {
		term.value++;
		term.is_negated = !term.is_negated;
	}
	SX_NEED(sx_vec_push(&p->filter->terms, term));
	return NULL;
}

static struct sx_error *parse_chain(struct parser *p, bool is_or, bool is_negated);

static struct sx_error *parse_factor(struct parser *p, bool is_negated)
{
	while (takes(p, "!"))
		is_negated = !is_negated;
	if (!takes(p, "("))
		return parse_term(p, is_negated);
	if (++p->depth > SX_FILTER_MAX_DEPTH)
		return sx_error_new(SX_ERR_USAGE, "the filter nests more than %d parentheses",
				    SX_FILTER_MAX_DEPTH);
	SX_TRY(parse_chain(p, true, is_negated));
	p->depth--;
	return takes(p, ")") ? NULL : expected(p, "')', && or ||");
}

/* Operands joined by || or by &&. The verdict that does not settle the chain leads to the next. */
static struct sx_error *parse_chain(struct parser *p, bool is_or, bool is_negated)
{
	uint16_t goes_on = is_or != is_negated ? SX_FILTER_REJECT : SX_FILTER_ACCEPT;

	for (;;) {
		size_t first = p->filter->terms.count;

		SX_TRY(is_or ? parse_chain(p, false, is_negated) : parse_factor(p, is_negated));
		if (!takes(p, is_or ? "||" : "&&"))
			return NULL;
		for (size_t i = first; i < p->filter->terms.count; i++)
			for (size_t k = 0; k < 2; k++)
				if (p->filter->terms.items[i].next[k] == goes_on)
					p->filter->terms.items[i].next[k] = p->filter->terms.count;
	}
}

struct sx_error *sx_filter_parse(struct sx_filter *filter, const char *text)
{
	struct parser p = { filter, text, text };

	if (strnlen(text, SX_FILTER_MAX_BYTES + 1) > SX_FILTER_MAX_BYTES)
		return sx_error_new(SX_ERR_USAGE, "the filter is longer than %d bytes",
				    SX_FILTER_MAX_BYTES);
	takes(&p, "\xef\xbb\xbf");
	SX_TRY(parse_chain(&p, true, false));
	return *p.at ? expected(&p, "&& or ||") : NULL;
}

void sx_filter_fini(struct sx_filter *filter)
{
	sx_vec_each(term, &filter->terms)
		sx_error_free(term->misfit);
	sx_vec_fini(&filter->terms);
	sx_arena_fini(&filter->arena);
}
