/* The fields of a format file, and the class that they make. */
#include "tracepoint/format.h"

#include "tracepoint/scan.h"

/* One "field:TYPE NAME[LENGTH]; offset:N; size:N; signed:N;" line. */
struct declaration {
	struct sx_span type, name;
	uint64_t length; /* between the brackets; 0 if that is no plain number */
	uint64_t offset, size, is_signed;
	bool has_sign, is_array;
	enum sx_load load; /* SX_LOAD_FIXED, or the kind of location */
};

static bool take_attribute(struct sx_span *line, const char *name, uint64_t *out)
{
	if (!sx_take_prefix(line, name))
		return false;

	struct sx_span value = sx_span_trim(sx_take_until(line, ';'));

	return sx_take_number(&value, 10, out) && *out <= SX_MAX_RECORD;
}

/* Cut "[LENGTH]" off the end of @text. */
static void take_brackets(struct sx_span *text, struct declaration *out)
{
	if (!text->size || text->data[text->size - 1] != ']')
		return;

	const uint8_t *last = memrchr(text->data, '[', text->size);
	struct sx_span length = sx_span_from(*text, last ? last + 1 - text->data : 0);

	if (!sx_take_number(&length, 10, &out->length) || length.size != 1)
		out->length = 0;
	out->is_array = true;
	*text = sx_span_trim(sx_take_until(&(struct sx_span){ text->data, text->size }, '['));
}

static bool parse_declaration(struct sx_span line, struct declaration *out)
{
	struct sx_span text = sx_take_until(&line, ';');

	*out = (struct declaration){ .load = SX_LOAD_FIXED };
	if (sx_take_prefix(&text, "__data_loc"))
		out->load = SX_LOAD_DATA_LOC;
	else if (sx_take_prefix(&text, "__rel_loc"))
		out->load = SX_LOAD_REL_LOC;
	text = sx_span_trim(text);
	take_brackets(&text, out);
	out->type = text;
	/* A name can reach into a structure, as in "graph_ent.func". */
	while (out->type.size &&
	       (sx_is_word(text.data[out->type.size - 1]) || text.data[out->type.size - 1] == '.'))
		out->type.size--;
	out->name = sx_span_from(text, out->type.size);
	out->type = sx_span_trim(out->type);
	take_brackets(&out->type, out);
	if (!take_attribute(&line, "offset:", &out->offset) ||
	    !take_attribute(&line, "size:", &out->size))
		return false;
	out->has_sign = take_attribute(&line, "signed:", &out->is_signed);
	return out->name.size;
}

static bool is_integer_size(uint64_t size)
{
	return size == 1 || size == 2 || size == 4 || size == 8;
}

/*
 * A probe's array of strings: a location for each. One that could not be read takes no bytes, so
 * the packed form has to be made, and lasts until this thread asks for the next such array.
 */
static struct sx_span get_strings(const struct sx_event *event, const struct sx_field *field)
{
	static _Thread_local uint8_t packed[4096];
	struct sx_field item = { .access = field->access };
	size_t size = 0;

	item.access.load = SX_LOAD_DATA_LOC;
	for (size_t left = field->type.length; left; left--, item.access.offset += 4) {
		struct sx_span text = sx_field_text(event, &item);

		text.size = SX_MIN(text.size, sizeof(packed) - size - left);
		memcpy(packed + size, text.data, text.size);
		size += text.size;
		packed[size++] = '\0';
	}
	return (struct sx_span){ packed, size };
}

static struct sx_type integer_type(const struct sx_format *format, struct sx_scalar ctype)
{
	struct sx_type type = sx_type_int(8 * ctype.bytes, ctype.is_signed && !ctype.stars,
					  ctype.stars ? SX_SHOW_POINTER : SX_SHOW_DECIMAL);

	type.swap = format->set->swap && ctype.bytes > 1;
	return type;
}

static unsigned element_bytes(const struct sx_format *format, const struct declaration *d,
			      struct sx_scalar ctype)
{
	unsigned bytes = ctype.stars ? format->long_bytes : ctype.bytes;

