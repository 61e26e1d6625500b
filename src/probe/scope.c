#include "probe/scope.h"

#include <dwarf.h>

bool sx_next_unit(Dwarf *dwarf, Dwarf_CU **unit, Dwarf_Die *out)
{
	Dwarf_Die split;
	uint8_t type;

	while (dwarf && !dwarf_get_units(dwarf, *unit, unit, NULL, &type, out, &split)) {
		if (type == DW_UT_skeleton && split.addr)
			*out = split;
		if (out->addr && type != DW_UT_type)
			return true;
	}
	return false;
}

bool sx_die_entry(Dwarf_Die *die, uint64_t *out)
{
	Dwarf_Addr base, end;

	/* A function in several pieces lists the one with its entry first. */
	return !dwarf_entrypc(die, out) || dwarf_ranges(die, 0, &base, out, &end) > 0;
}

/* An inlined call may be entered at an address that its ranges, being empty there, leave out. */
bool sx_die_holds(Dwarf_Die *die, uint64_t address)
{
	uint64_t entry;

	return dwarf_haspc(die, address) > 0 || (sx_die_entry(die, &entry) && entry == address);
}

static bool descend(struct sx_scopes *scopes, Dwarf_Die *parent, unsigned depth)
{
	if (depth == SX_MAX_DWARF_DEPTH)
		return false;
	sx_die_each_child(child, parent)
	{
		int tag = dwarf_tag(child);

		if (tag == DW_TAG_namespace && descend(scopes, child, depth + 1))
			return true;
		if ((tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine ||
		     tag == DW_TAG_lexical_block) &&
		    sx_die_holds(child, scopes->address)) {
			scopes->nest[scopes->count++] = *child;
			descend(scopes, child, depth + 1);
			return true;
		}
	}
	return false;
}

/* Not every compiler writes .debug_aranges, so ask each unit: that reads one entry of it. */
void sx_scopes_find(struct sx_binary *binary, uint64_t address, struct sx_scopes *out)
{
	Dwarf *dwarf = sx_binary_dwarf(binary);

	*out = (struct sx_scopes){ binary, address };
	for (Dwarf_CU *unit = NULL; sx_next_unit(dwarf, &unit, &out->unit);) {
		Dwarf_Die own; /* of a split unit, the skeleton, which has its addresses */

		if (!dwarf_cu_info(unit, NULL, NULL, &own, NULL, NULL, NULL, NULL) &&
		    dwarf_haspc(&own, address) > 0 && descend(out, &out->unit, 0))
			return;
	}
}

size_t sx_scopes_function(const struct sx_scopes *scopes)
{
	size_t index = scopes->count - 1;

	while (index && dwarf_tag((Dwarf_Die *)&scopes->nest[index]) == DW_TAG_lexical_block)
		index--;
	return index;
}

void sx_scopes_stay_in(struct sx_scopes *scopes, size_t index)
{
	while (++index < scopes->count)
		if (dwarf_tag(&scopes->nest[index]) != DW_TAG_lexical_block)
			scopes->count = index;
}

struct sx_variable *sx_variables_find(const sx_variables *variables, const char *name)
{
	sx_vec_each(variable, variables)
		if (!strcmp(variable->name, name))
			return variable;
	return NULL;
}

static struct sx_error *add_variables(Dwarf_Die *scope, sx_variables *out)
{
	sx_die_each_child(child, scope)
	{
		bool is_parameter = dwarf_tag(child) == DW_TAG_formal_parameter;
		const char *name = dwarf_diename(child);

		if ((is_parameter || dwarf_tag(child) == DW_TAG_variable) && name &&
		    !dwarf_hasattr(child, DW_AT_declaration) && !sx_variables_find(out, name))
			SX_NEED(sx_vec_push(out,
					    (struct sx_variable){ name, *child, is_parameter }));
	}
	return NULL;
}

/*
 * A copy of a function lists its variables in any order, and leaves out some that were optimised
 * away. The original has them all, in the order of the source.
 */
static struct sx_error *add_scope(Dwarf_Die *scope, sx_variables *out)
{
	SX_AUTO(sx_vec_fini) sx_variables own = {};
	size_t first = out->count;
	Dwarf_Attribute attribute;
	Dwarf_Die origin;

	if (dwarf_formref_die(dwarf_attr(scope, DW_AT_abstract_origin, &attribute), &origin))
		SX_TRY(add_variables(&origin, out));
	SX_TRY(add_variables(scope, out));
	SX_TRY(add_variables(scope, &own));
	for (size_t i = first; i < out->count; i++)
		out->items[i] = *(sx_variables_find(&own, out->items[i].name) ?: &out->items[i]);
	return NULL;
}

struct sx_error *sx_scopes_locals(struct sx_scopes *scopes, sx_variables *out)
{
	for (size_t i = scopes->count; i && i > sx_scopes_function(scopes); i--)
		SX_TRY(add_scope(&scopes->nest[i - 1], out));
	return NULL;
}

static bool find_defined(Dwarf_Die *unit, const char *name, Dwarf_Die *out)
{
	sx_die_each_child(child, unit)
	{
		if (dwarf_tag(child) != DW_TAG_variable || strcmp(dwarf_diename(child) ?: "", name))
			continue;
		if (!dwarf_hasattr(child, DW_AT_declaration)) {
			*out = *child;
			return true;
		}
		if (!out->addr)
			*out = *child;
	}
	return false;
}

bool sx_scopes_global(struct sx_scopes *scopes, const char *name, bool anywhere, Dwarf_Die *out)
{
	Dwarf *dwarf = sx_binary_dwarf(scopes->binary);
	Dwarf_Die other;

	*out = (Dwarf_Die){};
	if (scopes->count)
		find_defined(&scopes->unit, name, out);
	/* Reading every unit takes long, so only for a name that the linker knows. */
	anywhere = anywhere && sx_binary_symbol_named(scopes->binary, name);
	for (Dwarf_CU *unit = NULL; anywhere && !out->addr && sx_next_unit(dwarf, &unit, &other);)
		find_defined(&other, name, out);
	return out->addr;
}
