/* Expressions, by precedence climbing. */
#include "tracepoint/parser.h"

#include "tracepoint/scan.h"
#include "tracepoint/template.h"

static const struct binary_mark {
	char text[3];
	enum sx_op op;
	uint8_t rank;
} binary_marks[] = {
	{ "||", SX_OP_EITHER, 1 },	{ "&&", SX_OP_BOTH, 2 },     { "|", SX_OP_OR, 3 },
	{ "^", SX_OP_XOR, 4 },		{ "&", SX_OP_AND, 5 },	     { "==", SX_OP_EQUAL, 6 },
	{ "!=", SX_OP_UNEQUAL, 6 },	{ "<", SX_OP_LESS, 7 },	     { ">", SX_OP_GREATER, 7 },
	{ "<=", SX_OP_AT_MOST, 7 },	{ ">=", SX_OP_AT_LEAST, 7 }, { "<<", SX_OP_SHIFT_LEFT, 8 },
	{ ">>", SX_OP_SHIFT_RIGHT, 8 }, { "+", SX_OP_ADD, 9 },	     { "-", SX_OP_SUBTRACT, 9 },
	{ "*", SX_OP_MULTIPLY, 10 },	{ "/", SX_OP_DIVIDE, 10 },   { "%", SX_OP_REMAINDER, 10 },
};

static const struct sx_expr *parse_unary(struct sx_parser *p);

struct sx_variable *sx_find_variable(struct sx_parser *p, struct sx_span name)
{
	for (size_t i = p->variable_count; i--;)
		if (p->variables[i].name.size == name.size &&
		    !memcmp(p->variables[i].name.data, name.data, name.size))
			return &p->variables[i];
	return NULL;
}

/* The word that holds a dynamic field's place and length. */
static const struct sx_expr *build_location(struct sx_builder *b, struct sx_span name)
{
	bool has_prefix =
		sx_take_prefix(&name, "__data_loc_") || sx_take_prefix(&name, "__rel_loc_");
	const struct sx_member_layout *member =
		has_prefix ? sx_format_member(b->format, name) : NULL;
	struct sx_member_layout *word = sx_build_zero(b, 1, sizeof(*word));

	if (!word || !member || member->size < 4)
		return b->unknown;
	*word = (struct sx_member_layout){ { "", sx_type_int(32, false, SX_SHOW_HEX),
					     sx_access_int(member->offset, 4, false,
							   b->format->set->swap) },
					   .offset = member->offset,
					   .size = 4 };
	return sx_build_field(b, word, false);
}

/* What follows "REC->". The name of a field may have dots in it. */
static const struct sx_expr *parse_field(struct sx_parser *p)
{
	struct sx_span name = p->at.token;
	const struct sx_member_layout *member;

	sx_lex(&p->at);
	while (!(member = sx_format_member(p->b.format, name)) && sx_accept(p, ".")) {
		name.size = p->at.token.data + p->at.token.size - name.data;
		sx_lex(&p->at);
	}
	return member ? sx_build_field(&p->b, member, false) : build_location(&p->b, name);
}

static const struct sx_expr *parse_name(struct sx_parser *p)
{
	struct sx_span name = p->at.token;
	const struct sx_variable *variable = sx_find_variable(p, name);
	int64_t value;

	if (p->names_fields && !sx_span_is(name, "REC")) {
		p->names_fields = false;
		return parse_field(p);
	}
	p->names_fields = false;
	sx_lex(&p->at);
	if (sx_accept(p, "("))
		return sx_parse_call(p, name);
	if (variable)
		return variable->value;
	if (sx_span_is(name, "REC") || sx_span_is(name, "__entry"))
		return sx_build(&p->b,
				(struct sx_expr){ SX_OP_RECORD, .bits = 64, .is_unknown = true }, 0,
				NULL);
	if (!sx_format_constant(p->b.format, name, &value))
		return sx_build_unknown(&p->b, name);
	return sx_build_constant(&p->b, value, value >= INT32_MIN && value <= UINT32_MAX ? 32 : 64,
				 value <= INT32_MAX);
}

