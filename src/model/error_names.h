/* The names of the kernel's error numbers. */
#pragma once

#include "base/base.h"

/* "ENOENT" for 2, and the kernel's own such as "ERESTARTSYS"; NULL if @number has no name. */
const char *sx_errno_name(int64_t number);
