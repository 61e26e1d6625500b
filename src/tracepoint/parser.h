/* The parser of the C in a print fmt. */
#pragma once

#include "tracepoint/expr.h"

enum sx_token {
	SX_TOKEN_END,
	SX_TOKEN_WORD,
	SX_TOKEN_NUMBER,
	SX_TOKEN_STRING,
	SX_TOKEN_CHAR,
	SX_TOKEN_MARK,
};

/* A place in the text. Copy it to look ahead. */
struct sx_lexer {
	struct sx_span rest; /* after the token */
	enum sx_token kind;
	struct sx_span token; /* of a string or character, without its quotes */
};

/* A variable of a statement expression stands for the expression last assigned to it. */
struct sx_variable {
	struct sx_span name;
	struct sx_scalar type;
	const struct sx_expr *value;
};

struct sx_parser {
	struct sx_builder b;
	struct sx_lexer at;
	unsigned nesting;
	bool names_fields; /* a bare name is a field, as in __get_str(name) */
	struct sx_variable variables[64];
	size_t variable_count;
	const struct sx_expr *printed; /* by trace_seq_printf(), in this statement expression */
};

void sx_lex(struct sx_lexer *at);

static inline bool sx_lexer_is(const struct sx_lexer *at, const char *text)
{
	return (at->kind == SX_TOKEN_MARK || at->kind == SX_TOKEN_WORD) &&
	       sx_span_is(at->token, text);
}

/* After a problem nothing is accepted any more, so that every loop ends. */
static inline bool sx_accept(struct sx_parser *p, const char *text)
{
	if (p->b.problem || !sx_lexer_is(&p->at, text))
		return false;
	sx_lex(&p->at);
	return true;
}

void sx_expect(struct sx_parser *p, const char *text);
/* Skip to after the bracket that closes the one at hand. */
void sx_skip_brackets(struct sx_parser *p);
/* A number, a character, or a run of strings. */
const struct sx_expr *sx_parse_literal(struct sx_parser *p);
/* Count a level of nesting, which the caller ends with @p->nesting--. False: too deep. */
bool sx_enter(struct sx_parser *p);

const struct sx_expr *sx_parse_expression(struct sx_parser *p);
/* Expressions between commas, up to and with @close, as a list. */
const struct sx_expr *sx_parse_list(struct sx_parser *p, const char *close);
/* Words and stars; with @is_declaration, up to the name that is declared. */
struct sx_scalar sx_parse_type(struct sx_parser *p, bool is_declaration);
/* What follows "({". */
const struct sx_expr *sx_parse_statements(struct sx_parser *p);
/* What follows "@name(". */
const struct sx_expr *sx_parse_call(struct sx_parser *p, struct sx_span name);
/* The result of a function of the kernel for a list of @arguments; NULL if it is not known. */
const struct sx_expr *sx_parse_function(struct sx_parser *p, struct sx_span name,
					const struct sx_expr *arguments);
struct sx_variable *sx_find_variable(struct sx_parser *p, struct sx_span name);

/* A whole print fmt, as an SX_OP_PRINTF; or NULL, with the reason in *@problem. */
const struct sx_expr *sx_parse_print_fmt(struct sx_format *format, const struct sx_class *cls,
					 const char **problem);
