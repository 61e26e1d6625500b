/* Building expressions, with C's rules for their types. */
#include "tracepoint/expr.h"

/* A variable's tree is shared by its uses, so the cost can be far above the count of nodes. */
enum { MAX_NODES = 200000, MAX_COST = 20000, MAX_DEPTH = 400 };

void sx_builder_init(struct sx_builder *b, struct sx_format *format, const struct sx_class *cls)
{
	static const struct sx_expr unknown = { SX_OP_UNKNOWN, .bits = 64, .is_unknown = true };

	*b = (struct sx_builder){ format, cls, &unknown };
}

const struct sx_expr *sx_build_fail(struct sx_builder *b, const char *problem)
{
	b->problem = b->problem ? b->problem : problem;
	return b->unknown;
}

void *sx_build_zero(struct sx_builder *b, size_t count, size_t size)
{
	void *memory = b->problem ? NULL : sx_arena_zero(&b->format->set->arena, count, size);

	if (!memory)
		sx_build_fail(b, "out of memory");
	return memory;
}

static void inherit(struct sx_expr *e, const struct sx_expr *arg)
{
	e->is_unknown |= arg->is_unknown;
	e->reads_more |= arg->reads_more || (e->member && arg->member && e->member != arg->member);
	e->member = e->member ? e->member : arg->member;
	e->cost = SX_MIN(e->cost + arg->cost, MAX_COST + 1U);
	e->depth = SX_MAX(e->depth, arg->depth + 1);
}

const struct sx_expr *sx_build(struct sx_builder *b, struct sx_expr model, size_t count,
			       const struct sx_expr *const *args)
{
	struct sx_expr *e = sx_build_zero(b, 1, sizeof(*e) + count * sizeof(*args));

	if (!e)
		return b->unknown;
	*e = model;
	e->args = (const struct sx_expr **)(e + 1);
	e->count = count;
	e->cost = 1;
	for (size_t i = 0; i < count; i++)
		inherit(e, e->args[i] = args[i]);
	if (++b->node_count > MAX_NODES || e->cost > MAX_COST || e->depth > MAX_DEPTH)
		return sx_build_fail(b, "it is too large");
	if (e->op >= SX_OP_CAST && e->sort == SX_SORT_NUMBER && !e->member && !e->is_unknown) {
		e->value = sx_eval_number(e, &(struct sx_eval){ b->format });
		e->op = SX_OP_CONSTANT;
		e->count = e->depth = 0;
		e->cost = 1;
	}
	return e;
}

const struct sx_expr *sx_build_constant(struct sx_builder *b, int64_t value, unsigned bits,
					bool is_signed)
{
	struct sx_expr model = { SX_OP_CONSTANT, .bits = bits, .is_signed = is_signed,
				 .value = sx_extend(value, bits, is_signed) };

	return sx_build(b, model, 0, NULL);
}

const struct sx_expr *sx_build_literal(struct sx_builder *b, struct sx_span text)
{
	struct sx_expr model = { SX_OP_LITERAL, SX_SORT_BYTES, 64, .item = { 1 }, .text = text };

	return sx_build(b, model, 0, NULL);
}

const struct sx_expr *sx_build_unknown(struct sx_builder *b, struct sx_span name)
{
	struct sx_expr model = *b->unknown;

	model.text = name;
	return sx_build(b, model, 0, NULL);
}

const struct sx_expr *sx_build_field(struct sx_builder *b, const struct sx_member_layout *member,
				     bool as_bytes)
{
	const struct sx_type *type = &member->field.type;
	struct sx_expr model = { SX_OP_FIELD,		SX_SORT_BYTES,	    64,
				 .item = member->ctype, .reads_more = true, .member = member };

	if (type->kind == SX_INT && as_bytes)
		model.item = (struct sx_scalar){ member->size, type->is_signed };
	else if (type->kind == SX_INT)
		model = (struct sx_expr){ SX_OP_FIELD,	   SX_SORT_NUMBER,	type->bits,
					  type->is_signed, member->ctype.stars, member->ctype,
					  .member = member };
	return sx_build(b, model, 0, NULL);
}

static const struct sx_expr *convert(struct sx_builder *b, unsigned bits, bool is_signed,
				     const struct sx_expr *e)
{
	if (e->sort != SX_SORT_NUMBER)
		return b->unknown;
	if (e->bits == bits && e->is_signed == is_signed && !e->is_pointer)
		return e;
	return sx_build(b, (struct sx_expr){ SX_OP_CAST, .bits = bits, .is_signed = is_signed },
			SX_ARGS(e));
}

const struct sx_expr *sx_build_cast(struct sx_builder *b, struct sx_scalar type,
				    const struct sx_expr *e)
{
	if (e->sort == SX_SORT_TEXT || e->op == SX_OP_LIST || e->op == SX_OP_CALL)
		return e;
	if (type.stars) {
		unsigned bytes = b->format->long_bytes;
		struct sx_expr model = { SX_OP_CAST, e->sort, 8 * bytes, false, true, type };

		if (type.stars > 1)
			model.item = (struct sx_scalar){ bytes };
		return sx_build(b, model, SX_ARGS(e));
	}
	if (type.is_bool)
		return sx_build_binary(b, SX_OP_UNEQUAL, e, sx_build_int(b, 0));
	/* A typedef that is not known is taken to be wide enough. */
	return type.bytes ? convert(b, 8 * type.bytes, type.is_signed, e) : e;
}

