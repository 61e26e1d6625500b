#include "probe/location.h"

#include <dwarf.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#define unreachable(...) sx_error_new(SX_ERR_MISSING, __VA_ARGS__)

/* The kernel's names for DWARF's registers: a prefix with the number, then names by place. */
static const struct registers {
	unsigned machine;
	const char *prefix;
	unsigned numbered;
	const char *names[32];
} registers[] = {
	{ EM_X86_64, "r", 16, { "ax", "dx", "cx", "bx", "si", "di", "bp", "sp" } },
	{ EM_386, "", 0, { "ax", "cx", "dx", "bx", "sp", "bp", "si", "di" } },
	{ EM_ARM, "r", 11, { [11] = "fp", "ip", "sp", "lr", "pc" } },
	{ EM_AARCH64, "x", 30, { [30] = "lr", "sp" } },
	{ EM_S390, "r", 16 },
	{ EM_PPC, "gpr", 32 },
	{ EM_PPC64, "gpr", 32 },
	{ EM_RISCV, "", 0, { NULL, "ra", "sp", "gp", "tp",  "t0",  "t1", "t2", "s0", "s1", "a0",
			     "a1", "a2", "a3", "a4", "a5",  "a6",  "a7", "s2", "s3", "s4", "s5",
			     "s6", "s7", "s8", "s9", "s10", "s11", "t3", "t4", "t5", "t6" } },
};

static struct sx_error *set_value(struct sx_location *out, const char *format, ...) SX_PRINTF(2, 3);
static struct sx_error *set_value(struct sx_location *out, const char *format, ...)
{
	struct sx_location value = { SX_LOCATION_VALUE };
	va_list arguments;

	va_start(arguments, format);

	size_t length = vsnprintf(value.base, sizeof(value.base), format, arguments);

	va_end(arguments);
	*out = value;
	return length < sizeof(value.base) ? NULL : unreachable("the way to it is too long");
}

static struct sx_error *set_register(const struct sx_scopes *scopes, uint64_t number,
				     struct sx_location *out)
{
	for (const struct registers *set = registers; set < registers + SX_COUNT(registers);
	     set++) {
		if (set->machine != scopes->binary->header.e_machine)
			continue;
		if (number < SX_COUNT(set->names) && set->names[number])
			return set_value(out, "%%%s", set->names[number]);
		if (number < set->numbered)
			return set_value(out, "%%%s%" PRIu64, set->prefix, number);
		return unreachable("it is in a register that the kernel cannot read");
	}
	return unreachable("the registers of this architecture are not known");
}

struct sx_error *sx_location_load(const struct sx_scopes *scopes, bool is_user,
				  struct sx_location *location)
{
	const struct sx_binary *binary = scopes->binary;
	uint64_t at = location->offset, probe_offset = 0;

	if (location->kind == SX_LOCATION_VALUE)
		return NULL;
	if (location->kind == SX_LOCATION_ADDRESS)
		return unreachable("it is optimised out, though what it points to is not");
	if (location->kind == SX_LOCATION_MEMORY)
		return set_value(location, "%s%s%" PRIu64 "(%s)", (int64_t)at < 0 ? "-" : "+",
				 is_user ? "u" : "", (int64_t)at < 0 ? -at : at, location->base);
	if (binary->kind == SX_BINARY_PROGRAM) {
		/* The kernel adds this to where the file would start, going back from the probe. */
		sx_binary_offset(binary, scopes->address, &probe_offset);
		return set_value(location, "@+0x%" PRIx64, at - (scopes->address - probe_offset));
	}

	const struct sx_binary_symbol *symbol = sx_binary_symbol_at(binary, at);

	if (symbol && !sx_binary_symbol_named(binary, symbol->name))
		symbol = sx_binary_symbol_named(binary, "_text");
	if (!symbol)
		return unreachable("it has no symbol of its own");
	return set_value(location, "@%s+%" PRIu64, symbol->name, at - symbol->start);
}

struct expression {
	struct sx_scopes *scopes;
	Dwarf_Attribute *attribute; /* that the operations come from; NULL for a call frame's */
	unsigned depth;
};

static struct sx_error *evaluate(struct expression e, const Dwarf_Op *ops, size_t count,
				 struct sx_location *out);

static struct sx_error *find_call_frame(struct expression e, struct sx_location *out)
{
	SX_AUTO(sx_freep) Dwarf_Frame *frame = sx_binary_frame(e.scopes->binary, e.scopes->address);
	Dwarf_Op *ops;
	size_t count;

	if (!frame || dwarf_frame_cfa(frame, &ops, &count) || !count)
		return unreachable("it is on the stack, and the call frame is not described");
	return evaluate((struct expression){ e.scopes, NULL, e.depth + 1 }, ops, count, out);
}

static struct sx_error *find_frame_base(struct expression e, struct sx_location *out)
{
	Dwarf_Attribute base;
	Dwarf_Op *ops;
	size_t count;

