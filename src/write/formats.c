/* The listing of `sextant formats`: classes, their fields, and the tables of labels. */
#include <sextant/format.h>

#include "base/escape.h"
#include "base/number.h"
#include "model/display.h"
#include "model/selection.h"
#include "tracepoint/program.h"

enum { FLUSH_BYTES = 1 << 16, MAX_NAME_COLUMN = 32 };

struct listing {
	struct sx_buf out, scratch;
};

static void listing_fini(struct listing *l)
{
	sx_buf_fini(&l->out);
	sx_buf_fini(&l->scratch);
}

/* In the words of --cast, as far as they reach. */
static void put_type(struct sx_buf *out, const struct sx_type *type)
{
	static const char *const shows[] = {
		[SX_SHOW_CHAR] = " char",	[SX_SHOW_BOOL] = " bool",
		[SX_SHOW_POINTER] = " pointer", [SX_SHOW_SYMBOL] = " symbol",
		[SX_SHOW_ERRNO] = " errno",
	};

	switch (type->kind) {
	case SX_INT:
		sx_buf_printf(out, "%c%u%s",
			      type->is_signed ? 's' : (type->show == SX_SHOW_HEX ? 'x' : 'u'),
			      type->bits, shows[type->show] ?: "");
		return;
	case SX_FLOAT:
		return sx_buf_text(out, type->bits == 32 ? "float" : "double");
	case SX_STRING:
		return sx_buf_text(out, "string");
	case SX_BLOB:
		return sx_buf_text(out, "blob");
	case SX_ARRAY:
		put_type(out, type->element);
		return sx_buf_printf(out, "[%.0u]", type->is_dynamic ? 0 : type->length);
	case SX_OPTIONAL:
		sx_buf_text(out, "optional ");
		return put_type(out, type->element);
	default:
		return sx_buf_text(out, type->kind == SX_STRUCT ? "struct" : "variant");
	}
}

static struct sx_span scratch_of(struct listing *l)
{
	struct sx_span text = sx_span_of(sx_buf_string(&l->scratch));

	l->out.failed |= l->scratch.failed;
	l->scratch.size = 0;
	return text;
}

static void put_integer(struct sx_buf *out, const struct sx_type *type, int64_t value)
{
	type->is_signed ? sx_buf_i64(out, value) : sx_buf_u64(out, value);
}

/* A field or a member of one, as the listing sees it. */
struct item {
	struct sx_span name;
	const struct sx_type *type, *core; /* @core is inside any arrays and optionals */
	const struct sx_meaning *meaning;
};

static struct item item_of(struct sx_span name, const struct sx_type *type,
			   const struct sx_meaning *meaning)
{
	static const struct sx_meaning none;
	const struct sx_type *core = type;

	while (core->kind == SX_ARRAY || core->kind == SX_OPTIONAL)
		core = core->element;
	return (struct item){ name, type, core, meaning ?: (core->meaning ?: &none) };
}

static struct item field_item(struct listing *l, const struct sx_field *field)
{
	sx_display_name(&l->scratch, field);
	return item_of(scratch_of(l), &field->type, sx_field_meaning(field));
}

static struct item member_item(const struct item *parent, size_t index)
{
	const struct sx_member *member = &parent->core->members[index];

	return item_of(sx_span_of(member->name ?: ""), member->type, NULL);
}

static uint64_t mask_of(const struct item *item, const struct sx_label *flag)
{
	return sx_extend(flag->low, item->core->bits, false);
}

static void put_json_table(struct sx_buf *out, const struct item *item, bool is_flags)
{
	const struct sx_label *labels = is_flags ? item->meaning->flags : item->meaning->enums;
	size_t count = is_flags ? item->meaning->flag_count : item->meaning->enum_count;

	for (const struct sx_label *label = labels; count && label < labels + count; label++) {
		if (label == labels)
			sx_buf_text(out, is_flags ? ",\"flags\":[" : ",\"enum\":[");
		sx_buf_text(out, is_flags ? "{\"mask\":" : "{\"value\":");
		if (label->is_unknown)
			sx_buf_text(out, "null");
		else if (is_flags)
			sx_buf_u64(out, mask_of(item, label));
		else
			put_integer(out, item->core, label->low);
		if (!is_flags && label->high != label->low) {
			sx_buf_text(out, ",\"last\":");
			put_integer(out, item->core, label->high);
		}
		sx_buf_text(out, ",\"label\":");
		sx_escape_json(out, sx_span_of(label->name));
		sx_buf_text(out, label + 1 < labels + count ? "}," : "}]");
	}
}

static void put_json_item(struct listing *l, struct item item)
{
	sx_buf_text(&l->out, "{\"name\":");
	sx_escape_json(&l->out, item.name);
	sx_buf_text(&l->out, ",\"type\":\"");
	put_type(&l->out, item.type);
	sx_buf_char(&l->out, '"');
	put_json_table(&l->out, &item, false);
	put_json_table(&l->out, &item, true);
	for (size_t i = 0; i < item.core->member_count; i++) {
		sx_buf_text(&l->out, i ? "," : ",\"fields\":[");
		put_json_item(l, member_item(&item, i));
	}
	sx_buf_text(&l->out, item.core->member_count ? "]}" : "}");
}

