/* TSDL's blocks: trace, env, clock, stream and event. */
#include "read/ctf/tsdl.h"

#include <inttypes.h>
#include <stdio.h>

#define FIELD(type, member) offsetof(struct type, member)

const struct tsdl_choice sx_tsdl_booleans[] = { { " true 1 ", true }, { " false 0 ", false }, {} };
const struct tsdl_choice sx_tsdl_orders[] = {
	{ " native ", CTF_TRACE_ORDER }, { " le ", CTF_LITTLE }, { " be network ", CTF_BIG }, {}
};

static struct sx_error *choose(struct tsdl *p, const struct tsdl_choice *choices,
			       const struct tsdl_value *value, int *out)
{
	char word[32];

	if (value->text)
		snprintf(word, sizeof(word), " %s ", value->text);
	else
		snprintf(word, sizeof(word), " %" PRId64 " ", (int64_t)value->number);
	for (; choices->words; choices++) {
		if (strcasestr(choices->words, word)) {
			*out = choices->value;
			return NULL;
		}
	}
	return sx_ctf_invalid(p->meta, value->where, "'%s' cannot be%.*s", value->name,
			      (int)strlen(word) - 1, word);
}

static struct sx_error *store(struct tsdl *p, const struct tsdl_attribute *attribute,
			      const struct tsdl_value *value, void *place)
{
	static const char *const wanted[] = { "a number from 0 up", "a number",
					      "a name or a string", "a type, after ':='",
					      "a word, not a type" };
	bool is_number = value->kind == TOKEN_NUMBER;

	if (attribute->form == TSDL_CHOICE && !value->type)
		return choose(p, attribute->choices, value, place);
	if (attribute->form == TSDL_TYPE && value->type)
		*(struct ctf_type **)place = value->type;
	else if (attribute->form == TSDL_NAME && value->text)
		*(const char **)place = value->text;
	else if (is_number && (attribute->form == TSDL_SIGNED ||
			       (attribute->form == TSDL_UNSIGNED && !value->is_negative)))
		*(uint64_t *)place = value->number;
	else
		return sx_ctf_invalid(p->meta, value->where, "'%s' must be %s", value->name,
				      wanted[attribute->form]);
	return NULL;
}

static struct sx_error *read_assignment(struct tsdl *p, struct tsdl_value *value)
{
	SX_TRY(sx_tsdl_dotted(p, &value->name));
	value->where = p->token.where;
	if (sx_tsdl_accept(p, TOKEN_IS_TYPE))
		SX_TRY(sx_tsdl_type(p, &value->type));
	else
		SX_TRY(sx_tsdl_expect(p, '=') ?: sx_tsdl_value(p, value));
	return sx_tsdl_expect(p, ';');
}

struct sx_error *sx_tsdl_block(struct tsdl *p, const struct tsdl_attribute *attributes,
			       void *target, uint32_t *given)
{
	size_t outer;

	*given = 0;
	SX_TRY(sx_tsdl_enter(p, &outer));
	while (!sx_tsdl_accept(p, '}')) {
		struct tsdl_value value = {};
		size_t i = 0;

		if (sx_tsdl_at_declaration(p)) {
			SX_TRY(sx_tsdl_declaration(p, false));
			continue;
		}
		SX_TRY(read_assignment(p, &value));
		if (!attributes && !value.type)
			SX_NEED(sx_vec_push(
				&p->meta->environment,
				(struct sx_setting){ value.name, value.text, value.number }));
		while (attributes && attributes[i].name && strcmp(attributes[i].name, value.name))
			i++;
		/* Unknown attributes are for other readers. */
		if (!attributes || !attributes[i].name)
			continue;
		if (*given >> i & 1)
			return sx_ctf_invalid(p->meta, value.where, "'%s' is set twice",
					      value.name);
		*given |= 1U << i;
		SX_TRY(store(p, &attributes[i], &value, (char *)target + attributes[i].offset));
	}
	sx_tsdl_leave(p, outer);
	return NULL;
}

