/* Which thread to explain, and over which interval. */
#include <ctype.h>

#include "analysis/why/explanation.h"
#include "base/nearest.h"
#include "state/query.h"

struct wait {
	int64_t begin, end;
};

static uint64_t length_of(struct wait wait)
{
	return (uint64_t)wait.end - wait.begin;
}

static bool is_waiting(int64_t state)
{
	return state == SX_THREAD_BLOCKED || state == SX_THREAD_WAIT_CPU ||
	       state == SX_THREAD_WAIT_UNKNOWN;
}

/* A wait lasts from a switch out to the next switch in. With none, *@out is empty. */
static struct sx_error *find_longest_wait(const struct sx_explanation *explanation,
					  const struct sx_kernel_thread *thread, struct wait *out)
{
	struct sx_history_cursor cursor = { explanation->kernel->history, thread->state };
	struct wait wait = { explanation->begin };

	*out = (struct wait){};
	SX_TRY(sx_history_seek(&cursor, explanation->begin));
	while (!cursor.is_done && cursor.interval.start < explanation->end) {
		wait.end = SX_MIN(cursor.interval.end, explanation->end - 1) + 1;
		if (!is_waiting(cursor.interval.value.integer))
			wait.begin = wait.end;
		if (length_of(wait) > length_of(*out))
			*out = wait;
		SX_TRY(sx_history_next(&cursor));
	}
	return NULL;
}

/* The kernel keeps only the start of a long name. */
static bool is_name(const char *name, const char *wanted)
{
	return name && (!strcmp(name, wanted) ||
			(strlen(name) == SX_COMM_LENGTH && sx_starts_with(wanted, name)));
}

static struct sx_error *had_name(const struct sx_kernel *kernel,
				 const struct sx_kernel_thread *thread, const char *wanted,
				 bool *out)
{
	struct sx_history_cursor cursor = { kernel->history, thread->exec_name };

	SX_TRY(sx_history_seek(&cursor, INT64_MIN));
	while (!cursor.is_done && !is_name(cursor.interval.value.text, wanted))
		SX_TRY(sx_history_next(&cursor));
	*out = !cursor.is_done;
	return NULL;
}

/* A child has its parent's name until it runs a program, so last names are tried first. */
static struct sx_error *list_namesakes(struct sx_explanation *explanation, const char *name,
				       bool at_any_time)
{
	sx_vec_each(thread, &explanation->kernel->threads) {
		bool matches = is_name(thread->name, name);

		if (at_any_time)
			SX_TRY(had_name(explanation->kernel, thread, name, &matches));
		if (matches && thread->tid && !sx_vec_push(&explanation->namesakes, thread->tid))
			return sx_error_nomem();
	}
	return NULL;
}

static struct sx_error *no_such_thread(const struct sx_kernel *kernel, const char *name)
{
	struct sx_nearest nearest = { name };

	sx_vec_each(thread, &kernel->threads)
		if (thread->name && thread->tid)
			sx_nearest_offer(&nearest, thread->name);
	return sx_nearest_advise(&nearest,
				 sx_error_new(SX_ERR_MISSING, "%s: no thread is named '%s'",
					      kernel->source->path, name));
}

static int compare_ids(const void *a, const void *b)
{
	return SX_CMP(*(const int32_t *)a, *(const int32_t *)b);
}

/* Of the threads with that name, take the one that waited longest. */
static struct sx_error *choose_by_name(struct sx_explanation *explanation, const char *name)
{
	__auto_type namesakes = &explanation->namesakes;
	struct wait wait, longest = {};
	size_t best = 0;

	SX_TRY(list_namesakes(explanation, name, false));
	if (!namesakes->count)
		SX_TRY(list_namesakes(explanation, name, true));
	if (!namesakes->count)
		return no_such_thread(explanation->kernel, name);
	sx_vec_sort(namesakes, compare_ids);
	for (size_t i = 0; i < namesakes->count; i++) {
		SX_TRY(find_longest_wait(
			explanation, sx_kernel_thread(explanation->kernel, namesakes->items[i], 0),
			&wait));
		if (length_of(wait) > length_of(longest)) {
			longest = wait;
			best = i;
		}
	}
	explanation->thread = sx_kernel_thread(explanation->kernel, namesakes->items[best], 0);
	memmove(namesakes->items + best, namesakes->items + best + 1,
		(--namesakes->count - best) * sizeof(*namesakes->items));
	return NULL;
}

static struct sx_error *choose_thread(struct sx_explanation *explanation, const char *text)
{
	if (!text || !*text)
		return sx_error_new(SX_ERR_USAGE, "a thread's id or name is missing");

	char *end;
	unsigned long long tid = strtoull(text, &end, sx_starts_with(text, "0x") ? 16 : 10);

	if (*end || !isdigit((unsigned char)*text))
		return choose_by_name(explanation, text);
	if (!tid)
		return sx_error_new(SX_ERR_USAGE,
				    "thread 0 stands for idle CPUs, which wait for nothing");
	explanation->thread =
		tid < UINT32_MAX ? sx_kernel_thread(explanation->kernel, tid, 0) : NULL;
	if (!explanation->thread)
		return sx_error_advise(sx_error_new(SX_ERR_MISSING, "%s: no thread has the id %s",
						    explanation->kernel->source->path, text),
				       "`sextant report cpu` lists the threads that ran");
	return NULL;
}

struct sx_error *sx_explanation_choose(struct sx_explanation *explanation,
				       const struct sx_why_options *options)
{
	const struct sx_history *history = explanation->kernel->history;
	int64_t begin = options->has_begin ? options->begin : INT64_MIN;
	int64_t end = options->has_end ? options->end : INT64_MAX;
	struct wait wait;

	if (end < begin)
		return sx_error_new(SX_ERR_USAGE, "the interval ends before it begins");
	SX_TRY(sx_history_check_times(history, begin, end));
	explanation->begin = SX_MAX(begin, history->begin);
	explanation->end = SX_MIN(end, history->end);
	SX_TRY(choose_thread(explanation, options->thread));
	if (options->has_begin || options->has_end)
		return NULL;
	SX_TRY(find_longest_wait(explanation, explanation->thread, &wait));
	explanation->is_longest_wait = length_of(wait);
	if (explanation->is_longest_wait) {
		explanation->begin = wait.begin;
		explanation->end = wait.end;
	}
	return NULL;
}
