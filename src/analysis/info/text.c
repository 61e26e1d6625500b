/* `info` for people. */
#include <time.h>

#include "analysis/info/summary.h"
#include "base/escape.h"
#include "base/number.h"
#include "kernel/needs.h"

static void put_text(struct sx_buf *out, const char *before, const char *text)
{
	if (text) {
		sx_buf_text(out, before);
		sx_escape_terminal(out, sx_span_of(text));
	}
}

static void put_amount(struct sx_buf *out, const char *before, uint64_t count, const char *unit)
{
	sx_buf_text(out, before);
	sx_buf_count(out, count);
	sx_buf_printf(out, " %s%s", unit, count == 1 ? "" : "s");
}

static void put_clock(struct sx_buf *out, const struct sx_source *source)
{
	const struct sx_clock *clock = &source->clock;
	int64_t cycles = sx_wrap_sub(sx_wrap_sub(source->begin, source->shift), clock->zero_ns);
	time_t start = sx_wrap_add(cycles, clock->wall_ns) / 1000000000;
	char date[64];
	struct tm parts;

	put_text(out, "\n  Clock     ", clock->name ?: "unknown");
	if (clock->has_wall && clock->wall_ns && source->begin <= source->end &&
	    gmtime_r(&start, &parts) && strftime(date, sizeof(date), "%F %T UTC", &parts))
		put_text(out, "; the first event is at ", date);
}

static void put_source(struct sx_buf *out, const struct sx_summary *summary,
		       struct sx_source *source)
{
	const char *facts[] = { source->hostname, source->kernel_release, source->machine };
	const char *before = "\n  System    ";
	uint64_t gaps;
	struct sx_loss lost = sx_source_losses(source, &gaps);

	put_text(out, "", source->path);
	put_text(out, "\n  Format    ", source->format);
	put_text(out, ", ", source->domain);
	for (size_t i = 0; i < SX_COUNT(facts); i++) {
		put_text(out, before, facts[i]);
		before = facts[i] ? ", " : before;
	}
	if (sx_summary_cpus(source))
		put_amount(out, before, sx_summary_cpus(source), "CPU");
	put_clock(out, source);
	if (source->begin <= source->end) {
		sx_buf_text(out, "\n  Time      ");
		sx_buf_seconds(out, source->begin);
		sx_buf_text(out, " to ");
		sx_buf_seconds(out, source->end);
		sx_buf_text(out, " (");
		sx_buf_duration(out, sx_wrap_sub(source->end, source->begin));
		sx_buf_char(out, ')');
	}
	sx_buf_text(out, "\n  Events    ");
	sx_buf_count(out, sx_summary_events(summary, source));
	sx_buf_text(out, "\n  Lost      ");
	if (lost.events)
		put_amount(out, "", lost.events, "event");
	if (lost.packets)
		put_amount(out, lost.events ? " and " : "", lost.packets, "packet");
	if (!lost.events && !lost.packets)
		sx_buf_text(out, gaps ? "an unknown number of events" : "nothing");
	if (gaps)
		put_amount(out, ", in ", gaps, "place");
	sx_buf_text(out, "\n\n");
}

static void put_tallies(struct sx_buf *out, const struct sx_summary *summary)
{
	SX_AUTO(sx_buf_fini) struct sx_buf count = {};
	size_t width = 0;

	sx_vec_each(tally, &summary->tallies) {
		count.size = 0;
		sx_buf_count(&count, tally->count);
		sx_buf_text(out, width ? "" : "Events\n");
		width = SX_MAX(width, count.size);
		sx_buf_printf(out, "  %*s", (int)width, sx_buf_string(&count));
		put_text(out, "  ", tally->name);
		sx_buf_char(out, '\n');
	}
	sx_buf_text(out, width ? "\n" : "");
}

static void put_analyses(struct sx_buf *out, const struct sx_summary *summary)
{
	sx_buf_text(out, "Analyses\n");
	for (enum sx_need need = 0; need < SX_NEED_COUNT; need++) {
		sx_buf_printf(out, "  %-17s", sx_need_name(need));
		if (sx_need_is_met(need, summary->trace, summary->counts)) {
			sx_buf_text(out, "ready\n");
			continue;
		}
		sx_buf_text(out, "needs ");
		sx_need_describe(need, out);
		sx_buf_text(out, ":\n      ");
		sx_need_command(need, summary->trace, out);
		sx_buf_char(out, '\n');
	}
}

void sx_summary_text(const struct sx_summary *summary, struct sx_buf *out)
{
	sx_vec_each(source, &summary->trace->sources)
		put_source(out, summary, *source);
	put_tallies(out, summary);
	put_analyses(out, summary);
}
