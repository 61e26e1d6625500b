/* The calls about the table of events. */
#include "model/display.h"
#include "server/routes.h"
#include "server/search.h"
#include "write/frames.h"

enum { MAX_LINES = 100000, HIGHLIGHT_TAG = 8 };

/* The editor ties the table to its views only through a column called "Timestamp ns". */
static const char *const column_names[SX_CELL_COUNT] = {
	"Time", "CPU", "Thread", "TID", "Event", "Contents", "Timestamp ns",
};

struct sx_error *sx_serve_columns(struct sx_request *request)
{
	sx_reply(request->reply, SX_COMPLETED "[");
	for (int id = 0; id < SX_CELL_COUNT; id++)
		sx_reply(request->reply, ",{'id':%d,'name':%s,'description':'','type':'STRING'}",
			 id, column_names[id]);
	sx_reply(request->reply, "]}");
	return NULL;
}

struct page {
	struct sx_buf *reply, text;
	struct sx_search search;
	enum sx_cell columns[SX_CELL_COUNT];
	size_t column_count;
	bool has_fields;
};

static void page_fini(struct page *page)
{
	sx_buf_fini(&page->text);
	sx_search_fini(&page->search);
}

static void put_fields(struct page *page, const struct sx_event *event)
{
	const struct sx_field *chain = sx_frames_field(event->cls);

	sx_reply(page->reply, ",'fields':[");
	for (size_t i = 0; i < event->cls->field_count; i++) {
		const struct sx_field *field = &event->cls->fields[i];

		if (!sx_field_is_listed(field))
			continue;
		page->text.size = 0;
		sx_display_name(&page->text, field);
		sx_reply(page->reply, ",[%s", sx_buf_string(&page->text));
		page->text.size = 0;
		if (field == chain)
			sx_frames_put_chain(&page->text, event, field);
		else
			sx_display_field(&page->text, event, field);
		sx_reply(page->reply, ",%s]", sx_buf_string(&page->text));
	}
	sx_reply(page->reply, "]");
}

static struct sx_error *put_line(const struct sx_event *event, size_t row, void *context)
{
	struct page *page = context;
	bool is_match = sx_search_matches(&page->search, event);

	sx_reply(page->reply, ",{'index':%zu,'tags':%d,'cells':[", row, is_match * HIGHLIGHT_TAG);
	for (size_t i = 0; i < page->column_count; i++) {
		sx_reply(page->reply, ",{'content':%s",
			 sx_line_cell(event, page->columns[i], &page->text));
		if (is_match && page->search.columns >> page->columns[i] & 1)
			sx_reply(page->reply, ",'tags':%d", HIGHLIGHT_TAG);
		sx_reply(page->reply, "}");
	}
	sx_reply(page->reply, "]");
	if (page->has_fields)
		put_fields(page, event);
	sx_reply(page->reply, "}");
	return page->text.failed ? sx_error_nomem() : sx_reply_check(page->reply);
}

static struct sx_error *choose_columns(const struct sx_request *request, struct page *page)
{
	struct sx_list ids;

	SX_TRY(sx_request_ints(request, "requested_table_column_ids", &ids));
	page->column_count = ids.count ?: SX_CELL_COUNT;
	for (size_t i = 0; i < page->column_count; i++) {
		int64_t id = ids.count ? sx_list_int(ids, i) : (int64_t)i;

		if (i >= SX_CELL_COUNT || (uint64_t)id >= SX_CELL_COUNT)
			return sx_error_new(SX_ERR_USAGE, "the table has columns 0 to %d",
					    SX_CELL_COUNT - 1);
		page->columns[i] = id;
	}
	return NULL;
}

static struct sx_error *find_first(const struct sx_request *request, const struct sx_index *index,
				   struct sx_search *search, size_t *out)
{
	const char *direction = "";
	struct sx_list times;
	int64_t row = 0;

	SX_TRY(sx_request_int(request, "requested_table_index", &row));
	SX_TRY(sx_request_ints(request, "requested_times", &times));
	SX_TRY(sx_request_text(request, "table_search_direction", &direction));
	if (row < 0)
		return sx_error_new(SX_ERR_USAGE, "requested_table_index must not be negative");
	*out = times.count ? sx_index_find(index, sx_list_int(times, 0)) :
			     SX_MIN((uint64_t)row, index->count);
	if (!*direction || !search->columns)
		return NULL;
	return sx_search_find(search, request->experiment, index, !strcmp(direction, "PREVIOUS"),
			      out);
}

struct sx_error *sx_serve_lines(struct sx_request *request)
{
	SX_AUTO(page_fini) struct page page = { request->reply };
	SX_AUTO(sx_index_unlockp) struct sx_index *index = NULL;
	int64_t count = 0;
	size_t first = 0;

	SX_TRY(sx_request_int(request, "requested_table_count", &count));
	if (count < 0 || count > MAX_LINES)
		return sx_error_new(SX_ERR_USAGE, "requested_table_count must be from 0 to %d",
				    MAX_LINES);
	page.has_fields = sx_request_flag(request, "fields");
	SX_TRY(choose_columns(request, &page));
	SX_TRY(sx_search_init(&page.search, request));
	SX_TRY(sx_index_of_request(request, &index));
	SX_TRY(find_first(request, index, &page.search, &first));
	sx_reply(page.reply, SX_COMPLETED "{'size':%zu,'lowIndex':%zu,'columnIds':[", index->count,
		 first);
	for (size_t i = 0; i < page.column_count; i++)
		sx_reply(page.reply, ",%d", (int)page.columns[i]);
	sx_reply(page.reply, "],'lines':[");
	SX_TRY(sx_lines_read(request->experiment, index, first,
			     SX_MIN(first + (size_t)count, index->count), put_line, &page));
	sx_reply(page.reply, "]}}");
	return NULL;
}
