/* Resolving names and numbers, and the rules that the schema's tables cannot state. */
#include <errno.h>

#include "analysis/xml/document.h"
#include "analysis/xml/script.h"
#include "base/buf.h"
#include "base/map.h"

struct linker {
	struct sx_xml *xml;
	struct sx_pool keys; /* "KIND SCOPE NAME" */
	SX_VEC(struct xml_node *) definitions; /* by key */
	struct sx_buf key;
	unsigned depth;
};

#define MISTAKE(node, ...) sx_xml_mistake(l->xml, node, __VA_ARGS__)
#define BEING_LINKED UINT32_MAX

static struct sx_error *link_node(struct linker *l, struct xml_node *node);

/* Kinds that share their names. */
static enum xml_kind family(enum xml_kind kind)
{
	if (kind == XML_FINAL)
		return XML_STATE;
	if (kind == XML_PATTERN)
		return XML_PROVIDER;
	return kind == XML_CHART ? XML_TIME_GRAPH : kind;
}

static bool is_global(enum xml_kind kind)
{
	return kind == XML_PROVIDER || kind == XML_TIME_GRAPH || kind == XML_CALL_STACK;
}

static const char *name_of(const struct xml_node *node)
{
	return sx_xml_get(node, node->kind == XML_DEFINED ? "name" : "id");
}

/* The element within which @node looks for, or defines, a name of @kind. */
static const struct xml_node *scope_of(const struct xml_node *node, enum xml_kind kind)
{
	for (; node->kind != XML_ROOT; node = node->parent) {
		enum xml_kind is = family(node->kind);

		if (!is_global(kind) && (is == XML_PROVIDER || is == XML_TIME_GRAPH ||
					 (is == XML_FSM && kind == XML_STATE)))
			break;
	}
	return node;
}

static struct sx_span key_of(struct linker *l, const struct xml_node *node, enum xml_kind kind,
			     const char *name)
{
	l->key.size = 0;
	sx_buf_printf(&l->key, "%d %u %s", kind, scope_of(node, kind)->index, name);
	return sx_span_of(sx_buf_string(&l->key));
}

static struct sx_error *define(struct linker *l, struct xml_node *node, enum xml_kind kind)
{
	int32_t id = sx_pool_add(&l->keys, key_of(l, node, kind, name_of(node)));

	SX_NEED(id >= 0 && sx_vec_extend(&l->definitions, id + 1U));

	const struct xml_node *earlier = l->definitions.items[id];

	l->definitions.items[id] = node;
	if (!earlier || kind == XML_SPAN)
		return NULL;

	struct sx_error *error = MISTAKE(node, "\"%s\" is already the name of the <%s> on line %u",
					 name_of(node), earlier->tag, earlier->line);

	/* Trace Compass lets a later definition replace these. */
	return kind == XML_STATE || kind == XML_FSM || kind == XML_PROVIDER ?
		       error :
		       sx_xml_remark(l->xml, error);
}

static struct sx_error *define_all(struct linker *l)
{
	static const bool has_name[XML_KIND_COUNT] = {
		[XML_DEFINED] = 1,    [XML_LOCATION] = 1,   [XML_MAPPING] = 1, [XML_PROVIDER] = 1,
		[XML_TEST] = 1,	      [XML_ACTION] = 1,	    [XML_FSM] = 1,     [XML_STATE] = 1,
		[XML_TIME_GRAPH] = 1, [XML_CALL_STACK] = 1,
	};
	size_t parts = 0;

	sx_vec_each(at, &l->xml->nodes) {
		enum xml_kind kind = family((*at)->kind);
		bool is_legend = kind == XML_DEFINED && (*at)->parent->kind == XML_TIME_GRAPH;

		if (is_global(kind) && ++parts > XML_MAX_PARTS)
			return MISTAKE(*at, "a file may have at most %d analyses and views",
				       XML_MAX_PARTS);
		if (has_name[kind] && !is_legend)
			SX_TRY(define(l, *at, kind));
		/* A test belongs to no machine, so its timer may name a state of any. */
		if (kind == XML_STATE)
			SX_TRY(define(l, *at, XML_SPAN));
	}
	return NULL;
}