	if (d->load != SX_LOAD_FIXED)
		return bytes ? bytes : 1;
	if (d->length && d->size % d->length == 0 && is_integer_size(d->size / d->length))
		return d->size / d->length;
	return bytes && d->size % bytes == 0 ? bytes : 1;
}

static struct sx_error *describe_bytes(struct sx_format *format, const struct declaration *d,
				       struct sx_member_layout *member)
{
	static const struct sx_type string = { SX_STRING, .is_dynamic = true };
	struct sx_field *field = &member->field;
	bool is_text = member->ctype.is_char && !member->ctype.stars;
	/* A stack trace is as long as its record, whatever the format says. */
	bool is_stack =
		sx_span_is(d->name, "caller") && (sx_format_is(format, "ftrace", "kernel_stack") ||
						  sx_format_is(format, "ftrace", "user_stack"));

	member->ctype.bytes = element_bytes(format, d, member->ctype);
	field->access = (struct sx_access){ d->load, .swap = format->set->swap, .offset = d->offset,
					    .size = d->size };
	if (d->load == SX_LOAD_FIXED && (!d->size || is_stack)) {
		field->access.load = SX_LOAD_TAIL;
		member->size = 0;
	}
	field->type = (struct sx_type){ is_text ? SX_STRING : SX_ARRAY,
					.is_dynamic = field->access.load != SX_LOAD_FIXED };
	if (!field->type.is_dynamic)
		field->type.length = is_text ? d->size : d->size / member->ctype.bytes;
	if (is_text && d->load == SX_LOAD_DATA_LOC && d->length && d->length <= 1024 &&
	    d->size == 4 * d->length) {
		field->type = (struct sx_type){ SX_ARRAY, .length = d->length, .element = &string };
		field->access.load = SX_LOAD_GET_SPAN;
		field->access.get_span = get_strings;
	} else if (!is_text) {
		struct sx_type element = integer_type(format, member->ctype);

		element.show = is_stack ? SX_SHOW_SYMBOL : element.show;
		field->type.element =
			SX_NEED(sx_arena_copy(&format->set->arena, &element, sizeof(element)));
	}
	if (d->load != SX_LOAD_FIXED)
		member->size = SX_MAX(member->size, 4U);
	return NULL;
}

static struct sx_error *describe(struct sx_format *format, const struct declaration *d,
				 struct sx_member_layout *member)
{
	struct sx_field *field = &member->field;

	field->name = SX_NEED(sx_arena_copy(&format->set->arena, d->name.data, d->name.size));
	field->scope = SX_SCOPE_PAYLOAD;
	member->ctype = sx_scalar_parse(d->type, format->long_bytes);
	member->offset = d->offset;
	member->size = d->size;
	if (d->is_array || d->load != SX_LOAD_FIXED || !is_integer_size(d->size)) {
		member->ctype.is_signed = d->has_sign ? d->is_signed : member->ctype.is_signed;
		return describe_bytes(format, d, member);
	}
	member->ctype.is_signed =
		d->has_sign ? d->is_signed : member->ctype.is_signed && member->ctype.bytes;
	if (!member->ctype.stars)
		member->ctype.bytes = d->size;
	field->type = integer_type(format, (struct sx_scalar){ d->size, member->ctype.is_signed,
							       .stars = member->ctype.stars });
	field->access = sx_access_int(d->offset, d->size, field->type.is_signed, format->set->swap);
	return NULL;
}

/* The format's own fields are the best witness: a 32-bit tracer can run on a 64-bit kernel. */
static unsigned find_long_bytes(const struct sx_format *format, const struct declaration *all,
				size_t count)
{
	for (const struct declaration *d = all; count--; d++)
		if (!d->is_array && d->load == SX_LOAD_FIXED && (d->size == 4 || d->size == 8) &&
		    (sx_span_is(d->type, "unsigned long") || sx_span_is(d->type, "long") ||
		     sx_span_is(d->type, "void *")))
			return d->size;
	return sx_tracepoints_long_bytes(format->set);
}

static struct sx_error *read_fields(struct sx_format *format)
{
	SX_AUTO(sx_vec_fini) SX_VEC(struct declaration) all = {};
	struct sx_span text = format->body, line;

