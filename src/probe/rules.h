/* Finding the fields that a declaration names, and casting them. */
#pragma once

#include "model/trace.h"
#include "probe/declarations.h"

/* Set @trace and zero the rest. */
struct sx_caster {
	struct sx_trace *trace;
	struct sx_pool members; /* of structures, that are cast */
};

/*
 * Cast the fields that @rule names, but for those that are cast already: apply the rule with most
 * authority first. With @is_absent, a trace that lacks the rule's event is no error, and sets it.
 */
struct sx_error *sx_rule_apply(const struct sx_rule *rule, struct sx_caster *caster,
			       bool *is_absent);
/* Give the casts of native fields to the fields of the LTTng view that have the same values. */
void sx_rules_pass_to_view(struct sx_trace *trace);
