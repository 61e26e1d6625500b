/* TSDL's integers, floats, strings and enumerations. */
#include "read/ctf/tsdl.h"

struct scalar {
	uint64_t size, align, exponent, mantissa;
	int is_signed, order, show, is_character;
	const char *map;
};

static const struct tsdl_choice bases[] = {
	{ " decimal dec d i u 10 ", SX_SHOW_DECIMAL },
	{ " hexadecimal hex x p 16 ", SX_SHOW_HEX },
	{ " octal oct o 8 ", SX_SHOW_OCTAL },
	{ " binary bin b 2 ", SX_SHOW_BINARY },
	{},
};

static const struct tsdl_choice encodings[] = { { " none ", false },
						{ " utf8 utf-8 ascii ", true },
						{} };

enum { GAVE_ALIGN = 1 << 0, GAVE_SIZE = 1 << 1, GAVE_DIGITS = 3 << 2 };

static const struct tsdl_attribute attributes[] = {
	{ "align", TSDL_UNSIGNED, offsetof(struct scalar, align) },
	{ "size", TSDL_UNSIGNED, offsetof(struct scalar, size) },
	{ "exp_dig", TSDL_UNSIGNED, offsetof(struct scalar, exponent) },
	{ "mant_dig", TSDL_UNSIGNED, offsetof(struct scalar, mantissa) },
	{ "signed", TSDL_CHOICE, offsetof(struct scalar, is_signed), sx_tsdl_booleans },
	{ "byte_order", TSDL_CHOICE, offsetof(struct scalar, order), sx_tsdl_orders },
	{ "base", TSDL_CHOICE, offsetof(struct scalar, show), bases },
	{ "encoding", TSDL_CHOICE, offsetof(struct scalar, is_character), encodings },
	{ "map", TSDL_NAME, offsetof(struct scalar, map) },
	{},
};

/* The NAME of "clock.NAME.value". */
static struct sx_error *map_clock(struct tsdl *p, const char *map, struct ctf_type *type)
{
	const char *end = strrchr(map, '.');

	if (!sx_starts_with(map, "clock.") || end <= map + strlen("clock."))
		return NULL;
	map += strlen("clock.");
	type->clock = SX_NEED(
		sx_ctf_intern(p->meta, (struct sx_span){ (const uint8_t *)map, end - map }));
	return NULL;
}

static struct sx_error *read_number(struct tsdl *p, bool is_float, struct ctf_type **out)
{
	size_t where = p->token.where;
	struct scalar s = {};
	uint32_t given, needed = is_float ? GAVE_DIGITS : GAVE_SIZE;

	SX_TRY(sx_tsdl_block(p, attributes, &s, &given));
	if ((given & needed) != needed)
		return sx_ctf_invalid(p->meta, where, "%s",
				      is_float ? "a float needs exp_dig and mant_dig" :
						 "an integer needs a size");

	struct ctf_type type = { sx_type_int(0, s.is_signed, s.show),
				 is_float ? CTF_FLOAT : CTF_INT, s.order,
				 .exponent_bits = SX_MIN(s.exponent, UINT16_MAX),
				 .bits = is_float ? s.exponent + s.mantissa : s.size };

	type.align = given & GAVE_ALIGN ? SX_MIN(s.align, UINT32_MAX) : (type.bits % 8 ? 1 : 8);
	type.is_character = s.is_character && type.bits == 8 && type.align == 8;
	if (s.map && !is_float)
		SX_TRY(map_clock(p, s.map, &type));
	SX_TRY(sx_ctf_shape_number(p->meta, where, &type));
	return sx_ctf_add_type(p->meta, where, &type, out);
}

struct sx_error *sx_tsdl_scalar(struct tsdl *p, struct ctf_type **out)
{
	struct tsdl_token keyword = p->token;
	uint32_t given;

	sx_tsdl_next(p);
	if (keyword.id != TSDL_STRING)
		return read_number(p, keyword.id == TSDL_FLOATING_POINT, out);
	if (p->token.kind == '{')
		SX_TRY(sx_tsdl_block(p, attributes, &(struct scalar){}, &given));
	return sx_ctf_add_type(
		p->meta, keyword.where,
		&(struct ctf_type){ { SX_STRING }, CTF_STRING, .unit = 1, .align = 8 }, out);
}

static struct sx_error *read_bound(struct tsdl *p, int64_t *out)
{
	struct tsdl_value value = {};

	SX_TRY(sx_tsdl_value(p, &value));
	if (value.kind != TOKEN_NUMBER)
		return sx_ctf_invalid(p->meta, value.where,
				      "an enumerator's value must be a number");
	*out = value.number;
	return NULL;
}

/* *@label comes in as the one before, whose value this one follows unless it has its own. */
static struct sx_error *read_enumerator(struct tsdl *p, bool is_signed, struct sx_label *label)
{
	size_t where = p->token.where;

	if (p->token.kind != TOKEN_WORD && p->token.kind != TOKEN_TEXT)
		return sx_tsdl_unexpected(p, "an enumerator");
	label->name = sx_pool_text(&p->meta->names, p->token.id);
	label->low = sx_wrap_add(label->high, 1);
	sx_tsdl_next(p);
	if (sx_tsdl_accept(p, '='))
		SX_TRY(read_bound(p, &label->low));
	label->high = label->low;
	if (sx_tsdl_accept(p, TOKEN_DOTS))
		SX_TRY(read_bound(p, &label->high));
	if (is_signed ? label->low > label->high : (uint64_t)label->low > (uint64_t)label->high)
		return sx_ctf_invalid(p->meta, where, "the range of '%s' ends before it starts",
				      label->name);
	return NULL;
}

struct sx_error *sx_tsdl_enumerators(struct tsdl *p, const struct ctf_type *base,
				     struct ctf_type **out)
{
	SX_AUTO(sx_vec_fini) SX_VEC(struct sx_label) labels = {};
	struct sx_meaning *meaning = SX_NEED(sx_arena_new(&p->meta->arena, struct sx_meaning, 1));
	struct sx_label label = { .high = -1 };
	struct ctf_type type = *base;
	size_t where = p->token.where;

	if (base->kind != CTF_INT)
		return sx_ctf_invalid(p->meta, where, "an enumeration must be of an integer type");
	SX_TRY(sx_tsdl_expect(p, '{'));
	do {
		SX_TRY(read_enumerator(p, base->model.is_signed, &label));
		SX_NEED(sx_vec_push(&labels, label));
	} while (sx_tsdl_accept(p, ',') && p->token.kind != '}');
	SX_TRY(sx_tsdl_expect(p, '}'));
	meaning->enums =
		SX_NEED(sx_arena_copy(&p->meta->arena, labels.items, labels.count * sizeof(label)));
	meaning->enum_count = labels.count;
	meaning->is_unsigned = !base->model.is_signed;
	type.model.meaning = meaning;
	return sx_ctf_add_type(p->meta, where, &type, out);
}
