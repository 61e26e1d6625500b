/* Which attributes and children each element may have. The order of children is free. */
#include "analysis/xml/document.h"

enum need { ANY, OPTIONAL, ONE, SOME };

struct child_rule {
	const char *tag;
	enum xml_kind kind;
	enum need need;
};

struct attribute_rule {
	const char *name;
	enum need need;
	const char *const *words; /* if set, the only values */
};

struct rule {
	const struct attribute_rule *attributes;
	const struct child_rule *children;
	enum need total; /* of all its children together */
	bool is_open; /* Trace Compass's schema allows any other attribute */
};

#define WORDS(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define HAS(...) .attributes = ((const struct attribute_rule[]){ __VA_ARGS__, {} })
#define HOLDS(...) .children = ((const struct child_rule[]){ __VA_ARGS__, {} })

/* clang-format off */
#define ID { "id", ONE }
#define BOOLEAN(name) { name, ANY, WORDS("true", "false", "1", "0") }
#define UNIT { "unit", ANY, WORDS("ns", "us", "ms", "s") }
#define HEAD { "head", XML_HEAD, OPTIONAL }
#define STEPS { "stateAttribute", XML_STEP }
#define ANALYSES { "stateProvider", XML_PROVIDER }, { "pattern", XML_PATTERN }
#define DEFINITIONS \
	{ "definedValue", XML_DEFINED }, { "location", XML_LOCATION }, { "mappingGroup", XML_MAPPING }
#define LOGIC { "condition", XML_CONDITION }, { "not", XML_NOT }, { "and", XML_AND }, { "or", XML_OR }
#define CHANGE { HOLDS(STEPS, { "stateValue", XML_VALUE, OPTIONAL }, \
		       { "futureTime", XML_FUTURE, OPTIONAL }, { "if", XML_IF, OPTIONAL }, \
		       { "then", XML_THEN, OPTIONAL }, { "else", XML_ELSE, OPTIONAL }) }
#define VALUE { HAS({ "type", ONE, WORDS("null", "int", "long", "string", "eventField", "eventName", \
					 "delete", "query", "script") }, \
		    { "value" }, { "id" }, { "mappingGroup" }, BOOLEAN("increment"), BOOLEAN("update"), \
		    { "stack", ANY, WORDS("push", "pop", "popAll", "peek") }, \
		    { "forcedType", ANY, WORDS("int", "long", "double", "string") }, \
		    { "scriptEngine", ANY, WORDS("rhino", "nashorn") }), \
		HOLDS(STEPS, { "stateValue", XML_VALUE }) }
#define TRANSITION { HAS({ "event" }, { "cond" }, { "target" }, { "action" }, \
			 BOOLEAN("saveStoredFields"), BOOLEAN("clearStoredFields")) }
#define STATE_ATTRIBUTES HAS(ID, { "initial" }, { "automatic" }, BOOLEAN("multiple"), BOOLEAN("consuming"))
#define ROW_PART { HAS({ "type", ONE, WORDS("constant", "self", "query") }, { "value" }, \
		       { "reference", ANY, WORDS("relative", "absolute") }), HOLDS(STEPS) }