static bool parse_uuid(const char *text, uint8_t *out)
{
	if (strlen(text) != 36 || strspn(text, "0123456789abcdefABCDEF-") != 36)
		return false;
	for (size_t i = 0; i < CTF_UUID_BYTES; i++, text += 2) {
		if ((i == 4 || i == 6 || i == 8 || i == 10) && *text++ != '-')
			return false;
		if (text[0] == '-' || text[1] == '-')
			return false;
		out[i] = strtoul((char[]){ text[0], text[1], 0 }, NULL, 16);
	}
	return true;
}

struct trace_block {
	uint64_t major, minor;
	const char *uuid;
	int order;
	struct ctf_type *packet_header;
};

static struct sx_error *read_trace(struct tsdl *p, size_t where)
{
	static const struct tsdl_attribute attributes[] = {
		{ "major", TSDL_UNSIGNED, FIELD(trace_block, major) },
		{ "minor", TSDL_UNSIGNED, FIELD(trace_block, minor) },
		{ "uuid", TSDL_NAME, FIELD(trace_block, uuid) },
		{ "byte_order", TSDL_CHOICE, FIELD(trace_block, order), sx_tsdl_orders },
		{ "packet.header", TSDL_TYPE, FIELD(trace_block, packet_header) },
		{},
	};
	struct ctf_metadata *meta = p->meta;
	struct trace_block trace = { 1, 8 };
	uint32_t given;

	if (meta->order)
		return sx_ctf_invalid(meta, where, "there is a second trace block");
	SX_TRY(sx_tsdl_block(p, attributes, &trace, &given));
	if (!trace.order)
		return sx_ctf_invalid(meta, where, "the trace needs a byte_order of le or be");
	if (trace.uuid && !parse_uuid(trace.uuid, meta->uuid))
		return sx_ctf_invalid(meta, where, "the trace's uuid '%.40s' is not a UUID",
				      trace.uuid);
	if (trace.major != 1 || trace.minor != 8)
		meta->damage = SX_NEED(sx_arena_printf(&meta->arena,
						       "the metadata claims CTF %" PRIu64
						       ".%" PRIu64 ", and is read as 1.8",
						       trace.major, trace.minor));
	meta->has_uuid = trace.uuid;
	meta->order = trace.order;
	meta->packet_header = trace.packet_header;
	return NULL;
}

struct clock_block {
	struct ctf_clock clock;
	int is_absolute;
};

static struct sx_error *read_clock(struct tsdl *p, size_t where)
{
	static const struct tsdl_attribute attributes[] = {
		{ "name", TSDL_NAME, FIELD(clock_block, clock.name) },
		{ "uuid", TSDL_NAME, FIELD(clock_block, clock.uuid) },
		{ "freq", TSDL_UNSIGNED, FIELD(clock_block, clock.frequency) },
		{ "offset_s", TSDL_SIGNED, FIELD(clock_block, clock.offset_seconds) },
		{ "offset", TSDL_SIGNED, FIELD(clock_block, clock.offset_cycles) },
		{ "absolute", TSDL_CHOICE, FIELD(clock_block, is_absolute), sx_tsdl_booleans },
		{},
	};
	struct clock_block block = { .clock.frequency = 1000000000 };
	struct ctf_clock *clock = &block.clock;
	uint32_t given;

	SX_TRY(sx_tsdl_block(p, attributes, &block, &given));
	if (!clock->name || !clock->frequency)
		return sx_ctf_invalid(p->meta, where, "a clock needs a name, and a freq above 0");
	clock->id = clock->name;
	/* An offset counts from the Unix epoch, and LTTng does not add "absolute". */
	clock->is_wall = block.is_absolute || clock->offset_seconds || clock->offset_cycles;
	SX_NEED(sx_vec_push(&p->meta->clocks, *clock));
	return NULL;
}

