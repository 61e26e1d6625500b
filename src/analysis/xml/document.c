/* Opening a file or a shipped analysis, and reading its tree. */
#include "analysis/xml/document.h"

#include <sys/stat.h>

#include "base/buf.h"
#include "base/embedded.h"
#include "base/file.h"

extern const struct sx_embedded sx_analyses[];

size_t sx_xml_count(const struct xml_node *node, enum xml_kind kind)
{
	size_t count = 0;

	xml_each_of(child, node, kind)
		count++;
	return count;
}

const char *sx_xml_get(const struct xml_node *node, const char *name)
{
	for (const struct xml_attribute *a = node ? node->attributes : NULL; a && a->name; a++)
		if (!strcmp(a->name, name))
			return *a->value ? a->value : NULL;
	return NULL;
}

bool sx_xml_is(const struct xml_node *node, const char *name, const char *word)
{
	return !strcasecmp(sx_xml_get(node, name) ?: "", word);
}

bool sx_xml_flag(const struct xml_node *node, const char *name, bool otherwise)
{
	if (!sx_xml_get(node, name))
		return otherwise;
	return sx_xml_is(node, name, "true") || sx_xml_is(node, name, "1");
}

const char *sx_xml_label(const struct xml_node *node)
{
	const struct xml_node *label = sx_xml_child(sx_xml_child(node, XML_HEAD), XML_LABEL);

	return sx_xml_get(label, "value") ?: sx_xml_get(node, "id");
}

struct sx_error *sx_xml_place(const struct sx_xml *xml, const struct xml_node *node,
			      struct sx_error *error)
{
	return sx_error_wrap(error, "%s:%u:%u", xml->path, node->line, node->column);
}

const char *sx_xml_flatten(struct sx_arena *arena, struct sx_error *error)
{
	const char *hint = sx_error_hint(error);
	const char *text = sx_arena_printf(arena, "%s%s%s", sx_error_message(error),
					   hint ? "; " : "", hint ?: "");

	sx_error_free(error);
	return text;
}

struct sx_error *sx_xml_remark(struct sx_xml *xml, struct sx_error *error)
{
	const char *text = SX_NEED(sx_xml_flatten(&xml->arena, error));

	SX_NEED(sx_vec_push(&xml->warnings, text));
	return NULL;
}

struct sx_error *sx_xml_open_bytes(const char *path, struct sx_span bytes, struct sx_xml **out)
{
	if (bytes.size > XML_MAX_BYTES)
		return sx_error_new(SX_ERR_LIMIT, "%s: an XML file may have at most %d MiB", path,
				    XML_MAX_BYTES >> 20);

	SX_AUTO(sx_xml_closep) struct sx_xml *xml = SX_NEED(calloc(1, sizeof(*xml)));

	xml->path = SX_NEED(sx_arena_strdup(&xml->arena, path));
	SX_TRY(sx_xml_parse(xml, bytes));
	SX_TRY(sx_xml_link(xml));
	*out = SX_MOVE(xml);
	return NULL;
}

const char *sx_xml_shipped(size_t index)
{
	const struct sx_embedded *file = sx_analyses;

	while (file->name && index--)
		file++;
	return file->name;
}

/* The first comment of a shipped file ends with the sentence "Record ...". */
static struct sx_error *read_advice(struct sx_xml *xml, const char *text)
{
	const char *at = strstr(text, "Record ") + strlen("Record "), *end = strstr(at, ". -->");
	char *advice = SX_NEED(sx_arena_zero(&xml->arena, 1, end - at + 1));

	xml->is_shipped = true;
	xml->advice = advice;
	for (; at < end; at++)
		if (*at != '\n' && (*at != ' ' || at[1] != ' '))
			*advice++ = *at;
	return NULL;
}

static struct sx_error *open_shipped(const char *name, struct sx_xml **out)
{
	SX_AUTO(sx_buf_fini) struct sx_buf names = {};

	for (const struct sx_embedded *file = sx_analyses; file->name; file++) {
		if (sx_starts_with(name, file->name) &&
		    (!name[strlen(file->name)] || !strcmp(name + strlen(file->name), ".xml"))) {
			SX_TRY(sx_xml_open_bytes(file->name, sx_embedded_bytes(file), out));
			return read_advice(*out, (const char *)file->begin);
		}
		sx_buf_printf(&names, "%s%s", names.size ? ", " : "", file->name);
	}
	return sx_error_advise(
		sx_error_new(SX_ERR_SYSTEM, "%s: no such file or shipped analysis", name),
		"the shipped analyses are %s", sx_buf_string(&names));
}

struct sx_error *sx_xml_open(const char *name, struct sx_xml **out)
{
	SX_AUTO(sx_file_close) struct sx_file file = {};
	struct stat status;

	/* A trace folder may well be named after the analysis that it is meant for. */
	if (!strchr(name, '/') && strcmp(name, "-") != 0 &&
	    (stat(name, &status) || S_ISDIR(status.st_mode)))
		return open_shipped(name, out);
	SX_TRY(sx_file_open(name, &file));
	return sx_xml_open_bytes(file.path, (struct sx_span){ file.data, file.size }, out);
}

void sx_xml_close(struct sx_xml *xml)
{
	if (!xml)
		return;
	sx_vec_each(node, &xml->nodes)
		if ((*node)->events)
			sx_xml_match_fini((*node)->events);
	sx_vec_fini(&xml->nodes);
	sx_vec_fini(&xml->warnings);
	sx_arena_fini(&xml->arena);
	free(xml);
}
