/* Tying parsed metadata together: events to streams, streams to clocks, lengths to their fields. */
#include <inttypes.h>

#include "read/ctf/metadata.h"

/* Names compared in all, so that no metadata can take long. */
enum { MAX_SEARCH = 1 << 28 };

/* A structure that is being linked. Its @member_count covers only the members reached so far. */
struct frame {
	struct ctf_type *type;
	const struct frame *outer;
};

struct linker {
	struct ctf_metadata *meta;
	struct ctf_type *roots[CTF_SCOPE_COUNT];
	enum ctf_scope scope;
	struct ctf_stream_class *stream;
	uint32_t roles; /* met so far */
	bool shares; /* no path is in these scopes or leads into them, so they need no copy */
	size_t fields, search;
};

/* CTF 1.8 knows these fields by their names. */
static const struct {
	enum ctf_scope scope;
	enum ctf_role role;
	const char *name;
} named_roles[] = {
	{ CTF_PACKET_HEADER, CTF_MAGIC, "magic" },
	{ CTF_PACKET_HEADER, CTF_UUID, "uuid" },
	{ CTF_PACKET_HEADER, CTF_STREAM_CLASS, "stream_id" },
	{ CTF_PACKET_HEADER, CTF_STREAM_ID, "stream_instance_id" },
	{ CTF_PACKET_CONTEXT, CTF_PACKET_BITS, "packet_size" },
	{ CTF_PACKET_CONTEXT, CTF_CONTENT_BITS, "content_size" },
	{ CTF_PACKET_CONTEXT, CTF_TIME, "timestamp_begin" },
	{ CTF_PACKET_CONTEXT, CTF_END_TIME, "timestamp_end" },
	{ CTF_PACKET_CONTEXT, CTF_DISCARDED, "events_discarded" },
	{ CTF_PACKET_CONTEXT, CTF_SEQUENCE, "packet_seq_num" },
	{ CTF_EVENT_HEADER, CTF_EVENT_CLASS, "id" },
	{ CTF_EVENT_HEADER, CTF_TIME, "timestamp" },
};

static bool is_integer(const struct ctf_type *type)
{
	return type->kind == CTF_INT || type->kind == CTF_VARINT;
}

/* Replace a shared type with a copy that may be changed. */
static struct sx_error *own(struct linker *l, struct ctf_type **type)
{
	*type = SX_NEED(sx_arena_copy(&l->meta->arena, *type, sizeof(**type)));
	return NULL;
}

static bool suits(const struct ctf_type *type, enum ctf_role role)
{
	if (role != CTF_UUID)
		return is_integer(type);
	return !type->path && type->length == CTF_UUID_BYTES &&
	       (type->kind == CTF_BYTES ||
		(type->element && type->element->kind == CTF_INT && type->element->bits == 8));
}

static struct sx_error *give_role(struct linker *l, struct ctf_member *member, bool is_top)
{
	bool is_header = l->scope == CTF_EVENT_HEADER;
	uint32_t roles = is_header && member->type->clock ? 1 << CTF_TIME : 0;

	for (size_t i = 0; i < SX_COUNT(named_roles) && (is_top || is_header); i++)
		if (named_roles[i].scope == l->scope && suits(member->type, named_roles[i].role) &&
		    !strcmp(named_roles[i].name, member->name))
			roles |= 1 << named_roles[i].role;
	if (!roles)
		return NULL;
	if (roles & (1 << CTF_TIME | 1 << CTF_END_TIME))
		l->stream->clock_id = member->type->clock ?: l->stream->clock_id;
	SX_TRY(own(l, &member->type));
	member->type->roles = roles;
	return NULL;
}

/*
 * Make each integer that @names leads to from *@at a key. Through a variant there can be several,
 * of which only one is in any event, so they share the slot of the first, *@key.
 */
static struct sx_error *mark(struct linker *l, struct ctf_type **at, const char *const *names,
			     size_t count, const struct ctf_type **key)
{
	struct ctf_type *type = *at;

	if (is_integer(type) && !count) {
		if (!type->slot)
			SX_TRY(own(l, at));
		(*at)->slot = *key ? (*key)->slot : (type->slot ?: l->meta->slot_count++);
		*key = *key ?: *at;
		return NULL;
	}
	/* A type with a path but no key yet is the one that asks: its parts are still shared. */
	if (type->path && !type->key)
		return NULL;
	if (type->element)
		return type->kind == CTF_ARRAY && !count ?
			       NULL :
			       mark(l, &type->element, names, count, key);
	for (size_t i = type->member_count; i-- && l->search++ < MAX_SEARCH;) {
		struct ctf_member *member = &type->members[i];
		/* Only TSDL's paths name the options of a variant. */
		bool is_named = count && member->declared == names[0] &&
				(type->kind == CTF_STRUCT || !l->meta->is_json);

		if (is_named)
			return mark(l, &member->type, names + 1, count - 1, key);
		if (type->kind == CTF_VARIANT && l->meta->is_json)
			SX_TRY(mark(l, &member->type, names, count, key));
	}
	return NULL;
}

