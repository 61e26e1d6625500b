/* What a CTF trace's metadata says, in one form for CTF 1.8 and CTF 2. Sizes are in bits. */
#pragma once

#include "base/file.h"
#include "model/meaning.h"
#include "model/source.h"

enum {
	CTF_MAX_METADATA = 256 << 20,
	CTF_MAX_DEPTH = 100,
	CTF_SPELLING_DEPTH = 4, /* of braces, below which types are not looked up by their text */
	CTF_MAX_FIELDS = 1 << 20, /* in a trace, with aliases and contexts expanded */
	CTF_MAX_ALIGN = 1 << 24,
	CTF_UUID_BYTES = 16,
};

/* In the order in which they are recorded. */
enum ctf_scope {
	CTF_PACKET_HEADER,
	CTF_PACKET_CONTEXT,
	CTF_EVENT_HEADER,
	CTF_COMMON_CONTEXT,
	CTF_EVENT_CONTEXT,
	CTF_PAYLOAD,
	CTF_SCOPE_COUNT,
};

/* What a field of a header or a packet context tells the reader. */
enum ctf_role {
	CTF_MAGIC,
	CTF_UUID,
	CTF_STREAM_CLASS,
	CTF_STREAM_ID,
	CTF_PACKET_BITS,
	CTF_CONTENT_BITS,
	CTF_TIME,
	CTF_END_TIME,
	CTF_DISCARDED,
	CTF_SEQUENCE,
	CTF_EVENT_CLASS,
	CTF_ROLE_COUNT,
};

enum __attribute__((packed)) ctf_kind {
	CTF_INT,
	CTF_VARINT,
	CTF_FLOAT,
	CTF_STRING, /* ends with a zero */
	CTF_BYTES, /* a string or BLOB that has a length */
	CTF_ARRAY,
	CTF_STRUCT,
	CTF_VARIANT,
	CTF_OPTIONAL,
};

enum __attribute__((packed)) ctf_order { CTF_TRACE_ORDER, CTF_LITTLE, CTF_BIG };

/* Where a length or a selector is. */
struct ctf_path {
	enum {
		CTF_FROM_SCOPE, /* @scope's root */
		CTF_FROM_PARENT, /* the structure around the field, then @up more */
		CTF_FROM_NEAREST, /* TSDL: the nearest structure or scope that has it */
	} from;
	enum ctf_scope scope;
	uint32_t up, count;
	size_t where; /* in the metadata's text */
	const char *names[]; /* interned */
};

struct ctf_member {
	const char *name; /* as users see it */
	const char *declared; /* as paths spell it; interned */
	struct ctf_type *type;
};

/* The selector values that pick a variant's option, or enable an optional. */
struct ctf_choice {
	struct sx_label range;
	uint32_t option;
};

/* Parsers share types freely. Linking gives each scope its own copy of all that it changes. */
struct ctf_type {
	struct sx_type model; /* parsers set it for what holds no other type */
	enum ctf_kind kind;
	enum ctf_order order;
	bool is_reversed; /* its bits are in the order that is unusual for its byte order */
	bool is_whole; /* if it starts at the start of a byte, it ends at the end of one */
	bool needs_link; /* it or a part has a path or a role, which depend on its place */
	bool is_character; /* TSDL: an array of these is a string */
	uint8_t unit; /* bytes in a string's code unit */
	uint8_t depth;
	uint16_t roles; /* a bit for each ctf_role */
	uint32_t align;
	uint32_t exponent_bits;
	uint32_t weight; /* the number of types in it */
	uint32_t member_count, choice_count;
	uint64_t bits; /* of a number, and of any plain type */
	uint64_t length; /* unless @path gives it */
	const char *clock; /* TSDL: the name of the clock that an integer is mapped to */
	const struct ctf_path *path;
	struct ctf_type *element;
	struct ctf_member *members;
	struct ctf_choice *choices;

	/* Set by linking. */
	const struct ctf_type *key; /* what @path leads to */
	uint32_t slot; /* of a key: where the decoder keeps its value; else 0 */
	bool is_settled;
	bool is_plain; /* of a fixed size, and recorded exactly in the model's packed form */
	bool is_wordy; /* the same, except that it holds strings or counted sequences */
};

struct ctf_clock {
	const char *id, *name, *uuid; /* @id is interned */
	uint64_t frequency;
	int64_t offset_seconds, offset_cycles;
	bool is_wall;
	int64_t zero_ns; /* set by linking */
};

struct ctf_event_class {
	const char *name, *emf_uri;
	uint64_t id, stream_id;
	bool has_stream_id, has_loglevel;
	int32_t loglevel;
	struct ctf_type *context, *payload;
	size_t where;
	struct ctf_stream_class *stream; /* set by linking */

	/* Set by the reader. */
	struct sx_class *cls;
	const struct ctf_decoder *decoder; /* once @cls is complete; NULL if memory ran out */
};

struct ctf_stream_class {
	uint64_t id;
	struct ctf_type *packet_context, *event_header, *common_context;
	const char *clock_id; /* interned */
	size_t where;

