/* HTTP: who may ask, the page's files, and the way to the protocol. */
#include <civetweb.h>
#include <stdio.h>
#include <strings.h>
#include <sys/random.h>

#include "base/embedded.h"
#include "server/catalog.h"
#include "server/routes.h"

enum { MAX_SECRET = 128, RANDOM_BYTES = 16, KNOCK_DELAY_US = 20000 };

struct sx_server {
	struct mg_context *context;
	struct sx_catalog catalog;
	int port;
	char secret[MAX_SECRET + 1];
	char url[MAX_SECRET + 32];
};

extern const struct sx_embedded sx_page_files[];

/* The port is not compared, as `ssh -L` may change it. A rebound DNS name fails on the name. */
static bool is_loopback(const char *host)
{
	static const char *const names[] = { "127.0.0.1", "localhost", "[::1]" };

	for (size_t i = 0; host && i < SX_COUNT(names); i++) {
		size_t length = strlen(names[i]);

		if (strncasecmp(host, names[i], length) != 0)
			continue;
		host += length;
		if (*host == ':')
			host += 1 + strspn(host + 1, "0123456789");
		return !*host;
	}
	return false;
}

static bool is_editor(const char *origin)
{
	static const char *const schemes[] = { "vscode-webview://", "vscode-file://" };

	for (size_t i = 0; origin && i < SX_COUNT(schemes); i++) {
		if (sx_starts_with(origin, schemes[i])) {
			origin += strlen(schemes[i]);
			return !origin[strspn(origin, "abcdefghijklmnopqrstuvwxyz0123456789-.")];
		}
	}
	return false;
}

static bool is_allowed(const char *host, const char *origin)
{
	if (!is_loopback(host))
		return false;
	return !origin || is_editor(origin) ||
	       (sx_starts_with(origin, "http://") && !strcasecmp(origin + strlen("http://"), host));
}

/* What follows "/SECRET" in @path, or NULL. The time taken does not tell how much matched. */
static const char *pass_secret(const char *secret, const char *path)
{
	size_t length = strlen(secret);
	unsigned difference = 0;

	if (!path || strlen(path) <= length)
		return NULL;
	for (size_t i = 0; i < length; i++)
		difference |= secret[i] ^ path[i + 1];
	path += length + 1;
	return difference || (*path && *path != '/') ? NULL : path;
}

static int send_reply(struct mg_connection *connection, int status, const char *type,
		      struct sx_span body)
{
	const char *origin = mg_get_header(connection, "Origin");
	char length[32];

	snprintf(length, sizeof(length), "%zu", body.size);
	mg_response_header_start(connection, status);
	mg_response_header_add(connection, "Content-Type", type, -1);
	mg_response_header_add(connection, "Content-Length", length, -1);
	/* A browser asks for the icon again whenever the URL changes. */
	mg_response_header_add(connection, "Cache-Control",
			       sx_starts_with(type, "image/") ? "max-age=86400" : "no-store", -1);
	mg_response_header_add_lines(
		connection,

		"X-Content-Type-Options: nosniff\r\n"
		"Referrer-Policy: no-referrer\r\n"
		"Content-Security-Policy: default-src 'self'; base-uri 'none'; frame-ancestors "
		"'none'; require-trusted-types-for 'script'\r\n");
	if (is_editor(origin)) {
		mg_response_header_add(connection, "Access-Control-Allow-Origin", origin, -1);
		mg_response_header_add_lines(connection,
					     "Access-Control-Allow-Methods: GET, POST, DELETE\r\n"
					     "Access-Control-Allow-Headers: Content-Type\r\n"
					     "Access-Control-Max-Age: 600\r\n");
	}
	mg_response_header_send(connection);
	if (strcmp(mg_get_request_info(connection)->request_method, "HEAD") != 0)
		mg_write(connection, body.data, body.size);
	return status;
}

/* The connection ends, so that a body that was not read is not waited for. */
static int refuse(struct mg_connection *connection, int status, const char *reason)
{
	mg_disable_connection_keep_alive(connection);
	return send_reply(connection, status, "text/plain", sx_span_of(reason));
}

static int serve_file(struct mg_connection *connection, const char *name)
{
	for (const struct sx_embedded *file = sx_page_files; file->name; file++)
		if (!strcmp(file->name, *name ? name : "index.html"))
			return send_reply(connection, 200, mg_get_builtin_mime_type(file->name),
					  sx_embedded_bytes(file));
	return refuse(connection, 404, "Not found.\n");
}

static bool read_body(struct mg_connection *connection, struct sx_buf *body)
{
	enum { STEP = 1 << 14 };

	if (mg_get_request_info(connection)->content_length > SX_MAX_BODY)
		return false;
	while (body->size <= SX_MAX_BODY && sx_buf_room(body, STEP)) {
		int got = mg_read(connection, body->data + body->size, STEP);

		if (got <= 0)
			return true;
		body->size += got;
	}
	return false;
}

struct call {
	struct sx_catalog *catalog;
	const char *method, *path, *body;
	struct sx_buf *reply;
	int status;
};

static void *answer(void *context)
{
	struct call *call = context;

	call->status = sx_route(call->catalog, call->method, call->path, call->body, call->reply);
	return NULL;
}

