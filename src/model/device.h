/* A block device's number, as the kernel's tracepoints record it. */
#pragma once

#include "base/base.h"

enum { SX_MINOR_BITS = 20 };

static inline uint32_t sx_device_major(uint32_t device)
{
	return device >> SX_MINOR_BITS;
}

static inline uint32_t sx_device_minor(uint32_t device)
{
	return device & ((1U << SX_MINOR_BITS) - 1);
}
