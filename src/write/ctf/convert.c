/* Converting a trace: one CTF trace for each source, and all their streams on all cores. */
#include <sextant/convert.h>
#include <sys/stat.h>

#include "write/ctf/folder.h"
#include "write/ctf/lane.h"

enum { MAX_CHANNEL = 40 };

struct conversion {
	struct sx_query query;
	struct sx_pass pass;
	struct ctf_folder folder;
	struct ctf_output_clock clock;
	SX_VEC(struct ctf_output) outputs;
	SX_VEC(struct job {
		struct ctf_output *output;
		const char *channel;
	}) jobs; /* for each feed */
};

static void conversion_fini(struct conversion *c)
{
	sx_pass_fini(&c->pass);
	sx_vec_each(output, &c->outputs) {
		sx_vec_fini(&output->groups);
		sx_vec_fini(&output->environment);
		sx_arena_fini(&output->arena);
	}
	sx_vec_fini(&c->outputs);
	sx_vec_fini(&c->jobs);
	sx_ctf_folder_close(&c->folder);
}

/* lttng-analyses wants a folder whose name ends in "kernel". */
static struct sx_error *make_folders(struct conversion *c, struct ctf_output *output)
{
	struct sx_arena *arena = &output->arena;
	const char *name = output->source->domain ?: "ctf";
	unsigned number = 1;

	for (const struct ctf_output *other = c->outputs.items; other < output; other++)
		number += !strcmp(other->source->domain ?: "ctf", name);
	if (number > 1)
		name = SX_NEED(sx_arena_printf(arena, "%u-%s", number, name));
	output->folder = SX_NEED(sx_arena_printf(arena, "%s/%s", c->folder.work, name));
	output->shown = SX_NEED(sx_arena_printf(arena, "%s/%s", c->folder.path, name));
	if (mkdir(output->folder, 0777) ||
	    mkdir(SX_NEED(sx_arena_printf(arena, "%s/index", output->folder)), 0777))
		return sx_error_errno("cannot write %s", output->shown);
	return NULL;
}

/* Feeds that could both have events of one CPU need different channels in their files' names. */
static struct sx_error *name_channel(struct ctf_output *output, const struct sx_stream *stream,
				     bool knows_cpus, struct sx_map *uses, const char **out)
{
	char *name = SX_NEED(sx_arena_printf(&output->arena, "%.*s", MAX_CHANNEL,
					     stream->channel ?: "channel0"));

	sx_ctf_make_identifier(name);

	uint64_t key = (sx_hash(name, strlen(name)) >> 2) + (knows_cpus ? stream->cpu : 0);
	uint64_t number = ++*SX_NEED(sx_map_insert(uses, key));

	*out = name;
	if (number > 1)
		*out = SX_NEED(sx_arena_printf(&output->arena, "%s-%llu", name,
					       (unsigned long long)number));
	return NULL;
}

static struct sx_error *add_jobs(struct conversion *c, struct ctf_output *output)
{
	const struct sx_source *source = output->source;
	SX_AUTO(sx_map_fini) struct sx_map uses = {};
	bool knows_cpus = true;

	sx_vec_each(stream, &source->streams)
		knows_cpus &= stream->cpu >= 0;
	while (c->jobs.count < c->pass.feeds.count &&
	       c->pass.feeds.items[c->jobs.count].source == source) {
		size_t stream = c->pass.feeds.items[c->jobs.count].stream;
		struct job *job = SX_NEED(sx_vec_add(&c->jobs));

		job->output = output;
		SX_TRY(name_channel(output, &source->streams.items[stream], knows_cpus, &uses,
				    &job->channel));
	}
	return NULL;
}

static struct sx_error *add_output(struct conversion *c, struct sx_source *source, int64_t fallback)
{
	struct ctf_output *output = &c->outputs.items[c->outputs.count++];

	*output = (struct ctf_output){ source,
				       c->query.options.names,
				       &c->clock,
				       .begin = SX_MAX(source->begin, c->pass.begin),
				       .end = SX_MIN(source->end, c->pass.end),
				       .lock = PTHREAD_MUTEX_INITIALIZER };
	if (output->begin > output->end)
		output->begin = output->end = fallback;
	SX_TRY(make_folders(c, output));
	SX_TRY(add_jobs(c, output));
	SX_TRY(sx_ctf_output_number(output, &c->query, c->pass.selection));
	return sx_ctf_output_identify(output, &c->query.options);
}

static struct sx_error *write_feed(void *context, struct sx_feed *feed, unsigned worker)
{
	struct conversion *c = context;
	const struct job *job = &c->jobs.items[feed - c->pass.feeds.items];

	return sx_ctf_write_feed(job->output, feed, job->channel);
}

/* It describes only the classes that occurred. */
static struct sx_error *write_metadata(struct ctf_output *output, const struct ctf_dialect *dialect)
{
	SX_AUTO(sx_buf_fini) struct sx_buf text = {};
	bool has_streams = false;

	sx_vec_each(group, &output->groups)
		has_streams |= group->uses;
	if (!has_streams)
		SX_TRY(sx_ctf_write_empty(output));
	dialect->start(&text, output);
	for (size_t id = 0; id < 2 * output->groups.count; id++)
		if (output->groups.items[id / 2].uses >> id % 2 & 1)
			dialect->stream(&text, &output->groups.items[id / 2], id);
	sx_vec_each(cls, &output->source->classes) {
		const struct ctf_event_kind *kind = &output->kinds[(*cls)->index];

		for (unsigned use = 0; use < 2; use++)
			if (kind->uses >> use & 1)
				dialect->event(&text, kind, 2 * kind->group + use);
	}
	return sx_ctf_append_file(output, "metadata", &text);
}

struct sx_error *sx_trace_convert(struct sx_trace *trace, const struct sx_iter_options *select,
				  const struct sx_convert_options *given, const char *path,
				  uint64_t *events)
{
	SX_AUTO(conversion_fini) struct conversion c = { sx_query_of(select) };
	struct sx_convert_options options;
	int64_t begin, end;
	uint64_t total = 0;

	sx_options_copy(&options, sizeof(options), given);
	c.query.options.names = select ? c.query.options.names : SX_NAMES_LTTNG;
	c.query.options.losses = c.query.options.keep_state_dump = true;
	SX_TRY(sx_ctf_folder_open(&c.folder, path, options.force, trace));
	SX_TRY(sx_trace_range(trace, &begin, &end));
	SX_TRY(sx_pass_init(&c.pass, trace, &c.query));
	sx_ctf_clock_describe(trace, begin, &c.clock);
	SX_NEED(sx_vec_reserve(&c.outputs, trace->sources.count));
	sx_vec_each(source, &trace->sources)
		SX_TRY(add_output(&c, *source, begin));
	SX_TRY(sx_pass_drain(&c.pass, write_feed, &c));
	sx_vec_each(output, &c.outputs) {
		SX_TRY(write_metadata(output, options.format == SX_CONVERT_CTF2 ? &sx_ctf_json :
										  &sx_ctf_tsdl));
		total += output->events;
	}
	if (sx_trace_is_stopped(trace))
		return sx_error_new(SX_ERR_STOPPED, "interrupted");
	if (events)
		*events = total;
	return sx_ctf_folder_commit(&c.folder);
}
