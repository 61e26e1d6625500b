/* TSDL's tokens and values. */
#include <errno.h>

#include "base/letters.h"
#include "read/ctf/tsdl.h"

/* In the order of enum tsdl_word. */
static const char *const keywords[TSDL_KEYWORD_COUNT] = {
	"_Bool",  "_Complex", "_Imaginary", "char",	"double",    "float",	       "int",
	"long",	  "short",    "signed",	    "unsigned", "void",	     "align",	       "callsite",
	"clock",  "const",    "enum",	    "env",	"event",     "floating_point", "integer",
	"stream", "string",   "struct",	    "trace",	"typealias", "typedef",	       "variant",
};

static unsigned digit_value(char c)
{
	if (sx_is_digit(c))
		return c - '0';
	return (unsigned)((c | 0x20) - 'a') < 6 ? (c | 0x20) - 'a' + 10 : 16;
}

/* Stops at a comment only if that has no end. */
static const char *skip_blanks(const char *at)
{
	for (;;) {
		while (*at == ' ' || (*at >= '\t' && *at <= '\r'))
			at++;
		if (at[0] != '/')
			return at;
		if (at[1] == '/') {
			at = strchrnul(at, '\n');
			continue;
		}

		const char *end = at[1] == '*' ? strstr(at + 2, "*/") : NULL;

		if (!end)
			return at;
		at = end + 2;
	}
}

static const char *bad(struct tsdl *p, const char *at, const char *fault)
{
	p->token.kind = TOKEN_BAD;
	p->token.fault = fault;
	return at;
}

static const char *intern(struct tsdl *p, int kind, const char *text, size_t size, const char *end)
{
	p->token.kind = kind;
	p->token.id = sx_pool_add(&p->meta->names, (struct sx_span){ (const uint8_t *)text, size });
	return p->token.id < 0 ? bad(p, end, "out of memory") : end;
}

static const char *read_number(struct tsdl *p, const char *at)
{
	char *end;

	errno = 0;
	p->token.kind = TOKEN_NUMBER;
	p->token.number = strtoull(at, &end, 0);
	while ((*end | 0x20) == 'u' || (*end | 0x20) == 'l')
		end++;
	if (errno)
		return bad(p, end, "this number does not fit in 64 bits");
	return sx_is_word(*end) ? bad(p, end, "this is not a number") : end;
}

/* @at is after the backslash. A numeric escape has at most three digits. */
static const char *read_escape(struct sx_buf *out, const char *at)
{
	static const char letters[] = "abfnrtv", controls[] = "\a\b\f\n\r\t\v";
	const char *letter = strchr(letters, *at);
	unsigned base = (*at | 0x20) == 'x' ? 16 : 8, value = 0, count = 0;
	const char *digits = at + (base == 16);

	for (; count < 3 && digit_value(digits[count]) < base; count++)
		value = value * base + digit_value(digits[count]);
	if (count) {
		sx_buf_char(out, value);
		return digits + count;
	}
	sx_buf_char(out, letter ? controls[letter - letters] : *at);
	return at + 1;
}

static const char *read_text(struct tsdl *p, const char *at)
{
	char quote = *at++;

	p->scratch.size = 0;
	while (*at != quote) {
		size_t plain = strcspn(at, (char[]){ quote, '\\', 0 });

		sx_buf_put(&p->scratch, at, plain);
		at += plain;
		if (!at[0] || (at[0] == '\\' && !at[1]))
			return bad(p, at + !!*at, "this string has no end");
		if (*at == '\\')
			at = read_escape(&p->scratch, at + 1);
	}

	const char *text = sx_buf_string(&p->scratch);

	return intern(p, TOKEN_TEXT, text, strlen(text), at + 1);
}