static struct sx_error *find(struct linker *l, const struct xml_node *node, enum xml_kind kind,
			     const char *what, const char *name, struct xml_node **out)
{
	struct sx_span key = key_of(l, node, kind, name);
	int32_t id = sx_pool_find(&l->keys, key);
	struct sx_nearest nearest = { name };

	SX_NEED(!l->key.failed);
	if (id >= 0) {
		*out = l->definitions.items[id];
		return NULL;
	}
	for (size_t i = 0, prefix = key.size - strlen(name); i < l->definitions.count; i++)
		if (!strncmp(sx_pool_text(&l->keys, i), l->key.data, prefix))
			sx_nearest_offer(&nearest, name_of(l->definitions.items[i]));
	return sx_nearest_advise(&nearest,
				 MISTAKE(node, "there is no %s named \"%s\"", what, name));
}

static void include(struct xml_node *node, const struct xml_node *part)
{
	node->height = SX_MAX(node->height, part->height + 1);
	node->weight = SX_MIN(node->weight + part->weight, XML_MAX_EXPANSION + 1U);
}

/* Find a definition whose content takes the place of @node. */
static struct sx_error *expand(struct linker *l, struct xml_node *node, enum xml_kind kind,
			       const char *what, const char *name, const struct xml_node **out)
{
	struct xml_node *found;

	SX_TRY(find(l, node, kind, what, name, &found));
	if (found->height == BEING_LINKED)
		return MISTAKE(node, "the %s \"%s\" is defined by way of itself", what, name);
	SX_TRY(link_node(l, found));
	*out = found;
	return NULL;
}

/* A list such as "first:second". */
static struct sx_error *find_list(struct linker *l, struct xml_node *node, const char *attribute,
				  enum xml_kind kind, const char *what, struct xml_nodes *out)
{
	char *list = SX_NEED(sx_arena_strdup(&l->xml->arena, sx_xml_get(node, attribute) ?: ""));
	struct xml_node *found;

	out->items = SX_NEED(
		sx_arena_new(&l->xml->arena, const struct xml_node *, strlen(list) / 2 + 1));
	for (char *name; (name = strsep(&list, ":"));) {
		if (*name) {
			SX_TRY(find(l, node, kind, what, name, &found));
			out->items[out->count++] = found;
		}
	}
	return NULL;
}

static struct sx_error *read_text(struct linker *l, struct xml_node *node, const char *attribute)
{
	struct xml_node *defined;

	node->text = sx_xml_get(node, attribute) ?: "";
	if (node->text[0] == '$') {
		SX_TRY(find(l, node, XML_DEFINED, "definedValue", node->text + 1, &defined));
		node->text = sx_xml_get(defined, "value") ?: "";
	}
	return NULL;
}

static struct sx_error *read_number(struct linker *l, const struct xml_node *node, const char *text,
				    bool is_int, int64_t *out)
{
	char *end;

	errno = 0;
	*out = strtoll(text, &end, 10);
	if (*end || end == text)
		return MISTAKE(node, "\"%s\" is not a whole decimal number", text);
	if (errno)
		return MISTAKE(node, "%s does not fit in a long, which is signed and has 64 bits",
			       text);
	if (is_int && *out != (int32_t)*out)
		return sx_error_advise(MISTAKE(node, "%s does not fit in an int", text),
				       "use type=\"long\"");
	return NULL;
}

static struct sx_error *read_time(struct linker *l, struct xml_node *node, const char *attribute,
				  int64_t *out)
{
	const char *unit = sx_xml_get(node->parent, "unit") ?: "ns";
	int64_t scale =
		*unit == 's' ? 1000000000 : (*unit == 'm' ? 1000000 : (*unit == 'u' ? 1000 : 1));

	SX_TRY(read_text(l, node, attribute));
	SX_TRY(read_number(l, node, node->text, false, out));
	if (__builtin_mul_overflow(*out, scale, out))
		*out = node->text[0] == '-' ? INT64_MIN : INT64_MAX;
	return NULL;
}

