/* C types, as DWARF describes them. A void or unreadable type is a zeroed entry. */
#pragma once

#include "probe/binary.h"
#include "probe/cast.h"
#include "probe/spec.h"

/* How far to follow types or scopes within one another, so that a damaged file cannot loop. */
enum { SX_MAX_DWARF_DEPTH = 64 };

/* The type of a value, and for a member also where it lies in its structure. */
struct sx_dtype {
	Dwarf_Die die; /* without typedefs and qualifiers */
	unsigned dimension; /* of an array: how many indexes have been used up */
	int64_t bit_offset; /* in the order of memory */
	unsigned bit_size; /* 0 unless it is a bitfield */
};

#define sx_die_each_child(child, parent)                                       \
	for (Dwarf_Die child##_die,                                            \
	     *child = dwarf_child(parent, &child##_die) ? NULL : &child##_die; \
	     child; child = dwarf_siblingof(child, child) ? NULL : child)

/* The type of a variable or a member, what a function returns, or what a pointer points to. */
struct sx_dtype sx_dtype_of(Dwarf_Die *die);
int sx_dtype_tag(struct sx_dtype type);
/* 0 if unknown. */
uint64_t sx_dtype_bytes(struct sx_dtype type);
bool sx_dtype_is_pointer(struct sx_dtype type);
bool sx_dtype_is_struct(struct sx_dtype type);
bool sx_dtype_is_float(struct sx_dtype type);
/* What a pointer points to, or an array holds. */
struct sx_dtype sx_dtype_target(struct sx_dtype type);

/* Call @visit for the members, those of nameless members and bases too, until it returns true. */
bool sx_dtype_each_member(struct sx_dtype type,
			  bool (*visit)(const char *name, struct sx_dtype member, void *context),
			  void *context);
/*
 * Take one step from a value of *@type. The new bit offset counts from where the old one did, or,
 * if *@follows_pointer, from the address that the value holds.
 */
struct sx_error *sx_dtype_step(struct sx_dtype *type, const struct sx_step *step,
			       bool *follows_pointer);

/*
 * How to show a value of @type, once the kernel has shifted a bitfield down. *@out has no bits if
 * it is neither a number nor an array of numbers.
 */
struct sx_error *sx_dtype_cast(struct sx_dtype type, struct sx_arena *arena, struct sx_cast *out);
