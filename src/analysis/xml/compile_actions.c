/* Compiling state changes, stored fields and segments for one class. */
#include "analysis/xml/run.h"

static struct sx_error *append(struct xml_compiler *c, const struct xml_node *node,
			       enum xml_verb verb, struct xml_action **out)
{
	XML_NEW(c->run, *out, 1);
	(*out)->verb = verb;
	(*out)->node = node;
	*c->tail = *out;
	c->tail = &(*out)->next;
	return NULL;
}

static struct sx_error *compile_optional(struct xml_compiler *c, const struct xml_node *parent,
					 enum xml_kind kind, struct xml_value **out)
{
	const struct xml_node *node = sx_xml_child(parent, kind);

	return node ? sx_xml_compile_value(c, node, out) : NULL;
}

static enum xml_verb verb_of(const struct xml_node *value)
{
	if (!value)
		return XML_DO_IF;
	if (sx_xml_is(value, "stack", "push"))
		return XML_DO_PUSH;
	if (sx_xml_is(value, "stack", "pop"))
		return XML_DO_POP;
	if (sx_xml_is(value, "stack", "popAll"))
		return XML_DO_POP_ALL;
	return sx_xml_flag(value, "update", false) ? XML_DO_UPDATE : XML_DO_SET;
}

static struct sx_error *compile_change(struct xml_compiler *c, const struct xml_node *node)
{
	const struct xml_node *value = sx_xml_child(node, XML_VALUE);
	const struct xml_node *otherwise = sx_xml_child(node, XML_ELSE);
	struct xml_compiler branch = *c;
	struct xml_action *action;

	SX_TRY(append(c, value ?: node, verb_of(value), &action));
	if (value) {
		action->increments = sx_xml_flag(value, "increment", false);
		SX_TRY(sx_xml_compile_path(c, sx_xml_child(node, XML_STEP), &action->path));
		SX_TRY(sx_xml_compile_value(c, value, &action->value));
		return compile_optional(c, node, XML_FUTURE, &action->time);
	}
	SX_TRY(sx_xml_compile_condition(c, sx_xml_child(node, XML_IF), &action->condition));
	branch.tail = &action->then;
	SX_TRY(compile_change(&branch, sx_xml_child(node, XML_THEN)));
	branch.tail = &action->otherwise;
	return otherwise ? compile_change(&branch, otherwise) : NULL;
}

static struct sx_error *compile_stored_value(struct xml_compiler *c, const struct xml_node *stored,
					     struct xml_value **out)
{
	XML_NEW(c->run, *out, 1);
	(*out)->node = stored;
	return sx_xml_bind_field(c, stored, sx_xml_get(stored, "id"), *out);
}

/* A segment has the stored fields too, as they will be once its transition has saved its own. */
static struct sx_error *compile_stored_field(struct xml_compiler *c, const struct xml_node *stored,
					     struct xml_segment_field *out)
{
	struct xml_value **kept = &out->value;

	out->name = sx_xml_stored_name(stored);
	if (sx_xml_flag(c->owner, "saveStoredFields", false)) {
		SX_TRY(compile_stored_value(c, stored, &out->value));
		kept = &out->otherwise;
	}
	XML_NEW(c->run, *kept, 1);
	(*kept)->op = XML_OP_QUERY;
	return sx_xml_compile_stored_path(c, stored, &(*kept)->path);
}

static int by_name(const void *left, const void *right)
{
	const struct xml_segment_field *a = left, *b = right;

	return strcmp(a->name, b->name) ?: SX_CMP(a->place, b->place);
}

static struct sx_error *compile_fields(struct xml_compiler *c, const struct xml_node *content,
				       struct xml_segment *segment)
{
	const struct xml_node *pattern = c->run->node;
	size_t count = 0;

	XML_NEW(c->run, segment->fields,
		sx_xml_count(content, XML_SEGMENT_FIELD) + sx_xml_count(pattern, XML_STORED) + 1);
	xml_each_of(node, content, XML_SEGMENT_FIELD) {
		struct xml_segment_field *field = &segment->fields[count];

		*field = (struct xml_segment_field){ sx_xml_get(node, "name"), count++,
						     sx_xml_type_of(node, "type") };
		SX_TRY(sx_xml_compile_value(
			c, field->type && !*node->text && node->children ? node->children : node,
			&field->value));
	}
	xml_each_of(stored, pattern, XML_STORED) {
		segment->fields[count].place = count;
		SX_TRY(compile_stored_field(c, stored, &segment->fields[count++]));
	}
	qsort(segment->fields, count, sizeof(*segment->fields), by_name);
	for (size_t i = 0; i < count; i++)
		if (!segment->count ||
		    strcmp(segment->fields[i].name, segment->fields[segment->count - 1].name) != 0)
			segment->fields[segment->count++] = segment->fields[i];
	return NULL;
}

