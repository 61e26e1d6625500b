/* The %p extensions and helpers that print memory: addresses, UUIDs, bitmaps and dumps. */
#include "base/number.h"
#include "tracepoint/printf.h"
#include "tracepoint/scan.h"

enum { LINUX_AF_INET = 2, LINUX_AF_INET6 = 10, SOCKADDR_IN6_BYTES = 28 };

static bool has(const struct sx_spec *spec, size_t from, char option)
{
	return strlen(spec->extension) > from && strchr(spec->extension + from, option);
}

static void put_byte(struct sx_buf *out, uint8_t byte, bool upper)
{
	const char *digits = upper ? "0123456789ABCDEF" : "0123456789abcdef";

	sx_buf_put(out, (char[]){ digits[byte >> 4], digits[byte & 15] }, 2);
}

void sx_put_bytes(struct sx_buf *out, struct sx_span bytes, const char *separator)
{
	for (size_t i = 0; i < bytes.size; i++) {
		if (i && *separator)
			sx_buf_char(out, *separator);
		put_byte(out, bytes.data[i], false);
	}
}

static void put_mac(const struct sx_spec *spec, const uint8_t *at, struct sx_buf *out)
{
	for (size_t i = 0; i < 6; i++) {
		if (i && *spec->extension == 'M')
			sx_buf_char(out, spec->extension[1] == 'F' ? '-' : ':');
		put_byte(out, at[spec->extension[1] == 'R' ? 5 - i : i], false);
	}
}

static void put_uuid(const struct sx_spec *spec, const uint8_t *at, struct sx_buf *out)
{
	static const uint8_t little[] = { 3, 2, 1, 0, 5, 4, 7, 6 };
	char style = spec->extension[1];

	for (size_t i = 0; i < 16; i++) {
		if (i == 4 || i == 6 || i == 8 || i == 10)
			sx_buf_char(out, '-');
		put_byte(out, at[(style | 0x20) == 'l' && i < 8 ? little[i] : i],
			 style == 'B' || style == 'L');
	}
}

static void put_ip4(const uint8_t *at, bool is_padded, bool is_reversed, struct sx_buf *out)
{
	for (size_t i = 0; i < 4; i++) {
		uint8_t byte = at[is_reversed ? 3 - i : i];

		sx_buf_text(out, i ? "." : "");
		sx_buf_repeat(out, '0', is_padded ? (byte < 100) + (byte < 10) : 0);
		sx_buf_u64(out, byte);
	}
}

/* RFC 5952, with a dotted end for mapped and ISATAP addresses. */
static void put_short_ip6(const uint8_t *at, struct sx_buf *out)
{
	bool has_ip4 = !memcmp(at, "\0\0\0\0\0\0\0\0\0\0\xff\xff", 12) ||
		       ((at[8] | 2) == 2 && !memcmp(at + 9, "\0\x5e\xfe", 3));
	size_t count = has_ip4 ? 6 : 8, gap = count, gap_size = 1;
	const char *separator = "";

	for (size_t i = 0, run = 0; i < count; i++) {
		run = at[2 * i] || at[2 * i + 1] ? 0 : run + 1;
		if (run > gap_size) {
			gap_size = run;
			gap = i + 1 - run;
		}
	}
	for (size_t i = 0; i < count; i += i == gap ? gap_size : 1) {
		sx_buf_text(out, i == gap ? "::" : separator);
		separator = i == gap ? "" : ":";
		if (i != gap)
			sx_buf_hex(out, at[2 * i] << 8 | at[2 * i + 1]);
	}
	if (has_ip4) {
		sx_buf_text(out, separator);
		put_ip4(at + 12, false, false, out);
	}
}

