/* The text of babeltrace2 2.1: [time] (+delta) host name: { packet }, { contexts }, { payload } */
#include <time.h>

#include "base/escape.h"
#include "write/babeltrace_value.h"

enum { STAMP_ROOM = 8 * SX_BLOCK, CYCLE_DIGITS = 20, DELTA_DIGITS = 12, NS = 1000000000 };

struct step {
	struct sx_piece before;
	const struct sx_field *field;
	enum { SIGNED, UNSIGNED, HEX, FIXED_TEXT, CPU, FLOAT, TEXT, OTHER } kind;
};

enum { HEADS = 8, HEAD_BYTES = 64, HEAD_ROOM = 6 * SX_BLOCK };

/* The text of a class's first steps: the CPU, and contexts that seldom change. */
struct head {
	int64_t cpu;
	size_t size;
	uint8_t context[HEAD_BYTES];
	char text[HEAD_ROOM];
};

struct plan {
	bool has_time, is_ctf, is_ctf2;
	struct step *steps;
	size_t step_count;
	size_t head_steps, head_bytes;
	struct head *heads; /* by CPU; NULL: the class has no such contexts */
	struct sx_piece end;
	size_t room; /* for a line, less its values of the kinds from TEXT on */
};

/* A pen's state. Times are in nanoseconds, or with --clock-cycles in cycles. */
struct stamps {
	uint64_t first, previous;
	size_t first_delta; /* where the chunk's first delta is in the output; 0: it has none */
	uint64_t second; /* in nanoseconds, for which @prefix holds */
	size_t prefix_size;
	char prefix[2 * SX_BLOCK];
};

/* The printer's state. */
struct shared {
	struct sx_memo label_orders;
	/* For amend(): the time of the last event written. */
	bool has_previous;
	uint64_t previous;
};

/* babeltrace2 leaves these texts as they are. Of control characters, only newlines stay here. */
static void put_lines(struct sx_buf *out, const char *text)
{
	while (*text) {
		size_t size = strcspn(text, "\n"), breaks = strspn(text + size, "\n");

		sx_escape_terminal(out, (struct sx_span){ (const uint8_t *)text, size });
		sx_buf_repeat(out, '\n', breaks);
		text += size + breaks;
	}
}

static void put_origin(struct sx_buf *out, const struct sx_source *source, bool is_ctf)
{
	const struct sx_setting *host = sx_source_setting(source, "hostname");
	const struct sx_setting *name = sx_source_setting(source, "procname");
	const struct sx_setting *pid = sx_source_setting(source, "vpid");
	const char *texts[] = { is_ctf ? (host ? host->text : NULL) : source->hostname,
				name ? name->text : NULL };
	bool has_part = false;

	for (size_t i = 0; i < SX_COUNT(texts); i++) {
		if (!texts[i])
			continue;
		sx_buf_text(out, has_part ? ":" : "");
		put_lines(out, texts[i]);
		has_part = true;
	}
	if (pid && !pid->text) {
		sx_buf_printf(out, "%s(%lld)", has_part ? ":" : "", (long long)pid->number);
		has_part = true;
	}
	sx_buf_text(out, has_part ? " " : "");
}

static int kind_of(const struct sx_field *field)
{
	const struct sx_type *type = &field->type;

	if (type->kind == SX_STRING)
		return field->access.load == SX_LOAD_FIXED && field->access.size <= 256 ?
			       FIXED_TEXT :
			       TEXT;
	if (type->kind == SX_FLOAT)
		return FLOAT;
	if (type->kind != SX_INT || type->meaning)
		return OTHER;
	if (type->show == SX_SHOW_DECIMAL)
		return type->is_signed ? SIGNED : UNSIGNED;
	return type->show == SX_SHOW_HEX ? HEX : OTHER;
}

/* End the text so far as what goes before a value. */
static void add_step(struct sx_pen *pen, struct plan *plan, const struct sx_field *field)
{
	struct step *step = &plan->steps[plan->step_count++];
	int kind = field ? kind_of(field) : CPU;
	const char *quote = kind == TEXT || kind == FIXED_TEXT ? "\"" : "";

	sx_escape_terminal(&pen->scratch, sx_span_of(field ? field->name : "cpu_id"));
	sx_buf_printf(&pen->scratch, " = %s", quote);
	*step = (struct step){ sx_pen_piece(pen), field, kind };
	sx_buf_text(&pen->scratch, quote);
	plan->room += step->before.size +
		      (kind == FIXED_TEXT ? sx_bt_string_room(field->access.size) : SX_NUMBER_ROOM);
}

