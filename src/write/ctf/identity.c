/* What a written trace says about itself: its clock, its UUID and its environment. */
#include <ctype.h>
#include <stdio.h>

#include "write/ctf/output.h"

enum { NS_PER_SECOND = 1000000000 };

/* UUIDs are hashes, so that the same input always gives the same bytes. */
struct digest {
	uint64_t halves[2];
};

static void digest_number(struct digest *d, uint64_t number)
{
	for (size_t i = 0; i < 2; i++)
		d->halves[i] = sx_hash((uint64_t[]){ d->halves[0], d->halves[1], number, i }, 32);
}

static void digest_text(struct digest *d, const char *text)
{
	digest_number(d, text ? sx_hash(text, strlen(text)) : 0);
}

static void digest_source(struct digest *d, const struct sx_source *source)
{
	digest_text(d, source->hostname);
	digest_text(d, source->kernel_release);
	digest_text(d, source->domain);
	digest_text(d, source->format);
	digest_number(d, source->begin);
	digest_number(d, source->end);
	sx_vec_each(stream, &source->streams)
		digest_number(d, stream->weight);
}

/* Version 8 says that it is made up. */
static void digest_uuid(const struct digest *d, uint8_t *uuid)
{
	memcpy(uuid, d->halves, CTF_UUID_SIZE);
	uuid[6] = (uuid[6] & 0x0f) | 0x80;
	uuid[8] = (uuid[8] & 0x3f) | 0x80;
}

void sx_ctf_uuid_text(const uint8_t *uuid, char out[CTF_UUID_TEXT])
{
	for (size_t i = 0; i < CTF_UUID_SIZE; i++)
		out += sprintf(out, i == 4 || i == 6 || i == 8 || i == 10 ? "-%02x" : "%02x",
			       uuid[i]);
}

static bool is_uuid(const char *text)
{
	for (size_t i = 0; text && i < CTF_UUID_TEXT - 1; i++)
		if (i == 8 || i == 13 || i == 18 || i == 23 ? text[i] != '-' :
							      !isxdigit((unsigned char)text[i]))
			return false;
	return text && !text[CTF_UUID_TEXT - 1];
}

void sx_ctf_clock_describe(const struct sx_trace *trace, int64_t begin,
			   struct ctf_output_clock *out)
{
	const struct sx_clock *clock = &trace->clock;
	const char *name = clock->is_monotonic ? "monotonic" : clock->name ?: "default";
	struct digest digest = {};
	uint8_t uuid[CTF_UUID_SIZE];

	*out = (struct ctf_output_clock){ .zero = SX_MIN(clock->zero_ns, begin),
					  .is_absolute =
						  clock->has_wall || trace->sources.count > 1 };

	int64_t offset = sx_wrap_add(
		out->zero, clock->has_wall ? sx_wrap_sub(clock->wall_ns, clock->zero_ns) : 0);

	out->offset_seconds = offset / NS_PER_SECOND - (offset % NS_PER_SECOND < 0);
	out->offset_cycles = (offset % NS_PER_SECOND + NS_PER_SECOND) % NS_PER_SECOND;
	/* The suffix keeps any other name from being a keyword, or from passing for LTTng's. */
	snprintf(out->name, sizeof(out->name), "%s%.20s%s",
		 isalpha((unsigned char)*name) ? "" : "x", name,
		 clock->is_monotonic || strstr(name, "_clock") ? "" : "_clock");
	sx_ctf_make_identifier(out->name);
	sx_vec_each(source, &trace->sources)
		digest_source(&digest, *source);
	digest_uuid(&digest, uuid);
	sx_ctf_uuid_text(uuid, out->uuid);
	if (is_uuid(clock->boot_id))
		memcpy(out->uuid, clock->boot_id, CTF_UUID_TEXT);
}

/* The first value for a name stands. */
static struct sx_error *set(struct ctf_output *output, struct sx_pool *taken,
			    struct sx_setting setting)
{
	char *name = SX_NEED(sx_arena_printf(
		&output->arena, "%s%s",
		isalpha((unsigned char)*setting.name) || *setting.name == '_' ? "" : "_",
		setting.name));
	size_t count = taken->strings.count;

	sx_ctf_make_identifier(name);
	setting.name = name;
	SX_NEED(sx_pool_add(taken, sx_span_of(name)) >= 0);
	SX_NEED(taken->strings.count == count || sx_vec_push(&output->environment, setting));
	return NULL;
}

/* Trace Compass picks the names that it looks for by the tracer: today's from 2.9 on. */
static bool poses_as_lttng(const struct ctf_output *output)
{
	const struct sx_source *source = output->source;
	const struct sx_setting *minor = sx_source_setting(source, "tracer_minor");

	return output->names == SX_NAMES_LTTNG && source->view &&
	       (source->tracer != SX_TRACER_LTTNG || !minor || minor->number < 9);
}

static struct sx_error *add_environment(struct ctf_output *output)
{
	static const struct sx_setting lttng[] = {
		{ "tracer_name", "lttng-modules" },
		{ "tracer_major", .number = 2 },
		{ "tracer_minor", .number = 13 },
		{ "tracer_patchlevel" },
	};
	const struct sx_source *source = output->source;
	bool is_linux = source->tracer == SX_TRACER_PERF || source->tracer == SX_TRACER_FTRACE;
	/* Trace Compass knows the kernel's own names as perf's. */
	const struct sx_setting texts[] = {
		{ "hostname", source->hostname },
		{ "domain", source->domain },
		{ "sysname", is_linux ? "Linux" : NULL },
		{ "kernel_release", source->kernel_release },
		{ "machine", source->machine },
		{ "tracer_name", is_linux ? "perf" : source->format },
		{ "converted_from", source->format },
	};
	SX_AUTO(sx_pool_fini) struct sx_pool taken = {};

	for (size_t i = 0; i < SX_COUNT(lttng) && poses_as_lttng(output); i++)
		SX_TRY(set(output, &taken, lttng[i]));
	for (size_t i = 0; i < SX_COUNT(texts); i++)
		if (texts[i].text && (!source->is_ctf || (poses_as_lttng(output) && i < 4)))
			SX_TRY(set(output, &taken, texts[i]));
	sx_vec_each(setting, &source->settings)
		SX_TRY(set(output, &taken, *setting));
	return NULL;
}

/* babeltrace2 joins traces that have one UUID, so each selection has its own. */
struct sx_error *sx_ctf_output_identify(struct ctf_output *output,
					const struct sx_iter_options *options)
{
	struct digest digest = {};

	digest_source(&digest, output->source);
	digest_number(&digest, output->source->loss_class->index);
	digest_number(&digest, options->names);
	digest_number(&digest, output->begin);
	digest_number(&digest, output->end);
	digest_text(&digest, options->filter);
	for (size_t i = 0; i < options->events.count; i++)
		digest_text(&digest, options->events.items[i]);
	digest_number(&digest, sx_hash(options->cpus.items, 4 * options->cpus.count));
	digest_number(&digest, sx_hash(options->tids.items, 4 * options->tids.count));
	digest_uuid(&digest, output->uuid);
	return add_environment(output);
}
