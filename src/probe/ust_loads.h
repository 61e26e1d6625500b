/* The binaries that LTTng-UST saw loaded, as mappings. */
#pragma once

#include "model/trace.h"

/*
 * Read a user-space trace for its state dump and its loads of libraries, and add each as a
 * mapping of its process and of SX_ANY_PROCESS. Other sources are left alone.
 */
struct sx_error *sx_source_add_ust_loads(struct sx_source *source);
