/*
 * What elements become for one event class: fields are bound to accessors, locations are expanded,
 * and constants are in the history's strings. A class is compiled when its first event comes.
 */
#pragma once

#include "analysis/xml/document.h"
#include "analysis/xml/script.h"
#include "analysis/xml/values.h"
#include "model/event.h"

enum xml_op {
	XML_OP_CONSTANT,
	XML_OP_INT_FIELD,
	XML_OP_TEXT_FIELD,
	XML_OP_CPU,
	XML_OP_TIME,
	XML_OP_QUERY,
	XML_OP_PEEK,
	XML_OP_SCRIPT,
	XML_OP_POOL,
	/* Whether these have a value shows only in the events. */
	XML_OP_FIELD,
	XML_OP_LABEL,
	XML_OP_TID,
	XML_OP_PID,
	XML_OP_PRIORITY,
	XML_OP_COMM,
};

struct xml_path {
	struct xml_value *steps;
	bool is_in_scenario;
};

/* One handler's or transition's use of a field name, over all classes. */
struct xml_sighting {
	const struct xml_node *node;
	const struct sx_class *cls; /* the first that it was looked for in */
	bool is_found, is_missed;
};

struct xml_value {
	enum xml_op op;
	enum sx_state_type forced; /* null: as it is */
	int32_t parent, child; /* as a constant step: its last lookup */
	struct xml_value *next; /* step, input or entry */
	struct xml_mapping *mapping;
	union {
		struct sx_state constant;
		struct xml_path path;
		struct {
			const struct sx_field *field;
			const char *member; /* a dotted path inside the field, or NULL */
			enum sx_state_type type; /* of a CPU, thread or priority */
			struct xml_sighting *sighting;
		};
		struct {
			const struct xml_script *script;
			struct xml_value *inputs;
		};
	};
	const struct xml_node *node;
};

struct xml_mapping {
	struct xml_value *entries; /* a key, its value, the next key... */
	struct sx_map *keys; /* if all are constants: from sx_xml_mapping_key() to a key */
	unsigned key_types; /* then also a bit for each */
};

static inline uint64_t sx_xml_mapping_key(struct sx_state key)
{
	return (uint64_t)sx_state_bits(key) << 3 | key.type;
}

enum { XML_BELOW = 1, XML_EQUAL = 2, XML_ABOVE = 4 };

struct xml_condition {
	enum xml_kind kind; /* XML_CONDITION, _RANGE, _SPAN, _NOT, _AND or _OR */
	unsigned accepts; /* the outcomes of its comparison for which it holds */
	struct xml_value *left, *right;
	struct sx_state since; /* a state's name */
	struct xml_condition *children, *next;
	const struct xml_node *node;
};

enum xml_verb {
	XML_DO_SET,
	XML_DO_UPDATE,
	XML_DO_PUSH,
	XML_DO_POP,
	XML_DO_POP_ALL,
	XML_DO_IF,
	XML_DO_STORE, /* a set that skips null, and allows any type */
	XML_DO_SEGMENT,
};

struct xml_segment {
	struct xml_value *name, *begin, *end, *duration;
	struct xml_segment_field {
		const char *name;
		size_t place; /* of several with one name, the first counts */
		enum sx_state_type type; /* null: as it is */
		struct xml_value *value, *otherwise; /* the second, if any, stands in for null */
	} * fields;
	size_t count;
	uint32_t shape;
};

struct xml_action {
	enum xml_verb verb;
	bool increments;
	struct xml_path path;
	struct xml_value *value, *time;
	struct xml_condition *condition;
	struct xml_action *then, *otherwise, *next;
	struct xml_segment *segment;
	const struct xml_node *node;
};

/* How a handler or transition sees a class. */
struct xml_naming {
	const char *name; /* the one that it matched */
	bool is_native; /* it did not match the LTTng name, so native fields come first */
};

struct xml_compiler {
	struct xml_run *run;
	const struct sx_class *cls; /* NULL for what does not depend on the event */
	struct xml_naming naming;
	const struct xml_node *owner; /* the handler, transition or precondition */
	struct xml_action **tail; /* where the next action goes */
};

/* Whether @events, which may be NULL for any, matches one of the class's names. */
bool sx_xml_names_match(const struct xml_match *events, const struct sx_class *cls,
			struct xml_naming *out);
/* Make *@out read the field @name, or null if the class has no such thing. */
struct sx_error *sx_xml_bind_field(struct xml_compiler *c, const struct xml_node *node,
				   const char *name, struct xml_value *out);
/* Whether reading @name from this class, or if NULL from one without fields, needs to know which
 * thread runs. */
bool sx_xml_field_needs_thread(const struct sx_class *cls, const char *name);
/* Offer every name that sx_xml_bind_field() knows for the class. */
void sx_xml_offer_fields(const struct sx_class *cls, struct sx_nearest *nearest);

/* The type that an attribute of @node names; null if none. */
enum sx_state_type sx_xml_type_of(const struct xml_node *node, const char *attribute);
/* The name under which a <storedField> is kept. */
const char *sx_xml_stored_name(const struct xml_node *node);
/* Past the elements that only wrap it: a comparison, a range, a timer, or logic. */
const struct xml_node *sx_xml_condition_core(const struct xml_node *node);

struct sx_error *sx_xml_compile_value(struct xml_compiler *c, const struct xml_node *node,
				      struct xml_value **out);
/* One side of a <condition>: a value, a field, or the first step of a path. */
struct sx_error *sx_xml_compile_side(struct xml_compiler *c, const struct xml_node *node,
				     struct xml_value **out);
void sx_xml_condition_sides(const struct xml_node *node, const struct xml_node *sides[2]);
/* The path whose first step is @node. */
struct sx_error *sx_xml_compile_path(struct xml_compiler *c, const struct xml_node *node,
				     struct xml_path *out);
/* The path of the attribute in which a scenario keeps the <storedField> @node. */
struct sx_error *sx_xml_compile_stored_path(struct xml_compiler *c, const struct xml_node *node,
					    struct xml_path *out);
/* All the tests that @c->owner names. */
struct sx_error *sx_xml_compile_tests(struct xml_compiler *c, struct xml_condition **out);
struct sx_error *sx_xml_compile_condition(struct xml_compiler *c, const struct xml_node *node,
					  struct xml_condition **out);
/* Append what a handler or an action does. */
struct sx_error *sx_xml_compile_actions(struct xml_compiler *c, const struct xml_node *node);
/* Append all that the transition @c->owner does, from leaving its state to entering the next. */
struct sx_error *sx_xml_compile_transition(struct xml_compiler *c);
