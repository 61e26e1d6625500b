/* CTF 2's fragments. */
#include "read/ctf/ctf2.h"

#include "model/loglevel.h"

#include <stdarg.h>
#include <stdio.h>

#define RECORD_SEPARATOR '\x1e'

void sx_ctf_json_fail(struct ctf_json *p, const char *format, ...)
{
	char cause[256];
	va_list args;

	if (p->error)
		return;
	va_start(args, format);
	vsnprintf(cause, sizeof(cause), format, args);
	va_end(args);
	p->error = sx_ctf_invalid(p->meta, p->where, "%s", cause);
}

json_object *sx_ctf_json_get(struct ctf_json *p, json_object *object, const char *key,
			     json_type type, enum ctf_need need)
{
	json_object *value = json_object_object_get(object, key);

	if (!value && need == CTF_REQUIRED)
		sx_ctf_json_fail(p, "the property \"%s\" is missing", key);
	if (value && !json_object_is_type(value, type))
		sx_ctf_json_fail(p, "the property \"%s\" must be a JSON %s", key,
				 json_type_to_name(type));
	return p->error ? NULL : value;
}

static const char *intern(struct ctf_json *p, const char *text)
{
	return sx_ctf_json_need(p, sx_ctf_intern(p->meta, sx_span_of(text)));
}

const char *sx_ctf_json_text(struct ctf_json *p, json_object *object, const char *key,
			     enum ctf_need need)
{
	json_object *value = sx_ctf_json_get(p, object, key, json_type_string, need);

	return value ? intern(p, json_object_get_string(value)) : NULL;
}

int64_t sx_ctf_json_integer(json_object *number)
{
	int64_t value = json_object_get_int64(number);

	return value == INT64_MAX ? (int64_t)json_object_get_uint64(number) : value;
}

uint64_t sx_ctf_json_unsigned(struct ctf_json *p, json_object *object, const char *key,
			      enum ctf_need need, uint64_t fallback)
{
	json_object *value = sx_ctf_json_get(p, object, key, json_type_int, need);

	if (value && json_object_get_int64(value) < 0)
		sx_ctf_json_fail(p, "the property \"%s\" cannot be negative", key);
	return value && !p->error ? json_object_get_uint64(value) : fallback;
}

size_t sx_ctf_json_word(struct ctf_json *p, json_object *value, const char *what,
			const char *const *words, size_t count)
{
	const char *word = json_object_get_string(value) ?: "null";

	for (size_t i = 0; i < count; i++)
		if (words[i] && !strcmp(words[i], word))
			return i;
	sx_ctf_json_fail(p, "\"%.60s\" is not a known %s", word, what);
	return 0;
}

static void read_preamble(struct ctf_json *p, json_object *fragment)
{
	json_object *uuid = sx_ctf_json_get(p, fragment, "uuid", json_type_array, CTF_IF_PRESENT);
	json_object *extensions =
		sx_ctf_json_get(p, fragment, "extensions", json_type_object, CTF_IF_PRESENT);

	if (sx_ctf_json_unsigned(p, fragment, "version", CTF_REQUIRED, 2) != 2)
		sx_ctf_json_fail(p, "the version must be 2");
	/* An extension may change how streams are laid out, so the specification says to stop. */
	if (extensions && json_object_object_length(extensions))
		sx_ctf_json_fail(
			p, "the trace needs the extension \"%s\", which is not supported",
			(const char *)lh_entry_k(json_object_get_object(extensions)->head));
	if (uuid && sx_ctf_json_count(uuid) != CTF_UUID_BYTES)
		sx_ctf_json_fail(p, "a UUID must have %d bytes", CTF_UUID_BYTES);
	for (size_t i = 0; uuid && !p->error && i < CTF_UUID_BYTES; i++)
		p->meta->uuid[i] = json_object_get_int(json_object_array_get_idx(uuid, i));
	p->meta->has_uuid = uuid;
	p->has_preamble = true;
}

static void read_alias(struct ctf_json *p, json_object *fragment)
{
	const char *name = sx_ctf_json_text(p, fragment, "name", CTF_REQUIRED);
	struct ctf_type *type = sx_ctf_json_type(p, fragment, "field-class", CTF_REQUIRED);
	uint64_t *known = sx_ctf_json_need(p, sx_map_insert(&p->aliases, (uintptr_t)name));

	if (p->error)
		return;
	if (*known)
		sx_ctf_json_fail(p, "the alias \"%s\" is declared twice", name);
	*known = (uintptr_t)type;
}

