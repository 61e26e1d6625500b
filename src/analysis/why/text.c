/* An explanation as a short tree. */
#include "analysis/why/words.h"
#include "base/escape.h"
#include "base/number.h"

/* A short tree opens parts of at least 1/20 of the whole, and lists those of at least 1/100. */
enum {
	OPENED_SHARE = 20,
	LISTED_SHARE = 100,
	LISTED_PARTS = 8,
	LISTED_DETAILS = 3,
	DURATION_WIDTH = 9
};

struct printer {
	const struct sx_why_part *parts;
	bool all;
	struct sx_buf *out;
	struct sx_buf branches, words;
};

static void put_words(struct printer *printer)
{
	sx_escape_terminal(printer->out,
			   (struct sx_span){ (uint8_t *)printer->words.data, printer->words.size });
	printer->words.size = 0;
}

/* Write the figures and the branches, then the words that were gathered. */
static void put_line(struct printer *printer, uint64_t duration, const char *branch)
{
	SX_AUTO(sx_buf_fini) struct sx_buf cell = {};

	sx_buf_duration(&cell, duration);
	sx_buf_printf(printer->out, "%*s %5.1f%%  %s%s", DURATION_WIDTH, sx_buf_string(&cell),
		      100.0 * duration / printer->parts->duration,
		      sx_buf_string(&printer->branches), branch);
	put_words(printer);
	sx_buf_char(printer->out, '\n');
}

/* A part whose only detail says more is shown as that detail. */
static const struct sx_why_part *shown_as(const struct printer *printer,
					  const struct sx_why_part *part)
{
	const struct sx_why_part *child = &printer->parts[part->first];

	return part->first && !child->next && child->what.form == SX_WHY_DETAIL ? child : part;
}

static void gather_words(struct printer *printer, const struct sx_why_part *part, bool with_owner)
{
	if (with_owner) {
		sx_why_name_thread(part->what.owner, part->what.owner_name, &printer->words);
		sx_buf_char(&printer->words, ' ');
	}
	sx_why_describe(&part->what, sx_why_sector(part), &printer->words);
	if (part->count > 1) {
		sx_buf_text(&printer->words, ", ");
		sx_buf_count(&printer->words, part->count);
		sx_buf_text(&printer->words, " times");
	}
}

static void put_rest(struct printer *printer, int32_t id, const char *branch)
{
	uint64_t duration = 0;
	size_t count = 0;

	for (; id; id = printer->parts[id].next, count++)
		duration += printer->parts[id].duration;
	sx_buf_printf(&printer->words, "%zu smaller parts", count);
	put_line(printer, duration, branch);
}

static void put_children(struct printer *printer, const struct sx_why_part *parent)
{
	const struct sx_why_part *parts = printer->parts;
	bool is_top = parent == parts;
	size_t indent = printer->branches.size;

	for (int32_t id = parent->first, listed = 0; id; id = parts[id].next, listed++) {
		const struct sx_why_part *part = shown_as(printer, &parts[id]);
		bool is_last = !parts[id].next, is_detail = parts[id].what.form == SX_WHY_DETAIL;
		bool is_small = listed >= (is_detail ? LISTED_DETAILS : LISTED_PARTS) ||
				(listed && part->duration < parts->duration / LISTED_SHARE);

		if (!printer->all && is_small && !is_last) {
			put_rest(printer, id, is_top ? "" : "`- ");
			return;
		}
		gather_words(printer, part, !is_top && !is_detail);
		put_line(printer, part->duration, is_top ? "" : (is_last ? "`- " : "|- "));
		sx_buf_text(&printer->branches, is_top ? "" : (is_last ? "   " : "|  "));
		if (printer->all || part->duration >= parts->duration / OPENED_SHARE)
			put_children(printer, part);
		printer->branches.size = indent;
	}
}

static void put_heading(struct printer *printer, const struct sx_explanation *explanation)
{
	struct sx_buf *out = printer->out;

	sx_why_name_thread(printer->parts->what.owner, printer->parts->what.owner_name,
			   &printer->words);
	put_words(printer);
	sx_buf_text(out, explanation->is_longest_wait ? ", its longest wait: " : ": ");
	sx_buf_duration(out, printer->parts->duration);
	sx_buf_text(out, " from ");
	sx_buf_seconds(out, explanation->begin);
	sx_buf_text(out, " to ");
	sx_buf_seconds(out, explanation->end);
	sx_buf_text(out, "\n\n");
}

void sx_explanation_text(const struct sx_explanation *explanation, bool all, struct sx_buf *out)
{
	struct printer printer = { explanation->parts.items, all, out };
	SX_AUTO(sx_buf_fini) struct sx_buf notes = {};

	put_heading(&printer, explanation);
	put_children(&printer, printer.parts);
	sx_why_notes(explanation, &notes);
	for (size_t at = 0; at < notes.size && !notes.failed; at += strlen(notes.data + at) + 1)
		sx_buf_printf(out, "%s%s\n", at ? "" : "\n", notes.data + at);
	out->failed |= notes.failed || printer.words.failed || printer.branches.failed;
	sx_buf_fini(&printer.words);
	sx_buf_fini(&printer.branches);
}
