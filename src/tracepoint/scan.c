#include "tracepoint/scan.h"

static char take_escape(struct sx_span *text)
{
	static const char letters[] = "abefnrtv", codes[] = "\a\b\033\f\n\r\t\v";
	const char *letter = memchr(letters, *text->data, sizeof(letters) - 1);
	bool is_hex = *text->data == 'x';
	struct sx_span digits = { text->data + is_hex, SX_MIN(text->size, (size_t)3) - is_hex };
	uint64_t value;

	if (!sx_take_number(&digits, is_hex ? 16 : 8, &value)) {
		value = letter ? codes[letter - letters] : *text->data;
		digits.data = text->data + 1;
	}
	*text = sx_span_from(*text, digits.data - text->data);
	return value;
}

size_t sx_unescape(struct sx_span text, char *out)
{
	size_t size = 0;

	while (text.size) {
		char c = *text.data;

		text = sx_span_from(text, 1);
		out[size++] = c == '\\' && text.size ? take_escape(&text) : c;
	}
	return size;
}
