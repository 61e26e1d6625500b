/* From the <entry> elements of a view to its rows. */
#include "analysis/xml/build.h"
#include "analysis/xml/paths.h"
#include "analysis/xml/values.h"

struct viewer {
	const struct xml_build *build;
	struct sx_xml_view *view;
	size_t visits;
	struct sx_map outcomes; /* by element: how far an entry got */
};

enum outcome { NO_PATH, NO_DISPLAY, NO_PARENT, SHOWN };

/* A row that may go below another of the same entry. */
struct relative {
	int32_t row, attribute;
	const char *parent;
	int32_t ancestor; /* among the relatives; itself if it has no parent there */
};

/* One entry, below one row. */
struct level {
	struct viewer *viewer;
	const struct xml_node *entry;
	const struct sx_history *history;
	int32_t parent;
	SX_VEC(struct relative) relatives;
	struct sx_pool ids;
	SX_VEC(int32_t) by_id; /* the last relative that has it */
};

static struct sx_error *add_entries(struct viewer *viewer, const struct xml_node *owner,
				    const struct sx_history *history, int32_t base, int32_t parent,
				    const struct xml_groups *groups);

static void level_fini(struct level *level)
{
	sx_vec_fini(&level->relatives);
	sx_pool_fini(&level->ids);
	sx_vec_fini(&level->by_id);
}

static struct sx_error *reach(const struct level *level, enum outcome outcome)
{
	uint64_t *best = SX_NEED(sx_map_insert(&level->viewer->outcomes, level->entry->index));

	*best = SX_MAX(*best, outcome);
	return NULL;
}

/* Move *@at by one step. A query starts from the root, unless "self" takes it to @own. */
static struct sx_error *take_step(const struct sx_history *history, const struct xml_node *step,
				  int32_t own, int32_t *at)
{
	int32_t queried = SX_ROOT_ATTRIBUTE;
	char room[XML_NUMBER_ROOM];
	struct sx_interval last;

	if (step->source != XML_FROM_QUERY) {
		*at = step->source == XML_FROM_SELF ?
			      own :
			      sx_attribute_child(history, *at, step->text ?: "");
		return NULL;
	}
	xml_each(inner, step)
		SX_TRY(take_step(history, inner, own, &queried));
	SX_TRY(sx_history_at(history, queried, history->end, &last));

	int32_t name = last.value.type ?
			       sx_pool_find(&history->strings, sx_xml_text(last.value, room)) :
			       -1;

	*at = name < 0 ? SX_NO_ATTRIBUTE :
			 sx_attribute_child(history, *at, sx_pool_text(&history->strings, name));
	return NULL;
}

static struct sx_error *find_part(const struct level *level, enum xml_kind kind, int32_t own,
				  int32_t *out)
{
	const struct xml_node *part = sx_xml_child(level->entry, kind);

	*out = sx_xml_is(part, "reference", "absolute") ? SX_ROOT_ATTRIBUTE : own;
	if (part)
		return take_step(level->history, part, own, out);
	*out = SX_NO_ATTRIBUTE;
	return NULL;
}

/* The first value of a name, id or parent. Without one, *@out is left alone. */
static struct sx_error *read_part(const struct level *level, enum xml_kind kind, int32_t own,
				  const char **out)
{
	char room[XML_NUMBER_ROOM];
	struct sx_state value;
	int32_t attribute;

	SX_TRY(find_part(level, kind, own, &attribute));
	SX_TRY(sx_xml_first_value(level->history, attribute, &value));

	struct sx_span text = sx_xml_text(value, room);

	if (value.type && text.size)
		*out = SX_NEED(
			sx_arena_copy(&level->viewer->build->result->arena, text.data, text.size));
	return NULL;
}

static struct sx_error *add_relative(struct level *level, int32_t row, int32_t attribute,
				     const char *name)
{
	struct relative relative = { row, attribute, "", level->relatives.count };
	const char *id = sx_xml_child(level->entry, XML_ENTRY_ID) ? "" : name;

	SX_TRY(read_part(level, XML_ENTRY_ID, attribute, &id));
	SX_TRY(read_part(level, XML_ENTRY_PARENT, attribute, &relative.parent));

	int32_t key = sx_pool_add(&level->ids, sx_span_of(id));

	SX_NEED(key >= 0 && sx_vec_extend(&level->by_id, key + 1U));
	level->by_id.items[key] = level->relatives.count;
	SX_NEED(sx_vec_push(&level->relatives, relative));
	return NULL;
}

