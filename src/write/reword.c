#include "write/reword.h"

#include "kernel/task_state.h"
#include "model/kernel_labels.h"

enum { MAX_WORDS = 8 };

/* Before a field's name in a template. */
enum conversion { AS_IS = '=', PRIORITY = 'p', TASK_STATE = 's', HANDLED = 'h', SOFTIRQ = 'v' };

struct sx_word {
	struct sx_piece before;
	const struct sx_field *field;
	enum conversion conversion;
};

#define WAKE_UP "comm={=comm} pid={=tid} prio={pprio} target_cpu={=target_cpu}"

static const struct template
{
	const char *lttng_name, *name, *text;
}
templates[] = {
	{ "sched_switch", "sched_switch",
	  "prev_comm={=prev_comm} prev_pid={=prev_tid} prev_prio={pprev_prio} "
	  "prev_state={sprev_state} ==> next_comm={=next_comm} next_pid={=next_tid} "
	  "next_prio={pnext_prio}" },
	{ "sched_waking", "sched_waking", WAKE_UP },
	{ "sched_wakeup", "sched_wakeup", WAKE_UP },
	{ "sched_wakeup_new", "sched_wakeup_new", WAKE_UP },
	{ "irq_handler_entry", "irq_handler_entry", "irq={=irq} name={=name}" },
	{ "irq_handler_exit", "irq_handler_exit", "irq={=irq} ret={hret}" },
	{ "irq_softirq_entry", "softirq_entry", "vec={vvec}" },
	{ "irq_softirq_exit", "softirq_exit", "vec={vvec}" },
	{ "irq_softirq_raise", "softirq_raise", "vec={vvec}" },
	{ "power_cpu_idle", "cpu_idle", "state={=state} cpu_id={=cpu_id}" },
	{ "power_cpu_frequency", "cpu_frequency", "state={=state} cpu_id={=cpu_id}" },
};

static struct sx_rewording compile(struct sx_pen *pen, const struct sx_class *cls,
				   const struct template *template)
{
	struct sx_rewording made = { template->name,
				     sx_arena_new(&pen->arena, struct sx_word, MAX_WORDS),
				     .kernel = sx_source_kernel(cls->source) };

	pen->scratch.failed |= !made.words;
	for (const char *at = template->text; made.words && *at; at = strchr(at, '}') + 1) {
		const char *hole = strchr(at, '{');
		char name[16] = "";

		memcpy(name, hole + 2, strcspn(hole + 2, "}"));
		sx_buf_put(&pen->scratch, at, hole - at);
		made.words[made.count] =
			(struct sx_word){ sx_pen_piece(pen), sx_class_find(cls, name), hole[1] };
		if (!made.words[made.count++].field)
			return (struct sx_rewording){};
	}
	return made;
}

struct sx_rewording sx_pen_rewording(struct sx_pen *pen, const struct sx_class *cls)
{
	for (size_t i = 0; i < SX_COUNT(templates); i++)
		if (!strcmp(cls->name, templates[i].lttng_name))
			return compile(pen, cls, &templates[i]);
	return (struct sx_rewording){};
}

static void put_state(struct sx_buf *out, unsigned kernel, int64_t value)
{
	static const char letters[] = {
		[SX_TASK_RUNNABLE] = 'R', [SX_TASK_SLEEPING] = 'S', [SX_TASK_UNINTERRUPTIBLE] = 'D',
		[SX_TASK_STOPPED] = 'T',  [SX_TASK_IDLE] = 'I',	    [SX_TASK_DEAD] = 'X',
	};
	enum sx_task_state state = sx_task_state_of(kernel, value);

	sx_buf_char(out, letters[state]);
	if (state == SX_TASK_RUNNABLE && value)
		sx_buf_char(out, '+');
}

void sx_buf_reworded(struct sx_buf *out, const struct sx_rewording *rewording,
		     const struct sx_event *event)
{
	for (size_t i = 0; i < rewording->count; i++) {
		const struct sx_word *word = &rewording->words[i];
		int64_t value = sx_field_int(event, word->field);

		sx_buf_piece(out, word->before);
		if (word->field->type.kind != SX_INT)
			sx_display_field(out, event, word->field);
		else if (word->conversion == TASK_STATE)
			put_state(out, rewording->kernel, value);
		else if (word->conversion == HANDLED)
			sx_buf_text(out, value ? "handled" : "unhandled");
		else
			sx_buf_i64(out, sx_wrap_add(value, word->conversion == PRIORITY ? 100 : 0));
		if (word->conversion == SOFTIRQ && sx_softirq_name(value))
			sx_buf_printf(out, " [action=%s]", sx_softirq_name(value));
	}
}
