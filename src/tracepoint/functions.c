/* Functions of the kernel whose results follow from their arguments, written as expressions. */
#include "tracepoint/parser.h"
#include "tracepoint/scan.h"

#define BIG(bytes, at) "__big_endian(c + " #at ", " #bytes ")"
#define TRANSFER(block, length)                                                           \
	"__printf(\"lba=%llu txlen=%u protect=%u%s\", " block ", " length ", c[1] >> 5, " \
	"c[0] != 0x41 && c[0] != 0x93 ? \"\" : c[1] & 8 ? \" unmap=1\" : \" unmap=0\")"

static const struct {
	const char *name, *parameters, *body;
} functions[] = {
	{ "jiffies_to_msecs", "count", "(unsigned int)(((u64)count * 1000 + HZ - 1) / HZ)" },
	{ "jiffies_to_usecs", "count", "(unsigned int)((u64)count * 1000000 / HZ)" },
	{ "nvme_trace_disk_name", "p name", "*name ? __printf(\"disk=%s, \", name) : \"\"" },
	/* The other operations have changed their numbers. */
	{ "blk_op_str", "op",
	  "__print_symbolic(op, { 0, \"READ\" }, { 1, \"WRITE\" }, { 2, \"FLUSH\" }, "
	  "{ 3, \"DISCARD\" }, { 5, \"SECURE_ERASE\" }, { 9, \"WRITE_ZEROES\" })" },
	{ "xhci_ring_type_string", "type",
	  "__print_symbolic(type, { 0, \"CTRL\" }, { 1, \"ISOC\" }, { 2, \"BULK\" }, { 3, \"INTR\" }, "
	  "{ 4, \"STREAM\" }, { 5, \"CMD\" }, { 6, \"EVENT\" })" },
	/* SCSI's commands that move data. The kernel decodes a few more, which get a "?". */
	// clang-format off
	{ "scsi_trace_parse_cdb", "p c size",
	  "(c[0] & ~2) == 0x08 ? "
		"__printf(\"lba=%u txlen=%u\", " BIG(3, 1) " & 0x1fffff, c[4] ?: 256) : "
	  "(c[0] & ~2) == 0x28 || c[0] == 0x2f || c[0] == 0x41 ? " TRANSFER(BIG(4, 2), BIG(2, 7)) " : "
	  "(c[0] & ~2) == 0xa8 || c[0] == 0xaf ? " TRANSFER(BIG(4, 2), BIG(4, 6)) " : "
	  "(c[0] & ~2) == 0x88 || c[0] == 0x8f || c[0] == 0x93 ? " TRANSFER(BIG(8, 2), BIG(4, 10)) " : "
	  "c[0] == 0x42 ? __printf(\"regions=%u\", (unsigned int)(" BIG(2, 7) " - 8) / 16) : "
	  "c[0] == 0x7f || (c[0] & ~1) == 0x94 || (c[0] & ~2) == 0x9c || c[0] == 0xa3 || "
	  "c[0] == 0xa4 ? \"?\" : \"-\"" },
	// clang-format on
};

const struct sx_expr *sx_parse_function(struct sx_parser *p, struct sx_span name,
					const struct sx_expr *arguments)
{
	size_t i = 0, outer = p->variable_count;

	while (i < SX_COUNT(functions) && !sx_span_is(name, functions[i].name))
		i++;
	if (i == SX_COUNT(functions) || outer + arguments->count > SX_COUNT(p->variables))
		return NULL;

	struct sx_span parameters = sx_span_of(functions[i].parameters);
	struct sx_lexer after = p->at;

	for (size_t k = 0; k < arguments->count; k++)
		p->variables[p->variable_count++] =
			(struct sx_variable){ sx_take_word(&parameters),
					      .value = arguments->args[k] };
	p->at.rest = sx_span_of(functions[i].body);
	sx_lex(&p->at);

	const struct sx_expr *result = sx_parse_expression(p);

	p->at = after;
	p->variable_count = outer;
	return result->is_unknown ? NULL : result;
}
