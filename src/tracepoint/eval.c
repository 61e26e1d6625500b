/* The value of an expression for one event. No operation can trap or leave the record. */
#include "base/number.h"
#include "tracepoint/scan.h"
#include "tracepoint/template.h"

SX_INLINE int64_t operand(const struct sx_expr *e, const struct sx_eval *ev)
{
	if (e->op == SX_OP_CONSTANT)
		return e->value;
	if (e->op == SX_OP_FIELD)
		return ev->event ? sx_field_int(ev->event, &e->member->field) : ev->value;
	return sx_eval_number(e, ev);
}

static uint64_t divide(const struct sx_expr *e, uint64_t x, uint64_t y)
{
	uint64_t quotient;

	if (!y)
		return 0;
	if (e->is_signed)
		quotient = y == UINT64_MAX ? -x : (uint64_t)((int64_t)x / (int64_t)y);
	else
		quotient = x / y;
	return e->op == SX_OP_DIVIDE ? quotient : x - quotient * y;
}

/* A comparison's @value says whether its operands are signed. */
static int order(const struct sx_expr *e, uint64_t x, uint64_t y)
{
	return e->value ? SX_CMP((int64_t)x, (int64_t)y) : SX_CMP(x, y);
}

SX_INLINE uint64_t binary(const struct sx_expr *e, uint64_t x, uint64_t y)
{
	switch (e->op) {
	case SX_OP_MULTIPLY:
		return x * y;
	case SX_OP_ADD:
		return x + y;
	case SX_OP_SUBTRACT:
		return x - y;
	case SX_OP_AND:
		return x & y;
	case SX_OP_XOR:
		return x ^ y;
	case SX_OP_OR:
		return x | y;
	case SX_OP_SHIFT_LEFT:
		return y < 64 ? x << y : 0;
	case SX_OP_SHIFT_RIGHT:
		return y > 63 ? 0 : (e->is_signed ? (uint64_t)((int64_t)x >> y) : x >> y);
	case SX_OP_LESS:
		return order(e, x, y) < 0;
	case SX_OP_GREATER:
		return order(e, x, y) > 0;
	case SX_OP_AT_MOST:
		return order(e, x, y) <= 0;
	case SX_OP_AT_LEAST:
		return order(e, x, y) >= 0;
	case SX_OP_EQUAL:
		return x == y;
	case SX_OP_UNEQUAL:
		return x != y;
	case SX_OP_BOTH:
		return x && y;
	case SX_OP_EITHER:
		return x || y;
	default:
		return divide(e, x, y);
	}
}

static uint64_t load(const struct sx_expr *e, const struct sx_eval *ev)
{
	struct sx_span bytes = sx_eval_bytes(e->args[0], ev);

	return bytes.size < e->bits / 8 ? 0 :
					  sx_load(bytes.data, e->bits / 8, ev->format->set->swap);
}

SX_INLINE uint64_t compute(const struct sx_expr *e, const struct sx_eval *ev)
{
	if (e->op >= SX_OP_MULTIPLY && e->op <= SX_OP_EITHER)
		return binary(e, operand(e->args[0], ev), operand(e->args[1], ev));
	switch (e->op) {
	case SX_OP_CONSTANT:
	case SX_OP_FIELD:
		return operand(e, ev);
	case SX_OP_CAST:
		return operand(e->args[0], ev);
	case SX_OP_SWAP:
		return __builtin_bswap64(operand(e->args[0], ev)) >> (64 - e->bits);
	case SX_OP_LOG2:
		return 63 - __builtin_clzll(operand(e->args[0], ev) | 1);
	case SX_OP_LENGTH:
		return sx_eval_bytes(e->args[0], ev).size;
	case SX_OP_LOAD:
		return load(e, ev);
	case SX_OP_CHOICE:
		return operand(e->args[operand(e->args[0], ev) ? 1 : 2], ev);
	default:
		return 0;
	}
}

int64_t sx_eval_number(const struct sx_expr *e, const struct sx_eval *ev)
{
	return e->sort == SX_SORT_NUMBER ? sx_extend(compute(e, ev), e->bits, e->is_signed) : 0;
}

const struct sx_expr *sx_eval_branch(const struct sx_expr *e, const struct sx_eval *ev)
{
	while (e->op == SX_OP_CHOICE && !e->args[0]->is_unknown)
		e = e->args[operand(e->args[0], ev) ? 1 : 2];
	return e;
}

struct sx_span sx_eval_bytes(const struct sx_expr *e, const struct sx_eval *ev)
{
	e = sx_eval_branch(e, ev);
	if (e->sort != SX_SORT_BYTES)
		return sx_span_of("");
	switch (e->op) {
	case SX_OP_LITERAL:
		return e->text;
	case SX_OP_FIELD:
		if (e->member->field.type.kind == SX_INT)
			return (struct sx_span){ ev->event->data + e->member->offset,
						 e->member->size };
		return sx_field_span(ev->event, &e->member->field);
	case SX_OP_CAST:
		return sx_eval_bytes(e->args[0], ev);
	case SX_OP_ADVANCE:
		return sx_span_from(sx_eval_bytes(e->args[0], ev), sx_eval_number(e->args[1], ev));
	default:
		return sx_span_of("");
	}
}

