/* What a print fmt says about a field's values: its tables, and the label of any value. */
#include "tracepoint/program.h"
#include "tracepoint/scan.h"

enum { MAX_REMEMBERED = 4096 };

/* A label is made of the names that the print fmt prints for the field. */
struct label_program {
	struct sx_meaning meaning;
	const struct sx_format *format;
	atomic_uint *remembered;
	size_t piece_count;
	struct sx_step
		pieces[]; /* a literal means that the piece stands apart from the one before */
};

/* While the tables are gathered. */
struct survey {
	struct label_program *program;
	const struct sx_member_layout *member;
	SX_VEC(struct sx_label) enums, flags;
	size_t table_count;
	bool failed;
};

static void compose(const struct label_program *program, int64_t value, struct sx_buf *out)
{
	size_t start = out->size;
	bool is_named = false;

	for (const struct sx_step *piece = program->pieces;
	     piece < program->pieces + program->piece_count; piece++) {
		struct sx_eval ev = { program->format, .value = value };
		size_t before = out->size;

		if (piece->literal.size && before > start)
			sx_buf_char(out, '|');
		sx_step_convert(piece, &ev, out);
		is_named |= ev.is_named;
		if (!ev.is_named && piece->literal.size)
			out->size = before;
	}
	if (!is_named || out->size == start) {
		out->size = start;
		return;
	}

	struct sx_span label =
		sx_span_trim((struct sx_span){ (uint8_t *)out->data + start, out->size - start });

	memmove(out->data + start, label.data, label.size);
	out->size = start + label.size;
}

static bool append(const struct sx_meaning *meaning, int64_t value, struct sx_buf *out)
{
	const struct label_program *program = (const struct label_program *)meaning;
	struct sx_memo *memo = &program->format->set->memo;
	const struct sx_memo_entry *known = sx_memo_find(memo, meaning, value);
	size_t start = out->size;

	if (known) {
		sx_buf_put(out, known->text, known->size);
		return known->size;
	}
	compose(program, value, out);
	if (out->data && !out->failed && *program->remembered < MAX_REMEMBERED) {
		++*program->remembered;
		sx_memo_add(memo, meaning, value,
			    (struct sx_span){ (uint8_t *)out->data + start, out->size - start });
	}
	return out->size > start;
}

static int64_t as_field(const struct survey *s, uint64_t value)
{
	return sx_extend(value, s->member->field.type.bits, s->member->field.type.is_signed);
}

static bool gives(const struct survey *s, const struct sx_expr *e, uint64_t field, int64_t wanted)
{
	return sx_eval_number(e, &(struct sx_eval){ s->program->format,
						    .value = as_field(s, field) }) == wanted;
}

/* A table can be for a shifted or negated field, so find the field's value that gives an entry. */
static bool invert(const struct survey *s, const struct sx_expr *key, struct sx_label *label)
{
	unsigned bits = s->member->field.type.bits, shift = 0;
	uint64_t wanted = label->low;

	while (shift < bits && !gives(s, key, 1ULL << shift, 1))
		shift++;
	if (shift < bits && gives(s, key, wanted << shift, wanted))
		label->low = as_field(s, wanted << shift);
	else if (gives(s, key, wanted, wanted))
		label->low = as_field(s, wanted);
	else if (gives(s, key, -wanted, wanted))
		label->low = as_field(s, -wanted);
	else
		return false;
	label->high = label->low;
	return true;
}

static void add(struct survey *s, struct sx_label label, bool is_flag)
{
	s->failed |= !sx_vec_push(is_flag ? &s->flags : &s->enums, label);
}

static void add_table(struct survey *s, const struct sx_expr *e)
{
	bool is_flags = e->op == SX_OP_FLAGS;
	const struct sx_label *labels = is_flags ? e->table->flags : e->table->enums;

	for (size_t i = 0; i < e->table->enum_count + e->table->flag_count; i++) {
		struct sx_label label = labels[i];

		if (label.is_unknown || invert(s, e->args[0], &label))
			add(s, label, is_flags);
	}
	if (is_flags)
		s->program->meaning.delimiter = e->table->delimiter;
	s->table_count++;
}

static void add_tables(struct survey *s, const struct sx_expr *e)
{
	if ((e->op == SX_OP_SYMBOLIC || e->op == SX_OP_FLAGS) && !e->is_unknown)
		add_table(s, e);
	for (size_t i = 1; e->op == SX_OP_CHOICE && i < e->count; i++)
		add_tables(s, e->args[i]);
}

/* List @value under its whole label, unless a table has it. */
static void add_value(struct sx_builder *b, struct survey *s, int64_t value)
{
	SX_AUTO(sx_buf_fini) struct sx_buf name = {};
	char *copy;

	value = as_field(s, value);
	sx_vec_each(label, &s->enums)
		if (sx_label_covers(label, value))
			return;
	compose(s->program, value, &name);
	if (name.size && (copy = sx_build_zero(b, name.size + 1, 1)))
		add(s, (struct sx_label){ memcpy(copy, name.data, name.size), value, value },
		    false);
}

