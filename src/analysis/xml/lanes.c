/* A pattern's segments as a time graph: each goes into the first row that is free. */
#include "analysis/xml/build.h"
#include "analysis/xml/order.h"

/* A lane's serial is its attribute. While it is busy, its rank is when it will be free. */
struct lanes {
	struct sx_history *history;
	struct sx_xml_view *view;
	struct sx_arena *arena;
	struct xml_item *busy, *free;
};

static struct sx_error *take_lane(struct lanes *lanes, int64_t time, struct xml_item **out)
{
	struct xml_item *lane;

	while ((lane = sx_xml_order_first(lanes->busy)) && lane->rank <= time) {
		sx_xml_order_remove(&lanes->busy, lane);
		lane->rank = 0;
		sx_xml_order_add(&lanes->free, lane);
	}
	*out = sx_xml_order_first(lanes->free);
	if (*out) {
		sx_xml_order_remove(&lanes->free, *out);
		return NULL;
	}

	struct sx_state name = sx_history_number(lanes->history, lanes->view->rows.count + 1);

	*out = SX_NEED(sx_arena_new(lanes->arena, struct xml_item, 1));
	(*out)->serial = sx_attribute_add(lanes->history, SX_ROOT_ATTRIBUTE, name);
	return sx_xml_add_row(lanes->view, (struct sx_xml_row){ name.text, -1, lanes->history,
								(*out)->serial, true });
}

struct sx_error *sx_xml_show_segments(const struct xml_build *build,
				      const struct sx_xml_analysis *pattern,
				      struct sx_xml_view *view)
{
	struct sx_history **made = SX_NEED(sx_vec_add(&build->result->extra_histories));
	const struct sx_history *source = pattern->history;

	SX_TRY(sx_history_open(source->begin, made));

	struct lanes lanes = { *made, view, &build->result->arena };

	sx_vec_each(segment, &pattern->segments) {
		int64_t start = SX_MAX(segment->start, source->begin);
		struct xml_item *lane;

		if (start > source->end || segment->end < start)
			continue;
		SX_TRY(take_lane(&lanes, start, &lane));
		lane->rank = segment->end > start ? segment->end : sx_wrap_add(start, 1);
		sx_history_set(lanes.history, lane->serial, start,
			       sx_history_string(lanes.history,
						 source->strings.strings.items[segment->name]));
		if (lane->rank <= source->end)
			sx_history_set(lanes.history, lane->serial, lane->rank, SX_NULL_STATE);
		sx_xml_order_add(&lanes.busy, lane);
	}
	return sx_history_finish(lanes.history, source->end);
}
