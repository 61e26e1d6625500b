/* Compiling forms, and matching text against them. */
#include "model/device.h"
#include "read/ftrace/text_fields.h"

/* How often one match may try another end for a string, which bounds the work on any line. */
enum { MAX_RETRIES = 64, MAX_ERROR = 4095 };

size_t sx_text_slot_size(char letter)
{
	if (letter == 'A' || letter == 'B')
		return SX_TEXT_MAX_SLOT;
	return strchr("lUxXtTOoE", letter) ? 8 : 4;
}

static struct sx_span word_before(const char *start, const char *end)
{
	const char *at = --end;

	while (at > start && sx_is_word(at[-1]))
		at--;
	return (struct sx_span){ (const uint8_t *)at, end - at };
}

struct sx_error *sx_text_compile(const char *source, struct sx_arena *arena,
				 struct sx_text_form *out)
{
	size_t count = 1;

	for (const char *at = source; (at = strchr(at, '%')); at++)
		count++;

	struct sx_text_step *step = SX_NEED(sx_arena_new(arena, struct sx_text_step, count));

	*out = (struct sx_text_form){ step };
	for (;; step++) {
		const char *at = strchrnul(source, '%');

		*step = (struct sx_text_step){ source, at - source };
		if (!*at)
			return NULL;
		if (*++at == '{') {
			step->field.name =
				(struct sx_span){ (const uint8_t *)at + 1, strcspn(at + 1, "}") };
			at += step->field.name.size + 2;
		} else if (*at != '*' && *at != '_') {
			step->field.name = word_before(source, at - 1);
		}
		step->field.letter = *at;
		step->field.offset = out->size;
		out->size += step->field.name.size ? sx_text_slot_size(*at) : 0;
		source = at + 1;
	}
}

static const struct sx_label *find_label(const struct sx_meaning *meaning, struct sx_text word)
{
	char name[32] = "";

	memcpy(name, word.at, SX_MIN((size_t)(word.end - word.at), sizeof(name) - 1));
	return sx_meaning_find(meaning, name);
}

bool sx_text_take_labels(struct sx_text *t, const struct sx_meaning *meaning, uint64_t *out)
{
	struct sx_text rest = *t;

	*out = 0;
	do {
		struct sx_text word = { rest.at, rest.at };
		uint64_t value;

		if (!sx_text_take_integer(&rest, &value)) {
			while (word.end < rest.end && sx_is_word(*word.end))
				word.end++;

			const struct sx_label *label = find_label(meaning, word);

			if (!label)
				return false;
			value = label->low;
			rest.at = word.end;
		}
		*out |= value;
	} while (sx_text_take(&rest, "|"));
	*t = rest;
	return true;
}

SX_INLINE bool take_arguments(struct sx_text *t, uint8_t *slot)
{
	for (size_t i = 0; i < SX_TEXT_ARGUMENTS; i++) {
		uint64_t value;

		if ((i && !sx_text_take(t, ", ")) || !sx_text_take_hex(t, &value))
			return false;
		sx_store64(slot + 8 * i, value);
	}
	return true;
}

static bool take_argument_bytes(struct sx_text *t, uint8_t *slot)
{
	uint8_t bytes[SX_TEXT_MAX_SLOT];
	size_t count = 0;
	int balance = 0;

	for (uint64_t byte; count < sizeof(bytes) && sx_text_take_hex(t, &byte);
	     sx_text_take(t, ", "))
		bytes[count++] = byte;

	unsigned word = count / SX_TEXT_ARGUMENTS;

	if (count != sizeof(bytes) && count != sizeof(bytes) / 2)
		return false;
	/* The text does not give the byte order; the right one makes much smaller numbers. */
	for (size_t i = 0; i < count; i += word)
		balance += __builtin_clrsbll(
				   sx_extend(sx_load(bytes + i, word, true), 8 * word, true)) -
			   __builtin_clrsbll(
				   sx_extend(sx_load(bytes + i, word, false), 8 * word, true));
	for (size_t i = 0; i < SX_TEXT_ARGUMENTS; i++)
		sx_store64(slot + 8 * i, sx_load(bytes + word * i, word, balance >= 8));
	return true;
}

/* "+ 12.081 us  " */
static bool take_duration(struct sx_text *t, uint64_t *ns)
{
	while (t->at < t->end && !sx_is_digit(*t->at) && *t->at != '|')
		t->at++;
	if (!sx_text_take_decimal(t, ns))
		return false;
	sx_text_take(t, ".");
	for (int i = 0; i < 3; i++)
		*ns = 10 * *ns + (t->at < t->end && sx_is_digit(*t->at) ? *t->at++ - '0' : 0);

	bool has_unit = sx_text_take(t, " us");

	sx_text_skip_blanks(t);
	return has_unit;
}

