#include "server/search.h"

#include <ctype.h>

enum { MAX_PATTERN = 256, MAX_REPEATS = 8, BLOCK_ROWS = 1 << 14 };

/* regcomp() needs exponential time or memory for counts, back-references and nested repeats. */
static bool is_modest(const char *pattern)
{
	unsigned repeats = 0;

	for (const char *at = pattern; *at; at++) {
		if (*at == '{' || (*at == '\\' && (!*++at || isdigit((uint8_t)*at))))
			return false;
		repeats += !!strchr("*+?", *at);
	}
	return repeats <= MAX_REPEATS && strlen(pattern) <= MAX_PATTERN;
}

struct sx_error *sx_search_init(struct sx_search *search, const struct sx_request *request)
{
	struct sx_request expressions = {
		.parameters = sx_json_member(request->parameters, "table_search_expressions")
	};

	for (int column = 0; column < SX_CELL_COUNT; column++) {
		const char *pattern = "";

		SX_TRY(sx_request_text(&expressions, (char[]){ '0' + column, 0 }, &pattern));
		if (!*pattern)
			continue;
		if (!is_modest(pattern) ||
		    regcomp(&search->patterns[column], pattern, REG_EXTENDED | REG_NOSUB))
			return sx_error_advise(
				sx_error_new(SX_ERR_USAGE, "cannot search for '%.*s'", MAX_PATTERN,
					     pattern),
				"use a POSIX extended expression of up to %d bytes and %d of *+?, "
				"without counts or back-references",
				MAX_PATTERN, MAX_REPEATS);
		search->columns |= 1U << column;
	}
	return NULL;
}

void sx_search_fini(struct sx_search *search)
{
	for (int column = 0; column < SX_CELL_COUNT; column++)
		if (search->columns >> column & 1)
			regfree(&search->patterns[column]);
	sx_buf_fini(&search->cell);
}

bool sx_search_matches(struct sx_search *search, const struct sx_event *event)
{
	for (int column = 0; column < SX_CELL_COUNT; column++)
		if (search->columns >> column & 1 &&
		    regexec(&search->patterns[column], sx_line_cell(event, column, &search->cell),
			    0, NULL, 0))
			return false;
	return search->columns;
}

struct hunt {
	struct sx_search *search;
	bool is_backward, has_found;
	size_t row;
};

static struct sx_error *try_line(const struct sx_event *event, size_t row, void *context)
{
	struct hunt *hunt = context;

	if ((hunt->is_backward || !hunt->has_found) && sx_search_matches(hunt->search, event)) {
		hunt->has_found = true;
		hunt->row = row;
	}
	return NULL;
}

struct sx_error *sx_search_find(struct sx_search *search, const struct sx_experiment *experiment,
				const struct sx_index *index, bool is_backward, size_t *row)
{
	struct hunt hunt = { search, is_backward, .row = index->count };
	size_t low = is_backward ? 0 : *row;
	size_t high = is_backward && *row < index->count ? *row + 1 : index->count;

	while (low < high && !hunt.has_found) {
		size_t step = SX_MIN(high - low, BLOCK_ROWS),
		       first = is_backward ? high - step : low;

		SX_TRY(sx_lines_read(experiment, index, first, first + step, try_line, &hunt));
		if (is_backward)
			high -= step;
		else
			low += step;
	}
	*row = hunt.row;
	return NULL;
}
