/* LTTng's events in the kernel's words, where readers of ftrace's text look for those words. */
#pragma once

#include "write/line.h"

struct sx_rewording {
	const char *name; /* the kernel's; NULL: the class has no rewording */
	struct sx_word *words;
	size_t count;
	unsigned kernel;
};

/* Failure sticks in @pen->scratch. */
struct sx_rewording sx_pen_rewording(struct sx_pen *pen, const struct sx_class *cls);
void sx_buf_reworded(struct sx_buf *out, const struct sx_rewording *rewording,
		     const struct sx_event *event);
