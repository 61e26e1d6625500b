#include "probe/dwarf_type.h"

#include <dwarf.h>

#include "base/nearest.h"

static bool number_of(Dwarf_Die *die, unsigned name, Dwarf_Word *out)
{
	Dwarf_Attribute attribute;

	return !dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), out);
}

struct sx_dtype sx_dtype_of(Dwarf_Die *die)
{
	Dwarf_Attribute attribute;
	Dwarf_Die type;

	if (!dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), &type) ||
	    dwarf_peel_type(&type, &type))
		return (struct sx_dtype){};
	/* With -fdebug-types-section, this entry only names the real one. */
	dwarf_formref_die(dwarf_attr(&type, DW_AT_signature, &attribute), &type);
	return (struct sx_dtype){ type };
}

int sx_dtype_tag(struct sx_dtype type)
{
	return type.die.addr ? dwarf_tag(&type.die) : 0;
}

bool sx_dtype_is_pointer(struct sx_dtype type)
{
	int tag = sx_dtype_tag(type);

	return tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type ||
	       tag == DW_TAG_rvalue_reference_type;
}

bool sx_dtype_is_struct(struct sx_dtype type)
{
	int tag = sx_dtype_tag(type);

	return tag == DW_TAG_structure_type || tag == DW_TAG_union_type || tag == DW_TAG_class_type;
}

/* The number of elements in an array's next dimension; 0 if open, -1 if it has no more. */
static int64_t array_length(struct sx_dtype type)
{
	Dwarf_Word bound;

	sx_die_each_child(range, &type.die)
	{
		if (type.dimension--)
			continue;
		if (number_of(range, DW_AT_count, &bound))
			return (uint32_t)bound;
		return number_of(range, DW_AT_upper_bound, &bound) ? (uint32_t)(bound + 1) : 0;
	}
	return -1;
}

struct sx_dtype sx_dtype_target(struct sx_dtype type)
{
	struct sx_dtype row = { type.die, type.dimension + 1 };

	if (sx_dtype_tag(type) == DW_TAG_array_type && array_length(row) >= 0)
		return row;
	return sx_dtype_of(&type.die);
}

uint64_t sx_dtype_bytes(struct sx_dtype type)
{
	uint64_t count = 1;
	Dwarf_Word size;

	for (int i = 0; i < SX_MAX_DWARF_DEPTH && sx_dtype_tag(type) == DW_TAG_array_type; i++) {
		count *= SX_MAX(array_length(type), 0);
		type = sx_dtype_target(type);
	}
	return type.die.addr && !dwarf_aggregate_size(&type.die, &size) ? count * size : 0;
}

static bool is_big_endian(Dwarf_Die *die)
{
	return elf_getident(dwarf_getelf(dwarf_cu_getdwarf(die->cu)), NULL)[EI_DATA] == ELFDATA2MSB;
}

static uint64_t member_bytes_in(Dwarf_Die *member)
{
	Dwarf_Attribute attribute;
	Dwarf_Word offset = 0;
	Dwarf_Op *ops;
	size_t count;

	if (dwarf_attr(member, DW_AT_data_member_location, &attribute) &&
	    dwarf_formudata(&attribute, &offset) && !dwarf_getlocation(&attribute, &ops, &count) &&
	    count == 1)
		return ops->number;
	return offset;
}

static struct sx_dtype member_type(Dwarf_Die *member, uint64_t base)
{
	struct sx_dtype type = sx_dtype_of(member);
	Dwarf_Word offset = 8 * member_bytes_in(member), bits = 0, from_top, bytes;

	number_of(member, DW_AT_bit_size, &bits);
	/* The older form counts from the most significant bit of a container, in any byte order. */
	if (!number_of(member, DW_AT_data_bit_offset, &offset) &&
	    number_of(member, DW_AT_bit_offset, &from_top)) {
		if (!number_of(member, DW_AT_byte_size, &bytes))
			bytes = sx_dtype_bytes(type);
		offset += is_big_endian(member) ? from_top : 8 * bytes - from_top - bits;
	}
	type.bit_offset = base + offset;
	type.bit_size = SX_MIN(bits, 64);
	return type;
}

