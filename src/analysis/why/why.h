/* `why` for a caller that already has the kernel's state, built with its details. */
#pragma once

#include <sextant/why.h>

#include "analysis/kernel/kernel.h"

/* Append what sx_why() would give; docs/why.md has the JSON. Any thread may call this. */
struct sx_error *sx_why_explain(const struct sx_kernel *kernel,
				const struct sx_why_options *options, struct sx_buf *out);
