/* Putting a trace's sources on one timeline. */
#pragma once

#include "model/trace.h"

/* Set each source's shift, and the trace's clock. @offsets are the user's: [TRACE=]DURATION. */
struct sx_error *sx_trace_align(struct sx_trace *trace, struct sx_strings offsets);
