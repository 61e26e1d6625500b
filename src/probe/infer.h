/* The types of a recorded probe's fields, from the variables that they are named after. */
#pragma once

#include "probe/hits.h"

/*
 * Cast the fields of the hit's class that are not cast yet, and whose variable is beyond doubt.
 * @hit has a place. @definition may be NULL; it says what each field was fetched from.
 */
struct sx_error *sx_hit_infer_types(const struct sx_hit *hit,
				    const struct sx_definition *definition);