static void plan_scopes(struct sx_pen *pen, struct plan *plan, const struct sx_class *cls)
{
	struct sx_buf *text = &pen->scratch;
	const char *opening = "{ ";
	/* These get their braces even with nothing in them. */
	unsigned declared = plan->is_ctf ? cls->native->declared_scopes : 1 << SX_SCOPE_PAYLOAD;

	if (!plan->is_ctf) {
		sx_buf_text(text, "{ ");
		add_step(pen, plan, NULL);
		sx_buf_text(text, " }");
		opening = ", { ";
	}
	for (int scope = 0; scope <= SX_SCOPE_PAYLOAD; scope++) {
		size_t first = plan->step_count;

		for (size_t i = 0; i < cls->field_count; i++) {
			if (cls->fields[i].scope != scope || cls->fields[i].is_minor)
				continue;
			sx_buf_text(text, plan->step_count > first ? ", " : opening);
			add_step(pen, plan, &cls->fields[i]);
		}
		if (plan->step_count == first && !(declared >> scope & 1))
			continue;
		sx_buf_text(text, plan->step_count > first ? " " : opening);
		sx_buf_char(text, '}');
		opening = ", { ";
	}
}

/* LTTng's lines start with a number from the packet, then the event's first bytes. */
static void plan_head(struct sx_pen *pen, struct plan *plan)
{
	const struct step *steps = plan->steps;

	if (!plan->step_count || steps->kind != UNSIGNED || steps->field->scope != SX_SCOPE_PACKET)
		return;
	for (plan->head_steps = 1; plan->head_steps < plan->step_count; plan->head_steps++) {
		const struct sx_field *field = steps[plan->head_steps].field;
		const struct sx_access *a = &field->access;

		if (field->scope != SX_SCOPE_COMMON || steps[plan->head_steps].kind > FIXED_TEXT ||
		    a->base != SX_BASE_DATA || a->load == SX_LOAD_GET ||
		    a->offset + a->size > HEAD_BYTES)
			break;
		plan->head_bytes = SX_MAX(plan->head_bytes, a->offset + a->size);
	}
	if (plan->head_bytes)
		plan->heads = sx_arena_new(&pen->arena, struct head, HEADS);
}

static void *make_plan(struct sx_pen *pen, const struct sx_class *cls)
{
	struct plan *plan = sx_arena_new(&pen->arena, struct plan, 1);

	if (!plan || !(plan->steps = sx_arena_new(&pen->arena, struct step, cls->field_count + 1)))
		return NULL;
	plan->has_time = !cls->native->lacks_time;
	plan->is_ctf = cls->source->is_ctf;
	plan->is_ctf2 = !strcmp(cls->source->format, "ctf2");
	put_origin(&pen->scratch, cls->source, plan->is_ctf);
	sx_escape_terminal(&pen->scratch, sx_span_of(cls->name));
	sx_buf_text(&pen->scratch, ": ");
	plan_scopes(pen, plan, cls);
	plan_head(pen, plan);
	sx_buf_char(&pen->scratch, '\n');
	plan->end = sx_pen_piece(pen);
	plan->room += plan->end.size + STAMP_ROOM;
	return plan;
}

/* At least @width digits, which is at most 24. */
static char *put_padded(char *at, uint64_t value, size_t width)
{
	char digits[2 * SX_BLOCK];
	size_t size = sx_put_u64(digits, value) - digits;

	memset(at, '0', 24);
	return sx_put_piece(at + SX_MAX(width, size) - size, (struct sx_piece){ digits, size });
}