static void read_trace(struct ctf_json *p, json_object *fragment)
{
	json_object *environment =
		sx_ctf_json_get(p, fragment, "environment", json_type_object, CTF_IF_PRESENT);

	if (p->has_trace)
		sx_ctf_json_fail(p, "there is a second trace class");
	p->has_trace = true;
	p->meta->packet_header =
		sx_ctf_json_type(p, fragment, "packet-header-field-class", CTF_IF_PRESENT);
	if (!environment)
		return;
	json_object_object_foreach(environment, name, value)
	{
		struct sx_setting *setting = sx_ctf_json_need(p, sx_vec_add(&p->meta->environment));

		if (!setting)
			return;
		setting->name = intern(p, name);
		if (json_object_is_type(value, json_type_int))
			setting->number = sx_ctf_json_integer(value);
		else
			setting->text = sx_ctf_json_text(p, environment, name, CTF_REQUIRED);
	}
}

static void read_clock(struct ctf_json *p, json_object *fragment)
{
	json_object *offset = sx_ctf_json_get(p, fragment, "offset-from-origin", json_type_object,
					      CTF_IF_PRESENT);
	const char *origin = json_object_get_string(json_object_object_get(fragment, "origin"));
	struct ctf_clock clock = {
		.id = sx_ctf_json_text(p, fragment, "id", CTF_REQUIRED),
		.name = sx_ctf_json_text(p, fragment, "name", CTF_IF_PRESENT),
		.uuid = sx_ctf_json_text(p, fragment, "uid", CTF_IF_PRESENT),
		.frequency = sx_ctf_json_unsigned(p, fragment, "frequency", CTF_REQUIRED, 1),
		.offset_seconds = json_object_get_int64(
			sx_ctf_json_get(p, offset, "seconds", json_type_int, CTF_IF_PRESENT)),
		.offset_cycles = sx_ctf_json_unsigned(p, offset, "cycles", CTF_IF_PRESENT, 0),
		.is_wall = origin && !strcmp(origin, "unix-epoch"),
	};

	clock.name = clock.name ?: clock.id;
	if (!clock.frequency)
		sx_ctf_json_fail(p, "a clock's frequency cannot be 0");
	if (!sx_vec_push(&p->meta->clocks, clock))
		sx_ctf_json_need(p, NULL);
}

static void read_stream(struct ctf_json *p, json_object *fragment)
{
	struct ctf_stream_class stream = {
		sx_ctf_json_unsigned(p, fragment, "id", CTF_IF_PRESENT, 0),
		sx_ctf_json_type(p, fragment, "packet-context-field-class", CTF_IF_PRESENT),
		sx_ctf_json_type(p, fragment, "event-record-header-field-class", CTF_IF_PRESENT),
		sx_ctf_json_type(p, fragment, "event-record-common-context-field-class",
				 CTF_IF_PRESENT),
		sx_ctf_json_text(p, fragment, "default-clock-class-id", CTF_IF_PRESENT),
		p->where,
	};

	if (!sx_vec_push(&p->meta->streams, stream))
		sx_ctf_json_need(p, NULL);
}

/* CTF 2 has no log levels or model links of its own; LTTng and babeltrace2 use attributes. */
static void read_attributes(struct ctf_json *p, json_object *attributes,
			    struct ctf_event_class *event)
{
	json_object *level = json_object_object_get(attributes, "log-level");
	json_object *uri = json_object_object_get(attributes, "emf-uri");

	for (int i = 0; level && sx_loglevel_name(i); i++) {
		if (!strcmp(sx_loglevel_name(i), json_object_get_string(level))) {
			event->has_loglevel = true;
			event->loglevel = i;
		}
	}
	if (uri)
		event->emf_uri = intern(p, json_object_get_string(uri));
}

