/* Markers, trace_printk() and probes, which the kernel prints by code and not by their print fmt.
 */
#include "base/number.h"
#include "tracepoint/program.h"

/* The members after the common ones, which the table below has checked. */
static const struct sx_field *own_field(const struct sx_program *program, size_t index)
{
	return &program->format->members[program->format->common_count + index].field;
}

static void put_caller(const struct sx_program *program, const struct sx_event *event,
		       const char *otherwise, struct sx_buf *out)
{
	uint64_t address = sx_field_int(event, own_field(program, 0));
	struct sx_symbol symbol;

	if (sx_source_resolve(program->format->set->source, NULL, address, &symbol) && symbol.name)
		sx_buf_text(out, symbol.name);
	else if (otherwise)
		sx_buf_text(out, otherwise);
	else
		sx_put_address(out, address);
	sx_buf_text(out, ": ");
}

static void drop_newline(struct sx_buf *out)
{
	out->size -= out->size && out->data[out->size - 1] == '\n';
}

/* Nearly all of these are markers, which other tools know only by this function's name. */
static void put_marker(const struct sx_program *program, const struct sx_event *event,
		       struct sx_buf *out)
{
	put_caller(program, event, "tracing_mark_write", out);
	sx_buf_span(out, sx_field_text(event, own_field(program, 1)));
	drop_newline(out);
}

static void put_bputs(const struct sx_program *program, const struct sx_event *event,
		      struct sx_buf *out)
{
	put_caller(program, event, NULL, out);
	sx_put_kernel_string(program->format->set, sx_field_int(event, own_field(program, 1)), out);
	drop_newline(out);
}

static void put_bprint(const struct sx_program *program, const struct sx_event *event,
		       struct sx_buf *out)
{
	put_caller(program, event, NULL, out);
	sx_put_printk(program->format, sx_field_int(event, own_field(program, 1)),
		      sx_field_span(event, own_field(program, 2)), out);
	drop_newline(out);
}

static void put_raw_marker(const struct sx_program *program, const struct sx_event *event,
			   struct sx_buf *out)
{
	struct sx_span bytes = sx_field_span(event, own_field(program, 1));

	sx_buf_text(out, "# ");
	sx_buf_hex(out, sx_field_int(event, own_field(program, 0)));
	sx_buf_text(out, bytes.size ? " buf: " : " buf:");
	sx_put_bytes(out, bytes, " ");
}

/* The print fmt starts with bare addresses in parentheses, where the kernel names them. */
static void put_probe(const struct sx_program *program, const struct sx_event *event,
		      struct sx_buf *out)
{
	const struct sx_source *source = program->format->set->source;
	const struct sx_field *place = own_field(program, 0), *caller = program->line_detail;

	sx_buf_span(out, program->format->name);
	sx_buf_text(out, ": (");
	if (caller) {
		sx_put_symbol(source, sx_field_int(event, caller), true, out);
		sx_buf_text(out, " <- ");
	}
	sx_put_symbol(source, sx_field_int(event, place), !caller, out);

	size_t from = out->size;

	sx_template_render(program->template, &(struct sx_eval){ program->format, event }, out);

	const char *rest = out->failed ? NULL : memchr(out->data + from, ')', out->size - from);

	if (rest) {
		out->size -= rest - (out->data + from);
		memmove(out->data + from, rest, out->size - from);
	}
}

static const struct {
	const char *name;
	size_t field_count;
	void (*render)(const struct sx_program *program, const struct sx_event *event,
		       struct sx_buf *out);
} ftrace_records[] = {
	{ "print", 2, put_marker },
	{ "bputs", 2, put_bputs },
	{ "bprint", 3, put_bprint },
	{ "raw_data", 2, put_raw_marker },
};

void sx_build_line(struct sx_builder *b, struct sx_program *program)
{
	const struct sx_format *format = b->format;

	for (size_t i = 0; i < SX_COUNT(ftrace_records); i++) {
		if (sx_format_is(format, "ftrace", ftrace_records[i].name) &&
		    format->member_count - format->common_count == ftrace_records[i].field_count) {
			program->render_line = ftrace_records[i].render;
			program->line_is_text = true;
		}
	}
	if (!program->template)
		return;
	if (format->is_probe && format->print_fmt.size > 5 &&
	    !memcmp(format->print_fmt.data, "\"(%lx", 5)) {
		const struct sx_member_layout *caller =
			sx_format_member(format, sx_span_of("__probe_ret_ip"));

		program->render_line = put_probe;
		program->line_detail = caller ? &caller->field : NULL;
	} else {
		sx_build_syscall_line(b, program);
	}
}