/* A choice names values too: `ret ? "handled" : "unhandled"`, or a bit: `flags & 4 ? "X" : ""`. */
static void add_choices(struct sx_builder *b, struct survey *s, const struct sx_expr *e)
{
	if (e->op != SX_OP_CHOICE)
		return;

	const struct sx_expr *test = sx_expr_uncast(e->args[0]), *yes = e->args[1];
	bool has_constant = test->count == 2 && test->args[1]->op == SX_OP_CONSTANT &&
			    sx_expr_uncast(test->args[0])->op == SX_OP_FIELD;
	int64_t constant = has_constant ? test->args[1]->value : 0;
	bool is_bit = test->op == SX_OP_AND && __builtin_popcountll(constant) == 1;

	if (test->op == SX_OP_EQUAL && test->is_unknown && yes->op == SX_OP_LITERAL) {
		add(s, (struct sx_label){ (const char *)yes->text.data, .is_unknown = true },
		    false);
	} else if (is_bit && !s->table_count) {
		struct sx_span name =
			yes->op == SX_OP_LITERAL ? sx_span_trim(yes->text) : sx_span_of("");
		char *copy = sx_build_zero(b, name.size + 2, 1);

		if (copy && yes->op == SX_OP_CONSTANT)
			*copy = yes->value;
		if (copy && *(char *)memcpy(copy, name.data, name.size))
			add(s, (struct sx_label){ copy, constant, constant }, true);
	} else if (is_bit || (has_constant && test->op >= SX_OP_EQUAL)) {
		add_value(b, s, constant);
	} else if (test->op == SX_OP_FIELD || (test->op == SX_OP_AND && has_constant)) {
		add_value(b, s, 0);
		if (test->op == SX_OP_FIELD && yes->op == SX_OP_LITERAL)
			add_value(b, s, 1);
	}
	add_choices(b, s, e->args[1]);
	add_choices(b, s, e->args[2]);
}

/* Not so for a plural's "s", which hangs on `count > 1`. */
static bool is_label(const struct sx_expr *e)
{
	if (e->op == SX_OP_CHOICE && e->args[0]->op >= SX_OP_LESS &&
	    e->args[0]->op <= SX_OP_AT_LEAST)
		return e->args[1]->sort == SX_SORT_TEXT || e->args[2]->sort == SX_SORT_TEXT;
	return e->op != SX_OP_CALL && e->op != SX_OP_UNKNOWN;
}

/* Count the tables for @member in @e, and keep the last. */
static size_t find_tables(const struct sx_expr *e, const struct sx_member_layout *member,
			  const struct sx_expr **out)
{
	if (e->op == SX_OP_CHOICE)
		return find_tables(e->args[1], member, out) + find_tables(e->args[2], member, out);
	if ((e->op != SX_OP_SYMBOLIC && e->op != SX_OP_FLAGS) || sx_expr_sole_field(e) != member)
		return 0;
	*out = e;
	return 1;
}

/* Store the pieces if @pieces is set, and count them. */
static size_t find_pieces(const struct sx_template *template, const struct sx_member_layout *member,
			  struct sx_step *pieces)
{
	const struct sx_step *previous = NULL;
	const struct sx_expr *table = NULL;
	size_t count = 0, table_count = 0;

	for (const struct sx_step *step = template->steps; step->kind != SX_STEP_END; step++) {
		table_count += find_tables(step->value, member, &table);
		if (sx_expr_sole_field(step->value) != member || !sx_step_is_name(step) ||
		    !is_label(step->value))
			continue;
		if (pieces) {
			pieces[count] =
				(struct sx_step){ .value = step->value, .spec = step->spec };
			pieces[count].spec.width = SX_SPEC_NONE;
			pieces[count].literal.size =
				previous && (previous + 1 < step || step->literal.size);
		}
		previous = step;
		count++;
	}
	/* Another field may decide whether a table is used. If it picks among several, none holds.
	 */
	if (count || table_count != 1)
		return count;
	if (pieces)
		*pieces = (struct sx_step){ .value = table,
					    .spec = { 's', .width = SX_SPEC_NONE,
						      .precision = SX_SPEC_NONE } };
	return 1;
}

static const struct sx_label *keep(struct sx_builder *b, const struct sx_label *labels,
				   size_t count)
{
	struct sx_label *copy = count ? sx_build_zero(b, count, sizeof(*copy)) : NULL;

	return copy ? memcpy(copy, labels, count * sizeof(*copy)) : NULL;
}

const struct sx_meaning *sx_build_meaning(struct sx_builder *b, const struct sx_template *template,
					  const struct sx_member_layout *member)
{
	size_t count = find_pieces(template, member, NULL);
	struct label_program *program =
		count ? sx_build_zero(b, 1, sizeof(*program) + count * sizeof(struct sx_step)) :
			NULL;
	struct survey s = { program, member };

	if (!program)
		return NULL;
	program->format = b->format;
	program->remembered = sx_build_zero(b, 1, sizeof(*program->remembered));
	program->piece_count = find_pieces(template, member, program->pieces);
	for (size_t i = 0; i < count; i++)
		add_tables(&s, program->pieces[i].value);
	for (size_t i = 0; i < count; i++)
		add_choices(b, &s, program->pieces[i].value);

	const struct sx_expr *first = program->pieces[0].value;
	bool is_plain = count == 1 && first->op == SX_OP_SYMBOLIC &&
			sx_expr_uncast(first->args[0])->op == SX_OP_FIELD;

	program->meaning = (struct sx_meaning){ keep(b, s.enums.items, s.enums.count),
						keep(b, s.flags.items, s.flags.count),
						s.enums.count,
						s.flags.count,
						program->meaning.delimiter,
						!member->field.type.is_signed,
						is_plain ? NULL : append };
	sx_vec_fini(&s.enums);
	sx_vec_fini(&s.flags);
	return s.failed || b->problem ? NULL : &program->meaning;
}