static void put_symbolic(const struct sx_expr *e, struct sx_eval *ev, struct sx_buf *out)
{
	int64_t value = sx_eval_number(e->args[0], ev);
	const char *name = sx_meaning_name(e->table, value);

	if (name && *name) {
		sx_buf_text(out, name);
		ev->is_named = true;
	} else {
		sx_put_address(out, value);
	}
}

/* Unlike sx_meaning_append(), the kernel prints a flag whose mask is 0, and a bare rest. */
static void put_flags(const struct sx_expr *e, struct sx_eval *ev, struct sx_buf *out)
{
	uint64_t left = sx_eval_number(e->args[0], ev);
	const char *delimiter = "";

	for (size_t i = 0; i < e->table->flag_count && left; i++) {
		const struct sx_label *flag = &e->table->flags[i];

		if (flag->is_unknown || (left & flag->low) != (uint64_t)flag->low)
			continue;
		left &= ~flag->low;
		sx_buf_text(out, delimiter);
		sx_buf_text(out, flag->name);
		delimiter = e->table->delimiter;
		ev->is_named = true;
	}
	if (left) {
		sx_buf_text(out, delimiter);
		sx_put_address(out, left);
	}
}

static struct sx_span first_bytes(struct sx_span bytes, int64_t count)
{
	bytes.size = SX_MIN(bytes.size, (uint64_t)SX_MAX(count, 0));
	return bytes;
}

static void put_array(const struct sx_expr *e, const struct sx_eval *ev, struct sx_buf *out)
{
	struct sx_span bytes = sx_eval_bytes(e->args[0], ev);
	uint64_t count = sx_eval_number(e->args[1], ev), size = sx_eval_number(e->args[2], ev);

	size = size == 2 || size == 4 || size == 8 ? size : 1;
	sx_buf_char(out, '{');
	for (size_t i = 0; i < SX_MIN(count, bytes.size / size); i++) {
		sx_buf_text(out, i ? "," : "");
		sx_put_address(out, sx_load(bytes.data + i * size, size, ev->format->set->swap));
	}
	sx_buf_char(out, '}');
}

/* A function of the kernel cannot be run, so show what it was given. */
static void put_call(const struct sx_expr *e, struct sx_eval *ev, struct sx_buf *out)
{
	const char *separator = "";

	sx_buf_span(out, e->text);
	sx_buf_char(out, '(');
	for (size_t i = 0; i < e->count; i++) {
		const struct sx_expr *arg = sx_eval_branch(e->args[i], ev);

		/* Such as the buffer that the function prints to. */
		if (arg->op == SX_OP_UNKNOWN)
			continue;
		sx_buf_text(out, separator);
		separator = ", ";
		if (arg->is_unknown || arg->sort == SX_SORT_TEXT || arg->item.is_char)
			sx_eval_text(arg, ev, out);
		else if (arg->sort == SX_SORT_BYTES)
			sx_put_bytes(out, sx_eval_bytes(arg, ev), "");
		else if (arg->is_signed)
			sx_buf_i64(out, sx_eval_number(arg, ev));
		else
			sx_buf_u64(out, sx_eval_number(arg, ev));
	}
	sx_buf_char(out, ')');
	ev->is_named = false;
}

static void put_string(const struct sx_expr *e, struct sx_eval *ev, struct sx_buf *out)
{
	if (e->sort == SX_SORT_NUMBER) {
		ev->is_named |= sx_put_kernel_string(ev->format->set, sx_eval_number(e, ev), out);
		return;
	}

	struct sx_span text = sx_eval_bytes(e, ev);

	text.size = strnlen((const char *)text.data, text.size);
	sx_buf_span(out, text);
	ev->is_named |= text.size > 0;
}

void sx_eval_text(const struct sx_expr *e, struct sx_eval *ev, struct sx_buf *out)
{
	e = sx_eval_branch(e, ev);
	if (e->op == SX_OP_CALL)
		return put_call(e, ev, out);
	if (e->op == SX_OP_PRINTF)
		return sx_template_render(e->template, ev, out);
	/* As in a table, a value that is compared with an unknown name shows as a number. */
	if (e->op == SX_OP_CHOICE && sx_expr_sole_field(e))
		return sx_put_address(out, ev->event ? sx_field_int(ev->event, &e->member->field) :
						       ev->value);
	if (e->is_unknown)
		return sx_buf_char(out, '?');
	switch (e->op) {
	case SX_OP_SYMBOLIC:
		return put_symbolic(e, ev, out);
	case SX_OP_FLAGS:
		return put_flags(e, ev, out);
	case SX_OP_HEX:
		return sx_put_bytes(
			out,
			first_bytes(sx_eval_bytes(e->args[0], ev), sx_eval_number(e->args[1], ev)),
			(const char *)e->text.data);
	case SX_OP_ARRAY:
		return put_array(e, ev, out);
	case SX_OP_DUMP:
		return sx_put_dump(
			ev->format,
			first_bytes(sx_eval_bytes(e->args[4], ev), sx_eval_number(e->args[5], ev)),
			(struct sx_dump){
				sx_eval_bytes(e->args[0], ev), sx_eval_number(e->args[1], ev),
				sx_eval_number(e->args[2], ev), sx_eval_number(e->args[3], ev),
				sx_eval_number(e->args[6], ev) },
			out);
	case SX_OP_BITMASK: {
		struct sx_span bytes = sx_eval_bytes(e->args[0], ev);

		return sx_put_bitmap(ev->format, bytes, 8 * bytes.size, out);
	}
	default:
		return put_string(e, ev, out);
	}
}
