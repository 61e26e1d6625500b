/* TSDL's declarations: names for types, structures, variants and arrays. */
#include "read/ctf/tsdl.h"

static const char *const space_names[] = { "type", "structure", "variant", "enumeration" };

static const char *const scope_prefixes[CTF_SCOPE_COUNT] = {
	"trace.packet.header.",	 "stream.packet.context.", "stream.event.header.",
	"stream.event.context.", "event.context.",	   "event.fields.",
};

struct sx_error *sx_tsdl_enter(struct tsdl *p, size_t *outer)
{
	*outer = p->block_start;
	p->block_start = p->bindings.count;
	return sx_tsdl_expect(p, '{');
}

void sx_tsdl_leave(struct tsdl *p, size_t outer)
{
	while (p->bindings.count > p->block_start) {
		const struct tsdl_binding *binding = &p->bindings.items[--p->bindings.count];

		*sx_map_find(&p->bound, binding->key) = binding->hidden;
		p->epoch++;
	}
	p->block_start = outer;
}

static struct sx_error *bind(struct tsdl *p, enum tsdl_space space, struct tsdl_token name,
			     struct ctf_type *type)
{
	uint64_t key = (uint64_t)name.id * SPACE_COUNT + space;
	uint64_t *index = SX_NEED(sx_map_insert(&p->bound, key));

	if (*index > p->block_start)
		return sx_ctf_invalid(p->meta, name.where, "the %s '%s' is declared twice",
				      space_names[space], sx_pool_text(&p->meta->names, name.id));
	SX_NEED(sx_vec_push(&p->bindings, (struct tsdl_binding){ key, type, *index }));
	*index = p->bindings.count;
	p->epoch++;
	return NULL;
}

static struct sx_error *look_up(struct tsdl *p, enum tsdl_space space, struct tsdl_token name,
				struct ctf_type **out)
{
	if (name.id < 0)
		return sx_tsdl_unexpected(p, "a name or '{'");

	const uint64_t *index = sx_map_find(&p->bound, (uint64_t)name.id * SPACE_COUNT + space);

	if (!index || !*index)
		return sx_ctf_invalid(p->meta, name.where, "no %s is named '%s'",
				      space_names[space], sx_pool_text(&p->meta->names, name.id));
	*out = p->bindings.items[*index - 1].type;
	return NULL;
}

static bool at_identifier(const struct tsdl *p)
{
	return p->token.kind == TOKEN_WORD && p->token.id >= TSDL_KEYWORD_COUNT;
}

/* Its id is -1 if there is none. */
static struct tsdl_token optional_name(struct tsdl *p)
{
	struct tsdl_token name = p->token;

	if (at_identifier(p))
		sx_tsdl_next(p);
	else
		name.id = -1;
	return name;
}

static void skip_const(struct tsdl *p)
{
	while (sx_tsdl_is(p, TSDL_CONST))
		sx_tsdl_next(p);
}

/* An alias: an identifier or words such as "unsigned long", then any stars. */
static struct sx_error *read_alias_name(struct tsdl *p, struct tsdl_token *out)
{
	SX_AUTO(sx_buf_fini) struct sx_buf joined = {};

	skip_const(p);
	*out = optional_name(p);
	skip_const(p);
	if (out->id >= 0 && p->token.kind != '*')
		return NULL;
	if (out->id >= 0)
		sx_buf_printf(&joined, " %s", sx_pool_text(&p->meta->names, out->id));
	for (; out->id < 0 && p->token.kind == TOKEN_WORD && p->token.id <= TSDL_LAST_C_TYPE;
	     skip_const(p)) {
		sx_buf_printf(&joined, " %s", sx_pool_text(&p->meta->names, p->token.id));
		sx_tsdl_next(p);
	}
	if (!joined.size)
		return sx_tsdl_unexpected(p, "the name of a type");
	for (; sx_tsdl_accept(p, '*'); skip_const(p))
		sx_buf_text(&joined, " *");
	out->id = sx_pool_add(&p->meta->names, sx_span_of(sx_buf_string(&joined) + !joined.failed));
	return out->id < 0 ? sx_error_nomem() : NULL;
}

