/* Putting several sources on one timeline. */
#pragma once

#include "model/trace.h"

/* Set each source's shift, from the clocks and from @offsets ("[TRACE=]DURATION"). */
struct sx_error *sx_trace_align(struct sx_trace *trace, struct sx_strings offsets);
