/* A <callstack>: levels of attributes, with a stack called "CallStack" below the last. */
#include "analysis/xml/build.h"
#include "analysis/xml/paths.h"
#include "analysis/xml/values.h"

static const char *field_names[] = { "cpu", "depth", "host", "tid" };
enum { CPU, DEPTH, HOST, TID, FIELD_COUNT };

/* A walk down the levels of each group, which gives either rows or segments. */
struct walk {
	const struct xml_build *build;
	struct sx_history *history;
	struct sx_xml_view *view;
	struct sx_xml_analysis *analysis;
	size_t visits, stacks;

	const struct xml_node *group, *next_level;
	int32_t levels[XML_MAX_LEVELS], row;
	size_t depth;

	struct sx_state fields[FIELD_COUNT];
	int32_t cpu; /* the attribute that says where a call starts */
	struct sx_map names; /* an address to its name's id plus one */
	struct sx_buf text;
};

static void walk_fini(struct walk *walk)
{
	sx_map_fini(&walk->names);
	sx_buf_fini(&walk->text);
}

static struct sx_error *name_call(struct walk *walk, struct sx_state value, uint32_t *out)
{
	uint64_t once = 0, *known = &once;

	*out = value.text_id;
	if (value.type == SX_STATE_STRING)
		return NULL;
	if (value.type == SX_STATE_LONG && value.integer != -1)
		known = SX_NEED(sx_map_insert(&walk->names, value.integer));
	if (!*known) {
		walk->text.size = 0;
		sx_xml_view_label(&(struct sx_xml_view){ .symbols = walk->build->result->trace },
				  value, &walk->text);
		*known = sx_history_string(walk->history, sx_span_of(sx_buf_string(&walk->text)))
				 .text_id +
			 1;
	}
	*out = *known - 1;
	return sx_history_check(walk->history);
}

static struct sx_error *add_call(const struct sx_interval *call, void *context)
{
	struct walk *walk = context;
	struct sx_xml_analysis *analysis = walk->analysis;
	struct sx_xml_segment segment = { call->start, call->end + (call->end < walk->history->end),
					  .values = analysis->values.count };
	struct sx_interval cpu;

	if (!call->value.type)
		return NULL;
	SX_TRY(name_call(walk, call->value, &segment.name));
	SX_TRY(sx_history_at(walk->history, walk->cpu, call->start, &cpu));
	walk->fields[CPU] = cpu.value;
	for (size_t i = 0; i < FIELD_COUNT; i++)
		SX_NEED(sx_vec_push(&analysis->values, walk->fields[i]));
	SX_NEED(sx_vec_push(&analysis->segments, segment));
	return NULL;
}

/* What a <thread> or a <host> takes from one of the levels. */
static struct sx_error *read_owner(const struct walk *walk, const struct xml_node *owner,
				   struct sx_state *out)
{
	if (!sx_xml_get(owner, "level") || (uint64_t)owner->number >= walk->depth)
		return NULL;

	int32_t attribute = walk->levels[owner->number];

	if (sx_xml_is(owner, "type", "value"))
		return sx_xml_first_value(walk->history, attribute, out);
	*out = sx_history_string(walk->history,
				 sx_span_of(sx_attribute_name(walk->history, attribute)));
	return NULL;
}

static struct sx_error *take_cpu(void *context, int32_t attribute, const struct xml_groups *groups)
{
	((struct walk *)context)->cpu = attribute;
	return NULL;
}

static struct sx_error *read_owners(struct walk *walk, int32_t leaf)
{
	const struct xml_node *thread = sx_xml_child(walk->group, XML_THREAD);

	memset(walk->fields, 0, sizeof(walk->fields));
	walk->cpu = SX_NO_ATTRIBUTE;
	SX_TRY(read_owner(walk, sx_xml_child(walk->group, XML_HOST), &walk->fields[HOST]));
	SX_TRY(read_owner(walk, thread, &walk->fields[TID]));
	walk->fields[TID] = sx_xml_number(walk->fields[TID]);
	if (!sx_xml_get(thread, "cpu"))
		return NULL;
	return sx_xml_find_paths(
		&(struct xml_finder){ walk->history, take_cpu, walk, &walk->visits }, leaf,
		sx_xml_get(thread, "cpu"), &(struct xml_groups){});
}

