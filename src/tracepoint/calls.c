/* The helpers that a print fmt may call. Any other function is the kernel's own, and unknown. */
#include "tracepoint/parser.h"
#include "tracepoint/scan.h"
#include "tracepoint/template.h"

struct call {
	struct sx_parser *p;
	struct sx_builder *b;
	const struct sx_expr *const *args;
	size_t count;
	unsigned detail; /* the helper's */
};

static const struct sx_expr *text_of(struct call c, enum sx_op op, const char *separator)
{
	return sx_build(c.b,
			(struct sx_expr){ op, SX_SORT_TEXT, 64, .text = sx_span_of(separator) },
			c.count, c.args);
}

static const struct sx_expr *first(struct call c)
{
	return c.args[0];
}

static const struct sx_expr *is_constant(struct call c)
{
	return sx_build_int(c.b, c.args[0]->op == SX_OP_CONSTANT);
}

/* A number of @detail bytes, as the unsigned long or u64 that a helper takes. */
static const struct sx_expr *as_unsigned(struct call c, const struct sx_expr *e)
{
	return sx_build_cast(
		c.b, (struct sx_scalar){ c.detail ? c.detail : c.b->format->long_bytes }, e);
}

static const struct sx_expr *swap(struct call c)
{
	return sx_build(c.b, (struct sx_expr){ SX_OP_SWAP, .bits = 8 * c.detail },
			SX_ARGS(as_unsigned(c, c.args[0])));
}

static const struct sx_expr *load_little(struct call c)
{
	const struct sx_expr *value = sx_build_index(c.b, c.args[0], sx_build_int(c.b, 0));

	c.args = &value;
	return c.b->format->set->swap == SX_HOST_BIG_ENDIAN ? value : swap(c);
}

static const struct sx_expr *log2_of(struct call c)
{
	return sx_build(c.b, (struct sx_expr){ SX_OP_LOG2, .bits = 32, .is_signed = true },
			SX_ARGS(as_unsigned(c, c.args[0])));
}

static const struct sx_expr *by_billion(struct call c)
{
	return sx_build_binary(c.b, c.detail, c.args[0],
			       sx_build_constant(c.b, 1000000000, 64, false));
}

static const struct sx_expr *length(struct call c)
{
	return sx_build(c.b, (struct sx_expr){ SX_OP_LENGTH, .bits = 32 }, 1, c.args);
}

static const struct sx_expr *bitmask(struct call c)
{
	return text_of(c, SX_OP_BITMASK, "");
}

static const struct sx_expr *hex(struct call c)
{
	return text_of(c, SX_OP_HEX, c.detail ? " " : "");
}

static const struct sx_expr *hex_to_buffer(struct call c)
{
	return hex((struct call){ c.p, c.b, c.args + 1, 2, true });
}

static const struct sx_expr *array(struct call c)
{
	return text_of(c, SX_OP_ARRAY, "");
}

static const struct sx_expr *dynamic_array(struct call c)
{
	const struct sx_expr *count = sx_build_binary(c.b, SX_OP_DIVIDE, length(c), c.args[1]);

	c.args = (const struct sx_expr *[]){ c.args[0], count, c.args[1] };
	c.count = 3;
	return array(c);
}

static const struct sx_expr *dump(struct call c)
{
	return text_of(c, SX_OP_DUMP, "");
}

static const struct sx_expr *print(struct call c)
{
	if (c.p->printed)
		return sx_build_fail(c.b, "a statement expression prints more than once");
	return c.p->printed = sx_build_printf(c.b, c.count - 1, c.args + 1);
}

static const struct sx_expr *format_text(struct call c)
{
	return sx_build_printf(c.b, c.count, c.args);
}

/* From bytes and their count. */
static const struct sx_expr *load_big(struct call c)
{
	const struct sx_expr *value = sx_build_constant(c.b, 0, 64, false);

	for (int i = 0; c.args[1]->op == SX_OP_CONSTANT && i < SX_MIN(c.args[1]->value, 8); i++)
		value = sx_build_binary(
			c.b, SX_OP_OR,
			sx_build_binary(c.b, SX_OP_SHIFT_LEFT, value, sx_build_int(c.b, 8)),
			sx_build_cast(c.b, (struct sx_scalar){ 1 },
				      sx_build_index(c.b, c.args[0], sx_build_int(c.b, i))));
	return value;
}

/* Read { VALUE, "NAME" } pairs, up to one that has no name. */
static size_t read_labels(struct call c, size_t from, struct sx_label *labels)
{
	size_t count = 0;

	for (const struct sx_expr *const *at = c.args + from; at < c.args + c.count; at++) {
		if ((*at)->op != SX_OP_LIST || (*at)->count != 2 ||
		    (*at)->args[1]->op != SX_OP_LITERAL)
			break;

		const struct sx_expr *value = as_unsigned(c, (*at)->args[0]);
		bool is_known = value->op == SX_OP_CONSTANT;

		labels[count++] = (struct sx_label){ (const char *)(*at)->args[1]->text.data,
						     is_known ? value->value : 0,
						     is_known ? value->value : 0, !is_known };
	}
	return count;
}