static const struct rule rules[XML_KIND_COUNT] = {
	[XML_DOCUMENT] = { HOLDS({ "tmfxml", XML_ROOT }) },
	[XML_ROOT] = { HOLDS(ANALYSES, { "callstack", XML_CALL_STACK },
			     { "timeGraphView", XML_TIME_GRAPH }, { "xyView", XML_CHART }), SOME },
	[XML_HEAD] = { HOLDS({ "label", XML_LABEL, OPTIONAL }, { "analysis", XML_USE },
			     { "traceType", XML_REMARK }, { "viewLabelPrefix", XML_REMARK }) },
	[XML_LABEL] = { HAS({ "value" }) },
	[XML_REMARK] = { HAS({ "id" }, { "value" }) },
	[XML_DEFINED] = { HAS({ "name", ONE }, { "value", ONE }, { "color" }) },
	[XML_LOCATION] = { HAS(ID), HOLDS(STEPS), SOME, true },
	[XML_MAPPING] = { HAS(ID), HOLDS({ "entry", XML_MAPPING_ENTRY, SOME }) },
	[XML_MAPPING_ENTRY] = { HOLDS({ "stateValue", XML_VALUE }) },

	[XML_PROVIDER] = { HAS(ID, { "version" }),
			   HOLDS(HEAD, DEFINITIONS, { "eventHandler", XML_HANDLER, SOME }) },
	[XML_HANDLER] = { HAS({ "eventName", ONE }), HOLDS({ "stateChange", XML_CHANGE, SOME }), ANY, true },
	[XML_CHANGE] = CHANGE,
	[XML_THEN] = CHANGE,
	[XML_ELSE] = CHANGE,
	[XML_STEP] = { HAS({ "type", ONE, WORDS("constant", "eventField", "eventName", "location",
						"query", "pool", "null", "self") },
			   { "value" }, { "reference" }), HOLDS(STEPS) },
	[XML_VALUE] = VALUE,
	[XML_FUTURE] = VALUE,
	[XML_FIELD] = { HAS({ "name", ONE }) },

	[XML_IF] = { HOLDS(LOGIC), ONE, true },
	[XML_NOT] = { HOLDS(LOGIC), ONE, true },
	[XML_AND] = { HOLDS(LOGIC), SOME, true },
	[XML_OR] = { HOLDS(LOGIC), SOME, true },
	[XML_CONDITION] = { HAS({ "operator", ANY, WORDS("eq", "ne", "lt", "le", "gt", "ge") }),
			    HOLDS(STEPS, { "stateValue", XML_VALUE }, { "field", XML_FIELD, OPTIONAL },
				  { "timerange", XML_TIME_RANGE, OPTIONAL },
				  { "elapsedTime", XML_ELAPSED, OPTIONAL }), SOME },
	[XML_TIME_RANGE] = { HAS(UNIT), HOLDS({ "in", XML_RANGE }, { "out", XML_RANGE }), ONE },
	[XML_RANGE] = { HAS({ "begin", ONE }, { "end", ONE }) },
	[XML_ELAPSED] = { HAS(UNIT),
			  HOLDS({ "less", XML_SPAN }, { "equal", XML_SPAN }, { "more", XML_SPAN }), ONE },
	[XML_SPAN] = { HAS({ "since", ONE }, { "value", ONE }) },

	[XML_PATTERN] = { HAS(ID, { "version" }),
			  HOLDS(HEAD, DEFINITIONS, { "storedField", XML_STORED },
				{ "patternHandler", XML_MACHINES, ONE }) },
	[XML_STORED] = { HAS(ID, { "alias" }) },
	[XML_MACHINES] = { HAS({ "initial" }),
			   HOLDS({ "test", XML_TEST }, { "action", XML_ACTION }, { "fsm", XML_FSM, SOME }) },
	[XML_TEST] = { HAS(ID), HOLDS({ "if", XML_IF, ONE }) },
	[XML_ACTION] = { HAS(ID), HOLDS({ "stateChange", XML_CHANGE }, { "segment", XML_SEGMENT },
					{ "action", XML_ACTION }, { "fsmScheduleAction", XML_SCHEDULE }) },
	[XML_SCHEDULE] = { HAS(ID) },
	[XML_SEGMENT] = { HOLDS({ "segType", XML_SEGMENT_TYPE, ONE }, { "segTime", XML_SEGMENT_TIME, OPTIONAL },
				{ "segContent", XML_CONTENT, OPTIONAL }) },
	[XML_SEGMENT_TYPE] = { HAS({ "segName" }), HOLDS({ "segName", XML_SEGMENT_NAME, OPTIONAL }) },
	[XML_SEGMENT_NAME] = { HOLDS({ "stateValue", XML_VALUE, ONE }) },
	[XML_SEGMENT_TIME] = { HOLDS({ "begin", XML_BEGIN, ONE }, { "end", XML_END, OPTIONAL },
				     { "duration", XML_DURATION, OPTIONAL }) },
	[XML_BEGIN] = VALUE,
	[XML_END] = VALUE,
	[XML_DURATION] = VALUE,
	[XML_CONTENT] = { HOLDS({ "segField", XML_SEGMENT_FIELD, SOME }) },
	[XML_SEGMENT_FIELD] = { HAS({ "name", ONE }, { "type", ONE, WORDS("null", "int", "long", "string") },
				    { "value" }), HOLDS({ "stateValue", XML_VALUE, OPTIONAL }) },
	[XML_FSM] = { STATE_ATTRIBUTES,
		      HOLDS({ "precondition", XML_PRECONDITION }, { "initial", XML_INITIAL, OPTIONAL },
			    { "initialState", XML_INITIAL_STATE, OPTIONAL }, { "state", XML_STATE },
			    { "final", XML_FINAL }) },
	[XML_PRECONDITION] = TRANSITION,
	[XML_INITIAL] = { HOLDS({ "transition", XML_TRANSITION, SOME }) },
	[XML_INITIAL_STATE] = { HOLDS({ "transition", XML_TRANSITION, SOME }) },
	[XML_STATE] = { STATE_ATTRIBUTES,
			HOLDS({ "transition", XML_TRANSITION }, { "onentry", XML_ON_ENTRY, OPTIONAL },
			      { "onexit", XML_ON_EXIT, OPTIONAL }) },
	[XML_FINAL] = { HAS(ID) },
	[XML_ON_ENTRY] = { HAS({ "action", ONE }) },
	[XML_ON_EXIT] = { HAS({ "action", ONE }) },
	[XML_TRANSITION] = TRANSITION,

	[XML_TIME_GRAPH] = { HAS(ID), HOLDS(HEAD, { "definedValue", XML_DEFINED }, { "entry", XML_ENTRY }) },
	[XML_CHART] = { HAS(ID), HOLDS(HEAD, { "entry", XML_ENTRY, SOME }) },
	[XML_USE] = { HAS(ID, { "ssid" }) },
	[XML_ENTRY] = { HAS({ "path", ONE }, { "analysisId" }, BOOLEAN("displayText"),
			    { "displayType", ANY, WORDS("absolute", "delta") }),
			HOLDS({ "display", XML_DISPLAY, OPTIONAL }, { "id", XML_ENTRY_ID, OPTIONAL },
			      { "parent", XML_ENTRY_PARENT, OPTIONAL }, { "name", XML_ENTRY_NAME, OPTIONAL },
			      { "entry", XML_ENTRY }) },
	[XML_DISPLAY] = ROW_PART,
	[XML_ENTRY_ID] = ROW_PART,
	[XML_ENTRY_PARENT] = ROW_PART,
	[XML_ENTRY_NAME] = ROW_PART,
	[XML_CALL_STACK] = { HAS(ID), HOLDS({ "callstackGroup", XML_GROUP, SOME },
					    { "analysis", XML_USE, OPTIONAL }, ANALYSES) },
	[XML_GROUP] = { HAS({ "name" }), HOLDS({ "level", XML_LEVEL }, { "thread", XML_THREAD, OPTIONAL },
					       { "host", XML_HOST, OPTIONAL }) },
	[XML_LEVEL] = { HAS({ "path", ONE }) },
	[XML_THREAD] = { HAS({ "cpu" }, { "level" }, { "type", ANY, WORDS("name", "value") }) },
	[XML_HOST] = { HAS({ "level", ONE }, { "type", ANY, WORDS("name", "value") }) },
};
/* clang-format on */