static struct sx_error *read_stream(struct tsdl *p, size_t where)
{
	static const struct tsdl_attribute attributes[] = {
		{ "id", TSDL_UNSIGNED, FIELD(ctf_stream_class, id) },
		{ "packet.context", TSDL_TYPE, FIELD(ctf_stream_class, packet_context) },
		{ "event.header", TSDL_TYPE, FIELD(ctf_stream_class, event_header) },
		{ "event.context", TSDL_TYPE, FIELD(ctf_stream_class, common_context) },
		{},
	};
	struct ctf_stream_class stream = { .where = where };
	uint32_t given;

	SX_TRY(sx_tsdl_block(p, attributes, &stream, &given));
	SX_NEED(sx_vec_push(&p->meta->streams, stream));
	return NULL;
}

struct event_block {
	struct ctf_event_class event;
	int64_t loglevel;
};

static struct sx_error *read_event(struct tsdl *p, size_t where)
{
	enum { GAVE_STREAM = 1 << 0, GAVE_LOGLEVEL = 1 << 1 };
	static const struct tsdl_attribute attributes[] = {
		{ "stream_id", TSDL_UNSIGNED, FIELD(event_block, event.stream_id) },
		{ "loglevel", TSDL_SIGNED, FIELD(event_block, loglevel) },
		{ "name", TSDL_NAME, FIELD(event_block, event.name) },
		{ "id", TSDL_UNSIGNED, FIELD(event_block, event.id) },
		{ "fields", TSDL_TYPE, FIELD(event_block, event.payload) },
		{ "context", TSDL_TYPE, FIELD(event_block, event.context) },
		{ "model.emf.uri", TSDL_NAME, FIELD(event_block, event.emf_uri) },
		{},
	};
	struct event_block block = { .event.where = where };
	uint32_t given;

	SX_TRY(sx_tsdl_block(p, attributes, &block, &given));
	block.event.has_stream_id = given & GAVE_STREAM;
	block.event.has_loglevel = given & GAVE_LOGLEVEL;
	block.event.loglevel = block.loglevel;
	SX_NEED(sx_vec_push(&p->meta->events, block.event));
	return NULL;
}

static struct sx_error *read_environment(struct tsdl *p, size_t where)
{
	return sx_tsdl_block(p, NULL, NULL, &(uint32_t){ 0 });
}

static struct sx_error *skip_block(struct tsdl *p, size_t where)
{
	return sx_tsdl_block(p, &(struct tsdl_attribute){}, NULL, &(uint32_t){ 0 });
}

static struct sx_error *read_statement(struct tsdl *p)
{
	static struct sx_error *(*const blocks[TSDL_KEYWORD_COUNT])(struct tsdl *, size_t) = {
		[TSDL_TRACE] = read_trace, [TSDL_ENV] = read_environment,
		[TSDL_CLOCK] = read_clock, [TSDL_STREAM] = read_stream,
		[TSDL_EVENT] = read_event, [TSDL_CALLSITE] = skip_block,
	};
	struct tsdl_token first = p->token;

	if (first.kind != TOKEN_WORD || first.id >= TSDL_KEYWORD_COUNT || !blocks[first.id])
		return sx_tsdl_declaration(p, false);
	sx_tsdl_next(p);
	return blocks[first.id](p, first.where) ?: sx_tsdl_expect(p, ';');
}

struct sx_error *sx_ctf_parse_tsdl(struct ctf_metadata *meta, size_t from)
{
	SX_AUTO(sx_tsdl_fini) struct tsdl p;

	SX_TRY(sx_tsdl_init(&p, meta, from));
	while (p.token.kind != TOKEN_END) {
		size_t where = p.token.where, events = meta->events.count;
		SX_AUTO(sx_error_freep) struct sx_error *error = read_statement(&p);

		/* A tracer appends events as it goes, so a crash can cut the last one. */
		if (error && events && p.at >= meta->text.size && p.token.kind != ';')
			return sx_ctf_note_cut(meta, where);
		if (error)
			return SX_MOVE(error);
	}
	if (!meta->order)
		return sx_ctf_invalid(meta, meta->text.size, "the file ends without a trace block");
	return NULL;
}