static const struct sx_program *program_of(const struct sx_class *cls)
{
	return sx_class_format(cls) ? sx_class_program(cls) : NULL;
}

static void put_json_class(struct listing *l, const struct sx_class *cls)
{
	const struct sx_program *program = program_of(cls);
	const char *separator = "";

	sx_buf_text(&l->out, "{\"name\":");
	sx_escape_json(&l->out, sx_span_of(cls->name));
	if (program) {
		sx_buf_printf(&l->out, ",\"id\":%u,\"print_fmt\":\"%s\"", sx_class_format(cls)->id,
			      program->problem ? "failed" :
						 (program->is_partial ? "partial" : "compiled"));
	}
	if (program && program->problem) {
		sx_buf_text(&l->out, ",\"problem\":");
		sx_escape_json(&l->out, sx_span_of(program->problem));
	}
	sx_buf_text(&l->out, ",\"fields\":[");
	sx_class_each(f, cls) {
		if (!sx_field_is_listed(f))
			continue;
		sx_buf_text(&l->out, separator);
		put_json_item(l, field_item(l, f));
		separator = ",";
	}
	sx_buf_text(&l->out, "]}");
}

static void put_row(struct listing *l, const struct item *item, const struct sx_label *label,
		    bool is_flag, size_t indent)
{
	if (label->is_unknown) {
		sx_buf_char(&l->scratch, '?');
	} else if (is_flag) {
		sx_put_address(&l->scratch, mask_of(item, label));
	} else {
		put_integer(&l->scratch, item->core, label->low);
		if (label->high != label->low) {
			sx_buf_text(&l->scratch, "..");
			put_integer(&l->scratch, item->core, label->high);
		}
	}
	sx_buf_printf(&l->out, "%*s%c %-10s ", (int)indent, "", is_flag ? '&' : '=',
		      (const char *)scratch_of(l).data);
	sx_escape_terminal(&l->out, sx_span_of(label->name));
	sx_buf_char(&l->out, '\n');
}

static void put_item(struct listing *l, struct item item, size_t indent, size_t width)
{
	sx_buf_repeat(&l->out, ' ', indent);
	sx_escape_terminal(&l->out, item.name);
	sx_buf_repeat(&l->out, ' ', 2 + SX_MAX(width, item.name.size) - item.name.size);
	put_type(&l->out, item.type);
	sx_buf_char(&l->out, '\n');
	for (size_t i = 0; i < item.meaning->enum_count; i++)
		put_row(l, &item, &item.meaning->enums[i], false, indent + 2);
	for (size_t i = 0; i < item.meaning->flag_count; i++)
		put_row(l, &item, &item.meaning->flags[i], true, indent + 2);
	for (size_t i = 0; i < item.core->member_count; i++)
		put_item(l, member_item(&item, i), indent + 2, SX_MAX(width, 2) - 2);
}

static void put_class(struct listing *l, const struct sx_class *cls)
{
	const struct sx_program *program = program_of(cls);
	size_t width = 0;

	sx_escape_terminal(&l->out, sx_span_of(cls->name));
	if (program && program->problem)
		sx_buf_printf(&l->out, "  (its print fmt is not used: %s)", program->problem);
	sx_buf_char(&l->out, '\n');
	sx_class_each(field, cls)
		if (sx_field_is_listed(field) && strlen(field->name) <= MAX_NAME_COLUMN)
			width = SX_MAX(width, strlen(field->name));
	sx_class_each(field, cls)
		if (sx_field_is_listed(field))
			put_item(l, field_item(l, field), 2, width);
}

struct sx_error *sx_trace_write_formats(struct sx_trace *trace,
					const struct sx_iter_options *select, bool as_json, int fd)
{
	SX_AUTO(sx_selection_closep) struct sx_selection *selection = NULL;
	SX_AUTO(listing_fini) struct listing l = {};
	struct sx_query query = sx_query_of(select);
	const char *separator = as_json ? "\n" : "";

	SX_TRY(sx_selection_open(trace, &query, &selection));
	sx_buf_text(&l.out, as_json ? "[" : "");
	sx_vec_each(cls, &trace->classes) {
		if (!sx_class_is_named(*cls, query.options.names) ||
		    !sx_selection_takes_class(selection, *cls))
			continue;
		sx_buf_text(&l.out, separator);
		separator = as_json ? ",\n" : "\n";
		(as_json ? put_json_class : put_class)(&l, *cls);
		if (l.out.size >= FLUSH_BYTES)
			SX_TRY(sx_buf_flush(&l.out, fd, "the output"));
	}
	sx_buf_text(&l.out, as_json ? "\n]\n" : "");
	return sx_buf_flush(&l.out, fd, "the output");
}
