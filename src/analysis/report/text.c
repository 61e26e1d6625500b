/* A report's grids, as aligned text or as JSON for a page to lay out. */
#include "analysis/report/grid.h"
#include "base/escape.h"
#include "base/number.h"

/* A longer name pushes the rest of its own row aside, and no other. */
enum { BAR_WIDTH = 40, MAX_WIDTH = 72 };

static void put_row(const struct sx_grid *grid, const struct sx_grid_row *row, const int *widths,
		    struct sx_buf *out)
{
	for (size_t i = 0; i < grid->column_count; i++) {
		bool is_last = i + 1 == grid->column_count && row->bar <= 0;

		sx_buf_text(out, "  ");
		sx_escape_padded(out, sx_span_of(row->cells[i]),
				 grid->is_text[i] ? -widths[i] * !is_last : widths[i]);
	}
	if (row->bar > 0) {
		sx_buf_text(out, "  ");
		sx_buf_repeat(out, '#', SX_MAX(SX_MIN(row->bar, 1) * BAR_WIDTH + 0.5, 1));
	}
	sx_buf_char(out, '\n');
}

static void put_text_grid(const struct sx_grid *grid, struct sx_buf *out)
{
	int widths[SX_GRID_COLUMNS] = {};

	for (size_t i = 0; i < grid->column_count; i++) {
		widths[i] = strlen(grid->head.cells[i]);
		sx_vec_each(row, &grid->rows) {
			size_t width = sx_text_columns(sx_span_of(row->cells[i]));

			widths[i] = SX_MAX(widths[i], (int)SX_MIN(width, MAX_WIDTH));
		}
	}
	sx_buf_printf(out, "\n%s\n", grid->title);
	put_row(grid, &grid->head, widths, out);
	sx_vec_each(row, &grid->rows)
		put_row(grid, row, widths, out);
	if (grid->more) {
		sx_buf_text(out, "  and ");
		sx_buf_count(out, grid->more);
		sx_buf_text(out, " more, which --all shows\n");
	}
}

void sx_sheet_text(struct sx_sheet *sheet, struct sx_buf *out)
{
	sx_buf_text(out, "From ");
	sx_buf_seconds(out, sheet->begin);
	sx_buf_text(out, " to ");
	sx_buf_seconds(out, sheet->end);
	sx_buf_text(out, " (");
	sx_buf_duration(out, sx_wrap_sub(sheet->end, sheet->begin));
	sx_buf_text(out, ")\n");
	sx_sheet_describe_gaps(sheet, out);
	sx_buf_char(out, '\n');
	sx_vec_each(note, &sheet->notes)
		sx_buf_printf(out, "%s\n", *note);
	sx_sheet_each_grid(sheet, put_text_grid, out);
}

static void put_json_row(const struct sx_grid *grid, const struct sx_grid_row *row,
			 struct sx_buf *out)
{
	for (size_t i = 0; i < grid->column_count; i++) {
		sx_buf_text(out, i ? "," : "{\"cells\":[");
		sx_escape_json(out, sx_span_of(row->cells[i]));
	}
	sx_buf_char(out, ']');
	if (row->bar >= 0)
		sx_buf_printf(out, ",\"share\":%de-4", (int)(SX_MIN(row->bar, 1) * 1e4));
	if (row->tid >= 0)
		sx_buf_printf(out, ",\"tid\":%d", row->tid);
	if (row->has_time)
		sx_buf_printf(out, ",\"begin_ns\":%lld,\"end_ns\":%lld", (long long)row->begin,
			      (long long)row->end);
	sx_buf_char(out, '}');
}

static void put_json_grid(const struct sx_grid *grid, struct sx_buf *out)
{
	sx_buf_text(out, out->data[out->size - 1] == '[' ? "{\"title\":" : ",{\"title\":");
	sx_escape_json(out, sx_span_of(grid->title));
	for (size_t i = 0; i < grid->column_count; i++)
		sx_buf_printf(out, "%s{\"name\":\"%s\",\"numeric\":%s}", i ? "," : ",\"columns\":[",
			      grid->head.cells[i], grid->is_text[i] ? "false" : "true");
	sx_buf_printf(out, "],\"more\":%zu,\"rows\":[", grid->more);
	sx_vec_each(row, &grid->rows) {
		sx_buf_text(out, row == grid->rows.items ? "" : ",");
		put_json_row(grid, row, out);
	}
	sx_buf_text(out, "]}");
}

void sx_sheet_grids(struct sx_sheet *sheet, struct sx_buf *out)
{
	sx_buf_text(out, "{\"notes\":[\"");
	sx_sheet_describe_gaps(sheet, out);
	sx_buf_char(out, '"');
	sx_vec_each(note, &sheet->notes) {
		sx_buf_char(out, ',');
		sx_escape_json(out, sx_span_of(*note));
	}
	sx_buf_text(out, "],\"tables\":[");
	sx_sheet_each_grid(sheet, put_json_grid, out);
	sx_buf_text(out, "]}");
}
