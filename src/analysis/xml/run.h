/* One analysis while it runs. A failure sticks in its history, and ends the run at that event. */
#pragma once

#include "analysis/xml/build.h"
#include "analysis/xml/order.h"
#include "analysis/xml/program.h"
#include "analysis/xml/threads.h"

enum { XML_MAX_PROGRAM = 256 << 20 }; /* bytes of compiled handlers, over all classes */

/* A numbered attribute that a pool lends to a scenario. */
struct xml_lease {
	struct xml_item item; /* among the pool's free ones; its serial is the attribute */
	struct xml_pool *pool;
	struct xml_lease *next;
};

/* What values and actions know of the scenario that they run in. */
struct xml_context {
	int32_t attribute; /* #CurrentScenario */
	int32_t state, start; /* its records; the second is made when first needed */
	struct xml_lease *leases;
};

/* What the run knows of one element of the file. */
struct xml_fact {
	void *shared; /* what all classes compile it to, where that is the same */
	bool has_matched, has_warned;
};

/* What to do with the events of one class. */
struct xml_plan {
	bool is_wanted, is_compiled;
	struct xml_action *actions;
	struct xml_move *moves; /* one for each machine that may move */
	struct xml_thread_news news;
};

struct xml_run {
	struct sx_history *history;
	const struct sx_event *event;
	struct xml_context *context;
	bool is_probing; /* values are only looked at: nothing is made, and nothing fails */
	struct sx_map numbered; /* parent << 32 | a small integer, to the child of that name */

	const struct sx_xml *xml;
	const struct xml_node *node;
	struct sx_trace *trace;
	struct sx_xml_result *result;
	struct sx_xml_analysis *analysis;
	const struct xml_node *culprit; /* of the failure */

	struct sx_arena arena;
	size_t program_size;
	struct xml_plan *plans; /* by class */
	struct xml_fact *facts; /* by element */
	SX_VEC(struct sx_map *) maps; /* that are in the arena */
	struct sx_map sighting_of; /* element << 32 | owner */
	SX_VEC(struct xml_sighting *) sightings;

	struct xml_item *futures, *spare_futures;
	int64_t next_future;
	uint64_t serial;
	struct sx_map pools; /* by their attribute */
	struct xml_context no_scenario;
	struct sx_state state_word, start_word; /* names of a scenario's records */
	struct xml_machine *machines;
	bool owes_scenario; /* a machine gets a new waiting one at the next event */
	bool records_scenarios; /* their states go into the history */
	bool follows_threads;
	struct xml_threads threads;
	struct xml_scripts *scripts;
	struct sx_buf scratch;
};

/* Zeroed memory for compiled code, within XML_MAX_PROGRAM. */
struct sx_error *sx_xml_allocate(struct xml_run *run, size_t size, void *out);
#define XML_NEW(run, pointer, count) \
	SX_TRY(sx_xml_allocate(run, sizeof(*(pointer)) * (count), &(pointer)))
/* An empty map that ends with the run. */
struct sx_error *sx_xml_new_map(struct xml_run *run, struct sx_map **out);
/* @error may be NULL. */
void sx_xml_fail(struct xml_run *run, const struct xml_node *node, struct sx_error *error);
/* @pointer, after failing the run if it is NULL. */
void *sx_xml_need(struct xml_run *run, void *pointer);

/* evaluate.c. @parent matters only to a pool. */
struct sx_state sx_xml_evaluate_slow(struct xml_run *run, struct xml_value *value, int32_t parent);

SX_INLINE struct sx_state sx_xml_evaluate(struct xml_run *run, struct xml_value *value,
					  int32_t parent)
{
	if (SX_LIKELY(!value->forced && !value->mapping)) {
		if (value->op == XML_OP_CONSTANT)
			return value->constant;
		if (value->op == XML_OP_INT_FIELD)
			return sx_state_long(sx_field_int(run->event, value->field));
		if (value->op == XML_OP_CPU && run->event->cpu >= 0)
			return (struct sx_state){ value->type, .integer = run->event->cpu };
	}
	return sx_xml_evaluate_slow(run, value, parent);
}

/* The attribute, made if need be; SX_NO_ATTRIBUTE if a step is null. */
int32_t sx_xml_follow(struct xml_run *run, const struct xml_path *path);
bool sx_xml_holds(struct xml_run *run, const struct xml_condition *condition);
/* Convert *@value, or fail the run. */
void sx_xml_convert(struct xml_run *run, const struct xml_node *node, struct sx_state *value,
		    enum sx_state_type type);
/* When the current scenario last entered the state @name; null if it never did. */
struct sx_state sx_xml_entered(const struct xml_run *run, struct sx_state name);
/* fields.c: a value whose op is XML_OP_FIELD or later. */
struct sx_state sx_xml_read_field(struct xml_run *run, const struct xml_value *value);

/* act.c */
void sx_xml_act(struct xml_run *run, const struct xml_action *actions);
/* Make the changes that were put off until @time or earlier. */
void sx_xml_catch_up(struct xml_run *run, int64_t time);
/* The attribute below @parent that the current scenario has from its pool. */
int32_t sx_xml_lease(struct xml_run *run, int32_t parent);
/* Clear a scenario's attributes, and give back those from pools. */
void sx_xml_clear_context(struct xml_run *run, struct xml_context *context, int64_t time);
/* The attribute that records when the current scenario started. */
int32_t sx_xml_start_record(struct xml_run *run);

/* machine.c */
struct sx_error *sx_xml_machines_open(struct xml_run *run);
struct sx_error *sx_xml_compile_moves(struct xml_compiler *c, struct xml_move **out);
void sx_xml_add_scenarios(struct xml_run *run);
void sx_xml_move(struct xml_run *run, const struct xml_move *moves);
/* Clear the scenarios that never finished. */
void sx_xml_machines_finish(struct xml_run *run);

/* diagnose.c. Whether to warn about @node: true only once. */
bool sx_xml_may_warn(struct xml_run *run, const struct xml_node *node);
void sx_xml_warn(struct xml_run *run, const struct xml_node *node, struct sx_error *error);
/* Warn about what the run never matched or found. */
struct sx_error *sx_xml_diagnose(struct xml_run *run);
