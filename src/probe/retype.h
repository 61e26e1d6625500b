/* Giving fields the types that the user, a type file or DWARF says they have. */
#pragma once

#include "model/trace.h"

/*
 * Apply the casts, type files and debug information of @options to the trace's native classes,
 * and add resolvers for the binaries that are known. Runs before the LTTng view is made.
 */
struct sx_error *sx_trace_retype(struct sx_trace *trace, const struct sx_open_options *options);
