/* LTTng's kernel events need not say whose they are, but their CPU's last switch does. */
#pragma once

#include "model/source.h"

/* Who runs on the CPU of one stream, which is read from its start. */
struct sx_running {
	int32_t tid; /* -1: unknown */
};

/* Whether @source has switches whose events lack a thread id. */
bool sx_running_helps(const struct sx_source *source);
/* Give the next native events of the stream the thread ids that they lack. */
void sx_running_fill(struct sx_running *running, struct sx_batch *batch);
