#include "base/nearest.h"

#include <ctype.h>

#include "base/buf.h"

enum { LONGEST = 96 };

/* Twice the edit distance, whatever the letter case; a name that holds @a whole is close. */
static unsigned distance(const char *a, const char *b)
{
	size_t a_size = strnlen(a, LONGEST), b_size = strnlen(b, LONGEST);
	unsigned row[LONGEST + 1];

	for (size_t j = 0; j <= b_size; j++)
		row[j] = j;
	for (size_t i = 0; i < a_size; i++) {
		unsigned diagonal = row[0]++;

		for (size_t j = 0; j < b_size; j++) {
			unsigned change =
				diagonal + (tolower((uint8_t)a[i]) != tolower((uint8_t)b[j]));

			diagonal = row[j + 1];
			row[j + 1] = SX_MIN(change, SX_MIN(row[j], diagonal) + 1);
		}
	}
	return a_size > 2 && strcasestr(b, a) ? SX_MIN(2 * row[b_size], 3) : 2 * row[b_size];
}

void sx_nearest_offer(struct sx_nearest *nearest, const char *name)
{
	for (size_t i = 0; i < nearest->count; i++)
		if (!strcmp(nearest->names[i], name))
			return;

	unsigned far = distance(nearest->wanted, name);
	size_t at = nearest->count;

	nearest->count += nearest->count < SX_NEAREST_COUNT;
	for (; at && nearest->distances[at - 1] > far; at--) {
		if (at < SX_NEAREST_COUNT) {
			nearest->names[at] = nearest->names[at - 1];
			nearest->distances[at] = nearest->distances[at - 1];
		}
	}
	if (at < SX_NEAREST_COUNT) {
		nearest->names[at] = name;
		nearest->distances[at] = far;
	}
}

struct sx_error *sx_nearest_advise(const struct sx_nearest *nearest, struct sx_error *error)
{
	SX_AUTO(sx_buf_fini) struct sx_buf list = {};

	for (size_t i = 0; i < nearest->count; i++)
		sx_buf_printf(&list, "%s%s", i ? ", " : "", nearest->names[i]);
	return list.size ?
		       sx_error_advise(error, "the nearest names are: %s", sx_buf_string(&list)) :
		       error;
}
