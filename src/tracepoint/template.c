#include "tracepoint/template.h"

#include "base/number.h"
#include "tracepoint/scan.h"

enum { MAX_CONVERSIONS = 1024 };

static bool drop_suffix(struct sx_span *text, const char *suffix)
{
	size_t size = strlen(suffix);
	bool is_there = text->size >= size && !memcmp(text->data + text->size - size, suffix, size);

	text->size -= is_there ? size : 0;
	return is_there;
}

/* Take the brackets or quotes from around a step's value, if it has both. */
static bool drop_around(struct sx_step *step, struct sx_step *next, const char *open, uint8_t close)
{
	if (!next->literal.size || *next->literal.data != close ||
	    !drop_suffix(&step->literal, open))
		return false;
	next->literal = sx_span_from(next->literal, 1);
	return true;
}

/* Split @text into steps, and return their number without the last. */
static size_t split(struct sx_builder *b, struct sx_span text, const struct sx_expr *const *arg,
		    const struct sx_expr *const *end, struct sx_step *steps)
{
	uint8_t *at = sx_build_zero(b, text.size + SX_LITERAL_PADDING, 1);
	struct sx_step *step = steps;

	for (step->literal.data = at; at && text.size;) {
		struct sx_span plain = sx_take_until(&text, '%');
		struct sx_spec spec = sx_spec_take(&text, b->format->long_bytes);

		at = mempcpy(at, plain.data, plain.size);
		if (spec.conversion == '%')
			*at++ = '%';
		step->literal.size = at - step->literal.data;
		if (!spec.conversion && text.size)
			sx_build_fail(b, "a conversion is not valid");
		if (!spec.conversion || spec.conversion == '%')
			continue;
		if (end - arg < 1 + spec.takes_width + spec.takes_precision) {
			sx_build_fail(b, "it has more conversions than arguments");
			break;
		}
		step->kind = SX_STEP_CONVERSION;
		step->spec = spec;
		step->width = spec.takes_width ? *arg++ : NULL;
		step->precision = spec.takes_precision ? *arg++ : NULL;
		step->value = *arg++;
		(++step)->literal.data = at;
	}
	return step - steps;
}

/* The class's field if a step shows it, or an item or a label of it, and the user has cast it. */
static const struct sx_field *find_cast(const struct sx_builder *b, const struct sx_step *step)
{
	const struct sx_expr *e = step->value;

	if (!e || !e->member)
		return NULL;
	while (e->op == SX_OP_CAST || e->op == SX_OP_LOAD || e->op == SX_OP_ADVANCE)
		e = e->args[0];
	if (e->op != SX_OP_FIELD && !(sx_expr_sole_field(e) && sx_step_is_name(step)))
		return NULL;

	const struct sx_field *field = sx_class_find(b->cls, e->member->field.name);

	return field && field->is_cast ? field : NULL;
}

/* A cast field prints whole and once, without the marks of the type that it had. */
static size_t apply_casts(struct sx_builder *b, struct sx_step *steps, size_t count)
{
	size_t kept = 0;

	for (size_t i = 0; i <= count; i++) {
		struct sx_step step = steps[i];

		if ((step.cast = find_cast(b, &step))) {
			bool is_array = step.value->reads_more;

			while (find_cast(b, &steps[i + 1]) == step.cast &&
			       (is_array || !steps[i + 1].literal.size))
				i++;
			step.kind = SX_STEP_CAST;
			/* A symbol also depends on the event's process. */
			if (step.cast->type.kind == SX_INT &&
			    step.cast->type.show != SX_SHOW_SYMBOL)
				step.remembered = sx_build_zero(b, 1, sizeof(*step.remembered));
			drop_suffix(&step.literal, "0x");
			drop_around(&step, &steps[i + 1], "'", '\'');
			if (step.cast->type.kind != SX_STRING)
				drop_around(&step, &steps[i + 1], "\"", '"');
			drop_around(&step, &steps[i + 1], "{", '}');
		}
		steps[kept++] = step;
	}
	return kept - 1;
}

/* Whether @e is the low @bytes of a number at a fixed place, with nothing to convert. */
static bool find_place(const struct sx_builder *b, const struct sx_expr *e, unsigned bytes,
		       uint32_t *offset)
{
	uint64_t index = 0;

	while (e->op == SX_OP_CAST && e->bits >= 8 * bytes)
		e = e->args[0];
	if (e->sort != SX_SORT_NUMBER || e->bits != 8 * bytes || b->format->set->swap)
		return false;
	if (e->op == SX_OP_LOAD && e->args[0]->op == SX_OP_ADVANCE &&
	    e->args[0]->args[1]->op == SX_OP_CONSTANT) {
		index = e->args[0]->args[1]->value;
		e = e->args[0]->args[0];
	}
	if (e->op != SX_OP_FIELD || e->member->field.access.load > SX_LOAD_FIXED ||
	    index > e->member->size || index + bytes > e->member->size)
		return false;
	*offset = e->member->offset + index;
	return true;
}

