#include "probe/spec.h"

#include <ctype.h>
#include <limits.h>

#include "base/letters.h"
#include "base/vec.h"
#include "probe/cast.h"

#define wrong(...) sx_error_new(SX_ERR_USAGE, __VA_ARGS__)

/* The first of @stops that is outside quotes and brackets, or the end. */
static char *find_outside(char *text, const char *stops)
{
	bool is_quoted = false;

	for (size_t depth = 0; *text && (is_quoted || depth || !strchr(stops, *text)); text++) {
		is_quoted ^= *text == '"';
		depth += !is_quoted && *text == '(';
		depth -= !is_quoted && *text == ')' && depth;
	}
	return text;
}

/* End @text at its first @mark, and return what follows; NULL if there is none. */
static char *split(char *text, const char *mark)
{
	char *at = find_outside(text, mark);

	if (!*at)
		return NULL;
	*at = 0;
	return at + 1;
}

char *sx_next_word(char **text)
{
	static const char blanks[] = " \t\r\n";
	char *word = *text ? *text + strspn(*text, blanks) : NULL;

	if (!word || !*word)
		return NULL;
	*text = split(word, blanks);
	return word;
}

static bool is_identifier(const char *text)
{
	return *text && !text[sx_identifier_length(text)];
}

static bool cut_suffix(char *text, const char *suffix)
{
	size_t length = strlen(text), cut = strlen(suffix);

	if (length < cut || strcmp(text + length - cut, suffix))
		return false;
	text[length - cut] = 0;
	return true;
}

static bool take_number(const char **at, int64_t *out)
{
	struct sx_cast_parser parser = { *at };
	bool is_taken = sx_cast_parse_number(&parser, out);

	*at = parser.at;
	return is_taken;
}

static struct sx_error *parse_steps(const char *at, struct sx_arena *arena, struct sx_argument *out)
{
	struct sx_step steps[SX_MAX_PROBE_STEPS] = {};

	while (*at) {
		if (out->step_count == SX_MAX_PROBE_STEPS)
			return sx_error_new(SX_ERR_LIMIT, "more than %d members and indexes in %s",
					    SX_MAX_PROBE_STEPS, out->text);

		struct sx_step *step = &steps[out->step_count++];

		if (*at == '[') {
			at++;
			if (!take_number(&at, &step->index) || *at++ != ']')
				return wrong("an index in %s is not a number in brackets",
					     out->text);
			continue;
		}
		step->is_arrow = sx_starts_with(at, "->");

		size_t mark = step->is_arrow ? 2 : *at == '.';
		size_t length = sx_identifier_length(at + mark);

		if (!mark || !length)
			return wrong("expected .MEMBER, ->MEMBER or [INDEX] at '%s' in %s", at,
				     out->text);
		step->member = SX_NEED(sx_arena_copy(arena, at + mark, length));
		at += mark + length;
	}
	out->steps = SX_NEED(sx_arena_copy(arena, steps, out->step_count * sizeof(*steps)));
	return NULL;
}

/* perf names a value after its last member, and a plain variable after itself and its type. */
static struct sx_error *make_name(struct sx_arena *arena, struct sx_argument *argument)
{
	argument->name = argument->variable;
	for (size_t i = 0; i < argument->step_count; i++)
		argument->name = argument->steps[i].member ?: argument->name;
	if (!argument->step_count && argument->type && is_identifier(argument->type))
		argument->name = SX_NEED(
			sx_arena_printf(arena, "%s_%s", argument->variable, argument->type));
	return NULL;
}

static struct sx_error *parse_argument(char *text, struct sx_arena *arena, struct sx_argument *out)
{
	char *value = split(text, "=");

	*out = (struct sx_argument){ .name = value ? text : NULL };
	if (value && !is_identifier(text))
		return wrong("'%s' cannot name a field: use letters, digits and _", text);
	text = value ?: text;
	out->is_user = cut_suffix(text, "@user");
	out->type = split(text, ":");
	out->is_user |= cut_suffix(text, "@user");
	out->text = text;

	size_t length = sx_identifier_length(text);

