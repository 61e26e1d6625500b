/* Shapes to classes, and records to events. */
#include <fnmatch.h>

#include "read/ftrace/text_parse.h"

#define AT(member) offsetof(struct sx_text_record, member)

static const struct sx_type argument_type = { SX_INT, SX_SHOW_HEX, 64 };
static const struct sx_type address_type = { SX_INT, SX_SHOW_SYMBOL, 64 };

static const struct sx_text_record *record_of(const struct sx_event *event)
{
	return (const void *)event->aux;
}

static bool render(const struct sx_class *cls, const struct sx_event *event, struct sx_buf *out)
{
	size_t at = record_of(event)->text_at;

	sx_buf_put(out, event->data + at, event->size - at);
	return true;
}

/* As the kernel prints it, also where the text is trace-cmd's. */
static bool render_syscall(const struct sx_class *cls, const struct sx_event *event,
			   struct sx_buf *out)
{
	bool is_entry = sx_starts_with(cls->short_name, "sys_enter_");

	sx_buf_text(out, "sys_");
	sx_buf_text(out, cls->short_name + strlen(is_entry ? "sys_enter_" : "sys_exit_"));
	sx_buf_text(out, is_entry ? "(" : " -> ");
	render(cls, event, out);
	sx_buf_text(out, is_entry ? ")" : "");
	return true;
}

static const struct sx_class_ops plain_ops = { .render = render };
static const struct sx_class_ops syscall_ops = { .render = render_syscall };

/* The kernel writes "<...>" once it has forgotten a name, which other events may still give. */
static struct sx_span get_comm(const struct sx_event *event, const struct sx_field *field)
{
	struct sx_span comm = { event->data, record_of(event)->comm_size };

	if (SX_LIKELY(comm.size && !sx_span_is(comm, "<...>")))
		return comm;

	const struct sx_source *source = event->cls->source;
	const struct sx_task *task =
		sx_tasks_at(&source->tasks, event->tid, sx_wrap_sub(event->ts, source->shift));

	return task && task->name.data ? task->name : sx_span_of("<...>");
}

/* Such a field has its reading in @access.size. */
static int64_t get_word(const struct sx_event *event, const struct sx_field *field)
{
	uint32_t place = sx_load32(event->aux + field->access.offset, false);
	const uint8_t *word = event->data + (place & 0xffff);

	return sx_text_read((struct sx_text){ word, word + (place >> 16) }, field->access.size);
}

static unsigned best_reading(const struct sx_text_field *from)
{
	return from->readings & -from->readings;
}

static void make_int(struct sx_field *field, uint32_t offset, unsigned bytes, bool is_signed,
		     enum sx_show show)
{
	field->type = sx_type_int(8 * bytes, is_signed, show);
	field->access = sx_access_int(offset, bytes, is_signed, false);
	field->access.base = SX_BASE_AUX;
}

static void make_word(struct sx_field *field, uint32_t offset, unsigned reading)
{
	bool is_hex = reading & (SX_READS_PREFIXED | SX_READS_ADDRESS);

	field->type = reading == SX_READS_BOOL ?
			      sx_type_int(8, false, SX_SHOW_BOOL) :
			      sx_type_int(64, reading == SX_READS_SIGNED,
					  is_hex ? SX_SHOW_HEX : SX_SHOW_DECIMAL);
	field->access = (struct sx_access){ SX_LOAD_GET, SX_BASE_AUX, .offset = offset,
					    .size = reading, .get = get_word };
}

static void make_payload(struct sx_field *field, const struct sx_text_field *from)
{
	uint32_t offset = AT(slots) + from->offset;
	char letter = from->letter;

	if (from->readings) {
		make_word(field, offset, best_reading(from));
	} else if (strchr("sSv", letter)) {
		field->type = SX_TYPE_STRING;
		field->access =
			(struct sx_access){ SX_LOAD_DATA_LOC, SX_BASE_AUX, .offset = offset };
	} else if (strchr("AB", letter)) {
		field->type = (struct sx_type){ SX_ARRAY, .length = SX_TEXT_ARGUMENTS,
						.element = &argument_type };
		field->access = (struct sx_access){ SX_LOAD_FIXED, SX_BASE_AUX, .offset = offset,
						    .size = SX_TEXT_MAX_SLOT };
	} else {
		enum sx_show show = strchr("xX", letter) ? SX_SHOW_HEX : SX_SHOW_DECIMAL;

		make_int(field, offset, sx_text_slot_size(letter), strchr("dlEITRC", letter),
			 letter == 'o' ? SX_SHOW_OCTAL : show);
		field->type.meaning = sx_text_meaning(letter);
	}
}