static bool is_short_padded(const struct sx_spec *spec)
{
	struct sx_spec rest = *spec;

	rest.width = SX_SPEC_NONE;
	return spec->is_zeroed && !spec->is_left && spec->width > 0 && spec->width <= 8 &&
	       spec->bytes == 4 && strchr("diu", spec->conversion) && sx_spec_is_bare(&rest);
}

static enum sx_step_kind plain_kind(const struct sx_builder *b, struct sx_step *step)
{
	const struct sx_expr *e = step->value;
	const struct sx_spec *spec = &step->spec;
	bool is_long = spec->bytes == 8;

	if (is_short_padded(spec) && find_place(b, e, 4, &step->offset))
		return SX_STEP_PADDED32;
	if (!sx_spec_is_bare(spec) || *spec->extension)
		return SX_STEP_CONVERSION;
	if (spec->conversion == 's' && e->op == SX_OP_FIELD &&
	    e->member->field.access.load == SX_LOAD_FIXED && e->member->size == 16) {
		step->offset = e->member->offset;
		return SX_STEP_NAME;
	}
	if (spec->bytes < 4 || !find_place(b, e, spec->bytes, &step->offset))
		return SX_STEP_CONVERSION;
	switch (spec->conversion) {
	case 'd':
	case 'i':
		return is_long ? SX_STEP_S64 : SX_STEP_S32;
	case 'u':
		return is_long ? SX_STEP_U64 : SX_STEP_U32;
	case 'x':
		return is_long ? SX_STEP_HEX64 : SX_STEP_HEX32;
	case 'p':
		return is_long ? SX_STEP_POINTER64 : SX_STEP_CONVERSION;
	default:
		return SX_STEP_CONVERSION;
	}
}

static const struct sx_member_layout *remembered_by(const struct sx_step *step)
{
	return step->kind == SX_STEP_CONVERSION && sx_step_is_name(step) && !step->width &&
			       !step->precision ?
		       sx_expr_sole_field(step->value) :
		       NULL;
}

static void choose_kind(struct sx_builder *b, struct sx_step *step)
{
	const struct sx_member_layout *field = remembered_by(step);

	if (field) {
		while (remembered_by(step + step->joined + 1) == field)
			step->joined++;
		step->kind = SX_STEP_REMEMBERED;
		step->remembered = sx_build_zero(b, 1, sizeof(*step->remembered));
	} else if (b->format->is_probe && step->value->op == SX_OP_FIELD &&
		   step->value->member->field.access.load == SX_LOAD_DATA_LOC &&
		   drop_around(step, step + 1, "\"", '"')) {
		step->kind = SX_STEP_PROBE_STRING;
	} else {
		step->kind = plain_kind(b, step);
	}
}

const struct sx_expr *sx_build_printf(struct sx_builder *b, size_t count,
				      const struct sx_expr *const *args)
{
	if (!count || args[0]->op != SX_OP_LITERAL)
		return sx_build_fail(b, "it does not start with a string");
	if (count > MAX_CONVERSIONS)
		return sx_build_fail(b, "it has too many arguments");

	struct sx_template *template =
		sx_build_zero(b, 1, sizeof(*template) + count * sizeof(struct sx_step));
	size_t used =
		template ? split(b, args[0]->text, args + 1, args + count, template->steps) : 0;

	if (b->problem)
		return b->unknown;

	struct sx_step *steps = template->steps;

	used = apply_casts(b, steps, used);
	drop_suffix(&steps[used].literal, "\n");
	for (struct sx_step *step = steps; step < steps + used; step += 1 + step->joined)
		if (step->kind == SX_STEP_CONVERSION)
			choose_kind(b, step);
	template->room = args[0]->text.size + (used + 1) * SX_NUMBER_ROOM + SX_LITERAL_PADDING;
	/* It reads more than its arguments show, since a cast field needs the whole event. */
	return sx_build(b,
			(struct sx_expr){ SX_OP_PRINTF, SX_SORT_TEXT, 64, .reads_more = true,
					  .template = template },
			count, args);
}