static struct sx_error *add_stack(struct walk *walk, int32_t leaf)
{
	const struct sx_history *history = walk->history;
	int32_t stack = sx_attribute_child(history, leaf, "CallStack"), depth = 0;

	if (stack == SX_NO_ATTRIBUTE)
		return NULL;
	walk->stacks++;
	if (walk->analysis)
		SX_TRY(read_owners(walk, leaf));
	for (int32_t at = sx_attribute_first(history, stack); at >= 0;
	     at = sx_attribute_next(history, at)) {
		struct sx_xml_row row = { sx_attribute_name(history, at), walk->row, history, at,
					  true };

		walk->fields[DEPTH] = sx_state_int(++depth);
		SX_TRY(walk->view ? sx_xml_add_row(walk->view, row) :
				    sx_history_query(history, at, history->begin, history->end, 0,
						     add_call, walk));
	}
	return NULL;
}

/* A level whose attribute holds text, such as a thread's name, shows that too. */
static struct sx_error *add_heading(struct walk *walk, int32_t attribute)
{
	struct sx_xml_row row = { sx_attribute_name(walk->history, attribute), walk->row,
				  walk->history, SX_NO_ATTRIBUTE };
	struct sx_state value;

	SX_TRY(sx_xml_first_value(walk->history, attribute, &value));
	if (value.type == SX_STATE_STRING)
		row.name = SX_NEED(sx_arena_printf(&walk->build->result->arena, "%s (%s)",
						   value.text, row.name));
	walk->row = walk->view->rows.count;
	return sx_xml_add_row(walk->view, row);
}

static struct sx_error *descend(struct walk *walk, int32_t attribute);

static struct sx_error *enter(void *context, int32_t attribute, const struct xml_groups *groups)
{
	struct walk *walk = context;
	int32_t row = walk->row;
	size_t stacks = walk->stacks, rows = walk->view ? walk->view->rows.count : 0;

	if (walk->view && attribute != SX_ROOT_ATTRIBUTE)
		SX_TRY(add_heading(walk, attribute));
	walk->levels[walk->depth++] = attribute;
	SX_TRY(descend(walk, attribute));
	walk->depth--;
	walk->row = row;
	if (walk->view && walk->stacks == stacks)
		walk->view->rows.count = rows;
	return NULL;
}

static struct sx_error *descend(struct walk *walk, int32_t attribute)
{
	const struct xml_node *level = walk->next_level;

	if (!level)
		return add_stack(walk, attribute);
	walk->next_level = sx_xml_first(level->next, XML_LEVEL);
	SX_TRY(sx_xml_find_paths(&(struct xml_finder){ walk->history, enter, walk, &walk->visits },
				 attribute, sx_xml_get(level, "path") ?: "",
				 &(struct xml_groups){}));
	walk->next_level = level;
	return NULL;
}

static struct sx_error *walk_groups(struct walk *walk, const struct xml_node *node)
{
	walk->row = -1;
	xml_each_of(group, node, XML_GROUP) {
		walk->group = group;
		walk->next_level = sx_xml_child(group, XML_LEVEL);
		SX_TRY(sx_xml_place(walk->build->xml, group, descend(walk, SX_ROOT_ATTRIBUTE)));
	}
	return NULL;
}

struct sx_error *sx_xml_list_calls(const struct xml_build *build, struct sx_xml_analysis *stack)
{
	SX_AUTO(walk_fini) struct walk walk = { build, stack->history, .analysis = stack };

	SX_NEED(sx_vec_push(&stack->shapes, (struct sx_xml_shape){ field_names, FIELD_COUNT }));
	SX_TRY(walk_groups(&walk, stack->node));
	if (walk.stacks || build->xml->is_shipped)
		return NULL;
	return sx_xml_add_warning(
		build->result,
		sx_xml_advise_paths(
			stack->history, "CallStack",
			sx_xml_mistake(
				build->xml, stack->node,
				"there is no attribute \"CallStack\" below the last <level>")));
}

struct sx_error *sx_xml_show_calls(const struct xml_build *build,
				   const struct sx_xml_analysis *stack, struct sx_xml_view *view)
{
	SX_AUTO(walk_fini) struct walk walk = { build, stack->history, view };

	view->symbols = build->result->trace;
	return walk_groups(&walk, stack->node);
}
