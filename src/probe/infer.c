#include "probe/infer.h"

#include <dwarf.h>
#include <limits.h>

#include "probe/scope.h"
#include "tracepoint/format.h"

/* perf names a value after its last member, so members are searched too, the nearest first. */
enum { MOST_DEPTH = 4, MOST_MEMBERS = 30000 };

/* A field in search of its variable. */
struct open_field {
	struct sx_field *field;
	struct sx_cast cast;
	unsigned rank; /* of @cast; lower is likelier */
	bool is_disputed; /* another type has the same rank */
};

struct inference {
	const struct sx_hit *hit;
	struct sx_arena *arena;
	struct sx_scopes scopes;
	sx_variables locals;
	SX_VEC(struct open_field) fields;
	SX_VEC(struct sx_dtype) structures; /* to search, in order of depth */
	struct sx_map seen;
	unsigned depth;
	size_t members;
	struct sx_error *error;
};

static void inference_fini(struct inference *in)
{
	sx_vec_fini(&in->locals);
	sx_vec_fini(&in->fields);
	sx_vec_fini(&in->structures);
	sx_map_fini(&in->seen);
}

enum fit { NO_FIT, EXACT, WIDER };

/* A value with no type is fetched as a whole register, and text does not show widths. */
static enum fit fit_of(const struct inference *in, const struct sx_cast *cast,
		       const struct sx_type *type)
{
	unsigned bits = cast->container ?: cast->bits;

	if (!bits || cast->is_array != (type->kind == SX_ARRAY))
		return NO_FIT;
	if (cast->is_array)
		return type->element->bits == bits ? EXACT : NO_FIT;
	if (sx_class_is_text(in->hit->cls))
		return type->bits >= bits ? EXACT : NO_FIT;
	if (type->bits == bits)
		return cast->show == SX_SHOW_POINTER && type->is_signed ? NO_FIT : EXACT;
	return type->bits > bits && cast->kind == SX_INT ? WIDER : NO_FIT;
}

static bool is_same_cast(const struct sx_cast *a, const struct sx_cast *b)
{
	SX_AUTO(sx_buf_fini) struct sx_buf left = {}, right = {};

	sx_cast_format(a, &left);
	sx_cast_format(b, &right);
	return !strcmp(sx_buf_string(&left), sx_buf_string(&right));
}

/* The name of an array or a pointer also stands for its elements. */
static struct sx_error *offer(struct inference *in, struct open_field *open, struct sx_dtype type)
{
	const struct sx_type *recorded = &open->field->type;
	struct sx_cast cast;

	SX_TRY(sx_dtype_cast(type, in->arena, &cast));

	enum fit fit = fit_of(in, &cast, recorded);

	if (!fit && (sx_dtype_is_pointer(type) || sx_dtype_tag(type) == DW_TAG_array_type)) {
		SX_TRY(sx_dtype_cast(sx_dtype_target(type), in->arena, &cast));
		cast.is_array = recorded->kind == SX_ARRAY;
		fit = fit_of(in, &cast, recorded) == EXACT ? EXACT : NO_FIT;
	}

	/* To narrow a field hides bits, so that takes a close variable and no better one nearby. */
	unsigned rank = 2 * in->depth + (fit == WIDER ? 3 : 0);

	/* More bits than a bitfield has: this is something else, such as its whole container. */
	if (cast.container &&
	    !sx_value_fits(in->hit->values[open->field - in->hit->cls->fields], cast.bits, false))
		return NULL;
	cast.length = 0;
	if (!fit || (fit == WIDER && in->depth > 1) || rank > open->rank)
		return NULL;
	open->is_disputed =
		rank == open->rank && (open->is_disputed || !is_same_cast(&cast, &open->cast));
	open->cast = cast;
	open->rank = rank;
	return NULL;
}

static struct sx_dtype structure_in(struct sx_dtype type)
{
	if (sx_dtype_is_pointer(type) || sx_dtype_tag(type) == DW_TAG_array_type)
		type = sx_dtype_target(type);
	return sx_dtype_is_struct(type) ? type : (struct sx_dtype){};
}

static bool take_steps(struct sx_dtype *type, const struct sx_step *steps, size_t count)
{
	SX_AUTO(sx_error_freep) struct sx_error *error = NULL;

	for (size_t i = 0; i < count && !error; i++)
		error = sx_dtype_step(type, &steps[i], &(bool){ false });
	return !error;
}