static struct sx_error *check_search(const struct linker *l, size_t where)
{
	if (l->search < MAX_SEARCH)
		return NULL;
	return sx_ctf_invalid(l->meta, where,
			      "finding lengths, selectors and clocks takes over %d comparisons",
			      MAX_SEARCH);
}

static struct sx_error *find_key(struct linker *l, const struct frame *frame, struct ctf_type *type)
{
	const struct ctf_path *path = type->path;
	const struct ctf_type *key = NULL;

	for (size_t i = 0; i < path->up && frame; i++)
		frame = frame->outer;
	for (; frame && !key && path->from != CTF_FROM_SCOPE; frame = frame->outer) {
		SX_TRY(mark(l, &(struct ctf_type *){ frame->type }, path->names, path->count,
			    &key));
		if (path->from == CTF_FROM_PARENT)
			break;
	}
	for (int scope = l->scope; scope >= 0 && !key; scope--) {
		if (l->roots[scope] &&
		    (path->from == CTF_FROM_NEAREST ||
		     (path->from == CTF_FROM_SCOPE && (int)path->scope == scope)))
			SX_TRY(mark(l, &l->roots[scope], path->names, path->count, &key));
		if (key && scope == CTF_EVENT_HEADER && l->scope > CTF_EVENT_HEADER)
			l->stream->has_header_keys = true;
	}
	SX_TRY(check_search(l, path->where));
	if (!key)
		return sx_ctf_invalid(l->meta, path->where,
				      "the %s '%s' is not an integer field that comes earlier",
				      type->kind > CTF_ARRAY ? "selector" : "length",
				      path->names[path->count - 1]);
	type->key = key;
	return NULL;
}

/* In TSDL, the label of the tag's value names the option. */
static struct sx_error *choose_by_label(struct linker *l, struct ctf_type *type)
{
	const struct sx_meaning *tag = type->key->model.meaning;

	if (!tag)
		return sx_ctf_invalid(l->meta, type->path->where,
				      "the tag '%s' of a variant is not an enumeration",
				      type->path->names[type->path->count - 1]);
	type->choices = SX_NEED(sx_arena_new(&l->meta->arena, struct ctf_choice, tag->enum_count));
	for (size_t i = 0; i < tag->enum_count && l->search < MAX_SEARCH; i++) {
		const char *label = tag->enums[i].name;
		size_t option = SIZE_MAX;

		for (size_t j = 0; j < type->member_count; j++, l->search++)
			if (type->members[j].declared == label ||
			    (option == SIZE_MAX && !strcmp(type->members[j].name, label)))
				option = j;
		if (option != SIZE_MAX)
			type->choices[type->choice_count++] =
				(struct ctf_choice){ tag->enums[i], option };
	}
	return NULL;
}

static bool is_label_of(const char *label, const char *option)
{
	return !strcmp(label, option) || (*label == '_' && !strcmp(label + 1, option));
}

/* Whether a variant's choices are its selector's labels, each with its option's name. */
static bool labels_pick(struct linker *l, const struct ctf_type *type)
{
	const struct sx_meaning *tag = type->key->model.meaning;
	size_t found = 0;

	for (size_t i = 0; tag && i < type->choice_count && l->search < MAX_SEARCH; i++) {
		const struct ctf_choice *choice = &type->choices[i];

		for (size_t j = 0; j < tag->enum_count; j++, l->search++)
			found +=
				tag->enums[j].low == choice->range.low &&
				tag->enums[j].high == choice->range.high &&
				is_label_of(tag->enums[j].name, type->members[choice->option].name);
	}
	return tag && found == type->choice_count && found == tag->enum_count;
}

