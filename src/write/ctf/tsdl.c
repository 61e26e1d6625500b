/* The metadata of CTF 1.8. */
#include <inttypes.h>

#include "write/ctf/output.h"

static void put_text(struct sx_buf *out, const char *text)
{
	sx_buf_char(out, '"');
	for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
		if (*c < ' ' || *c == 0x7f)
			sx_buf_printf(out, "\\%03o", *c);
		else if (*c == '"' || *c == '\\')
			sx_buf_printf(out, "\\%c", *c);
		else
			sx_buf_char(out, *c);
	}
	sx_buf_char(out, '"');
}

static void put_integer(struct sx_buf *out, unsigned bytes, bool is_signed, const char *encoding,
			unsigned base)
{
	sx_buf_printf(out,
		      "integer { size = %u; align = 8; signed = %d; encoding = %s; base = %u; }",
		      8 * bytes, is_signed, encoding, base);
}

static void put_limit(struct sx_buf *out, const char *before, const struct sx_type *type,
		      int64_t value)
{
	sx_buf_printf(out, type->is_signed ? "%s%" PRId64 : "%s%" PRIu64, before, value);
}

static void put_number(struct sx_buf *out, const struct ctf_shape *shape)
{
	const struct sx_type *type = shape->type;
	bool is_bool = !shape->meaning && type->show == SX_SHOW_BOOL;
	const struct sx_label *label;

	sx_buf_text(out, shape->meaning || is_bool ? "enum : " : "");
	put_integer(out, sx_type_bytes(type), type->is_signed, "none", ctf_base_of(type));
	if (is_bool)
		sx_buf_text(out, " { \"false\" = 0, \"true\" = 1 }");
	if (!shape->meaning)
		return;
	sx_buf_text(out, " { ");
	for (size_t i = 0; (label = sx_ctf_next_label(shape, &i));) {
		put_text(out, label->name);
		put_limit(out, " = ", type, label->low);
		if (label->high != label->low)
			put_limit(out, " ... ", type, label->high);
		sx_buf_text(out, ", ");
	}
	sx_buf_char(out, '}');
}

static void put_own_leader(struct sx_buf *out, const struct ctf_shape *shape, unsigned depth)
{
	bool is_selector = shape->type->kind == SX_VARIANT;

	sx_buf_repeat(out, '\t', depth);
	sx_buf_text(out, is_selector ? "enum : " : "");
	put_integer(out, ctf_own_leader_bytes(shape), false, "none", 10);
	for (size_t i = 0; is_selector && i < shape->count; i++)
		sx_buf_printf(out, "%s\"_%s\" = %zu", i ? ", " : " { ", shape->children[i].name, i);
	sx_buf_printf(out, "%s _%s;\n", is_selector ? " }" : "", shape->own_leader);
}

static const char *leader_of(const struct ctf_shape *shape)
{
	return shape->leader ? shape->leader->name : shape->own_leader;
}

static bool is_array(const struct sx_type *type)
{
	return type->kind == SX_ARRAY || type->kind == SX_OPTIONAL;
}

static void put_member(struct sx_buf *out, const struct ctf_shape *shape, const char *name,
		       bool wraps, unsigned depth);

static void put_members(struct sx_buf *out, const struct ctf_shape *shape, unsigned depth)
{
	sx_buf_text(out, " {\n");
	for (const struct ctf_shape *s = shape->children; s < shape->children + shape->count; s++)
		put_member(out, s, s->name, s->is_wrapped, depth + 1);
	sx_buf_repeat(out, '\t', depth);
	sx_buf_char(out, '}');
}

/* What a declaration has before its name. An optional is a sequence of at most one element. */
static void put_specifier(struct sx_buf *out, const struct ctf_shape *shape, bool wraps,
			  unsigned depth)
{
	const struct sx_type *type = shape->type;

	if (wraps) {
		sx_buf_text(out, "struct {\n");
		put_member(out, shape, CTF_WRAPPED_NAME, false, depth + 1);
		sx_buf_repeat(out, '\t', depth);
		sx_buf_char(out, '}');
	} else if (is_array(type)) {
		put_specifier(out, shape->children, shape->children->is_wrapped, depth);
	} else if (type->kind == SX_INT) {
		put_number(out, shape);
	} else if (type->kind == SX_FLOAT) {
		sx_buf_printf(out, "floating_point { exp_dig = %d; mant_dig = %d; align = 8; }",
			      type->bits == 32 ? 8 : 11, type->bits == 32 ? 24 : 53);
	} else if (type->kind == SX_STRING && type->is_dynamic) {
		sx_buf_text(out, "string");
	} else if (type->kind == SX_STRING) {
		put_integer(out, 1, true, "UTF8", 10);
	} else if (type->kind == SX_BLOB) {
		put_integer(out, 1, false, "none", 16);
	} else {
		sx_buf_printf(out, type->kind == SX_STRUCT ? "struct" : "variant <_%s>",
			      leader_of(shape));
		put_members(out, shape, depth);
	}
}