static void make_prefix(struct stamps *stamps, const struct sx_print_options *options, int64_t ts)
{
	time_t second = ts / NS;
	struct tm parts;

	stamps->second = ts - ts % NS;
	stamps->prefix_size = 0;
	if (!options->clock_seconds && second == ts / NS &&
	    (options->clock_gmt ? gmtime_r : localtime_r)(&second, &parts))
		stamps->prefix_size = strftime(stamps->prefix, SX_BLOCK,
					       options->clock_date ? "%F %T." : "%T.", &parts);
	if (!stamps->prefix_size)
		stamps->prefix_size =
			stpcpy(sx_put_u64(stamps->prefix, ts / NS), ".") - stamps->prefix;
}

SX_INLINE char *put_fraction(char *at, uint32_t ns)
{
	*at = '0' + ns / 100000000;
	sx_store_digits(at + 1, sx_digits8(ns % 100000000));
	return at + 9;
}

SX_INLINE char *put_time(char *at, struct stamps *stamps, const struct sx_print_options *options,
			 int64_t ts)
{
	if (SX_UNLIKELY(ts < 0))
		return sx_put_seconds(at, ts);
	if (SX_UNLIKELY(ts - stamps->second >= NS || !stamps->prefix_size))
		make_prefix(stamps, options, ts);
	memcpy(at, stamps->prefix, SX_BLOCK);
	return put_fraction(at + stamps->prefix_size, ts - stamps->second);
}

SX_INLINE char *put_delta(char *at, const struct sx_print_options *options, uint64_t delta)
{
	if (options->clock_cycles)
		return put_padded(at, delta, DELTA_DIGITS);
	if (SX_UNLIKELY(delta >= NS))
		return put_fraction(stpcpy(sx_put_u64(at, delta / NS), "."), delta % NS);
	return put_fraction(mempcpy(at, "0.", 2), delta);
}

static const char *unknown_delta(const struct sx_print_options *options)
{
	return options->clock_cycles ? "????????????" : "?.?????????";
}

static uint64_t cycles_of(const struct sx_event *event)
{
	const struct sx_class_ops *ops = event->cls->native->ops;

	if (ops && ops->cycles)
		return ops->cycles(event);
	return (uint64_t)event->ts - event->cls->source->clock.zero_ns;
}

SX_INLINE char *put_stamp(char *at, struct sx_pen *pen, const struct sx_event *event)
{
	const struct sx_print_options *options = &pen->printer->options;
	struct stamps *stamps = pen->state;
	uint64_t now = options->clock_cycles ? cycles_of(event) : (uint64_t)event->ts;

	*at++ = '[';
	at = options->clock_cycles ? put_padded(at, now, CYCLE_DIGITS) :
				     put_time(at, stamps, options, event->ts);
	memcpy(at, "] (+", 4);
	if (options->no_delta)
		return at + 2;
	at += 4;
	if (SX_LIKELY(stamps->first_delta)) {
		at = put_delta(at, options, now - stamps->previous);
	} else {
		stamps->first = now;
		stamps->first_delta = at - pen->out.data;
		at = stpcpy(at, unknown_delta(options));
	}
	stamps->previous = now;
	return mempcpy(at, ") ", 2);
}

/* The put_*() functions of values return where the line goes on, with room for it, or NULL. */
static __attribute__((noinline)) char *put_other(char *at, struct sx_pen *pen,
						 const struct plan *plan, const struct step *step,
						 const struct sx_event *event)
{
	struct shared *shared = pen->printer->state;
	struct sx_buf *out = &pen->out;

	if (step->kind == CPU)
		return sx_put_i64(at, event->cpu);
	if (step->kind == FLOAT)
		return sx_bt_put_float(at, sx_field_value(event, step->field).real);
	out->size = at - out->data;
	sx_bt_value(&(struct sx_bt_writer){ out, &shared->label_orders, plan->is_ctf2 },
		    SX_VALUE_OF(event, step->field));
	return sx_buf_room(out, plan->room);
}

SX_INLINE char *put_text(char *at, struct sx_buf *out, const struct plan *plan,
			 const struct sx_field *field, const struct sx_event *event)
{
	struct sx_span text = sx_field_span(event, field);

	out->size = at - out->data;
	at = sx_buf_room(out, plan->room + sx_bt_string_room(text.size));
	return at ? sx_bt_put_text(at, text, sx_event_readable(event, text)) : NULL;
}

