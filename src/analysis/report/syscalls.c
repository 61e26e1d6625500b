/* System calls: how many, which failed, and how long they took. */
#include "analysis/report/survey.h"
#include "kernel/view.h"
#include "model/error_names.h"

enum { THREADS, ERRORS, CALLS };
enum { TOTAL_NS, COUNT, FAILED, COMPAT };
enum { ERROR_COUNT, ERROR_NUMBER };
enum { ID, RET };
enum { MAX_ERRNO = 4095 };

/* A call's name as an id in the survey's names, above these flags. It is never 0. */
enum {
	IS_NAMED = 1,
	IS_COMPAT = 2,
	FORKS = 4, /* the child returns from it too */
	EXECS = 8, /* it may return under another width, and so another name */
	NEVER_RETURNS = 16,
	IS_ANY = 32, /* old LTTng has one exit for all calls */
	IS_EXTRA = 64, /* an exit that needs no entry */
	NAME_SHIFT = 7,
};

static unsigned call_named(struct sx_survey *survey, struct sx_span name, bool is_compat)
{
	static const struct {
		const char *name;
		unsigned flag;
	} odd_calls[] = {
		{ "clone", FORKS },
		{ "clone3", FORKS },
		{ "fork", FORKS },
		{ "vfork", FORKS },
		{ "execve", EXECS },
		{ "execveat", EXECS },
		{ "exit", NEVER_RETURNS },
		{ "exit_group", NEVER_RETURNS },
		{ "sigreturn", NEVER_RETURNS },
		{ "rt_sigreturn", NEVER_RETURNS },
		{ "unknown", IS_ANY },
	};
	unsigned flags = IS_NAMED | (is_compat ? IS_COMPAT : 0);
	uint32_t id;

	for (size_t i = 0; i < SX_COUNT(odd_calls); i++)
		flags |= sx_span_is(name, odd_calls[i].name) ? odd_calls[i].flag : 0;
	sx_survey_keep(survey, name, &id);
	return id << NAME_SHIFT | flags;
}

/* LTTng has no name for some calls, and gives their number. */
static unsigned unknown_call(struct sx_survey *survey, const struct sx_event *event, int32_t number,
			     bool is_compat)
{
	uint64_t *call = sx_map_insert(survey->state, (uint64_t)(uint32_t)number << 1 | is_compat);

	/* The kernel forgets a call's number when it restores the registers after a signal. */
	if (call && !*call && number == -1)
		*call = call_named(survey, sx_span_of("unknown"), is_compat) | IS_EXTRA;
	if (call && !*call) {
		const char *name =
			sx_view_syscall_name(event->cls->source, number, is_compat) ?:
				sx_arena_printf(&survey->sheet.arena, "unknown_%d", number);

		*call = name ? call_named(survey, sx_span_of(name), is_compat) : 0;
	}
	survey->sheet.failed |= !call || !*call;
	return call ? *call : 0;
}

SX_INLINE unsigned call_of(struct sx_survey *survey, const struct sx_event *event,
			   struct sx_survey_binding *binding)
{
	if (SX_LIKELY(binding->memo))
		return binding->memo;

	bool is_compat = sx_starts_with(event->cls->name, "compat_");

	if (binding->fields[ID] && sx_span_is(binding->middle, "unknown"))
		return unknown_call(survey, event, sx_field_int(event, binding->fields[ID]),
				    is_compat);
	return binding->memo = call_named(survey, binding->middle, is_compat);
}

static struct sx_row *row_of(struct sx_survey *survey, struct sx_survey_binding *binding,
			     unsigned call)
{
	struct sx_row *row =
		sx_table_row(&survey->sheet, &survey->sheet.tables[CALLS], call >> NAME_SHIFT);

	if (!survey->sheet.failed)
		row->names[0] = sx_pool_text(&survey->names, call >> NAME_SHIFT);
	binding->row = binding->memo ? row : NULL;
	return row;
}

SX_INLINE struct sx_row *thread_row(struct sx_survey *survey, struct sx_survey_thread *thread)
{
	if (SX_UNLIKELY(!thread->row))
		thread->row = sx_table_subject_row(&survey->sheet, &survey->sheet.tables[THREADS],
						   &thread->subject, 0);
	return thread->row;
}

static SX_SURVEY_HANDLER(on_entry)
{
	struct sx_survey_thread *thread = sx_survey_current(survey, cpu, event);
	struct sx_activity *activity = &thread->activity;
	unsigned call = call_of(survey, event, binding);

	activity->phase = call;
	activity->cpu = cpu->number;
	if (sx_timing_begin(survey, &activity->timing, event,
			    cpu->is_selected && thread->is_selected)) {
		activity->row = binding->row ?: row_of(survey, binding, call);
		activity->row->values[COUNT]++;
		activity->row->values[COMPAT] += !!(call & IS_COMPAT);
		thread_row(survey, thread)->values[COUNT]++;
	}
	if (SX_UNLIKELY(call & NEVER_RETURNS))
		activity->timing.state = SX_TIMING_IGNORED;
}

