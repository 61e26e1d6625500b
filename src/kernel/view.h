/* The LTTng view of a kernel recording. */
#pragma once

#include "model/source.h"

/* Add the view's classes to @source and set its view, unless it is no kernel recording. */
struct sx_error *sx_view_attach(struct sx_source *source);
