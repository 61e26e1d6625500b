/* All that is compiled from one format, on first use. */
#pragma once

#include "tracepoint/template.h"

struct sx_program {
	const struct sx_template *template; /* NULL: see @problem */
	const char *problem;
	bool is_partial; /* some of its text needs a function or variable of the kernel */
	const struct sx_meaning **meanings; /* for each member of the format */
	/* If the kernel ignores the print fmt: what it prints after the time, and for what. */
	void (*render_line)(const struct sx_program *program, const struct sx_event *event,
			    struct sx_buf *out);
	bool line_is_text; /* the print fmt is of no use, so the line is the event's text too */
	const struct sx_format *format;
	const void *line_detail;
};

/* Never NULL. @cls is one that was made from a format. */
const struct sx_program *sx_class_program(const struct sx_class *cls);

/* The parts of a compilation. */
const struct sx_meaning *sx_build_meaning(struct sx_builder *b, const struct sx_template *template,
					  const struct sx_member_layout *member);
void sx_build_line(struct sx_builder *b, struct sx_program *program);
void sx_build_syscall_line(struct sx_builder *b, struct sx_program *program);
