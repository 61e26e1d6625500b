#include "probe/declarations.h"

#include <ctype.h>
#include <strings.h>

#include "base/letters.h"

#define wrong(...) sx_error_new(SX_ERR_USAGE, __VA_ARGS__)

struct reader {
	struct sx_declarations *set;
	struct sx_cast_parser parser;
	unsigned line;
	struct sx_spec asked; /* from the last comment */
};

static struct sx_error *take_equals(struct sx_cast_parser *p, const char *form)
{
	p->at += strspn(p->at, " \t");
	if (*p->at != '=')
		return wrong("expected %s", form);
	p->at++;
	return NULL;
}

static struct sx_error *read_rule(struct reader *r)
{
	static const char form[] = "EVENT.FIELD=TYPE";
	struct sx_cast_parser *p = &r->parser;
	size_t length = strcspn(p->at, "= \t\r\n");
	struct sx_rule rule = { SX_NEED(sx_arena_copy(p->arena, p->at, length)), .line = r->line };

	p->at += length;
	if (!strchr(rule.target, '.'))
		return wrong("expected %s", form);
	SX_TRY(take_equals(p, form));
	SX_TRY(sx_cast_parse(p, &rule.cast));
	SX_NEED(sx_vec_push(&r->set->rules, rule));
	return NULL;
}

static struct sx_error *take_new_name(struct sx_cast_parser *p, const char *form, const char **out)
{
	size_t length = sx_identifier_length(p->at);

	if (!length)
		return wrong("expected %s", form);
	*out = SX_NEED(sx_arena_copy(p->arena, p->at, length));
	p->at += length;
	return take_equals(p, form);
}

static struct sx_error *read_named_type(struct reader *r)
{
	struct sx_cast_names *names = &r->set->names;
	struct sx_cast cast;
	const char *name;

	SX_TRY(take_new_name(&r->parser, "type NAME = TYPE", &name));
	SX_TRY(sx_cast_parse(&r->parser, &cast));

	int32_t id = sx_pool_add(&names->names, sx_span_of(name));

	SX_NEED(id >= 0 && sx_vec_extend(&names->casts, id + 1));
	names->casts.items[id] = cast;
	return NULL;
}

static struct sx_error *read_constant(struct reader *r)
{
	static const char form[] = "const NAME = NUMBER";
	struct sx_cast_parser *p = &r->parser;
	struct sx_constant constant;

	SX_TRY(take_new_name(p, form, &constant.name));
	if (!sx_cast_parse_number(p, &constant.value) ||
	    !strchr("#\n", p->at[strspn(p->at, " \t\r")]))
		return wrong("expected %s", form);
	SX_NEED(sx_vec_push(&r->set->constants, constant));
	return NULL;
}

/* The kernel names the values that have no name. */
static struct sx_error *name_arguments(struct sx_spec *spec, struct sx_arena *arena)
{
	for (size_t i = 0; i < spec->argument_count; i++)
		if (!spec->arguments[i].name)
			spec->arguments[i].name = SX_NEED(sx_arena_printf(arena, "arg%zu", i + 1));
	return NULL;
}

/* "p:GROUP/EVENT PLACE VALUE..." */
static struct sx_error *read_definition(struct reader *r)
{
	struct sx_arena *arena = r->parser.arena;
	char *rest = SX_NEED(sx_arena_copy(arena, r->parser.at, strcspn(r->parser.at, "\n")));
	char *event = strchr(sx_next_word(&rest), ':') + 1, *place = sx_next_word(&rest);
	struct sx_definition definition = { event, .asked = r->asked };

	if (!place)
		return wrong("the probe %s has no place", event);
	if (strchr(event, '/'))
		*strchr(event, '/') = ':';
	definition.has_offset = *place == '/' && strchr(place, ':');
	if (definition.has_offset)
		definition.offset = strtoull(strrchr(place, ':') + 1, NULL, 0);
	SX_TRY(sx_spec_parse_arguments(rest, arena, &definition.fetched));
	SX_TRY(name_arguments(&definition.fetched, arena));
	SX_NEED(sx_vec_push(&r->set->definitions, definition));
	return NULL;
}

/* perf puts what it was asked for in a comment above the definitions. */
static struct sx_error *read_comment(struct reader *r)
{
	SX_AUTO(sx_freep) char *text = SX_NEED(strndup(r->parser.at, strcspn(r->parser.at, "\n")));
	SX_AUTO(sx_error_freep) struct sx_error *error = NULL;

