/* Taking the field classes that have been read before out of a fragment's text. */
#include "base/number.h"
#include "read/ctf/ctf2.h"

#define SPELLED_IN_JSON "\"\\u001e"

/* An object that has not ended yet. */
struct opening {
	const uint8_t *start; /* NULL: it is no field class */
	size_t written; /* where it starts in the output */
};

/* Whether the object at @brace is the value of a key that ends in "field-class". */
static bool is_field_class(const uint8_t *first, const uint8_t *brace)
{
	static const char key[] = "field-class\"";
	const size_t size = sizeof(key) - 1;

	while (brace > first && (brace[-1] == ' ' || brace[-1] == ':'))
		brace--;
	return (size_t)(brace - first) >= size && !memcmp(brace - size, key, size);
}

/* The quote that ends the string which starts at @at, or the last byte. */
static const uint8_t *string_end(const uint8_t *at, const uint8_t *last)
{
	for (bool is_escaped = true; is_escaped;) {
		at = memchr(at + 1, '"', last - at);
		if (!at)
			return last;
		is_escaped = false;
		for (const uint8_t *before = at - 1; *before == '\\'; before--)
			is_escaped = !is_escaped;
	}
	return at;
}

/* All of the field class but its last brace is in @out. */
static void close_field_class(struct ctf_metadata *meta, struct opening opening,
			      const uint8_t *brace, struct sx_buf *out)
{
	ssize_t index =
		sx_ctf_spelling(meta, (struct sx_span){ opening.start, brace - opening.start }, 0);
	bool is_known = index >= 0 && meta->spellings.items[index].type;

	out->failed |= index < 0;
	if (is_known)
		out->size = SX_MIN(out->size, opening.written);
	sx_buf_text(out, is_known ? SPELLED_IN_JSON : "," SPELLED_IN_JSON "\":");
	sx_buf_u64(out, index);
	sx_buf_char(out, is_known ? '"' : '}');
}

void sx_ctf_json_shorten(struct ctf_metadata *meta, struct sx_span fragment, struct sx_buf *out)
{
	const uint8_t *copied = fragment.data, *end = copied + fragment.size;
	struct opening open[CTF_SPELLING_DEPTH];
	size_t depth = 0;

	out->size = 0;
	for (const uint8_t *at = copied; at < end; at++) {
		if (*at == '"') {
			at = string_end(at, end - 1);
		} else if (*at == '{' && depth++ < SX_COUNT(open)) {
			open[depth - 1] =
				(struct opening){ is_field_class(fragment.data, at) ? at : NULL,
						  out->size + (at - copied) };
		} else if (*at == '}' && depth && --depth < SX_COUNT(open) && open[depth].start) {
			sx_buf_put(out, copied, at - copied);
			close_field_class(meta, open[depth], at, out);
			copied = at + 1;
		}
	}
	sx_buf_put(out, copied, end - copied);
}
