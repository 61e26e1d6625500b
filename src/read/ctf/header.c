#include "read/ctf/header.h"

/* In bits. Two such parts, their padding and a load of eight bytes fit in CTF_HEADER_ROOM. */
enum { MAX_PART = 256, MAX_ALIGN = 64 };

/* The integers of a header, met in order. */
struct tally {
	enum ctf_order order;
	uint64_t at;
	struct ctf_bits id, time;
	const struct ctf_type *id_type;
};

static bool tally_integer(struct tally *t, const struct ctf_type *type)
{
	unsigned skipped = t->at % 8;
	struct ctf_bits bits = { t->at / 8,
				 type->order == CTF_BIG ? 64 - skipped - type->bits : skipped,
				 sx_ctf_mask(type->bits) };

	t->order = t->order ?: type->order;
	if (type->order != t->order || type->is_reversed || skipped + type->bits > 64 ||
	    (sx_ctf_has(type->roles, CTF_TIME) && t->time.mask))
		return false;
	if (sx_ctf_has(type->roles, CTF_TIME))
		t->time = bits;
	if (sx_ctf_has(type->roles, CTF_EVENT_CLASS)) {
		t->id = bits;
		t->id_type = type;
	}
	t->at += type->bits;
	return true;
}

/* False: @type does not have a fixed layout. */
static bool tally(struct tally *t, const struct ctf_type *type)
{
	t->at = sx_ctf_align(t->at, type->align);
	if (t->at > MAX_PART || type->align > MAX_ALIGN)
		return false;
	if (type->kind == CTF_INT)
		return tally_integer(t, type);
	for (size_t i = 0; type->kind == CTF_STRUCT && i < type->member_count; i++)
		if (!tally(t, type->members[i].type))
			return false;
	return type->kind == CTF_STRUCT;
}

static bool finish_form(struct ctf_form *form, const struct tally *t)
{
	form->size = t->at / 8;
	form->has_id = t->id_type;
	form->id = t->id;
	form->time = t->time;
	return t->at % 8 == 0 && t->at <= MAX_PART;
}

/* @t has met what is before @variant, and the header's start is a multiple of @align. */
static bool compile_options(struct ctf_header *out, const struct ctf_type *variant,
			    const struct tally *t, uint32_t align)
{
	if (variant->choice_count != SX_COUNT(out->forms) || variant->key != t->id_type ||
	    variant->key->model.is_signed || t->time.mask)
		return false;
	for (size_t i = 0; i < SX_COUNT(out->forms); i++) {
		const struct ctf_choice *choice = &variant->choices[i];
		const struct ctf_type *option = variant->members[choice->option].type;
		struct ctf_form *form = &out->forms[i];
		struct tally rest = { t->order, t->at };

		form->low = choice->range.low;
		form->span = (uint64_t)choice->range.high - choice->range.low;
		if (option->align > align) {
			form->skip = (t->at + 7) / 8;
			form->padding_mask = option->align / 8 - 1;
			rest.at = 0;
		}
		if (!tally(&rest, option) || !finish_form(form, &rest))
			return false;
	}
	return true;
}

struct ctf_header sx_ctf_compile_header(const struct ctf_stream_class *stream)
{
	const struct ctf_type *root = stream->event_header;
	size_t count = root ? root->member_count : 0;
	const struct ctf_type *last = count ? root->members[count - 1].type : NULL;
	bool has_variant = last && last->kind == CTF_VARIANT;
	uint32_t align = SX_MAX(root ? root->align : 1, 8);
	struct ctf_header out = { .padding_mask = align / 8 - 1 };
	struct tally t = {};

	for (size_t i = 0; i < count - has_variant; i++)
		if (!tally(&t, root->members[i].type))
			return out;
	out.is_big = t.order == CTF_BIG;
	out.selector = t.id;
	if (has_variant) {
		out.is_simple = compile_options(&out, last, &t, align);
	} else {
		t.id_type = NULL;
		out.forms[0].span = UINT64_MAX;
		out.is_simple = finish_form(&out.forms[0], &t) && t.at;
	}
	out.is_simple &= align <= MAX_ALIGN;
	return out;
}
