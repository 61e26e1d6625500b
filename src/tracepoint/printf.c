#include "tracepoint/printf.h"

#include "base/number.h"
#include "model/error_names.h"
#include "tracepoint/scan.h"

static bool take(struct sx_span *text, uint8_t c)
{
	if (!text->size || *text->data != c)
		return false;
	*text = sx_span_from(*text, 1);
	return true;
}

static void take_flags(struct sx_span *text, struct sx_spec *spec)
{
	for (;;) {
		if (take(text, '-'))
			spec->is_left = true;
		else if (take(text, '0'))
			spec->is_zeroed = true;
		else if (take(text, '#'))
			spec->is_alternate = true;
		else if (take(text, '+'))
			spec->sign = '+';
		else if (take(text, ' '))
			spec->sign = spec->sign ? spec->sign : ' ';
		else
			return;
	}
}

static int take_amount(struct sx_span *text, bool *is_argument)
{
	uint64_t amount;

	*is_argument = take(text, '*');
	if (*is_argument || !sx_take_number(text, 10, &amount))
		return SX_SPEC_NONE;
	return SX_MIN(amount, (uint64_t)SX_SPEC_MAX);
}

static unsigned take_size(struct sx_span *text, unsigned long_bytes)
{
	if (take(text, 'h'))
		return take(text, 'h') ? 1 : 2;
	if (take(text, 'l'))
		return take(text, 'l') ? 8 : long_bytes;
	if (take(text, 'z') || take(text, 'Z') || take(text, 't'))
		return long_bytes;
	return take(text, 'L') ? 8 : 4;
}

struct sx_spec sx_spec_take(struct sx_span *text, unsigned long_bytes)
{
	struct sx_spec spec = { .precision = SX_SPEC_NONE };

	take_flags(text, &spec);
	spec.width = take_amount(text, &spec.takes_width);
	if (take(text, '.'))
		spec.precision = take_amount(text, &spec.takes_precision);
	spec.bytes = take_size(text, long_bytes);
	if (!text->size || !*text->data || !strchr("diuxXocsp%", *text->data))
		return spec;
	spec.conversion = *text->data;
	*text = sx_span_from(*text, 1);
	if (spec.conversion != 'p')
		return spec;
	spec.bytes = long_bytes;
	for (size_t i = 0; text->size && sx_is_word(*text->data) && *text->data != '_'; i++) {
		if (i + 1 < sizeof(spec.extension))
			spec.extension[i] = *text->data;
		*text = sx_span_from(*text, 1);
	}
	return spec;
}

void sx_spec_set_width(struct sx_spec *spec, int32_t width)
{
	spec->is_left |= width < 0;
	spec->width = SX_MIN(llabs(width), SX_SPEC_MAX);
}

void sx_spec_set_precision(struct sx_spec *spec, int32_t precision)
{
	spec->precision = SX_MIN(SX_MAX(precision, 0), SX_SPEC_MAX);
}

bool sx_spec_reads_memory(const struct sx_spec *spec)
{
	return spec->conversion == 'p' && *spec->extension && !strchr("sSfFBxKe", *spec->extension);
}

void sx_put_fit(const struct sx_spec *spec, size_t from, struct sx_buf *out)
{
	if (spec->precision != SX_SPEC_NONE && spec->conversion != 'c')
		out->size = SX_MIN(out->size, from + spec->precision);

	size_t size = out->size - from;

	if (spec->width <= (ssize_t)size)
		return;

	size_t padding = spec->width - size;

	sx_buf_repeat(out, ' ', padding);
	if (spec->is_left || out->size != from + spec->width)
		return;
	memmove(out->data + from + padding, out->data + from, size);
	memset(out->data + from, ' ', padding);
}

static char *put_digits(char *at, char conversion, uint64_t value)
{
	if (conversion == 'x' || conversion == 'X')
		return sx_put_hex(at, value, conversion == 'X');
	if (conversion != 'o')
		return sx_put_u64(at, value);
	for (int shift = (63 - __builtin_clzll(value | 1)) / 3 * 3; shift >= 0; shift -= 3)
		*at++ = '0' + (value >> shift & 7);
	return at;
}

static char *fill(char *at, char c, int count)
{
	while (count-- > 0)
		*at++ = c;
	return at;
}

