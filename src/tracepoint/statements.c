/*
 * Statement expressions. They are run once, on expressions instead of values: an assignment under
 * an `if` or a `case` turns the variable into a choice between its new and its old expression.
 */
#include "tracepoint/parser.h"

struct flow {
	const struct sx_expr *runs; /* whether control is here */
	const struct sx_expr *last; /* the value of the last statement */
	/* In a switch: its value, whether control came to it, and whether a case so far matches. */
	const struct sx_expr *subject, *entered, *matched;
	bool has_default;
};

static void parse_statement(struct sx_parser *p, struct flow *flow);

static const struct sx_expr *negate(struct sx_builder *b, const struct sx_expr *e)
{
	return sx_build_binary(b, SX_OP_EQUAL, e, sx_build_int(b, 0));
}

static const struct sx_expr *parse_condition(struct sx_parser *p)
{
	sx_expect(p, "(");

	const struct sx_expr *e = sx_parse_expression(p);

	sx_expect(p, ")");
	return e;
}

static void parse_block(struct sx_parser *p, struct flow *flow)
{
	size_t outer = p->variable_count;

	while (!p->b.problem && !sx_accept(p, "}"))
		parse_statement(p, flow);
	p->variable_count = outer;
}

static void parse_if(struct sx_parser *p, struct flow *flow)
{
	const struct sx_expr *holds = parse_condition(p), *before = flow->runs;

	flow->runs = sx_build_binary(&p->b, SX_OP_BOTH, before, holds);
	parse_statement(p, flow);

	const struct sx_expr *after = flow->runs;

	flow->runs = sx_build_binary(&p->b, SX_OP_BOTH, before, negate(&p->b, holds));
	if (sx_accept(p, "else"))
		parse_statement(p, flow);
	/* Only a break can keep control from coming back together. */
	flow->runs =
		flow->subject ? sx_build_binary(&p->b, SX_OP_EITHER, after, flow->runs) : before;
}

static void parse_switch(struct sx_parser *p, const struct flow *outer)
{
	const struct sx_expr *never = sx_build_int(&p->b, 0);
	struct flow flow = { never, NULL, parse_condition(p), outer->runs, never };

	parse_statement(p, &flow);
}

static void parse_label(struct sx_parser *p, struct flow *flow, bool is_default)
{
	struct sx_builder *b = &p->b;

	if (!flow->subject || flow->has_default) {
		sx_build_fail(b, "a case is outside a switch or after its default");
		return;
	}

	const struct sx_expr *matches =
		is_default ? negate(b, flow->matched) :
			     sx_build_binary(b, SX_OP_EQUAL, flow->subject, sx_parse_expression(p));

	sx_expect(p, ":");
	flow->has_default = is_default;
	flow->matched = sx_build_binary(b, SX_OP_EITHER, flow->matched, matches);
	flow->runs = sx_build_binary(b, SX_OP_EITHER, flow->runs,
				     sx_build_binary(b, SX_OP_BOTH, flow->entered, matches));
}

static void parse_declaration(struct sx_parser *p)
{
	struct sx_scalar type = sx_parse_type(p, true);

	do {
		struct sx_variable variable = { p->at.token, type, p->b.unknown };

		sx_lex(&p->at);
		if (sx_lexer_is(&p->at, "["))
			sx_skip_brackets(p);
		if (sx_accept(p, "="))
			variable.value = sx_build_cast(&p->b, type, sx_parse_expression(p));
		if (p->variable_count < SX_COUNT(p->variables))
			p->variables[p->variable_count++] = variable;
		else
			sx_build_fail(&p->b, "it has too many variables");
	} while (sx_accept(p, ","));
}

static bool starts_declaration(const struct sx_parser *p)
{
	struct sx_lexer next = p->at;

	sx_lex(&next);
	return p->at.kind == SX_TOKEN_WORD &&
	       (sx_scalar_starts_with(p->at.token) || next.kind == SX_TOKEN_WORD);
}

static void parse_simple(struct sx_parser *p, struct flow *flow)
{
	struct sx_variable *variable = sx_find_variable(p, p->at.token);
	struct sx_lexer next = p->at;

	sx_lex(&next);
	flow->last = sx_parse_expression(p);
	if (!sx_accept(p, "="))
		return;
	flow->last = sx_parse_expression(p);
	/* What goes into a member or an item is lost, and reading it gives an unknown. */
	if (variable && !sx_lexer_is(&next, "="))
		variable->value = p->b.unknown;
	else if (variable)
		variable->value = sx_build_choice(&p->b, flow->runs,
						  sx_build_cast(&p->b, variable->type, flow->last),
						  variable->value);
}

static void parse_statement(struct sx_parser *p, struct flow *flow)
{
	if (!sx_enter(p))
		return;
	if (sx_accept(p, "{")) {
		parse_block(p, flow);
	} else if (sx_accept(p, "if")) {
		parse_if(p, flow);
	} else if (sx_accept(p, "switch")) {
		parse_switch(p, flow);
	} else if (sx_accept(p, "case")) {
		parse_label(p, flow, false);
	} else if (sx_accept(p, "default")) {
		parse_label(p, flow, true);
	} else {
		if (sx_accept(p, "break"))
			flow->runs = sx_build_int(&p->b, 0);
		else if (sx_accept(p, "do")) /* only the compile-time checks of min() and its kin */
			while (p->at.kind != SX_TOKEN_END && !sx_lexer_is(&p->at, ";"))
				sx_skip_brackets(p);
		else if (starts_declaration(p))
			parse_declaration(p);
		else if (!sx_lexer_is(&p->at, ";"))
			parse_simple(p, flow);
		sx_expect(p, ";");
	}
	p->nesting--;
}

const struct sx_expr *sx_parse_statements(struct sx_parser *p)
{
	const struct sx_expr *outer = SX_MOVE(p->printed);
	struct flow flow = { sx_build_int(&p->b, 1), p->b.unknown };

	parse_block(p, &flow);

	/* A helper that prints ends with the pointer that it took to the start of its text. */
	const struct sx_expr *result = p->printed && flow.last->is_unknown ? p->printed : flow.last;

	p->printed = outer;
	return result;
}
