/* Finding events and their fields by the names that users write. */
#include "analysis/xml/run.h"
#include "model/display.h"

/* Names that any event answers to, in any letter case, unless its payload has them. */
static const struct column {
	const char *name;
	enum xml_op op;
	enum sx_state_type type;
	bool hides_context; /* Trace Compass gives an int, even beside a context field */
} columns[] = {
	{ "cpu", XML_OP_CPU, SX_STATE_INT, true },
	{ "timestamp", XML_OP_TIME },
	{ "tid", XML_OP_TID, SX_STATE_INT, true },
	{ "pid", XML_OP_PID, SX_STATE_INT, true },
	{ "prio", XML_OP_PRIORITY, SX_STATE_INT },
	{ "cpu_id", XML_OP_CPU, SX_STATE_LONG },
	{ "vtid", XML_OP_TID, SX_STATE_LONG },
	{ "vpid", XML_OP_PID, SX_STATE_LONG },
	{ "procname", XML_OP_COMM },
	{ "Event type", XML_OP_CONSTANT },
	{ "hostId", XML_OP_CONSTANT },
};

static const struct sx_class *native_of(const struct sx_class *cls)
{
	return cls->native ?: cls;
}

bool sx_xml_names_match(const struct xml_match *events, const struct sx_class *cls,
			struct xml_naming *out)
{
	const char *native = cls->is_loss ? "Lost event" : native_of(cls)->name;
	const char *brief = native_of(cls)->short_name;

	*out = (struct xml_naming){ native };
	if (!events)
		return true;
	out->is_native = !sx_xml_match_test(events, cls->name, NULL);
	if (native == cls->name ? !out->is_native : sx_xml_match_test(events, native, NULL))
		return true;
	out->name = out->is_native ? brief : cls->name;
	/* "sys_*" is meant for LTTng's old system calls, not for raw_syscalls:sys_exit. */
	return !out->is_native ||
	       (!strchr(events->text, '*') && sx_xml_match_test(events, brief, NULL));
}

static const struct column *find_column(const char *name)
{
	for (size_t i = 0; i < SX_COUNT(columns); i++)
		if (!strcasecmp(columns[i].name, name))
			return &columns[i];
	return NULL;
}

static const struct sx_field *find_in_scope(const struct sx_class *cls, const char *name,
					    size_t size, bool is_payload)
{
	for (size_t i = sx_class_complete(cls)->field_count; i--;) {
		const struct sx_field *field = &cls->fields[i];

		if ((field->scope == SX_SCOPE_PAYLOAD) == is_payload &&
		    !strncmp(field->name, name, size) && !field->name[size])
			return field;
	}
	return NULL;
}

/* The field called @name, or the one whose name is the longest start of it before a dot. */
static bool bind_in_scope(const struct sx_class *cls, bool is_native, const char *name,
			  bool is_payload, struct xml_value *out)
{
	const struct sx_class *first = is_native ? native_of(cls) : cls;
	const struct sx_class *second = is_native ? cls : native_of(cls);

	for (const char *end = strchr(name, '\0'); end; end = memrchr(name, '.', end - name)) {
		const struct sx_field *field =
			find_in_scope(first, name, end - name, is_payload) ?:
				find_in_scope(second, name, end - name, is_payload);

		if (field) {
			out->field = field;
			out->member = *end ? end + 1 : NULL;
			return true;
		}
	}
	return false;
}

/* A tracepoint has plain integers, as it does in LTTng, whatever labels are known for them. */
static bool is_enum(const struct sx_field *field)
{
	const struct sx_field *recorded = field->origin ?: field;

	return recorded->type.kind == SX_INT && recorded->type.meaning &&
	       (recorded->is_cast || (!recorded->cls->is_made && !recorded->cls->is_tracepoint));
}

static enum xml_op op_of(const struct xml_value *value)
{
	const struct sx_field *field = value->field;
	bool is_compound = field->type.kind >= SX_ARRAY;
	bool wants_number = value->forced && value->forced != SX_STATE_STRING;

	if (value->member && !is_compound)
		return strcmp(value->member, "label") ? XML_OP_CONSTANT : XML_OP_LABEL;
	if (field->type.kind == SX_INT)
		return is_enum(field) && !wants_number ? XML_OP_LABEL : XML_OP_INT_FIELD;
	return field->type.kind == SX_STRING ? XML_OP_TEXT_FIELD : XML_OP_FIELD;
}

/* False: the class has no such field. *@column is then what the name means, if anything. */
static bool bind(const struct sx_class *cls, bool is_native, const char *name,
		 struct xml_value *out, const struct column **column)
{
	bool is_context = sx_starts_with(name, "context.");

	if (cls->is_loss && !strcmp(name, "Lost events"))
		name = "events";
	if (bind_in_scope(cls, is_native, name, true, out))
		return true;
	if (is_context)
		name += strlen("context.");
	if (is_context && *name == '_' && !bind_in_scope(cls, is_native, name, false, out))
		name++;
	*column = find_column(name);
	if (*column && (*column)->hides_context && !is_context)
		return false;
	return bind_in_scope(cls, is_native, name, false, out);
}

bool sx_xml_field_needs_thread(const struct sx_class *cls, const char *name)
{
	const struct column *column = NULL;

	return !bind(cls ?: &(struct sx_class){}, false, name, &(struct xml_value){}, &column) &&
	       column && column->op >= XML_OP_TID;
}

static struct sx_span last_name(const char *path)
{
	const char *end = strchr(path, '\0');

	while (end > path && end[-1] == '/')
		end--;

	const char *slash = memrchr(path, '/', end - path), *name = slash ? slash + 1 : path;

	return (struct sx_span){ (const uint8_t *)name, end - name };
}