	if (!e.scopes->count || !dwarf_attr(e.scopes->nest, DW_AT_frame_base, &base) ||
	    dwarf_getlocation_addr(&base, e.scopes->address, &ops, &count, 1) != 1)
		return unreachable("it is on the stack, and the function has no frame base");
	SX_TRY(evaluate((struct expression){ e.scopes, &base, e.depth + 1 }, ops, count, out));
	if (out->kind == SX_LOCATION_VALUE)
		out->kind = SX_LOCATION_MEMORY;
	return NULL;
}

/* A register's value on entry is still there only at the entry. */
static struct sx_error *find_entry_value(struct expression e, const Dwarf_Op *op,
					 struct sx_location *out)
{
	Dwarf_Attribute inner;
	uint64_t entry;
	Dwarf_Op *ops;
	size_t count;

	if (!e.scopes->count || !sx_die_entry(e.scopes->nest, &entry) ||
	    entry != e.scopes->address || dwarf_getlocation_attr(e.attribute, op, &inner) ||
	    dwarf_getlocation(&inner, &ops, &count))
		return unreachable("it is optimised out");
	SX_TRY(evaluate((struct expression){ e.scopes, &inner, e.depth + 1 }, ops, count, out));
	out->kind = SX_LOCATION_MEMORY;
	return NULL;
}

/* The operation that an expression starts with. A constant is memory at no base. */
static struct sx_error *start(struct expression e, const Dwarf_Op *op, struct sx_location *out)
{
	Dwarf_Attribute indirect;
	bool is_extended = op->atom == DW_OP_bregx;

	*out = (struct sx_location){ SX_LOCATION_MEMORY, .offset = op->number };
	switch (op->atom) {
	case DW_OP_reg0 ... DW_OP_reg31:
		return set_register(e.scopes, op->atom - DW_OP_reg0, out);
	case DW_OP_regx:
		return set_register(e.scopes, op->number, out);
	case DW_OP_breg0 ... DW_OP_breg31:
	case DW_OP_bregx:
		SX_TRY(set_register(e.scopes,
				    is_extended ? op->number : op->atom - 0U - DW_OP_breg0, out));
		out->kind = SX_LOCATION_MEMORY;
		out->offset = is_extended ? op->number2 : op->number;
		return NULL;
	case DW_OP_fbreg:
		SX_TRY(find_frame_base(e, out));
		out->offset += op->number;
		return NULL;
	case DW_OP_call_frame_cfa:
		return find_call_frame(e, out);
	case DW_OP_entry_value:
	case DW_OP_GNU_entry_value:
		return find_entry_value(e, op, out);
	case DW_OP_addrx:
	case DW_OP_GNU_addr_index:
		if (dwarf_getlocation_attr(e.attribute, op, &indirect) ||
		    dwarf_formaddr(&indirect, &out->offset))
			return unreachable("its address cannot be read");
		/* fall through */
	case DW_OP_addr:
		out->kind = SX_LOCATION_STATIC;
		return NULL;
	case DW_OP_lit0 ... DW_OP_lit31:
		out->offset = op->atom - DW_OP_lit0;
		return NULL;
	case DW_OP_const1u ... DW_OP_consts:
		return NULL;
	default:
		return unreachable("it is optimised out");
	}
}

static struct sx_error *evaluate(struct expression e, const Dwarf_Op *ops, size_t count,
				 struct sx_location *out)
{
	if (!count || e.depth > 4)
		return unreachable("it is optimised out");
	SX_TRY(start(e, ops, out));
	for (const Dwarf_Op *op = ops + 1; op < ops + count; op++) {
		bool is_constant = out->kind == SX_LOCATION_MEMORY && !*out->base;

		if (op->atom == DW_OP_plus_uconst) {
			out->offset += op->number;
		} else if (op->atom == DW_OP_deref && !is_constant) {
			SX_TRY(sx_location_load(e.scopes, false, out));
			out->kind = SX_LOCATION_MEMORY;
		} else if (op->atom == DW_OP_stack_value && is_constant) {
			SX_TRY(set_value(out, "\\%" PRId64, (int64_t)out->offset));
		} else if (op->atom == DW_OP_stack_value && out->kind == SX_LOCATION_STATIC) {
			out->kind = SX_LOCATION_ADDRESS;
		} else if (op->atom == DW_OP_stack_value && !out->offset) {
			out->kind = SX_LOCATION_VALUE;
		} else if (op->atom == DW_OP_form_tls_address ||
			   op->atom == DW_OP_GNU_push_tls_address) {
			return unreachable("each thread has its own, which the kernel cannot find");
		} else if (op->atom != DW_OP_GNU_uninit) {
			return unreachable("it is optimised out: only a calculation would give it");
		}
	}
	return out->kind == SX_LOCATION_MEMORY && !*out->base ? unreachable("it is optimised out") :
								NULL;
}

struct slice {
	uint64_t shift, bits;
};

static bool read_constant(const Dwarf_Op *op, uint64_t *out)
{
	bool is_literal = op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31;

	*out = is_literal ? op->atom - 0U - DW_OP_lit0 : op->number;
	return is_literal || (op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts);
}

