#include "write/babeltrace_value.h"

#include <math.h>
#include <stdio.h>

#include "base/escape.h"
#include "model/compound.h"
#include "write/babeltrace_order.h"

static char *put_in_base(char *at, uint64_t value, unsigned digit_bits, unsigned digits)
{
	while (digits--)
		*at++ = '0' + (value >> digits * digit_bits & ((1 << digit_bits) - 1));
	return at;
}

char *sx_bt_put_integer(char *at, const struct sx_type *type, int64_t value)
{
	switch (type->show) {
	case SX_SHOW_HEX:
	case SX_SHOW_POINTER:
	case SX_SHOW_SYMBOL:
		return sx_bt_put_hex(at, type, value);
	case SX_SHOW_BINARY:
		return put_in_base(stpcpy(at, "0b"), value, 1, type->bits);
	case SX_SHOW_OCTAL:
		value = sx_extend(value, SX_MIN((type->bits + 2) / 3 * 3, 64), false);
		return put_in_base(stpcpy(at, "0"), value, 3,
				   (66 - __builtin_clzll(value | 1)) / 3);
	case SX_SHOW_BOOL:
		return stpcpy(at, value ? "true" : "false");
	default:
		return sx_put_decimal(at, value, type->is_signed);
	}
}

/* The first six digits, as an integer, of a number below 10^(@exponent + 1); -1 if in doubt. */
static int32_t six_digits(double size, int exponent)
{
	static const double powers[] = { 1e0,  1e1,  1e2,  1e3,	 1e4,  1e5,  1e6,  1e7,
					 1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
					 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22 };

	if (abs(exponent - 5) >= (int)SX_COUNT(powers))
		return -1;

	double scaled = exponent > 5 ? size / powers[exponent - 5] : size * powers[5 - exponent];
	int32_t whole = scaled;

	/* The powers are exact, so only a value near a tie can round the wrong way. */
	return fabs(scaled - whole - 0.5) < 1e-6 ? -1 : whole + (scaled - whole > 0.5);
}

static char *put_by_printf(char *at, double value)
{
	char *end = at + sprintf(at, "%g", value), *comma = strchr(at, ',');

	/* The host program may have chosen a locale with a decimal comma. */
	if (comma)
		*comma = '.';
	return end;
}

/* printf would take longer than all else in an event, so it gets only the rare values. */
char *sx_bt_put_float(char *at, double value)
{
	int exponent = isnormal(value) ? ilogb(value) * 1233 >> 12 : 99;
	int32_t digits = six_digits(fabs(value), exponent);
	char text[16] = "";

	if (digits > 999999)
		digits = six_digits(fabs(value), ++exponent);
	if (value == 0)
		return stpcpy(at, signbit(value) ? "-0" : "0");
	if (digits < 100000 || digits > 999999)
		return put_by_printf(at, value);

	bool is_scientific = exponent < -4 || exponent > 5;
	int point = is_scientific ? 1 : exponent + 1;

	*at = '-';
	at += value < 0;
	sx_store_digits(text, sx_digits8(digits * 100));
	if (point > 0) {
		memcpy(at, text, 8);
		at[point] = '.';
		memcpy(at + point + 1, text + point, 8);
		at += 7;
	} else {
		memcpy(at, "0.000000", 8);
		at = mempcpy(at + 2 - point, text, 6);
	}
	while (at[-1] == '0')
		at--;
	at -= at[-1] == '.';
	if (!is_scientific)
		return at;
	memcpy(at, exponent < 0 ? "e-" : "e+", 2);
	return put_in_base(put_in_base(at + 2, abs(exponent) / 10, 4, 1), abs(exponent) % 10, 4, 1);
}

const char sx_bt_escapes[] = {
	['\a'] = 'a', ['\b'] = 'b', ['\033'] = 'e', ['\f'] = 'f',  ['\n'] = 'n', ['\r'] = 'r',
	['\t'] = 't', ['\v'] = 'v', ['\\'] = '\\',  ['\''] = '\'', ['"'] = '"',	 ['?'] = '?'
};

static void add_escaped(struct sx_buf *out, struct sx_span text)
{
	char *at = sx_buf_room(out, sx_bt_string_room(text.size));

	if (at)
		out->size = sx_bt_put_text(at, text, text.data + text.size) - out->data;
}

static void put_string(struct sx_buf *out, struct sx_span text)
{
	sx_buf_char(out, '"');
	add_escaped(out, text);
	sx_buf_char(out, '"');
}

static char *put_number(char *at, const struct sx_value *value)
{
	return value->type->kind == SX_FLOAT ? sx_bt_put_float(at, value->real) :
					       sx_bt_put_integer(at, value->type, value->integer);
}

static void add_number(struct sx_buf *out, const struct sx_value *value)
{
	char *at = sx_buf_room(out, SX_BT_NUMBER_ROOM);

	if (at)
		out->size = put_number(at, value) - out->data;
}

/* Append a name to a list in braces, unless it is *@last again. */
static void list_name(struct sx_buf *out, const char *name, const char **last)
{
	if (*last && !strcmp(*last, name))
		return;
	sx_buf_put(out, *last ? ", " : "{ ", 2);
	put_string(out, sx_span_of(name));
	*last = name;
}

