#include "analysis/xml/values.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>

#include "base/number.h"

/* The fewest digits that read back the same, as "1.0", "0.001" or "1.5E10". */
static size_t put_double(double real, char *room)
{
	int decimals = 0;

	if (!isfinite(real))
		return stpcpy(room, isnan(real) ? "NaN" : (real < 0 ? "-Infinity" : "Infinity")) -
		       room;
	do
		snprintf(room, XML_NUMBER_ROOM, "%.*E", decimals, real);
	while (strtod(room, NULL) != real && ++decimals <= 16);

	char *mark = strchr(room, 'E');
	int power = strtol(mark + 1, NULL, 10);

	if (power < -3 || power >= 7)
		return sx_put_i64(stpcpy(mark, decimals ? "E" : ".0E"), power) - room;
	return snprintf(room, XML_NUMBER_ROOM, "%.*f", SX_MAX(decimals - power, 1), real);
}

struct sx_span sx_xml_text(struct sx_state value, char *room)
{
	if (value.type == XML_BORROWED)
		return (struct sx_span){ (const uint8_t *)value.text, value.text_id };
	if (value.type == SX_STATE_STRING || value.type == SX_STATE_NULL)
		return sx_span_of(value.type ? value.text : "null");

	size_t size = value.type == SX_STATE_DOUBLE ?
			      put_double(value.real, room) :
			      (size_t)(sx_put_i64(room, value.integer) - room);

	return (struct sx_span){ (const uint8_t *)room, size };
}

struct sx_state sx_xml_number(struct sx_state value)
{
	if (value.type < SX_STATE_STRING)
		return value;

	char digits[XML_NUMBER_ROOM], *end;
	struct sx_span text = sx_xml_text(value, digits);

	if (!text.size || text.size >= sizeof(digits) || !strchr("+-.0123456789", *text.data))
		return SX_NULL_STATE;
	*(char *)mempcpy(digits, text.data, text.size) = '\0';
	errno = 0;
	value = sx_state_long(strtoll(digits, &end, 10));
	if (*end || errno)
		value = sx_state_double(strtod(digits, &end));
	return *end ? SX_NULL_STATE : value;
}

int64_t sx_xml_whole(struct sx_state number)
{
	if (number.type != SX_STATE_DOUBLE)
		return number.integer;
	if (isnan(number.real))
		return 0;
	if (fabs(number.real) >= 0x1p63)
		return number.real < 0 ? INT64_MIN : INT64_MAX;
	return number.real;
}

int32_t sx_xml_int(struct sx_state number)
{
	int64_t whole = sx_xml_whole(number);

	return number.type == SX_STATE_DOUBLE ? SX_MAX(SX_MIN(whole, INT32_MAX), INT32_MIN) : whole;
}

bool sx_xml_force(struct sx_history *history, struct sx_state *value, enum sx_state_type type)
{
	char room[XML_NUMBER_ROOM];
	bool is_text = value->type >= SX_STATE_STRING;

	if (!value->type || (is_text && type == SX_STATE_STRING))
		return true;
	if (type == SX_STATE_STRING) {
		*value = sx_history_string(history, sx_xml_text(*value, room));
		return true;
	}

	struct sx_state number = sx_xml_number(*value);

	if (is_text &&
	    (!number.type || (type != SX_STATE_DOUBLE && number.type == SX_STATE_DOUBLE) ||
	     (type == SX_STATE_INT && sx_xml_int(number) != number.integer)))
		return false;
	if (type == SX_STATE_DOUBLE)
		*value = number.type == SX_STATE_DOUBLE ? number : sx_state_double(number.integer);
	else
		*value = type == SX_STATE_INT ? sx_state_int(sx_xml_int(number)) :
						sx_state_long(sx_xml_whole(number));
	return true;
}

int sx_xml_compare(struct sx_state left, struct sx_state right)
{
	char left_room[XML_NUMBER_ROOM], right_room[XML_NUMBER_ROOM];

	if (sx_xml_is_whole(left) && right.type && right.type < SX_STATE_STRING) {
		int64_t other = left.type == SX_STATE_INT ? sx_xml_int(right) : sx_xml_whole(right);

		return SX_CMP(left.integer, other);
	}
	/* Digits and the minus sign sort before "null". */
	if (sx_xml_is_whole(left) && !right.type)
		return -1;

	struct sx_span a = sx_xml_text(left, left_room), b = sx_xml_text(right, right_room);

	return memcmp(a.data, b.data, SX_MIN(a.size, b.size)) ?: SX_CMP(a.size, b.size);
}

uint32_t sx_xml_hash(struct sx_state value)
{
	char room[XML_NUMBER_ROOM];
	struct sx_state number = sx_xml_number(value);

	if (number.type)
		return sx_xml_whole(number);

	struct sx_span text = sx_xml_text(value, room);

	return sx_hash(text.data, text.size);
}
