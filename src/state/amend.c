/* Changing closed intervals in place, when a later event shows what they really were. */
#include "state/history.h"

static bool is_amended(const struct sx_amendment *amendment, unsigned type, int64_t bits)
{
	return type == SX_STATE_INT && (uint64_t)bits < 32 && amendment->from >> bits & 1;
}

/* @bytes hold @count intervals from @start on. */
static void amend_packed(const struct sx_amendment *amendment, uint8_t *bytes, uint64_t count,
			 int64_t start)
{
	struct sx_packed packed;

	while (count--) {
		bool is_inside = start >= amendment->begin;

		bytes += sx_packed_read(bytes, &packed);
		start = sx_wrap_add(start, packed.duration);
		if (start > amendment->end)
			return;
		if (is_inside && is_amended(amendment, packed.type, packed.bits))
			bytes[-1] = amendment->to << 1;
	}
}

static struct sx_error *amend_closed(struct sx_history *history, struct sx_column *column,
				     const struct sx_amendment *amendment)
{
	for (uint32_t i = sx_column_find_block(column, amendment->begin);; i++) {
		int64_t start = i ? column->blocks[i - 1].after : history->begin;
		uint8_t bytes[SX_BLOCK_SIZE];

		if (start >= amendment->end)
			return NULL;
		if (i == column->block_count) {
			amend_packed(amendment, column->tail, column->tail_count, start);
			return NULL;
		}
		SX_TRY(sx_store_read(&history->store, column->blocks[i].place, bytes));
		amend_packed(amendment, bytes,
			     column->blocks[i].total - sx_column_total_before(column, i), start);
		SX_TRY(sx_store_replace(&history->store, column->blocks[i].place, bytes));
	}
}

void sx_history_amend(struct sx_history *history, int32_t attribute, struct sx_amendment amendment)
{
	struct sx_column *column = &history->columns.items[attribute];

	if (amendment.begin < column->start)
		sx_history_fail(history, amend_closed(history, column, &amendment));
	if (amendment.end == SX_STILL_OPEN && is_amended(&amendment, column->type, column->bits))
		sx_history_set(history, attribute, amendment.begin, sx_state_int(amendment.to));
}
