#include "read/ftrace/calls.h"

#include <inttypes.h>

#include "base/number.h"

enum { MAX_INDENT = 200, MAX_FIELDS = 5 };

/* A class's own operations, with the text replaced. */
struct call_ops {
	struct sx_class_ops ops;
	const struct sx_field *fields[MAX_FIELDS]; /* in the order of its row in the table */
};

static const struct sx_field *field_of(const struct sx_class *cls, size_t index)
{
	return ((const struct call_ops *)cls->ops)->fields[index];
}

static uint64_t value_of(const struct sx_class *cls, const struct sx_event *event, size_t index)
{
	return sx_field_int(event, field_of(cls, index));
}

static void put_symbol(const struct sx_class *cls, const struct sx_event *event, uint64_t address,
		       struct sx_buf *out)
{
	struct sx_symbol symbol;

	if (sx_source_resolve(cls->source, event, address, &symbol) && symbol.name) {
		sx_buf_text(out, symbol.name);
	} else {
		sx_buf_text(out, address ? "0x" : "");
		sx_buf_hex(out, address);
	}
}

static bool render_function(const struct sx_class *cls, const struct sx_event *event,
			    struct sx_buf *out)
{
	put_symbol(cls, event, value_of(cls, event, 0), out);
	sx_buf_text(out, " <-");
	put_symbol(cls, event, value_of(cls, event, 1), out);
	return true;
}

static void put_indent(uint64_t depth, struct sx_buf *out)
{
	sx_buf_text(out, "|  ");
	sx_buf_repeat(out, ' ', (int32_t)depth < 0 ? 0 : 2 * SX_MIN(depth, MAX_INDENT));
}

static bool render_entry(const struct sx_class *cls, const struct sx_event *event,
			 struct sx_buf *out)
{
	sx_buf_text(out, "              ");
	put_indent(value_of(cls, event, 1), out);
	put_symbol(cls, event, value_of(cls, event, 0), out);
	sx_buf_text(out, "() {");
	return true;
}

/* The kernel's column: a mark for each power of ten from 10 us, and at most seven digits. */
static void put_duration(uint64_t ns, struct sx_buf *out)
{
	static const char marks[] = " +!#*@$";
	size_t start = out->size, mark = 0;

	for (uint64_t limit = 10000; ns > limit && marks[mark + 1]; limit *= 10)
		mark++;
	sx_buf_char(out, marks[mark]);
	sx_buf_char(out, ' ');
	sx_buf_u64(out, ns / 1000);
	if (out->size - start < 2 + 7) {
		char fraction[] = { '.', '0' + ns / 100 % 10, '0' + ns / 10 % 10, '0' + ns % 10 };

		sx_buf_put(out, fraction, SX_MIN(sizeof(fraction), 2 + 8 - (out->size - start)));
	}
	sx_buf_text(out, " us ");
	sx_buf_repeat(out, ' ', 14 - SX_MIN(out->size - start, 14));
}

static bool render_exit(const struct sx_class *cls, const struct sx_event *event,
			struct sx_buf *out)
{
	put_duration(value_of(cls, event, 3) - value_of(cls, event, 2), out);
	put_indent(value_of(cls, event, 1), out);
	sx_buf_text(out, "} /* ");
	put_symbol(cls, event, value_of(cls, event, 0), out);
	sx_buf_text(out, " */");
	return true;
}

/* A stack fills its record, whatever its format says, and may end early with 0 or ~0. */
static struct sx_span get_callers(const struct sx_event *event, const struct sx_field *field)
{
	const struct sx_field *count = field->access.context;
	unsigned word = sx_type_bytes(field->type.element);
	struct sx_span callers = { event->data + field->access.offset };
	size_t room = (event->size - field->access.offset) / word;

	if (count && sx_field_int(event, count) > 0)
		room = SX_MIN(room, (uint64_t)sx_field_int(event, count));
	for (; room; room--, callers.size += word) {
		int64_t address = sx_extend(sx_load(callers.data + callers.size, word, false),
					    8 * word, true);

		if (!address || address == -1)
			break;
	}
	return callers;
}

static bool render_stack(const struct sx_class *cls, const struct sx_event *event,
			 struct sx_buf *out)
{
	const struct sx_field *field = field_of(cls, 0);
	struct sx_span callers = sx_field_span(event, field);
	unsigned word = sx_type_bytes(field->type.element);
	bool is_user = cls->short_name[0] == 'u';

	sx_buf_text(out, is_user ? "<user stack trace>" : "<stack trace>");
	for (size_t at = 0; at + word <= callers.size; at += word) {
		uint64_t address = sx_load(callers.data + at, word, field->type.element->swap);

		sx_buf_text(out, "\n => ");
		if (is_user)
			sx_buf_printf(out, " <%0*" PRIx64 ">", 2 * word, address);
		else
			put_symbol(cls, event, address, out);
	}
	return true;
}

static const struct kind {
	const char *name;
	bool (*render)(const struct sx_class *cls, const struct sx_event *event,
		       struct sx_buf *out);
	const char *fields[MAX_FIELDS];
} kinds[] = {
	{ "ftrace:function", render_function, { "ip", "parent_ip" } },
	{ "ftrace:funcgraph_entry", render_entry, { "func", "depth" } },
	{ "ftrace:funcgraph_exit", render_exit, { "func", "depth", "calltime", "rettime" } },
	{ "ftrace:kernel_stack", render_stack, { "caller" } },
	{ "ftrace:user_stack", render_stack, { "caller" } },
};

/* Only where the stack is the last field, so that the others stay inside a short record. */
static struct sx_error *free_stack_length(struct sx_class *cls, uint32_t *min_size)
{
	struct sx_field *field = &cls->fields[cls->field_count - 1];
	struct sx_type *element = SX_NEED(sx_arena_new(&cls->source->arena, struct sx_type, 1));
	uint32_t offset = field->access.offset;

	*element = sx_type_int(8 * cls->source->long_bytes, false, SX_SHOW_SYMBOL);
	element->swap = cls->fields[0].access.swap;
	field->type = (struct sx_type){ SX_ARRAY, .is_dynamic = true, .element = element };
	field->access =
		(struct sx_access){ SX_LOAD_GET_SPAN, .offset = offset, .get_span = get_callers,
				    .context = sx_class_find(cls, "size") };
	*min_size = offset;
	for (const struct sx_field *other = cls->fields; other < field; other++)
		*min_size = SX_MAX(*min_size, other->access.offset + SX_MAX(other->access.size, 4));
	return NULL;
}

static struct sx_error *adopt(struct sx_class *cls, const struct kind *kind, uint32_t *min_size)
{
	struct call_ops *ops = SX_NEED(sx_arena_new(&cls->source->arena, struct call_ops, 1));

	for (size_t i = 0; kind->fields[i]; i++) {
		ops->fields[i] = sx_class_find(cls, kind->fields[i]);
		if (!ops->fields[i])
			return NULL;
	}
	if (kind->render == render_stack) {
		if (ops->fields[0] != &cls->fields[cls->field_count - 1])
			return NULL;
		SX_TRY(free_stack_length(cls, min_size));
	}
	if (cls->ops)
		ops->ops = *cls->ops;
	ops->ops.render = kind->render;
	cls->ops = &ops->ops;
	return NULL;
}

struct sx_error *sx_calls_adopt(struct sx_class *cls, uint32_t *min_size)
{
	for (size_t i = 0; i < SX_COUNT(kinds); i++)
		if (!strcmp(cls->name, kinds[i].name))
			return adopt(cls, &kinds[i], min_size);
	return NULL;
}
