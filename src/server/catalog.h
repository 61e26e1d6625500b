/* The traces and experiments that a server has open. */
#pragma once

#include "server/experiment.h"

enum { SX_MAX_OPEN = 1024 };

struct sx_catalog {
	struct sx_server_options options;
	pthread_mutex_t lock;
	bool is_stopped;
	SX_VEC(struct sx_experiment *) open;
};

/* Start work on @options->trace. Also needs sx_catalog_fini() after a failure. */
struct sx_error *sx_catalog_init(struct sx_catalog *catalog,
				 const struct sx_server_options *options);
/* End all work and waiting, so that the calls in progress return. */
void sx_catalog_stop(struct sx_catalog *catalog);
void sx_catalog_fini(struct sx_catalog *catalog);

/* The caller drops *@out. */
struct sx_error *sx_catalog_find(struct sx_catalog *catalog, bool is_trace, const char *uuid,
				 struct sx_experiment **out);