static struct sx_state constant_column(struct xml_compiler *c, const struct column *column)
{
	const struct sx_source *source = c->cls->source;
	struct sx_buf *text = &c->run->scratch;

	text->size = 0;
	if (strcmp(column->name, "hostId") != 0)
		sx_buf_text(text, c->naming.name);
	else if (source->clock.boot_id)
		sx_buf_printf(text, "\"%s\"", source->clock.boot_id);
	else
		sx_buf_span(text, last_name(source->path));
	return sx_history_string(c->run->history, sx_span_of(sx_buf_string(text)));
}

static struct sx_error *find_sighting(struct xml_compiler *c, const struct xml_node *node,
				      struct xml_sighting **out)
{
	struct xml_run *run = c->run;
	/* A stored field is looked for in every event that saves, and is usually in just a few. */
	uint32_t owner = node->kind == XML_STORED ? 0 : c->owner->index;
	uint64_t *place =
		SX_NEED(sx_map_insert(&run->sighting_of, (uint64_t)node->index << 32 | owner));

	if (!*place) {
		XML_NEW(run, *out, 1);
		**out = (struct xml_sighting){ node, c->cls };
		SX_NEED(sx_vec_push(&run->sightings, *out));
		*place = run->sightings.count;
	}
	*out = run->sightings.items[*place - 1];
	return NULL;
}

static void sight(struct xml_sighting *sighting, struct sx_state value)
{
	*(value.type ? &sighting->is_found : &sighting->is_missed) = true;
}

struct sx_error *sx_xml_bind_field(struct xml_compiler *c, const struct xml_node *node,
				   const char *name, struct xml_value *out)
{
	const struct column *column = NULL;
	struct xml_sighting *sighting;

	SX_TRY(find_sighting(c, node, &sighting));
	if (bind(c->cls, c->naming.is_native, name, out, &column))
		out->op = op_of(out);
	else if (column)
		out->op = column->op;
	if (out->op == XML_OP_CONSTANT) {
		out->constant = column && column->op == XML_OP_CONSTANT ?
					constant_column(c, column) :
					SX_NULL_STATE;
		sight(sighting, out->constant);
		return NULL;
	}
	/* "context._tid" must be a long in every event, as it is where it was recorded. */
	if (column)
		out->type = sx_starts_with(name, "context.") ? SX_STATE_LONG : column->type;
	out->sighting = sighting;
	sighting->is_found |= out->op < XML_OP_FIELD;
	return NULL;
}

void sx_xml_offer_fields(const struct sx_class *cls, struct sx_nearest *nearest)
{
	sx_class_each(field, cls)
		if (!field->is_minor)
			sx_nearest_offer(nearest, field->name);
	for (size_t i = 0; i < SX_COUNT(columns); i++)
		sx_nearest_offer(nearest, columns[i].name);
}

/* Go down by one member's name or element's number. */
static bool descend(struct sx_value *value, struct sx_span name)
{
	struct sx_walk walk = { *value };
	struct sx_state number = sx_xml_number(sx_xml_borrow(name));

	while (value->type->kind >= SX_ARRAY && sx_walk_next(&walk)) {
		if (walk.name ? sx_span_is(name, walk.name) :
				number.type == SX_STATE_LONG &&
					(size_t)number.integer == walk.index - 1) {
			*value = walk.value;
			return true;
		}
	}
	return false;
}

static struct sx_state from_scratch(struct xml_run *run)
{
	sx_xml_need(run, run->scratch.failed ? NULL : run);
	return sx_history_string(run->history, sx_span_of(sx_buf_string(&run->scratch)));
}

static struct sx_state read_member(struct xml_run *run, const struct xml_value *v)
{
	struct sx_value value = sx_field_value(run->event, v->field);

	for (const char *at = v->member; at;) {
		size_t size = strcspn(at, ".");

		if (!descend(&value, (struct sx_span){ (const uint8_t *)at, size }))
			return SX_NULL_STATE;
		at = at[size] ? at + size + 1 : NULL;
	}
	if (value.type->kind == SX_INT &&
	    (!value.type->meaning || (v->forced && v->forced != SX_STATE_STRING)))
		return sx_state_long(value.integer);
	if (value.type->kind == SX_FLOAT)
		return sx_state_double(value.real);
	if (value.type->kind == SX_STRING)
		return sx_xml_borrow(value.bytes);
	sx_display_value(&run->scratch, run->event, &value);
	return from_scratch(run);
}

static struct sx_state read_thread(struct xml_run *run, const struct xml_value *v)
{
	const struct xml_thread_news *news = &run->plans[run->event->cls->index].news;
	struct xml_thread thread = sx_xml_thread_of(&run->threads, news, run->event);
	int32_t number = v->op == XML_OP_TID ? thread.tid : thread.pid;

	if (v->op == XML_OP_COMM) {
		struct sx_span name =
			news->is_switch ? (struct sx_span){} : sx_event_thread_name(run->event);

		return name.data ? sx_xml_borrow(name) : thread.name;
	}
	if (v->op == XML_OP_PRIORITY)
		return thread.has_priority ?
			       (struct sx_state){ v->type, .integer = thread.priority } :
			       SX_NULL_STATE;
	return number >= 0 ? (struct sx_state){ v->type, .integer = number } : SX_NULL_STATE;
}

struct sx_state sx_xml_read_field(struct xml_run *run, const struct xml_value *v)
{
	struct sx_state value;

	run->scratch.size = 0;
	if (v->op == XML_OP_LABEL) {
		sx_display_field(&run->scratch, run->event, v->field);
		value = from_scratch(run);
	} else {
		value = v->op == XML_OP_FIELD ? read_member(run, v) : read_thread(run, v);
	}
	sight(v->sighting, value);
	return value;
}
