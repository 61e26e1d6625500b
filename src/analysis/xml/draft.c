/* A first analysis for some events, to be edited. */
#include "analysis/xml/document.h"
#include "base/escape.h"
#include "model/display.h"
#include "model/scan.h"

enum { LONGEST_EXAMPLE = 48 };

struct drafter {
	struct sx_buf handlers, file, text, safe;
	struct sx_pool names; /* of the events that have a handler */
	bool is_kernel, lacks_cpu, lacks_thread;
};

static void drafter_fini(struct drafter *d)
{
	sx_buf_fini(&d->handlers);
	sx_buf_fini(&d->file);
	sx_buf_fini(&d->text);
	sx_buf_fini(&d->safe);
	sx_pool_fini(&d->names);
}

/* @text with no byte that XML forbids. It lasts until the next call. */
static const char *printable(struct drafter *d, const char *text)
{
	d->safe.size = 0;
	sx_escape_terminal(&d->safe, sx_span_of(text));
	/* U+FFFE and U+FFFF are UTF-8, but not XML. */
	for (char *at = (char *)sx_buf_string(&d->safe); (at = strstr(at, "\xef\xbf")); at++)
		if (at[2] == '\xbe' || at[2] == '\xbf')
			at[2] = '\xbd';
	return sx_buf_string(&d->safe);
}

static void put_comment(struct drafter *d, struct sx_buf *out, const char *text)
{
	for (const char *at = printable(d, text); *at; at++) {
		sx_buf_char(out, *at);
		if (at[0] == '-' && at[1] == '-')
			sx_buf_char(out, ' ');
	}
}

/* As the value of an attribute, which lasts until the next call. */
static const char *quoted(struct drafter *d, const char *text, bool is_pattern)
{
	d->text.size = 0;
	for (const char *at = printable(d, text); *at; at++) {
		if (strchr("<>&\"", *at))
			sx_buf_printf(&d->text, "&#%d;", *at);
		else if (is_pattern && strchr("*.?+|()[{\\^$", *at))
			sx_buf_printf(&d->text, "\\%c", *at);
		else
			sx_buf_char(&d->text, *at);
	}
	return sx_buf_string(&d->text);
}

static bool is_usable(struct drafter *d, const struct sx_field *field)
{
	return field->scope == SX_SCOPE_PAYLOAD && !field->is_minor &&
	       field->type.kind <= SX_STRING && *field->name && *field->name != '$' &&
	       !strcmp(field->name, printable(d, field->name));
}

/* What says most at a glance: the last text, else the first number with labels, else the first. */
static const struct sx_field *choose_field(struct drafter *d, const struct sx_class *cls)
{
	const struct sx_field *best = NULL;
	int best_rank = -1;

	sx_class_each(f, cls) {
		int rank = f->type.kind == SX_STRING ?
				   3 :
				   (*f->name == '_' ? 0 : 1 + !!f->type.meaning);

		if (is_usable(d, f) && (rank > best_rank || rank == 3)) {
			best = f;
			best_rank = rank;
		}
	}
	return best;
}

static void list_fields(struct drafter *d, const struct sx_event *event)
{
	struct sx_buf *out = &d->handlers;

	sx_buf_text(
		out,
		"\n    <!-- The fields of this event, with the values of its first occurrence:\n");
	for (size_t i = 0; i < event->cls->field_count; i++) {
		const struct sx_field *field = &event->cls->fields[i];

		if (!sx_field_is_listed(field))
			continue;
		d->text.size = 0;
		sx_display_name(&d->text, field);
		sx_buf_text(&d->text, " = ");

		size_t longest = d->text.size + LONGEST_EXAMPLE;

		sx_display_value(&d->text, event, SX_VALUE_OF(event, field));
		if (d->text.size > longest) {
			d->text.size = longest;
			sx_buf_text(&d->text, "...");
		}
		if (sx_field_has_labels(field)) {
			sx_buf_printf(&d->text, ", and %s.label = ", field->name);
			sx_display_field(&d->text, event, field);
		}
		sx_buf_text(out, "           ");
		put_comment(d, out, sx_buf_string(&d->text));
		sx_buf_char(out, '\n');
	}
	sx_buf_text(
		out,
		"         Any event also has cpu, tid, pid, procname and timestamp, if the trace does. -->\n");
}

static bool ends_something(const char *name)
{
	static const char *const endings[] = { "end", "exit", "stop", "complete", "return" };
	const char *last = name + strlen(name);

	while (last > name && last[-1] != '_' && last[-1] != ':')
		last--;
	for (size_t i = 0; i < SX_COUNT(endings); i++)
		if (!strcmp(last, endings[i]))
			return true;
	return sx_starts_with(name, "syscall_exit_");
}

