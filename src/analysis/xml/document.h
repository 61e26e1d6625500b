/* An XML file as a tree whose structure and references have been checked. */
#pragma once

#include <sextant/xml.h>

#include "analysis/xml/match.h"
#include "base/arena.h"
#include "base/nearest.h"
#include "base/vec.h"

enum {
	XML_MAX_BYTES = 16 << 20,
	XML_MAX_PARTS = 256, /* analyses and views */
	XML_MAX_LEVELS = 16, /* of a call stack */
	XML_MAX_DEPTH = 128, /* of elements, also once locations are expanded */
	XML_MAX_EXPANSION = 100000, /* elements in one value or location, once expanded */
};

/* What an element is. One tag can be several things, depending on its parent. */
enum xml_kind {
	XML_DOCUMENT,
	XML_ROOT,
	XML_HEAD,
	XML_LABEL,
	XML_REMARK,
	XML_DEFINED,
	XML_LOCATION,
	XML_MAPPING,
	XML_MAPPING_ENTRY,
	XML_PROVIDER,
	XML_HANDLER,
	XML_CHANGE,
	XML_THEN,
	XML_ELSE,
	XML_STEP,
	XML_VALUE,
	XML_FUTURE,
	XML_FIELD,
	XML_IF,
	XML_NOT,
	XML_AND,
	XML_OR,
	XML_CONDITION,
	XML_TIME_RANGE,
	XML_RANGE,
	XML_ELAPSED,
	XML_SPAN,
	XML_PATTERN,
	XML_STORED,
	XML_MACHINES,
	XML_TEST,
	XML_ACTION,
	XML_SCHEDULE,
	XML_SEGMENT,
	XML_SEGMENT_TYPE,
	XML_SEGMENT_NAME,
	XML_SEGMENT_TIME,
	XML_BEGIN,
	XML_END,
	XML_DURATION,
	XML_CONTENT,
	XML_SEGMENT_FIELD,
	XML_FSM,
	XML_PRECONDITION,
	XML_INITIAL,
	XML_INITIAL_STATE,
	XML_STATE,
	XML_FINAL,
	XML_ON_ENTRY,
	XML_ON_EXIT,
	XML_TRANSITION,
	XML_TIME_GRAPH,
	XML_CHART,
	XML_USE,
	XML_ENTRY,
	XML_DISPLAY,
	XML_ENTRY_ID,
	XML_ENTRY_PARENT,
	XML_ENTRY_NAME,
	XML_CALL_STACK,
	XML_GROUP,
	XML_LEVEL,
	XML_THREAD,
	XML_HOST,
	XML_KIND_COUNT,
};

/* Where a value or a step of a path comes from. */
enum xml_source {
	XML_FROM_NULL,
	XML_FROM_INT,
	XML_FROM_LONG,
	XML_FROM_TEXT,
	XML_FROM_FIELD,
	XML_FROM_NAME,
	XML_FROM_QUERY,
	XML_FROM_PEEK,
	XML_FROM_SCRIPT,
	XML_FROM_POOL,
	XML_FROM_LOCATION,
	XML_FROM_SCENARIO,
	XML_FROM_SELF,
};

struct xml_attribute {
	const char *name, *value;
};

struct xml_nodes {
	const struct xml_node **items;
	size_t count;
};

struct xml_node {
	enum xml_kind kind;
	const char *tag;
	uint32_t index; /* the key of tables with a row for each element */
	uint32_t line, column;
	struct xml_attribute *attributes; /* ends with a NULL name */
	struct xml_node *parent, *children, *next;

	/* What linking adds. */
	enum xml_source source;
	const char *text; /* a value, with $NAME replaced; a valid colour */
	int64_t number, last; /* a number, a duration, or the ends of a time range */
	/* The location, state or analysis that it names; for an <fsm>, its first state. */
	const struct xml_node *target;
	const struct xml_node *mapping;
	struct xml_nodes tests, actions;
	struct xml_match *events; /* NULL: any event */
	uint32_t weight, height; /* of its tree, with references expanded */
	bool is_idle; /* an <fsm> that the pattern never starts */
};

struct sx_xml {
	struct sx_arena arena;
	const char *path;
	bool is_shipped;
	const char *advice; /* of a shipped analysis: what to record */
	struct xml_node *root;
	SX_VEC(struct xml_node *) nodes; /* in the order of the file */
	SX_VEC(const char *) warnings;
};

#define xml_each(child, node) for (__auto_type child = (node)->children; child; child = child->next)
#define xml_each_of(child, node, wanted)                            \
	for (__auto_type child = sx_xml_child(node, wanted); child; \
	     child = sx_xml_first(child->next, wanted))

/* The first of @node and its later siblings that has this kind, or NULL. */
static inline struct xml_node *sx_xml_first(struct xml_node *node, enum xml_kind kind)
{
	while (node && node->kind != kind)
		node = node->next;
	return node;
}

/* The first child of this kind, or NULL. @node may be NULL. */
static inline struct xml_node *sx_xml_child(const struct xml_node *node, enum xml_kind kind)
{
	return node ? sx_xml_first(node->children, kind) : NULL;
}

/* The element after @at in the file if it is within @top, else NULL. */
static inline const struct xml_node *sx_xml_walk(const struct xml_node *top,
						 const struct xml_node *at)
{
	if (at->children)
		return at->children;
	while (at != top && !at->next)
		at = at->parent;
	return at == top ? NULL : at->next;
}

#define xml_each_within(node, top) \
	for (const struct xml_node *node = (top); node; node = sx_xml_walk(top, node))

size_t sx_xml_count(const struct xml_node *node, enum xml_kind kind);
/* The attribute's value; NULL if it is absent or empty, or if @node is NULL. */
const char *sx_xml_get(const struct xml_node *node, const char *name);
bool sx_xml_is(const struct xml_node *node, const char *name, const char *word);
bool sx_xml_flag(const struct xml_node *node, const char *name, bool otherwise);
/* The label in the element's <head>, or else its id. */
const char *sx_xml_label(const struct xml_node *node);

/* Put "FILE:LINE:COLUMN: " before @error, which may be NULL. */
struct sx_error *sx_xml_place(const struct sx_xml *xml, const struct xml_node *node,
			      struct sx_error *error);
#define sx_xml_mistake(xml, node, ...) \
	sx_xml_place(xml, node, sx_error_new(SX_ERR_FORMAT, __VA_ARGS__))
/* Free @error, and return its message and hint as one line in @arena, or NULL. */
const char *sx_xml_flatten(struct sx_arena *arena, struct sx_error *error);
/* Keep @error as a warning about the file. */
struct sx_error *sx_xml_remark(struct sx_xml *xml, struct sx_error *error);

/* sx_xml_open() for a file's bytes, which are not borrowed. */
struct sx_error *sx_xml_open_bytes(const char *path, struct sx_span bytes, struct sx_xml **out);
/* Its steps. The schema is applied to each element as it opens, and again as it closes. */
struct sx_error *sx_xml_parse(struct sx_xml *xml, struct sx_span bytes);
struct sx_error *sx_xml_schema_open(struct sx_xml *xml, struct xml_node *node, const char *tag,
				    const char **attributes);
struct sx_error *sx_xml_schema_close(const struct sx_xml *xml, const struct xml_node *node);
struct sx_error *sx_xml_link(struct sx_xml *xml);

static inline void sx_xml_closep(struct sx_xml **xml)
{
	sx_xml_close(*xml);
}
