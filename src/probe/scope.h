/* The functions and variables that a place in the code can see. */
#pragma once

#include "probe/dwarf_type.h"

struct sx_scopes {
	struct sx_binary *binary;
	uint64_t address;
	Dwarf_Die unit;
	/* The function that holds the address, then blocks and inlined calls, inwards. */
	Dwarf_Die nest[SX_MAX_DWARF_DEPTH];
	size_t count; /* 0: DWARF says nothing about the address */
};

struct sx_variable {
	const char *name;
	Dwarf_Die die;
	bool is_parameter;
};

typedef SX_VEC(struct sx_variable) sx_variables;

/* The compilation unit after *@unit; start with NULL. False at the end. */
bool sx_next_unit(Dwarf *dwarf, Dwarf_CU **unit, Dwarf_Die *out);
/* Where a function, or an inlined copy of one, is entered. False: it has no code. */
bool sx_die_entry(Dwarf_Die *die, uint64_t *out);
bool sx_die_holds(Dwarf_Die *die, uint64_t address);

void sx_scopes_find(struct sx_binary *binary, uint64_t address, struct sx_scopes *out);
/* The index in @nest of the innermost function, which may be an inlined one. */
size_t sx_scopes_function(const struct sx_scopes *scopes);
/* Step out to the scope at @index, and the blocks in it, leaving the calls that it inlines. */
void sx_scopes_stay_in(struct sx_scopes *scopes, size_t index);
/* Append the innermost function's parameters and local variables, leaving out hidden ones. */
struct sx_error *sx_scopes_locals(struct sx_scopes *scopes, sx_variables *out);
/* A variable of the source file; with @anywhere, also one of another file. False: none. */
bool sx_scopes_global(struct sx_scopes *scopes, const char *name, bool anywhere, Dwarf_Die *out);
/* The variable of that name, or NULL. */
struct sx_variable *sx_variables_find(const sx_variables *variables, const char *name);