	if (isgraph((uint8_t)text[1]))
		error = sx_spec_parse(text + 1, r->parser.arena, &r->asked);
	if (error || !isgraph((uint8_t)text[1]))
		r->asked = (struct sx_spec){};
	return name_arguments(&r->asked, r->parser.arena);
}

static bool is_definition(const char *line)
{
	const char *colon = line + 1 + strspn(line + 1, "0123456789");

	return strchr("prfte", *line) && *colon == ':' &&
	       strcspn(line, ".") > strcspn(line, " \t\n");
}

static bool take_keyword(struct sx_cast_parser *p, const char *word)
{
	size_t length = strlen(word);

	if (strncasecmp(p->at, word, length) || !isblank((uint8_t)p->at[length]))
		return false;
	p->at += length + strspn(p->at + length, " \t");
	return true;
}

static struct sx_error *read_statement(struct reader *r)
{
	struct sx_cast_parser *p = &r->parser;

	if (*p->at == '#' || *p->at == '%')
		return read_comment(r);
	if (is_definition(p->at))
		return read_definition(r);
	if (take_keyword(p, "type"))
		return read_named_type(r);
	return take_keyword(p, "const") ? read_constant(r) : read_rule(r);
}

static void count_lines(struct reader *r, const char **counted)
{
	for (; *counted < r->parser.at; ++*counted)
		r->line += **counted == '\n';
}

static struct sx_error *read_text(struct reader *r, const char *text)
{
	struct sx_cast_parser *p = &r->parser;
	size_t count = 0;

	for (p->at = text; *(p->at += strspn(p->at, " \t\r\n")); p->at += strcspn(p->at, "\n")) {
		count_lines(r, &text);
		if (++count > SX_MAX_DECLARATIONS)
			return sx_error_new(SX_ERR_LIMIT, "more than %d declarations and comments",
					    SX_MAX_DECLARATIONS);

		struct sx_error *error = read_statement(r);

		count_lines(r, &text);
		SX_TRY(error);
	}
	return NULL;
}

struct sx_error *sx_declarations_read(struct sx_declarations *set, const char *path)
{
	SX_AUTO(sx_file_close) struct sx_file file = {};
	struct reader r = { set, { NULL, set->arena, &set->names }, 1 };
	struct sx_span bytes;

	SX_TRY(sx_file_open_text(path, &file, &bytes));
	if (bytes.size > SX_MAX_TYPE_FILE)
		return sx_error_new(SX_ERR_LIMIT, "%s is over %d MiB, too large for a type file",
				    path, SX_MAX_TYPE_FILE >> 20);
	if (memchr(bytes.data, 0, bytes.size))
		return sx_error_advise(sx_error_new(SX_ERR_FORMAT, "%s is not text", path),
				       "a binary with debug information goes after --debuginfo");

	SX_AUTO(sx_freep) char *text = SX_NEED(strndup((const char *)bytes.data, bytes.size));
	struct sx_error *error = read_text(&r, text);

	return sx_error_wrap(error, "%s:%u", path, r.line);
}

struct sx_error *sx_declarations_add_cast(struct sx_declarations *set, const char *text)
{
	struct reader r = { set, { text + strspn(text, " \t"), set->arena, &set->names } };
	struct sx_error *error = read_rule(&r);

	if (!error && r.parser.at[strspn(r.parser.at, " \t\r\n")])
		error = wrong("there is more after the type");
	return sx_error_wrap(error, "cast '%.200s'", text);
}

void sx_declarations_fini(struct sx_declarations *set)
{
	sx_vec_fini(&set->rules);
	sx_vec_fini(&set->constants);
	sx_vec_fini(&set->definitions);
	sx_vec_fini(&set->names.casts);
	sx_pool_fini(&set->names.names);
}

bool sx_class_is_called(const struct sx_class *cls, const char *name)
{
	const char *own_colon = strchr(cls->name, ':'), *colon = strchr(name, ':');

	if (!own_colon == !colon)
		return !strcmp(cls->name, name);
	/* The kernel's text leaves the system out. */
	return own_colon ? !strcmp(own_colon + 1, name) :
			   sx_class_is_text(cls) && !strcmp(cls->name, colon + 1);
}

const struct sx_definition *sx_declarations_find(const struct sx_declarations *set,
						 const struct sx_class *cls)
{
	for (size_t i = set->definitions.count; i--;)
		if (sx_class_is_called(cls, set->definitions.items[i].event))
			return &set->definitions.items[i];
	return NULL;
}
