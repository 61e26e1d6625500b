/* An explanation's parts and caveats in words, not yet escaped. */
#pragma once

#include "analysis/why/explanation.h"

/* "name (tid)". @name may be NULL. */
void sx_why_name_thread(int32_t tid, const char *name, struct sx_buf *out);
/* "blocked in read, woken by disk vda (read at sector 8)". A negative @sector is left out. */
void sx_why_describe(const struct sx_why_what *what, int64_t sector, struct sx_buf *out);
/* What the reader should know about the answer: sentences, each ended by a NUL. */
void sx_why_notes(const struct sx_explanation *explanation, struct sx_buf *out);

/* The sector that stands for the whole part, or -1. */
static inline int64_t sx_why_sector(const struct sx_why_part *part)
{
	return part->count == 1 ? part->sector : -1;
}
