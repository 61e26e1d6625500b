/* Finding attributes of a finished history by a path such as "CPUs/cpu*", for views. */
#pragma once

#include "analysis/xml/match.h"
#include "state/history.h"

/* Views that nest entries of several analyses can multiply this without end. */
enum { XML_MAX_VISITS = 20000000 };

struct xml_finder {
	const struct sx_history *history;
	/* @groups has what the stars matched, after those that the search began with. */
	struct sx_error *(*found)(void *context, int32_t attribute,
				  const struct xml_groups *groups);
	void *context;
	size_t *visits; /* attributes tried, by all the searches of a view */
};

/* In @path, "$1" to "$9" stand for @groups, and ".." for the parent. */
struct sx_error *sx_xml_find_paths(const struct xml_finder *finder, int32_t base, const char *path,
				   const struct xml_groups *groups);
/* Give @error a hint with the paths of the history that are most like @path. */
struct sx_error *sx_xml_advise_paths(const struct sx_history *history, const char *path,
				     struct sx_error *error);
/* The first value that is not null, if the attribute exists and has one. */
struct sx_error *sx_xml_first_value(const struct sx_history *history, int32_t attribute,
				    struct sx_state *out);