static void put_ip(const struct sx_format *format, const struct sx_spec *spec, bool is_ip6,
		   const uint8_t *at, struct sx_buf *out)
{
	bool is_little = format->set->swap == SX_HOST_BIG_ENDIAN, is_bare = *spec->extension == 'i';

	if (!is_ip6)
		return put_ip4(at, is_bare, has(spec, 2, 'l') || (has(spec, 2, 'h') && is_little),
			       out);
	if (!is_bare && has(spec, 2, 'c'))
		return put_short_ip6(at, out);
	for (size_t i = 0; i < 16; i++) {
		sx_buf_text(out, i && i % 2 == 0 && !is_bare ? ":" : "");
		put_byte(out, at[i], false);
	}
}

static void put_suffix(struct sx_buf *out, bool is_wanted, char mark, uint32_t value)
{
	if (!is_wanted)
		return;
	sx_buf_char(out, mark);
	sx_buf_u64(out, value);
}

static void put_socket(const struct sx_format *format, const struct sx_spec *spec,
		       const uint8_t *at, struct sx_buf *out)
{
	unsigned family = sx_load16(at, format->set->swap);
	bool is_ip6 = family == LINUX_AF_INET6, has_port = has(spec, 2, 'p');
	bool has_flow = is_ip6 && has(spec, 2, 'f'), has_scope = is_ip6 && has(spec, 2, 's');
	bool has_brackets = is_ip6 && (has_port || has_flow || has_scope);

	if (!is_ip6 && family != LINUX_AF_INET)
		return sx_buf_text(out, "(einval)");
	sx_buf_text(out, has_brackets ? "[" : "");
	put_ip(format, spec, is_ip6, at + (is_ip6 ? 8 : 4), out);
	sx_buf_text(out, has_brackets ? "]" : "");
	put_suffix(out, has_port, ':', sx_load16(at + 2, !SX_HOST_BIG_ENDIAN));
	put_suffix(out, has_flow, '/', sx_load32(at + 4, !SX_HOST_BIG_ENDIAN) & 0x0fffffff);
	put_suffix(out, has_scope, '%', sx_load32(at + 24, format->set->swap));
}

static bool bit_at(const struct sx_format *format, struct sx_span bytes, size_t bit)
{
	bool is_big = format->set->swap != SX_HOST_BIG_ENDIAN;
	size_t at = bit / 8 ^ (is_big ? format->long_bytes - 1 : 0);

	return at < bytes.size && bytes.data[at] >> bit % 8 & 1;
}

void sx_put_bitmap(const struct sx_format *format, struct sx_span bytes, size_t bits,
		   struct sx_buf *out)
{
	while (bits) {
		unsigned count = (bits - 1) % 32 + 1;
		uint32_t group = 0;

		for (unsigned i = 0; i < count; i++)
			group = group << 1 | bit_at(format, bytes, --bits);
		sx_put_padded(out, group, (count + 3) / 4);
		sx_buf_text(out, bits ? "," : "");
	}
}

static void put_bit_list(const struct sx_format *format, struct sx_span bytes, size_t bits,
			 struct sx_buf *out)
{
	const char *separator = "";

	for (size_t bit = 0; bit < bits; bit++) {
		size_t first = bit;

		if (!bit_at(format, bytes, bit))
			continue;
		while (bit + 1 < bits && bit_at(format, bytes, bit + 1))
			bit++;
		sx_buf_text(out, separator);
		sx_buf_u64(out, first);
		put_suffix(out, bit > first, '-', bit);
		separator = ",";
	}
}

static void put_escaped(struct sx_span bytes, struct sx_buf *out)
{
	static const char codes[] = "\a\033\f\n\r\t\v\\\"", letters[] = "aefnrtv\\\"";

	for (const uint8_t *at = bytes.data; at < bytes.data + bytes.size; at++) {
		const char *code = memchr(codes, *at, sizeof(codes) - 1);

		if (*at >= ' ' && *at < 0x7f)
			sx_buf_char(out, *at);
		else if (code || !*at)
			sx_buf_put(out, (char[]){ '\\', code ? letters[code - codes] : '0' }, 2);
		else
			sx_buf_put(
				out,
				(char[]){ '\\', '0' + *at / 64, '0' + *at / 8 % 8, '0' + *at % 8 },
				4);
	}
}

