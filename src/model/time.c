/* Times and durations as users type them. */
#include <ctype.h>
#include <strings.h>

#include "model/trace.h"

/* Read "12.5" exactly, in units of @scale; digits below one are dropped. */
static bool parse_scaled(const char *text, size_t length, int64_t scale, int64_t *out)
{
	int64_t value = 0, step = scale;
	bool in_fraction = false, has_digit = false;

	for (size_t i = 0; i < length; i++) {
		if (text[i] == '.' && !in_fraction) {
			in_fraction = true;
			continue;
		}
		if (!isdigit((uint8_t)text[i]))
			return false;
		has_digit = true;
		if (in_fraction)
			step /= 10;
		else if (__builtin_mul_overflow(value, 10, &value))
			return false;
		if (__builtin_add_overflow(value, (text[i] - '0') * step, &value))
			return false;
	}
	*out = value;
	return has_digit;
}

struct sx_error *sx_duration_parse(const char *text, int64_t *out)
{
	static const struct {
		const char *name;
		int64_t ns;
	} units[] = { { "", 1000000000 },    { "s", 1000000000 },   { "ms", 1000000 },
		      { "us", 1000 },	     { "\xc2\xb5s", 1000 }, { "ns", 1 },
		      { "min", 60000000000 } };
	const char *number = text + (*text == '+' || *text == '-');
	size_t length = strspn(number, "0123456789.");
	const char *unit = number + length + strspn(number + length, " ");

	for (size_t i = 0; i < SX_COUNT(units); i++) {
		if (!strcasecmp(unit, units[i].name) &&
		    parse_scaled(number, length, units[i].ns, out)) {
			*out = *text == '-' ? -*out : *out;
			return NULL;
		}
	}
	return sx_error_advise(sx_error_new(SX_ERR_USAGE, "'%s' is not a time", text),
			       "write seconds, or a number with ns, us, ms, s or min");
}

struct sx_error *sx_trace_parse_time(struct sx_trace *trace, const char *text, int64_t *out)
{
	enum { PER_CENT = 10000000, WHOLE = 100 * PER_CENT };
	size_t length = strlen(text);
	int64_t begin, end, amount;

	if (length && text[length - 1] == '%') {
		size_t sign = *text == '+';

		if (!parse_scaled(text + sign, length - sign - 1, PER_CENT, &amount) ||
		    amount > WHOLE)
			return sx_error_new(SX_ERR_USAGE, "'%s' is not a share from +0%% to +100%%",
					    text);
		SX_TRY(sx_trace_range(trace, &begin, &end));

		uint64_t span = sx_wrap_sub(end, begin);

		*out = sx_wrap_add(begin, span / WHOLE * amount + span % WHOLE * amount / WHOLE);
		return NULL;
	}
	SX_TRY(sx_duration_parse(text, out));
	if (*text == '+') {
		SX_TRY(sx_trace_range(trace, &begin, &end));
		if (__builtin_add_overflow(*out, begin, out))
			*out = INT64_MAX;
	}
	return NULL;
}
