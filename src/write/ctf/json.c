/* The metadata of CTF 2. */
#include <inttypes.h>

#include "base/escape.h"
#include "model/loglevel.h"
#include "write/ctf/output.h"

#define FRAGMENT "\x1e{\"type\":"
#define MEMBERS "{\"type\":\"structure\",\"member-classes\":["
#define ORDER (SX_HOST_BIG_ENDIAN ? "big-endian" : "little-endian")

static void put_text(struct sx_buf *out, const char *before, const char *text)
{
	sx_buf_text(out, before);
	sx_escape_json(out, sx_span_of(text));
}

/* Leaves the object open. */
static void open_number(struct sx_buf *out, const char *kind, unsigned bytes)
{
	sx_buf_printf(
		out,
		"{\"type\":\"fixed-length-%s\",\"length\":%u,\"byte-order\":\"%s\",\"alignment\":8",
		kind, 8 * bytes, ORDER);
}

/* The ranges of all labels that are named @name. */
static void put_ranges(struct sx_buf *out, const struct ctf_shape *shape, const char *name)
{
	const struct sx_label *label;
	char separator = '[';

	for (size_t i = 0; (label = sx_ctf_next_label(shape, &i));) {
		if (strcmp(label->name, name) != 0)
			continue;
		sx_buf_printf(out,
			      shape->type->is_signed ? "%c[%" PRId64 ",%" PRId64 "]" :
						       "%c[%" PRIu64 ",%" PRIu64 "]",
			      separator, label->low, label->high);
		separator = ',';
	}
	sx_buf_char(out, ']');
}

static void put_bit_map(struct sx_buf *out, const struct ctf_shape *shape)
{
	const struct sx_label *label;
	const char *before = ",\"flags\":{";

	open_number(out, "bit-map", sx_type_bytes(shape->type));
	for (size_t i = 0; (label = sx_ctf_next_label(shape, &i)); before = ",") {
		const char *separator = ":[";

		put_text(out, before, label->name);
		for (uint64_t bits = label->low; bits; bits &= bits - 1, separator = ",")
			sx_buf_printf(out, "%s[%d,%d]", separator, __builtin_ctzll(bits),
				      __builtin_ctzll(bits));
		sx_buf_char(out, ']');
	}
	sx_buf_char(out, '}');
}

static void put_integer(struct sx_buf *out, const struct ctf_shape *shape)
{
	const struct sx_type *type = shape->type;
	SX_AUTO(sx_pool_fini) struct sx_pool names = {};
	const struct sx_label *label;

	if (type->show == SX_SHOW_BOOL && !shape->meaning) {
		open_number(out, "boolean", sx_type_bytes(type));
		return;
	}
	open_number(out, type->is_signed ? "signed-integer" : "unsigned-integer",
		    sx_type_bytes(type));
	sx_buf_printf(out, ",\"preferred-display-base\":%u", ctf_base_of(type));
	for (size_t i = 0; (label = sx_ctf_next_label(shape, &i));)
		out->failed |= sx_pool_add(&names, sx_span_of(label->name)) < 0;
	for (size_t i = 0; i < names.strings.count; i++) {
		put_text(out, i ? "," : ",\"mappings\":{", sx_pool_text(&names, i));
		sx_buf_char(out, ':');
		put_ranges(out, shape, sx_pool_text(&names, i));
	}
	sx_buf_text(out, names.strings.count ? "}" : "");
}

static void put_class(struct sx_buf *out, const struct ctf_shape *shape, bool wraps);

static void put_member(struct sx_buf *out, const struct ctf_shape *shape, const char *name)
{
	if (shape->own_leader) {
		put_text(out, "{\"name\":", shape->own_leader);
		sx_buf_text(out, ",\"field-class\":");
		open_number(out, "unsigned-integer", ctf_own_leader_bytes(shape));
		sx_buf_text(out, "}},");
	}
	put_text(out, "{\"name\":", name);
	sx_buf_text(out, ",\"field-class\":");
	put_class(out, shape, false);
	sx_buf_char(out, '}');
}

static void put_location(struct sx_buf *out, const char *of, const struct ctf_shape *shape)
{
	sx_buf_printf(out, ",\"%s-field-location\":", of);
	put_text(out, "{\"path\":[", shape->leader ? shape->leader->name : shape->own_leader);
	sx_buf_text(out, "]}");
}

