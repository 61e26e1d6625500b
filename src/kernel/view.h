/* The LTTng view of a Linux kernel trace. */
#pragma once

#include "model/source.h"

/* Give @source the view, if it is a kernel trace that has none. @machine overrides its own. */
struct sx_error *sx_view_attach(struct sx_source *source, const char *machine);
/* The name of a call that LTTng recorded only by its number. NULL: it or the machine is unknown. */
const char *sx_view_syscall_name(const struct sx_source *source, uint64_t number, bool is_compat);
