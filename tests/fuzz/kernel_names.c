/* BTF, kallsyms and printk formats. Seeds: tests/fixtures/tracepoint/enums.btf
 * tests/fixtures/tracepoint/names.txt */
#include <sextant/format.h>

#include "fuzz.h"
#include "tracepoint/btf.h"
#include "tracepoint/printf.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char format[] =
		"name: a\nID: 1\nformat:\n\tfield:int v;\toffset:0;\tsize:4;\tsigned:1;\n"
		"print fmt: \"%s\", __print_symbolic(REC->v, { MODE_ON, \"\" }, { MODE_WIDE, \"\" })";
	SX_AUTO(sx_buf_fini) struct sx_buf text = {};
	struct sx_span input = { data, size };
	struct sx_trace *trace;

	if (sx_formats_parse(format, sizeof(format) - 1, NULL, &trace))
		abort();

	const struct sx_class *cls = sx_trace_class(trace, "a");
	struct sx_tracepoints *set = cls->source->tracepoints;

	sx_error_free(sx_tracepoints_add_btf(set, input));
	sx_error_free(sx_tracepoints_add_kallsyms(set, input));
	sx_error_free(sx_tracepoints_add_printk(set, input));
	sx_field_label(sx_class_field(cls, "v"), 7);
	sx_tracepoints_render_args(set, "MODE_ON", (struct sx_span){ data, SX_MIN(size, 48) },
				   &text);
	sx_put_symbol(cls->source, 0xc1, true, &text);
	sx_put_printk(sx_class_format(cls), 0xc1, input, &text);
	sx_error_free(sx_kallsyms_check(input));
	sx_trace_close(trace);
	return 0;
}
