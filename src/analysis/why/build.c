/*
 * The walk. A thread's time is split by state, and a sleep that another thread ended is split
 * again by what that thread did meanwhile. The ends of the branches are the critical path.
 */
#include "analysis/why/explanation.h"
#include "state/query.h"

/* A failure sticks, and ends every loop. */
struct walk {
	struct sx_explanation *explanation;
	const struct sx_kernel *kernel;
	struct sx_error *error;
};

/* From @begin up to, but without, @end. */
struct range {
	int64_t begin, end;
};

/* One thread of a chain of wakers. */
struct link {
	const struct sx_kernel_thread *thread;
	const char *name;
	int32_t part; /* under which its time goes */
	unsigned depth;
	const struct link *sleeper; /* whom it woke, or NULL */
};

/* An attribute's intervals, cut to a range. */
struct pieces {
	struct sx_history_cursor cursor;
	struct range range;
	int64_t limit;
	struct sx_state value;
};

#define each_piece(piece, walk, history, attribute, within)     \
	for (struct pieces piece = { { history, attribute },    \
				     { .end = (within).begin }, \
				     (within).end };            \
	     next_piece(walk, &(piece));)

static bool next_piece(struct walk *walk, struct pieces *piece)
{
	const struct sx_interval *interval = &piece->cursor.interval;

	piece->range.begin = piece->range.end;
	if (piece->range.begin >= piece->limit || walk->error)
		return false;
	walk->error = sx_history_seek(&piece->cursor, piece->range.begin);
	piece->value = piece->cursor.is_done ? SX_NULL_STATE : interval->value;
	piece->range.end = piece->cursor.is_done || interval->end >= piece->limit ?
				   piece->limit :
				   interval->end + 1;
	return !walk->error;
}

static struct sx_state value_at(struct walk *walk, const struct sx_history *history,
				int32_t attribute, int64_t time)
{
	struct sx_interval interval = {};

	if (!walk->error)
		walk->error = sx_history_at(history, attribute, time, &interval);
	return interval.value;
}

/* A thread goes by its last name, so that its parts stay together. PPID changes when an id is
 * reused. */
static const char *name_at(struct walk *walk, const struct sx_kernel_thread *thread, int64_t time)
{
	const struct sx_history *history = walk->kernel->history;
	struct sx_interval life = {};

	if (!walk->error)
		walk->error = sx_history_at(history, thread->ppid, time, &life);
	return value_at(walk, history, thread->exec_name, life.end).text     ?:
		       value_at(walk, history, thread->exec_name, time).text ?:
									       thread->name;
}

/* With no CPU of that number, one whose attributes are always null. */
static const struct sx_kernel_cpu *cpu_of(const struct walk *walk, struct sx_state number)
{
	return number.type && (uint64_t)number.integer < walk->kernel->cpus.count ?
		       &walk->kernel->cpus.items[number.integer] :
		       &sx_unseen_cpu;
}

static struct sx_why_what describe(const struct link *link, enum sx_why_state state)
{
	return (struct sx_why_what){ link->name, .parent = link->part, .owner = link->thread->tid,
				     .state = state, .tid = -1 };
}

static struct sx_why_what detail_of(const struct walk *walk, int32_t part)
{
	struct sx_why_what what = walk->explanation->parts.items[part].what;

	what.parent = part;
	what.form = SX_WHY_DETAIL;
	return what;
}

static void blame_thread(struct walk *walk, struct sx_why_what *what, int32_t tid, int64_t time)
{
	const struct sx_kernel_thread *thread = tid ? sx_kernel_thread(walk->kernel, tid, 0) : NULL;

	what->by = SX_CAUSE_THREAD;
	what->tid = tid;
	what->name = thread ? name_at(walk, thread, time) : NULL;
}

static void blame(struct walk *walk, struct sx_why_what *what, struct sx_cause cause, int64_t time)
{
	what->by = cause.kind;
	what->name = cause.name;
	what->operation = cause.operation;
	if (cause.kind == SX_CAUSE_THREAD)
		blame_thread(walk, what, cause.tid, time);
}

/* Add @range to the part with that description. After a failure that is the root. */
static int32_t add(struct walk *walk, struct sx_why_what what, struct range range)
{
	_Static_assert(sizeof(what) == 4 * sizeof(char *) + 6 * sizeof(int32_t), "no padding");
	struct sx_explanation *explanation = walk->explanation;
	int32_t id = sx_pool_add(&explanation->descriptions,
				 (struct sx_span){ (const uint8_t *)&what, sizeof(what) });

	if (id < 0 || !sx_vec_extend(&explanation->parts, id + 1)) {
		walk->error = walk->error ?: sx_error_nomem();
		return 0;
	}

	struct sx_why_part *part = &explanation->parts.items[id];

	part->what = what;
	part->count += !part->count || part->end != range.begin;
	part->duration += (uint64_t)range.end - range.begin;
	part->end = range.end;
	part->sector = -1;
	return id;
}