/* Tell the model if the last member reached takes its length or its option from a sibling. */
static void link_sibling(struct linker *l, struct ctf_type *parent, bool is_root)
{
	struct ctf_type *type = parent->members[parent->member_count - 1].type;

	if (!type->key || type->key->roles || type->unit > 1 || type->kind == CTF_OPTIONAL ||
	    (type->kind == CTF_VARIANT && !labels_pick(l, type)))
		return;
	for (size_t i = parent->member_count; i-- && !type->model.link; l->search++)
		if (parent->members[i].type == type->key)
			type->model.link = parent->members[i].name;
	/* A scope's own members are fields, whose bytes need not be next to each other. */
	if (!is_root && parent->member_count > 1 &&
	    parent->members[parent->member_count - 2].type == type->key &&
	    !type->key->model.is_signed && type->kind <= CTF_ARRAY && type->model.kind != SX_STRING)
		type->model.counter = &type->key->model;
}

static struct sx_error *link_type(struct linker *l, const struct frame *frame,
				  struct ctf_type **at);

static struct sx_error *link_members(struct linker *l, const struct frame *outer,
				     struct ctf_type *type)
{
	struct frame frame = { type, outer };
	size_t count = type->member_count;

	type->members = SX_NEED(
		sx_arena_copy(&l->meta->arena, type->members, count * sizeof(*type->members)));
	for (size_t i = 0; i < count; i++) {
		type->member_count = i + 1;
		if (l->scope <= CTF_EVENT_HEADER && !l->meta->is_json)
			SX_TRY(give_role(l, &type->members[i], !outer));
		SX_TRY(link_type(l, type->kind == CTF_STRUCT ? &frame : outer,
				 &type->members[i].type));
		if (type->kind == CTF_STRUCT)
			link_sibling(l, type, !outer);
	}
	return NULL;
}

static struct sx_error *link_type(struct linker *l, const struct frame *frame, struct ctf_type **at)
{
	/* An alias may bring its roles to a place where they mean nothing. */
	if ((*at)->roles && l->scope > CTF_EVENT_HEADER) {
		SX_TRY(own(l, at));
		(*at)->roles = 0;
	}
	l->roles |= (*at)->roles;
	if ((*at)->kind < CTF_ARRAY && !(*at)->path)
		return NULL;
	SX_TRY(own(l, at));

	struct ctf_type *type = *at;

	if (type->path)
		SX_TRY(find_key(l, frame, type));
	if (type->kind == CTF_VARIANT && !l->meta->is_json)
		SX_TRY(choose_by_label(l, type));
	return type->element ? link_type(l, frame, &type->element) : link_members(l, frame, type);
}

static struct sx_error *count_fields(struct linker *l, const struct ctf_type *root, size_t where)
{
	l->fields += root ? root->weight : 0;
	if (l->fields > CTF_MAX_FIELDS)
		return sx_ctf_invalid(l->meta, where, "the trace declares more than %d fields",
				      CTF_MAX_FIELDS);
	return NULL;
}

static struct sx_error *link_scope(struct linker *l, enum ctf_scope scope, struct ctf_type **root,
				   size_t where)
{
	l->scope = scope;
	l->roots[scope] = *root;
	if (!*root)
		return NULL;
	if ((*root)->kind != CTF_STRUCT)
		return sx_ctf_invalid(l->meta, where,
				      "a header, context or payload must be a structure");
	SX_TRY(count_fields(l, *root, where));
	if (!l->shares)
		SX_TRY(link_type(l, NULL, &l->roots[scope]));
	*root = l->roots[scope];
	return check_search(l, where);
}

static struct sx_error *find_clock(struct linker *l, struct ctf_stream_class *stream)
{
	static const struct ctf_clock nanoseconds = { .name = "default", .frequency = 1000000000 };
	const struct ctf_metadata *meta = l->meta;

	l->search += meta->clocks.count;
	SX_TRY(check_search(l, stream->where));
	sx_vec_each(clock, &meta->clocks)
		if (clock->id == stream->clock_id)
			stream->clock = clock;
	if (stream->clock_id && !stream->clock)
		return sx_ctf_invalid(meta, stream->where, "no clock is named '%s'",
				      stream->clock_id);
	if (!stream->clock && stream->roles & (1 << CTF_TIME | 1 << CTF_END_TIME))
		stream->clock = meta->clocks.count == 1 ? meta->clocks.items : &nanoseconds;
	return NULL;
}

/* Enter @id in @ids, unless it is taken. */
static struct sx_error *claim(struct linker *l, struct sx_map *ids, uint64_t id, size_t index,
			      size_t where)
{
	if (id == UINT64_MAX || sx_map_find(ids, id))
		return sx_ctf_invalid(l->meta, where, "the id %" PRIu64 " is taken", id);
	*SX_NEED(sx_map_insert(ids, id)) = index;
	return NULL;
}