	if (strpbrk(text, "\r\n") || strpbrk(out->type ?: "", "\r\n"))
		return wrong("a value cannot run over several lines");
	if (!length)
		return *text && strchr("%$@+-\\", *text) ? NULL :
							   wrong("'%s' is not a value", text);
	out->variable = SX_NEED(sx_arena_copy(arena, text, length));
	SX_TRY(parse_steps(text + length, arena, out));
	return out->name ? NULL : make_name(arena, out);
}

static struct sx_error *parse_event(char *text, struct sx_spec *spec)
{
	char *event = split(text, ":/");

	spec->group = event ? text : NULL;
	spec->event = event ?: text;
	if (!is_identifier(text) || !is_identifier(spec->event))
		return wrong("the name of an event or group is made of letters, digits and _");
	return NULL;
}

static struct sx_error *parse_count(const char *text, const char *what, int64_t most, int64_t *out)
{
	const char *at = text;

	if (!take_number(&at, out) || *at || (uint64_t)*out > (uint64_t)most)
		return wrong("'%s' is not %s", text, what);
	return NULL;
}

/* FUNCTION[@FILE][:LINE|+OFFSET|%return], FILE:LINE or ADDRESS. */
static struct sx_error *parse_place(char *text, struct sx_spec *spec)
{
	int64_t number = 0;

	if (strchr(text, ';'))
		return wrong("lines cannot be chosen by a ;PATTERN: give the line's number");
	if (strstr(text, "::"))
		return wrong("give a C++ function by its plain name or by its mangled one");
	spec->is_return = cut_suffix(text, "%return");

	char *file = split(text, "@");
	char *line = split(text, ":") ?: (file ? split(file, ":") : NULL);
	bool is_file = !file && line && strpbrk(text, "./");
	char *offset = is_file ? NULL : split(text, "+");

	spec->is_return |= cut_suffix(text, "%return");
	spec->file = is_file ? text : file;
	spec->function = is_file ? NULL : text;
	spec->has_line = line;
	if (!*text || strchr(text, '%'))
		return wrong("expected FUNCTION, FUNCTION%%return, FUNCTION:LINE or FILE:LINE");
	if (!!line + !!offset + spec->is_return > 1)
		return wrong("a line, an offset and %%return exclude each other");
	if (line) {
		SX_TRY(parse_count(line, "a line number", INT_MAX / 2, &number));
		spec->line = number;
	} else if (offset || isdigit((uint8_t)*text)) {
		SX_TRY(parse_count(offset ?: text, offset ? "an offset" : "an address", -1,
				   &number));
		spec->offset = number;
		spec->function = offset ? text : NULL;
	}
	return NULL;
}

struct sx_error *sx_spec_parse_arguments(char *text, struct sx_arena *arena, struct sx_spec *out)
{
	SX_AUTO(sx_vec_fini) SX_VEC(struct sx_argument) arguments = {};

	for (char *word; (word = sx_next_word(&text));) {
		struct sx_argument *argument = SX_NEED(sx_vec_add(&arguments));

		if (arguments.count > SX_MAX_PROBE_ARGUMENTS)
			return sx_error_new(SX_ERR_LIMIT, "more than %d values",
					    SX_MAX_PROBE_ARGUMENTS);
		SX_TRY(parse_argument(word, arena, argument));
	}
	out->argument_count = arguments.count;
	if (arguments.count)
		out->arguments = SX_NEED(sx_arena_copy(arena, arguments.items,
						       arguments.count * sizeof(*arguments.items)));
	return NULL;
}

struct sx_error *sx_spec_parse(const char *text, struct sx_arena *arena, struct sx_spec *out)
{
	char *rest = SX_NEED(sx_arena_strdup(arena, text));
	char *first = sx_next_word(&rest);

	if (!first)
		return wrong("the probe is empty");

	char *place = split(first, "=");

	*out = (struct sx_spec){};
	if (place)
		SX_TRY(parse_event(first, out));
	SX_TRY(parse_place(place ?: first, out));
	return sx_spec_parse_arguments(rest, arena, out);
}

const struct sx_argument *sx_spec_argument(const struct sx_spec *spec, const char *name)
{
	for (size_t i = 0; i < spec->argument_count; i++)
		if (!strcmp(spec->arguments[i].name ?: "", name))
			return &spec->arguments[i];
	return NULL;
}
