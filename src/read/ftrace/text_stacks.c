/* The call chains of perf script, which name their own addresses. */
#include "read/ftrace/text_parse.h"

enum { MAX_FRAMES = 4096 };

static uint32_t add_string(struct sx_buf *strings, struct sx_text text)
{
	if (!strings->size)
		sx_buf_char(strings, '\0');
	if (text.at == text.end || sx_span_is(sx_text_span(text), "[unknown]"))
		return 0;

	uint32_t offset = strings->size;

	sx_buf_span(strings, sx_text_span(text));
	sx_buf_char(strings, '\0');
	return offset;
}

/* Cut "(OBJECT)" off the end; a C++ name and a path may hold parentheses of their own. */
static struct sx_text drop_object(struct sx_text *line)
{
	const uint8_t *open = line->end;

	for (int depth = 0; sx_text_ends(*line, ")") && open > line->at + 1;) {
		open--;
		depth += (*open == ')') - (*open == '(');
		if (!depth && open[-1] != ' ')
			break;
		if (!depth) {
			struct sx_text object = { open + 1, line->end - 1 };

			line->end = open - 1;
			return object;
		}
	}
	return (struct sx_text){ line->end, line->end };
}

bool sx_text_add_frame(struct sx_text_parser *p, struct sx_text line)
{
	uint64_t address, offset = 0;

	sx_text_skip_blanks(&line);
	if (line.end - line.at > SX_TEXT_MAX_LINE || p->addresses.size == 8 * MAX_FRAMES ||
	    !sx_text_take_hex(&line, &address) || (line.at < line.end && *line.at != ' '))
		return false;

	struct sx_text object = drop_object(&line);
	struct sx_text plus = { memrchr(line.at, '+', line.end - line.at), line.end };

	if (plus.at && sx_text_take(&plus, "+") && sx_text_starts(plus, "0x")) {
		line.end = plus.at - 1;
		sx_text_take_hex(&plus, &offset);
	}
	sx_text_skip_blanks(&line);
	if (sx_span_is(sx_text_span(object), "[kernel.kallsyms]"))
		object.at = object.end;

	struct sx_text_frame frame = { address - offset, add_string(&p->strings, line) };

	frame.object = add_string(&p->strings, object);
	sx_buf_put(&p->addresses, &address, sizeof(address));
	sx_buf_put(&p->frames, &frame, sizeof(frame));
	return true;
}

void sx_text_put_stack(struct sx_text_parser *p, uint32_t chain_start)
{
	struct sx_text_stack stack = { p->addresses.size / 8, chain_start };
	struct sx_buf *parts[] = { &p->addresses, &p->frames, &p->strings };

	sx_buf_put(&p->records, &stack, sizeof(stack));
	for (size_t i = 0; i < SX_COUNT(parts); i++) {
		sx_buf_put(&p->records, parts[i]->data, parts[i]->size);
		p->records.failed |= parts[i]->failed;
		parts[i]->size = 0;
	}
}

static const struct sx_text_stack *stack_of(const struct sx_event *event)
{
	const struct sx_text_record *record = (const void *)event->aux;

	return record && record->stack ? (const void *)(event->aux + record->stack) : NULL;
}

struct sx_span sx_text_get_chain(const struct sx_event *event, const struct sx_field *field)
{
	const struct sx_text_stack *stack = stack_of(event);

	return stack ? (struct sx_span){ stack->addresses + 8 * stack->chain_start,
					 8 * (stack->count - stack->chain_start) } :
		       sx_span_of("");
}

static bool find(struct sx_resolver *resolver, const struct sx_event *event, uint64_t address,
		 struct sx_symbol *out)
{
	const struct sx_text_stack *stack = event && !event->cls->is_dump ? stack_of(event) : NULL;

	for (size_t i = 0; stack && i < stack->count; i++) {
		if (sx_load64(stack->addresses + 8 * i, false) != address)
			continue;

		const struct sx_text_frame *frames =
			(const void *)(stack->addresses + 8 * stack->count);
		const char *strings = (const char *)(frames + stack->count);

		*out = (struct sx_symbol){ frames[i].name ? strings + frames[i].name : NULL,
					   frames[i].object ? strings + frames[i].object : NULL,
					   frames[i].start };
		return out->name || out->object;
	}
	return false;
}

static void close_resolver(struct sx_resolver *resolver)
{
	free(resolver);
}

struct sx_error *sx_text_add_resolver(struct sx_source *source)
{
	struct sx_resolver *resolver = SX_NEED(malloc(sizeof(*resolver)));

	*resolver = (struct sx_resolver){ find, close_resolver };
	sx_source_add_resolver(source, resolver);
	return NULL;
}
