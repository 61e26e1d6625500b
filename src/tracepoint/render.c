/* Running a template: the hot path of `print`. */
#include "base/number.h"
#include "model/display.h"
#include "tracepoint/template.h"

/* A step with more distinct values than this works the further ones out each time. */
enum { MAX_REMEMBERED = 4096 };

void sx_step_convert(const struct sx_step *step, struct sx_eval *ev, struct sx_buf *out)
{
	const struct sx_expr *e = sx_eval_branch(step->value, ev);
	const struct sx_spec *spec = &step->spec;
	struct sx_spec sized;
	size_t from = out->size;

	if (step->width || step->precision) {
		sized = *spec;
		spec = &sized;
		if (step->width)
			sx_spec_set_width(&sized, sx_eval_number(step->width, ev));
		if (step->precision)
			sx_spec_set_precision(&sized, sx_eval_number(step->precision, ev));
	}
	if (spec->conversion == 's') {
		sx_eval_text(e, ev, out);
		sx_put_fit(spec, from, out);
	} else if (e->is_unknown || e->sort == SX_SORT_TEXT) {
		sx_eval_text(e, ev, out);
	} else if (e->sort == SX_SORT_BYTES) {
		sx_put_pointed(ev->format, spec, sx_eval_bytes(e, ev), out);
	} else {
		ev->is_named |= sx_put_number(ev->format, spec, sx_eval_number(e, ev), out);
	}
}

static void remember(const struct sx_step *step, struct sx_eval *ev, int64_t value,
		     struct sx_buf *out)
{
	size_t from = out->size;

	if (step->cast)
		sx_display_field(out, ev->event, step->cast);
	else
		sx_step_convert(step, ev, out);
	for (size_t i = 1; i <= step->joined; i++) {
		sx_buf_span(out, step[i].literal);
		sx_step_convert(&step[i], ev, out);
	}
	if (out->failed || *step->remembered >= MAX_REMEMBERED)
		return;
	++*step->remembered;
	sx_memo_add(&ev->format->set->memo, step, value,
		    (struct sx_span){ (uint8_t *)out->data + from, out->size - from });
}

static void put_probe_string(const struct sx_step *step, struct sx_eval *ev, struct sx_buf *out)
{
	if (!sx_eval_bytes(step->value, ev).size)
		return sx_buf_text(out, "(fault)");
	sx_buf_char(out, '"');
	sx_eval_text(step->value, ev, out);
	sx_buf_char(out, '"');
}

SX_INLINE char *put_name(char *at, const uint8_t *name)
{
	return at + sx_copy_plain(at, (struct sx_span){ name, 16 }, name + 16, sx_nul_bytes);
}

SX_INLINE char *put_pointer(char *at, uint64_t value)
{
	memset(at, '0', 16);
	return sx_put_hex(at + __builtin_clzll(value | 1) / 4, value, false);
}

SX_INLINE char *put_padded(char *at, uint32_t value, unsigned width)
{
	if (value >= 100000000)
		return NULL;

	uint64_t digits = sx_digits8(value);
	unsigned zeros = __builtin_ctzll(digits | 1ULL << 8 * (8 - width)) / 8;

	sx_store_digits(at, digits >> zeros * 8);
	return at + 8 - zeros;
}

/* NULL: the step is not one that writes straight into the template's room. */
SX_INLINE char *put_plain(const struct sx_step *step, const uint8_t *place, char *at)
{
	switch (step->kind) {
	case SX_STEP_S32:
		return sx_put_i64(at, (int32_t)sx_load32(place, false));
	case SX_STEP_U32:
		return sx_put_u64(at, sx_load32(place, false));
	case SX_STEP_S64:
		return sx_put_i64(at, sx_load64(place, false));
	case SX_STEP_U64:
		return sx_put_u64(at, sx_load64(place, false));
	case SX_STEP_PADDED32:
		return put_padded(at, sx_load32(place, false), step->spec.width);
	case SX_STEP_HEX32:
		return sx_put_hex(at, sx_load32(place, false), false);
	case SX_STEP_HEX64:
		return sx_put_hex(at, sx_load64(place, false), false);
	case SX_STEP_POINTER64:
		return put_pointer(at, sx_load64(place, false));
	case SX_STEP_NAME:
		return put_name(at, place);
	default:
		return NULL;
	}
}

static __attribute__((noinline)) void put_other(const struct sx_step *step, struct sx_eval *ev,
						struct sx_buf *out)
{
	if (step->kind == SX_STEP_CONVERSION || step->kind == SX_STEP_PADDED32)
		return sx_step_convert(step, ev, out);
	if (step->kind == SX_STEP_PROBE_STRING)
		return put_probe_string(step, ev, out);
	if (step->kind == SX_STEP_CAST && !step->remembered)
		return sx_display_field(out, ev->event, step->cast);

	int64_t value = sx_field_int(ev->event, step->cast ?: &step->value->member->field);
	const struct sx_memo_entry *known = sx_memo_find(&ev->format->set->memo, step, value);

	if (!known)
		return remember(step, ev, value, out);
	if (known->size > SX_MEMO_PADDING)
		return sx_buf_put(out, known->text, known->size);
	memcpy(out->data + out->size, known->text, SX_MEMO_PADDING);
	out->size += known->size;
}

void sx_template_render(const struct sx_template *template, struct sx_eval *ev, struct sx_buf *out)
{
	const uint8_t *data = ev->event->data;
	char *at = sx_buf_room(out, template->room);

	for (const struct sx_step *step = template->steps; at; step++) {
		size_t size = step->literal.size;

		if (SX_LIKELY(size <= SX_LITERAL_PADDING))
			memcpy(at, step->literal.data, SX_LITERAL_PADDING);
		else
			memcpy(at, step->literal.data, size);
		at += size;

		char *end = put_plain(step, data + step->offset, at);

		if (!end && step->kind == SX_STEP_CAST && step->cast->type.kind == SX_INT)
			end = sx_put_plain(at, &step->cast->type, step->cast->type.meaning,
					   sx_field_int(ev->event, step->cast));
		if (SX_LIKELY(end)) {
			at = end;
			continue;
		}
		out->size = at - out->data;
		if (step->kind == SX_STEP_END)
			return;
		put_other(step, ev, out);
		step += step->joined;
		at = sx_buf_room(out, template->room);
	}
}
