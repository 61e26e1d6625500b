/* RTEMS items as LTTng's kernel events. Each thread counts as a process of its own. */
#include "base/memo.h"
#include "model/display.h"
#include "model/state_dump.h"
#include "model/trace.h"
#include "read/rtems/rtems.h"

/* Values of LTTng's fields. */
enum { STATE_DEAD = 16, IRQ_HANDLED = 1 };
enum { MAX_FIELDS = 7 };

enum value {
	CONSTANT,
	CURRENT, /* the running thread */
	CURRENT_NAME,
	CURRENT_STATE,
	THREAD, /* the one that the item names */
	THREAD_NAME,
	NEW_NAME, /* which holds from the next nanosecond */
	DATA,
	EMPTY_TEXT,
};

struct rule {
	const char *item, *name; /* an item with no LTTng name is dropped */
	struct {
		const char *name;
		enum value value;
		int constant;
	} fields[MAX_FIELDS];
	/* If set, the items for which it is false stay as they are. */
	bool (*applies)(const struct sx_rtems *rtems, const struct sx_event *event);
};

static const struct sx_task *task_of(const struct sx_source *source, int32_t tid, int64_t ts)
{
	return sx_tasks_at(&source->tasks, tid, sx_wrap_sub(ts, source->shift));
}

static bool is_not_idle(const struct sx_rtems *rtems, const struct sx_event *event)
{
	return sx_rtems_tid(rtems, event->data);
}

static bool brings_new_name(const struct sx_rtems *rtems, const struct sx_event *event)
{
	const struct sx_source *source = rtems->source;
	int64_t ts = sx_wrap_add(event->ts, 1);
	const struct sx_task *task = task_of(source, sx_rtems_tid(rtems, event->data), ts);

	return task && task->tid && task->since == sx_wrap_sub(ts, source->shift);
}

/* RTEMS records no priorities, and not why a thread leaves its CPU. Analyses need the fields. */
static const struct rule rules[] = {
	{ "THREAD_SWITCH_IN",
	  "sched_switch",
	  { { "prev_comm", CURRENT_NAME },
	    { "prev_tid", CURRENT },
	    { "prev_prio" },
	    { "prev_state", CURRENT_STATE },
	    { "next_comm", THREAD_NAME },
	    { "next_tid", THREAD },
	    { "next_prio" } } },
	{ "THREAD_SWITCH_OUT" },
	{ "THREAD_NAME" },
	{ "INTERRUPT_ENTRY", "irq_handler_entry", { { "irq", DATA }, { "name", EMPTY_TEXT } } },
	{ "INTERRUPT_EXIT",
	  "irq_handler_exit",
	  { { "irq", DATA }, { "ret", CONSTANT, IRQ_HANDLED } } },
	{ "THREAD_CREATE",
	  "sched_process_fork",
	  { { "parent_comm", CURRENT_NAME },
	    { "parent_tid", CURRENT },
	    { "parent_pid", CURRENT },
	    { "child_comm", THREAD_NAME },
	    { "child_tid", THREAD },
	    { "child_pid", THREAD } },
	  is_not_idle },
	{ "THREAD_ID",
	  "sched_process_exec",
	  { { "filename", NEW_NAME }, { "tid", THREAD }, { "old_tid", THREAD } },
	  brings_new_name },
	{ "THREAD_TERMINATE",
	  "sched_process_exit",
	  { { "comm", THREAD_NAME }, { "tid", THREAD }, { "prio" } } },
	{ "THREAD_DELETE",
	  "sched_process_free",
	  { { "comm", THREAD_NAME }, { "tid", THREAD }, { "prio" } } },
};

/* The detail of a native class whose rule does not always apply. */
struct choice {
	const struct rule *rule;
	const struct sx_class *changed, *kept;
};

struct view {
	const struct sx_rtems *rtems;
	struct sx_span *idle_names; /* by CPU */
	const struct sx_class *dump[SX_DUMP_KINDS];
	struct choice choices[SX_COUNT(rules)];
	struct sx_memo code_names;
};

static struct view *view_of(const struct sx_field *field)
{
	return (struct view *)field->access.context;
}

