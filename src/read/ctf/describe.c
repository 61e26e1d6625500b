#include "read/ctf/describe.h"

static const char *text_of(const struct sx_source *source, const char *name)
{
	const struct sx_setting *setting = sx_source_setting(source, name);

	return setting ? setting->text : NULL;
}

/* A source has one clock, so with several this is the first stream class's. */
static void describe_clock(struct sx_source *source, const struct ctf_metadata *meta)
{
	const struct ctf_clock *first = NULL;

	sx_vec_each(stream, &meta->streams) {
		const struct ctf_clock *clock = stream->clock;

		first = first ?: clock;
		if (clock && clock != first && !(clock->is_wall && first->is_wall))
			sx_source_note(source, SX_NOTE_REMARK,
				       "nothing relates the clocks '%s' and '%s', "
				       "so the order between their streams may be wrong",
				       first->name, clock->name);
	}
	if (!first)
		return;
	source->clock = (struct sx_clock){
		.name = first->name,
		.is_monotonic = !strcmp(first->name, "monotonic") && first->frequency == 1000000000,
		.has_wall = first->is_wall,
		.zero_ns = first->zero_ns,
		.wall_ns = first->is_wall ? first->zero_ns : 0,
		.boot_id = first->uuid,
	};
}

/* The first LTTng 2 releases have no environment, so their events must tell. */
static const char *domain_of(const struct sx_source *source, const struct ctf_metadata *meta)
{
	const char *domain = text_of(source, "domain");

	if (domain)
		return !strcmp(domain, "kernel") || !strcmp(domain, "ust") ? domain : NULL;
	sx_vec_each(event, &meta->events)
		if (!meta->environment.count && event->name && !strcmp(event->name, "sched_switch"))
			return "kernel";
	return NULL;
}

struct sx_error *sx_ctf_describe(struct sx_source *source, const struct ctf_metadata *meta)
{
	sx_vec_each(setting, &meta->environment)
		SX_TRY(sx_source_add_setting(source, *setting));

	const char *tracer = text_of(source, "tracer_name");
	const struct sx_setting *width = sx_source_setting(source, "architecture_bit_width");

	source->format = meta->is_json ? "ctf2" : "ctf";
	source->is_ctf = true;
	source->domain = domain_of(source, meta);
	source->tracer = (tracer ? sx_starts_with(tracer, "lttng") : !!source->domain) ?
				 SX_TRACER_LTTNG :
				 SX_TRACER_OTHER;
	source->hostname = text_of(source, "hostname") ?: text_of(source, "host");
	source->kernel_release = text_of(source, "kernel_release") ?: text_of(source, "release");
	source->machine = text_of(source, "machine");
	if (width && (width->number == 32 || width->number == 64))
		source->long_bytes = width->number / 8;
	describe_clock(source, meta);
	return NULL;
}
