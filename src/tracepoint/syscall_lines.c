/* The kernel's text for the events of named system calls: "sys_close(fd: 3)", "sys_close -> 0x0".
 */
#include "base/number.h"
#include "model/display.h"
#include "tracepoint/program.h"
#include "tracepoint/scan.h"

enum style {
	STYLE_OLD, /* hexadecimal with no prefix */
	STYLE_NEW, /* since 6.18: with a prefix from 10 on */
	STYLE_OPENAT, /* since 6.19 for that call: decimal, with named flags */
};

struct argument {
	const struct sx_field *field;
	const struct sx_field *cast; /* the class's, if the user cast it */
	const struct sx_field *copy; /* of the user memory that it points to, or NULL */
	const struct sx_meaning *meaning;
	bool copy_is_text;
};

struct syscall {
	struct sx_span name;
	enum style style;
	uint64_t flags_with_mode;
	size_t count;
	struct argument arguments[];
};

static bool is_printable(uint8_t c)
{
	return c >= ' ' && c < 0x7f;
}

/* @size is how much the caller passed, of which the kernel copies only the start. */
static void put_memory(struct sx_span bytes, int32_t size, struct sx_buf *out)
{
	bool is_cut = (int32_t)bytes.size < size, has_text = false;

	sx_buf_text(out, " (");
	sx_put_bytes(out, bytes, ":");
	sx_buf_text(out, is_cut ? ", ...)" : ")");
	for (size_t i = 0; i < bytes.size; i++)
		has_text |= is_printable(bytes.data[i]);
	if (!has_text)
		return;
	sx_buf_text(out, " \"");
	for (size_t i = 0; i < bytes.size; i++)
		sx_buf_char(out, is_printable(bytes.data[i]) ? bytes.data[i] : '.');
	sx_buf_text(out, is_cut ? "\"..." : "\"");
}

static void put_value(const struct sx_program *program, const struct argument *argument,
		      const struct sx_event *event, struct sx_buf *out)
{
	const struct syscall *call = program->line_detail;
	uint64_t value =
		sx_extend(sx_field_int(event, argument->field), argument->field->type.bits, false);

	if (argument->cast)
		return sx_display_field(out, event, argument->cast);
	if (argument->meaning && sx_meaning_append(argument->meaning, value, out))
		return;
	if (call->style == STYLE_OPENAT && argument == &call->arguments[3]) {
		sx_buf_char(out, '0');
		sx_put_number(program->format, &(struct sx_spec){ 'o', 4, .precision = 3 }, value,
			      out);
	} else if (call->style == STYLE_OPENAT || value < 10) {
		sx_buf_u64(out, value);
	} else {
		(call->style == STYLE_OLD ? sx_buf_hex : sx_put_address)(out, value);
	}
}

static void put_entry(const struct sx_program *program, const struct sx_event *event,
		      struct sx_buf *out)
{
	const struct syscall *call = program->line_detail;
	const struct argument *end = call->arguments + call->count;

	if (call->style == STYLE_OPENAT)
		end -= !(sx_field_int(event, call->arguments[2].field) & call->flags_with_mode);
	sx_buf_text(out, "sys_");
	sx_buf_span(out, call->name);
	sx_buf_char(out, '(');
	for (const struct argument *argument = call->arguments; argument < end; argument++) {
		if (argument > call->arguments)
			sx_buf_text(out, ", ");
		sx_buf_text(out, argument->field->name);
		sx_buf_text(out, ": ");
		put_value(program, argument, event, out);
		if (argument->copy && argument->copy_is_text) {
			sx_buf_text(out, " \"");
			sx_buf_span(out, sx_field_text(event, argument->copy));
			sx_buf_char(out, '"');
		} else if (argument->copy) {
			put_memory(sx_field_span(event, argument->copy),
				   argument + 1 < end ? sx_field_int(event, argument[1].field) : 0,
				   out);
		}
	}
	sx_buf_char(out, ')');
}

static void put_exit(const struct sx_program *program, const struct sx_event *event,
		     struct sx_buf *out)
{
	const struct syscall *call = program->line_detail;

	sx_buf_text(out, "sys_");
	sx_buf_span(out, call->name);
	sx_buf_text(out, " -> ");
	sx_template_render(program->template, &(struct sx_eval){ program->format, event }, out);
}

static bool contains(struct sx_span text, const char *part)
{
	return memmem(text.data, text.size, part, strlen(part));
}

static enum style find_style(const struct sx_tracepoints *set)
{
	unsigned kernel = sx_source_kernel(set->source);

	if (kernel)
		return kernel >= SX_KERNEL(6, 18) ? STYLE_NEW : STYLE_OLD;
	/* Copies of user memory came just after the new style. */
	sx_vec_each(format, &set->formats)
		if (contains((*format)->name, "sys_enter_") &&
		    contains((*format)->body, "__data_loc"))
			return STYLE_NEW;
	return STYLE_OLD;
}

static struct argument describe(struct sx_builder *b, const struct sx_program *program,
				size_t index)
{
	const struct sx_field *field = &b->format->members[index].field;
	const struct sx_field *own = sx_class_find(b->cls, field->name);
	SX_AUTO(sx_buf_fini) struct sx_buf name = {};

	sx_buf_printf(&name, "__%s_val", field->name);

	const struct sx_member_layout *copy =
		sx_format_member(b->format, sx_span_of(sx_buf_string(&name)));

	return (struct argument){ field, own && own->is_cast ? own : NULL,
				  copy ? &copy->field : NULL, program->meanings[index],
				  !contains(b->format->print_fmt, "__print_dynamic_array") };
}

static uint64_t flag_mask(const struct sx_meaning *meaning, const char *name)
{
	const struct sx_label *flag = sx_meaning_find(meaning, name);

	return flag ? flag->low : 0;
}

void sx_build_syscall_line(struct sx_builder *b, struct sx_program *program)
{
	const struct sx_format *format = b->format;
	struct sx_span name = format->name;
	bool is_entry = sx_take_prefix(&name, "sys_enter_");

	if ((!is_entry && !sx_take_prefix(&name, "sys_exit_")) ||
	    (format->system && strcmp(format->system, "syscalls")))
		return;

	struct syscall *call =
		sx_build_zero(b, 1, sizeof(*call) + format->member_count * sizeof(struct argument));

	if (!call)
		return;
	call->name = name;
	call->style = is_entry ? find_style(format->set) : STYLE_OLD;
	/* The first field of its own is the call's number. */
	for (size_t i = format->common_count + 1; i < format->member_count; i++)
		if (format->members[i].field.type.kind == SX_INT)
			call->arguments[call->count++] = describe(b, program, i);
	if (sx_span_is(name, "openat") && call->count == 4 && call->arguments[2].meaning) {
		call->style = STYLE_OPENAT;
		/* The kernel tests for O_TMPFILE, which includes O_DIRECTORY. */
		call->flags_with_mode = flag_mask(call->arguments[2].meaning, "O_CREAT") |
					flag_mask(call->arguments[2].meaning, "O_DIRECTORY");
	}
	program->render_line = is_entry ? put_entry : put_exit;
	program->line_detail = call;
}
