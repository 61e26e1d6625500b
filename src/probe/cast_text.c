/* Reading and writing the syntax of types. */
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <strings.h>

#include "base/letters.h"
#include "probe/cast.h"

static const struct keyword {
	const char *name;
	struct sx_cast cast;
} keywords[] = {
	{ "char", { SX_INT, SX_SHOW_CHAR } },	    { "bool", { SX_INT, SX_SHOW_BOOL } },
	{ "pointer", { SX_INT, SX_SHOW_POINTER } }, { "symbol", { SX_INT, SX_SHOW_SYMBOL } },
	{ "errno", { SX_INT, SX_SHOW_ERRNO } },	    { "float", { SX_FLOAT, .bits = 32 } },
	{ "double", { SX_FLOAT, .bits = 64 } },	    { "string", { SX_STRING } },
};

static struct sx_error *expected(const struct sx_cast_parser *p, const char *what)
{
	int length = SX_MIN(strcspn(p->at, "\r\n"), 40);

	return length ? sx_error_new(SX_ERR_USAGE, "expected %s at '%.*s'", what, length, p->at) :
			sx_error_new(SX_ERR_USAGE, "expected %s at the end", what);
}

static void skip_blanks(struct sx_cast_parser *p)
{
	p->at += strspn(p->at, " \t\r");
}

/* A table may run over several lines, with comments. */
static void skip_lines(struct sx_cast_parser *p)
{
	while (*(p->at += strspn(p->at, " \t\r\n")) == '#')
		p->at += strcspn(p->at, "\n");
}

static bool take(struct sx_cast_parser *p, const char *text)
{
	skip_blanks(p);
	if (!sx_starts_with(p->at, text))
		return false;
	p->at += strlen(text);
	return true;
}

static bool take_word(struct sx_cast_parser *p, const char *word)
{
	size_t length = strlen(word);

	skip_blanks(p);
	if (sx_identifier_length(p->at) != length || strncasecmp(p->at, word, length))
		return false;
	p->at += length;
	return true;
}

bool sx_cast_parse_number(struct sx_cast_parser *parser, int64_t *out)
{
	skip_blanks(parser);

	const char *at = parser->at;
	bool is_negative = *at == '-';
	int base = 10;
	char *end;

	if (at[0] == '\'' && at[1] && at[2] == '\'') {
		*out = (uint8_t)at[1];
		parser->at += 3;
		return true;
	}
	at += is_negative;
	if (!isdigit((uint8_t)*at))
		return false;
	if (at[0] == '0') {
		int mark = tolower((uint8_t)at[1]);

		base = mark == 'x' ? 16 : (mark == 'b' ? 2 : 8);
		at += (mark == 'b' || mark == 'o') && isdigit((uint8_t)at[2]) ? 2 : 0;
	}
	errno = 0;

	uint64_t value = strtoull(at, &end, base);

	if (errno || sx_is_word(*end) || (is_negative && value > 1ULL << 63))
		return false;
	*out = is_negative ? -value : value;
	parser->at = end;
	return true;
}

static struct sx_error *parse_name(struct sx_cast_parser *p, const char **out)
{
	bool is_quoted = take(p, "\"");
	size_t length = is_quoted ? strcspn(p->at, "\"\n") : sx_identifier_length(p->at);

	if (!length || (is_quoted && p->at[length] != '"'))
		return expected(p, is_quoted ? "a name and its closing quote" : "a name");
	*out = SX_NEED(sx_arena_copy(p->arena, p->at, length));
	p->at += length + is_quoted;
	return NULL;
}

/* "NAME", "NAME=VALUES" or "VALUES=NAME". *@label comes with the value that a bare name takes. */
static struct sx_error *parse_label(struct sx_cast_parser *p, bool is_flag, struct sx_label *label)
{
	bool starts_with_value = sx_cast_parse_number(p, &label->low);

	if (!starts_with_value) {
		SX_TRY(parse_name(p, &label->name));
		if (take(p, "=") && !sx_cast_parse_number(p, &label->low))
			return expected(p, "a number of up to 64 bits");
	}
	label->high = label->low;
	if (!is_flag && take(p, "..") && !sx_cast_parse_number(p, &label->high))
		return expected(p, "the end of the range");
	if (label->high < label->low && (uint64_t)label->high < (uint64_t)label->low)
		return sx_error_new(SX_ERR_USAGE, "a range ends before it begins");
	if (!starts_with_value)
		return NULL;
	return take(p, "=") ? parse_name(p, &label->name) : expected(p, "= and a name");
}

