/* The numbers of perf's record format, as in linux/perf_event.h and perf.data-file-format.txt. */
#pragma once

#include "base/cursor.h"

enum {
	PERF_MMAP = 1,
	PERF_LOST = 2,
	PERF_COMM = 3,
	PERF_EXIT = 4,
	PERF_FORK = 7,
	PERF_SAMPLE = 9,
	PERF_MMAP2 = 10,
	PERF_LOST_SAMPLES = 13,
	PERF_SWITCH = 14,
	PERF_SWITCH_CPU_WIDE = 15,
	PERF_CALLCHAIN_DEFERRED = 22,
	/* From here on, perf writes them and not the kernel. */
	PERF_ATTR = 64,
	PERF_EVENT_TYPE = 65,
	PERF_TRACING_DATA = 66,
	PERF_BUILD_ID = 67,
	PERF_FINISHED_ROUND = 68,
	PERF_AUXTRACE = 71,
	PERF_EVENT_UPDATE = 78,
	PERF_FEATURE = 80,
	PERF_COMPRESSED = 81,
	PERF_COMPRESSED2 = 83,
	PERF_TYPE_LIMIT = 128, /* leaves room for types to come */
	SIMPLEPERF_FIRST = 32768,
	SIMPLEPERF_SPLIT = 32772,
	SIMPLEPERF_SPLIT_END = 32773,
	SIMPLEPERF_EVENT_ID = 32774,
	SIMPLEPERF_TRACING_DATA = 32777,
	SIMPLEPERF_LIMIT = 32800,
};

/* A record's misc bits. */
enum {
	PERF_MODE_MASK = 7,
	PERF_MODE_USER = 2,
	PERF_COMM_IS_EXEC = 1 << 13,
	PERF_SWITCH_IS_OUT = 1 << 13,
	PERF_SWITCH_IS_PREEMPT = 1 << 14,
	PERF_MMAP_HAS_BUILD_ID = 1 << 14,
	PERF_BUILD_ID_HAS_SIZE = 1 << 15,
	PERF_LOST_IS_FILTERED = 1 << 15,
};

/* sample_type */
enum {
	PERF_HAS_IP = 1 << 0,
	PERF_HAS_TID = 1 << 1,
	PERF_HAS_TIME = 1 << 2,
	PERF_HAS_ADDRESS = 1 << 3,
	PERF_HAS_READ = 1 << 4,
	PERF_HAS_CALLCHAIN = 1 << 5,
	PERF_HAS_ID = 1 << 6,
	PERF_HAS_CPU = 1 << 7,
	PERF_HAS_PERIOD = 1 << 8,
	PERF_HAS_STREAM_ID = 1 << 9,
	PERF_HAS_RAW = 1 << 10,
	PERF_HAS_BRANCHES = 1 << 11,
	PERF_HAS_USER_REGS = 1 << 12,
	PERF_HAS_USER_STACK = 1 << 13,
	PERF_HAS_WEIGHT = 1 << 14,
	PERF_HAS_DATA_SOURCE = 1 << 15,
	PERF_HAS_IDENTIFIER = 1 << 16,
	PERF_HAS_TRANSACTION = 1 << 17,
	PERF_HAS_INTERRUPT_REGS = 1 << 18,
	PERF_HAS_PHYSICAL_ADDRESS = 1 << 19,
	PERF_HAS_AUX = 1 << 20,
	PERF_HAS_CGROUP = 1 << 21,
	PERF_HAS_DATA_PAGE_SIZE = 1 << 22,
	PERF_HAS_CODE_PAGE_SIZE = 1 << 23,
	PERF_HAS_WEIGHTS = 1 << 24,
};

/* read_format */
enum {
	PERF_READ_ENABLED = 1,
	PERF_READ_RUNNING = 2,
	PERF_READ_ID = 4,
	PERF_READ_GROUP = 8,
	PERF_READ_LOST = 16,
};

enum { PERF_HEADER_SIZE = 8, PERF_TYPE_TRACEPOINT = 2 };

SX_INLINE uint32_t perf_type(const uint8_t *record, bool swap)
{
	return sx_load32(record, swap);
}

SX_INLINE uint16_t perf_misc(const uint8_t *record, bool swap)
{
	return sx_load16(record + 4, swap);
}

SX_INLINE uint32_t perf_size(const uint8_t *record, bool swap)
{
	return sx_load16(record + 6, swap);
}

/* A cursor over a whole record, placed after its header. */
static inline struct sx_cursor perf_body(const uint8_t *record, bool swap)
{
	return (struct sx_cursor){ record, SX_MAX(perf_size(record, swap), PERF_HEADER_SIZE),
				   PERF_HEADER_SIZE, swap };
}
