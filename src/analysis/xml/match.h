/* Trace Compass's name patterns: regular expressions that match whole names, with * for ".*". */
#pragma once

#include <regex.h>

#include "base/error.h"

enum { XML_MAX_GROUPS = 9 };

struct xml_match {
	const char *text; /* borrowed */
	bool is_regex; /* else the text has no special character, or is a lone star */
	regex_t regex;
};

/* What the stars and parentheses of patterns matched. */
struct xml_groups {
	struct sx_span items[XML_MAX_GROUPS];
	size_t count;
};

struct sx_error *sx_xml_match_init(struct xml_match *match, const char *text);
/* On a match, adds to @groups unless that is NULL. They point into @name. */
bool sx_xml_match_test(const struct xml_match *match, const char *name, struct xml_groups *groups);
void sx_xml_match_fini(struct xml_match *match);