static struct sx_error *parse_table(struct sx_cast_parser *p, bool is_flag, struct sx_cast *cast)
{
	SX_AUTO(sx_vec_fini) SX_VEC(struct sx_label) labels = {};
	uint64_t next = is_flag;

	if (!take(p, "("))
		return expected(p, "( and a list of NAME=VALUE");
	skip_lines(p);
	do {
		struct sx_label label = { .low = next };

		if (labels.count == SX_MAX_LABELS)
			return sx_error_new(SX_ERR_LIMIT, "more than %d labels", SX_MAX_LABELS);
		SX_TRY(parse_label(p, is_flag, &label));
		SX_NEED(sx_vec_push(&labels, label));
		next = is_flag ? 2ULL << (63 - __builtin_clzll(label.low | 1)) >> !label.low :
				 (uint64_t)label.high + 1;
		skip_lines(p);
		if (!take(p, ",") && *p->at != ')')
			return expected(p, ", or )");
		skip_lines(p);
	} while (!take(p, ")"));

	struct sx_meaning *meaning = SX_NEED(sx_arena_new(p->arena, struct sx_meaning, 1));

	*(is_flag ? &meaning->flags : &meaning->enums) = SX_NEED(
		sx_arena_copy(p->arena, labels.items, labels.count * sizeof(*labels.items)));
	*(is_flag ? &meaning->flag_count : &meaning->enum_count) = labels.count;
	cast->meaning = meaning;
	if (is_flag && !cast->bits)
		cast->show = SX_SHOW_HEX;
	return NULL;
}

static bool is_width(unsigned long bits)
{
	return bits == 8 || bits == 16 || bits == 32 || bits == 64;
}

static unsigned long take_digits(struct sx_cast_parser *p)
{
	return isdigit((uint8_t)*p->at) ? strtoul(p->at, (char **)&p->at, 10) : 1000;
}

static struct sx_error *parse_bitfield(struct sx_cast_parser *p, struct sx_cast *cast)
{
	unsigned long bits = take_digits(p);
	unsigned long shift = take(p, "@") ? take_digits(p) : 1000;
	unsigned long container = take(p, "/") ? take_digits(p) : 1000;

	if (!is_width(container) || !bits || bits > container || shift > container - bits)
		return sx_error_new(SX_ERR_USAGE, "a bitfield is bWIDTH@OFFSET/CONTAINER, and lies "
						  "within a container of 8, 16, 32 or 64 bits");
	cast->bits = bits;
	cast->shift = shift;
	cast->container = container;
	return NULL;
}

/* The part that gives a width, if there is one. */
static struct sx_error *parse_width(struct sx_cast_parser *p, struct sx_cast *cast)
{
	int letter = tolower((uint8_t)*p->at);
	bool is_signed_bitfield = !strncasecmp(p->at, "sb", 2);
	const char *digits = p->at + 1 + is_signed_bitfield;

	if (!letter || !strchr("usxob", letter) || !isdigit((uint8_t)*digits))
		return NULL;
	p->at = digits;
	cast->is_signed = letter == 's';
	if (letter == 'b' || is_signed_bitfield)
		return parse_bitfield(p, cast);

	unsigned long bits = take_digits(p);

	if (!is_width(bits))
		return sx_error_new(SX_ERR_USAGE, "an integer has 8, 16, 32 or 64 bits");
	cast->bits = bits;
	cast->show =
		letter == 'x' ? SX_SHOW_HEX : (letter == 'o' ? SX_SHOW_OCTAL : SX_SHOW_DECIMAL);
	return NULL;
}

static struct sx_error *unknown_type(const struct sx_cast_parser *p)
{
	return sx_error_advise(expected(p, "a type"),
			       "the types are u8 to u64, s8 to s64, x8 to x64, o8 to o64, char, "
			       "bool, pointer, symbol, errno, float, double, string, bW@O/C, "
			       "enum(A=1,B=2), flags(A=1,B=2) and TYPE[N]");
}