static bool is_required(enum need need)
{
	return need == ONE || need == SOME;
}

/* Any letter case works here, but the file should stay usable in Trace Compass. */
static struct sx_error *check_case(struct sx_xml *xml, const struct xml_node *node,
				   const char *written, const char *right)
{
	if (!strcmp(written, right) || xml->warnings.count)
		return NULL;
	return sx_xml_remark(xml, sx_xml_mistake(xml, node,
						 "Trace Compass needs \"%s\" to be written \"%s\"",
						 written, right));
}

static struct sx_error *identify(struct sx_xml *xml, struct xml_node *node, const char *tag)
{
	struct sx_nearest nearest = { tag };

	for (const struct child_rule *c = rules[node->parent->kind].children; c && c->tag; c++) {
		if (!strcasecmp(c->tag, tag)) {
			node->kind = c->kind;
			node->tag = c->tag;
			return check_case(xml, node, tag, c->tag);
		}
		sx_nearest_offer(&nearest, c->tag);
	}
	if (!node->parent->tag)
		return sx_xml_mistake(xml, node, "the outermost element is <%s>, not <tmfxml>",
				      tag);
	return sx_nearest_advise(&nearest, sx_xml_mistake(xml, node, "<%s> cannot hold <%s>",
							  node->parent->tag, tag));
}