static enum xml_source source_of(const struct xml_node *node)
{
	static const struct {
		const char *type;
		enum xml_source source;
	} sources[] = {
		{ "int", XML_FROM_INT },	  { "long", XML_FROM_LONG },
		{ "string", XML_FROM_TEXT },	  { "constant", XML_FROM_TEXT },
		{ "eventField", XML_FROM_FIELD }, { "eventName", XML_FROM_NAME },
		{ "query", XML_FROM_QUERY },	  { "script", XML_FROM_SCRIPT },
		{ "pool", XML_FROM_POOL },	  { "location", XML_FROM_LOCATION },
		{ "self", XML_FROM_SELF },
	};

	if (sx_xml_is(node, "stack", "peek"))
		return XML_FROM_PEEK;
	for (size_t i = 0; i < SX_COUNT(sources); i++)
		if (sx_xml_is(node, "type", sources[i].type))
			return sources[i].source;
	return node->kind == XML_FIELD ? XML_FROM_FIELD : XML_FROM_NULL;
}

static struct sx_error *link_constant_step(struct linker *l, struct xml_node *node)
{
	if (strcmp(node->text, "#CurrentScenario") != 0)
		return NULL;
	node->source = XML_FROM_SCENARIO;
	if (scope_of(node, XML_LOCATION)->kind != XML_PATTERN)
		return MISTAKE(node, "only a <pattern> has a #CurrentScenario");
	return NULL;
}

/* A value, a step of a path, or a part of a view's row. */
static struct sx_error *link_value(struct linker *l, struct xml_node *node)
{
	const char *group = sx_xml_get(node, "mappingGroup");
	bool is_constant = sx_xml_is(node, "type", "constant");

	node->source = source_of(node);
	if (group)
		SX_TRY(expand(l, node, XML_MAPPING, "mappingGroup", group, &node->mapping));
	if (node->source == XML_FROM_NULL || node->source == XML_FROM_NAME ||
	    node->source == XML_FROM_SELF || node->source == XML_FROM_POOL)
		return NULL;
	if (node->source == XML_FROM_QUERY || node->source == XML_FROM_PEEK)
		return sx_xml_child(node, XML_STEP) ?
			       NULL :
			       MISTAKE(node,
				       "<%s> needs <stateAttribute> elements to say what it reads",
				       node->tag);
	SX_TRY(read_text(l, node, node->kind == XML_FIELD ? "name" : "value"));
	if (node->kind == XML_SEGMENT_FIELD && !*node->text && node->children)
		return NULL;
	if (!*node->text && (node->source != XML_FROM_TEXT || is_constant))
		return MISTAKE(node, "<%s> needs value=\"...\"", node->tag);
	if (node->source == XML_FROM_INT || node->source == XML_FROM_LONG)
		return read_number(l, node, node->text, node->source == XML_FROM_INT,
				   &node->number);
	if (node->source == XML_FROM_LOCATION)
		return expand(l, node, XML_LOCATION, "location", node->text, &node->target);
	if (node->source == XML_FROM_SCRIPT) {
		if (sx_xml_count(node, XML_VALUE) > XML_SCRIPT_INPUTS)
			return MISTAKE(node, "a script may have at most %d inputs",
				       XML_SCRIPT_INPUTS);
		xml_each_of(input, node, XML_VALUE)
			if (!sx_xml_get(input, "id"))
				return MISTAKE(input,
					       "a script's input needs id=\"...\" for a name");
		return sx_xml_place(l->xml, node, sx_xml_script_check(node->text));
	}
	return is_constant ? link_constant_step(l, node) : NULL;
}

static struct sx_error *link_change(struct linker *l, struct xml_node *node)
{
	const struct xml_node *value = sx_xml_child(node, XML_VALUE);
	bool has_path = sx_xml_child(node, XML_STEP), has_if = sx_xml_child(node, XML_IF);
	bool has_then = sx_xml_child(node, XML_THEN);

	if (has_if ? !has_then || has_path || value :
		     !has_path || !value || has_then || sx_xml_child(node, XML_ELSE))
		return MISTAKE(
			node,
			"<%s> needs <stateAttribute> elements and a <stateValue>, or else <if> and <then>",
			node->tag);
	if (sx_xml_get(value, "stack") &&
	    (sx_xml_flag(value, "increment", false) || sx_xml_flag(value, "update", false)))
		return MISTAKE(value, "stack cannot be combined with increment or update");
	return NULL;
}

