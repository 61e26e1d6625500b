/* Names for the page allocator's flags, in traces that give only numbers, as LTTng's do. */
#pragma once

#include "base/buf.h"

/* Append "GFP_KERNEL|__GFP_ZERO". @kernel is from sx_source_kernel(); an old one adds nothing. */
void sx_gfp_append(struct sx_buf *out, unsigned kernel, uint64_t mask);
