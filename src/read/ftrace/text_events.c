/* From the word that names an event to its forms, and from its fields to its shape. */
#include <fnmatch.h>

#include "read/ftrace/text_parse.h"

enum { MAX_NAME = 200 };

/* A token is a name with what follows it: "NAME:", or the kernel's "sys_NAME(" or "sys_NAME ". */
static const char *full_name(struct sx_arena *arena, struct sx_span token, bool is_perf)
{
	const char *name = sx_arena_copy(arena, token.data, token.size - 1);
	uint8_t last = token.data[token.size - 1];

	if (name && last != ':')
		return sx_arena_printf(arena, "syscalls:sys_%s_%s", last == '(' ? "enter" : "exit",
				       name + strlen("sys_"));

	const char *system = name && !is_perf ? sx_text_system(name) : NULL;

	return system ? sx_arena_printf(arena, "%s:%s", system, name) : name;
}

static enum sx_text_kind kind_of(const char *name, bool is_perf)
{
	const char *colon = strchr(name, ':');

	if (sx_starts_with(name, "PERF_RECORD"))
		return SX_TEXT_PERF_RECORD;
	/* "cycles:ppp" has modifiers where a tracepoint has its name. */
	if (is_perf &&
	    (!colon || strchr(name, '/') || !colon[1 + strspn(colon + 1, "ukhIGHpPSDW")]))
		return SX_TEXT_SAMPLE;
	if (sx_starts_with(name, "syscalls:sys_enter_"))
		return SX_TEXT_SYSCALL;
	return fnmatch("ftrace:@(*print|bputs|*_stack)", name, FNM_EXTMATCH) ? SX_TEXT_PLAIN :
									       SX_TEXT_MESSAGE;
}

static struct sx_error *too_many_shapes(void)
{
	return sx_error_new(SX_ERR_LIMIT, "it has over %d kinds of event, by name and fields",
			    SX_TEXT_MAX_SHAPES);
}

static struct sx_error *add_event(struct sx_text_parser *p, struct sx_span token, bool is_perf,
				  struct sx_text_event **out)
{
	struct sx_text_event *event = SX_NEED(sx_arena_new(&p->arena, struct sx_text_event, 1));

	if (p->events.count == 2 * SX_TEXT_MAX_SHAPES)
		return too_many_shapes();
	event->name = SX_NEED(full_name(&p->arena, token, is_perf));
	event->kind = kind_of(event->name, is_perf);
	for (const char *const *form = sx_text_forms(event->name); *form; form++)
		SX_TRY(sx_text_compile(*form, &p->arena, &event->forms[event->form_count++]));
	SX_NEED(sx_pool_add(&p->tokens, token) >= 0);
	SX_NEED(sx_vec_push(&p->events, event));
	*out = event;
	return NULL;
}

/* The kernel prints some events without their names. */
static struct sx_span token_of_nameless(struct sx_text *rest)
{
	struct sx_text name = { rest->at, rest->at };

	while (name.end < rest->end && name.end - name.at < MAX_NAME && sx_is_word(*name.end))
		name.end++;

	struct sx_text after = { name.end, rest->end };
	bool is_entry = sx_text_ends(after, ")") && sx_text_take(&after, "(");

	if (sx_text_starts(name, "sys_") && (is_entry || sx_text_take(&after, " -> "))) {
		*rest = (struct sx_text){ after.at, after.end - is_entry };
		return (struct sx_span){ name.at, name.end + 1 - name.at };
	}
	if (sx_text_starts(*rest, "<stack trace>"))
		return sx_span_of("kernel_stack:");
	if (sx_text_starts(*rest, "<user stack trace>"))
		return sx_span_of("user_stack:");
	if (sx_text_starts(*rest, "# ") && sx_text_find(*rest, " buf:"))
		return sx_span_of("raw_data:");
	return sx_span_of(sx_text_find(*rest, " <-") ? "function:" : "bprint:");
}

SX_INLINE struct sx_span take_token(struct sx_text_head *head)
{
	struct sx_text *rest = &head->rest, word = { rest->at, sx_text_until(*rest, ' ') };
	struct sx_span token = sx_text_span(word);

	if (SX_UNLIKELY(head->is_graph))
		return sx_span_of(sx_text_find(*rest, "  }") ? "funcgraph_exit:" :
							       "funcgraph_entry:");
	if (head->is_perf && sx_text_starts(word, "PERF_RECORD_"))
		return sx_span_of("PERF_RECORD:");
	if (token.size < 2 || token.size > MAX_NAME || word.end[-1] != ':' ||
	    (!head->is_perf && sx_text_starts(word, "sys_") && memchr(word.at, '(', token.size)))
		return token_of_nameless(rest);
	/* A marker starts with its writer, which Android kernels without symbols call "0". */
	if (sx_span_is(token, "tracing_mark_write:") || sx_span_is(token, "0:"))
		return sx_span_of("print:");
	rest->at = word.end;
	sx_text_skip_blanks(rest);
	return token;
}