/* Read where a length or a tag is. A length in the environment is a constant, with no path. */
static struct sx_error *read_path(struct tsdl *p, struct ctf_type *type)
{
	struct ctf_path head = { CTF_FROM_NEAREST, .count = 1, .where = p->token.where };
	bool is_keyword = p->token.kind == TOKEN_WORD && !at_identifier(p);
	const char *text;

	SX_TRY(sx_tsdl_dotted(p, &text));
	if (is_keyword && type->kind != CTF_VARIANT && sx_starts_with(text, "env.")) {
		sx_vec_each(setting, &p->meta->environment) {
			if (!setting->text && !strcmp(setting->name, text + strlen("env."))) {
				type->length = setting->number;
				return NULL;
			}
		}
	}
	for (size_t i = 0; i < CTF_SCOPE_COUNT && is_keyword && head.from != CTF_FROM_SCOPE; i++) {
		if (sx_starts_with(text, scope_prefixes[i])) {
			text += strlen(scope_prefixes[i]);
			head.from = CTF_FROM_SCOPE;
			head.scope = i;
		}
	}
	if (is_keyword && head.from != CTF_FROM_SCOPE)
		return sx_ctf_invalid(p->meta, head.where, "'%s' does not name a field", text);
	for (const char *at = text; *at; at++)
		head.count += *at == '.';

	struct ctf_path *path = SX_NEED(
		sx_arena_take(&p->meta->arena, sizeof(*path) + head.count * sizeof(*path->names)));

	*path = head;
	for (size_t i = 0; i < head.count; i++) {
		struct sx_span name = { (const uint8_t *)text, strcspn(text, ".") };

		path->names[i] = SX_NEED(sx_ctf_intern(p->meta, name));
		text += name.size + 1;
	}
	type->path = path;
	return NULL;
}

static struct sx_error *too_deep(const struct tsdl *p)
{
	return sx_ctf_invalid(p->meta, p->token.where, "types nest deeper than %d", CTF_MAX_DEPTH);
}

/* Wrap *@type in an array for each "[...]" here. The first is the outermost. */
static struct sx_error *read_dimensions(struct tsdl *p, unsigned depth, struct ctf_type **type)
{
	size_t where = p->token.where;

	if (!sx_tsdl_accept(p, '['))
		return NULL;
	if (depth > CTF_MAX_DEPTH)
		return too_deep(p);

	struct ctf_type array = { .kind = CTF_ARRAY, .align = 1 };

	if (p->token.kind == TOKEN_NUMBER) {
		array.length = p->token.number;
		sx_tsdl_next(p);
	} else if (p->token.kind == TOKEN_WORD) {
		SX_TRY(read_path(p, &array));
	} else {
		return sx_tsdl_unexpected(p, "a length");
	}
	SX_TRY(sx_tsdl_expect(p, ']'));
	SX_TRY(read_dimensions(p, depth + 1, type));
	if ((*type)->is_character)
		array = (struct ctf_type){
			{ SX_STRING },		CTF_BYTES,	   .unit = 1, .align = 8,
			.length = array.length, .path = array.path
		};
	else
		array.element = *type;
	return sx_ctf_add_type(p->meta, where, &array, type);
}

static struct sx_error *add_member(struct tsdl *p, struct tsdl_token name, struct ctf_type *type)
{
	const char *declared = sx_pool_text(&p->meta->names, name.id);
	const struct ctf_type *inner = type;

	while (inner->element)
		inner = inner->element;
	if (inner->kind == CTF_VARIANT && !inner->path)
		return sx_ctf_invalid(p->meta, name.where, "the variant '%s' has no tag", declared);
	/* One underscore is an escape, so that a field can have a keyword's name. */
	SX_NEED(sx_vec_push(&p->members, (struct ctf_member){ declared + (declared[0] == '_'),
							      declared, type }));
	return NULL;
}

/* Read the members in braces. They stay on the parser's stack, above *@first. */
static struct sx_error *read_members(struct tsdl *p, size_t *first)
{
	size_t outer;

	*first = p->members.count;
	SX_TRY(sx_tsdl_enter(p, &outer));
	while (!sx_tsdl_accept(p, '}'))
		SX_TRY(sx_tsdl_declaration(p, true));
	sx_tsdl_leave(p, outer);
	return NULL;
}