static void put_integer(const struct sx_spec *spec, uint64_t value, struct sx_buf *out)
{
	char conversion = spec->conversion, digits[SX_NUMBER_ROOM], prefix[2] = "";
	bool is_signed = conversion == 'd' || conversion == 'i';
	char *at = sx_buf_room(out, 2 * SX_NUMBER_ROOM + SX_MAX(spec->width, spec->precision));
	int prefix_size = 0;

	if (!at)
		return;
	value = sx_extend(value, 8 * spec->bytes, is_signed);
	if (sx_spec_is_bare(spec) && !(is_signed && (int64_t)value < 0)) {
		out->size = put_digits(at, conversion, value) - out->data;
		return;
	}
	if (is_signed && (int64_t)value < 0) {
		prefix[prefix_size++] = '-';
		value = -value;
	} else if (is_signed && spec->sign) {
		prefix[prefix_size++] = spec->sign;
	} else if (spec->is_alternate && (conversion | 0x20) == 'x') {
		prefix[prefix_size++] = '0';
		prefix[prefix_size++] = conversion;
	} else if (spec->is_alternate && conversion == 'o' && value) {
		prefix[prefix_size++] = '0';
	}

	int count = put_digits(digits, conversion, value) - digits;
	int zeros = SX_MAX(spec->precision - count, 0);
	int padding = spec->width - prefix_size - zeros - count;
	bool is_zeroed = spec->is_zeroed && !spec->is_left;

	at = fill(at, ' ', spec->is_left || is_zeroed ? 0 : padding);
	for (int i = 0; i < prefix_size; i++)
		*at++ = prefix[i];
	at = fill(at, '0', is_zeroed && padding > 0 ? zeros + padding : zeros);
	memcpy(at, digits, sizeof(digits));
	out->size = fill(at + count, ' ', spec->is_left ? padding : 0) - out->data;
}

void sx_put_padded(struct sx_buf *out, uint64_t value, unsigned digits)
{
	put_integer(&(struct sx_spec){ 'x', 8, .precision = digits }, value, out);
}

void sx_put_address(struct sx_buf *out, uint64_t value)
{
	sx_buf_text(out, "0x");
	sx_buf_hex(out, value);
}

bool sx_put_symbol(const struct sx_source *source, uint64_t address, bool with_offset,
		   struct sx_buf *out)
{
	struct sx_symbol symbol;

	if (!sx_source_resolve(source, NULL, address, &symbol) || !symbol.name) {
		sx_put_address(out, address);
		return false;
	}
	sx_buf_text(out, symbol.name);
	if (with_offset) {
		sx_buf_char(out, '+');
		sx_put_address(out, address - symbol.start);
	}
	if (with_offset && symbol.size) {
		sx_buf_char(out, '/');
		sx_put_address(out, symbol.size);
	}
	if (symbol.object) {
		sx_buf_text(out, " [");
		sx_buf_text(out, symbol.object);
		sx_buf_char(out, ']');
	}
	return true;
}

static bool put_pointer(const struct sx_format *format, const struct sx_spec *spec, uint64_t value,
			struct sx_buf *out)
{
	int64_t error = sx_wrap_sub(0, sx_extend(value, 8 * spec->bytes, true));
	struct sx_spec hex = *spec;
	size_t from = out->size;

	if (sx_spec_is_symbol(spec)) {
		bool is_named =
			sx_put_symbol(format->set->source, value, *spec->extension < 'a', out);

		sx_put_fit(spec, from, out);
		return is_named;
	}
	if (*spec->extension == 'e' && error > 0 && error < 4096) {
		const char *name = sx_errno_name(error);

		sx_buf_char(out, '-');
		name ? sx_buf_text(out, name) : sx_buf_u64(out, error);
		return name;
	}
	hex.conversion = 'x';
	if (hex.width == SX_SPEC_NONE) {
		hex.width = 2 * hex.bytes;
		hex.is_zeroed = true;
	}
	put_integer(&hex, value, out);
	return false;
}

bool sx_put_number(const struct sx_format *format, const struct sx_spec *spec, uint64_t value,
		   struct sx_buf *out)
{
	size_t from = out->size;

	if (spec->conversion == 'p')
		return put_pointer(format, spec, sx_extend(value, 8 * spec->bytes, false), out);
	if (spec->conversion != 'c') {
		put_integer(spec, value, out);
		return false;
	}
	if ((char)value)
		sx_buf_char(out, value);
	sx_put_fit(spec, from, out);
	return true;
}