struct sx_error *sx_text_identify(struct sx_text_parser *p, struct sx_text_head *head,
				  uint64_t *period, struct sx_text_event **out)
{
	struct sx_text rest = head->rest;

	if (head->is_perf && sx_text_take_decimal(&rest, period) && sx_text_take(&rest, " ")) {
		sx_text_skip_blanks(&rest);
		head->rest = rest;
	} else {
		*period = 1;
	}

	const uint8_t *start = head->rest.at;
	struct sx_span token = take_token(head);
	int32_t id = sx_pool_find(&p->tokens, token);

	if (SX_LIKELY(id >= 0))
		*out = p->events.items[id];
	else
		SX_TRY(add_event(p, token, head->is_perf && token.data == start, out));
	/* trace-cmd pads the name before a call tree, whose first column may be blank. */
	if (SX_UNLIKELY(sx_text_starts(head->rest, "|")) && token.data == start)
		head->rest.at = SX_MAX(head->rest.at - 14, start + token.size);
	return NULL;
}

static struct sx_error *add_field(struct sx_text_parser *p, struct sx_text_shape *shape,
				  struct sx_text_field field)
{
	const char *format = field.letter == 'S' ? "__%.*s_val" : "%.*s";
	const char *name =
		SX_NEED(sx_arena_printf(&p->arena, format, (int)field.name.size, field.name.data));

	for (size_t i = 0; i < shape->field_count; i++)
		if (sx_span_is(shape->fields[i].name, name))
			name = SX_NEED(
				sx_arena_printf(&p->arena, "%s_%zu", name, shape->field_count));
	field.name = sx_span_of(name);
	field.readings = field.letter == 'v' ? SX_READS_ANY : 0;
	shape->has_words |= field.letter == 'v';
	shape->fields[shape->field_count++] = field;
	return NULL;
}

static struct sx_error *add_shape(struct sx_text_parser *p, const struct sx_text_event *event,
				  size_t form, const struct sx_text_values *values)
{
	const struct sx_text_step *steps =
		form < event->form_count ? event->forms[form].steps : NULL;
	size_t step_count = 0;

	if (p->shapes.count == SX_TEXT_MAX_SHAPES)
		return too_many_shapes();
	while (steps && steps[step_count].field.letter)
		step_count++;

	struct sx_text_shape *shape = SX_NEED(sx_vec_add(&p->shapes));

	shape->name = event->name;
	shape->is_sample = event->kind == SX_TEXT_SAMPLE;
	shape->fields =
		SX_NEED(sx_arena_new(&p->arena, struct sx_text_field, step_count + values->count));
	for (size_t i = 0; i < step_count; i++)
		if (steps[i].field.name.size)
			SX_TRY(add_field(p, shape, steps[i].field));
	for (size_t i = 0; i < values->count; i++)
		SX_TRY(add_field(p, shape, values->named[i]));
	return NULL;
}

/* A signature is the same in every parser: the name, the form and the fields after it. */
static struct sx_error *look_up_shape(struct sx_text_parser *p, const struct sx_text_event *event,
				      size_t form, const struct sx_text_values *values,
				      uint32_t *out)
{
	struct sx_buf *key = &p->scratch;

	key->size = 0;
	sx_buf_text(key, event->name);
	sx_buf_char(key, form);
	for (size_t i = 0; i < values->count; i++) {
		sx_buf_span(key, values->named[i].name);
		sx_buf_put(key, (char[]){ '=', values->named[i].letter }, 2);
	}
	SX_NEED(!key->failed);

	int32_t id =
		sx_pool_add(&p->signatures, (struct sx_span){ (uint8_t *)key->data, key->size });

	SX_NEED(id >= 0);
	*out = id;
	return (size_t)id < p->shapes.count ? NULL : add_shape(p, event, form, values);
}

static void split(const struct sx_text_event *event, struct sx_text text, bool has_form,
		  struct sx_text_values *values)
{
	struct sx_text first_line = { text.at, sx_text_until(text, '\n') };

	if (event->kind == SX_TEXT_SAMPLE ||
	    (event->kind == SX_TEXT_SYSCALL && sx_text_split_arguments(text, values)))
		return;
	sx_text_split_pairs(first_line, values);
	if (!has_form && !values->count)
		sx_text_add_text(values, sx_span_of("text"), 's', text);
}

static void narrow_readings(struct sx_text_shape *shape, const struct sx_text_values *values)
{
	for (struct sx_text_field *f = shape->fields; f < shape->fields + shape->field_count; f++) {
		if (f->readings) {
			uint32_t place = sx_load32(values->slots + f->offset, false);
			const uint8_t *word = values->line + (place & 0xffff);

			f->readings &=
				sx_text_readings((struct sx_text){ word, word + (place >> 16) });
		}
	}
}

struct sx_error *sx_text_find_shape(struct sx_text_parser *p, struct sx_text_event *event,
				    struct sx_text text, struct sx_text_values *values,
				    struct sx_text_shape **out)
{
	size_t form = 0;
	uint32_t id;

	while (form < event->form_count && !sx_text_match(&event->forms[form], &text, values))
		form++;

	bool has_form = form < event->form_count;

	if (!has_form || text.at != text.end)
		split(event, text, has_form, values);
	if (has_form && !values->count && event->shapes[form]) {
		id = event->shapes[form] - 1;
	} else {
		SX_TRY(look_up_shape(p, event, form, values, &id));
		if (has_form && !values->count)
			event->shapes[form] = id + 1;
	}
	*out = &p->shapes.items[id];
	if ((*out)->has_words)
		narrow_readings(*out, values);
	return NULL;
}