static struct sx_error *add_compound(struct tsdl *p, size_t where, struct ctf_type *type,
				     size_t first, struct ctf_type **out)
{
	type->member_count = p->members.count - first;
	type->members = type->member_count ? p->members.items + first : NULL;
	p->members.count = first;
	return sx_ctf_add_type(p->meta, where, type, out);
}

static struct sx_error *read_struct(struct tsdl *p, struct tsdl_token name, struct ctf_type **out)
{
	struct ctf_type type = { .kind = CTF_STRUCT, .align = 1 };
	size_t first;

	if (p->token.kind != '{')
		return look_up(p, SPACE_STRUCT, name, out);
	SX_TRY(read_members(p, &first));
	if (sx_tsdl_is(p, TSDL_ALIGN)) {
		sx_tsdl_next(p);
		SX_TRY(sx_tsdl_expect(p, '('));
		type.align = SX_MIN(p->token.number, UINT32_MAX);
		if (!sx_tsdl_accept(p, TOKEN_NUMBER))
			return sx_tsdl_unexpected(p, "an alignment");
		SX_TRY(sx_tsdl_expect(p, ')'));
	}
	SX_TRY(add_compound(p, name.where, &type, first, out));
	return name.id < 0 ? NULL : bind(p, SPACE_STRUCT, name, *out);
}

static struct sx_error *read_variant(struct tsdl *p, struct tsdl_token name, struct ctf_type **out)
{
	struct ctf_type type = { .kind = CTF_VARIANT, .align = 1 };
	size_t first;

	if (sx_tsdl_accept(p, '<')) {
		SX_TRY(read_path(p, &type));
		SX_TRY(sx_tsdl_expect(p, '>'));
	}
	if (p->token.kind != '{') {
		SX_TRY(look_up(p, SPACE_VARIANT, name, out));
		*out = SX_NEED(sx_arena_copy(&p->meta->arena, *out, sizeof(**out)));
		(*out)->path = type.path ?: (*out)->path;
		return NULL;
	}
	SX_TRY(read_members(p, &first));
	SX_TRY(add_compound(p, name.where, &type, first, out));
	return name.id < 0 ? NULL : bind(p, SPACE_VARIANT, name, *out);
}

static struct sx_error *read_enum(struct tsdl *p, struct tsdl_token name, struct ctf_type **out)
{
	struct tsdl_token fallback = { .where = name.where,
				       .id = sx_pool_find(&p->meta->names, sx_span_of("int")) };
	struct ctf_type *base;

	if (sx_tsdl_accept(p, ':'))
		SX_TRY(sx_tsdl_type(p, &base));
	else if (p->token.kind == '{')
		SX_TRY(look_up(p, SPACE_ALIAS, fallback, &base));
	else
		return look_up(p, SPACE_ENUM, name, out);
	SX_TRY(sx_tsdl_enumerators(p, base, out));
	return name.id < 0 ? NULL : bind(p, SPACE_ENUM, name, *out);
}

static bool at_tagged_type(const struct tsdl *p)
{
	return sx_tsdl_is(p, TSDL_STRUCT) || sx_tsdl_is(p, TSDL_VARIANT) ||
	       sx_tsdl_is(p, TSDL_ENUM);
}

static struct sx_error *read_type(struct tsdl *p, struct ctf_type **out)
{
	struct tsdl_token first = p->token;

	if (sx_tsdl_is(p, TSDL_INTEGER) || sx_tsdl_is(p, TSDL_FLOATING_POINT) ||
	    sx_tsdl_is(p, TSDL_STRING))
		return sx_tsdl_scalar(p, out);
	if (!at_tagged_type(p))
		return read_alias_name(p, &first) ?: look_up(p, SPACE_ALIAS, first, out);
	sx_tsdl_next(p);
	if (first.id == TSDL_STRUCT)
		return read_struct(p, optional_name(p), out);
	return (first.id == TSDL_ENUM ? read_enum : read_variant)(p, optional_name(p), out);
}