static const struct sx_expr *look_up(struct call c, enum sx_op op)
{
	struct sx_meaning *table = sx_build_zero(c.b, 1, sizeof(*table));
	struct sx_label *labels = sx_build_zero(c.b, c.count, sizeof(*labels));

	if (!labels)
		return c.b->unknown;
	if (op == SX_OP_SYMBOLIC)
		*table = (struct sx_meaning){ labels, .enum_count = read_labels(c, 1, labels) };
	else if (c.args[1]->op == SX_OP_LITERAL)
		*table = (struct sx_meaning){ NULL, labels, 0, read_labels(c, 2, labels),
					      (const char *)c.args[1]->text.data };
	else
		*table = (struct sx_meaning){ NULL, labels, 0, read_labels(c, 2, labels), "" };
	return sx_build(c.b, (struct sx_expr){ op, SX_SORT_TEXT, 64, .table = table },
			SX_ARGS(as_unsigned(c, c.args[0])));
}

static const struct sx_expr *symbolic(struct call c)
{
	return look_up(c, SX_OP_SYMBOLIC);
}

static const struct sx_expr *flags(struct call c)
{
	return look_up(c, SX_OP_FLAGS);
}

/* Names are without their leading underscores. */
static const struct helper {
	const char *name;
	const struct sx_expr *(*build)(struct call c);
	uint8_t least_arguments, detail;
	bool takes_field; /* by its bare name */
} helpers[] = {
	{ "get_str", first, 1, .takes_field = true },
	{ "get_rel_str", first, 1, .takes_field = true },
	{ "get_dynamic_array", first, 1, .takes_field = true },
	{ "get_rel_dynamic_array", first, 1, .takes_field = true },
	{ "get_sockaddr", first, 1, .takes_field = true },
	{ "get_rel_sockaddr", first, 1, .takes_field = true },
	{ "get_dynamic_array_len", length, 1, .takes_field = true },
	{ "get_rel_dynamic_array_len", length, 1, .takes_field = true },
	{ "get_bitmask", bitmask, 1, .takes_field = true },
	{ "get_rel_bitmask", bitmask, 1, .takes_field = true },
	{ "get_cpumask", bitmask, 1, .takes_field = true },
	{ "get_rel_cpumask", bitmask, 1, .takes_field = true },
	{ "print_dynamic_array", dynamic_array, 2, .takes_field = true },
	{ "print_symbolic", symbolic, 1 },
	{ "print_symbolic_u64", symbolic, 1, 8 },
	{ "print_flags", flags, 2 },
	{ "print_flags_u64", flags, 2, 8 },
	{ "print_hex", hex, 2, true },
	{ "print_hex_str", hex, 2, false },
	{ "ftrace_print_hex_seq", hex_to_buffer, 3 },
	{ "print_hex_dump", dump, 7 },
	{ "print_array", array, 3 },
	{ "print_ns_to_secs", by_billion, 1, SX_OP_DIVIDE },
	{ "print_ns_without_secs", by_billion, 1, SX_OP_REMAINDER },
	{ "trace_seq_printf", print, 2 },
	{ "builtin_constant_p", is_constant, 1 },
	{ "builtin_expect", first, 2 },
	{ "builtin_bswap16", swap, 1, 2 },
	{ "builtin_bswap32", swap, 1, 4 },
	{ "builtin_bswap64", swap, 1, 8 },
	{ "fswab16", swap, 1, 2 },
	{ "fswab32", swap, 1, 4 },
	{ "fswab64", swap, 1, 8 },
	{ "le16_to_cpup", load_little, 1, 2 },
	{ "le32_to_cpup", load_little, 1, 4 },
	{ "le64_to_cpup", load_little, 1, 8 },
	{ "ilog2_u32", log2_of, 1, 4 },
	{ "ilog2_u64", log2_of, 1, 8 },
	/* For the bodies in functions.c. */
	{ "printf", format_text, 1 },
	{ "big_endian", load_big, 2 },
};

static const struct helper *find_helper(struct sx_span name)
{
	while (name.size && *name.data == '_')
		name = sx_span_from(name, 1);
	for (size_t i = 0; i < SX_COUNT(helpers); i++)
		if (sx_span_is(name, helpers[i].name))
			return &helpers[i];
	return NULL;
}

const struct sx_expr *sx_parse_call(struct sx_parser *p, struct sx_span name)
{
	const struct helper *helper = find_helper(name);

	p->names_fields = helper && helper->takes_field;

	const struct sx_expr *list = sx_parse_list(p, ")");

	if (!helper)
		return sx_parse_function(p, name, list) ?:
							  sx_build(&p->b,
								   (struct sx_expr){ SX_OP_CALL, .bits = 64,
										     .is_unknown = true, .text = name },
								   list->count, list->args);
	if (list->count < helper->least_arguments)
		return sx_build_fail(&p->b, "a helper lacks an argument");
	return helper->build((struct call){ p, &p->b, list->args, list->count, helper->detail });
}
