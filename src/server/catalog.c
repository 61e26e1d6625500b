#include "server/catalog.h"

#include <sextant/xml.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/number.h"
#include "base/workers.h"
#include "server/routes.h"

/* The same thing always gets the same UUID, so a client that opens it again finds it. */
static void make_uuid(struct sx_experiment *experiment, struct sx_buf *key)
{
	unsigned long long high = sx_hash(key->data, key->size);

	sx_buf_hex(key, high);

	unsigned long long low = sx_hash(key->data, key->size);

	snprintf(experiment->uuid, sizeof(experiment->uuid),
		 "%08llx-%04llx-8%03llx-8%03llx-%012llx", high >> 32, high >> 16 & 0xffff,
		 high & 0xfff, low >> 52, low & 0xffffffffffff);
}

static struct sx_experiment **place_of(struct sx_catalog *catalog, const char *uuid)
{
	sx_vec_each(place, &catalog->open)
		if (!strcmp((*place)->uuid, uuid))
			return place;
	return NULL;
}

struct sx_error *sx_catalog_find(struct sx_catalog *catalog, bool is_trace, const char *uuid,
				 struct sx_experiment **out)
{
	SX_LOCK(&catalog->lock);
	struct sx_experiment **place = place_of(catalog, uuid);

	if (!place || (*place)->is_trace != is_trace)
		return sx_error_new(SX_ERR_MISSING, "no such %s: %s",
				    is_trace ? "trace" : "experiment", uuid);
	*out = sx_experiment_hold(*place);
	return NULL;
}

/* List *@experiment, or exchange it for the one that is listed under the same @key. */
static struct sx_error *enter(struct sx_catalog *catalog, struct sx_buf *key,
			      struct sx_experiment **experiment)
{
	SX_NEED(!key->failed);
	make_uuid(*experiment, key);

	SX_LOCK(&catalog->lock);
	struct sx_experiment **place = place_of(catalog, (*experiment)->uuid);

	if (place) {
		sx_experiment_dropp(experiment);
		*experiment = sx_experiment_hold(*place);
		return NULL;
	}
	if (catalog->is_stopped)
		return sx_error_new(SX_ERR_STOPPED, "the server is stopping");
	if (catalog->open.count == SX_MAX_OPEN)
		return sx_error_new(SX_ERR_LIMIT, "%d traces and experiments are open already",
				    SX_MAX_OPEN);
	SX_NEED(sx_vec_reserve(&catalog->open, 1));
	if (!(*experiment)->is_trace)
		SX_TRY(sx_experiment_start(*experiment));
	catalog->open.items[catalog->open.count++] = sx_experiment_hold(*experiment);
	return NULL;
}

/* Mistakes inside a file are shown in the page, but a wrong name should fail at once. */
static struct sx_error *check_xml(const char *name)
{
	struct sx_xml *xml = NULL;
	struct sx_error *error = access(name, R_OK) ? sx_xml_open(name, &xml) : NULL;

	sx_xml_close(xml);
	return error;
}

struct sx_error *sx_catalog_init(struct sx_catalog *catalog,
				 const struct sx_server_options *options)
{
	SX_AUTO(sx_experiment_dropp) struct sx_experiment *experiment = NULL;
	SX_AUTO(sx_buf_fini) struct sx_buf name = {};

	*catalog = (struct sx_catalog){ *options, PTHREAD_MUTEX_INITIALIZER };
	for (size_t i = 0; i < options->xml.count; i++)
		SX_TRY(check_xml(options->xml.items[i]));
	if (!options->trace)
		return NULL;
	for (size_t i = 0; i < options->paths.count; i++)
		sx_buf_printf(&name, "%s%s", i ? " + " : "", options->paths.items[i]);
	SX_TRY(sx_experiment_open(&catalog->options, sx_buf_string(&name), (struct sx_strings){},
				  &experiment));
	return enter(catalog, &name, &experiment);
}

void sx_catalog_stop(struct sx_catalog *catalog)
{
	SX_LOCK(&catalog->lock);

	catalog->is_stopped = true;
	sx_vec_each(experiment, &catalog->open)
		sx_experiment_stop(*experiment);
}

void sx_catalog_fini(struct sx_catalog *catalog)
{
	sx_vec_each(experiment, &catalog->open)
		sx_experiment_dropp(experiment);
	sx_vec_fini(&catalog->open);
}

static void put_head(struct sx_buf *out, const struct sx_experiment *e)
{
	sx_reply(out, ",{'UUID':%s,'name':%s,'start':%jd,'end':%jd,'nbEvents':%zu", e->uuid,
		 e->name, e->begin, e->end, (size_t)e->event_count);
	sx_reply(out, ",'indexingStatus':%s", e->is_loading ? "RUNNING" : "COMPLETED");
}

