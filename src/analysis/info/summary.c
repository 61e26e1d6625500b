#include "analysis/info/summary.h"

#include <sextant/info.h>

static void summary_fini(struct sx_summary *summary)
{
	free(summary->counts);
	sx_vec_fini(&summary->tallies);
}

uint64_t sx_summary_events(const struct sx_summary *summary, const struct sx_source *source)
{
	uint64_t events = 0;

	sx_vec_each(cls, &source->classes)
		events += summary->counts[(*cls)->index];
	return events;
}

unsigned sx_summary_cpus(const struct sx_source *source)
{
	unsigned cpus = source->cpu_count;

	sx_vec_each(stream, &source->streams)
		cpus = SX_MAX(cpus, stream->cpu + 1U);
	return cpus;
}

static int by_count(const void *left, const void *right)
{
	const struct sx_tally *a = left, *b = right;

	return SX_CMP(b->count, a->count) ?: strcmp(a->name, b->name);
}

/* Channels, instances and traces can each have a class of one name. */
static struct sx_error *tally(struct sx_summary *summary)
{
	SX_AUTO(sx_pool_fini) struct sx_pool names = {};

	sx_vec_each(cls, &summary->trace->classes) {
		uint64_t count = summary->counts[(*cls)->index];

		if (!count)
			continue;

		int32_t id = sx_pool_add(&names, sx_span_of((*cls)->name));

		SX_NEED(id >= 0 && sx_vec_extend(&summary->tallies, id + 1));
		summary->tallies.items[id].name = (*cls)->name;
		summary->tallies.items[id].count += count;
		summary->events += count;
	}
	sx_vec_sort(&summary->tallies, by_count);
	return NULL;
}

struct sx_error *sx_trace_info(struct sx_trace *trace, bool as_json, int fd)
{
	SX_AUTO(summary_fini) struct sx_summary summary = { trace };
	SX_AUTO(sx_buf_fini) struct sx_buf out = {};

	SX_TRY(sx_trace_count(trace, SX_NAMES_NATIVE, &summary.counts));
	SX_TRY(sx_trace_range(trace, &summary.begin, &summary.end));
	SX_TRY(tally(&summary));
	sx_vec_each(source, &trace->sources) {
		uint64_t gaps;
		struct sx_loss lost = sx_source_losses(*source, &gaps);

		summary.lost.events += lost.events;
		summary.lost.packets += lost.packets;
		summary.gaps += gaps;
		summary.cpus = SX_MAX(summary.cpus, sx_summary_cpus(*source));
	}
	if (as_json)
		sx_summary_json(&summary, &out);
	else
		sx_summary_text(&summary, &out);
	return sx_buf_flush(&out, fd, "the output");
}
