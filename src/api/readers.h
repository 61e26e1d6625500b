/* The table of input formats. */
#pragma once

#include "model/source.h"

/* The reader that recognizes @input, or NULL. Text formats count only @with_text. */
const struct sx_reader *sx_reader_for(const struct sx_input *input, bool with_text);