/* Offer a variable or member to the fields called NAME or NAME_MEMBER, and queue its members. */
static struct sx_error *consider(struct inference *in, const char *name, struct sx_dtype type)
{
	struct sx_dtype structure = structure_in(type);
	size_t length = strlen(name);

	sx_vec_each(open, &in->fields) {
		const char *own = open->field->name;
		struct sx_dtype member = structure;

		if (strncmp(own, name, length))
			continue;
		if (!own[length])
			SX_TRY(offer(in, open, type));
		else if (own[length] == '_' &&
			 take_steps(&member, &(struct sx_step){ own + length + 1 }, 1))
			SX_TRY(offer(in, open, member));
	}
	if (structure.die.addr &&
	    !(*SX_NEED(sx_map_insert(&in->seen, (uintptr_t)structure.die.addr)))++)
		SX_NEED(sx_vec_push(&in->structures, structure));
	return NULL;
}

static bool consider_member(const char *name, struct sx_dtype member, void *context)
{
	struct inference *in = context;

	in->error = consider(in, name, member);
	return in->error || ++in->members > MOST_MEMBERS;
}

static bool can_improve(const struct inference *in)
{
	sx_vec_each(open, &in->fields)
		if (open->rank >= 2 * in->depth)
			return in->depth <= MOST_DEPTH && in->members <= MOST_MEMBERS;
	return false;
}

/* A function returns a float in a register that probes do not record. */
static struct sx_dtype returned_type(struct inference *in)
{
	struct sx_dtype type = sx_dtype_of(in->scopes.nest);

	return sx_dtype_is_float(type) ? (struct sx_dtype){} : type;
}

static struct sx_error *search(struct inference *in)
{
	static const char *const results[] = { "arg1", "ret", "retval", "result", "rc", "rv" };
	Dwarf_Die global;
	size_t next = 0;

	for (size_t i = 0; in->hit->is_return && i < SX_COUNT(results); i++)
		SX_TRY(consider(in, results[i], returned_type(in)));
	sx_vec_each(local, &in->locals)
		if (local->is_parameter || !in->hit->is_return)
			SX_TRY(consider(in, local->name, sx_dtype_of(&local->die)));
	in->depth = 1;
	sx_vec_each(open, &in->fields)
		if (open->rank && sx_scopes_global(&in->scopes, open->field->name, false, &global))
			SX_TRY(offer(in, open, sx_dtype_of(&global)));
	for (; can_improve(in); in->depth++)
		for (size_t end = in->structures.count; next < end; next++)
			if (sx_dtype_each_member(in->structures.items[next], consider_member, in))
				return in->error;
	return NULL;
}

/* Compilers leave out the declarations that a source file does not use. */
static struct sx_error *search_other_files(struct inference *in, struct open_field *open)
{
	const struct sx_binary_symbol *symbol =
		sx_binary_symbol_named(in->scopes.binary, open->field->name);
	Dwarf_Die global;

	if (!symbol || symbol->is_function || symbol->is_local ||
	    !sx_scopes_global(&in->scopes, open->field->name, true, &global))
		return NULL;
	return offer(in, open, sx_dtype_of(&global));
}

/* Those of an inlined function come first, then those of the functions that it is inlined in. */
static struct sx_error *find_locals(struct inference *in)
{
	struct sx_scopes *scopes = &in->scopes;

	for (size_t i = 0; i < scopes->count; i++)
		if (in->hit->is_return ||
		    sx_hit_is_named_after(in->hit, dwarf_diename(&scopes->nest[i])))
			sx_scopes_stay_in(scopes, i);
	for (struct sx_scopes outer = *scopes; outer.count;
	     outer.count = sx_scopes_function(&outer))
		SX_TRY(sx_scopes_locals(&outer, &in->locals));
	return NULL;
}

/* Whether the probe asked for a symbol or a character, which only its print fmt shows. */
static bool has_chosen_form(const struct sx_field *field)
{
	static const char *const forms[] = { "=%pS", "={%pS", "='%c'", "={'%c'" };
	const struct sx_format *format = sx_class_format(field->cls);
	SX_AUTO(sx_buf_fini) struct sx_buf text = {};

	for (size_t i = 0; format && i < SX_COUNT(forms); i++, text.size = 0) {
		sx_buf_printf(&text, " %s%s", field->name, forms[i]);
		if (memmem(format->print_fmt.data, format->print_fmt.size, text.data, text.size))
			return true;
	}
	return false;
}