static const char *read_token(struct tsdl *p, const char *at)
{
	const char *end = at;

	if (sx_is_digit(*at))
		return read_number(p, at);
	while (sx_is_word(*end))
		end++;
	if (end > at)
		return at[0] == 'L' && at[1] == '"' ? read_text(p, end) :
						      intern(p, TOKEN_WORD, at, end - at, end);
	if (*at == '"' || *at == '\'')
		return read_text(p, at);
	if (at[0] == '/' && at[1] == '*')
		return bad(p, at + strlen(at), "this comment has no end");
	if (!*at && p->token.where < p->meta->text.size)
		return bad(p, at, "the text holds a NUL byte");
	if (at[0] == ':' && at[1] == '=') {
		p->token.kind = TOKEN_IS_TYPE;
		return at + 2;
	}
	if (at[0] == '.' && at[1] == '.' && at[2] == '.') {
		p->token.kind = TOKEN_DOTS;
		return at + 3;
	}
	p->token.kind = *at ? (uint8_t)*at : TOKEN_END;
	return at + !!*at;
}

void sx_tsdl_next(struct tsdl *p)
{
	const char *at = skip_blanks(p->text + p->at);

	p->token.where = at - p->text;
	p->token.id = -1;
	p->at = read_token(p, at) - p->text;
}

struct sx_error *sx_tsdl_unexpected(const struct tsdl *p, const char *wanted)
{
	const struct tsdl_token *token = &p->token;

	if (token->kind == TOKEN_BAD)
		return sx_ctf_invalid(p->meta, token->where, "%s", token->fault);
	if (token->kind == TOKEN_END)
		return sx_ctf_invalid(p->meta, token->where, "expected %s, but the file ends",
				      wanted);
	return sx_ctf_invalid(p->meta, token->where, "expected %s, found '%.*s'", wanted,
			      (int)SX_MIN(p->at - token->where, 40), p->text + token->where);
}

struct sx_error *sx_tsdl_dotted(struct tsdl *p, const char **out)
{
	SX_AUTO(sx_buf_fini) struct sx_buf joined = {};

	do {
		if (p->token.kind != TOKEN_WORD)
			return sx_tsdl_unexpected(p, "a name");
		*out = sx_pool_text(&p->meta->names, p->token.id);
		sx_tsdl_next(p);
		if (!joined.size && p->token.kind != '.')
			return NULL;
		sx_buf_printf(&joined, "%s%s", joined.size ? "." : "", *out);
	} while (sx_tsdl_accept(p, '.'));
	*out = SX_NEED(sx_ctf_intern(p->meta, sx_span_of(sx_buf_string(&joined))));
	return NULL;
}

struct sx_error *sx_tsdl_value(struct tsdl *p, struct tsdl_value *out)
{
	out->where = p->token.where;
	out->is_negative = sx_tsdl_accept(p, '-');

	bool has_sign = out->is_negative || sx_tsdl_accept(p, '+');

	out->kind = p->token.kind;
	if (out->kind == TOKEN_NUMBER)
		out->number = out->is_negative ? -p->token.number : p->token.number;
	else if (out->kind == TOKEN_TEXT && !has_sign)
		out->text = sx_pool_text(&p->meta->names, p->token.id);
	else if (out->kind == TOKEN_WORD && !has_sign)
		return sx_tsdl_dotted(p, &out->text);
	else
		return sx_tsdl_unexpected(p, has_sign ? "a number" : "a value");
	sx_tsdl_next(p);
	return NULL;
}

struct sx_error *sx_tsdl_init(struct tsdl *p, struct ctf_metadata *meta, size_t from)
{
	*p = (struct tsdl){ meta, meta->text.data, from };
	for (size_t i = 0; i < SX_COUNT(keywords); i++)
		SX_NEED(sx_ctf_intern(meta, sx_span_of(keywords[i])));
	sx_tsdl_next(p);
	return NULL;
}

void sx_tsdl_fini(struct tsdl *p)
{
	sx_buf_fini(&p->scratch);
	sx_vec_fini(&p->bindings);
	sx_vec_fini(&p->members);
	sx_map_fini(&p->bound);
}
