#include "base/number.h"

char *sx_put_large(char *at, uint64_t value)
{
	at = sx_put_u64(at, value / 100000000);
	sx_store_digits(at, sx_digits8(value % 100000000));
	return at + 8;
}

#define APPEND(buf, put, ...)                                       \
	do {                                                        \
		char *at_ = sx_buf_room(buf, SX_NUMBER_ROOM);       \
		if (at_)                                            \
			(buf)->size += put(at_, __VA_ARGS__) - at_; \
	} while (0)

void sx_buf_u64(struct sx_buf *buf, uint64_t value)
{
	APPEND(buf, sx_put_u64, value);
}

void sx_buf_i64(struct sx_buf *buf, int64_t value)
{
	APPEND(buf, sx_put_i64, value);
}

void sx_buf_hex(struct sx_buf *buf, uint64_t value)
{
	APPEND(buf, sx_put_hex, value, false);
}

void sx_buf_seconds(struct sx_buf *buf, int64_t ns)
{
	APPEND(buf, sx_put_seconds, ns);
}

void sx_buf_count(struct sx_buf *buf, uint64_t value)
{
	if (value < 1000) {
		sx_buf_u64(buf, value);
		return;
	}
	sx_buf_count(buf, value / 1000);
	sx_buf_printf(buf, ",%03u", (unsigned)(value % 1000));
}

void sx_buf_duration(struct sx_buf *buf, int64_t ns)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	double size = ns < 0 ? -(double)ns : (double)ns;
	size_t unit = 0;

	for (; size >= 999.5 && unit + 1 < SX_COUNT(units); unit++)
		size /= 1000;
	sx_buf_printf(buf, "%s%.*f %s", ns < 0 ? "-" : "",
		      !unit || size >= 99.95 ? 0 : (size >= 9.995 ? 1 : 2), size, units[unit]);
}