/*
 * The end of the `integer {...}` or `struct {...}` here. NULL: there is none, or only the parser
 * can tell its end, as it has a comment, a string or an alignment.
 */
static const char *find_end(const struct tsdl *p)
{
	const char *at = p->text + p->at + strspn(p->text + p->at, " ");

	if (*at != '{' || !(sx_tsdl_is(p, TSDL_INTEGER) || sx_tsdl_is(p, TSDL_STRUCT)))
		return NULL;
	for (size_t depth = 0; *at == '{' || *at == '}'; at += 1 + strcspn(at + 1, "{}/\"'")) {
		depth += *at == '{' ? 1 : -1;
		if (!depth)
			return sx_tsdl_is(p, TSDL_INTEGER) || at[1] == ';' ? at + 1 : NULL;
	}
	return NULL;
}

static struct sx_error *read_type_once(struct tsdl *p, struct ctf_type **out)
{
	const char *start = p->text + p->token.where;
	const char *end = p->depth <= CTF_SPELLING_DEPTH ? find_end(p) : NULL;

	if (!end)
		return read_type(p, out);

	ssize_t index = sx_ctf_spelling(
		p->meta, (struct sx_span){ (const uint8_t *)start, end - start }, p->epoch);

	SX_NEED(index >= 0);
	*out = p->meta->spellings.items[index].type;
	if (*out) {
		p->at = end - p->text;
		sx_tsdl_next(p);
		return NULL;
	}
	SX_TRY(read_type(p, out));
	sx_ctf_learn_spelling(p->meta, index, *out);
	return NULL;
}

struct sx_error *sx_tsdl_type(struct tsdl *p, struct ctf_type **out)
{
	if (p->depth++ > CTF_MAX_DEPTH)
		return too_deep(p);
	skip_const(p);
	SX_TRY(read_type_once(p, out));
	skip_const(p);
	p->depth--;
	return NULL;
}

bool sx_tsdl_at_declaration(const struct tsdl *p)
{
	return sx_tsdl_is(p, TSDL_TYPEALIAS) || sx_tsdl_is(p, TSDL_TYPEDEF) || at_tagged_type(p);
}

static struct sx_error *read_typealias(struct tsdl *p)
{
	struct tsdl_token name;
	struct ctf_type *type;

	sx_tsdl_next(p);
	SX_TRY(sx_tsdl_type(p, &type));
	SX_TRY(read_dimensions(p, 0, &type));
	if (!sx_tsdl_accept(p, TOKEN_IS_TYPE))
		return sx_tsdl_unexpected(p, "':='");
	SX_TRY(read_alias_name(p, &name));
	return bind(p, SPACE_ALIAS, name, type);
}

/* Read "a, b[2]": members, or with @is_typedef names for types. */
static struct sx_error *read_declarators(struct tsdl *p, struct ctf_type *base, bool is_typedef)
{
	do {
		struct tsdl_token name = optional_name(p);
		struct ctf_type *type = base;

		if (name.id < 0)
			return sx_tsdl_unexpected(p, "a name that is not a keyword");
		SX_TRY(read_dimensions(p, 0, &type));
		SX_TRY(is_typedef ? bind(p, SPACE_ALIAS, name, type) : add_member(p, name, type));
	} while (sx_tsdl_accept(p, ','));
	return NULL;
}

struct sx_error *sx_tsdl_declaration(struct tsdl *p, bool takes_members)
{
	bool is_typedef = sx_tsdl_is(p, TSDL_TYPEDEF);
	struct ctf_type *type;

	if (sx_tsdl_is(p, TSDL_TYPEALIAS))
		return read_typealias(p) ?: sx_tsdl_expect(p, ';');
	if (is_typedef)
		sx_tsdl_next(p);
	SX_TRY(sx_tsdl_type(p, &type));
	/* As in C, "typedef" may also follow the type. */
	if (!is_typedef && sx_tsdl_is(p, TSDL_TYPEDEF)) {
		is_typedef = true;
		sx_tsdl_next(p);
	}
	if (is_typedef || (takes_members && p->token.kind != ';'))
		SX_TRY(read_declarators(p, type, is_typedef));
	return sx_tsdl_expect(p, ';');
}
