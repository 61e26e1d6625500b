/* Tokens and literals. */
#include "tracepoint/parser.h"
#include "tracepoint/scan.h"

enum { MAX_NESTING = 256 };

/* Whether what follows a quote can follow a string in a print fmt. */
static bool ends_string(struct sx_span rest)
{
	sx_skip_blanks(&rest);
	return !rest.size || strchr(",)}\":;[", *rest.data);
}

/* Old kernels leave the quotes inside a format unescaped, so not each one ends the string. */
static size_t quoted_size(struct sx_span text)
{
	size_t unpaired = 0;
	bool is_inner = false;

	for (size_t at = 1; at < text.size; at += text.data[at] == '\\' ? 2 : 1) {
		if (text.data[at] != *text.data)
			continue;

		bool can_end = *text.data == '\'' || ends_string(sx_span_from(text, at + 1));

		if (can_end && !is_inner)
			return at + 1;
		unpaired = unpaired ?: can_end * (at + 1);
		is_inner = !is_inner;
	}
	return unpaired;
}

static size_t mark_size(struct sx_span text)
{
	char first = *text.data, second = text.size > 1 ? text.data[1] : 0;

	if (second == '=')
		return 1 + (first == '<' || first == '>' || first == '=' || first == '!');
	if (second == first)
		return 1 + (first == '<' || first == '>' || first == '&' || first == '|');
	return 1 + (first == '-' && second == '>');
}

void sx_lex(struct sx_lexer *at)
{
	at->token = sx_take_word(&at->rest);
	if (at->token.size) {
		at->kind = sx_is_digit(*at->token.data) ? SX_TOKEN_NUMBER : SX_TOKEN_WORD;
		return;
	}
	at->kind = at->rest.size ? SX_TOKEN_MARK : SX_TOKEN_END;
	if (!at->rest.size)
		return;

	char first = *at->rest.data;
	size_t size = first == '"' || first == '\'' ? quoted_size(at->rest) : 0;

	if (size) {
		at->kind = first == '"' ? SX_TOKEN_STRING : SX_TOKEN_CHAR;
		at->token = (struct sx_span){ at->rest.data + 1, size - 2 };
	} else {
		size = at->token.size = mark_size(at->rest);
	}
	at->rest = sx_span_from(at->rest, size);
}

void sx_expect(struct sx_parser *p, const char *text)
{
	if (!sx_accept(p, text))
		sx_build_fail(&p->b, "a bracket or separator is missing");
}

bool sx_enter(struct sx_parser *p)
{
	if (p->nesting == MAX_NESTING)
		sx_build_fail(&p->b, "it nests too deeply");
	p->nesting += !p->b.problem;
	return !p->b.problem;
}

void sx_skip_brackets(struct sx_parser *p)
{
	size_t depth = 0;

	do {
		depth += sx_lexer_is(&p->at, "(") || sx_lexer_is(&p->at, "{") ||
			 sx_lexer_is(&p->at, "[");
		depth -= sx_lexer_is(&p->at, ")") || sx_lexer_is(&p->at, "}") ||
			 sx_lexer_is(&p->at, "]");
		sx_lex(&p->at);
	} while (depth && p->at.kind != SX_TOKEN_END);
}

/* It has the first type that its suffix allows and its value fits. */
static const struct sx_expr *parse_number(struct sx_parser *p, struct sx_span text)
{
	unsigned base = *text.data == '0' ? 8 : 10, bits = 32, longs = 0;
	bool is_unsigned = false;
	uint64_t value;

	if (sx_take_prefix(&text, "0x"))
		base = 16;
	else if (sx_take_prefix(&text, "0b"))
		base = 2;
	sx_take_number(&text, base, &value);
	while (text.size) {
		if (sx_take_prefix(&text, "u"))
			is_unsigned = true;
		else if (sx_take_prefix(&text, "l"))
			bits = longs++ ? 64 : 8 * p->b.format->long_bytes;
		else
			return sx_build_fail(&p->b, "a number is not valid");
	}
	if (value > (base == 10 && !is_unsigned ? INT32_MAX : UINT32_MAX))
		bits = 64;
	return sx_build_constant(&p->b, value, bits, !is_unsigned && !(value >> (bits - 1)));
}

const struct sx_expr *sx_parse_literal(struct sx_parser *p)
{
	struct sx_lexer first = p->at;
	size_t room = 1, size = 0;

	do {
		room += p->at.token.size;
		sx_lex(&p->at);
	} while (first.kind == SX_TOKEN_STRING && p->at.kind == SX_TOKEN_STRING);
	if (first.kind == SX_TOKEN_NUMBER)
		return parse_number(p, first.token);

	char *text = sx_build_zero(&p->b, room, 1);

	if (!text)
		return p->b.unknown;
	for (struct sx_lexer at = first; at.token.data < p->at.token.data; sx_lex(&at))
		size += sx_unescape(at.token, text + size);
	if (first.kind == SX_TOKEN_CHAR)
		return sx_build_int(&p->b, (uint8_t)*text);
	return sx_build_literal(&p->b, (struct sx_span){ (uint8_t *)text, size });
}