static bool take_rare(struct sx_text *t, char letter, uint64_t *value)
{
	const uint8_t *start = t->at;
	uint64_t minor;

	switch (letter) {
	case 'D':
		if (!sx_text_take_decimal(t, value) || !sx_text_take(t, ",") ||
		    !sx_text_take_decimal(t, &minor))
			return false;
		*value = *value << SX_MINOR_BITS | minor;
		return true;
	case 'E':
		if (!sx_text_take_integer(t, value))
			return false;
		/* A 32-bit kernel writes an error as eight hexadecimal digits. */
		if (*value > UINT32_MAX - MAX_ERROR && *value <= UINT32_MAX)
			*value = (int32_t)*value;
		return true;
	case 't':
		return take_duration(t, value);
	case 'I':
		sx_text_skip_blanks(t);
		*value = (t->at - start) / 2 - 1;
		return t->at - start >= 2;
	default:
		return sx_text_take_labels(t, sx_text_meaning(letter), value);
	}
}

SX_INLINE void store_text(const struct sx_text_values *values, size_t offset, struct sx_text text)
{
	sx_store32(values->slots + offset, (text.end - text.at) << 16 | (text.at - values->line));
}

/* Any conversion whose end does not depend on what follows. */
SX_INLINE bool convert(const struct sx_text_field *field, struct sx_text *t,
		       const struct sx_text_values *values)
{
	uint8_t *slot = values->slots + field->offset;
	struct sx_text rest = *t;
	uint64_t value;

	switch (field->letter) {
	case 'd':
	case 'u':
	case 'V':
		return sx_text_take_integer(t, &value) && (sx_store32(slot, value), true);
	case 'l':
	case 'U':
	case 'X':
		return sx_text_take_integer(t, &value) && (sx_store64(slot, value), true);
	case 'x':
		return sx_text_take_hex(t, &value) && (sx_store64(slot, value), true);
	case 'A':
		return take_arguments(t, slot);
	case 'v':
		t->at = sx_text_until(*t, ' ');
		store_text(values, field->offset, (struct sx_text){ rest.at, t->at });
		return true;
	case '_':
		sx_text_skip_blanks(t);
		return true;
	}

	/* These are not inlined, and work on a copy so that @t can stay in registers. */
	bool found;

	if (field->letter == 'B')
		found = take_argument_bytes(&rest, slot);
	else if (field->letter == 'T')
		found = sx_text_take_state(&rest, &value) && (sx_store64(slot, value), true);
	else if ((found = take_rare(&rest, field->letter, &value)))
		sx_store(slot, sx_text_slot_size(field->letter), value);
	t->at = rest.at;
	return found;
}

SX_INLINE bool has_literal(const struct sx_text_step *step, struct sx_text t)
{
	const uint8_t *at = t.at, *literal = (const uint8_t *)step->literal;
	size_t size = step->literal_size;

	if ((size_t)(t.end - at) < size)
		return false;
	if (size > 16)
		return !memcmp(at, literal, size);
	if (size >= 8)
		return sx_load64(at, false) == sx_load64(literal, false) &&
		       sx_load64(at + size - 8, false) == sx_load64(literal + size - 8, false);
	if (size >= 4)
		return sx_load32(at, false) == sx_load32(literal, false) &&
		       sx_load32(at + size - 4, false) == sx_load32(literal + size - 4, false);
	return !size || (at[0] == literal[0] && at[size / 2] == literal[size / 2] &&
			 at[size - 1] == literal[size - 1]);
}

/* Returns where the match ends, or NULL. A string ends at the first place that lets the rest match.
 */
static const uint8_t *match(const struct sx_text_step *step, struct sx_text t,
			    const struct sx_text_values *values, int *retries)
{
	for (;; step++) {
		if (!has_literal(step, t))
			return NULL;
		t.at += step->literal_size;
		if (!step->field.letter)
			return t.at == t.end || *t.at == ' ' ? t.at : NULL;
		if (step->field.letter == 's' || step->field.letter == '*')
			break;
		if (!convert(&step->field, &t, values))
			return NULL;
	}
	for (struct sx_text rest = t; *retries; rest.at++, --*retries) {
		rest.at = step[1].literal_size ? sx_text_until(rest, step[1].literal[0]) : rest.end;

		const uint8_t *end = match(step + 1, rest, values, retries);

		if (end && step->field.letter == 's')
			store_text(values, step->field.offset, (struct sx_text){ t.at, rest.at });
		if (end || rest.at == rest.end || !*retries)
			return end;
	}
	return NULL;
}

bool sx_text_match(const struct sx_text_form *form, struct sx_text *text,
		   struct sx_text_values *values)
{
	int retries = MAX_RETRIES;
	const uint8_t *end = match(form->steps, *text, values, &retries);

	if (end) {
		text->at = end;
		values->size = form->size;
	}
	return end;
}

static void add(struct sx_text_values *values, struct sx_span name, char letter, size_t size)
{
	values->named[values->count++] =
		(struct sx_text_field){ name, letter, .offset = values->size };
	values->size += size;
}

void sx_text_add_number(struct sx_text_values *values, struct sx_span name, char letter,
			uint64_t value)
{
	sx_store64(values->slots + values->size, value);
	add(values, name, letter, 8);
}

void sx_text_add_text(struct sx_text_values *values, struct sx_span name, char letter,
		      struct sx_text text)
{
	store_text(values, values->size, text);
	add(values, name, letter, 4);
}