static struct sx_error *add_match(void *context, int32_t attribute, const struct xml_groups *groups)
{
	struct level *level = context;
	const struct xml_node *entry = level->entry;
	bool has_relatives = sx_xml_child(entry, XML_ENTRY_PARENT);
	int32_t place = level->viewer->view->rows.count;
	struct sx_xml_row row = { sx_attribute_name(level->history, attribute), level->parent,
				  level->history,
				  .shows_text = sx_xml_flag(entry, "displayText", false),
				  .is_delta = sx_xml_is(entry, "displayType", "delta") };

	SX_TRY(find_part(level, XML_DISPLAY, attribute, &row.attribute));
	if (row.attribute == SX_NO_ATTRIBUTE && sx_xml_child(entry, XML_DISPLAY))
		return reach(level, NO_DISPLAY);
	SX_TRY(reach(level, has_relatives ? NO_PARENT : SHOWN));
	SX_TRY(read_part(level, XML_ENTRY_NAME, attribute, &row.name));
	SX_TRY(sx_xml_add_row(level->viewer->view, row));
	if (has_relatives)
		SX_TRY(add_relative(level, place, attribute, row.name));
	return add_entries(level->viewer, entry, level->history, attribute, place, groups);
}

/* From the attribute's first value to its last; all the time if it has none. */
static struct sx_error *find_life(const struct sx_history *history, int32_t attribute,
				  int64_t life[2])
{
	struct sx_interval first, last;

	SX_TRY(sx_history_at(history, attribute, history->begin, &first));
	SX_TRY(sx_history_at(history, attribute, history->end, &last));
	life[0] = first.value.type || first.end == history->end ? history->begin : first.end + 1;
	life[1] = last.value.type || last.start == history->begin ? history->end : last.start;
	return NULL;
}

static int32_t eldest(struct relative *relatives, int32_t at)
{
	while (relatives[at].ancestor != at)
		at = relatives[at].ancestor = relatives[relatives[at].ancestor].ancestor;
	return at;
}

/* A row goes below its parent if they live at the same time, and that makes no circle. */
static struct sx_error *adopt(struct level *level)
{
	struct relative *relatives = level->relatives.items;

	sx_vec_each(child, &level->relatives) {
		int32_t key =
			*child->parent ? sx_pool_find(&level->ids, sx_span_of(child->parent)) : -1;
		int64_t own[2], theirs[2];

		if (key < 0)
			continue;

		int32_t parent = level->by_id.items[key];

		SX_TRY(reach(level, SHOWN));
		SX_TRY(find_life(level->history, child->attribute, own));
		SX_TRY(find_life(level->history, relatives[parent].attribute, theirs));
		if (own[0] <= theirs[1] && own[1] >= theirs[0] &&
		    eldest(relatives, parent) != child - relatives) {
			child->ancestor = parent;
			level->viewer->view->rows.items[child->row].parent = relatives[parent].row;
		}
	}
	return NULL;
}

static struct sx_error *add_entries(struct viewer *viewer, const struct xml_node *owner,
				    const struct sx_history *history, int32_t base, int32_t parent,
				    const struct xml_groups *groups)
{
	xml_each_of(entry, owner, XML_ENTRY) {
		SX_AUTO(level_fini) struct level level = { viewer, entry, history, parent };
		const char *id = sx_xml_get(entry, "analysisId");
		struct sx_history *other = NULL;

		if (id)
			SX_TRY(sx_xml_history_of(viewer->build, entry, id, &other));
		level.history = other ?: history;
		SX_TRY(reach(&level, NO_PATH));
		SX_TRY(sx_xml_find_paths(
			&(struct xml_finder){ level.history, add_match, &level, &viewer->visits },
			id ? SX_ROOT_ATTRIBUTE : base, sx_xml_get(entry, "path") ?: "*", groups));
		SX_TRY(adopt(&level));
	}
	return NULL;
}

