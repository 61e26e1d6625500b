/* `why` for a caller that already has the kernel's state, built with its details. */
#pragma once

#include <sextant/why.h>

#include "analysis/kernel/kernel.h"

/*
 * Append what sx_why_write() would write. Any thread may call this. The JSON object has
 *   tid, comm, begin_ns, end_ns
 *   parts: [{state, duration_ns, count, text, tid?, comm?, syscall?, by?, name?, parts?}]
 *   path: [{tid, comm, state, begin_ns, end_ns, text}], the critical path in time order: each
 *         segment ends where the next begins, and a change of tid is a wake-up
 *   path_is_cut: whether the path had too many segments to list them all
 * A state is "running", "interrupted", "preempted", "waking", "blocked" or "unknown".
 */
struct sx_error *sx_why_explain(const struct sx_kernel *kernel,
				const struct sx_why_options *options, struct sx_buf *out);
