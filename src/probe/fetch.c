#include "probe/fetch.h"

#include <dwarf.h>

#include "probe/location.h"

enum { MOST_ELEMENTS = 64 }; /* the kernel's limit for an array */

/* A value on its way from a variable to the kernel's syntax. */
struct value {
	const struct sx_fetch_context *context;
	const struct sx_argument *argument;
	struct sx_dtype type; /* zeroed if unknown */
	struct sx_location at; /* of what @type's bit offset counts from */
};

/* Whether the README's list of fetch types has @word. */
static bool kernel_has(const struct value *value, const char *word)
{
	const char *readme = value->context->readme;

	if (!readme)
		return true;

	/* Kernels from before the list, which came in 4.9, have these. */
	const char *list = strstr(readme, " type: s8") ?: " s8, u8, string, b<bit";
	const char *end = list, *found;

	while (*(end = strchrnul(end, '\n')) && end[end[-1] == '\r' ? -2 : -1] == ',')
		end++;
	found = strstr(list, word);
	return found && found < end;
}

static struct sx_error *lacking(const char *what)
{
	return sx_error_new(SX_ERR_MISSING, "this kernel cannot fetch %s", what);
}

static struct sx_error *follow_pointer(struct value *value, struct sx_dtype pointer)
{
	struct sx_location *at = &value->at;

	if (at->kind == SX_LOCATION_ADDRESS) {
		at->kind = SX_LOCATION_STATIC;
		return NULL;
	}
	if (at->kind == SX_LOCATION_VALUE && pointer.bit_offset != at->skipped_bits)
		return sx_error_new(SX_ERR_MISSING, "it shares a register with other members");
	at->offset += pointer.bit_offset / 8;
	SX_TRY(sx_location_load(value->context->scopes, false, at));
	at->kind = SX_LOCATION_MEMORY;
	return NULL;
}

static struct sx_error *locate(struct value *value, Dwarf_Die *variable, struct sx_dtype part)
{
	return sx_location_find(value->context->scopes, variable, part.bit_offset,
				part.bit_size ?: 8 * sx_dtype_bytes(part), &value->at);
}

/* A structure may be spread over registers, so look for it once the wanted part is known. */
static struct sx_error *take_steps(struct value *value, Dwarf_Die *variable)
{
	bool follows_pointer;

	value->type = sx_dtype_of(variable);
	for (size_t i = 0; i < value->argument->step_count; i++) {
		struct sx_dtype before = value->type;

		SX_TRY(sx_dtype_step(&value->type, &value->argument->steps[i], &follows_pointer));
		if (follows_pointer && variable)
			SX_TRY(locate(value, SX_MOVE(variable), before));
		if (follows_pointer)
			SX_TRY(follow_pointer(value, before));
	}
	return variable ? locate(value, variable, value->type) : NULL;
}

static struct sx_error *fetch_string(struct value *value, const char *type, struct sx_fetch *out)
{
	if (value->argument->variable && sx_dtype_tag(value->type) != DW_TAG_array_type) {
		if (!sx_dtype_is_pointer(value->type))
			return sx_error_new(SX_ERR_USAGE, "only a pointer or an array is a string");
		SX_TRY(follow_pointer(value, value->type));
		value->type.bit_offset = 0;
	}
	if (strchr(type, '[') && !kernel_has(value, "<array-size>"))
		return lacking("arrays");
	value->at.offset += value->type.bit_offset / 8;
	out->type = type + (*type == 'u' && !kernel_has(value, "ustring"));
	return NULL;
}

/* The kernel's name for a whole integer, or an array of them. */
static struct sx_error *set_integer(struct value *value, char letter, unsigned bits,
				    struct sx_fetch *out)
{
	struct sx_arena *arena = value->context->arena;

	if (letter == 'x' && !kernel_has(value, "x8"))
		letter = 'u';
	out->type = SX_NEED(sx_arena_printf(arena, "%c%u", letter, bits));
	if (!out->cast.is_array)
		return NULL;
	if (!kernel_has(value, "<array-size>"))
		return lacking("arrays");
	if (!out->cast.length || out->cast.length > MOST_ELEMENTS)
		return sx_error_advise(sx_error_new(SX_ERR_LIMIT,
						    "the kernel fetches arrays of 1 to %d elements",
						    MOST_ELEMENTS),
				       "name one element, or give a type such as :x%u[8]", bits);
	if (value->argument->variable && value->at.kind == SX_LOCATION_VALUE)
		return sx_error_new(SX_ERR_MISSING, "the array is not in memory");
	out->type = SX_NEED(sx_arena_printf(arena, "%s[%u]", out->type, out->cast.length));
	return NULL;
}