static struct sx_error *link_condition(struct linker *l, struct xml_node *node)
{
	size_t values = sx_xml_count(node, XML_VALUE);
	size_t others = !!sx_xml_child(node, XML_STEP) + sx_xml_count(node, XML_FIELD);
	size_t times = sx_xml_count(node, XML_TIME_RANGE) + sx_xml_count(node, XML_ELAPSED);

	if (times ? !node->children->next : values && values + others == 2)
		return NULL;
	return MISTAKE(
		node,
		"<condition> needs a <field>, a path or a <stateValue>, and a <stateValue> to compare it with");
}

static struct sx_error *link_timer(struct linker *l, struct xml_node *node)
{
	struct xml_node *state;

	SX_TRY(read_time(l, node, "value", &node->number));
	node->text = sx_xml_get(node, "since");
	if (!strcmp(node->text, "initialState"))
		return NULL;
	return find(l, node, XML_SPAN, "state", node->text, &state);
}

static struct sx_error *link_events(struct linker *l, struct xml_node *node, const char *attribute)
{
	if (!sx_xml_get(node, attribute))
		return NULL;
	node->events = SX_NEED(sx_arena_new(&l->xml->arena, struct xml_match, 1));
	return sx_xml_place(l->xml, node,
			    sx_xml_match_init(node->events, sx_xml_get(node, attribute)));
}

static struct sx_error *find_state(struct linker *l, struct xml_node *node, const char *attribute)
{
	struct xml_node *state;

	if (!sx_xml_get(node, attribute))
		return MISTAKE(node, "<%s> needs %s=\"...\"", node->tag, attribute);
	SX_TRY(find(l, node, XML_STATE, "state", sx_xml_get(node, attribute), &state));
	node->target = state;
	return NULL;
}

static struct sx_error *link_transition(struct linker *l, struct xml_node *node)
{
	if (node->kind == XML_TRANSITION)
		SX_TRY(find_state(l, node, "target"));
	if (node->parent->kind == XML_INITIAL)
		return NULL;
	SX_TRY(link_events(l, node, "event"));
	SX_TRY(find_list(l, node, "cond", XML_TEST, "test", &node->tests));
	return find_list(l, node, "action", XML_ACTION, "action", &node->actions);
}

static struct sx_error *link_fsm(struct linker *l, struct xml_node *node)
{
	const struct xml_node *initial = sx_xml_child(node, XML_INITIAL);

	node->target = sx_xml_child(node, XML_INITIAL_STATE);
	if (!node->target && sx_xml_get(node, "initial"))
		return find_state(l, node, "initial");
	if (!node->target)
		node->target = initial ? initial->children->target : sx_xml_child(node, XML_STATE);
	return node->target ? NULL : MISTAKE(node, "<fsm> needs a <state>");
}

static struct sx_error *link_machines(struct linker *l, struct xml_node *node)
{
	struct xml_nodes started = {};

	SX_TRY(find_list(l, node, "initial", XML_FSM, "fsm", &started));
	xml_each_of(fsm, node, XML_FSM)
		fsm->is_idle = started.count;
	for (size_t i = 0; i < started.count; i++)
		l->xml->nodes.items[started.items[i]->index]->is_idle = false;
	return NULL;
}

static struct sx_error *link_call_stack(struct linker *l, struct xml_node *node)
{
	const struct xml_node *use = sx_xml_child(node, XML_USE);
	struct xml_node *found =
		sx_xml_child(node, XML_PROVIDER) ?: sx_xml_child(node, XML_PATTERN);

	if (!use && !found)
		return MISTAKE(node,
			       "<callstack> needs an <analysis>, a <stateProvider> or a <pattern>");
	if (use)
		SX_TRY(find(l, use, XML_PROVIDER, "analysis", name_of(use), &found));
	node->target = found;
	return NULL;
}

static struct sx_error *link_colour(struct linker *l, struct xml_node *node)
{
	const char *colour = sx_xml_get(node, "color");