static struct sx_field *add_common(struct sx_field **next, const char *name)
{
	(*next)->name = name;
	(*next)->scope = SX_SCOPE_COMMON;
	(*next)->is_minor = true;
	return (*next)++;
}

/* Returns the first payload field. */
static struct sx_field *make_context(struct sx_class *cls, const struct sx_text_shape *shape)
{
	struct sx_field *next = cls->fields, *field;

	if (shape->has_flags) {
		cls->roles[SX_ROLE_IRQ_FLAGS] = field = add_common(&next, "common_flags");
		make_int(field, AT(flags), 1, false, SX_SHOW_DECIMAL);
		cls->roles[SX_ROLE_PREEMPT_COUNT] = field =
			add_common(&next, "common_preempt_count");
		make_int(field, AT(preempt_count), 1, false, SX_SHOW_DECIMAL);
	}
	make_int(add_common(&next, "common_pid"), AT(tid), 4, true, SX_SHOW_DECIMAL);
	cls->roles[SX_ROLE_COMM] = field = add_common(&next, "common_comm");
	field->type = SX_TYPE_STRING;
	field->access = (struct sx_access){ SX_LOAD_GET_SPAN, .get_span = get_comm };
	if (shape->has_chain) {
		cls->roles[SX_ROLE_CALLCHAIN] = field = next++;
		field->name = "callchain";
		field->scope = SX_SCOPE_CONTEXT;
		field->type =
			(struct sx_type){ SX_ARRAY, .is_dynamic = true, .element = &address_type };
		field->access =
			(struct sx_access){ SX_LOAD_GET_SPAN, .get_span = sx_text_get_chain };
	}
	return next;
}

struct sx_error *sx_text_add_class(struct sx_source *source, struct sx_text_shape *shape)
{
	size_t count = 2 + 2 * shape->has_flags + shape->has_chain + shape->field_count;

	SX_TRY(sx_source_add_class(source, shape->name, count, &shape->cls));

	struct sx_class *cls = shape->cls;
	struct sx_field *payload = make_context(cls, shape);

	for (size_t i = 0; i < shape->field_count; i++) {
		payload[i].name = (const char *)shape->fields[i].name.data;
		make_payload(&payload[i], &shape->fields[i]);
	}
	cls->count = shape->count;
	if (shape->is_sample) {
		payload[0].type.show = SX_SHOW_SYMBOL;
		cls->roles[SX_ROLE_IP] = &payload[0];
		cls->roles[SX_ROLE_PERIOD] = &payload[1];
		return NULL;
	}
	cls->is_tracepoint = true;
	if (strchr(cls->name, ':'))
		cls->short_name = strchr(cls->name, ':') + 1;

	bool is_syscall = !fnmatch("syscalls:sys_@(enter|exit)_*", cls->name, FNM_EXTMATCH);

	cls->ops = is_syscall && source->tracer == SX_TRACER_FTRACE ? &syscall_ops : &plain_ops;
	return NULL;
}

bool sx_text_class_fits(const struct sx_text_shape *shape)
{
	const struct sx_class *cls = shape->cls;

	if (!cls || shape->has_flags != !!cls->roles[SX_ROLE_IRQ_FLAGS] ||
	    shape->has_chain != !!cls->roles[SX_ROLE_CALLCHAIN])
		return false;

	const struct sx_field *payload = cls->fields + cls->field_count - shape->field_count;

	for (size_t i = 0; i < shape->field_count; i++)
		if (payload[i].access.load == SX_LOAD_GET &&
		    payload[i].access.size != best_reading(&shape->fields[i]))
			return false;
	return true;
}

struct sx_error *sx_text_emit(const struct sx_source *source, const struct sx_text_parser *parser,
			      const uint8_t *input, struct sx_span *records, struct sx_batch *batch)
{
	const uint8_t *at = records->data, *end = at + records->size;

	while (at < end && batch->events.count < SX_BATCH_EVENTS) {
		const struct sx_text_record *r = (const void *)at;

		__builtin_prefetch(at + 1024);
		if (SX_UNLIKELY(r->shape == SX_TEXT_LOSS))
			SX_TRY(sx_batch_add_loss(batch, source, r->ts, r->cpu,
						 (struct sx_loss){ r->line }));
		else
			batch->events.items[batch->events.count++] =
				(struct sx_event){ r->ts,
						   parser->shapes.items[r->shape].cls,
						   (r->holds_line ? at : input) + r->line,
						   at,
						   r->line_size,
						   r->cpu,
						   r->tid,
						   r->pid };
		at += r->size;
	}
	*records = (struct sx_span){ at, end - at };
	return NULL;
}
