#include "analysis/xml/match.h"

#include <ctype.h>

#include "base/buf.h"

/* The C library expands repeats by copying, so nested ones take exponential time and memory. */
enum { MAX_EXPANDED = 4096 };

static bool is_too_large(const char *text)
{
	size_t size = 0;

	for (const char *at = text; *at && size <= MAX_EXPANDED; at++) {
		size_t operand = at > text && strchr(")+?}", at[-1]) ? size : 1;
		size_t copies = *at == '+';

		if (*at == '{') {
			const char *comma = at + strcspn(at, ",}");

			copies = strtoul(at + 1, NULL, 10);
			if (*comma == ',')
				copies = SX_MAX(copies, strtoul(comma + 1, NULL, 10));
		}
		size += 1 + operand * SX_MIN(copies, MAX_EXPANDED);
	}
	return size > MAX_EXPANDED;
}

/* From Java's syntax to POSIX's. False: it has a back-reference, which can take for ever. */
static bool translate(const char *text, struct sx_buf *out)
{
	sx_buf_text(out, "^(");
	for (const char *at = text; *at; at++) {
		if (*at == '*') {
			sx_buf_text(out, "(.*)");
		} else if (sx_starts_with(at, "(?:")) {
			sx_buf_char(out, '(');
			at += 2;
		} else if (*at == '\\' && at[1]) {
			if (isdigit((unsigned char)*++at))
				return false;
			if (*at == 'd' || *at == 'D')
				sx_buf_text(out, *at == 'd' ? "[0-9]" : "[^0-9]");
			else
				sx_buf_put(out, at - 1, 2);
		} else {
			sx_buf_char(out, *at);
		}
	}
	sx_buf_text(out, ")$");
	return true;
}

struct sx_error *sx_xml_match_init(struct xml_match *match, const char *text)
{
	SX_AUTO(sx_buf_fini) struct sx_buf posix = {};
	char cause[128] = "back-references are not supported";

	*match = (struct xml_match){ text };
	if (!strpbrk(text, "*.?+|()[{\\^$") || !strcmp(text, "*"))
		return NULL;
	if (is_too_large(text))
		return sx_error_new(SX_ERR_LIMIT, "the pattern expands to more than %d characters",
				    MAX_EXPANDED);
	if (translate(text, &posix)) {
		int code = regcomp(&match->regex, sx_buf_string(&posix), REG_EXTENDED);

		match->is_regex = !code;
		if (!code)
			return posix.failed ? sx_error_nomem() : NULL;
		regerror(code, &match->regex, cause, sizeof(cause));
	}
	return sx_error_new(SX_ERR_FORMAT, "\"%s\" is not a valid pattern: %s", text, cause);
}

static void add_group(struct xml_groups *groups, const char *text, size_t size)
{
	if (groups && groups->count < XML_MAX_GROUPS)
		groups->items[groups->count++] = (struct sx_span){ (const uint8_t *)text, size };
}

bool sx_xml_match_test(const struct xml_match *match, const char *name, struct xml_groups *groups)
{
	regmatch_t found[XML_MAX_GROUPS + 2];

	if (!strcmp(match->text, "*")) {
		add_group(groups, name, strlen(name));
		return true;
	}
	if (!match->is_regex ||
	    regexec(&match->regex, name, groups ? SX_COUNT(found) : 0, found, 0))
		return !strcmp(match->text, name);
	/* The first two are the whole match and our own parentheses. */
	for (size_t i = 2; groups && i <= match->regex.re_nsub && i < SX_COUNT(found); i++)
		add_group(groups, name + SX_MAX(found[i].rm_so, 0),
			  found[i].rm_eo - found[i].rm_so);
	return true;
}

void sx_xml_match_fini(struct xml_match *match)
{
	if (match->is_regex)
		regfree(&match->regex);
	match->is_regex = false;
}