/* The part that says what the value stands for, which only a width makes optional. */
static struct sx_error *parse_meaning(struct sx_cast_parser *p, struct sx_cast *cast)
{
	bool is_flag = take_word(p, "flags");

	if (is_flag || take_word(p, "enum"))
		return parse_table(p, is_flag, cast);
	for (const struct keyword *word = keywords; word < keywords + SX_COUNT(keywords); word++) {
		if ((cast->bits && word->cast.kind != SX_INT) || !take_word(p, word->name))
			continue;
		if (cast->bits)
			cast->show = word->cast.show;
		else
			*cast = word->cast;
		return NULL;
	}
	return cast->bits ? NULL : unknown_type(p);
}

static struct sx_error *parse_length(struct sx_cast_parser *p, struct sx_cast *cast)
{
	int64_t length = 0;

	if (sx_cast_parse_number(p, &length) && (length < 1 || length > UINT16_MAX))
		return sx_error_new(SX_ERR_USAGE, "an array has 1 to %d elements", UINT16_MAX);
	cast->is_array = true;
	cast->length = length;
	return take(p, "]") ? NULL : expected(p, "]");
}

struct sx_error *sx_cast_parse(struct sx_cast_parser *parser, struct sx_cast *out)
{
	skip_blanks(parser);

	struct sx_span word = { (const uint8_t *)parser->at, sx_identifier_length(parser->at) };
	int32_t named = parser->names ? sx_pool_find(&parser->names->names, word) : -1;

	*out = (struct sx_cast){ SX_INT };
	if (named >= 0) {
		*out = parser->names->casts.items[named];
		parser->at += word.size;
	} else {
		SX_TRY(parse_width(parser, out));
		SX_TRY(parse_meaning(parser, out));
	}
	if (!out->is_array && take(parser, "["))
		SX_TRY(parse_length(parser, out));
	skip_blanks(parser);
	return strchr("#\n", *parser->at) ? NULL : expected(parser, "the end of the type");
}

static void format_table(const struct sx_cast *cast, struct sx_buf *out)
{
	const struct sx_meaning *meaning = cast->meaning;
	bool is_flag = meaning->flag_count,
	     is_signed = !is_flag && (cast->is_signed || !cast->bits);
	const struct sx_label *labels = is_flag ? meaning->flags : meaning->enums;
	const char *number = is_signed ? "%s%" PRId64 : "%s%" PRIu64;

	sx_buf_text(out, is_flag ? "flags(" : "enum(");
	for (size_t i = 0; i < meaning->enum_count + meaning->flag_count; i++) {
		const char *quote =
			labels[i].name[sx_identifier_length(labels[i].name)] ? "\"" : "";

		sx_buf_printf(out, "%s%s%s%s", i ? ", " : "", quote, labels[i].name, quote);
		sx_buf_printf(out, number, "=", labels[i].low);
		if (labels[i].high != labels[i].low)
			sx_buf_printf(out, number, "..", labels[i].high);
	}
	sx_buf_char(out, ')');
}

static void format_width(const struct sx_cast *cast, struct sx_buf *out)
{
	const char *letter = cast->is_signed ? "s" : "u";

	if (cast->show == SX_SHOW_HEX || cast->show == SX_SHOW_OCTAL)
		letter = cast->show == SX_SHOW_HEX ? "x" : "o";
	if (cast->container)
		sx_buf_printf(out, "%sb%u@%u/%u", cast->is_signed ? "s" : "", cast->bits,
			      cast->shift, cast->container);
	else
		sx_buf_printf(out, "%s%u", letter, cast->bits);
}

void sx_cast_format(const struct sx_cast *cast, struct sx_buf *out)
{
	bool has_width = cast->kind == SX_INT && cast->bits;

	if (has_width)
		format_width(cast, out);
	for (const struct keyword *word = keywords; word < keywords + SX_COUNT(keywords); word++)
		if (word->cast.kind == cast->kind && word->cast.show == cast->show &&
		    (cast->kind != SX_FLOAT || word->cast.bits == cast->bits))
			sx_buf_printf(out, "%s%s", has_width ? " " : "", word->name);
	if (cast->meaning) {
		sx_buf_text(out, has_width ? " " : "");
		format_table(cast, out);
	}
	if (cast->is_array)
		sx_buf_printf(out, "[%.0u]", cast->length);
}