struct member_walk {
	bool (*visit)(const char *name, struct sx_dtype member, void *context);
	void *context;
	unsigned budget; /* of nameless members, which in a damaged file can hold themselves */
};

static bool walk_members(struct member_walk *walk, struct sx_dtype type)
{
	if (!sx_dtype_is_struct(type))
		return false;
	sx_die_each_child(child, &type.die)
	{
		int tag = dwarf_tag(child);

		if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) ||
		    dwarf_hasattr(child, DW_AT_declaration))
			continue;

		const char *name = dwarf_diename(child);
		struct sx_dtype member = member_type(child, type.bit_offset);

		if (name ? walk->visit(name, member, walk->context) :
			   walk->budget && walk->budget-- && walk_members(walk, member))
			return true;
	}
	return false;
}

bool sx_dtype_each_member(struct sx_dtype type,
			  bool (*visit)(const char *name, struct sx_dtype member, void *context),
			  void *context)
{
	return walk_members(&(struct member_walk){ visit, context, 1024 }, type);
}

struct member_search {
	struct sx_nearest nearest;
	struct sx_dtype found;
};

static bool take_member(const char *name, struct sx_dtype member, void *context)
{
	struct member_search *search = context;

	search->found = member;
	sx_nearest_offer(&search->nearest, name);
	return !strcmp(name, search->nearest.wanted);
}

static struct sx_error *step_to_member(struct sx_dtype *type, const char *name)
{
	struct member_search search = { { name } };

	if (!sx_dtype_is_struct(*type))
		return sx_error_new(SX_ERR_USAGE, "what comes before %s is not a structure", name);
	if (sx_dtype_each_member(*type, take_member, &search)) {
		*type = search.found;
		return NULL;
	}
	if (dwarf_hasattr(&type->die, DW_AT_declaration))
		return sx_error_new(SX_ERR_MISSING, "%s is only declared in this source file",
				    dwarf_diename(&type->die) ?: "the structure");
	return sx_nearest_advise(&search.nearest,
				 sx_error_new(SX_ERR_MISSING, "%s has no member %s",
					      dwarf_diename(&type->die) ?: "the structure", name));
}

struct sx_error *sx_dtype_step(struct sx_dtype *type, const struct sx_step *step,
			       bool *follows_pointer)
{
	bool is_pointer = sx_dtype_is_pointer(*type);
	bool is_array = sx_dtype_tag(*type) == DW_TAG_array_type;

	*follows_pointer = is_pointer;
	if (step->member && !step->is_arrow && sx_dtype_tag(*type) == DW_TAG_pointer_type)
		return sx_error_new(SX_ERR_USAGE, "a pointer comes before %s, so write ->%s",
				    step->member, step->member);
	if (step->is_arrow && sx_dtype_is_struct(*type))
		return sx_error_new(SX_ERR_USAGE, "a structure comes before %s, so write .%s",
				    step->member, step->member);
	if (is_pointer || (is_array && (step->is_arrow || !step->member))) {
		uint64_t base = is_pointer ? 0 : type->bit_offset;

		*type = sx_dtype_target(*type);
		type->bit_offset = base + 8 * sx_dtype_bytes(*type) * step->index;
		if (!step->member && !sx_dtype_bytes(*type))
			return sx_error_new(SX_ERR_USAGE, "the size of its elements is unknown");
	} else if (!step->member) {
		return sx_error_new(SX_ERR_USAGE, "only an array or a pointer takes an index");
	}
	return step->member ? step_to_member(type, step->member) : NULL;
}

static unsigned encoding_of(struct sx_dtype type)
{
	Dwarf_Word encoding = 0;

	if (type.die.addr)
		number_of(&type.die, DW_AT_encoding, &encoding);
	return encoding;
}