	/* Set by linking. */
	const struct ctf_clock *clock; /* NULL: its events have no time */
	uint32_t roles; /* of all its fields */
	bool has_header_keys; /* a length or selector in its event header serves a later scope */
	bool is_whole; /* all its headers, contexts and payloads start and end with a byte */
	struct sx_map events; /* id to index in ctf_metadata.events */
};

/* A type's text, which a parser need not read again. */
struct ctf_spelling {
	struct sx_span text;
	uint64_t epoch;
	struct ctf_type *type; /* NULL: not known yet */
};

struct ctf_metadata {
	struct sx_buf text;
	bool is_json;
	const char *damage; /* what is wrong with it, if it is usable all the same */
	enum ctf_order order;
	bool has_uuid;
	uint8_t uuid[CTF_UUID_BYTES];
	struct ctf_type *packet_header;
	SX_VEC(struct sx_setting) environment;
	SX_VEC(struct ctf_clock) clocks;
	SX_VEC(struct ctf_stream_class) streams;
	SX_VEC(struct ctf_event_class) events;

	struct sx_map stream_ids; /* id to index in @streams */
	uint32_t header_roles, slot_count;

	struct sx_arena arena;
	struct sx_pool names;
	SX_VEC(struct ctf_spelling) spellings;
	struct sx_map spelled; /* a hash to one more than an index in @spellings */
	struct sx_map owners; /* a member's name to the last structure that had it */
};

/* Read, check and link the metadata in @file. *@meta is zeroed, and always needs its fini. */
struct sx_error *sx_ctf_metadata_read(const struct sx_file *file, struct ctf_metadata *meta);
bool sx_ctf_is_metadata(const struct sx_file *file);
void sx_ctf_metadata_fini(struct ctf_metadata *meta);

/* The stages of reading. */
struct sx_error *sx_ctf_parse_tsdl(struct ctf_metadata *meta, size_t from);
struct sx_error *sx_ctf_parse_json(struct ctf_metadata *meta);
struct sx_error *sx_ctf_link(struct ctf_metadata *meta);

/* An error that names the line which holds byte @where of the text. */
struct sx_error *sx_ctf_invalid(const struct ctf_metadata *meta, size_t where, const char *format,
				...) SX_PRINTF(3, 4) __attribute__((returns_nonnull));
/* The text ends inside the declaration at @where: keep what came before it. */
struct sx_error *sx_ctf_note_cut(struct ctf_metadata *meta, size_t where);
/* The one copy of @text, so that names compare by address. NULL: out of memory. */
const char *sx_ctf_intern(struct ctf_metadata *meta, struct sx_span text);

/*
 * Most of a kernel trace's metadata is a few types, spelled out again and again. This gives @text's
 * index in @meta->spellings, or -1 when out of memory. A parser starts a new @epoch whenever the
 * same text may come to mean another type.
 */
ssize_t sx_ctf_spelling(struct ctf_metadata *meta, struct sx_span text, uint64_t epoch);
void sx_ctf_learn_spelling(struct ctf_metadata *meta, size_t index, struct ctf_type *type);

/* Set @type's model for a number of @type->bits. One of over 64 bits becomes a BLOB. */
struct sx_error *sx_ctf_shape_number(struct ctf_metadata *meta, size_t where,
				     struct ctf_type *type);
/* Check a type whose parts are known, derive its alignment, and copy it and its members. */
struct sx_error *sx_ctf_add_type(struct ctf_metadata *meta, size_t where,
				 const struct ctf_type *given, struct ctf_type **out);
/*
 * Complete a linked type and all in it: its model, its byte order and whether it is plain. Linking
 * leaves this undone for the scopes of events. @type may be NULL.
 */
struct sx_error *sx_ctf_settle(struct ctf_metadata *meta, struct ctf_type *type);

static inline bool sx_ctf_has(uint32_t roles, enum ctf_role role)
{
	return roles >> role & 1;
}

static inline bool sx_ctf_is_machine_float(const struct ctf_type *type)
{
	return (type->bits == 32 && type->exponent_bits == 8) ||
	       (type->bits == 64 && type->exponent_bits == 11);
}

/* Whether an array of @element is its packed form, with nothing in it that a decoder must see. */
static inline bool sx_ctf_is_dense(const struct ctf_type *element)
{
	return element->is_plain && !element->slot && !element->roles && element->bits &&
	       element->bits % element->align == 0;
}

/* The members of a structure, or of NULL, that become fields. */
static inline size_t sx_ctf_field_count(const struct ctf_type *root)
{
	size_t count = 0;

	for (size_t i = 0; root && i < root->member_count; i++)
		count += !root->members[i].type->roles;
	return count;
}

/* Rounded as babeltrace2 does it, so that both show the same times. */
SX_INLINE int64_t sx_ctf_cycles_to_ns(const struct ctf_clock *clock, uint64_t cycles)
{
	if (SX_LIKELY(clock->frequency == 1000000000))
		return cycles;

	double ns = 1e9 * (double)cycles / (double)clock->frequency;

	return ns < 0x1p63 ? (int64_t)ns : INT64_MAX;
}
