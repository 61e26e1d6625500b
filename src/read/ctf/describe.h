/* What a trace's metadata says of the traced system. */
#pragma once

#include "read/ctf/metadata.h"

/* Set the source's settings, tracer, domain, system and clock. */
struct sx_error *sx_ctf_describe(struct sx_source *source, const struct ctf_metadata *meta);