static bool is_open(const struct sx_field *field)
{
	const struct sx_type *type =
		field->type.kind == SX_ARRAY ? field->type.element : &field->type;

	return field->scope == SX_SCOPE_PAYLOAD && !field->is_cast && type->kind == SX_INT &&
	       !sx_starts_with(field->name, "__probe_") && !has_chosen_form(field);
}

/* The type of what perf was asked for; zeroed if the user gave one, or if it is unknown. */
static struct sx_dtype type_asked_for(struct inference *in, const struct sx_argument *argument)
{
	struct sx_variable *local =
		argument->variable ? sx_variables_find(&in->locals, argument->variable) : NULL;
	Dwarf_Die die = local ? local->die : (Dwarf_Die){};

	if (argument->type)
		return (struct sx_dtype){};
	if (!argument->variable)
		return strcmp(argument->text, "$retval") ? (struct sx_dtype){} : returned_type(in);
	if (!local && !sx_scopes_global(&in->scopes, argument->variable, true, &die))
		return (struct sx_dtype){};

	struct sx_dtype type = sx_dtype_of(&die);

	return take_steps(&type, argument->steps, argument->step_count) ? type :
									  (struct sx_dtype){};
}

/* perf has counted the bits of a bitfield from the wrong end. */
static void check_bitfield(const struct inference *in, const struct sx_argument *fetched,
			   struct sx_dtype type)
{
	struct sx_cast_parser parser = { fetched && fetched->type ? fetched->type : "", in->arena };
	struct sx_cast cast;
	SX_AUTO(sx_error_freep) struct sx_error *error = sx_cast_parse(&parser, &cast);

	if (error || !type.bit_size || !cast.container)
		return;

	unsigned first = (uint64_t)type.bit_offset % cast.container;
	unsigned shift = sx_binary_is_big_endian(in->scopes.binary) ?
				 cast.container - first - type.bit_size :
				 first;

	if (first + type.bit_size <= cast.container && shift != cast.shift)
		sx_source_note(
			in->hit->cls->source, SX_NOTE_REMARK,
			"%s.%s holds the wrong bits: its probe fetched %s, and the member is "
			"b%u@%u/%u",
			in->hit->cls->name, fetched->name, fetched->type, type.bit_size, shift,
			cast.container);
}

static struct sx_error *conclude(const struct open_field *open)
{
	return open->rank == UINT_MAX || open->is_disputed ?
		       NULL :
		       sx_cast_apply(&open->cast, open->field);
}

/* Settle the field if its definition says what it is; otherwise leave it to the search. */
static struct sx_error *add_field(struct inference *in, struct sx_field *field,
				  const struct sx_definition *definition)
{
	struct open_field open = { field, .rank = UINT_MAX };
	const struct sx_argument *fetched =
		definition ? sx_spec_argument(&definition->fetched, field->name) : NULL;
	const struct sx_argument *asked =
		fetched ? sx_spec_argument(&definition->asked, field->name) : NULL;

	if (!asked && fetched && !strcmp(fetched->text, "$retval"))
		asked = fetched;
	if (!asked) {
		SX_NEED(sx_vec_push(&in->fields, open));
		return NULL;
	}

	struct sx_dtype type = type_asked_for(in, asked);

	check_bitfield(in, fetched, type);
	SX_TRY(offer(in, &open, type));
	return conclude(&open);
}

struct sx_error *sx_hit_infer_types(const struct sx_hit *hit,
				    const struct sx_definition *definition)
{
	SX_AUTO(inference_fini) struct inference in = { hit, &hit->cls->source->arena };

	sx_scopes_find(hit->place.binary, hit->place.address, &in.scopes);
	if (!in.scopes.count)
		return NULL;
	SX_TRY(find_locals(&in));
	for (size_t i = 0; i < hit->cls->field_count; i++)
		if (is_open(&hit->cls->fields[i]))
			SX_TRY(add_field(&in, &hit->cls->fields[i], definition));
	SX_TRY(search(&in));
	sx_vec_each(open, &in.fields) {
		if (open->rank == UINT_MAX)
			SX_TRY(search_other_files(&in, open));
		SX_TRY(conclude(open));
	}
	return NULL;
}
