/* `info` for programs. */
#include <inttypes.h>

#include "analysis/info/summary.h"
#include "base/escape.h"
#include "kernel/needs.h"

static void put_text(struct sx_buf *out, const char *before, const char *text)
{
	sx_buf_text(out, before);
	if (text)
		sx_escape_json(out, sx_span_of(text));
	else
		sx_buf_text(out, "null");
}

static void put_totals(struct sx_buf *out, uint64_t events, struct sx_loss lost, uint64_t gaps,
		       unsigned cpus)
{
	sx_buf_printf(out,
		      ",\"events\":%" PRIu64 ",\"lost\":%" PRIu64 ",\"lost_packets\":%" PRIu64
		      ",\"gaps\":%" PRIu64 ",\"cpus\":%u",
		      events, lost.events, lost.packets, gaps, cpus);
}

static void put_source(struct sx_buf *out, const struct sx_summary *summary,
		       struct sx_source *source)
{
	uint64_t gaps;
	struct sx_loss lost = sx_source_losses(source, &gaps);

	put_text(out, "{\"path\":", source->path);
	put_text(out, ",\"format\":", source->format);
	put_text(out, ",\"domain\":", source->domain);
	put_text(out, ",\"hostname\":", source->hostname);
	put_text(out, ",\"kernel_release\":", source->kernel_release);
	put_text(out, ",\"machine\":", source->machine);
	put_text(out, ",\"clock\":", source->clock.name);
	put_totals(out, sx_summary_events(summary, source), lost, gaps, sx_summary_cpus(source));
	sx_buf_printf(out, ",\"shift_ns\":%" PRId64 "}", source->shift);
}

static void put_analysis(struct sx_buf *out, const struct sx_summary *summary, enum sx_need need)
{
	SX_AUTO(sx_buf_fini) struct sx_buf text = {};
	bool is_ready = sx_need_is_met(need, summary->trace, summary->counts);

	put_text(out, "{\"name\":", sx_need_name(need));
	sx_buf_printf(out, ",\"ready\":%s", is_ready ? "true" : "false");
	if (!is_ready) {
		sx_need_describe(need, &text);
		put_text(out, ",\"needs\":", sx_buf_string(&text));
		text.size = 0;
		sx_need_command(need, summary->trace, &text);
		put_text(out, ",\"record\":", sx_buf_string(&text));
	}
	sx_buf_char(out, '}');
}

void sx_summary_json(const struct sx_summary *summary, struct sx_buf *out)
{
	const struct sx_trace *trace = summary->trace;
	const char *format = trace->sources.count ? trace->sources.items[0]->format : NULL;

	sx_vec_each(source, &trace->sources)
		format = strcmp(format, (*source)->format) ? "mixed" : format;
	put_text(out, "{\"format\":", format);
	put_totals(out, summary->events, summary->lost, summary->gaps, summary->cpus);
	sx_buf_printf(out, ",\"begin_ns\":%" PRId64 ",\"end_ns\":%" PRId64 ",\n\"classes\":[",
		      summary->begin, summary->end);
	sx_vec_each(tally, &summary->tallies) {
		put_text(out, tally == summary->tallies.items ? "\n{\"name\":" : ",\n{\"name\":",
			 tally->name);
		sx_buf_printf(out, ",\"count\":%" PRIu64 "}", tally->count);
	}
	sx_buf_text(out, "],\n\"sources\":[");
	sx_vec_each(source, &trace->sources) {
		sx_buf_text(out, source == trace->sources.items ? "\n" : ",\n");
		put_source(out, summary, *source);
	}
	sx_buf_text(out, "],\n\"analyses\":[");
	for (enum sx_need need = 0; need < SX_NEED_COUNT; need++) {
		sx_buf_text(out, need ? ",\n" : "\n");
		put_analysis(out, summary, need);
	}
	sx_buf_text(out, "]}\n");
}