bool sx_dtype_is_float(struct sx_dtype type)
{
	return encoding_of(type) == DW_ATE_float;
}

/* Compilers write negative values in the signed form, and others in any that holds their bits. */
static bool enumerator_value(Dwarf_Die *die, int64_t *out)
{
	return dwarf_diename(die) && number_of(die, DW_AT_const_value, (Dwarf_Word *)out);
}

static bool enum_is_signed(struct sx_dtype type)
{
	unsigned encoding = encoding_of(type) ?: encoding_of(sx_dtype_of(&type.die));
	int64_t value;

	if (encoding)
		return encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
	sx_die_each_child(child,
			  &type.die) if (enumerator_value(child, &value) && value < 0) return true;
	return false;
}

static struct sx_error *add_enumerators(struct sx_dtype type, struct sx_arena *arena,
					struct sx_cast *cast)
{
	SX_AUTO(sx_vec_fini) SX_VEC(struct sx_label) labels = {};
	unsigned bits = 8 * sx_dtype_bytes(type);
	int64_t value;

	cast->is_signed = enum_is_signed(type);
	sx_die_each_child(child, &type.die)
	{
		if (!enumerator_value(child, &value) || labels.count == SX_MAX_LABELS)
			continue;
		value = sx_extend(value, bits, cast->is_signed);
		if (!sx_value_fits(value, cast->bits, cast->is_signed))
			continue;

		const char *name = SX_NEED(sx_arena_strdup(arena, dwarf_diename(child)));

		SX_NEED(sx_vec_push(&labels, (struct sx_label){ name, value, value }));
	}
	if (!labels.count)
		return NULL;

	struct sx_meaning *meaning = SX_NEED(sx_arena_new(arena, struct sx_meaning, 1));

	meaning->enums =
		SX_NEED(sx_arena_copy(arena, labels.items, labels.count * sizeof(*labels.items)));
	meaning->enum_count = labels.count;
	cast->meaning = meaning;
	return NULL;
}

static void describe_base_type(struct sx_dtype type, struct sx_cast *cast)
{
	unsigned encoding = encoding_of(type);

	cast->is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
	if (encoding == DW_ATE_float && cast->bits >= 32)
		cast->kind = SX_FLOAT;
	else if (encoding == DW_ATE_boolean)
		cast->show = SX_SHOW_BOOL;
	/* int8_t and uint8_t are signed and unsigned chars: only a plain one is a letter. */
	else if (!type.bit_size && !strcmp(dwarf_diename(&type.die) ?: "", "char"))
		cast->show = SX_SHOW_CHAR;
}

struct sx_error *sx_dtype_cast(struct sx_dtype type, struct sx_arena *arena, struct sx_cast *out)
{
	*out = (struct sx_cast){ SX_INT };
	if (sx_dtype_tag(type) == DW_TAG_array_type) {
		out->is_array = true;
		out->length = SX_MAX(array_length(type), 0);
		type = sx_dtype_target(type);
	}

	uint64_t bytes = sx_dtype_bytes(type);
	int tag = sx_dtype_tag(type);

	if (bytes > 8 || __builtin_popcountll(bytes) != 1 ||
	    (tag != DW_TAG_base_type && tag != DW_TAG_enumeration_type &&
	     !sx_dtype_is_pointer(type)))
		return NULL;
	out->bits = type.bit_size ? SX_MIN(type.bit_size, 8 * bytes) : 8 * bytes;
	out->container = type.bit_size ? 8 * bytes : 0;
	if (tag == DW_TAG_enumeration_type)
		return add_enumerators(type, arena, out);
	if (tag == DW_TAG_base_type)
		describe_base_type(type, out);
	else if (sx_dtype_tag(sx_dtype_target(type)) == DW_TAG_subroutine_type)
		out->show = SX_SHOW_SYMBOL;
	else
		out->show = SX_SHOW_POINTER;
	return NULL;
}
