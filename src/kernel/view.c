/* Attaching the view to a source, and putting events through it. */
#include "kernel/view.h"

#include "base/workers.h"
#include "kernel/parts.h"

static bool was_recorded(const struct view *view, const struct sx_class *cls)
{
	return cls->count || !view->source->is_counted;
}

static struct sx_error *learn(struct view *view)
{
	const struct sx_source *source = view->source;
	bool has_raw = false, has_named = false;

	sx_vec_each(raw, &view->raws)
		has_raw |= was_recorded(view, raw->native);
	sx_vec_each(named, &view->named)
		has_named |= was_recorded(view, named->native);
	/* Without its mappings, perf's task records do not tell a program's width. */
	if (source->has_task_records && (source->mappings.count || !has_raw))
		view->known |= VIEW_TASKS;
	SX_TRY(sx_view_survey(view, VIEW_TASKS | (has_raw && has_named ? VIEW_DOUBLES : 0)));
	sx_vec_each(task, &view->tasks->entries)
		view->has_compat |= task->width == SX_WIDTH_COMPAT && view->abis[1];
	if (view->has_compat && view->execve[0] != view->execve[1] && !view_is_x86(view))
		SX_TRY(sx_view_survey(view, VIEW_EXEC_EXITS));
	return NULL;
}

static struct sx_error *prepare(struct sx_source *source, int64_t from)
{
	struct view *view = source->view_state;
	int64_t begin, end;

	if (!view->is_lttng || from != INT64_MIN)
		SX_TRY(sx_trace_range(source->trace, &begin, &end));

	SX_LOCK(&view->prepare_lock);

	if (!view->is_prepared && !view->is_lttng)
		SX_TRY(learn(view));
	view->is_prepared = true;
	return NULL;
}

/* The last answer of the task table, which as a rule also holds for the next event. */
struct recent {
	const struct sx_task *task;
	int32_t tid;
	int64_t until;
};

static const struct sx_class *name_call(const struct view *view, const struct view_raw *raw,
					const struct sx_event *event, struct recent *recent)
{
	uint64_t number = sx_field_int(event, raw->id);
	const struct view_calls *calls = raw->calls;

	if (view->has_compat) {
		if (event->tid != recent->tid ||
		    sx_wrap_sub(event->ts, view->source->shift) > recent->until) {
			recent->task = view_task(view, event->tid, event);
			recent->tid = event->tid;
			recent->until = recent->task ? sx_tasks_until(view->tasks, recent->task) :
						       INT64_MAX;
		}
		calls += recent->task && recent->task->width == SX_WIDTH_COMPAT;
		if (SX_UNLIKELY(view->exec_exits.count) && recent->task && raw->is_exit) {
			const uint64_t *ts = sx_map_find(&view->exec_exits,
							 recent->task - view->tasks->entries.items);

			if (ts && *ts == (uint64_t)event->ts + 1)
				number = view->execve[calls - raw->calls];
		}
	}
	return calls->classes[SX_MIN(number, calls->count)];
}

static void drop_named(const struct view *view, struct sx_event *events, size_t count)
{
	sx_vec_each(named, &view->named)
		for (size_t i = 0; named->is_dropped && i < count; i++)
			if (events[i].cls == named->native->lttng)
				events[i].cls = NULL;
}

static void apply(const struct sx_source *source, struct sx_event *events, size_t count)
{
	const struct view *view = source->view_state;
	struct recent recent = { .tid = -1, .until = INT64_MIN };

	if (!view->changes_events)
		return;
	for (struct sx_event *event = events; event < events + count; event++) {
		const struct sx_class *twin = event->cls->lttng;

		if (!twin) {
			const struct view_raw *raw = view->raws.items;

			while (raw->native != event->cls)
				raw++;
			twin = name_call(view, raw, event, &recent);
		}
		event->cls = twin;
	}
	if (view->drops_named)
		drop_named(view, events, count);
}

static void close_view(struct sx_source *source)
{
	struct view *view = source->view_state;

	sx_vec_fini(&view->raws);
	sx_vec_fini(&view->named);
	sx_tasks_fini(&view->learnt);
	sx_map_fini(&view->interrupts);
	sx_map_fini(&view->disks);
	sx_map_fini(&view->exec_exits);
	sx_pool_fini(&view->names);
}

static const struct sx_view kernel_view = { prepare, sx_view_dump, apply, close_view };

static struct sx_error *add_classes(struct view *view, const char *machine)
{
	struct sx_source *source = view->source;
	size_t natives = source->classes.count;
	SX_AUTO(sx_maker_fini) struct sx_maker maker = {};

	for (size_t i = 0; i < natives; i++)
		SX_TRY(sx_view_note_syscall(view, source->classes.items[i]));
	if (source->tracer == SX_TRACER_LTTNG)
		SX_TRY(sx_view_imply_labels(source));
	SX_TRY(sx_view_find_abis(view, machine));
	SX_TRY(sx_view_add_syscalls(view, &maker));
	for (size_t i = 0; i < natives; i++) {
		struct sx_class *cls = source->classes.items[i];

		if (view->is_lttng && !strcmp(cls->name, "sched_switch")) {
			cls->roles[SX_ROLE_PREV_TID] = sx_payload_field(cls, "prev_tid", SX_INT);
			cls->roles[SX_ROLE_NEXT_TID] = sx_payload_field(cls, "next_tid", SX_INT);
		}
		if (cls->lttng == cls && !cls->is_loss)
			SX_TRY(sx_view_add_twin(view, &maker, cls));
		view->changes_events |= cls->lttng != cls;
	}
	if (!view->abis[0] && view->raws.count && view->raws.items->native->count)
		sx_source_note(
			source, SX_NOTE_REMARK,
			"its machine is unknown, so system calls keep their numbers; name it with --machine");
	return sx_view_add_dump_classes(view);
}

struct sx_error *sx_view_attach(struct sx_source *source, const char *machine)
{
	if (source->view || source->is_live || !sx_source_is_kernel(source))
		return NULL;

	struct view *view = SX_NEED(sx_arena_new(&source->arena, struct view, 1));

	*view = (struct view){ source, source->tracer == SX_TRACER_LTTNG,
			       .prepare_lock = PTHREAD_MUTEX_INITIALIZER,
			       .lock = PTHREAD_MUTEX_INITIALIZER, .tasks = &source->tasks };
	source->view = &kernel_view;
	source->view_state = view;
	return add_classes(view, machine);
}
