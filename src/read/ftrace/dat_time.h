/* From a ring buffer's time stamps to nanoseconds, as a trace.dat's options direct. */
#pragma once

#include "base/cursor.h"
#include "base/error.h"
#include "base/vec.h"

/* One measurement of a guest's clock against its host's. */
struct sx_dat_sample {
	int64_t time, offset;
	uint64_t scale, scale_shift;
};

struct sx_dat_samples {
	SX_VEC(struct sx_dat_sample) list; /* by time */
};

/* A zeroed one changes nothing. */
struct sx_dat_time {
	SX_VEC(struct sx_dat_samples) guest; /* by CPU */
	bool interpolates;
	uint32_t tsc_multiplier, tsc_shift;
	int64_t offset;
};

static inline bool sx_dat_time_is_raw(const struct sx_dat_time *time)
{
	return !time->guest.count && !time->tsc_multiplier && !time->offset;
}

/* Read a TIME_SHIFT option. */
struct sx_error *sx_dat_time_read_guest(struct sx_dat_time *time, struct sx_cursor *c);
int64_t sx_dat_time_convert(const struct sx_dat_time *time, int32_t cpu, uint64_t stamp);
void sx_dat_time_fini(struct sx_dat_time *time);
