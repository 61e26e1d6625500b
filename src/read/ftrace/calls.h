/* The records that the kernel prints by its own code: function calls, their tree, and stacks. */
#pragma once

#include "model/source.h"

/* If @cls is one of them, give it that text. A stack also gets its true length and *@min_size. */
struct sx_error *sx_calls_adopt(struct sx_class *cls, uint32_t *min_size);