static struct sx_error *read_word(struct sx_xml *xml, const struct xml_node *node,
				  const char *const *words, struct xml_attribute *attribute)
{
	const char *written = attribute->value;
	struct sx_nearest nearest = { written };

	for (; *words; words++) {
		if (!strcasecmp(*words, written)) {
			attribute->value = *words;
			return check_case(xml, node, written, *words);
		}
		sx_nearest_offer(&nearest, *words);
	}
	return sx_nearest_advise(&nearest, sx_xml_mistake(xml, node, "<%s> cannot have %s=\"%s\"",
							  node->tag, attribute->name, written));
}

/* Leaves *@out alone for an attribute that means nothing to an analysis. */
static struct sx_error *read_attribute(struct sx_xml *xml, const struct xml_node *node,
				       const char *name, const char *value,
				       struct xml_attribute *out)
{
	const struct rule *rule = &rules[node->kind];
	struct sx_nearest nearest = { name };

	for (const struct attribute_rule *a = rule->attributes; a && a->name; a++) {
		if (!strcasecmp(a->name, name)) {
			*out = (struct xml_attribute){ a->name, SX_NEED(sx_arena_strdup(&xml->arena,
											value)) };
			SX_TRY(check_case(xml, node, name, a->name));
			return a->words ? read_word(xml, node, a->words, out) : NULL;
		}
		sx_nearest_offer(&nearest, a->name);
	}
	if (rule->is_open || strchr(name, ':') || !strcasecmp(name, "xmlns"))
		return NULL;
	return sx_nearest_advise(&nearest, sx_xml_mistake(xml, node, "<%s> has no attribute \"%s\"",
							  node->tag, name));
}

static struct sx_error *require(const struct sx_xml *xml, const struct xml_node *node,
				const char *name, const char **written)
{
	struct sx_error *error;

	for (const struct xml_attribute *a = node->attributes; a->name; a++)
		if (a->name == name && (*a->value || !strcmp(name, "path") ||
					(node->kind == XML_DEFINED && !strcmp(name, "value"))))
			return NULL;
	error = sx_xml_mistake(xml, node, "<%s> needs %s=\"...\"", node->tag, name);
	if (rules[node->kind].is_open && *written && strcasecmp(*written, name) != 0)
		return sx_error_advise(error, "did you mean %s where it says %s?", name, *written);
	return error;
}

struct sx_error *sx_xml_schema_open(struct sx_xml *xml, struct xml_node *node, const char *tag,
				    const char **attributes)
{
	size_t count = 0;

	SX_TRY(identify(xml, node, tag));
	while (attributes[2 * count])
		count++;
	node->attributes = SX_NEED(sx_arena_new(&xml->arena, struct xml_attribute, count + 1));

	struct xml_attribute *next = node->attributes;

	for (const char **at = attributes; *at; at += 2) {
		SX_TRY(read_attribute(xml, node, at[0], at[1], next));
		next += !!next->name;
	}
	for (const struct attribute_rule *a = rules[node->kind].attributes; a && a->name; a++)
		if (is_required(a->need))
			SX_TRY(require(xml, node, a->name, attributes));
	return NULL;
}

struct sx_error *sx_xml_schema_close(const struct sx_xml *xml, const struct xml_node *node)
{
	const struct rule *rule = &rules[node->kind];

	for (const struct child_rule *c = rule->children; c && c->tag; c++) {
		const struct xml_node *first = sx_xml_child(node, c->kind);
		const struct xml_node *second = first ? sx_xml_first(first->next, c->kind) : NULL;

		if (!first && is_required(c->need))
			return sx_xml_mistake(xml, node, "<%s> needs a <%s>", node->tag, c->tag);
		if (second && (c->need == ONE || c->need == OPTIONAL))
			return sx_xml_mistake(xml, second, "<%s> can hold only one <%s>", node->tag,
					      c->tag);
	}
	if (!node->children && is_required(rule->total))
		return sx_error_advise(sx_xml_mistake(xml, node, "<%s> is empty", node->tag),
				       "it needs an element such as <%s>", rule->children->tag);
	if (rule->total == ONE && node->children->next)
		return sx_xml_mistake(xml, node->children->next, "<%s> can hold only one element",
				      node->tag);
	return NULL;
}