/* C's usual arithmetic conversions. */
static struct sx_expr common_type(enum sx_op op, const struct sx_expr *x, const struct sx_expr *y)
{
	unsigned bits = x->bits > 32 || y->bits > 32 ? 64 : 32;

	return (struct sx_expr){ op, .bits = bits,
				 .is_signed = (x->bits < bits || x->is_signed) &&
					      (y->bits < bits || y->is_signed) };
}

/* Convert only where that can change the value, to keep the tree short. */
static const struct sx_expr *widen(struct sx_builder *b, const struct sx_expr *type,
				   const struct sx_expr *e)
{
	return e->is_signed && !type->is_signed ? convert(b, type->bits, false, e) : e;
}

/* A pointer into the record is never null. */
static const struct sx_expr *as_truth(struct sx_builder *b, const struct sx_expr *e)
{
	return e->sort == SX_SORT_NUMBER ? e : sx_build_int(b, 1);
}

static const struct sx_expr *move_pointer(struct sx_builder *b, enum sx_op op,
					  const struct sx_expr *pointer,
					  const struct sx_expr *count)
{
	unsigned stride = pointer->item.bytes;
	struct sx_expr model = { op, pointer->sort, pointer->bits, false, true, pointer->item };

	if (!stride || count->is_pointer || (model.sort == SX_SORT_BYTES && op != SX_OP_ADD))
		return b->unknown;
	model.op = model.sort == SX_SORT_BYTES ? SX_OP_ADVANCE : op;
	return sx_build(b, model,
			SX_ARGS(pointer, sx_build_binary(b, SX_OP_MULTIPLY, count,
							 sx_build_constant(b, stride, 64, true))));
}

const struct sx_expr *sx_build_binary(struct sx_builder *b, enum sx_op op, const struct sx_expr *x,
				      const struct sx_expr *y)
{
	bool is_shift = op == SX_OP_SHIFT_LEFT || op == SX_OP_SHIFT_RIGHT;

	if ((op == SX_OP_ADD || op == SX_OP_SUBTRACT) &&
	    (x->is_pointer || x->sort == SX_SORT_BYTES))
		return move_pointer(b, op, x, y);
	if (op >= SX_OP_BOTH || (op >= SX_OP_EQUAL && y->op == SX_OP_CONSTANT && !y->value)) {
		x = as_truth(b, x);
		y = as_truth(b, y);
	}
	if (op >= SX_OP_BOTH && x->op == SX_OP_CONSTANT && !!x->value == (op == SX_OP_EITHER))
		return sx_build_int(b, !!x->value);
	if (x->sort != SX_SORT_NUMBER || y->sort != SX_SORT_NUMBER)
		return b->unknown;

	struct sx_expr model = common_type(op, x, is_shift ? x : y);

	if (!is_shift) {
		x = widen(b, &model, x);
		y = widen(b, &model, y);
	}
	if (op >= SX_OP_LESS)
		model = (struct sx_expr){ op, .bits = 32, .is_signed = true,
					  .value = model.is_signed };
	return sx_build(b, model, SX_ARGS(x, y));
}

const struct sx_expr *sx_build_choice(struct sx_builder *b, const struct sx_expr *condition,
				      const struct sx_expr *yes, const struct sx_expr *no)
{
	struct sx_expr model = common_type(SX_OP_CHOICE, yes, no);

	condition = as_truth(b, condition);
	model.sort = SX_MAX(yes->sort, no->sort);
	model.item = yes->item;
	if (model.sort == SX_SORT_NUMBER) {
		yes = widen(b, &model, yes);
		no = widen(b, &model, no);
	}
	if (condition->op != SX_OP_CONSTANT)
		return sx_build(b, model, SX_ARGS(condition, yes, no));

	const struct sx_expr *taken = condition->value ? yes : no;

	/* The other branch still has a say in the type, if it has one. */
	if (model.sort != SX_SORT_NUMBER || taken->is_pointer || yes->is_unknown || no->is_unknown)
		return taken;
	return convert(b, model.bits, model.is_signed, taken);
}

/* One of the strings of a probe's array, which has a location of its own. */
static const struct sx_expr *index_strings(struct sx_builder *b, const struct sx_expr *array,
					   const struct sx_expr *index)
{
	struct sx_member_layout *item = sx_build_zero(b, 1, sizeof(*item));

	if (!item || index->op != SX_OP_CONSTANT ||
	    (uint64_t)index->value >= array->member->field.type.length)
		return b->unknown;
	*item = *array->member;
	item->field.type = SX_TYPE_STRING;
	item->field.access.load = SX_LOAD_DATA_LOC;
	item->field.access.offset += 4 * index->value;
	return sx_build_field(b, item, true);
}

const struct sx_expr *sx_build_index(struct sx_builder *b, const struct sx_expr *array,
				     const struct sx_expr *index)
{
	const struct sx_expr *result = b->unknown;

	if (array->op == SX_OP_LIST) {
		for (size_t i = array->count; i--;)
			result = sx_build_choice(
				b, sx_build_binary(b, SX_OP_EQUAL, index, sx_build_int(b, i)),
				array->args[i], result);
		return result;
	}
	if (array->op == SX_OP_FIELD && array->member->field.access.load == SX_LOAD_GET_SPAN)
		return index_strings(b, array, index);
	if (array->sort != SX_SORT_BYTES || !array->item.bytes)
		return b->unknown;
	return sx_build(b,
			(struct sx_expr){ SX_OP_LOAD, .bits = 8 * array->item.bytes,
					  .is_signed = array->item.is_signed },
			SX_ARGS(move_pointer(b, SX_OP_ADD, array, index)));
}