static void put_variant(struct sx_buf *out, const struct ctf_shape *shape)
{
	sx_buf_text(out, "{\"type\":\"variant\"");
	put_location(out, "selector", shape);
	for (size_t i = 0; i < shape->count; i++) {
		const struct ctf_shape *option = &shape->children[i];

		put_text(out, i ? ",{\"name\":" : ",\"options\":[{\"name\":", option->name);
		sx_buf_text(out, ",\"selector-field-ranges\":");
		if (shape->leader)
			put_ranges(out, shape->leader, option->label);
		else
			sx_buf_printf(out, "[[%zu,%zu]]", i, i);
		sx_buf_text(out, ",\"field-class\":");
		put_class(out, option, option->is_wrapped);
		sx_buf_char(out, '}');
	}
	sx_buf_char(out, ']');
}

static void put_sized(struct sx_buf *out, const struct ctf_shape *shape)
{
	const struct sx_type *type = shape->type;
	const char *kind =
		type->kind == SX_ARRAY ? "array" : (type->kind == SX_BLOB ? "blob" : "string");

	sx_buf_printf(out, "{\"type\":\"%s-length-%s\"", type->is_dynamic ? "dynamic" : "static",
		      kind);
	if (type->is_dynamic)
		put_location(out, "length", shape);
	else
		sx_buf_printf(out, ",\"length\":%u", type->length);
	if (type->kind == SX_ARRAY) {
		sx_buf_text(out, ",\"element-field-class\":");
		put_class(out, shape->children, shape->children->is_wrapped);
	}
}

static void put_class(struct sx_buf *out, const struct ctf_shape *shape, bool wraps)
{
	const struct sx_type *type = shape->type;

	if (wraps || type->kind == SX_STRUCT) {
		sx_buf_text(out, MEMBERS);
		if (wraps)
			put_member(out, shape, CTF_WRAPPED_NAME);
		for (size_t i = 0; !wraps && i < shape->count; i++) {
			sx_buf_text(out, i ? "," : "");
			put_member(out, &shape->children[i], shape->children[i].name);
		}
		sx_buf_char(out, ']');
	} else if (shape->meaning && shape->meaning->is_bit_map) {
		put_bit_map(out, shape);
	} else if (type->kind == SX_INT) {
		put_integer(out, shape);
	} else if (type->kind == SX_FLOAT) {
		open_number(out, "floating-point-number", sx_type_bytes(type));
	} else if (type->kind == SX_STRING && type->is_dynamic) {
		sx_buf_text(out, "{\"type\":\"null-terminated-string\"");
	} else if (type->kind == SX_VARIANT) {
		put_variant(out, shape);
	} else if (type->kind == SX_OPTIONAL) {
		sx_buf_text(out, "{\"type\":\"optional\",\"selector-field-ranges\":[[1,1]]");
		put_location(out, "selector", shape);
		sx_buf_text(out, ",\"field-class\":");
		put_class(out, shape->children, shape->children->is_wrapped);
	} else {
		put_sized(out, shape);
	}
	sx_buf_char(out, '}');
}

/* A member of a header. @role may be NULL. */
static void put_word(struct sx_buf *out, const char *before, const char *name, unsigned bytes,
		     const char *role)
{
	sx_buf_printf(out, "%s{\"name\":\"%s\",\"field-class\":", before, name);
	open_number(out, "unsigned-integer", bytes);
	if (role)
		sx_buf_printf(out, ",\"roles\":[\"%s\"]", role);
	sx_buf_text(out, "}}");
}

static void put_trace(struct sx_buf *out, const struct ctf_output *output)
{
	char uuid[CTF_UUID_TEXT];

	sx_buf_text(out, FRAGMENT "\"preamble\",\"version\":2,\"uuid\":");
	for (size_t i = 0; i < CTF_UUID_SIZE; i++)
		sx_buf_printf(out, "%c%u", i ? ',' : '[', output->uuid[i]);
	sx_ctf_uuid_text(output->uuid, uuid);
	sx_buf_printf(out, "]}\n" FRAGMENT "\"trace-class\",\"uid\":\"%s\",\"environment\":{",
		      uuid);
	sx_vec_each(setting, &output->environment) {
		put_text(out, setting == output->environment.items ? "" : ",", setting->name);
		if (setting->text)
			put_text(out, ":", setting->text);
		else
			sx_buf_printf(out, ":%" PRId64, setting->number);
	}
	put_word(out, "},\"packet-header-field-class\":" MEMBERS, "magic", 4,
		 "packet-magic-number");
	sx_buf_text(out, ",{\"name\":\"uuid\",\"field-class\":{\"type\":\"static-length-blob\","
			 "\"length\":16,\"roles\":[\"metadata-stream-uuid\"]}}");
	put_word(out, ",", "stream_id", 4, "data-stream-class-id");
	put_word(out, ",", "stream_instance_id", 8, "data-stream-id");
	sx_buf_text(out, "]}}\n");
}