/* For these the width is a length. False: @spec is not one of them. */
static bool put_counted(const struct sx_format *format, const struct sx_spec *spec,
			struct sx_span bytes, struct sx_buf *out)
{
	size_t count = spec->width == SX_SPEC_NONE ? 1 : spec->width;
	char style = spec->extension[1];

	switch (*spec->extension) {
	case 'b':
		(style == 'l' ? put_bit_list : sx_put_bitmap)(format, bytes, count, out);
		return true;
	case 'E':
		put_escaped((struct sx_span){ bytes.data, SX_MIN(bytes.size, count) }, out);
		return true;
	case 'h':
		bytes.size = SX_MIN(bytes.size, SX_MIN(count, (size_t)64));
		sx_put_bytes(out, bytes,
			     style == 'C' ? ":" :
			     style == 'D' ? "-" :
			     style == 'N' ? "" :
					    " ");
		return true;
	default:
		return false;
	}
}

void sx_put_pointed(const struct sx_format *format, const struct sx_spec *spec,
		    struct sx_span bytes, struct sx_buf *out)
{
	uint8_t copy[SOCKADDR_IN6_BYTES] = {};
	char kind = *spec->extension, style = spec->extension[1];
	size_t from = out->size;

	if (put_counted(format, spec, bytes, out))
		return;
	memcpy(copy, bytes.data, SX_MIN(bytes.size, sizeof(copy)));
	if ((kind | 0x20) == 'm') {
		put_mac(spec, copy, out);
	} else if (kind == 'U') {
		put_uuid(spec, copy, out);
	} else if ((kind | 0x20) == 'i' && style == 'S') {
		put_socket(format, spec, copy, out);
	} else if ((kind | 0x20) == 'i') {
		put_ip(format, spec, style == '6', copy, out);
	} else if (kind == 'a' && (bytes.size == 4 || bytes.size == 8)) {
		sx_buf_text(out, "0x");
		sx_put_padded(out, sx_load(copy, bytes.size, format->set->swap), 2 * bytes.size);
	} else {
		sx_put_bytes(out, bytes, "");
	}
	sx_put_fit(spec, from, out);
}

static void put_row(const struct sx_format *format, struct sx_span row, struct sx_dump style,
		    struct sx_buf *out)
{
	unsigned group = style.group_bytes;
	size_t from = out->size;

	if ((group != 2 && group != 4 && group != 8) || row.size % group)
		group = 1;
	for (size_t at = 0; at < row.size; at += group) {
		sx_buf_text(out, at ? " " : "");
		sx_put_padded(out, sx_load(row.data + at, group, format->set->swap), 2 * group);
	}
	if (!style.has_text)
		return;
	sx_buf_repeat(out, ' ',
		      from + 2 * style.row_bytes + style.row_bytes / group + 1 - out->size);
	for (size_t at = 0; at < row.size; at++)
		sx_buf_char(out, row.data[at] >= ' ' && row.data[at] < 0x7f ? row.data[at] : '.');
}

void sx_put_dump(const struct sx_format *format, struct sx_span bytes, struct sx_dump style,
		 struct sx_buf *out)
{
	style.row_bytes = style.row_bytes == 32 ? 32 : 16;
	for (size_t at = 0; at < bytes.size; at += style.row_bytes) {
		sx_buf_char(out, '\n');
		sx_buf_span(out, style.prefix);
		if (style.has_offsets) {
			sx_put_padded(out, at, 8);
			sx_buf_text(out, ": ");
		}
		put_row(format,
			(struct sx_span){ bytes.data + at,
					  SX_MIN(bytes.size - at, style.row_bytes) },
			style, out);
	}
}