	if (colour &&
	    (*colour != '#' || strspn(colour + 1, "0123456789abcdefABCDEF") != 6 || colour[7]))
		return sx_xml_remark(
			l->xml,
			MISTAKE(node, "the color \"%s\" is not of the form #RRGGBB", colour));
	node->text = colour;
	return NULL;
}

static struct sx_error *link_own(struct linker *l, struct xml_node *node)
{
	switch (node->kind) {
	case XML_CHANGE:
	case XML_THEN:
	case XML_ELSE:
		return link_change(l, node);
	case XML_CONDITION:
		return link_condition(l, node);
	case XML_RANGE:
		return read_time(l, node, "begin", &node->number) ?:
			       read_time(l, node, "end", &node->last);
	case XML_SPAN:
		return link_timer(l, node);
	case XML_HANDLER:
		return link_events(l, node, "eventName");
	case XML_PRECONDITION:
	case XML_TRANSITION:
	case XML_ON_ENTRY:
	case XML_ON_EXIT:
		return link_transition(l, node);
	case XML_FSM:
		return link_fsm(l, node);
	case XML_MACHINES:
		return link_machines(l, node);
	case XML_CALL_STACK:
		return link_call_stack(l, node);
	case XML_SCHEDULE:
		return sx_xml_remark(
			l->xml, MISTAKE(node, "<%s> does nothing, as in Trace Compass", node->tag));
	case XML_MAPPING_ENTRY:
		return sx_xml_count(node, XML_VALUE) == 2 ?
			       NULL :
			       MISTAKE(node,
				       "<entry> needs two <stateValue> elements: a key and a value");
	case XML_SEGMENT_TYPE:
		return node->children || sx_xml_get(node, "segName") ?
			       NULL :
			       MISTAKE(node, "<segType> needs segName=\"...\" or a <segName>");
	case XML_THREAD:
	case XML_HOST:
		return read_number(l, node, sx_xml_get(node, "level") ?: "0", true, &node->number);
	case XML_GROUP:
		return sx_xml_count(node, XML_LEVEL) <= XML_MAX_LEVELS ?
			       NULL :
			       MISTAKE(node, "a call stack may have at most %d levels",
				       XML_MAX_LEVELS);
	case XML_DEFINED:
		return link_colour(l, node);
	case XML_ENTRY:
		return sx_xml_child(node, XML_DISPLAY) || sx_xml_child(node, XML_ENTRY) ?
			       NULL :
			       sx_xml_remark(l->xml,
					     sx_error_advise(MISTAKE(node, "<entry> shows nothing"),
							     "add <display type=\"self\"/>"));
	default:
		return node->kind == XML_FIELD || sx_xml_get(node, "type") ? link_value(l, node) :
									     NULL;
	}
}

static struct sx_error *too_large(struct linker *l, const struct xml_node *node)
{
	return sx_xml_place(
		l->xml, node,
		sx_error_new(
			SX_ERR_LIMIT,
			"with its locations and mapping groups expanded, <%s> is over %d elements deep or %d in all",
			node->tag, XML_MAX_DEPTH, XML_MAX_EXPANSION));
}

static struct sx_error *link_node(struct linker *l, struct xml_node *node)
{
	if (node->height)
		return NULL;
	if (++l->depth > XML_MAX_DEPTH)
		return too_large(l, node);
	node->height = BEING_LINKED;
	xml_each(child, node)
		SX_TRY(link_node(l, child));
	SX_TRY(link_own(l, node));
	node->height = node->weight = 1;
	xml_each(child, node)
		include(node, child);
	if (node->source == XML_FROM_LOCATION)
		include(node, node->target);
	if (node->mapping)
		include(node, node->mapping);
	l->depth--;
	if (node->height > XML_MAX_DEPTH || (node->source && node->weight > XML_MAX_EXPANSION))
		return too_large(l, node);
	return NULL;
}

struct sx_error *sx_xml_link(struct sx_xml *xml)
{
	struct linker l = { xml };
	struct sx_error *error = define_all(&l) ?: link_node(&l, xml->root);

	sx_pool_fini(&l.keys);
	sx_vec_fini(&l.definitions);
	sx_buf_fini(&l.key);
	return error;
}