static int serve_protocol(struct sx_server *server, struct mg_connection *connection,
			  const char *path)
{
	const char *method = mg_get_request_info(connection)->request_method;
	SX_AUTO(sx_buf_fini) struct sx_buf body = {}, reply = {};

	if (!strcmp(method, "OPTIONS"))
		return send_reply(connection, 200, "text/plain", sx_span_of(""));
	if (!read_body(connection, &body))
		return refuse(connection, 413, "A request may have at most 1 MB.\n");

	struct call call = { &server->catalog, method, path, sx_buf_string(&body), &reply };
	pthread_t thread;

	/* CivetWeb's threads have 100 kB of stack, too little to read a trace on. */
	if (pthread_create(&thread, NULL, answer, &call))
		return refuse(connection, 500, "Cannot start a thread.\n");
	pthread_join(thread, NULL);

	/* The editor's client drops the model if a charset follows the type. */
	return send_reply(connection, call.status, "application/json",
			  sx_span_of(sx_buf_string(&reply)));
}

static int serve(struct mg_connection *connection)
{
	const struct mg_request_info *info = mg_get_request_info(connection);
	struct sx_server *server = info->user_data;
	const char *path = pass_secret(server->secret, info->local_uri);

	if (!is_allowed(mg_get_header(connection, "Host"), mg_get_header(connection, "Origin")))
		return refuse(connection, 403,
			      "Only this machine's own page and editor may ask.\n");
	if (!path)
		return refuse(connection, 404, "Open the whole URL that sextant view printed.\n");
	if (!*path) {
		char location[MAX_SECRET + 3];

		snprintf(location, sizeof(location), "/%s/", server->secret);
		mg_send_http_redirect(connection, location, 302);
		return 302;
	}
	if (sx_starts_with(path, "/tsp/api/"))
		return serve_protocol(server, connection, path + strlen("/tsp/api/"));
	return serve_file(connection, path + 1);
}

static struct sx_error *choose_secret(struct sx_server *server, const char *given)
{
	static const char allowed[] =
		"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-_";
	uint8_t bytes[RANDOM_BYTES];

	if (given) {
		if (!*given || strlen(given) > MAX_SECRET || given[strspn(given, allowed)])
			return sx_error_new(SX_ERR_USAGE,
					    "a secret has 1 to %d letters, digits, '-' and '_'",
					    MAX_SECRET);
		snprintf(server->secret, sizeof(server->secret), "%s", given);
		return NULL;
	}
	if (getentropy(bytes, sizeof(bytes)))
		return sx_error_errno("cannot make a random secret");
	for (size_t i = 0; i < sizeof(bytes); i++)
		snprintf(server->secret + 2 * i, 3, "%02x", bytes[i]);
	return NULL;
}

/* CivetWeb would print what it logs. */
static int drop_message(const struct mg_connection *connection, const char *message)
{
	return 1;
}

static struct sx_error *start(struct sx_server *server, unsigned port)
{
	struct mg_callbacks callbacks = { .begin_request = serve, .log_message = drop_message };
	struct mg_server_port bound;
	char address[32];
	/* A kept connection holds a thread, and a browser keeps six. */
	const char *options[][2] = {
		{ "listening_ports", address },	   { "num_threads", "24" },
		{ "enable_keep_alive", "yes" },	   { "tcp_nodelay", "1" },
		{ "request_timeout_ms", "10000" }, {},
	};

	snprintf(address, sizeof(address), "127.0.0.1:%u", port);
	server->context = mg_start(&callbacks, server, (const char **)options);
	if (!server->context || mg_get_server_ports(server->context, 1, &bound) != 1)
		return sx_error_advise(sx_error_new(SX_ERR_SYSTEM, "cannot listen on %s", address),
				       "the port may be in use; --port 0 picks a free one");
	server->port = bound.port;
	snprintf(server->url, sizeof(server->url), "http://127.0.0.1:%d/%s/", bound.port,
		 server->secret);
	return NULL;
}

static void server_closep(struct sx_server **server)
{
	sx_server_close(*server);
}

struct sx_error *sx_server_open(const struct sx_server_options *given, struct sx_server **out)
{
	SX_AUTO(server_closep) struct sx_server *server = SX_NEED(calloc(1, sizeof(*server)));
	struct sx_server_options options;

	sx_options_copy(&options, sizeof(options), given);
	SX_TRY(choose_secret(server, options.secret));
	SX_TRY(sx_catalog_init(&server->catalog, &options));
	SX_TRY(start(server, options.port));
	*out = SX_MOVE(server);
	return NULL;
}

const char *sx_server_url(const struct sx_server *server)
{
	return server->url;
}

/* CivetWeb notices that it should stop at its next connection, or else after two seconds. */
static void *knock(void *context)
{
	const struct sx_server *server = context;
	char error[128];

	usleep(KNOCK_DELAY_US);
	mg_close_connection(mg_connect_client("127.0.0.1", server->port, 0, error, sizeof(error)));
	return NULL;
}

static void stop(struct sx_server *server)
{
	pthread_t thread;
	bool knocks = !pthread_create(&thread, NULL, knock, server);

	mg_stop(server->context);
	if (knocks)
		pthread_join(thread, NULL);
}

void sx_server_close(struct sx_server *server)
{
	if (!server)
		return;
	sx_catalog_stop(&server->catalog);
	if (server->context)
		stop(server);
	sx_catalog_fini(&server->catalog);
	free(server);
}