const struct sx_expr *sx_parse_list(struct sx_parser *p, const char *close)
{
	SX_AUTO(sx_vec_fini) SX_VEC(const struct sx_expr *) items = {};

	do {
		if (sx_lexer_is(&p->at, close) || p->at.kind == SX_TOKEN_END)
			break;
		if (sx_accept(p, ".")) {
			sx_lex(&p->at);
			sx_expect(p, "=");
		}
		if (!sx_vec_push(&items, sx_parse_expression(p)))
			sx_build_fail(&p->b, "out of memory");
	} while (sx_accept(p, ","));
	if (*close)
		sx_expect(p, close);
	return sx_build(&p->b, (struct sx_expr){ SX_OP_LIST, .bits = 64, .is_unknown = true },
			items.count, items.items);
}

static const struct sx_expr *parse_primary(struct sx_parser *p)
{
	const struct sx_expr *e;

	if (p->at.kind == SX_TOKEN_WORD)
		return parse_name(p);
	if (sx_accept(p, "{"))
		return sx_parse_list(p, "}");
	if (sx_accept(p, "(")) {
		e = sx_accept(p, "{") ? sx_parse_statements(p) : sx_parse_expression(p);
		while (sx_accept(p, ","))
			e = sx_parse_expression(p);
		sx_expect(p, ")");
		return e;
	}
	if (p->at.kind == SX_TOKEN_END || p->at.kind == SX_TOKEN_MARK)
		return sx_build_fail(&p->b, "an operand is missing");
	return sx_parse_literal(p);
}

static const struct sx_expr *parse_postfix(struct sx_parser *p)
{
	const struct sx_expr *e = parse_primary(p);

	for (;;) {
		if (sx_accept(p, "[")) {
			e = sx_build_index(&p->b, e, sx_parse_expression(p));
			sx_expect(p, "]");
		} else if (!sx_accept(p, "->") && !sx_accept(p, ".")) {
			return e;
		} else if (e->op == SX_OP_RECORD) {
			e = parse_field(p);
		} else {
			/* Only a wrapper of one number, such as the old ktime_t, needs no layout.
			 */
			if (e->op == SX_OP_LIST && e->count == 1)
				e = e->args[0];
			else if (!sx_lexer_is(&p->at, "tv64"))
				e = p->b.unknown;
			sx_lex(&p->at);
		}
	}
}

static bool starts_typeof(const struct sx_lexer *at)
{
	return sx_lexer_is(at, "typeof") || sx_lexer_is(at, "__typeof__") ||
	       sx_lexer_is(at, "__typeof");
}

static bool is_declared_name(struct sx_lexer at)
{
	sx_lex(&at);
	return at.kind == SX_TOKEN_MARK && strchr("=;[,", *at.token.data);
}

struct sx_scalar sx_parse_type(struct sx_parser *p, bool is_declaration)
{
	const uint8_t *begin = p->at.token.data;
	bool is_opaque = false;

	while (p->at.kind == SX_TOKEN_WORD || sx_lexer_is(&p->at, "*")) {
		bool has_operand = starts_typeof(&p->at);

		if (is_declaration && is_declared_name(p->at))
			break;
		sx_lex(&p->at);
		if (has_operand || sx_lexer_is(&p->at, "{")) {
			sx_skip_brackets(p);
			is_opaque = true;
		}
	}
	if (is_opaque)
		return (struct sx_scalar){};
	return sx_scalar_parse((struct sx_span){ begin, p->at.token.data - begin },
			       p->b.format->long_bytes);
}

/* Typedefs are not all known, so "(name *)" and "(name) operand" count too. */
static bool starts_cast(struct sx_parser *p)
{
	struct sx_lexer at = p->at;

	if (!sx_lexer_is(&at, "("))
		return false;
	sx_lex(&at);
	if (at.kind != SX_TOKEN_WORD || sx_span_is(at.token, "REC") ||
	    sx_find_variable(p, at.token))
		return false;
	if (sx_scalar_starts_with(at.token))
		return true;
	sx_lex(&at);

	bool is_pointer = sx_lexer_is(&at, "*");

	if (is_pointer)
		sx_lex(&at);
	if (!sx_lexer_is(&at, ")"))
		return false;
	sx_lex(&at);
	return is_pointer || sx_lexer_is(&at, "(") ||
	       (at.kind != SX_TOKEN_MARK && at.kind != SX_TOKEN_END);
}

