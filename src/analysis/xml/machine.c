/* A pattern's state machines, and the scenarios that run through them. */
#include "analysis/xml/waitlist.h"

enum { STATUS_WAITING, STATUS_RUNNING, STATUS_MATCHED };

struct state {
	struct sx_state name;
	size_t number;
	struct xml_waitlist *lists; /* those of each transition in turn, so none in a final state */
};

struct scenario {
	struct xml_context context;
	const struct state *state; /* NULL unless it runs or waits */
	uint64_t serial;
	int32_t status; /* its record */
	struct scenario *next_made, *next_free;
	int32_t *entered; /* by state: the record of when it was last entered, once that is made */
	struct xml_ticket tickets[]; /* for the lists of its state */
};

struct xml_machine {
	const struct xml_node *node;
	const struct state *initial;
	size_t state_count, most_lists;
	bool is_consuming, is_multiple, owes_scenario;
	struct scenario *waiting; /* for its first transition, so on no list */
	struct scenario *made, *first_free, *last_free;
	int32_t attribute, scenario_count;
	struct xml_machine *next;
};

struct transition {
	struct xml_condition *condition;
	struct xml_action *actions;
	const struct state *target;
	struct transition *next;
};

/* What the events of one class can do to one machine. */
struct xml_move {
	struct xml_machine *machine;
	struct xml_condition *precondition; /* or NULL */
	struct transition **transitions; /* by state */
	struct xml_search *searches;
	struct xml_move *next;
};

static bool is_state(const struct xml_node *node)
{
	return node->kind == XML_STATE || node->kind == XML_FINAL ||
	       node->kind == XML_INITIAL_STATE;
}

static struct state *state_of(const struct xml_run *run, const struct xml_node *node)
{
	return run->facts[node->index].shared;
}

static struct sx_error *add_state(struct xml_run *run, struct xml_machine *machine,
				  const struct xml_node *node, bool may_use_keys)
{
	struct state *state;

	XML_NEW(run, state, 1);

	struct xml_waitlist **tail = &state->lists;
	size_t count = 0;

	state->name =
		sx_history_string(run->history, sx_span_of(sx_xml_get(node, "id") ?: node->tag));
	state->number = machine->state_count++;
	xml_each_of(transition, node, XML_TRANSITION) {
		SX_TRY(sx_xml_waitlists_make(run, transition, may_use_keys, tail));
		for (; *tail; tail = &(*tail)->next)
			count++;
	}
	machine->most_lists = SX_MAX(machine->most_lists, count);
	run->facts[node->index].shared = state;
	return NULL;
}

static bool reads_records(const struct xml_node *pattern)
{
	xml_each_within(node, pattern) {
		const char *name = node->kind == XML_STEP && node->text ? node->text : "";

		if (node->kind == XML_SPAN || !strcmp(name, "state") || !strcmp(name, "status"))
			return true;
	}
	return false;
}

struct sx_error *sx_xml_machines_open(struct xml_run *run)
{
	bool may_use_keys = sx_xml_keys_are_steady(run->node);
	struct xml_machine **tail = &run->machines;

	run->records_scenarios |= reads_records(run->node);
	run->state_word = sx_history_string(run->history, sx_span_of("state"));
	run->start_word = sx_history_string(run->history, sx_span_of("startTime"));
	xml_each_of(fsm, sx_xml_child(run->node, XML_MACHINES), XML_FSM) {
		if (fsm->is_idle)
			continue;
		XML_NEW(run, *tail, 1);

		struct xml_machine *machine = *tail;

		machine->node = fsm;
		machine->is_consuming = sx_xml_flag(fsm, "consuming", true);
		machine->is_multiple = sx_xml_flag(fsm, "multiple", true);
		machine->owes_scenario = run->owes_scenario = true;
		/* A lone scenario is quicker to try than to look up. */
		xml_each(node, fsm)
			if (is_state(node))
				SX_TRY(add_state(run, machine, node,
						 may_use_keys && machine->is_multiple));
		machine->initial = state_of(run, fsm->target);
		tail = &machine->next;
	}
	return NULL;
}

