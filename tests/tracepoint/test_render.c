/* Print fmts against the text that the kernel gives, through the API for bare formats. */
#include <sextant/sextant.h>
#include <stdio.h>

#include "base/buf.h"
#include "unit.h"

static const char fields[] =
	"name: demo\nID: 7\nformat:\n"
	"\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
	"\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n"
	"\tfield:int i;\toffset:8;\tsize:4;\tsigned:1;\n"
	"\tfield:unsigned int u;\toffset:12;\tsize:4;\tsigned:0;\n"
	"\tfield:u64 wide;\toffset:16;\tsize:8;\tsigned:0;\n"
	"\tfield:char comm[16];\toffset:24;\tsize:16;\tsigned:1;\n"
	"\tfield:u8 b[28];\toffset:40;\tsize:28;\tsigned:0;\n"
	"\tfield:__data_loc char[] name;\toffset:68;\tsize:4;\tsigned:1;\n"
	"\tfield:__rel_loc char[] near;\toffset:72;\tsize:4;\tsigned:1;\n"
	"\tfield:__data_loc u16[] list;\toffset:76;\tsize:4;\tsigned:0;\n"
	"\tfield:__data_loc unsigned long[] mask;\toffset:80;\tsize:4;\tsigned:0;\n"
	"\tfield:__data_loc char[] wild;\toffset:84;\tsize:4;\tsigned:1;\n\n"
	"print fmt: ";

struct example {
	const char *print_fmt, *text;
	uint8_t b[28];
};

static void put(uint8_t *at, unsigned bytes, uint64_t value, bool is_big)
{
	for (unsigned i = 0; i < bytes; i++)
		at[is_big ? bytes - 1 - i : i] = value >> 8 * i;
}

static void check_in_order(const struct example *example, bool is_big)
{
	SX_AUTO(sx_buf_fini) struct sx_buf format = {};
	SX_AUTO(sx_buffer_fini) struct sx_buffer text = {};
	struct sx_format_options options = { sizeof(options), is_big != SX_HOST_BIG_ENDIAN };
	const struct sx_event *event;
	struct sx_record record;
	struct sx_trace *trace;
	uint8_t data[112] = {};

	put(data + 8, 4, -5, is_big);
	put(data + 12, 4, 0x105, is_big);
	put(data + 16, 8, 0xffff888000001234, is_big);
	memcpy(data + 24, "sixteen-letters!", 16);
	memcpy(data + 40, example->b, sizeof(example->b));
	put(data + 68, 4, 5 << 16 | 88, is_big);
	put(data + 72, 4, 3 << 16 | (90 - 76), is_big);
	put(data + 76, 4, 4 << 16 | 96, is_big);
	put(data + 80, 4, 8 << 16 | 104, is_big);
	put(data + 84, 4, 0xfffffff0, is_big);
	memcpy(data + 88, "eth0", 5);
	put(data + 96, 2, 1, is_big);
	put(data + 98, 2, 0xabc, is_big);
	put(data + 104, 8, 0x100000000d, is_big);
	sx_buf_printf(&format, "%s%s\n", fields, example->print_fmt);
	assert_ok(sx_formats_parse(format.data, format.size, &options, &trace));
	assert_ok(sx_record_event(&record, sx_trace_class(trace, "demo"), data, sizeof(data),
				  &event));
	/* The second time comes from what the first remembered. */
	for (int round = 0; round < 2; round++) {
		sx_event_text(event, &text);
		if (example->text ? strcmp(text.data, example->text) != 0 :
				    !sx_starts_with(text.data, "i=-5 u=261 "))
			fail_msg("%.200s gives '%s'", example->print_fmt, text.data);
	}
	sx_trace_close(trace);
}

static void check(const struct example *example)
{
	for (; example->print_fmt; example++) {
		check_in_order(example, false);
		check_in_order(example, true);
	}
}

