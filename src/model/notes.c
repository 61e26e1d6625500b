/* What reading a source has found: damage, losses and remarks. */
#include <stdarg.h>
#include <stdio.h>

#include "base/number.h"
#include "base/workers.h"
#include "model/source.h"

enum { KEPT_NOTES = 4096, SHOWN_NOTES = 20 };

void sx_source_note(struct sx_source *source, enum sx_note_kind kind, const char *format, ...)
{
	char text[1024] = { '0' + kind };
	va_list args;

	va_start(args, format);
	vsnprintf(text + 1, sizeof(text) - 1, format, args);
	va_end(args);

	SX_LOCK(&source->lock);

	if (source->notes.strings.count >= KEPT_NOTES ||
	    sx_pool_add(&source->notes, sx_span_of(text)) < 0)
		source->notes_dropped += kind == SX_NOTE_DAMAGE;
}

struct sx_loss sx_source_losses(struct sx_source *source, uint64_t *gaps)
{
	struct sx_loss loss = {};
	SX_LOCK(&source->lock);

	*gaps = 0;
	sx_vec_each(stream, &source->streams) {
		loss.events += stream->lost_events;
		loss.packets += stream->lost_packets;
		*gaps += stream->gaps;
	}
	return loss;
}

static void describe_losses(struct sx_buf *text, struct sx_loss loss, uint64_t gaps)
{
	sx_buf_text(text, "the tracer lost ");
	if (loss.events) {
		sx_buf_count(text, loss.events);
		sx_buf_printf(text, " event%s%s", loss.events > 1 ? "s" : "",
			      loss.packets ? " and " : "");
	}
	if (loss.packets) {
		sx_buf_count(text, loss.packets);
		sx_buf_printf(text, " packet%s", loss.packets > 1 ? "s" : "");
	}
	if (!loss.events && !loss.packets)
		sx_buf_text(text, "an unknown number of events");
	if (gaps > 1) {
		sx_buf_text(text, ", in ");
		sx_buf_count(text, gaps);
		sx_buf_text(text, " places");
	}
}

/* Workers find things in any order; show damage first, and offsets rising. */
static int by_text(const void *left, const void *right)
{
	const char *a = *(const char *const *)left, *b = *(const char *const *)right;

	return SX_CMP(b[0], a[0]) ?: strverscmp(a, b);
}

void sx_source_visit_notes(struct sx_source *source,
			   void (*visit)(enum sx_note_kind kind, const char *text, void *context),
			   void *context)
{
	SX_AUTO(sx_buf_fini) struct sx_buf text = {};
	const char *notes[KEPT_NOTES];
	size_t count = 0;
	uint64_t gaps;
	struct sx_loss loss = sx_source_losses(source, &gaps);

	pthread_mutex_lock(&source->lock);
	for (; count < source->notes.strings.count; count++)
		notes[count] = sx_pool_text(&source->notes, count);

	bool dropped = source->notes_dropped;

	pthread_mutex_unlock(&source->lock);
	qsort(notes, count, sizeof(*notes), by_text);
	for (size_t i = 0; i < SX_MIN(count, SHOWN_NOTES + 1); i++) {
		text.size = 0;
		sx_buf_printf(&text, "%s: ", source->path);
		if (i < SHOWN_NOTES)
			sx_buf_text(&text, notes[i] + 1);
		else
			sx_buf_printf(&text, "and %s%zu more like these", dropped ? "over " : "",
				      count - i);
		visit(i == SHOWN_NOTES && dropped ? SX_NOTE_DAMAGE : notes[i][0] - '0',
		      sx_buf_string(&text), context);
	}
	if (gaps || loss.events || loss.packets) {
		text.size = 0;
		sx_buf_printf(&text, "%s: ", source->path);
		describe_losses(&text, loss, gaps);
		visit(SX_NOTE_LOST, sx_buf_string(&text), context);
	}
}
