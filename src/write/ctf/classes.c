/* From the selected classes to CTF's stream classes, event classes and scopes. */
#include "base/workers.h"
#include "write/ctf/output.h"

enum { GLANCE_FEEDS = 4, GLANCE_BATCHES = 8 };

typedef SX_VEC(const struct sx_field *) field_list;

static const struct sx_field name_field = { "procname",
					    { SX_STRING, .length = 16 },
					    { SX_LOAD_GET_SPAN, .get_span = sx_get_thread_name } };

/*
 * What other tracers know of each event's thread becomes LTTng's contexts. Thread names are needed
 * only where no sched_switch tells them. The first events show which of these a source has.
 */
static struct sx_error *choose_contexts(struct ctf_output *output, struct sx_query query)
{
	SX_AUTO(sx_pass_fini) struct sx_pass pass = {};
	SX_AUTO(sx_batch_fini) struct sx_batch batch = {};
	bool has_switches = false, has_names = false;

	if (output->source->is_ctf)
		return NULL;
	query.source = output->source;
	query.no_state_dump = true;
	SX_TRY(sx_pass_init(&pass, output->source->trace, &query));
	for (size_t i = 0; i < SX_MIN(pass.feeds.count, GLANCE_FEEDS); i++) {
		for (size_t n = 0; n < GLANCE_BATCHES && !has_switches; n++) {
			SX_TRY(sx_feed_fill(&pass.feeds.items[i], &batch));
			sx_vec_each(event, &batch.events) {
				has_switches |= !strcmp(event->cls->short_name, "sched_switch");
				has_names = has_names || sx_event_thread_name(event).data;
				output->adds_pid |= event->pid >= 0;
			}
		}
	}
	output->adds_tid = true;
	output->adds_name = has_names && !has_switches;
	return NULL;
}

/* The scope in which a field is written, or -1. */
static int scope_of(const struct ctf_output *output, const struct sx_field *field)
{
	if (field->is_minor && output->names == SX_NAMES_LTTNG)
		return -1;
	/* Packets are cut anew, so what their context held, but for the CPU, goes with each event.
	 */
	if (field->scope == SX_SCOPE_PACKET)
		return field->type.kind == SX_INT && !strcmp(field->name, "cpu_id") ? -1 :
										      CTF_COMMON;
	if (!output->adds_tid)
		return field->scope - SX_SCOPE_COMMON;
	/*
	 * A tracepoint's common fields must not split the streams. What a perf sample adds goes in
	 * the payload, since babeltrace2 2.0 aborts on a call chain in an event's context.
	 */
	return field->scope == SX_SCOPE_COMMON ? CTF_CONTEXT : CTF_PAYLOAD;
}

static struct sx_error *list_fields(const struct ctf_output *output, const struct sx_class *cls,
				    int scope, field_list *out)
{
	out->count = 0;
	SX_NEED(sx_vec_reserve(out, sx_class_complete(cls)->field_count + 3));
	if (scope == CTF_COMMON && output->adds_tid)
		out->items[out->count++] = &sx_ctf_id_fields[0];
	if (scope == CTF_COMMON && output->adds_pid)
		out->items[out->count++] = &sx_ctf_id_fields[1];
	if (scope == CTF_COMMON && output->adds_name)
		out->items[out->count++] = &name_field;
	for (int is_guest = 0; is_guest < 2; is_guest++)
		sx_class_each(f, cls)
			if ((f->scope != SX_SCOPE_PAYLOAD) == is_guest &&
			    scope_of(output, f) == scope)
				out->items[out->count++] = f;
	return NULL;
}

static uint64_t hash_fields(const field_list *fields)
{
	uint64_t hash = 0;

	sx_vec_each(at, fields) {
		const struct sx_type *t = &(*at)->type;
		uint64_t parts[] = { hash,
				     sx_hash((*at)->name, strlen((*at)->name)),
				     t->kind | t->show << 8 | t->bits << 16 | t->is_signed << 24 |
					     t->is_dynamic << 25 | (*at)->is_cast << 26,
				     t->length,
				     (uintptr_t)t->members,
				     (uintptr_t)t->element,
				     (uintptr_t)t->meaning };

		hash = sx_hash(parts, sizeof(parts));
	}
	return hash >> 1;
}

static struct sx_error *add_group(struct ctf_output *output, const field_list *fields)
{
	struct ctf_group *group = SX_NEED(sx_vec_add(&output->groups));

	return sx_ctf_shape_scope(&output->arena, fields->items, fields->count, &group->common);
}

/* Classes with the same common fields share a group. One class tells those of its family. */
struct grouping {
	field_list fields;
	struct sx_map by_fields, by_family; /* to one more than a group's index */
};

static void grouping_fini(struct grouping *g)
{
	sx_vec_fini(&g->fields);
	sx_map_fini(&g->by_fields);
	sx_map_fini(&g->by_family);
}

static struct sx_error *find_group(struct ctf_output *output, struct grouping *g,
				   const struct sx_class *cls, uint64_t *out)
{
	uint64_t *known = cls->is_pending ?
				  SX_NEED(sx_map_insert(&g->by_family, (uintptr_t)cls->family)) :
				  &(uint64_t){ 0 };

	if (!*known) {
		SX_TRY(list_fields(output, cls, CTF_COMMON, &g->fields));

		uint64_t *group = SX_NEED(sx_map_insert(&g->by_fields, hash_fields(&g->fields)));

		if (!*group) {
			SX_TRY(add_group(output, &g->fields));
			*group = output->groups.count;
		}
		*known = *group;
	}
	*out = *known - 1;
	return NULL;
}

struct sx_error *sx_ctf_output_number(struct ctf_output *output, const struct sx_query *query,
				      const struct sx_selection *selection)
{
	const struct sx_source *source = output->source;
	SX_AUTO(grouping_fini) struct grouping g = {};
	uint32_t id = 0;

	SX_TRY(choose_contexts(output, *query));
	output->kinds = SX_NEED(
		sx_arena_new(&output->arena, struct ctf_event_kind, source->trace->classes.count));
	sx_vec_each(at, &source->classes) {
		const struct sx_class *cls = *at;
		uint64_t group;

		if (cls->is_loss || !sx_selection_takes_class(selection, cls))
			continue;
		SX_TRY(find_group(output, &g, cls, &group));
		output->kinds[cls->index] = (struct ctf_event_kind){ cls, id++, group };
	}
	return output->groups.count ? NULL : add_group(output, &g.fields);
}

struct sx_error *sx_ctf_output_compile(struct ctf_output *output, struct ctf_event_kind *kind)
{
	SX_AUTO(sx_vec_fini) field_list fields = {};

	SX_LOCK(&output->lock);

	if (kind->plan)
		return NULL;

	struct ctf_plan *plan = SX_NEED(sx_arena_new(&output->arena, struct ctf_plan, 1));

	for (int scope = 0; scope < CTF_SCOPES; scope++) {
		SX_TRY(list_fields(output, kind->cls, scope, &fields));
		SX_TRY(sx_ctf_shape_scope(&output->arena, fields.items, fields.count,
					  &plan->scopes[scope]));
	}
	SX_TRY(sx_ctf_plan_compile(&output->arena, kind->cls, plan));
	kind->plan = plan;
	return NULL;
}
