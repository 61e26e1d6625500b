#include "tracepoint/program.h"

#include "base/workers.h"
#include "tracepoint/parser.h"

static __attribute__((noinline)) const struct sx_program *compile(struct sx_format *format,
								  const struct sx_class *cls)
{
	static const struct sx_program failed = { .problem = "out of memory" };
	SX_LOCK(&format->set->lock);
	struct sx_builder b;

	if (format->program)
		return format->program;
	sx_builder_init(&b, format, cls);

	struct sx_program *program = sx_build_zero(&b, 1, sizeof(*program));
	const struct sx_meaning **meanings =
		sx_build_zero(&b, format->member_count + 1, sizeof(void *));

	if (!meanings)
		return &failed;
	*program = (struct sx_program){ .meanings = meanings, .format = format };

	const struct sx_expr *root = sx_parse_print_fmt(format, cls, &program->problem);

	if (root) {
		program->template = root->template;
		program->is_partial = root->is_unknown;
		for (size_t i = 0; i < format->member_count; i++)
			meanings[i] = sx_build_meaning(&b, root->template, &format->members[i]);
	}
	sx_build_line(&b, program);
	format->program = program;
	return program;
}

const struct sx_program *sx_class_program(const struct sx_class *cls)
{
	struct sx_format *format = cls->detail;
	const struct sx_program *program =
		atomic_load_explicit(&format->program, memory_order_acquire);

	return SX_LIKELY(program) ? program : compile(format, cls);
}

static const struct sx_meaning *meaning(const struct sx_class *cls, const struct sx_field *field)
{
	const struct sx_format *format = cls->detail;
	size_t from_end = cls->fields + cls->field_count - field;

	if (field->scope != SX_SCOPE_PAYLOAD || field->type.kind != SX_INT ||
	    from_end > format->member_count)
		return NULL;

	const struct sx_program *program = sx_class_program(cls);

	return program->meanings ? program->meanings[format->member_count - from_end] : NULL;
}

static bool render(const struct sx_class *cls, const struct sx_event *event, struct sx_buf *out)
{
	const struct sx_program *program = sx_class_program(cls);

	if (SX_UNLIKELY(program->line_is_text))
		program->render_line(program, event, out);
	else if (SX_LIKELY(program->template))
		sx_template_render(program->template, &(struct sx_eval){ program->format, event },
				   out);
	else
		return false;
	return true;
}

const struct sx_class_ops sx_tracepoint_ops = { meaning, render };

bool sx_tracepoint_render_line(const struct sx_event *event, struct sx_buf *out)
{
	const struct sx_class *cls = event->cls->native;
	const struct sx_program *program = sx_class_format(cls) ? sx_class_program(cls) : NULL;

	if (!program || !program->render_line)
		return false;
	program->render_line(program, event, out);
	return true;
}
