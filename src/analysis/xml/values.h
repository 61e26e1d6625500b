/* Converting and comparing values as Trace Compass's Java does. */
#pragma once

#include "state/history.h"

/*
 * One more type of value, which never reaches a history: text that is still in its event, with
 * its size in place of an id. Text that is only compared so costs no memory.
 */
#define XML_BORROWED (SX_STATE_STRING + 1)

enum { XML_NUMBER_ROOM = 64 };

SX_INLINE struct sx_state sx_xml_borrow(struct sx_span text)
{
	return (struct sx_state){ XML_BORROWED, text.size, .text = (const char *)text.data };
}

SX_INLINE bool sx_xml_is_whole(struct sx_state value)
{
	return value.type == SX_STATE_INT || value.type == SX_STATE_LONG;
}

/* The value as one that @history can hold. */
SX_INLINE struct sx_state sx_xml_keep(struct sx_history *history, struct sx_state value)
{
	if (SX_LIKELY(value.type != XML_BORROWED))
		return value;
	return sx_history_string(history,
				 (struct sx_span){ (const uint8_t *)value.text, value.text_id });
}

/* Any value as text; null is "null". A number is written to @room, of XML_NUMBER_ROOM bytes. */
struct sx_span sx_xml_text(struct sx_state value, char *room);
/* A number as it is, or the long or double that text spells; else null. */
struct sx_state sx_xml_number(struct sx_state value);
/* The whole part of a number, or the nearest long. */
int64_t sx_xml_whole(struct sx_state number);
/* The same as an int: a long loses its upper bits, but a double stops at the limits. */
int32_t sx_xml_int(struct sx_state number);
/* Convert *@value, unless it is null. False: it is text that does not spell such a number. */
bool sx_xml_force(struct sx_history *history, struct sx_state *value, enum sx_state_type type);
/* Below, at or above zero. The left side decides whether they compare as numbers or as text. */
int sx_xml_compare(struct sx_state left, struct sx_state right);
/* The same for any two values that compare equal. */
uint32_t sx_xml_hash(struct sx_state value);