static const struct sx_expr *parse_sizeof(struct sx_parser *p)
{
	unsigned long_bytes = p->b.format->long_bytes, bytes = 0;

	if (starts_cast(p)) {
		sx_expect(p, "(");

		struct sx_lexer after = p->at;
		struct sx_scalar type = sx_parse_type(p, false);

		sx_expect(p, ")");
		sx_lex(&after);
		/* The kernel's compile-time checks are structures without a name or a size. */
		if (sx_lexer_is(&after, "{"))
			return sx_build_constant(&p->b, 0, 8 * long_bytes, false);
		bytes = type.stars ? long_bytes : type.bytes;
	} else {
		const struct sx_expr *e = parse_unary(p);

		if (e->op == SX_OP_FIELD)
			bytes = e->member->size;
		else if (e->op == SX_OP_LITERAL)
			bytes = e->text.size + 1;
		else if (e->sort == SX_SORT_NUMBER && !e->is_unknown)
			bytes = e->bits / 8;
	}
	return bytes ? sx_build_constant(&p->b, bytes, 8 * long_bytes, false) : p->b.unknown;
}

static const struct sx_expr *build_address(struct sx_builder *b, const struct sx_expr *e)
{
	if (e->op == SX_OP_FIELD)
		return sx_build_field(b, e->member, true);
	return e->op == SX_OP_LOAD ? e->args[0] : b->unknown;
}

static const struct sx_expr *parse_prefixed(struct sx_parser *p)
{
	struct sx_builder *b = &p->b;

	if (sx_accept(p, "-"))
		return sx_build_binary(b, SX_OP_SUBTRACT, sx_build_int(b, 0), parse_unary(p));
	if (sx_accept(p, "+"))
		return parse_unary(p);
	if (sx_accept(p, "~"))
		return sx_build_binary(b, SX_OP_XOR, parse_unary(p), sx_build_int(b, -1));
	if (sx_accept(p, "!"))
		return sx_build_binary(b, SX_OP_EQUAL, parse_unary(p), sx_build_int(b, 0));
	if (sx_accept(p, "*"))
		return sx_build_index(b, parse_unary(p), sx_build_int(b, 0));
	if (sx_accept(p, "&"))
		return build_address(b, parse_unary(p));
	if (sx_accept(p, "sizeof"))
		return parse_sizeof(p);
	if (!starts_cast(p))
		return parse_postfix(p);
	sx_expect(p, "(");

	struct sx_scalar type = sx_parse_type(p, false);

	sx_expect(p, ")");
	return sx_build_cast(b, type, parse_unary(p));
}

static const struct sx_expr *parse_unary(struct sx_parser *p)
{
	if (!sx_enter(p))
		return p->b.unknown;

	const struct sx_expr *e = parse_prefixed(p);

	p->nesting--;
	return e;
}

static const struct binary_mark *find_binary(const struct sx_parser *p)
{
	struct sx_span token = p->at.token;

	if (p->at.kind != SX_TOKEN_MARK || p->b.problem || *token.data == ')')
		return NULL;
	for (size_t i = 0; i < SX_COUNT(binary_marks); i++)
		if (*binary_marks[i].text == (char)*token.data &&
		    sx_span_is(token, binary_marks[i].text))
			return &binary_marks[i];
	return NULL;
}

static const struct sx_expr *parse_binary(struct sx_parser *p, unsigned rank)
{
	const struct sx_expr *e = parse_unary(p);

	for (const struct binary_mark *mark; (mark = find_binary(p)) && mark->rank > rank;) {
		sx_lex(&p->at);
		e = sx_build_binary(&p->b, mark->op, e, parse_binary(p, mark->rank));
	}
	return e;
}

const struct sx_expr *sx_parse_expression(struct sx_parser *p)
{
	const struct sx_expr *e = parse_binary(p, 0);

	if (!sx_accept(p, "?") || !sx_enter(p))
		return e;

	const struct sx_expr *yes = sx_lexer_is(&p->at, ":") ? e : sx_parse_expression(p);

	sx_expect(p, ":");
	e = sx_build_choice(&p->b, e, yes, sx_parse_expression(p));
	p->nesting--;
	return e;
}

const struct sx_expr *sx_parse_print_fmt(struct sx_format *format, const struct sx_class *cls,
					 const char **problem)
{
	struct sx_parser p = { .at.rest = format->print_fmt };

	sx_builder_init(&p.b, format, cls);
	sx_lex(&p.at);

	const struct sx_expr *list = sx_parse_list(&p, "");

	if (p.at.kind != SX_TOKEN_END)
		sx_build_fail(&p.b, "an operator or a comma is missing");

	const struct sx_expr *e = sx_build_printf(&p.b, list->count, list->args);

	*problem = p.b.problem;
	return p.b.problem ? NULL : e;
}
