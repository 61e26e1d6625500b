/* Floats in the fewest digits that read back the same. */
#include <math.h>
#include <stdio.h>

#include "base/number.h"

enum { ALL_DIGITS = 17 };

static const double powers[] = { 1e0,  1e1,  1e2,  1e3,	 1e4,  1e5,  1e6,  1e7,	 1e8,  1e9, 1e10,
				 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20 };

/* So many digits always survive the trip from text and back, so no fewer need be tried. */
static int sure_digits(bool is_single)
{
	return is_single ? 6 : 15;
}

/* @digits / 10^@decimals, with no zeros at the end of the fraction. */
static void put_scaled(struct sx_buf *buf, uint64_t digits, int decimals)
{
	char text[2 * SX_NUMBER_ROOM];
	char *end = sx_put_u64(text + SX_NUMBER_ROOM, digits), *point = end - decimals;
	size_t first = SX_MIN(SX_NUMBER_ROOM, (size_t)(point - text - 1));

	memset(text, '0', SX_NUMBER_ROOM);
	while (end > point && end[-1] == '0')
		end--;
	sx_buf_put(buf, text + first, point - text - first);
	if (end > point) {
		sx_buf_char(buf, '.');
		sx_buf_put(buf, point, end - point);
	}
}

/*
 * For a @size that needs no exponent. Its product with a power of ten is exactly the sum of two
 * doubles, which says how far each rounding is from it. False: the answer is too close to call.
 */
static bool put_plain(struct sx_buf *buf, double size, bool is_single)
{
	int decimals = 2, exponent;
	double mantissa = frexp(size, &exponent);

	while (size * powers[decimals] < 1e16 && decimals + 1 < (int)SX_COUNT(powers))
		decimals++;

	volatile double high = size * powers[decimals]; /* rounded, even on an x87 */
	double low = fma(size, powers[decimals], -high);
	double half_gap = size / mantissa * (is_single ? 0x1p-25 : 0x1p-54) * powers[decimals];
	int64_t whole = (int64_t)high + (int64_t)floor(low);
	double rest = low - floor(low);

	for (int digits = sure_digits(is_single); digits <= ALL_DIGITS; digits++) {
		int64_t step = powers[ALL_DIGITS - digits], below = whole - whole % step;
		double down = (whole - below) + rest, up = step - down;
		/* Below a power of two the floats are twice as dense. */
		double margin = down < up ? (mantissa == 0.5 ? half_gap / 2 : half_gap) - down :
					    half_gap - up;

		if (fabs(margin) < 1e-4 || (margin > 0 && fabs(up - down) < 1e-4))
			return false;
		if (margin > 0) {
			put_scaled(buf, down < up ? below : below + step, decimals);
			return true;
		}
	}
	return false;
}

void sx_buf_real(struct sx_buf *buf, double value, bool is_single)
{
	double size = fabs(value);
	char text[32];

	if (signbit(value) && !isnan(value))
		sx_buf_char(buf, '-');
	if (size == 0)
		return sx_buf_char(buf, '0');
	if (size >= 1e-4 && size < powers[sure_digits(is_single)] &&
	    put_plain(buf, size, is_single))
		return;
	for (int digits = sure_digits(is_single); digits <= ALL_DIGITS; digits++) {
		snprintf(text, sizeof(text), "%.*g", digits, size);
		if ((is_single ? strtof(text, NULL) : strtod(text, NULL)) == size)
			break;
	}
	/* The host program may have chosen a locale with a decimal comma. */
	for (const char *at = text; *at; at++)
		sx_buf_char(buf, *at == ',' ? '.' : *at);
}