/* Fetch @bits that lie @shift up in a container. The cast then finds them at the bottom. */
static struct sx_error *set_bitfield(struct value *value, unsigned bits, unsigned shift,
				     unsigned container, struct sx_fetch *out)
{
	if (!kernel_has(value, "b<bit")) {
		out->cast.bits = bits;
		out->cast.shift = shift;
		out->cast.container = container;
		return set_integer(value, 'u', container, out);
	}
	out->cast.shift = 0;
	out->cast.container = out->cast.container ? container : 0;
	out->type = SX_NEED(
		sx_arena_printf(value->context->arena, "b%u@%u/%u", bits, shift, container));
	return NULL;
}

/* A bitfield, or a member that shares a register with others. */
static struct sx_error *fetch_bits(struct value *value, unsigned bits, struct sx_fetch *out)
{
	const struct sx_binary *binary = value->context->scopes->binary;
	int64_t first = value->type.bit_offset, start = value->at.skipped_bits;
	unsigned container = sx_binary_long_bits(binary);

	if (value->at.kind != SX_LOCATION_VALUE) {
		container = SX_MAX(8 * SX_MIN(sx_dtype_bytes(value->type), 8), 8);
		start = first & -(int64_t)container;
		/* In a packed structure it can cross the edge of its type's container. */
		if (first - start + bits > container)
			start = first & -8;
		while (first - start + bits > container && container < 64)
			container *= 2;
		value->at.offset += start / 8;
	}
	if ((uint64_t)(first - start) + bits > container)
		return sx_error_new(SX_ERR_MISSING, "it is spread over more than %u bits",
				    container);

	unsigned shift = first - start;

	return set_bitfield(value, bits,
			    sx_binary_is_big_endian(binary) ? container - shift - bits : shift,
			    container, out);
}

/* Apply what follows the colon over the variable's own type. *@letter is the kernel's base. */
static struct sx_error *take_given_type(struct value *value, struct sx_cast *cast, char *letter)
{
	const char *type = value->argument->type;
	struct sx_cast_parser parser = { type, value->context->arena };
	struct sx_cast own = *cast;
	unsigned long_bits = sx_binary_long_bits(value->context->scopes->binary);

	if (*type && !type[1] && strchr("usx", *type))
		*cast = (struct sx_cast){ SX_INT, *type == 'x' ? SX_SHOW_HEX : SX_SHOW_DECIMAL,
					  .is_signed = *type == 's' };
	else if (!strcmp(type, "symstr"))
		*cast = (struct sx_cast){ SX_INT, SX_SHOW_SYMBOL };
	else
		SX_TRY(sx_cast_parse(&parser, cast));
	if (cast->kind == SX_STRING)
		return sx_error_new(SX_ERR_USAGE, "write string in lower case");
	if (!cast->bits) {
		cast->bits = cast->show == SX_SHOW_CHAR ? 8 : (own.bits ?: long_bits);
		cast->container = cast->show == SX_SHOW_CHAR ? 0 : own.container;
		cast->is_signed |= cast->show == SX_SHOW_ERRNO ||
				   (cast->meaning && cast->meaning->enum_count && own.is_signed);
	}
	if (!cast->is_array && own.is_array) {
		cast->is_array = cast->bits == own.bits;
		cast->length = own.length;
	}
	*letter = cast->is_signed ? 's' : (cast->show == SX_SHOW_DECIMAL ? 'u' : 'x');
	if (!cast->is_array || !sx_dtype_is_pointer(value->type) || !value->argument->variable)
		return NULL;
	SX_TRY(follow_pointer(value, value->type));
	value->type = (struct sx_dtype){};
	return NULL;
}

/* The kernel's own type for characters and symbols, where the user asked for it and it exists. */
static bool is_passed_on(const struct value *value)
{
	static const char *const types[] = { " char", " symbol", " symstr" };
	const char *type = value->argument->type ?: "";

	for (size_t i = 0; i < SX_COUNT(types); i++)
		if (!strcmp(type, types[i] + 1) ||
		    (sx_starts_with(type, types[i] + 1) && type[strlen(types[i] + 1)] == '['))
			return kernel_has(value, types[i]) &&
			       (!i || value->context->scopes->binary->kind != SX_BINARY_PROGRAM);
	return false;
}