static void conversions_are_the_kernels(void **state)
{
	check((const struct example[]){
		{ "\"%d %u %x %lld\", REC->i, REC->i, REC->i, REC->wide",
		  "-5 4294967291 fffffffb -131391639514572" },
		{ "\"%5d|%-5d|%05d|%+d|% d\", REC->i, REC->i, REC->i, REC->u, REC->u",
		  "   -5|-5   |-0005|+261| 261" },
		{ "\"%#x %#X %#o %.5x %#08x\", REC->u, 0xab, REC->u, REC->u, REC->u",
		  "0x105 0XAB 0405 00105 0x000105" },
		{ "\"%02d %03u %08d %03u\", REC->u, REC->u, REC->u, REC->i",
		  "261 261 00000261 4294967291" },
		{ "\"%#x %.0d\", 0, 0", "0x0 0" },
		{ "\"%hhu %hd %zu\", REC->u, 0x18000, sizeof(REC->comm)", "5 -32768 16" },
		{ "\"%*d|%-*d|%.*s\", 4, 1, 3, 2, 3, REC->comm", "   1|2  |six" },
		{ "\"%s|%6s|%-6s|\", REC->comm, __get_str(name), __get_str(name)",
		  "sixteen-letters!|  eth0|eth0  |" },
		{ "\"100%% \" \"%c\\t\\\"\\n\", REC->u ? 'y' : 'n'", "100% y\t\"" },
		{ "\"%p %px %pS %pe\", REC->wide, 16, REC->wide, (void *)(long)REC->i",
		  "ffff888000001234 0000000000000010 0xffff888000001234 -EIO" },
		{ "\"a=\"%s\", b=\"%s\"\", REC->comm + 8, __get_str(name)",
		  "a=\"letters!\", b=\"eth0\"" },
		{},
	});
}

static void tables_name_values_and_never_positions(void **state)
{
	check((const struct example[]){
		{ "\"%s\", __print_symbolic(REC->u, { 1, \"A\" }, { 0x105, \"B\" })", "B" },
		{ "\"%s\", __print_symbolic(REC->u & 1, { 4, \"A\" }, { 5, \"B\" })", "0x1" },
		{ "\"%s\", __print_symbolic(REC->i, { -5, \"EIO\" }, { -1, ((void *)0) })", "EIO" },
		{ "\"%s\", __print_symbolic(0, { NO_SUCH_NAME, \"wrong\" })", "0x0" },
		{ "\"%s\", __print_symbolic(REC->u & 7, { BLOCK_IOPOLL_SOFTIRQ, \"POLL\" })",
		  "POLL" },
		{ "\"%s\", __print_flags(REC->u, \"|\", { 5, \"AB\" }, { 1, \"A\" }, { 2, \"C\" })",
		  "AB|0x100" },
		{ "\"[%s]\", __print_flags(0, \"|\", { 1, \"A\" })", "[]" },
		{ "\"%s\", __print_flags_u64(REC->wide >> 63 << 63, \",\", { 1ULL << 63, \"TOP\" })",
		  "TOP" },
		{},
	});
}

static void dynamic_fields_stay_inside_the_record(void **state)
{
	check((const struct example[]){
		{ "\"%s %s [%s]\", __get_str(name), __get_rel_str(near), __get_str(wild)",
		  "eth0 h0 []" },
		{ "\"%s\", __print_array(__get_dynamic_array(list), 99, 2)", "{0x1,0xabc}" },
		{ "\"%s %u\", __print_dynamic_array(list, sizeof(u16)), __get_dynamic_array_len(list)",
		  "{0x1,0xabc} 4" },
		{ "\"%x %x\", ((u16 *)__get_dynamic_array(list))[1], REC->b[REC->u]", "abc 0" },
		{ "\"%s %*pbl\", __get_bitmask(mask), 64, __get_dynamic_array(mask)",
		  "00000010,0000000d 0,2-3,36" },
		{ "\"%s %s\", __print_hex(REC->b, 3), __print_hex_str(REC->b, 2)",
		  "01 fe 00 01fe",
		  { 1, 0xfe } },
		{ "\"%s\", __print_hex_dump(\"> \", 2, 16, 1, REC->b, 2, 0)",
		  "\n> 00000000: 01 fe",
		  { 1, 0xfe } },
		{},
	});
}

static void pointer_extensions_read_the_record(void **state)
{
	check((const struct example[]){
		{ "\"%pI4 %pi4\", REC->b, REC->b", "10.0.2.15 010.000.002.015", { 10, 0, 2, 15 } },
		{ "\"%pM %pMR %pm\", REC->b, REC->b, REC->b",
		  "52:54:00:00:00:01 01:00:00:00:54:52 525400000001",
		  { 0x52, 0x54, [5] = 1 } },
		{ "\"%pI6c %pI6\", REC->b, REC->b",
		  "fe80::1 fe80:0000:0000:0000:0000:0000:0000:0001",
		  { 0xfe, 0x80, [15] = 1 } },
		{ "\"%pI6c\", REC->b", "::ffff:1.2.3.4", { [10] = 0xff, 0xff, 1, 2, 3, 4 } },
		{ "\"%pI6c\", REC->b", "::" },
		{ "\"%pU %pUl\", REC->b, REC->b",
		  "01020304-0506-0708-0900-000000000000 04030201-0605-0807-0900-000000000000",
		  { 1, 2, 3, 4, 5, 6, 7, 8, 9 } },
		{ "\"%3phC %*pE\", REC->b, 3, REC->b", "61:0a:80 a\\n\\200", { 'a', '\n', 0x80 } },
		{},
	});
	check_in_order(&(struct example){ "\"%pISpc\", REC->b",
					  "1.2.3.4:80",
					  { 2, 0, 0, 80, 1, 2, 3, 4 } },
		       false);
	check_in_order(&(struct example){ "\"%pISpc\", REC->b",
					  "[::1]:443",
					  { 0, 10, 1, 0xbb, [23] = 1 } },
		       true);
}

