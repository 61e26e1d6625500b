/* Addresses and call chains, as `perf script` shows them. */
#pragma once

#include "model/event.h"

/* The field with the class's call chain, unless there is none or its own text shows it. */
const struct sx_field *sx_frames_field(const struct sx_class *cls);
/* "ffffffff9b2e2a02 try_to_wake_up+0x2d2 ([kernel.kallsyms])", safe for a terminal. */
void sx_frames_put_address(struct sx_buf *out, const struct sx_event *event, uint64_t address);
/* A line for each frame, innermost first, each after a tab. */
void sx_frames_put_chain(struct sx_buf *out, const struct sx_event *event,
			 const struct sx_field *chain);
