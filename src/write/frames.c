#include "write/frames.h"

#include "base/escape.h"
#include "base/number.h"
#include "model/source.h"
#include "model/value.h"

/* Among its frames, perf puts small negative numbers that say whose the next ones are. */
#define FIRST_MARKER ((uint64_t)-4095)

const struct sx_field *sx_frames_field(const struct sx_class *cls)
{
	const struct sx_field *chain = cls->roles[SX_ROLE_CALLCHAIN];

	if (!chain || chain->type.kind != SX_ARRAY ||
	    (chain->scope == SX_SCOPE_PAYLOAD && cls->is_tracepoint))
		return NULL;
	return chain;
}

static void describe(struct sx_buf *out, const struct sx_source *source,
		     const struct sx_event *event, uint64_t address, bool is_in_chain)
{
	struct sx_symbol symbol = {};
	bool is_known = sx_source_resolve(source, event, address, &symbol);
	const char *object = is_known || (int64_t)address < 0 ? "[kernel.kallsyms]" : "[unknown]";

	if (!is_known)
		symbol = (struct sx_symbol){};

	/* Flame-graph scripts know a module by its brackets, and give addr2line a file offset. */
	bool is_module = symbol.object && (int64_t)address < 0 && !strchr("/[", *symbol.object);
	uint64_t shown = address - (is_in_chain ? symbol.file_base : 0);

	sx_buf_repeat(out, ' ', __builtin_clzll(shown | 1) / 4);
	sx_buf_hex(out, shown);
	sx_buf_char(out, ' ');
	if (symbol.name) {
		sx_escape_terminal(out, sx_span_of(symbol.name));
		sx_buf_text(out, "+0x");
		sx_buf_hex(out, address - symbol.start);
	} else {
		sx_buf_text(out, "[unknown]");
	}
	sx_buf_text(out, is_module ? " ([" : " (");
	sx_escape_terminal(out, sx_span_of(symbol.object ?: object));
	sx_buf_text(out, is_module ? "])" : ")");
}

/* Most frames are the kernel's, which mean the same in all events. In text, each has its own name.
 */
static void put_frame(struct sx_buf *out, const struct sx_event *event, uint64_t address,
		      bool is_in_chain)
{
	struct sx_source *source = event->cls->source;
	bool is_shared = (int64_t)address < 0 && source->tracepoints;
	const struct sx_memo_entry *known =
		is_shared ? sx_memo_find(&source->labels, source, address) : NULL;
	size_t start = out->size;

	if (known) {
		sx_buf_put(out, known->text, known->size);
	} else if (!is_shared) {
		describe(out, source, event, address, is_in_chain);
	} else {
		describe(out, source, NULL, address, false);
		if (!out->failed)
			sx_memo_add(&source->labels, source, address,
				    (struct sx_span){ (const uint8_t *)out->data + start,
						      out->size - start });
	}
}

void sx_frames_put_address(struct sx_buf *out, const struct sx_event *event, uint64_t address)
{
	put_frame(out, event, address, false);
}

void sx_frames_put_chain(struct sx_buf *out, const struct sx_event *event,
			 const struct sx_field *chain)
{
	struct sx_walk walk = { sx_field_value(event, chain) };

	while (sx_walk_next(&walk)) {
		if ((uint64_t)walk.value.integer >= FIRST_MARKER)
			continue;
		sx_buf_char(out, '\t');
		put_frame(out, event, walk.value.integer, true);
		sx_buf_char(out, '\n');
	}
}
