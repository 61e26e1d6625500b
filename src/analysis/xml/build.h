/* The steps that fill a result. Each puts its warnings there too. */
#pragma once

#include "analysis/xml/document.h"
#include "analysis/xml/result.h"

enum { XML_MAX_WARNINGS = 100, XML_MAX_ROWS = 1000000 };

struct xml_build {
	const struct sx_xml *xml;
	struct sx_xml_result *result;
	const struct xml_node *only_segments_of; /* a pattern whose history nobody will see */
};

/* Keep @error as a warning. */
struct sx_error *sx_xml_add_warning(struct sx_xml_result *result, struct sx_error *error);
/* The history of the analysis @id, which @user names. It is run if it has not been. */
struct sx_error *sx_xml_history_of(const struct xml_build *build, const struct xml_node *user,
				   const char *id, struct sx_history **out);

/* Run a <stateProvider> or a <pattern>. */
struct sx_error *sx_xml_analyse(const struct xml_build *build, struct sx_xml_analysis *analysis);
/* Make a segment of each call of a <callstack>, whose history is set. */
struct sx_error *sx_xml_list_calls(const struct xml_build *build, struct sx_xml_analysis *stack);

/* Fill the view of a <timeGraphView> or an <xyView>, of a call stack, or of a pattern's segments.
 */
struct sx_error *sx_xml_show_entries(const struct xml_build *build, const struct xml_node *node,
				     struct sx_xml_view *view);
struct sx_error *sx_xml_show_calls(const struct xml_build *build,
				   const struct sx_xml_analysis *stack, struct sx_xml_view *view);
struct sx_error *sx_xml_show_segments(const struct xml_build *build,
				      const struct sx_xml_analysis *pattern,
				      struct sx_xml_view *view);
struct sx_error *sx_xml_read_legend(const struct xml_node *node, struct sx_xml_view *view);

/* Append a row, within XML_MAX_ROWS. */
struct sx_error *sx_xml_add_row(struct sx_xml_view *view, struct sx_xml_row row);