/* False in *@may_pass: no event of the class gets past the preconditions. */
static struct sx_error *compile_precondition(struct xml_compiler *c, struct xml_move *move,
					     bool *may_pass)
{
	const struct xml_node *fsm = move->machine->node;
	struct xml_condition *any, **tail;
	struct xml_compiler own = *c;
	bool is_certain = !sx_xml_child(fsm, XML_PRECONDITION);

	XML_NEW(c->run, any, 1);
	any->kind = XML_OR;
	tail = &any->children;
	xml_each_of(node, fsm, XML_PRECONDITION) {
		if (!sx_xml_names_match(node->events, c->cls, &own.naming))
			continue;
		c->run->facts[node->index].has_matched = true;
		if (!any->children)
			c->naming = own.naming;
		own.owner = node;
		SX_TRY(sx_xml_compile_tests(&own, tail));
		tail = &(*tail)->next;
		is_certain |= !node->tests.count;
	}
	*may_pass = is_certain || any->children;
	move->precondition = is_certain ? NULL : any;
	return NULL;
}

static struct sx_error *compile_state(const struct xml_compiler *c, const struct xml_node *node,
				      struct xml_move *move)
{
	const struct state *state = state_of(c->run, node);
	struct transition **tail = &move->transitions[state->number];
	struct xml_waitlist *list = state->lists;

	xml_each_of(transition, node, XML_TRANSITION) {
		struct xml_compiler own = *c;

		while (list->transition != transition)
			list = list->next;
		if (transition->events &&
		    !sx_xml_names_match(transition->events, c->cls, &own.naming))
			continue;
		c->run->facts[transition->index].has_matched = true;
		XML_NEW(c->run, *tail, 1);
		own.owner = transition;
		own.tail = &(*tail)->actions;
		(*tail)->target = state_of(c->run, transition->target);
		SX_TRY(sx_xml_compile_tests(&own, &(*tail)->condition));
		SX_TRY(sx_xml_compile_transition(&own));
		for (; list && list->transition == transition; list = list->next)
			SX_TRY(sx_xml_compile_search(&own, list, &move->searches));
		tail = &(*tail)->next;
	}
	return NULL;
}

struct sx_error *sx_xml_compile_moves(struct xml_compiler *c, struct xml_move **out)
{
	for (struct xml_machine *machine = c->run->machines; machine; machine = machine->next) {
		struct xml_move move = { machine };
		bool may_pass;

		sx_xml_names_match(NULL, c->cls, &c->naming);
		SX_TRY(compile_precondition(c, &move, &may_pass));
		if (!may_pass)
			continue;
		XML_NEW(c->run, move.transitions, machine->state_count);
		xml_each(node, machine->node)
			if (is_state(node))
				SX_TRY(compile_state(c, node, &move));
		if (move.searches) {
			XML_NEW(c->run, *out, 1);
			**out = move;
			out = &(*out)->next;
		}
	}
	return NULL;
}

static void record(struct xml_run *run, const struct scenario *scenario, int status)
{
	if (!run->records_scenarios)
		return;

	struct sx_history *history = run->history;
	struct sx_state name = scenario->state->name;
	int32_t state = scenario->context.state;
	struct sx_state before = sx_history_ongoing(history, state);
	int64_t now = run->event->ts;

	if (before.type != name.type || before.text_id != name.text_id) {
		int32_t *entered = &scenario->entered[scenario->state->number];

		if (!*entered)
			*entered = sx_attribute_add(history, sx_attribute_add(history, state, name),
						    run->start_word);
		sx_history_set(history, *entered, now, sx_state_long(now));
		sx_history_set(history, state, now, name);
	}
	sx_history_set(history, scenario->status, now, sx_state_int(status));
}

static struct scenario *make_scenario(struct xml_run *run, struct xml_machine *machine)
{
	struct sx_history *history = run->history;
	size_t size = sizeof(struct scenario) + machine->most_lists * sizeof(struct xml_ticket);
	struct scenario *scenario = sx_xml_need(
		run, sx_arena_zero(&run->arena, 1, size + machine->state_count * sizeof(int32_t)));

	if (!scenario)
		return NULL;
	scenario->entered = (int32_t *)((char *)scenario + size);
	if (!machine->attribute)
		machine->attribute = sx_attribute_add_text(
			history, sx_attribute_add_text(history, SX_ROOT_ATTRIBUTE, "scenarios"),
			sx_xml_get(machine->node, "id"));

	int32_t attribute = sx_attribute_add(history, machine->attribute,
					     sx_history_number(history, machine->scenario_count++));

