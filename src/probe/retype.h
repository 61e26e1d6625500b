/* Giving fields the types that the user, a type file or DWARF says they have. */
#pragma once

#include "model/trace.h"

/*
 * Apply the casts, type files and debug information of @options to the trace's classes, those of
 * the LTTng view included, and let binaries name addresses. This is the last step of opening.
 */
struct sx_error *sx_trace_retype(struct sx_trace *trace, const struct sx_open_options *options);