static struct sx_span name_of(const struct view *view, int32_t tid, const struct sx_event *event)
{
	if (!tid)
		return view->idle_names[event->cpu];

	const struct sx_task *task = task_of(view->rtems->source, tid, event->ts);

	return task && task->name.data ? task->name : sx_span_of("");
}

static int64_t get_constant(const struct sx_event *event, const struct sx_field *field)
{
	return (int32_t)field->access.slot;
}

static int64_t get_current(const struct sx_event *event, const struct sx_field *field)
{
	return event->tid;
}

static int64_t get_state(const struct sx_event *event, const struct sx_field *field)
{
	const struct sx_task *task = task_of(event->cls->source, event->tid, event->ts);

	return task && task->is_gone ? STATE_DEAD : 0;
}

static int64_t get_thread(const struct sx_event *event, const struct sx_field *field)
{
	return sx_rtems_tid(view_of(field)->rtems, event->data);
}

static struct sx_span get_current_name(const struct sx_event *event, const struct sx_field *field)
{
	return name_of(view_of(field), event->tid, event);
}

static struct sx_span get_thread_name(const struct sx_event *event, const struct sx_field *field)
{
	return name_of(view_of(field), get_thread(event, field), event);
}

static struct sx_span get_new_name(const struct sx_event *event, const struct sx_field *field)
{
	struct sx_event next = *event;

	next.ts = sx_wrap_add(event->ts, 1);
	return get_thread_name(&next, field);
}

static struct sx_span get_code(const struct sx_event *event, const struct sx_field *field)
{
	struct view *view = view_of(field);
	uint64_t address = sx_rtems_data(view->rtems, event->data);
	const struct sx_memo_entry *entry = sx_memo_find(&view->code_names, view, address);

	if (!entry) {
		SX_AUTO(sx_buf_fini) struct sx_buf text = {};

		if (!sx_display_label(&text, event, event->cls->fields))
			return sx_span_of("");
		entry = sx_memo_add(&view->code_names, view, address,
				    (struct sx_span){ (uint8_t *)text.data, text.size });
	}
	return entry ? (struct sx_span){ (const uint8_t *)entry->text, entry->size } :
		       sx_span_of("");
}

static void make_field(struct view *view, struct sx_field *field, enum value value, int constant)
{
	static const struct sx_access accesses[] = {
		[CONSTANT] = { SX_LOAD_GET, .get = get_constant },
		[CURRENT] = { SX_LOAD_GET, .get = get_current },
		[CURRENT_NAME] = { SX_LOAD_GET_SPAN, .get_span = get_current_name },
		[CURRENT_STATE] = { SX_LOAD_GET, .get = get_state },
		[THREAD] = { SX_LOAD_GET, .get = get_thread },
		[THREAD_NAME] = { SX_LOAD_GET_SPAN, .get_span = get_thread_name },
		[NEW_NAME] = { SX_LOAD_GET_SPAN, .get_span = get_new_name },
		[EMPTY_TEXT] = { SX_LOAD_FIXED },
	};
	const struct sx_rtems *rtems = view->rtems;

	field->access =
		value != DATA ? accesses[value] : sx_access_int(rtems->id_at, 4, true, rtems->swap);
	/* Few traces see a thread end, and the others need not ask at each switch. */
	if (value == CURRENT_STATE && !rtems->has_ends)
		field->access = accesses[CONSTANT];
	field->access.slot = constant;
	field->access.context = view;
	field->type = field->access.load > SX_LOAD_GET ?
			      SX_TYPE_STRING :
			      sx_type_int(value == CURRENT_STATE ? 64 : 32, true, SX_SHOW_DECIMAL);
}

static struct sx_error *add_class(struct view *view, const char *name, size_t field_count,
				  const struct sx_class *native, struct sx_class **out)
{
	SX_TRY(sx_source_add_class(view->rtems->source, name, field_count, out));
	(*out)->is_made = true;
	(*out)->native = native;
	return NULL;
}

