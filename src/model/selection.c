#include "model/selection.h"

struct sx_selection {
	struct sx_query query;
	SX_VEC(bool) taken; /* for each class */
	bool takes_all;
};

struct sx_error *sx_selection_open(struct sx_trace *trace, const struct sx_query *query,
				   struct sx_selection **out)
{
	const struct sx_iter_options *options = &query->options;
	struct sx_selection *s = SX_NEED(calloc(1, sizeof(*s)));

	s->query = *query;
	s->takes_all = true;
	*out = s;
	sx_vec_each(at, &trace->classes) {
		const struct sx_class *cls = *at;
		bool is_named = sx_class_is_named(cls, options->names);
		bool taken = !options->events.count;

		for (size_t i = 0; i < options->events.count; i++)
			taken |= sx_class_matches(cls, options->events.items[i]);
		taken = taken && is_named &&
			(!query->wants || query->wants(cls, query->wants_context));
		taken |= (cls->is_loss && options->losses) ||
			 (cls->is_dump && options->keep_state_dump);
		s->takes_all &= taken || !(is_named || cls->is_record);
		SX_NEED(sx_vec_push(&s->taken, taken));
	}
	return NULL;
}

void sx_selection_close(struct sx_selection *selection)
{
	if (selection)
		sx_vec_fini(&selection->taken);
	free(selection);
}

bool sx_selection_takes_stream(const struct sx_selection *selection, const struct sx_source *source,
			       size_t stream)
{
	if (selection->query.source && selection->query.source != source)
		return false;
	sx_vec_each(cls, &source->classes)
		if (selection->taken.items[(*cls)->index])
			return true;
	return source->is_live;
}

bool sx_selection_needs_view(const struct sx_selection *selection, const struct sx_source *source)
{
	return source->view && selection->query.options.names == SX_NAMES_LTTNG;
}

bool sx_selection_takes_all(const struct sx_selection *selection, const struct sx_source *source)
{
	return selection->takes_all;
}

size_t sx_selection_apply(struct sx_selection *selection, struct sx_event *events, size_t count)
{
	size_t kept = 0;

	for (size_t i = 0; i < count; i++) {
		const struct sx_class *cls = events[i].cls;

		if (cls &&
		    (cls->index >= selection->taken.count || selection->taken.items[cls->index]))
			events[kept++] = events[i];
	}
	return kept;
}
