#include "server/output.h"

#include "analysis/kernel/kernel.h"
#include "analysis/xml/result.h"
#include "base/workers.h"
#include "server/sample.h"

const struct sx_style sx_palette[SX_PALETTE_SIZE] = {
	{ .colour = "#44aa99" }, { .colour = "#cc6677" }, { .colour = "#88ccee" },
	{ .colour = "#ddcc77" }, { .colour = "#aa4499" }, { .colour = "#117733" },
	{ .colour = "#5548b0" }, { .colour = "#999933" }, { .colour = "#882255" },
};

struct sx_error *sx_output_add_styles(struct sx_output *output, const struct sx_style *styles,
				      size_t count)
{
	for (size_t i = 0; i < count; i++)
		SX_NEED(sx_vec_push(&output->styles, styles[i]));
	return NULL;
}

const struct sx_graph_row *sx_output_row(const struct sx_output *output, int64_t id)
{
	if ((uint64_t)id >= output->rows.count || !output->rows.items[id].kind)
		return NULL;
	return &output->rows.items[id];
}

static struct sx_error *note_row(struct sx_map *rows, int32_t number, size_t id)
{
	if (number >= 0 && sx_output_find(rows, number) < 0)
		*SX_NEED(sx_map_insert(rows, number)) = id;
	return NULL;
}

static struct sx_error *summarize(void *rows, size_t id, unsigned worker)
{
	struct sx_graph_row *row = (struct sx_graph_row *)rows + id;

	return row->kind && row->kind->style ? sx_row_summarize(row) : NULL;
}

struct sx_error *sx_group_finish(struct sx_group *group, unsigned jobs)
{
	sx_vec_each(output, &group->outputs) {
		for (size_t id = 0; id < output->rows.count; id++) {
			SX_TRY(note_row(&output->thread_rows, output->rows.items[id].tid, id));
			SX_TRY(note_row(&output->cpu_rows, output->rows.items[id].cpu, id));
		}
		SX_TRY(sx_workers_run(jobs, output->rows.count, summarize, output->rows.items));
	}
	return NULL;
}

struct sx_error *sx_group_remark(struct sx_group *group, const char *kind, const char *text,
				 const char *hint)
{
	struct sx_remark remark = { kind };

	remark.text = SX_NEED(sx_arena_strdup(&group->arena, text));
	remark.hint = SX_NEED(sx_arena_strdup(&group->arena, hint ?: ""));
	SX_NEED(sx_vec_push(&group->remarks, remark));
	return NULL;
}

void sx_group_closep(struct sx_group **pointer)
{
	struct sx_group *group = SX_MOVE(*pointer);

	if (!group)
		return;
	sx_vec_each(output, &group->outputs) {
		sx_vec_each(row, &output->rows)
			free(row->milestones);
		sx_vec_fini(&output->rows);
		sx_vec_fini(&output->styles);
		sx_map_fini(&output->thread_rows);
		sx_map_fini(&output->cpu_rows);
	}
	sx_vec_fini(&group->outputs);
	sx_vec_fini(&group->remarks);
	sx_arena_fini(&group->arena);
	sx_error_free(group->failure);
	sx_kernel_close(group->kernel);
	sx_xml_result_close(group->result);
	sx_xml_close(group->xml);
	free(group);
}
