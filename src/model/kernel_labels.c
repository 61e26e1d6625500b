#include "model/kernel_labels.h"

/* clang-format off */
static const struct sx_label softirqs[] = {
	{ "HI", 0, 0 }, { "TIMER", 1, 1 }, { "NET_TX", 2, 2 }, { "NET_RX", 3, 3 }, { "BLOCK", 4, 4 },
	{ "IRQ_POLL", 5, 5 }, { "TASKLET", 6, 6 }, { "SCHED", 7, 7 }, { "HRTIMER", 8, 8 },
	{ "RCU", 9, 9 },
};
static const struct sx_label running[] = { { "R", 0, 0 }, { "R+", 256, 256 } };
static const struct sx_label states[] = {
	{ "S", 1, 1 }, { "D", 2, 2 }, { "T", 4, 4 }, { "t", 8, 8 }, { "X", 16, 16 }, { "Z", 32, 32 },
	{ "P", 64, 64 }, { "I", 128, 128 },
};
/* clang-format on */

const struct sx_meaning sx_softirq_labels = { softirqs, NULL, SX_COUNT(softirqs) };
const struct sx_meaning sx_task_state_labels = { running, states, SX_COUNT(running),
						 SX_COUNT(states) };
