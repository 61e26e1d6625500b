#include "write/ctf/plan.h"

const struct sx_field sx_ctf_id_fields[] = {
	{ "tid", { SX_INT, .bits = 32, .is_signed = true } },
	{ "pid", { SX_INT, .bits = 32, .is_signed = true } },
};

enum { MAX_COPY = 256 }; /* beyond which memcpy() is quicker than words */

struct compiler {
	struct sx_arena *arena;
	uint32_t sure_size; /* of every event's payload */
	SX_VEC(struct ctf_run) runs;
	SX_VEC(struct ctf_word) words;
	SX_VEC(struct ctf_number) numbers;
	uint32_t size; /* of the open run */
	struct {
		uint32_t from, to, size;
	} copy; /* neighbouring fields that are copied as one */
};

static void compiler_fini(struct compiler *c)
{
	sx_vec_fini(&c->runs);
	sx_vec_fini(&c->words);
	sx_vec_fini(&c->numbers);
}

/* Whether a field's bytes lie at a fixed place in the payload. */
static bool is_in_place(const struct sx_field *field)
{
	return field->access.base == SX_BASE_DATA &&
	       (field->access.load < SX_LOAD_GET || field->access.load == SX_LOAD_FIXED);
}

/* The bytes that a field takes, if they are the same in every event; else 0. */
static uint32_t fixed_size(const struct sx_type *type)
{
	if (sx_type_is_number(type))
		return sx_type_bytes(type);
	if (type->is_dynamic || type->length > MAX_COPY)
		return 0;
	if (type->kind == SX_STRING || type->kind == SX_BLOB)
		return type->length;
	return type->kind == SX_ARRAY && ctf_is_verbatim(type->element) ?
		       type->length * sx_type_bytes(type->element) :
		       0;
}

/* No word may reach past the payload, so the last ones start earlier and are shifted. */
static struct sx_error *end_copy(struct compiler *c)
{
	for (uint32_t done = 0; done < c->copy.size; done += 8) {
		uint32_t wanted = c->copy.from + done, from = SX_MIN(wanted, c->sure_size - 8);

		SX_NEED(sx_vec_push(&c->words, (struct ctf_word){ from, c->copy.to + done,
								  8 * (wanted - from) }));
	}
	c->copy.size = 0;
	return NULL;
}

static struct sx_error *end_run(struct compiler *c, const struct ctf_shape *after)
{
	SX_TRY(end_copy(c));

	struct ctf_run run = { c->size, c->words.count, c->numbers.count, .after = after };

	run.words = SX_NEED(
		sx_arena_copy(c->arena, c->words.items, run.word_count * sizeof(*run.words)));
	run.numbers = SX_NEED(
		sx_arena_copy(c->arena, c->numbers.items, run.number_count * sizeof(*run.numbers)));
	SX_NEED(sx_vec_push(&c->runs, run));
	c->size = c->words.count = c->numbers.count = 0;
	return NULL;
}

static struct sx_error *add_field(struct compiler *c, const struct ctf_shape *shape)
{
	const struct sx_field *field = shape->field;
	const struct sx_access *a = &field->access;
	uint32_t size = fixed_size(&field->type);

	if (size && c->sure_size >= 8 && is_in_place(field) && a->load != SX_LOAD_BITS &&
	    a->size == size) {
		if (c->copy.from + c->copy.size != a->offset ||
		    c->copy.to + c->copy.size != c->size)
			SX_TRY(end_copy(c));
		if (!c->copy.size) {
			c->copy.from = a->offset;
			c->copy.to = c->size;
		}
		c->copy.size += size;
	} else if (size && (sx_type_is_number(&field->type) || field->type.kind == SX_STRING)) {
		SX_NEED(sx_vec_push(&c->numbers, (struct ctf_number){ field, c->size, size }));
	} else {
		return end_run(c, shape);
	}
	c->size += size;
	return NULL;
}

struct sx_error *sx_ctf_plan_compile(struct sx_arena *arena, const struct sx_class *cls,
				     struct ctf_plan *plan)
{
	SX_AUTO(compiler_fini) struct compiler c = { arena };

	for (const struct sx_class *owner = cls; owner;
	     owner = owner == cls->native ? NULL : cls->native)
		sx_class_each(f, owner)
			if (is_in_place(f))
				c.sure_size =
					SX_MAX(c.sure_size, f->access.offset + f->access.size);
	for (const struct ctf_shape *scope = plan->scopes; scope < plan->scopes + CTF_SCOPES;
	     scope++) {
		for (const struct ctf_shape *s = scope->children;
		     s < scope->children + scope->count; s++) {
			if (s->field == sx_ctf_id_fields || s->field == sx_ctf_id_fields + 1)
				plan->id_bytes += 4;
			else
				SX_TRY(add_field(&c, s));
		}
	}
	if (c.size || !c.runs.count)
		SX_TRY(end_run(&c, NULL));
	plan->run_count = c.runs.count;
	plan->runs =
		SX_NEED(sx_arena_copy(arena, c.runs.items, c.runs.count * sizeof(*plan->runs)));
	return NULL;
}