SX_INLINE char *put_steps(char *at, struct sx_pen *pen, const struct plan *plan, size_t from,
			  size_t to, const struct sx_event *event)
{
	for (const struct step *step = plan->steps + from, *end = plan->steps + to; step < end;
	     step++) {
		const struct sx_field *field = step->field;

		at = sx_put_piece(at, step->before);
		if (step->kind <= UNSIGNED) {
			at = sx_put_decimal(at, sx_field_int(event, field), step->kind == SIGNED);
		} else if (step->kind == HEX) {
			at = sx_bt_put_hex(at, &field->type, sx_field_int(event, field));
		} else if (step->kind == FIXED_TEXT) {
			struct sx_span text = { sx_access_place(event, &field->access),
						field->access.size };

			at = sx_bt_put_text(at, text, text.data + text.size);
		} else {
			at = step->kind == TEXT ? put_text(at, &pen->out, plan, field, event) :
						  put_other(at, pen, plan, step, event);
			if (!at)
				break;
		}
	}
	return at;
}

static char *put_head(char *at, struct sx_pen *pen, const struct plan *plan,
		      const struct sx_event *event)
{
	int64_t cpu = sx_field_int(event, plan->steps->field);
	struct head *head = &plan->heads[(uint64_t)cpu % HEADS];

	if (head->size && head->cpu == cpu && !memcmp(head->context, event->data, plan->head_bytes))
		return sx_put_piece(at, (struct sx_piece){ head->text, head->size });

	char *end = put_steps(at, pen, plan, 0, plan->head_steps, event);

	if (end - at <= HEAD_ROOM) {
		head->cpu = cpu;
		head->size = end - at;
		memcpy(head->context, event->data, plan->head_bytes);
		memcpy(head->text, at, head->size);
	}
	return end;
}

SX_INLINE void put_line(struct sx_pen *pen, const void *context, const struct sx_event *event)
{
	const struct plan *plan = context;
	char *at = sx_buf_room(&pen->out, plan->room);

	if (SX_UNLIKELY(!at))
		return;
	if (plan->has_time)
		at = put_stamp(at, pen, event);
	if (plan->heads)
		at = put_head(at, pen, plan, event);
	at = put_steps(at, pen, plan, plan->heads ? plan->head_steps : 0, plan->step_count, event);
	if (SX_LIKELY(at))
		pen->out.size = sx_put_piece(at, plan->end) - pen->out.data;
}

static struct sx_error *format_babeltrace(struct sx_pen *pen, const struct sx_chunk *chunk)
{
	if (!pen->state)
		pen->state = SX_NEED(sx_arena_new(&pen->arena, struct stamps, 1));
	((struct stamps *)pen->state)->first_delta = 0;
	return sx_pen_lines(pen, chunk, make_plan, put_line);
}

/* Fill in the chunk's first delta, now that the time before it is known. */
static void amend_babeltrace(struct sx_pen *pen)
{
	const struct sx_print_options *options = &pen->printer->options;
	const struct stamps *stamps = pen->state;
	struct shared *shared = pen->printer->state;
	struct sx_buf *out = &pen->out;
	char text[STAMP_ROOM];

	if (!stamps->first_delta || !sx_buf_room(out, sizeof(text)))
		return;
	if (shared->has_previous) {
		size_t size = put_delta(text, options, stamps->first - shared->previous) - text;
		size_t old_size = strlen(unknown_delta(options));
		char *at = out->data + stamps->first_delta;

		if (size != old_size)
			memmove(at + size, at + old_size,
				out->size - stamps->first_delta - old_size);
		memcpy(at, text, size);
		out->size += size - old_size;
	}
	shared->has_previous = true;
	shared->previous = stamps->previous;
}

static struct sx_error *open_babeltrace(struct sx_printer *printer)
{
	tzset();
	printer->query.as_babeltrace = true;
	printer->state = SX_NEED(calloc(1, sizeof(struct shared)));
	return NULL;
}

static void close_babeltrace(struct sx_printer *printer)
{
	struct shared *shared = printer->state;

	if (shared)
		sx_memo_fini(&shared->label_orders);
	free(shared);
}

const struct sx_sink sx_babeltrace_sink = { open_babeltrace, format_babeltrace, close_babeltrace,
					    amend_babeltrace };