/* Put each row before those below it, and siblings in the order in which people count. */
static int by_parent_and_name(const void *left, const void *right, void *context)
{
	const struct sx_xml_row *rows = context;
	int32_t a = *(const int32_t *)left, b = *(const int32_t *)right;

	return SX_CMP(rows[a].parent, rows[b].parent) ?:
		       (strverscmp(rows[a].name, rows[b].name) ?: a - b);
}

static struct sx_error *arrange(struct sx_xml_view *view)
{
	int32_t count = view->rows.count, done = 0;
	SX_AUTO(sx_freep) struct sx_xml_row *rows = SX_NEED(calloc(count + 1, sizeof(*rows)));
	SX_AUTO(sx_freep) int32_t *order = SX_NEED(calloc(count + 1, 3 * sizeof(*order)));
	/* By a row's old number plus one: its next child's place in @order, and its new number plus
	 * one. */
	int32_t *next = order + count + 1, *moved = next + count + 1;

	for (int32_t i = 0; i < count; i++) {
		rows[i] = view->rows.items[i];
		order[i] = i;
	}
	qsort_r(order, count, sizeof(*order), by_parent_and_name, rows);
	for (int32_t i = count; i--;)
		next[rows[order[i]].parent + 1] = i;
	for (int32_t at = -1; done < count;) {
		int32_t place = next[at + 1]++;

		if (place >= count || rows[order[place]].parent != at) {
			at = rows[at].parent;
			continue;
		}
		view->rows.items[done] = rows[order[place]];
		view->rows.items[done].parent = moved[at + 1] - 1;
		at = order[place];
		moved[at + 1] = ++done;
	}
	return NULL;
}

static struct sx_error *explain(const struct xml_node *entry, enum outcome outcome,
				const struct sx_history *history)
{
	SX_AUTO(sx_buf_fini) struct sx_buf path = {};
	const struct xml_node *display = sx_xml_child(entry, XML_DISPLAY);

	if (outcome == NO_PARENT)
		return sx_error_advise(
			sx_error_new(SX_ERR_MISSING, "no row's <parent> is the id of another row"),
			"<id> gives an attribute's first value; without <id>, a row's id is its name");
	sx_buf_text(&path, sx_xml_get(entry, "path") ?: "*");
	if (outcome == NO_DISPLAY)
		sx_buf_printf(&path, "/%s", display->text ?: "...");

	struct sx_error *error =
		sx_error_new(SX_ERR_MISSING, "no attribute matches \"%s\"", sx_buf_string(&path));

	return sx_xml_get(entry, "analysisId") ?
		       error :
		       sx_xml_advise_paths(history, sx_buf_string(&path), error);
}

static struct sx_error *fill(struct viewer *viewer, const struct xml_node *node)
{
	const struct sx_xml *xml = viewer->build->xml;
	const struct xml_node *head = sx_xml_child(node, XML_HEAD);
	bool names_none = !sx_xml_child(head, XML_USE);
	struct sx_history *history = NULL;

	xml_each_within(use, names_none ? xml->root : head) {
		if (names_none ? use->kind != XML_PROVIDER && use->kind != XML_PATTERN :
				 use->kind != XML_USE)
			continue;
		SX_TRY(sx_xml_history_of(viewer->build, use, sx_xml_get(use, "id"), &history));
		SX_TRY(add_entries(viewer, node, history, SX_ROOT_ATTRIBUTE, -1,
				   &(struct xml_groups){}));
	}
	if (!history)
		return sx_xml_mistake(xml, node, "<%s> needs a <head> that names an <analysis>",
				      node->tag);
	xml_each_within(entry, node) {
		const uint64_t *outcome = sx_map_find(&viewer->outcomes, entry->index);

		if (outcome && *outcome != SHOWN && !xml->is_shipped)
			SX_TRY(sx_xml_add_warning(
				viewer->build->result,
				sx_xml_place(xml, entry, explain(entry, *outcome, history))));
	}
	return arrange(viewer->view);
}

struct sx_error *sx_xml_show_entries(const struct xml_build *build, const struct xml_node *node,
				     struct sx_xml_view *view)
{
	struct viewer viewer = { build, view };
	struct sx_error *error = sx_xml_read_legend(node, view) ?: fill(&viewer, node);

	sx_map_fini(&viewer.outcomes);
	return error;
}