static void add_handler(struct drafter *d, const struct sx_event *event, bool is_alone)
{
	const struct sx_field *field = choose_field(d, event->cls);
	struct sx_buf *out = &d->handlers;

	d->is_kernel |= sx_source_is_kernel(event->cls->source);
	d->lacks_cpu |= event->cpu < 0;
	d->lacks_thread |= event->tid < 0;
	list_fields(d, event);
	sx_buf_printf(out,
		      "    <eventHandler eventName=\"%s\">\n"
		      "      <stateChange>\n"
		      "        <stateAttribute type=\"location\" value=\"Row\"/>\n",
		      quoted(d, event->cls->name, true));
	/* Several events may give the attribute values, and those must have one type. */
	if (!is_alone && ends_something(event->cls->name))
		sx_buf_text(out, "        <stateValue type=\"null\"/>\n");
	else if (field)
		sx_buf_printf(out, "        <stateValue type=\"eventField\" value=\"%s\"%s/>\n",
			      quoted(d, field->name, false),
			      is_alone ? "" : " forcedType=\"string\"");
	else
		sx_buf_text(out, "        <stateValue type=\"eventName\"/>\n");
	sx_buf_text(out, "      </stateChange>\n"
			 "      <stateChange>\n"
			 "        <stateAttribute type=\"location\" value=\"Row\"/>\n"
			 "        <stateAttribute type=\"constant\" value=\"Count\"/>\n"
			 "        <stateValue type=\"long\" value=\"1\" increment=\"true\"/>\n"
			 "      </stateChange>\n"
			 "    </eventHandler>\n");
}

static void put_view(struct drafter *d, const char *id, const char *group, bool is_chart)
{
	const char *tag = is_chart ? "xyView" : "timeGraphView";

	sx_buf_printf(&d->file,
		      "\n  <!-- %s -->\n"
		      "  <%s id=\"%s.%s\">\n"
		      "    <head><analysis id=\"%s\"/></head>\n"
		      "    <entry path=\"%s/*\" %s>\n"
		      "      <display %s/>\n"
		      "    </entry>\n"
		      "  </%s>\n",
		      is_chart ? "A chart of how fast each count grows." :
				 "A timeline, with a row for each attribute that the path matches.",
		      tag, id, is_chart ? "rate" : "states", id, group,
		      is_chart ? "displayType=\"delta\"" : "displayText=\"true\"",
		      is_chart ? "type=\"constant\" value=\"Count\"" : "type=\"self\"", tag);
}

static void put_file(struct drafter *d, const char *given_id)
{
	const char *id = quoted(d, given_id, false);
	const char *group = !d->lacks_cpu ? "CPUs" : (d->lacks_thread ? "Events" : "Threads");
	const char *key = !d->lacks_cpu	  ? "\"eventField\" value=\"cpu\"" :
			  d->lacks_thread ? "\"constant\" value=\"all\"" :
					    "\"eventField\" value=\"tid\"";

	sx_buf_printf(
		&d->file,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		"<!-- Give this file to the xml option of `sextant view` or `sextant state`.\n"
		"     The manual's page \"Custom views\" explains every element. -->\n"
		"<tmfxml>\n"
		"  <!-- A state provider turns events into attributes, whose values change over time. -->\n"
		"  <stateProvider id=\"%s\" version=\"1\">\n"
		"    <head><traceType id=\"org.eclipse.linuxtools.lttng2.%s.tracetype\"/></head>\n\n"
		"    <!-- The path of an attribute, one name at a time. Any field can be a name:\n"
		"         tid gives a row for each thread. -->\n"
		"    <location id=\"Row\">\n"
		"      <stateAttribute type=\"constant\" value=\"%s\"/>\n"
		"      <stateAttribute type=%s/>\n"
		"    </location>\n"
		"%s"
		"  </stateProvider>\n",
		id, d->is_kernel ? "kernel" : "ust", group, key, sx_buf_string(&d->handlers));
	put_view(d, id, group, false);
	put_view(d, id, group, true);
	sx_buf_text(&d->file, "</tmfxml>\n");
}

/* Visit the first event of each name, and make its handler unless @count is 0. */
static struct sx_error *visit_firsts(struct drafter *d, struct sx_trace *trace,
				     struct sx_strings events, size_t count)
{
	struct sx_iter_options options = { sizeof(options), SX_NAMES_LTTNG, events };
	SX_AUTO(sx_iter_closep) struct sx_iter *iter = NULL;
	const struct sx_event *event;

	SX_TRY(sx_iter_open(trace, &options, &iter));
	while ((!count || d->names.strings.count < count) && (event = sx_iter_next(iter))) {
		size_t known = d->names.strings.count;

		SX_NEED(sx_pool_add(&d->names, sx_span_of(event->cls->name)) >= 0);
		if (count && d->names.strings.count > known)
			add_handler(d, event, count == 1);
	}

	const struct sx_error *error = sx_iter_error(iter);

	return error ? sx_error_make(sx_error_code(error), sx_error_message(error)) : NULL;
}

struct sx_error *sx_xml_draft(struct sx_trace *trace, struct sx_strings events, const char *id,
			      char **out)
{
	SX_AUTO(drafter_fini) struct drafter survey = {}, d = {};

	SX_TRY(visit_firsts(&survey, trace, events, 0));
	if (!survey.names.strings.count)
		return sx_error_advise(sx_error_new(SX_ERR_MISSING, "the trace has no such event"),
				       "`sextant info` lists the events that it has");
	SX_TRY(visit_firsts(&d, trace, events, survey.names.strings.count));
	put_file(&d, id && *id ? id : "my-analysis");
	SX_NEED(!d.file.failed && !d.handlers.failed && !d.text.failed && !d.safe.failed);
	*out = SX_NEED(strdup(sx_buf_string(&d.file)));
	return NULL;
}
