#include "base/number.h"

/* A macro cannot call itself, so each of the four digits has its own. */
#define FOURTH(n, one)                                                                        \
	(n), (n) + (one), (n) + 2 * (one), (n) + 3 * (one), (n) + 4 * (one), (n) + 5 * (one), \
		(n) + 6 * (one), (n) + 7 * (one), (n) + 8 * (one), (n) + 9 * (one)
#define THIRD(n)                                                                \
	FOURTH((n) + 0x00000, 1 << 24), FOURTH((n) + 0x10000, 1 << 24),         \
		FOURTH((n) + 0x20000, 1 << 24), FOURTH((n) + 0x30000, 1 << 24), \
		FOURTH((n) + 0x40000, 1 << 24), FOURTH((n) + 0x50000, 1 << 24), \
		FOURTH((n) + 0x60000, 1 << 24), FOURTH((n) + 0x70000, 1 << 24), \
		FOURTH((n) + 0x80000, 1 << 24), FOURTH((n) + 0x90000, 1 << 24)
#define SECOND(n)                                                                               \
	THIRD((n) + 0x000), THIRD((n) + 0x100), THIRD((n) + 0x200), THIRD((n) + 0x300),         \
		THIRD((n) + 0x400), THIRD((n) + 0x500), THIRD((n) + 0x600), THIRD((n) + 0x700), \
		THIRD((n) + 0x800), THIRD((n) + 0x900)

const uint32_t sx_digits4[] = { SECOND(0), SECOND(1), SECOND(2), SECOND(3), SECOND(4),
				SECOND(5), SECOND(6), SECOND(7), SECOND(8), SECOND(9) };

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
