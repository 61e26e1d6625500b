/* The strings that a trace lists by address, and the records of trace_printk(). */
#include "base/workers.h"
#include "tracepoint/printf.h"
#include "tracepoint/scan.h"

/* The kernel escapes only these, so any other backslash stands for itself. */
static char *unquote(struct sx_arena *arena, struct sx_span text)
{
	char *copy = sx_arena_copy(arena, text.data, text.size), *to = copy;

	for (const char *at = copy; copy && *at; at++) {
		bool is_escape = *at == '\\' && at[1] && strchr("nt\"", at[1]);

		at += is_escape;
		*to++ = !is_escape || *at == '"' ? *at : (*at == 'n' ? '\n' : '\t');
	}
	if (copy)
		*to = '\0';
	return copy;
}

/* 0xADDRESS : "TEXT" */
static void add_line(struct sx_tracepoints *set, struct sx_span line)
{
	uint64_t address, *place;

	line = sx_span_trim(line);
	if (!sx_take_prefix(&line, "0x") || !sx_take_number(&line, 16, &address) ||
	    !sx_take_prefix(&line, ":") || !sx_take_prefix(&line, "\"") || address == UINT64_MAX)
		return;
	line.size -= line.size && line.data[line.size - 1] == '"';
	if ((place = sx_map_insert(&set->printk_strings, address)))
		*place = (uintptr_t)unquote(&set->arena, line);
}

static void read_strings(struct sx_tracepoints *set)
{
	SX_LOCK(&set->lock);

	if (set->has_read_printk)
		return;
	sx_vec_each(each, &set->printk_texts)
		for (struct sx_span text = *each, line; sx_next_line(&text, &line);)
			add_line(set, line);
	set->has_read_printk = true;
}

static const char *find_string(struct sx_tracepoints *set, uint64_t address)
{
	if (!set->has_read_printk)
		read_strings(set);

	const uint64_t *place = sx_map_find(&set->printk_strings, address);

	return place ? (const char *)(uintptr_t)*place : NULL;
}

bool sx_put_kernel_string(struct sx_tracepoints *set, uint64_t address, struct sx_buf *out)
{
	const char *text = find_string(set, address);

	if (text || !address)
		sx_buf_text(out, text ? text : "(null)");
	else
		sx_put_address(out, address);
	return text;
}

/* An argument is aligned to its size, but to no more than 4. */
static uint64_t take_integer(struct sx_cursor *c, unsigned bytes)
{
	sx_cursor_take(c, -c->at & (SX_MIN(bytes, 4U) - 1));
	return sx_cursor_uint(c, bytes);
}

static void put_argument(const struct sx_format *format, struct sx_spec spec, struct sx_cursor *c,
			 struct sx_buf *out)
{
	unsigned kernel = sx_source_kernel(format->set->source);
	/* Since 4.16 a pointer that must be followed is printed at once, and stored as text. */
	bool is_printed = sx_spec_reads_memory(&spec) && (!kernel || kernel >= SX_KERNEL(4, 16));
	size_t from = out->size;

	if (spec.takes_width)
		sx_spec_set_width(&spec, take_integer(c, 4));
	if (spec.takes_precision)
		sx_spec_set_precision(&spec, take_integer(c, 4));
	if (spec.conversion == 's' || is_printed) {
		sx_buf_text(out, sx_cursor_string(c));
		if (!is_printed)
			sx_put_fit(&spec, from, out);
	} else {
		sx_put_number(format, &spec,
			      take_integer(c, spec.conversion == 'c' ? 1 : spec.bytes), out);
	}
	if (c->overrun) {
		out->size = from;
		sx_buf_char(out, '?');
	}
}

void sx_put_printk(const struct sx_format *format, uint64_t address, struct sx_span arguments,
		   struct sx_buf *out)
{
	struct sx_cursor c = { arguments.data, arguments.size, .swap = format->set->swap };
	const char *found = find_string(format->set, address);

	if (!found) {
		sx_buf_text(out, "(no printk format at ");
		sx_put_address(out, address);
		sx_buf_text(out, ") ");
		return sx_put_bytes(out, arguments, "");
	}
	for (struct sx_span text = sx_span_of(found); text.size;) {
		sx_buf_span(out, sx_take_until(&text, '%'));

		struct sx_spec spec = sx_spec_take(&text, format->long_bytes);

		if (!spec.conversion)
			return;
		if (spec.conversion == '%')
			sx_buf_char(out, '%');
		else
			put_argument(format, spec, &c, out);
	}
}