static void add_error(struct sx_survey *survey, struct sx_row *call, int64_t number)
{
	struct sx_row *row = sx_table_row(&survey->sheet, &survey->sheet.tables[ERRORS],
					  call->key << 12 | number);

	call->values[FAILED]++;
	if (row->values[ERROR_COUNT]++)
		return;
	row->values[ERROR_NUMBER] = number;
	row->names[0] = call->names[0];
	row->names[1] = sx_errno_name(number);
}

/* The result with its sign, whatever type the tracer gave it. */
SX_INLINE int64_t result_of(const struct sx_event *event, const struct sx_survey_binding *binding,
			    unsigned call)
{
	const struct sx_field *field = binding->fields[RET];
	int64_t result = field ? sx_field_int(event, field) : SX_NO_NUMBER;

	if (field && (call & IS_COMPAT || field->type.bits == 32) &&
	    (uint32_t)result >= (uint32_t)-MAX_ERRNO)
		return (int32_t)result;
	return result;
}

static SX_SURVEY_HANDLER(on_return)
{
	struct sx_survey_thread *thread = sx_survey_current(survey, cpu, event);
	struct sx_activity *activity = &thread->activity;
	unsigned call = call_of(survey, event, binding), open = activity->phase;
	int64_t result = result_of(event, binding, call);

	if (SX_UNLIKELY((call ^ open) >> NAME_SHIFT) && !(open & (EXECS | NEVER_RETURNS)) &&
	    !(call & IS_ANY))
		sx_timing_drop(survey, &activity->timing);

	/* A loss on another CPU cannot hide the events of a thread that stayed on this one. */
	bool has_stayed =
		cpu->thread == thread && cpu->has_switched && cpu->since <= activity->timing.begin;
	int64_t ns = sx_timing_end(survey, &activity->timing, event->ts,
				   has_stayed ? cpu->gap_end : survey->gap_end,
				   cpu->is_selected && thread->is_selected &&
					   !(call & IS_EXTRA || (call & FORKS && !result)));

	if (ns < 0)
		return;

	int64_t *sums = thread_row(survey, thread)->values;

	sums[TOTAL_NS] = sx_wrap_add(sums[TOTAL_NS], ns);
	sx_table_add(&survey->sheet, &survey->sheet.tables[CALLS], activity->row,
		     (struct sx_sample){ activity->timing.begin, ns, &thread->subject,
					 activity->cpu, activity->row->names[0], result });
	if (result < 0 && result >= -MAX_ERRNO) {
		sums[FAILED]++;
		add_error(survey, activity->row, -result);
	}
}

static void release(struct sx_survey *survey)
{
	sx_map_fini(survey->state);
}

static const struct sx_survey_rule rules[] = {
	{ "syscall_entry_*", on_entry, true, { "?id" } },
	{ "syscall_exit_*", on_return, false, { "?id", "?ret" } },
	{ "compat_syscall_entry_*", on_entry, true, { "?id" } },
	{ "compat_syscall_exit_*", on_return, false, { "?id", "?ret" } },
	{},
};

static const struct sx_column thread_columns[] = {
	{ SX_COLUMN_THREAD, "tid", "tid" },
	{ SX_COLUMN_COUNT, "count", "calls", COUNT },
	{ SX_COLUMN_COUNT, "errors", "errors", FAILED },
	{ SX_COLUMN_DURATION, "total_ns", "total", TOTAL_NS },
	{},
};

static const struct sx_column error_columns[] = {
	{ SX_COLUMN_NAME, "name", "call", 0 },
	{ SX_COLUMN_NAME, "error", "error", 1 },
	{ SX_COLUMN_NUMBER, "errno", "errno", ERROR_NUMBER },
	{ SX_COLUMN_COUNT, "count", "count", ERROR_COUNT },
	{},
};

static const struct sx_column call_columns[] = {
	{ SX_COLUMN_NAME, "name", "call" },
	{ SX_COLUMN_COUNT, "count", "calls", COUNT },
	{ SX_COLUMN_COUNT, "compat", "32-bit", COMPAT },
	{ SX_COLUMN_COUNT, "errors", "errors", FAILED },
	{ SX_COLUMN_SPREAD, "timed" },
	{},
};

static const struct sx_column outlier_columns[] = {
	{ SX_COLUMN_NAME, "name", "call" },
	{ SX_COLUMN_NUMBER, "ret", "result", SX_OUTLIER_DETAIL },
	{},
};

const struct sx_topic sx_syscalls_topic = {
	"syscalls",
	SX_NEED_SYSCALLS,
	SX_GROUP_SYSCALL,
	rules,
	.tables = {
		[THREADS] = { "threads", "System calls by thread", thread_columns,
			      SX_BY_FIRST_VALUE },
		[ERRORS] = { "errors", "Errors", error_columns, SX_BY_FIRST_VALUE },
		[CALLS] = { "syscalls", "System calls by name", call_columns, SX_BY_TOTAL,
			    .summary_key = "latency", .summary_title = "Latency",
			    .outlier_columns = outlier_columns },
	},
	.state_size = sizeof(struct sx_map),
	.release = release,
};
