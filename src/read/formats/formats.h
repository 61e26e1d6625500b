/* Format files as a source that has classes and no events. */
#pragma once

#include "model/source.h"

extern const struct sx_reader sx_formats_reader;

/* Add a class for each of the source's formats. One whose fields are wrong is noted as damage. */
struct sx_error *sx_formats_add_classes(struct sx_source *source);