static struct sx_error *fetch_number(struct value *value, struct sx_fetch *out)
{
	struct sx_cast *cast = &out->cast;
	const char *given = value->argument->type;
	unsigned own_bits = value->type.bit_size ?: 8 * SX_MIN(sx_dtype_bytes(value->type), 16);
	char letter = cast->is_signed ? 's' : 'x';

	if (given)
		SX_TRY(take_given_type(value, cast, &letter));
	else if (!cast->bits && own_bits >= 8 && own_bits <= 64 && !(own_bits & (own_bits - 1)))
		*cast = (struct sx_cast){ SX_INT, SX_SHOW_HEX, own_bits };
	if (!cast->bits)
		return sx_error_advise(
			sx_error_new(SX_ERR_MISSING, "it is too large for one value"),
			"name a member or an element, or give a :TYPE");
	out->has_cast = true;
	if (value->type.bit_size) {
		cast->bits = own_bits;
		cast->container = 64;
	}
	if (value->type.bit_size || (value->at.kind == SX_LOCATION_VALUE && !cast->is_array &&
				     own_bits && value->type.bit_offset != value->at.skipped_bits))
		return fetch_bits(value, SX_MIN(own_bits, cast->bits), out);
	value->at.offset += value->type.bit_offset / 8;
	if (cast->container)
		return set_bitfield(value, cast->bits, cast->shift, cast->container, out);
	SX_TRY(set_integer(value, letter, cast->bits, out));
	if (is_passed_on(value)) {
		out->type = given;
		out->has_cast = strcmp(given, "symstr");
	}
	return NULL;
}

/* An argument in the kernel's own syntax. Only a returned value has a type that we know. */
static struct sx_error *take_as_given(struct value *value)
{
	const struct sx_fetch_context *context = value->context;
	const char *text = value->argument->text;

	if (strlen(text) >= sizeof(value->at.base))
		return sx_error_new(SX_ERR_LIMIT, "it is too long");
	if (strstr(text, "$retval") && !context->is_return)
		return sx_error_new(SX_ERR_USAGE, "only a %%return probe has one");
	memcpy(value->at.base, text, strlen(text) + 1);
	if (!strcmp(text, "$retval") && context->scopes->count)
		value->type = sx_dtype_of(context->scopes->nest);
	return NULL;
}

static struct sx_error *choose_type(struct value *value, struct sx_fetch *out)
{
	const struct sx_argument *argument = value->argument;
	const char *type = argument->type;

	SX_TRY(sx_dtype_cast(value->type, value->context->arena, &out->cast));
	if (!type && out->cast.is_array && out->cast.show == SX_SHOW_CHAR)
		type = "string";
	if (type && sx_starts_with(type + (*type == 'u'), "string"))
		return fetch_string(value, type, out);
	if (argument->variable || type)
		return fetch_number(value, out);
	if (out->cast.kind == SX_FLOAT)
		return sx_error_new(SX_ERR_MISSING,
				    "it is in a register that the kernel cannot read");
	/* The kernel records a whole register. */
	out->has_cast = out->cast.bits &&
			out->cast.bits <= sx_binary_long_bits(value->context->scopes->binary);
	return NULL;
}

struct sx_error *sx_fetch_make(const struct sx_fetch_context *context,
			       const struct sx_argument *argument, Dwarf_Die *variable,
			       struct sx_fetch *out)
{
	struct value value = { context, argument };

	*out = (struct sx_fetch){};
	SX_TRY(variable ? take_steps(&value, variable) : take_as_given(&value));
	SX_TRY(choose_type(&value, out));
	/* Kernels from before "+u" read a process's memory without it. */
	SX_TRY(sx_location_load(context->scopes,
				argument->is_user && strstr(context->readme ?: "[u]", "[u]"),
				&value.at));
	if (strchr(value.at.base, '\\') && context->readme && !strstr(context->readme, "imm-value"))
		return lacking("constants, and this is one");
	out->value = SX_NEED(sx_arena_strdup(context->arena, value.at.base));
	return NULL;
}