static struct sx_error *find_shape(struct xml_run *run, const struct xml_node *node,
				   struct xml_segment *segment)
{
	const struct xml_segment *earlier = run->facts[node->index].shared;
	struct sx_xml_shape shape = { .count = segment->count };

	segment->shape = earlier ? earlier->shape : run->analysis->shapes.count;
	if (earlier)
		return NULL;
	run->facts[node->index].shared = segment;
	shape.names = SX_NEED(sx_arena_new(&run->result->arena, const char *, shape.count + 1));
	for (size_t i = 0; i < shape.count; i++)
		shape.names[i] = segment->fields[i].name;
	SX_NEED(sx_vec_push(&run->analysis->shapes, shape));
	return NULL;
}

static struct sx_error *compile_segment(struct xml_compiler *c, const struct xml_node *node)
{
	const struct xml_node *type = sx_xml_child(node, XML_SEGMENT_TYPE);
	const struct xml_node *times = sx_xml_child(node, XML_SEGMENT_TIME);
	const char *name = sx_xml_get(type, "segName");
	struct xml_action *action;

	SX_TRY(append(c, node, XML_DO_SEGMENT, &action));
	XML_NEW(c->run, action->segment, 1);

	struct xml_segment *segment = action->segment;

	SX_TRY(sx_xml_compile_value(c, name ? type : type->children->children, &segment->name));
	if (name)
		segment->name->constant = sx_history_string(c->run->history, sx_span_of(name));
	SX_TRY(compile_optional(c, times, XML_BEGIN, &segment->begin));
	SX_TRY(compile_optional(c, times, XML_END, &segment->end));
	SX_TRY(compile_optional(c, times, XML_DURATION, &segment->duration));
	SX_TRY(compile_fields(c, sx_xml_child(node, XML_CONTENT), segment));
	return find_shape(c->run, node, segment);
}

struct sx_error *sx_xml_compile_actions(struct xml_compiler *c, const struct xml_node *node)
{
	xml_each(child, node) {
		if (child->kind == XML_CHANGE)
			SX_TRY(compile_change(c, child));
		else if (child->kind == XML_SEGMENT)
			SX_TRY(compile_segment(c, child));
		else
			SX_TRY(sx_xml_compile_actions(c, child));
	}
	return NULL;
}

/* The actions that @node names, if there is such an element. */
static struct sx_error *compile_named(struct xml_compiler *c, const struct xml_node *node)
{
	for (size_t i = 0; node && i < node->actions.count; i++)
		SX_TRY(sx_xml_compile_actions(c, node->actions.items[i]));
	return NULL;
}

static struct sx_error *compile_storing(struct xml_compiler *c, enum xml_verb verb)
{
	struct xml_action *action;

	xml_each_of(stored, c->run->node, XML_STORED) {
		SX_TRY(append(c, stored, verb, &action));
		SX_TRY(sx_xml_compile_stored_path(c, stored, &action->path));
		SX_TRY(verb == XML_DO_STORE ? compile_stored_value(c, stored, &action->value) :
					      sx_xml_compile_value(c, stored, &action->value));
	}
	return NULL;
}

struct sx_error *sx_xml_compile_transition(struct xml_compiler *c)
{
	const struct xml_node *transition = c->owner;

	SX_TRY(compile_named(c, sx_xml_child(transition->parent, XML_ON_EXIT)));
	SX_TRY(compile_named(c, transition));
	if (sx_xml_flag(transition, "saveStoredFields", false))
		SX_TRY(compile_storing(c, XML_DO_STORE));
	if (sx_xml_flag(transition, "clearStoredFields", false))
		SX_TRY(compile_storing(c, XML_DO_SET));
	return compile_named(c, sx_xml_child(transition->target, XML_ON_ENTRY));
}