/* Whether the calculation only picks some bits of a register, by shifts, masks and conversions. */
static bool find_slice(struct expression e, const Dwarf_Op *ops, size_t count, struct slice *out)
{
	Dwarf_Die type;
	uint64_t number;

	if (count < 3 || ops->atom < DW_OP_breg0 || ops->atom > DW_OP_breg31 || ops->number ||
	    ops[count - 1].atom != DW_OP_stack_value)
		return false;
	*out = (struct slice){ 0, sx_binary_long_bits(e.scopes->binary) };
	for (const Dwarf_Op *op = ops + 1; op < ops + count - 1; op++) {
		if (op->atom == DW_OP_convert && !dwarf_getlocation_die(e.attribute, op, &type) &&
		    !sx_dtype_is_float((struct sx_dtype){ type })) {
			out->bits =
				SX_MIN(out->bits, 8 * sx_dtype_bytes((struct sx_dtype){ type }));
		} else if (!read_constant(op++, &number)) {
			return false;
		} else if (op->atom == DW_OP_and) {
			out->bits = SX_MIN(out->bits, ~number ? __builtin_ctzll(~number) + 0U : 64);
		} else if (op->atom == DW_OP_shr && number < out->bits &&
			   !sx_binary_is_big_endian(e.scopes->binary)) {
			out->shift += number;
			out->bits -= number;
		} else {
			return false;
		}
	}
	return true;
}

/* A kernel function starts with a call for ftrace, which its parameters' places leave out. */
static bool find_ops(struct sx_scopes *scopes, Dwarf_Die *variable, Dwarf_Attribute *attribute,
		     Dwarf_Op **ops, size_t *count)
{
	enum { MOST_PATCHED_BYTES = 16 };
	Dwarf_Addr base, from, to;
	uint64_t entry;

	if (dwarf_getlocation_addr(attribute, scopes->address, ops, count, 1) == 1)
		return true;
	/* Statements that took no instructions have ranges that are empty. */
	for (ptrdiff_t at = 0;
	     (at = dwarf_getlocations(attribute, at, &base, &from, &to, ops, count)) > 0;)
		if (from == scopes->address && to == from)
			return true;
	return scopes->binary->kind != SX_BINARY_PROGRAM && scopes->count &&
	       !sx_scopes_function(scopes) && dwarf_tag(variable) == DW_TAG_formal_parameter &&
	       sx_die_entry(scopes->nest, &entry) && entry == scopes->address &&
	       dwarf_getlocations(attribute, 0, &base, &from, &to, ops, count) > 0 &&
	       from - entry <= MOST_PATCHED_BYTES && *count == 1 && (*ops)->atom >= DW_OP_reg0 &&
	       (*ops)->atom <= DW_OP_reg31;
}

static struct sx_error *find_without_ops(struct sx_scopes *scopes, Dwarf_Die *variable,
					 struct sx_location *out)
{
	const struct sx_binary_symbol *symbol = NULL;
	Dwarf_Attribute constant;
	Dwarf_Word value;

	if (!dwarf_formudata(dwarf_attr_integrate(variable, DW_AT_const_value, &constant), &value))
		return set_value(out, "\\%" PRId64, (int64_t)value);
	if (dwarf_hasattr(variable, DW_AT_declaration))
		symbol = sx_binary_symbol_named(scopes->binary, dwarf_diename(variable));
	if (!symbol)
		return unreachable("it is optimised out");
	*out = (struct sx_location){ SX_LOCATION_STATIC, .offset = symbol->start };
	return NULL;
}

struct sx_error *sx_location_find(struct sx_scopes *scopes, Dwarf_Die *variable,
				  uint64_t bit_offset, uint64_t bits, struct sx_location *out)
{
	Dwarf_Attribute attribute;
	struct expression e = { scopes, &attribute };
	uint64_t skipped = 0;
	size_t count, first = 0;
	Dwarf_Op *ops;

	if (!dwarf_attr_integrate(variable, DW_AT_location, &attribute) ||
	    !find_ops(scopes, variable, &attribute, &ops, &count))
		return find_without_ops(scopes, variable, out);
	for (size_t i = 0; i < count; i++) {
		if (ops[i].atom != DW_OP_piece)
			continue;

		uint64_t end = skipped + 8 * ops[i].number;

		if (bit_offset < end && bit_offset + bits > end)
			return sx_error_advise(unreachable("it is spread over several places"),
					       "name a member or an element");
		if (bit_offset < end) {
			count = i;
		} else {
			skipped = end;
			first = i + 1;
		}
	}

	struct slice slice;

	if (find_slice(e, ops + first, count - first, &slice) &&
	    bit_offset - skipped + bits <= slice.bits) {
		SX_TRY(set_register(scopes, ops[first].atom - DW_OP_breg0, out));
		out->skipped_bits = skipped - slice.shift;
		return NULL;
	}
	SX_TRY(evaluate(e, ops + first, count - first, out));
	if (out->kind == SX_LOCATION_VALUE || out->kind == SX_LOCATION_ADDRESS)
		out->skipped_bits = skipped;
	else
		out->offset -= skipped / 8;
	return NULL;
}