static void read_event(struct ctf_json *p, json_object *fragment)
{
	json_object *attributes = json_object_object_get(fragment, "attributes");
	struct ctf_event_class event = {
		.name = sx_ctf_json_text(p, fragment, "name", CTF_IF_PRESENT),
		.id = sx_ctf_json_unsigned(p, fragment, "id", CTF_IF_PRESENT, 0),
		.stream_id = sx_ctf_json_unsigned(p, fragment, "data-stream-class-id",
						  CTF_IF_PRESENT, 0),
		.has_stream_id = true,
		.context = sx_ctf_json_type(p, fragment, "specific-context-field-class",
					    CTF_IF_PRESENT),
		.payload = sx_ctf_json_type(p, fragment, "payload-field-class", CTF_IF_PRESENT),
		.where = p->where,
	};

	read_attributes(p, json_object_object_get(attributes, "lttng.org,2009"), &event);
	read_attributes(p, json_object_object_get(attributes, "babeltrace.org,2020"), &event);
	if (!sx_vec_push(&p->meta->events, event))
		sx_ctf_json_need(p, NULL);
}

static void read_fragment(struct ctf_json *p, json_object *fragment)
{
	static const char *const kinds[] = { "preamble",	  "field-class-alias",
					     "trace-class",	  "clock-class",
					     "data-stream-class", "event-record-class" };
	static void (*const readers[])(struct ctf_json *,
				       json_object *) = { read_preamble, read_alias,  read_trace,
							  read_clock,	 read_stream, read_event };
	size_t kind = sx_ctf_json_word(
		p, sx_ctf_json_get(p, fragment, "type", json_type_string, CTF_REQUIRED),
		"type of fragment", kinds, SX_COUNT(kinds));

	if (p->has_preamble == (readers[kind] == read_preamble))
		sx_ctf_json_fail(p, "the first fragment, and no other, must be a preamble");
	if (!p->error)
		readers[kind](p, fragment);
}

static json_object *parse(json_tokener *tokener, const void *text, size_t size)
{
	json_tokener_reset(tokener);
	return json_tokener_parse_ex(tokener, text, size);
}

/* The fragment is the text from @p->where up to @end. */
static void parse_fragment(struct ctf_json *p, json_tokener *tokener, size_t end)
{
	struct ctf_metadata *meta = p->meta;
	struct sx_span text = { (const uint8_t *)meta->text.data + p->where, end - p->where };

	sx_ctf_json_shorten(meta, text, &p->shortened);
	if (p->shortened.failed) {
		p->error = sx_error_nomem();
		return;
	}

	/* Only the text as it stands can tell the line of a mistake. */
	json_object *fragment = parse(tokener, p->shortened.data, p->shortened.size) ?:
					parse(tokener, text.data, text.size);
	enum json_tokener_error status = json_tokener_get_error(tokener);

	if (status == json_tokener_success)
		read_fragment(p, fragment);
	else if (status == json_tokener_continue && end == meta->text.size && meta->events.count)
		p->error = sx_ctf_note_cut(meta, p->where);
	else
		p->error = sx_ctf_invalid(
			meta, p->where + json_tokener_get_parse_end(tokener), "invalid JSON: %s",
			status == json_tokener_continue ? "the fragment ends too early" :
							  json_tokener_error_desc(status));
	json_object_put(fragment);
}

struct sx_error *sx_ctf_parse_json(struct ctf_metadata *meta)
{
	/* A structure's members are three levels of JSON below it. */
	json_tokener *tokener = SX_NEED(json_tokener_new_ex(3 * CTF_MAX_DEPTH + 16));
	const char *text = meta->text.data, *end = text + meta->text.size;
	struct ctf_json p = { meta };

	meta->order = CTF_LITTLE;
	json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);
	for (const char *at = memchr(text, RECORD_SEPARATOR, end - text); at < end && !p.error;) {
		const char *start = at + 1 + strspn(at + 1, " \t\r\n");

		at = memchr(start, RECORD_SEPARATOR, end - start) ?: end;
		p.where = start - text;
		if (at > start)
			parse_fragment(&p, tokener, at - text);
	}
	if (!meta->streams.count)
		sx_ctf_json_fail(&p, "the file ends without a data stream class");
	json_tokener_free(tokener);
	sx_map_fini(&p.aliases);
	sx_buf_fini(&p.shortened);
	if (p.error &&
	    (strstr(text, "\"default-clock-class-name\"") || strstr(text, "signed-enumeration\"")))
		return sx_error_advise(p.error,
				       "this metadata follows a draft of CTF 2, not its release");
	return p.error;
}