static void put_labels(const struct sx_bt_writer *w, const struct sx_meaning *meaning,
		       int64_t value)
{
	const uint8_t *order = sx_bt_label_order(w->memo, meaning, w->is_ctf2);
	const char *last = NULL;

	w->out->failed |= !order;
	for (size_t i = 0; order && i < meaning->enum_count; i++) {
		const struct sx_label *label = &meaning->enums[sx_load32(order + 4 * i, false)];

		if (sx_label_covers(label, value))
			list_name(w->out, label->name, &last);
	}
	sx_buf_text(w->out, " }");
}

static void put_enumeration(const struct sx_bt_writer *w, const struct sx_value *value,
			    const struct sx_meaning *meaning)
{
	struct sx_buf *out = w->out;
	const char *name = NULL;
	bool has_several = false;

	for (size_t i = 0; i < meaning->enum_count; i++) {
		if (sx_label_covers(&meaning->enums[i], value->integer)) {
			has_several |= name && strcmp(name, meaning->enums[i].name);
			name = meaning->enums[i].name;
		}
	}
	sx_buf_text(out, "( ");
	if (has_several)
		put_labels(w, meaning, value->integer);
	else if (name)
		put_string(out, sx_span_of(name));
	else
		sx_buf_text(out, "<unknown>");
	sx_buf_text(out, " : container = ");
	add_number(out, value);
	sx_buf_text(out, " )");
}

static int by_name(const void *left, const void *right)
{
	return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static void put_flags(struct sx_buf *out, const struct sx_value *value,
		      const struct sx_meaning *meaning)
{
	SX_AUTO(sx_vec_fini) SX_VEC(const char *) list = {};
	const char *last = NULL;

	add_number(out, value);
	for (size_t i = 0; i < meaning->flag_count; i++)
		if (!meaning->flags[i].is_unknown && meaning->flags[i].low & value->integer)
			out->failed |= !sx_vec_push(&list, meaning->flags[i].name);
	if (!list.count)
		return;
	sx_vec_sort(&list, by_name);
	sx_buf_char(out, ' ');
	sx_vec_each(name, &list)
		list_name(out, *name, &last);
	sx_buf_text(out, " }");
}

static void put_blob(struct sx_buf *out, struct sx_span bytes)
{
	char *at = sx_buf_room(out, 3 * bytes.size + 4);

	if (!at)
		return;
	at = stpcpy(at, "{ ");
	for (size_t i = 0; i < bytes.size; i++) {
		at = sx_bt_put_byte(at, bytes.data[i]);
		*at++ = ' ';
	}
	*at = '}';
	out->size = at + 1 - out->data;
}

/* With what goes before it. */
SX_INLINE char *put_index(char *at, size_t index)
{
	static const char first[][8] = {
		" [0] = ",  ", [1] = ", ", [2] = ", ", [3] = ", ", [4] = ",
		", [5] = ", ", [6] = ", ", [7] = ", ", [8] = ", ", [9] = "
	};

	if (index < SX_COUNT(first))
		return (char *)memcpy(at, first[index], 8) + 7 + !!index;
	memcpy(at, ", [", 4);
	if (index >= 100)
		return mempcpy(sx_put_u64(at + 3, index), "] = ", 4);
	at[3] = '0' + index / 10;
	at[4] = '0' + index % 10;
	return mempcpy(at + 5, "] = ", 4);
}

static void add_scalar(const struct sx_compound_writer *w, const struct sx_value *value)
{
	const struct sx_meaning *meaning = value->type->meaning;
	enum sx_kind kind = value->type->kind;

	if (kind == SX_INT && meaning && meaning->enum_count)
		put_enumeration(w->context, value, meaning);
	else if (kind == SX_INT && meaning)
		put_flags(w->out, value, meaning);
	else if (kind == SX_STRING)
		put_string(w->out, value->bytes);
	else if (kind == SX_BLOB)
		put_blob(w->out, value->bytes);
	else
		add_number(w->out, value);
}

SX_INLINE char *put_integer(char *at, const struct sx_type *type, int64_t value)
{
	if (type->meaning)
		return NULL;
	if (type->show == SX_SHOW_DECIMAL)
		return sx_put_decimal(at, value, type->is_signed);
	return type->show == SX_SHOW_HEX ? sx_bt_put_hex(at, type, value) :
					   sx_bt_put_integer(at, type, value);
}

static sx_compound_fn put_compound;

static const struct sx_style style = {
	.array = { "[", .close = " ]" },
	.structure = { "{", ",", " }", " ", " = " },
	.variant = { "{", "", " }", " " },
	.optional = { "{ ", .close = " }" },
	.none = "<none>",
	.put_index = put_index,
	.put_integer = put_integer,
	.add_scalar = add_scalar,
	.odd = sx_bt_odd_bytes,
	.add_escaped = add_escaped,
	.add_name = sx_escape_terminal,
	.recurse = put_compound,
};

static struct sx_spot put_compound(const struct sx_compound_writer *w, struct sx_spot spot,
				   const struct sx_type *type, size_t head)
{
	return sx_put_compound(&style, w, spot, type, head);
}

void sx_bt_value(const struct sx_bt_writer *w, const struct sx_value *value)
{
	sx_add_styled(&style, w->out, w, value);
}