static void statement_expressions_run(void **state)
{
	check((const struct example[]){
		{ "\"%d\", ({ typeof(REC->i) x = REC->i; int y = 2; x < y ? x : y; })", "-5" },
		{ "\"%s\", ({ char *s; switch (REC->u & 7) { case 4: s = \"four\"; break; "
		  "case 5: case 6: s = \"five\"; break; default: s = \"other\"; } s; })",
		  "five" },
		{ "\"%d\", ({ int n = 1; if (REC->i > 0) n = 2; else if (REC->u) { n = n + 2; } n; })",
		  "3" },
		{ "\"%s\", ({ static const char *t[] = { \"a\", \"b\" }; t[REC->u & 1]; })", "b" },
		{ "\"<%s>\", ({ const char *r = trace_seq_buffer_ptr(p); "
		  "trace_seq_printf(p, \"n=%d%c\", REC->i, 0); r; })",
		  "<n=-5>" },
		{},
	});
}

static void what_only_the_kernel_knows_is_not_invented(void **state)
{
	check((const struct example[]){
		{ "\"%lu %d\", jiffies - REC->wide, REC->i", "? -5" },
		{ "\"%s\", decode(p, REC->u)", "decode(261)" },
		{ "\"%u\", jiffies_to_msecs(REC->u)", "jiffies_to_msecs(261)" },
		{ "\"%d %d\", REC->i / (REC->u & 2), REC->i << 200", "0 0" },
		{},
	});
}

static void known_functions_of_the_kernel_run(void **state)
{
	const char *cdb = "\"%s\", scsi_trace_parse_cdb(p, REC->b, 16)";

	check((const struct example[]){
		{ cdb, "lba=66051 txlen=256", { 0x08, 0xe1, 2, 3 } },
		{ cdb,
		  "lba=4278190088 txlen=264 protect=1",
		  { 0x2a, 0x20, 0xff, 0, 0, 8, 0, 1, 8 } },
		{ cdb, "lba=4294967296 txlen=2 protect=0 unmap=1", { 0x93, 8, [5] = 1, [13] = 2 } },
		{ cdb, "regions=1", { 0x42, [8] = 24 } },
		{ cdb, "-", { 0x35 } },
		{ "\"%s%sx\", nvme_trace_disk_name(p, REC->b), nvme_trace_disk_name(p, __get_str(name))",
		  "disk=eth0, x" },
		{},
	});
}

static void a_bad_print_fmt_costs_only_the_text(void **state)
{
	SX_AUTO(sx_buf_fini) struct sx_buf deep = {};
	SX_AUTO(sx_buf_fini) struct sx_buf doubling = {};

	sx_buf_text(&deep, "\"%d\", ");
	sx_buf_repeat(&deep, '(', 100000);
	sx_buf_text(&doubling, "\"%d\", ({ int x = REC->i; ");
	for (int i = 0; i < 64; i++)
		sx_buf_text(&doubling, "x = x + x; ");
	sx_buf_text(&doubling, "x; })");
	check((const struct example[]){
		{ "\"%d %d\", REC->i" },
		{ "\"%d\", (REC->i" },
		{ "\"%d\", REC->i +" },
		{ "\"%y \", 1" },
		{ "" },
		{ sx_buf_string(&deep) },
		{ sx_buf_string(&doubling) },
		{},
	});
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(conversions_are_the_kernels),
		cmocka_unit_test(tables_name_values_and_never_positions),
		cmocka_unit_test(dynamic_fields_stay_inside_the_record),
		cmocka_unit_test(pointer_extensions_read_the_record),
		cmocka_unit_test(statement_expressions_run),
		cmocka_unit_test(what_only_the_kernel_knows_is_not_invented),
		cmocka_unit_test(known_functions_of_the_kernel_run),
		cmocka_unit_test(a_bad_print_fmt_costs_only_the_text),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