static struct sx_error *add_by_rule(struct view *view, const struct rule *rule,
				    const struct sx_class *native, const struct sx_class **out)
{
	struct sx_class *cls;
	size_t count = 0;

	while (count < MAX_FIELDS && rule->fields[count].name)
		count++;
	SX_TRY(add_class(view, rule->name, count, native, &cls));
	for (size_t i = 0; i < count; i++) {
		cls->fields[i].name = rule->fields[i].name;
		make_field(view, &cls->fields[i], rule->fields[i].value, rule->fields[i].constant);
	}
	*out = cls;
	return NULL;
}

/* A class like @native; if @names_code, with a field for the name of its address. */
static struct sx_error *add_copy(struct view *view, const struct sx_class *native, bool names_code,
				 const struct sx_class **out)
{
	struct sx_class *cls;

	SX_TRY(add_class(view, native->name, 1 + names_code, native, &cls));
	cls->fields[0] = native->fields[0];
	cls->fields[0].cls = cls;
	cls->fields[0].origin = native->fields;
	if (names_code) {
		cls->fields[1].name = "code";
		cls->fields[1].type = SX_TYPE_STRING;
		cls->fields[1].access = (struct sx_access){ SX_LOAD_GET_SPAN, .get_span = get_code,
							    .context = view };
	}
	*out = cls;
	return NULL;
}

static struct sx_error *add_rule(struct view *view, const struct rule *rule, struct choice *choice)
{
	const struct sx_rtems *rtems = view->rtems;
	struct sx_class *native = rtems->classes[sx_rtems_number(rtems, rule->item)];

	if (!native)
		return NULL;
	native->lttng = NULL;
	if (!rule->applies)
		return rule->name ? add_by_rule(view, rule, native, &native->lttng) : NULL;
	choice->rule = rule;
	native->detail = choice;
	return add_by_rule(view, rule, native, &choice->changed) ?:
		       add_copy(view, native, false, &choice->kept);
}

static struct sx_error *add_classes(struct view *view, bool names_code)
{
	const struct sx_rtems *rtems = view->rtems;

	for (size_t i = 0; i < SX_COUNT(rules); i++)
		SX_TRY(add_rule(view, &rules[i], &view->choices[i]));
	for (int i = 0; names_code && i < SX_RTEMS_EVENTS; i++)
		if (rtems->classes[i] && rtems->traits[i] & SX_RTEMS_CODE)
			SX_TRY(add_copy(view, rtems->classes[i], true, &rtems->classes[i]->lttng));
	return sx_dump_add_classes(rtems->source, SX_TYPE_STRING, false, view->dump);
}

static struct sx_error *prepare(struct sx_source *source, int64_t from)
{
	int64_t begin, end;

	return sx_trace_range(source->trace, &begin, &end);
}

static struct sx_error *dump(struct sx_source *source, int64_t ts, int32_t cpu,
			     const struct sx_selection *selection, struct sx_batch *batch)
{
	const struct view *view = source->view_state;
	struct sx_dump out = { view->dump, batch, ts, cpu };

	return sx_dump_begin(&out, &source->tasks) ?: sx_dump_end(&out);
}

static void apply(const struct sx_source *source, struct sx_event *events, size_t count)
{
	for (struct sx_event *event = events; event < events + count; event++) {
		const struct choice *choice = event->cls->detail;

		if (SX_LIKELY(!choice))
			event->cls = event->cls->lttng;
		else
			event->cls = choice->rule->applies(source->state, event) ? choice->changed :
										   choice->kept;
	}
}

static void close_view(struct sx_source *source)
{
	sx_memo_fini(&((struct view *)source->view_state)->code_names);
}

static const struct sx_view view_ops = { prepare, dump, apply, close_view };

struct sx_error *sx_rtems_add_view(struct sx_rtems *rtems, bool names_code)
{
	struct sx_source *source = rtems->source;
	struct view *view = SX_NEED(sx_arena_new(&source->arena, struct view, 1));

	view->rtems = rtems;
	view->idle_names = SX_NEED(sx_arena_new(&source->arena, struct sx_span, source->cpu_count));
	for (unsigned cpu = 0; cpu < source->cpu_count; cpu++)
		view->idle_names[cpu] =
			sx_span_of(SX_NEED(sx_arena_printf(&source->arena, "IDLE/%u", cpu)));
	source->view = &view_ops;
	source->view_state = view;
	source->view_drops = true;
	return add_classes(view, names_code);
}
