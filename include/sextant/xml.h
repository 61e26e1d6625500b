/* Analyses and views that users write in Trace Compass's XML. */
#ifndef SEXTANT_XML_H
#define SEXTANT_XML_H

#include <sextant/trace.h>

struct sx_history;
struct sx_xml;
struct sx_xml_result;

/**
 * Read and check the file @name or, if there is none, the shipped analysis of that name. The
 * caller ends *@out with sx_xml_close(). It is immutable, and serves any number of traces.
 */
SX_API struct sx_error *sx_xml_open(const char *name, struct sx_xml **out);
/** Close its results first. NULL is allowed. */
SX_API void sx_xml_close(struct sx_xml *xml);
/** The name of a shipped analysis; NULL when @index is past the last. */
SX_API const char *sx_xml_shipped(size_t index);

enum sx_xml_goal {
	SX_XML_EVERYTHING, /* all the analyses and views of the file */
	SX_XML_HISTORY, /* one analysis, for sx_xml_history() */
	SX_XML_SEGMENTS, /* one pattern or call stack, for sx_xml_write_segments() */
	SX_XML_VIEW, /* one view and the analyses under it, for sx_xml_write_view() */
};

/** Run over the whole of @trace. @id may be NULL if the file has only one thing that fits @goal. */
SX_API struct sx_error *sx_xml_run(const struct sx_xml *xml, struct sx_trace *trace,
				   enum sx_xml_goal goal, const char *id,
				   struct sx_xml_result **out);
/** Close it before its trace. NULL is allowed. */
SX_API void sx_xml_result_close(struct sx_xml_result *result);

/** What matched nothing or was never found. The result owns the texts. */
SX_API struct sx_strings sx_xml_warnings(const struct sx_xml_result *result);
/** The first analysis's history, or NULL; partial under SX_XML_SEGMENTS. The result owns it. */
SX_API struct sx_history *sx_xml_history(const struct sx_xml_result *result);

/** Zero writes everything, for people. Set @size to the size of the structure. */
struct sx_xml_write_options {
	size_t size;
	bool tsv;
	bool has_begin, has_end;
	int64_t begin, end; /* inclusive: only what overlaps this range */
};

/** Write the first analysis's segments and, for people, statistics of their durations. */
SX_API struct sx_error *sx_xml_write_segments(const struct sx_xml_result *result,
					      const struct sx_xml_write_options *options, int fd);
/** Write the rows of the result's first view. */
SX_API struct sx_error *sx_xml_write_view(const struct sx_xml_result *result,
					  const struct sx_xml_write_options *options, int fd);

/**
 * Make a small commented analysis that works on the real fields of the events that @events
 * (globs) name. @id names it, and may be NULL. The caller frees *@out with free().
 */
SX_API struct sx_error *sx_xml_draft(struct sx_trace *trace, struct sx_strings events,
				     const char *id, char **out);

#endif
