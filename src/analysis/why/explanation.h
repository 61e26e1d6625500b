/* The answer of `why`: a tree of parts whose durations add up, and the critical path. */
#pragma once

#include "analysis/why/why.h"

enum {
	SX_WHY_MAX_WAKERS = 64, /* in one chain */
	SX_WHY_MAX_PATH = 10000,
};

enum sx_why_state {
	SX_WHY_RUNNING,
	SX_WHY_INTERRUPTED,
	SX_WHY_PREEMPTED,
	SX_WHY_WAKING,
	SX_WHY_BLOCKED,
	SX_WHY_WAITING,
	SX_WHY_UNBORN,
	SX_WHY_EXITED,
	SX_WHY_UNKNOWN,
};

/* Stretches of time with the same description make one part. Texts are compared by address. */
struct sx_why_what {
	const char *owner_name, *syscall;
	const char *name, *operation; /* of the cause; a thread's name is its comm */
	int32_t parent, owner; /* @owner is the thread whose time this is */
	enum sx_why_state state;
	enum sx_cause_kind by;
	int32_t tid; /* of a cause that is a thread, where 0 is an idle CPU; else -1 */
	enum sx_why_form {
		SX_WHY_WHOLE,
		SX_WHY_DETAIL, /* a share of its parent, in the same state */
		SX_WHY_ENDLESS, /* a sleep that outlasts the trace */
	} form;
};

struct sx_why_part {
	struct sx_why_what what;
	uint64_t duration, count;
	int64_t end; /* of its latest stretch */
	int64_t sector; /* of the disk request that ended that stretch, or -1 */
	int32_t first, next; /* children, longest first; 0: none */
};

struct sx_why_segment {
	int64_t begin, end, sector;
	int32_t part;
	struct sx_state prio;
};

struct sx_explanation {
	const struct sx_kernel *kernel;
	const struct sx_kernel_thread *thread;
	SX_VEC(int32_t) namesakes; /* other threads of the name that was asked for */
	int64_t begin, end;
	bool is_longest_wait;

	SX_VEC(struct sx_why_part) parts; /* the first is the whole interval */
	struct sx_pool descriptions; /* the bytes of each part's @what */
	SX_VEC(struct sx_why_segment) path;
	bool is_path_cut, is_chain_cut;
};

/* Set the thread and the interval. */
struct sx_error *sx_explanation_choose(struct sx_explanation *explanation,
				       const struct sx_why_options *options);
/* Fill the parts and the path. */
struct sx_error *sx_explanation_build(struct sx_explanation *explanation);
void sx_explanation_text(const struct sx_explanation *explanation, bool all, struct sx_buf *out);
void sx_explanation_json(const struct sx_explanation *explanation, struct sx_buf *out);