static struct sx_error *link_stream(struct linker *l, struct ctf_stream_class *stream)
{
	struct ctf_metadata *meta = l->meta;

	SX_TRY(claim(l, &meta->stream_ids, stream->id, stream - meta->streams.items,
		     stream->where));
	if (meta->streams.count > 1 && !sx_ctf_has(meta->header_roles, CTF_STREAM_CLASS) &&
	    !meta->is_json)
		return sx_ctf_invalid(meta, stream->where,
				      "with several streams, the packet header needs a stream_id");
	l->stream = stream;
	l->roles = 0;
	SX_TRY(link_scope(l, CTF_PACKET_CONTEXT, &stream->packet_context, stream->where));
	SX_TRY(link_scope(l, CTF_EVENT_HEADER, &stream->event_header, stream->where));
	SX_TRY(link_scope(l, CTF_COMMON_CONTEXT, &stream->common_context, stream->where));
	stream->roles = l->roles;
	return find_clock(l, stream);
}

static struct sx_error *link_event(struct linker *l, struct ctf_event_class *event)
{
	struct ctf_metadata *meta = l->meta;
	const uint64_t *index = sx_map_find(&meta->stream_ids, event->stream_id);

	if (!event->has_stream_id && meta->streams.count > 1)
		return sx_ctf_invalid(meta, event->where,
				      "with several streams, an event needs a stream_id");
	if (event->has_stream_id && !index)
		return sx_ctf_invalid(meta, event->where, "no stream class has the id %" PRIu64,
				      event->stream_id);

	struct ctf_stream_class *stream = event->stream = &meta->streams.items[index ? *index : 0];

	SX_TRY(claim(l, &stream->events, event->id, event - meta->events.items, event->where));
	l->stream = stream;
	l->roots[CTF_PACKET_CONTEXT] = stream->packet_context;
	l->roots[CTF_EVENT_HEADER] = stream->event_header;
	l->roots[CTF_COMMON_CONTEXT] = stream->common_context;
	l->fields += sx_ctf_field_count(stream->packet_context);
	SX_TRY(count_fields(l, stream->common_context, event->where));
	l->shares = !(event->context && event->context->needs_link) &&
		    !(event->payload && event->payload->needs_link);
	SX_TRY(link_scope(l, CTF_EVENT_CONTEXT, &event->context, event->where));
	return link_scope(l, CTF_PAYLOAD, &event->payload, event->where);
}

static void place_clock(struct ctf_clock *clock)
{
	int64_t frequency = SX_MIN(clock->frequency, INT64_MAX);
	int64_t cycles = clock->offset_cycles % frequency;
	uint64_t seconds = (uint64_t)clock->offset_seconds + clock->offset_cycles / frequency;

	if (cycles < 0) {
		cycles += frequency;
		seconds--;
	}
	clock->zero_ns = seconds * 1000000000 + sx_ctf_cycles_to_ns(clock, cycles);
}

static bool is_whole(const struct ctf_type *root)
{
	return !root || root->is_whole;
}

/* Last of all, since an event can make a key of a field in any scope before it. */
static struct sx_error *settle_stream(struct ctf_metadata *meta, struct ctf_stream_class *stream)
{
	struct ctf_type *roots[] = { meta->packet_header, stream->packet_context,
				     stream->event_header, stream->common_context };

	stream->is_whole = true;
	for (size_t i = 0; i < SX_COUNT(roots); i++) {
		SX_TRY(sx_ctf_settle(meta, roots[i]));
		stream->is_whole &= is_whole(roots[i]);
	}
	return NULL;
}

struct sx_error *sx_ctf_link(struct ctf_metadata *meta)
{
	struct linker l = { meta };

	meta->slot_count = CTF_ROLE_COUNT;
	sx_vec_each(clock, &meta->clocks)
		place_clock(clock);
	if (!meta->streams.count)
		SX_NEED(sx_vec_add(&meta->streams));
	SX_TRY(link_scope(&l, CTF_PACKET_HEADER, &meta->packet_header, 0));
	meta->header_roles = l.roles;
	sx_vec_each(stream, &meta->streams)
		SX_TRY(link_stream(&l, stream));
	sx_vec_each(event, &meta->events)
		SX_TRY(link_event(&l, event));
	sx_vec_each(stream, &meta->streams)
		SX_TRY(settle_stream(meta, stream));
	sx_vec_each(event, &meta->events)
		event->stream->is_whole &= is_whole(event->context) && is_whole(event->payload);
	return NULL;
}
