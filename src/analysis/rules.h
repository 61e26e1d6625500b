/* How analyses find their events in the LTTng view, and which of several merged traces they follow.
 */
#pragma once

#include "model/trace.h"

enum { SX_RULE_FIELDS = 7 };

/* The kinds of event that one tracer supplies together. */
enum sx_event_group {
	SX_GROUP_SCHED = 1,
	SX_GROUP_SYSCALL = 2,
	SX_GROUP_IRQ = 4,
	SX_GROUP_TIMER = 8,
	SX_GROUP_DISK = 16,
	SX_GROUP_POWER = 32,
	SX_GROUP_NET = 64,
	SX_GROUP_MEMORY = 128,
};

/* Whether @name fits @pattern, in which one '*' stands for any text. *@middle is then that text. */
bool sx_rule_fits(const char *pattern, const char *name, struct sx_span *middle);
/*
 * Find the payload fields in @names. They are integers; a '$' in front marks text, and before that
 * a '?' marks one that may be left NULL. False: the class lacks one of the others.
 */
bool sx_rule_bind(const struct sx_class *cls, const char *const names[SX_RULE_FIELDS],
		  const struct sx_field *fields[SX_RULE_FIELDS]);

/*
 * Two tracers that saw the same events would each undo the other's, and another machine has other
 * threads. So a trace only adds what the better ones lack, in kind or in time. The best is the one
 * with the most events of the classes for which @is_main holds.
 *
 * @groups has each class's group, or 0, by class index; those of classes left out become 0,
 * and that of a loss class is set if anything is taken from its trace.
 * *@best is NULL if no trace can have main events. @user, such as "the report", is for a remark.
 */
struct sx_error *sx_rules_choose(struct sx_trace *trace, uint8_t *groups,
				 bool (*is_main)(const struct sx_class *cls, void *context),
				 void *context, const char *user, const struct sx_source **best);
