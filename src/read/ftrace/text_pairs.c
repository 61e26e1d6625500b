/* Fields that a text names itself, and the types of their values. */
#include "read/ftrace/text_fields.h"

enum { MAX_KEY = 64 };

unsigned sx_text_readings(struct sx_text word)
{
	size_t size = word.end - word.at;
	struct sx_text hex = word, number = word;
	unsigned readings = 0;
	uint64_t value;

	if (sx_span_is(sx_text_span(word), "true") || sx_span_is(sx_text_span(word), "false"))
		return SX_READS_BOOL;
	if (sx_text_starts(word, "0x"))
		return sx_text_take_hex(&hex, &value) && hex.at == hex.end ?
			       SX_READS_PREFIXED | SX_READS_UNSIGNED :
			       0;
	if ((size == 8 || size == 16) && sx_text_take_hex(&hex, &value) && hex.at == hex.end)
		readings = SX_READS_ADDRESS;
	if ((readings && *word.at == '0') || !sx_text_take_integer(&number, &value) ||
	    number.at != number.end)
		return readings;
	if (*word.at == '-')
		return (int64_t)value <= 0 ? SX_READS_SIGNED : 0;
	/* "%#x" writes zero without its prefix. */
	return readings | SX_READS_UNSIGNED | (value <= INT64_MAX ? SX_READS_SIGNED : 0) |
	       (value ? 0 : SX_READS_PREFIXED);
}

int64_t sx_text_read(struct sx_text word, unsigned reading)
{
	uint64_t value = 0;

	if (reading == SX_READS_BOOL)
		return sx_text_starts(word, "t");
	if (reading == SX_READS_ADDRESS)
		sx_text_take_hex(&word, &value);
	else
		sx_text_take_integer(&word, &value);
	return value;
}

/* The next "KEY=" that starts a word; empty and at the end if there is none. */
static struct sx_text find_key(struct sx_text text)
{
	for (struct sx_text rest = text;; rest.at++) {
		struct sx_text key = { sx_text_until(rest, '=') };

		rest.at = key.end = key.at;
		if (rest.at == text.end)
			return key;
		while (key.at > text.at && sx_is_word(key.at[-1]))
			key.at--;
		if (key.at < key.end && key.end - key.at <= MAX_KEY && !sx_is_digit(*key.at) &&
		    (key.at == text.at || (key.at[-1] && strchr(" \t,[({", key.at[-1]))))
			return key;
	}
}

/* Leave out the punctuation before the next key, and a number's unit, as in "12 [ns]". */
static struct sx_text trim_value(struct sx_text value, bool is_bracketed)
{
	while (value.at < value.end && value.end[-1] && strchr(" \t,[({", value.end[-1]))
		value.end--;
	if (is_bracketed && value.at < value.end && value.end[-1] && strchr("])}", value.end[-1]))
		value.end--;

	struct sx_text rest = value;
	uint64_t number;

	if (sx_text_take_integer(&rest, &number) &&
	    (sx_text_starts(rest, " [") || sx_text_starts(rest, " ==>")))
		value.end = rest.at;
	return value;
}

void sx_text_split_pairs(struct sx_text text, struct sx_text_values *values)
{
	bool is_bracketed = false;

	for (struct sx_text key = find_key(text); key.at != text.end;) {
		struct sx_span name = sx_text_span(key);
		struct sx_text value = { key.end + 1, text.end }, quoted = value;

		is_bracketed |= key.at > text.at && !sx_is_blank(key.at[-1]) && key.at[-1] != ',';
		if (values->count == SX_TEXT_MAX_FIELDS)
			return;
		if (sx_text_take(&quoted, "\"") && sx_text_until(quoted, '"') != text.end) {
			quoted.end = sx_text_until(quoted, '"');
			key = find_key((struct sx_text){ quoted.end, text.end });
			sx_text_add_text(values, name, 's', quoted);
			continue;
		}
		/* A key right after "=" would be part of the value, as in "a=b=c". */
		key = find_key((struct sx_text){ key.end, text.end });
		value.end = key.at;
		sx_text_add_text(values, name, 'v', trim_value(value, is_bracketed));
	}
}

/* Where the next ", NAME: " starts. What a call's pointer leads to comes before it, in quotes. */
static const uint8_t *end_of_argument(struct sx_text text)
{
	for (bool is_quoted = false; text.at < text.end; text.at++) {
		struct sx_text rest = text;

		is_quoted ^= *text.at == '"';
		if (!sx_text_take(&rest, ", ") || (is_quoted && text.at[-1] != '"'))
			continue;
		while (rest.at < rest.end && sx_is_word(*rest.at))
			rest.at++;
		if (sx_text_starts(rest, ": "))
			break;
	}
	return text.at;
}

/*
 * Numbers are hexadecimal, with or without "0x". But where a new kernel spells out the flags of
 * openat, they are decimal, and the mode is octal.
 */
static bool add_argument(struct sx_text_values *values, struct sx_span name, struct sx_text *text,
			 bool is_spelled)
{
	char letter = 'x';
	uint64_t value = 0;

	if (is_spelled && sx_text_starts(*text, "O_")) {
		letter = 'O';
		if (!sx_text_take_labels(text, sx_text_meaning(letter), &value))
			return false;
	} else if (is_spelled && sx_span_is(name, "mode")) {
		for (letter = 'o'; text->at < text->end && sx_is_digit(*text->at); text->at++)
			value = 8 * value + (*text->at - '0');
	} else if (!(is_spelled ? sx_text_take_integer(text, &value) :
				  sx_text_take_hex(text, &value))) {
		return false;
	}
	sx_text_add_number(values, name, letter, value);
	return true;
}

bool sx_text_split_arguments(struct sx_text text, struct sx_text_values *values)
{
	bool is_spelled = sx_text_find(text, ", flags: O_");

	while (text.at < text.end && values->count < SX_TEXT_MAX_FIELDS - 1) {
		struct sx_text name = { text.at, text.at };

		while (name.end < text.end && sx_is_word(*name.end))
			name.end++;
		text.at = name.end;
		if (name.at == name.end || !sx_text_take(&text, ": ") ||
		    !add_argument(values, sx_text_span(name), &text, is_spelled)) {
			values->count = values->size = 0;
			return false;
		}

		struct sx_text memory = { text.at, end_of_argument(text) };

		text.at = memory.end;
		sx_text_take(&text, ", ");
		if (sx_text_take(&memory, " \"") && sx_text_ends(memory, "\"")) {
			memory.end--;
			sx_text_add_text(values, sx_text_span(name), 'S', memory);
		}
	}
	return true;
}