static void put_trace(struct sx_buf *out, const struct sx_experiment *trace)
{
	put_head(out, trace);
	sx_reply(out, ",'path':%s,'properties':{}}", trace->path);
}

static void put(struct sx_buf *out, const struct sx_experiment *experiment)
{
	if (experiment->is_trace) {
		put_trace(out, experiment);
		return;
	}
	put_head(out, experiment);
	sx_reply(out, ",'traces':[");
	sx_vec_each(trace, &experiment->members)
		put_trace(out, *trace);
	if (!experiment->members.count)
		put_trace(out, experiment);
	sx_reply(out, "]}");
}

static struct sx_error *list(struct sx_request *request, bool is_trace)
{
	SX_LOCK(&request->catalog->lock);

	sx_reply(request->reply, "[");
	sx_vec_each(experiment, &request->catalog->open)
		if ((*experiment)->is_trace == is_trace)
			put(request->reply, *experiment);
	sx_reply(request->reply, "]");
	return NULL;
}

struct sx_error *sx_serve_traces(struct sx_request *request)
{
	return list(request, true);
}

struct sx_error *sx_serve_experiments(struct sx_request *request)
{
	return list(request, false);
}

struct sx_error *sx_serve_one(struct sx_request *request)
{
	put(request->reply, request->experiment);
	return NULL;
}

struct sx_error *sx_serve_delete(struct sx_request *request)
{
	struct sx_catalog *catalog = request->catalog;
	SX_LOCK(&catalog->lock);
	struct sx_experiment **place = place_of(catalog, request->experiment->uuid);

	if (place) {
		sx_experiment_stop(*place);
		sx_experiment_dropp(place);
		memmove(place, place + 1,
			(catalog->open.items + --catalog->open.count - place) * sizeof(*place));
	}
	return sx_serve_one(request);
}

struct sx_error *sx_serve_open_trace(struct sx_request *request)
{
	SX_AUTO(sx_experiment_dropp) struct sx_experiment *trace = NULL;
	SX_AUTO(sx_freep) uint64_t *counts = NULL;
	SX_AUTO(sx_buf_fini) struct sx_buf key = {};
	const char *path = "", *name = NULL;
	struct stat status;

	SX_TRY(sx_request_text(request, "uri", &path));
	SX_TRY(sx_request_text(request, "name", &name));
	/* Not standard input, a pipe or a live target: a client may only name what is stored. */
	if (*path != '/' || strstr(path, "://"))
		return sx_error_new(SX_ERR_USAGE, "'%s' is not an absolute path", path);
	if (stat(path, &status) || !(S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)))
		return sx_error_new(SX_ERR_MISSING, "%s: no such file or folder", path);
	SX_TRY(sx_experiment_open(&request->catalog->options, name ?: path,
				  (struct sx_strings){ &path, 1 }, &trace));
	trace->is_trace = true;
	SX_TRY(sx_trace_count(trace->trace, request->catalog->options.names, &counts));
	for (size_t i = 0; i < trace->trace->classes.count; i++)
		trace->event_count += counts[i];
	/* A file that was recorded again is another trace. */
	sx_buf_printf(&key, "trace %s %jd %jd", path, trace->begin, trace->end);
	SX_TRY(enter(request->catalog, &key, &trace));
	put(request->reply, trace);
	return NULL;
}

struct sx_error *sx_serve_open_experiment(struct sx_request *request)
{
	SX_AUTO(sx_experiment_dropp) struct sx_experiment *experiment = NULL;
	SX_AUTO(sx_members_fini) sx_members members = {};
	SX_AUTO(sx_buf_fini) struct sx_buf key = {};
	const char *name = "", *paths[SX_MAX_OPEN];
	struct sx_list uuids;

	SX_TRY(sx_request_text(request, "name", &name));
	SX_TRY(sx_request_texts(request, "traces", &uuids));
	if (!uuids.count || uuids.count > SX_MAX_OPEN)
		return sx_error_new(SX_ERR_USAGE, "an experiment has 1 to %d traces", SX_MAX_OPEN);
	sx_buf_printf(&key, "experiment %s", name);
	for (size_t i = 0; i < uuids.count; i++) {
		struct sx_experiment **member = SX_NEED(sx_vec_add(&members));

		SX_TRY(sx_catalog_find(request->catalog, true, sx_list_text(uuids, i), member));
		paths[i] = (*member)->path;
		sx_buf_text(&key, (*member)->uuid);
	}
	SX_TRY(sx_experiment_open(&request->catalog->options, name,
				  (struct sx_strings){ paths, uuids.count }, &experiment));
	experiment->members = members;
	members = (sx_members){};
	SX_TRY(enter(request->catalog, &key, &experiment));
	put(request->reply, experiment);
	return NULL;
}
