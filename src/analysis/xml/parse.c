/* From bytes to the tree, through expat. */
#include <expat.h>

#include "analysis/xml/document.h"

/* expat recurses through entities that use each other. */
enum { MAX_ENTITIES = 256 };

struct parser {
	XML_Parser expat;
	struct sx_xml *xml;
	struct xml_node *open, **link; /* where the next element goes */
	unsigned depth, entities, skipped_lines;
	struct sx_error *error;
};

static struct xml_node here(const struct parser *p)
{
	return (struct xml_node){ .line = XML_GetCurrentLineNumber(p->expat) + p->skipped_lines,
				  .column = XML_GetCurrentColumnNumber(p->expat) + 1 };
}

static void stop(struct parser *p, struct sx_error *error)
{
	if (error && !p->error) {
		p->error = error;
		XML_StopParser(p->expat, false);
	} else {
		sx_error_free(error);
	}
}

static void stop_here(struct parser *p, struct sx_error *error)
{
	struct xml_node place = here(p);

	stop(p, sx_xml_place(p->xml, &place, error));
}

static struct sx_error *add_element(struct parser *p, const char *tag, const char **attributes)
{
	struct xml_node *node = SX_NEED(sx_arena_new(&p->xml->arena, struct xml_node, 1));

	*node = here(p);
	node->index = p->xml->nodes.count;
	node->parent = p->open;
	SX_NEED(sx_vec_push(&p->xml->nodes, node));
	*p->link = p->open = node;
	p->link = &node->children;
	return sx_xml_schema_open(p->xml, node, tag, attributes);
}

static void on_start(void *context, const char *tag, const char **attributes)
{
	struct parser *p = context;

	if (++p->depth > XML_MAX_DEPTH)
		stop_here(p, sx_error_new(SX_ERR_LIMIT, "elements may be nested at most %d deep",
					  XML_MAX_DEPTH));
	else
		stop(p, add_element(p, tag, attributes));
}

static void on_end(void *context, const char *tag)
{
	struct parser *p = context;

	if (p->error)
		return;
	stop(p, sx_xml_schema_close(p->xml, p->open));
	p->link = &p->open->next;
	p->open = p->open->parent;
	p->depth--;
}

static void on_text(void *context, const char *text, int size)
{
	struct parser *p = context;

	for (int i = 0; i < size && !p->error; i++)
		if (!strchr(" \t\r\n", text[i]))
			stop_here(p, sx_error_advise(
					     sx_error_new(SX_ERR_FORMAT, "<%s> cannot hold text",
							  p->open->tag),
					     "values go in attributes, such as value=\"...\""));
}

static void on_entity(void *context, const char *name, int is_parameter, const char *value,
		      int size, const char *base, const char *system, const char *public,
		      const char *notation)
{
	struct parser *p = context;

	if (!value)
		stop_here(p,
			  sx_error_new(SX_ERR_FORMAT,
				       "the entity \"%s\" is external, and those are never loaded",
				       name));
	else if (++p->entities > MAX_ENTITIES)
		stop_here(p, sx_error_new(SX_ERR_LIMIT, "a file may declare at most %d entities",
					  MAX_ENTITIES));
}

static void on_doctype(void *context, const char *name, const char *system, const char *public,
		       int has_subset)
{
	struct parser *p = context;
	struct xml_node place = here(p);

	if (system)
		stop(p,
		     sx_xml_remark(
			     p->xml,
			     sx_xml_mistake(
				     p->xml, &place,
				     "an external DTD is never loaded, so its entities are empty")));
}

static void on_skipped_entity(void *context, const char *name, int is_parameter)
{
	stop_here(context, sx_error_new(SX_ERR_FORMAT, "the entity \"%s\" is not declared", name));
}

/* Editors change a file's encoding and leave its declaration alone, so the bytes decide. */
static const char *find_encoding(struct sx_span bytes)
{
	const uint8_t *b = bytes.data;

	if (bytes.size < 3)
		return NULL;
	if ((b[0] == 0xff && b[1] == 0xfe) || (b[0] && !b[1]))
		return "UTF-16LE";
	if ((b[0] == 0xfe && b[1] == 0xff) || (!b[0] && b[1]))
		return "UTF-16BE";

	char head[128] = {};

	memcpy(head, b, SX_MIN(bytes.size, sizeof(head) - 1));
	return sx_starts_with(head, "\xef\xbb\xbf") || strcasestr(head, "utf-16") ? "UTF-8" : NULL;
}

/* XML allows nothing before its declaration, not even a blank line; pasted files have them. */
static struct sx_span skip_preamble(struct sx_span bytes, const char *encoding, unsigned *lines)
{
	unsigned width = encoding && sx_starts_with(encoding, "UTF-16") ? 2 : 1;
	bool swap = width == 2 && !strcmp(encoding, "UTF-16BE") != SX_HOST_BIG_ENDIAN;

	for (size_t at = 0; at + width <= bytes.size; at += width) {
		uint64_t c = sx_load(bytes.data + at, width, swap);

		if (c == '<')
			return (struct sx_span){ bytes.data + at, bytes.size - at };
		*lines += c == '\n';
	}
	*lines = 0;
	return bytes;
}

static struct sx_error *syntax_error(const struct parser *p)
{
	enum XML_Error code = XML_GetErrorCode(p->expat);
	struct sx_error *error = sx_error_new(SX_ERR_FORMAT, "%s", XML_ErrorString(code));

	if (!p->open->parent)
		return sx_error_advise(error, "an analysis is one <tmfxml> element");
	if (code == XML_ERROR_INVALID_TOKEN)
		return sx_error_advise(error,
				       "values need quotes, with &lt; for < and &amp; for &");
	if (code == XML_ERROR_TAG_MISMATCH || code == XML_ERROR_NO_ELEMENTS)
		return sx_error_advise(error, "<%s> of line %u is still open", p->open->tag,
				       p->open->line);
	return error;
}

struct sx_error *sx_xml_parse(struct sx_xml *xml, struct sx_span bytes)
{
	const char *encoding = find_encoding(bytes);
	struct xml_node *document = SX_NEED(sx_arena_new(&xml->arena, struct xml_node, 1));
	struct parser p = { SX_NEED(XML_ParserCreate(encoding)), xml, document, &xml->root };

	bytes = skip_preamble(bytes, encoding, &p.skipped_lines);
	XML_SetUserData(p.expat, &p);
	XML_SetElementHandler(p.expat, on_start, on_end);
	XML_SetCharacterDataHandler(p.expat, on_text);
	XML_SetStartDoctypeDeclHandler(p.expat, on_doctype);
	XML_SetEntityDeclHandler(p.expat, on_entity);
	XML_SetSkippedEntityHandler(p.expat, on_skipped_entity);
	if (XML_Parse(p.expat, (const char *)bytes.data, bytes.size, true) != XML_STATUS_OK &&
	    !p.error)
		stop_here(&p, syntax_error(&p));
	XML_ParserFree(p.expat);
	return p.error;
}