/* Every name gets an underscore, which readers take off, so that none is a keyword. */
static void put_member(struct sx_buf *out, const struct ctf_shape *shape, const char *name,
		       bool wraps, unsigned depth)
{
	if (shape->own_leader && !wraps)
		put_own_leader(out, shape, depth);
	sx_buf_repeat(out, '\t', depth);
	put_specifier(out, shape, wraps, depth);
	if (shape->label && name == shape->name)
		sx_buf_printf(out, " %s", shape->label);
	else
		sx_buf_printf(out, " _%s", name);
	for (; !wraps; shape = shape->children, wraps = shape->is_wrapped) {
		const struct sx_type *type = shape->type;

		if (leader_of(shape) && type->kind != SX_VARIANT)
			sx_buf_printf(out, "[_%s]", leader_of(shape));
		else if (!type->is_dynamic &&
			 (type->kind == SX_STRING || type->kind == SX_BLOB || is_array(type)))
			sx_buf_printf(out, "[%u]", type->length);
		if (!is_array(type))
			break;
	}
	sx_buf_text(out, ";\n");
}

static void put_scope(struct sx_buf *out, const char *name, const struct ctf_shape *scope)
{
	sx_buf_printf(out, "\t%s := struct", name);
	put_members(out, scope, 1);
	sx_buf_text(out, ";\n");
}

static void put_trace(const struct ctf_output *output, struct sx_buf *out)
{
	char uuid[CTF_UUID_TEXT];

	sx_buf_text(out, "/* CTF 1.8 */\n\n");
	for (unsigned bits = 8; bits <= 64; bits *= 2)
		sx_buf_printf(
			out,
			"typealias integer { size = %u; align = 8; signed = false; } := uint%u_t;\n",
			bits, bits);
	sx_ctf_uuid_text(output->uuid, uuid);
	sx_buf_printf(
		out,
		"\ntrace {\n\tmajor = 1;\n\tminor = 8;\n\tuuid = \"%s\";\n\tbyte_order = %s;\n"
		"\tpacket.header := struct {\n\t\tuint32_t magic;\n\t\tuint8_t uuid[16];\n"
		"\t\tuint32_t stream_id;\n\t\tuint64_t stream_instance_id;\n\t};\n};\n\nenv {\n",
		uuid, SX_HOST_BIG_ENDIAN ? "be" : "le");
	sx_vec_each(setting, &output->environment) {
		sx_buf_printf(out, "\t%s%s = ", sx_ctf_is_keyword(setting->name) ? "_" : "",
			      setting->name);
		if (setting->text)
			put_text(out, setting->text);
		else
			sx_buf_printf(out, "%" PRId64, setting->number);
		sx_buf_text(out, ";\n");
	}
	sx_buf_text(out, "};\n\n");
}

static void put_clock(const struct ctf_output_clock *clock, struct sx_buf *out)
{
	sx_buf_printf(out,
		      "clock {\n\tname = \"%s\";\n\tuuid = \"%s\";\n\tfreq = 1000000000;\n"
		      "\toffset_s = %" PRId64 ";\n\toffset = %" PRId64
		      ";\n\tabsolute = %s;\n};\n\n",
		      clock->name, clock->uuid, clock->offset_seconds, clock->offset_cycles,
		      clock->is_absolute ? "true" : "false");
	for (unsigned bits = 32; bits <= 64; bits *= 2)
		sx_buf_printf(out,
			      "typealias integer { size = %u; align = 8; signed = false; "
			      "map = clock.%s.value; } := uint%u_clock_t;\n",
			      bits, clock->name, bits);
	sx_buf_text(out, "\nstruct event_header_large {\n"
			 "\tenum : uint16_t { compact = 0 ... 65534, extended = 65535 } id;\n"
			 "\tvariant <id> {\n"
			 "\t\tstruct { uint32_clock_t timestamp; } compact;\n"
			 "\t\tstruct { uint32_t id; uint64_clock_t timestamp; } extended;\n"
			 "\t} v;\n} align(8);\n");
}

static void put_stream(struct sx_buf *out, const struct ctf_group *group, size_t id)
{
	sx_buf_printf(out,
		      "\nstream {\n\tid = %zu;\n\tevent.header := struct event_header_large;\n"
		      "\tpacket.context := struct {\n"
		      "\t\tuint64_clock_t timestamp_begin;\n\t\tuint64_clock_t timestamp_end;\n"
		      "\t\tuint64_t content_size;\n\t\tuint64_t packet_size;\n"
		      "\t\tuint64_t packet_seq_num;\n\t\tuint64_t events_discarded;\n%s\t};\n",
		      id, id % 2 ? "" : "\t\tuint32_t cpu_id;\n");
	if (group->common.count)
		put_scope(out, "event.context", &group->common);
	sx_buf_text(out, "};\n");
}

static void put_event(struct sx_buf *out, const struct ctf_event_kind *kind, size_t stream)
{
	const struct ctf_plan *plan = kind->plan;

	sx_buf_text(out, "\nevent {\n\tname = ");
	put_text(out, kind->cls->name);
	sx_buf_printf(out, ";\n\tid = %u;\n\tstream_id = %zu;\n", kind->id, stream);
	if (kind->cls->has_loglevel)
		sx_buf_printf(out, "\tloglevel = %d;\n", kind->cls->loglevel);
	if (kind->cls->emf_uri) {
		sx_buf_text(out, "\tmodel.emf.uri = ");
		put_text(out, kind->cls->emf_uri);
		sx_buf_text(out, ";\n");
	}
	if (plan->scopes[CTF_CONTEXT].count)
		put_scope(out, "context", &plan->scopes[CTF_CONTEXT]);
	put_scope(out, "fields", &plan->scopes[CTF_PAYLOAD]);
	sx_buf_text(out, "};\n");
}

static void put_start(struct sx_buf *out, const struct ctf_output *output)
{
	put_trace(output, out);
	put_clock(output->clock, out);
}

const struct ctf_dialect sx_ctf_tsdl = { put_start, put_stream, put_event };