static void put_start(struct sx_buf *out, const struct ctf_output *output)
{
	const struct ctf_output_clock *clock = output->clock;

	put_trace(out, output);
	sx_buf_printf(
		out,
		FRAGMENT
		"\"clock-class\",\"id\":\"clock\",\"name\":\"%s\",\"uid\":\"%s\",\"frequency\":1000000000,"
		"%s\"offset-from-origin\":{\"seconds\":%" PRId64 ",\"cycles\":%" PRId64 "}}\n",
		clock->name, clock->uuid, clock->is_absolute ? "\"origin\":\"unix-epoch\"," : "",
		clock->offset_seconds, clock->offset_cycles);
}

static void put_scope(struct sx_buf *out, const char *name, const struct ctf_shape *scope)
{
	sx_buf_printf(out, ",\"%s-field-class\":", name);
	put_class(out, scope, false);
}

static void put_stream(struct sx_buf *out, const struct ctf_group *group, size_t id)
{
	sx_buf_printf(out,
		      FRAGMENT
		      "\"data-stream-class\",\"id\":%zu,\"default-clock-class-id\":\"clock\"",
		      id);
	put_word(out, ",\"packet-context-field-class\":" MEMBERS, "timestamp_begin", 8,
		 "default-clock-timestamp");
	put_word(out, ",", "timestamp_end", 8, "packet-end-default-clock-timestamp");
	put_word(out, ",", "content_size", 8, "packet-content-length");
	put_word(out, ",", "packet_size", 8, "packet-total-length");
	put_word(out, ",", "packet_seq_num", 8, "packet-sequence-number");
	put_word(out, ",", "events_discarded", 8, "discarded-event-record-counter-snapshot");
	if (id % 2 == 0)
		put_word(out, ",", "cpu_id", 4, NULL);
	put_word(out, "]},\"event-record-header-field-class\":" MEMBERS, "id", 2,
		 "event-record-class-id");
	put_word(
		out,
		",{\"name\":\"v\",\"field-class\":{\"type\":\"variant\",\"selector-field-location\":{\"path\":[\"id\"]},"
		"\"options\":[{\"name\":\"compact\",\"selector-field-ranges\":[[0,65534]],\"field-class\":" MEMBERS,
		"timestamp", 4, "default-clock-timestamp");
	put_word(
		out,
		"]}},{\"name\":\"extended\",\"selector-field-ranges\":[[65535,65535]],\"field-class\":" MEMBERS,
		"id", 4, "event-record-class-id");
	put_word(out, ",", "timestamp", 8, "default-clock-timestamp");
	sx_buf_text(out, "]}}]}}]}");
	if (group->common.count)
		put_scope(out, "event-record-common-context", &group->common);
	sx_buf_text(out, "}\n");
}

static void put_event(struct sx_buf *out, const struct ctf_event_kind *kind, size_t stream)
{
	const struct sx_class *cls = kind->cls;
	const struct ctf_plan *plan = kind->plan;
	const char *level = cls->has_loglevel ? sx_loglevel_name(cls->loglevel) : NULL;

	sx_buf_printf(out, FRAGMENT "\"event-record-class\",\"id\":%u,\"data-stream-class-id\":%zu",
		      kind->id, stream);
	put_text(out, ",\"name\":", cls->name);
	if (level || cls->emf_uri) {
		sx_buf_text(out, ",\"attributes\":{\"lttng.org,2009\":{");
		if (level)
			put_text(out, "\"log-level\":", level);
		if (cls->emf_uri)
			put_text(out, level ? ",\"emf-uri\":" : "\"emf-uri\":", cls->emf_uri);
		sx_buf_text(out, "}}");
	}
	if (plan->scopes[CTF_CONTEXT].count)
		put_scope(out, "specific-context", &plan->scopes[CTF_CONTEXT]);
	put_scope(out, "payload", &plan->scopes[CTF_PAYLOAD]);
	sx_buf_text(out, "}\n");
}

const struct ctf_dialect sx_ctf_json = { put_start, put_stream, put_event };