static void extend_path(struct walk *walk, const struct link *link, int32_t part,
			struct range range)
{
	struct sx_explanation *explanation = walk->explanation;
	__auto_type path = &explanation->path;

	if (explanation->is_path_cut || walk->error)
		return;

	struct sx_why_segment segment = {
		range.begin, range.end, explanation->parts.items[part].sector, part,
		value_at(walk, walk->kernel->history, link->thread->prio, range.end - 1)
	};

	if (path->count && path->items[path->count - 1].part == part) {
		segment.begin = path->items[--path->count].begin;
	} else if (path->count == SX_WHY_MAX_PATH) {
		explanation->is_path_cut = true;
		return;
	}
	if (!sx_vec_push(path, segment))
		walk->error = walk->error ?: sx_error_nomem();
}

static void split(struct walk *walk, const struct link *link, struct range range);

/* False: the chain stops here. Only events in the wrong order can make it a loop. */
static bool follow(struct walk *walk, const struct link *link, int32_t part, struct range range)
{
	const struct sx_why_what *what = &walk->explanation->parts.items[part].what;
	struct link waker = { sx_kernel_thread(walk->kernel, what->tid, 0), what->name, part,
			      link->depth + 1, link };

	if (what->by != SX_CAUSE_THREAD || !waker.thread)
		return false;
	for (; link; link = link->sleeper)
		if (link->thread == waker.thread)
			return false;
	if (waker.depth > SX_WHY_MAX_WAKERS) {
		walk->explanation->is_chain_cut = true;
		return false;
	}
	split(walk, &waker, range);
	return true;
}

static void split_calls(struct walk *walk, const struct link *link, struct range range)
{
	int32_t part = add(walk, describe(link, SX_WHY_RUNNING), range);

	extend_path(walk, link, part, range);
	if (!walk->kernel->has_syscalls)
		return;
	each_piece(call, walk, walk->kernel->history, link->thread->syscall, range) {
		struct sx_why_what what = detail_of(walk, part);

		what.syscall = call.value.text;
		add(walk, what, call.range);
	}
}

static void split_spinning(struct walk *walk, const struct link *link, const struct pieces *spin)
{
	struct sx_why_what what = describe(link, SX_WHY_RUNNING);

	what.syscall =
		value_at(walk, walk->kernel->history, link->thread->syscall, spin->range.begin)
			.text;
	blame_thread(walk, &what, spin->value.integer, spin->range.end);

	int32_t part = add(walk, what, spin->range);

	if (!follow(walk, link, part, spin->range))
		extend_path(walk, link, part, spin->range);
}

static void split_running(struct walk *walk, const struct link *link, struct range range)
{
	each_piece(spin, walk, walk->kernel->details, link->thread->lock_owner, range) {
		if (spin.value.type)
			split_spinning(walk, link, &spin);
		else
			split_calls(walk, link, spin.range);
	}
}

static void split_interrupted(struct walk *walk, const struct link *link, struct range range)
{
	const struct sx_kernel *kernel = walk->kernel;
	int32_t part = add(walk, describe(link, SX_WHY_INTERRUPTED), range);
	const struct sx_kernel_cpu *cpu =
		cpu_of(walk, value_at(walk, kernel->history, link->thread->queue, range.begin));

	each_piece(handler, walk, kernel->details, cpu->handler, range) {
		struct sx_why_what what = detail_of(walk, part);

		blame(walk, &what, sx_kernel_cause(kernel, handler.value), handler.range.begin);
		extend_path(walk, link, add(walk, what, handler.range), handler.range);
	}
}

/* A wait for a CPU belongs to whatever ran on the CPU in whose queue the thread stood. */
static void split_runnable(struct walk *walk, const struct link *link, struct range range)
{
	const struct sx_kernel *kernel = walk->kernel;
	bool was_woken = value_at(walk, kernel->details, link->thread->cause, range.end - 1).type;
	int32_t part =
		add(walk, describe(link, was_woken ? SX_WHY_WAKING : SX_WHY_PREEMPTED), range);

	each_piece(queue, walk, kernel->history, link->thread->queue, range) {
		each_piece(rival, walk, kernel->history, cpu_of(walk, queue.value)->thread,
			   queue.range) {
			struct sx_why_what what = detail_of(walk, part);

			if (rival.value.type)
				blame_thread(walk, &what, rival.value.integer, rival.range.end - 1);
			extend_path(walk, link, add(walk, what, rival.range), rival.range);
		}
	}
}