	scenario->context.attribute = attribute;
	if (run->records_scenarios) {
		scenario->status = sx_attribute_add_text(history, attribute, "status");
		scenario->context.state = sx_attribute_add(history, attribute, run->state_word);
	}
	scenario->next_made = machine->made;
	return machine->made = scenario;
}

void sx_xml_add_scenarios(struct xml_run *run)
{
	run->owes_scenario = false;
	for (struct xml_machine *machine = run->machines; machine; machine = machine->next) {
		struct scenario *scenario = machine->first_free;

		if (!machine->owes_scenario)
			continue;
		if (scenario)
			machine->first_free = SX_MOVE(scenario->next_free);
		else if (!(scenario = make_scenario(run, machine)))
			return;
		machine->owes_scenario = false;
		machine->waiting = scenario;
		scenario->serial = ++run->serial;
		scenario->state = machine->initial;
		record(run, scenario, STATUS_WAITING);
	}
}

static void finish(struct xml_run *run, struct xml_machine *machine, struct scenario *scenario)
{
	sx_xml_clear_context(run, &scenario->context, run->event->ts);
	record(run, scenario, STATUS_MATCHED);
	scenario->state = NULL;
	*(machine->first_free ? &machine->last_free->next_free : &machine->first_free) = scenario;
	machine->last_free = scenario;
}

static void enter(struct xml_run *run, struct xml_machine *machine, struct scenario *scenario,
		  const struct state *target)
{
	const struct state *left = scenario->state;
	bool stays = left == target && scenario != machine->waiting;

	if (scenario == machine->waiting) {
		machine->waiting = NULL;
		run->owes_scenario |= machine->owes_scenario = machine->is_multiple;
		sx_history_set(run->history, sx_xml_start_record(run), run->event->ts,
			       sx_state_long(run->event->ts));
	} else {
		struct xml_ticket *old = scenario->tickets;

		for (struct xml_waitlist *list = left->lists; list; list = list->next, old++)
			if (!stays || !sx_xml_waitlist_is_plain(list))
				sx_xml_waitlist_remove(list, old);
	}
	scenario->state = target;
	if (!target->lists) {
		finish(run, machine, scenario);
		return;
	}
	record(run, scenario, STATUS_RUNNING);

	struct xml_ticket *ticket = scenario->tickets;

	for (struct xml_waitlist *list = target->lists; list; list = list->next, ticket++) {
		if (!stays || !sx_xml_waitlist_is_plain(list)) {
			*ticket = (struct xml_ticket){ { 0, scenario->serial }, scenario };
			sx_xml_waitlist_add(run, list, ticket);
		}
	}
}

/* Take the first transition that is open to the scenario. False: there is none. */
static bool step(struct xml_run *run, const struct xml_move *move, struct scenario *scenario)
{
	const struct transition *transition = move->transitions[scenario->state->number];

	run->context = &scenario->context;
	while (transition && !sx_xml_holds(run, transition->condition))
		transition = transition->next;
	if (transition) {
		sx_xml_act(run, transition->actions);
		enter(run, move->machine, scenario, transition->target);
	}
	run->context = &run->no_scenario;
	return transition;
}

static void move_machine(struct xml_run *run, const struct xml_move *move)
{
	const struct xml_machine *machine = move->machine;
	uint64_t serial = 0;

	if (move->precondition && !sx_xml_holds(run, move->precondition))
		return;
	for (const struct xml_ticket *ticket;
	     (ticket = sx_xml_search(run, move->searches, serial));) {
		serial = ticket->item.serial;
		if (step(run, move, ticket->holder) && machine->is_consuming)
			return;
	}
	if (machine->waiting)
		step(run, move, machine->waiting);
}

void sx_xml_move(struct xml_run *run, const struct xml_move *move)
{
	for (; move && !run->history->error; move = move->next)
		move_machine(run, move);
}

void sx_xml_machines_finish(struct xml_run *run)
{
	int64_t end = sx_history_closed_end(run->history);

	for (struct xml_machine *machine = run->machines; machine; machine = machine->next)
		for (struct scenario *scenario = machine->made; scenario;
		     scenario = scenario->next_made)
			if (scenario->state && scenario != machine->waiting)
				sx_xml_clear_context(run, &scenario->context, end);
}
