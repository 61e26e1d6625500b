/* An explanation as JSON. */
#include "analysis/why/words.h"
#include "base/escape.h"
#include "base/number.h"

static const char *const state_names[] = {
	[SX_WHY_RUNNING] = "running",	  [SX_WHY_INTERRUPTED] = "interrupted",
	[SX_WHY_PREEMPTED] = "preempted", [SX_WHY_WAKING] = "waking",
	[SX_WHY_BLOCKED] = "blocked",	  [SX_WHY_WAITING] = "waiting",
	[SX_WHY_UNBORN] = "unborn",	  [SX_WHY_EXITED] = "exited",
	[SX_WHY_UNKNOWN] = "unknown",
};

static const char *const cause_names[] = {
	[SX_CAUSE_THREAD] = "thread", [SX_CAUSE_IRQ] = "irq",	[SX_CAUSE_SOFTIRQ] = "softirq",
	[SX_CAUSE_TIMER] = "timer",   [SX_CAUSE_DISK] = "disk",
};

static void put_number(struct sx_buf *out, const char *key, int64_t value)
{
	sx_buf_printf(out, ",\"%s\":%lld", key, (long long)value);
}

/* With no @text there is no member. */
static void put_text(struct sx_buf *out, const char *key, const char *text)
{
	if (!text)
		return;
	sx_buf_printf(out, ",\"%s\":", key);
	sx_escape_json(out, sx_span_of(text));
}

static void put_thread(struct sx_buf *out, int32_t tid, const char *name)
{
	put_number(out, "tid", tid);
	sx_buf_text(out, name ? "" : ",\"comm\":null");
	put_text(out, "comm", name);
}

/* Open an object with what a part and a segment of the path have in common. */
static void begin_object(struct sx_buf *out, const struct sx_why_what *what, int64_t sector)
{
	SX_AUTO(sx_buf_fini) struct sx_buf words = {};

	sx_why_describe(what, sector, &words);
	sx_buf_printf(out, "{\"state\":\"%s\"", state_names[what->state]);
	put_text(out, "text", sx_buf_string(&words));
	put_text(out, "syscall", what->syscall);
	put_text(out, "by", what->tid ? cause_names[what->by] : "idle");
	put_text(out, "name", what->by == SX_CAUSE_THREAD ? NULL : what->name);
	put_text(out, "operation", what->operation);
	if (sector >= 0)
		put_number(out, "sector", sector);
	out->failed |= words.failed;
}

static void put_parts(struct sx_buf *out, const struct sx_why_part *parts, int32_t first)
{
	sx_buf_text(out, ",\"parts\":[");
	for (int32_t id = first; id; id = parts[id].next) {
		const struct sx_why_part *part = &parts[id];

		begin_object(out, &part->what, sx_why_sector(part));
		put_number(out, "duration_ns", part->duration);
		put_number(out, "count", part->count);
		if (part->what.by == SX_CAUSE_THREAD && part->what.tid)
			put_thread(out, part->what.tid, part->what.name);
		if (part->first)
			put_parts(out, parts, part->first);
		sx_buf_text(out, part->next ? "}," : "}");
	}
	sx_buf_char(out, ']');
}

static void put_path(struct sx_buf *out, const struct sx_explanation *explanation)
{
	sx_buf_text(out, ",\"path\":[");
	sx_vec_each(segment, &explanation->path) {
		const struct sx_why_what *what = &explanation->parts.items[segment->part].what;

		sx_buf_text(out, segment == explanation->path.items ? "" : ",");
		begin_object(out, what, segment->sector);
		put_thread(out, what->owner, what->owner_name);
		if (segment->prio.type)
			put_number(out, "prio", segment->prio.integer);
		put_number(out, "begin_ns", segment->begin);
		put_number(out, "end_ns", segment->end);
		sx_buf_char(out, '}');
	}
	sx_buf_printf(out, "],\"path_is_cut\":%s", explanation->is_path_cut ? "true" : "false");
}

static void put_notes(struct sx_buf *out, const struct sx_explanation *explanation)
{
	SX_AUTO(sx_buf_fini) struct sx_buf notes = {};

	sx_why_notes(explanation, &notes);
	sx_buf_text(out, ",\"notes\":[");
	for (size_t at = 0; at < notes.size && !notes.failed; at += strlen(notes.data + at) + 1) {
		sx_buf_text(out, at ? "," : "");
		sx_escape_json(out, sx_span_of(notes.data + at));
	}
	sx_buf_char(out, ']');
	out->failed |= notes.failed;
}

void sx_explanation_json(const struct sx_explanation *explanation, struct sx_buf *out)
{
	const struct sx_why_part *root = explanation->parts.items;

	sx_buf_printf(out, "{\"begin_ns\":%lld", (long long)explanation->begin);
	put_number(out, "end_ns", explanation->end);
	put_thread(out, root->what.owner, root->what.owner_name);
	put_parts(out, root, root->first);
	put_path(out, explanation);
	put_notes(out, explanation);
	sx_buf_text(out, "}\n");
}