/* Any state that only a wake-up or a fork would end. @piece may stop short of that end. */
static void split_asleep(struct walk *walk, const struct link *link, const struct pieces *piece)
{
	const struct sx_kernel *kernel = walk->kernel;
	int64_t last = piece->cursor.interval.end, state = piece->value.integer;
	bool is_endless = last == kernel->history->end;
	struct sx_state value =
		is_endless ? SX_NULL_STATE :
			     value_at(walk, kernel->details, link->thread->cause, last + 1);
	struct sx_cause cause = sx_kernel_cause(kernel, value);
	struct sx_why_what what = describe(link, SX_WHY_UNKNOWN);

	if (state == SX_THREAD_BLOCKED || (state == SX_THREAD_WAIT_UNKNOWN && value.type)) {
		what.state = SX_WHY_BLOCKED;
		what.form = is_endless ? SX_WHY_ENDLESS : SX_WHY_WHOLE;
		what.syscall = value_at(walk, kernel->history, link->thread->syscall, last).text;
	} else if (state == SX_THREAD_WAIT_UNKNOWN) {
		what.state = SX_WHY_WAITING;
	} else if (cause.is_fork) {
		what.state = SX_WHY_UNBORN;
	} else if (!piece->value.type && !value.type &&
		   piece->cursor.interval.start > kernel->history->begin) {
		what.state = SX_WHY_EXITED;
	}
	if (value.type)
		blame(walk, &what, cause, last + 1);

	int32_t part = add(walk, what, piece->range);

	if (cause.kind == SX_CAUSE_DISK) {
		value = value_at(walk, kernel->details, kernel->cpus.items[cause.cpu].sector,
				 last + 1);
		walk->explanation->parts.items[part].sector = value.type ? value.integer : -1;
	}
	/* Nothing waits for the thread that was asked about, so its parent does not matter. */
	if (what.state == SX_WHY_UNKNOWN || (what.state == SX_WHY_UNBORN && !link->sleeper) ||
	    !follow(walk, link, part, piece->range))
		extend_path(walk, link, part, piece->range);
}

static void split(struct walk *walk, const struct link *link, struct range range)
{
	each_piece(piece, walk, walk->kernel->history, link->thread->state, range) {
		int64_t state = piece.value.integer;

		if (state == SX_THREAD_USER || state == SX_THREAD_SYSCALL)
			split_running(walk, link, piece.range);
		else if (state == SX_THREAD_INTERRUPTED)
			split_interrupted(walk, link, piece.range);
		else if (state == SX_THREAD_WAIT_CPU)
			split_runnable(walk, link, piece.range);
		else
			split_asleep(walk, link, &piece);
	}
}

static int compare_parts(const void *left, const void *right)
{
	const struct sx_why_part *a = *(struct sx_why_part *const *)left;
	const struct sx_why_part *b = *(struct sx_why_part *const *)right;

	return SX_CMP(a->duration, b->duration) ?: SX_CMP(b, a);
}

/* Each part goes to the front of its parent's list, so the shortest goes first. */
static struct sx_error *link_parts(struct sx_explanation *explanation)
{
	struct sx_why_part *parts = explanation->parts.items;
	SX_AUTO(sx_vec_fini) SX_VEC(struct sx_why_part *) order = {};

	for (size_t i = 1; i < explanation->parts.count; i++)
		if (!sx_vec_push(&order, &parts[i]))
			return sx_error_nomem();
	sx_vec_sort(&order, compare_parts);
	sx_vec_each(part, &order) {
		(*part)->next = parts[(*part)->what.parent].first;
		parts[(*part)->what.parent].first = *part - parts;
	}
	return NULL;
}

struct sx_error *sx_explanation_build(struct sx_explanation *explanation)
{
	struct walk walk = { explanation, explanation->kernel };
	struct range range = { explanation->begin, explanation->end };
	struct link link = { explanation->thread, name_at(&walk, explanation->thread, range.end),
			     .part = -1 };

	link.part = add(&walk, describe(&link, SX_WHY_UNKNOWN), range);
	split(&walk, &link, range);
	return walk.error ?: link_parts(explanation);
}