	while (!sx_take_prefix(&text, "print fmt:") && sx_next_line(&text, &line)) {
		if (!sx_take_prefix(&line, "field:") && !sx_take_prefix(&line, "field special:"))
			continue;
		if (all.count == SX_MAX_FORMAT_FIELDS)
			return sx_error_new(SX_ERR_LIMIT, "it has over %d fields",
					    SX_MAX_FORMAT_FIELDS);

		struct declaration *next = SX_NEED(sx_vec_add(&all));

		if (!parse_declaration(line, next))
			return sx_error_new(SX_ERR_FORMAT,
					    "field %zu has no valid name, offset and size",
					    all.count);
	}
	format->print_fmt = sx_span_trim(text);
	format->long_bytes = find_long_bytes(format, all.items, all.count);

	struct sx_member_layout *members =
		SX_NEED(sx_arena_new(&format->set->arena, struct sx_member_layout, all.count));

	for (size_t i = 0; i < all.count; i++) {
		SX_TRY(describe(format, &all.items[i], &members[i]));
		format->min_size = SX_MAX(format->min_size, members[i].offset + members[i].size);
		format->is_probe |= sx_starts_with(members[i].field.name, "__probe_");
		if (format->common_count == i && sx_starts_with(members[i].field.name, "common_")) {
			members[i].field.scope = SX_SCOPE_COMMON;
			members[i].field.is_minor = true;
			format->common_count++;
			if (!strcmp(members[i].field.name, "common_pid"))
				format->thread = &members[i].field;
		}
	}
	format->members = members;
	format->member_count = all.count;
	return NULL;
}

const struct sx_member_layout *sx_format_member(const struct sx_format *format, struct sx_span name)
{
	for (size_t i = format->member_count; i--;)
		if (sx_span_is(name, format->members[i].field.name))
			return &format->members[i];
	return NULL;
}

uint32_t sx_format_device_offset(struct sx_format *format)
{
	bool is_block = format->name.size > 6 && !memcmp(format->name.data, "block_", 6);

	if (!is_block && !sx_format_is(format, "irq", "irq_handler_entry"))
		return 0;
	/* A fault shows when its class is made. */
	if (!format->members)
		sx_error_free(read_fields(format));

	const struct sx_member_layout *member =
		sx_format_member(format, sx_span_of(is_block ? "dev" : "irq"));

	return member && member->size == 4 ? member->offset : 0;
}

static void assign_role(struct sx_class *cls, const struct sx_field *field)
{
	if (field->type.kind != SX_INT)
		return;
	if (!strcmp(field->name, "common_flags"))
		cls->roles[SX_ROLE_IRQ_FLAGS] = field;
	else if (!strcmp(field->name, "common_preempt_count"))
		cls->roles[SX_ROLE_PREEMPT_COUNT] = field;
}

struct sx_error *sx_format_add_class(struct sx_format *format, size_t context_fields,
				     struct sx_class **out, uint32_t *min_size)
{
	SX_AUTO(sx_buf_fini) struct sx_buf name = {};
	struct sx_class *cls;

	if (format->system) {
		sx_buf_text(&name, format->system);
		sx_buf_char(&name, ':');
	}

	size_t prefix = name.size;

	sx_buf_span(&name, format->name);
	sx_buf_string(&name);
	SX_NEED(!name.failed);
	if (!format->members)
		SX_TRY(sx_error_wrap(read_fields(format), "the format of %s", name.data));
	SX_TRY(sx_source_add_class(format->set->source, name.data,
				   format->member_count + context_fields, &cls));
	cls->short_name = cls->name + prefix;
	cls->is_tracepoint = true;
	cls->ops = &sx_tracepoint_ops;
	cls->detail = format;
	for (size_t i = 0; i < context_fields; i++)
		cls->fields[format->common_count + i].scope = SX_SCOPE_CONTEXT;
	for (size_t i = 0; i < format->member_count; i++) {
		bool is_common = i < format->common_count;
		struct sx_field *field = &cls->fields[is_common ? i : i + context_fields];

		*field = format->members[i].field;
		field->cls = cls;
		if (is_common)
			assign_role(cls, field);
	}
	*out = cls;
	*min_size = format->min_size;
	return NULL;
}
