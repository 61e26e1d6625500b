/* Capturing from a target's record server, which starts to send when it accepts. */
#include <errno.h>
#include <netdb.h>
#include <poll.h>
#include <sys/socket.h>
#include <time.h>

#include "base/spool.h"
#include "model/trace.h"
#include "read/rtems/rtems.h"

#define DEFAULT_PORT "1234"
#define CONNECT_NS INT64_C(10000000000)

enum { STOP_CHECK_MS = 100, START_SIZE = SX_RTEMS_PREAMBLE + 4 };

static int64_t now_ns(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

/* False: the user stopped us, or @limit_ns have passed since @start_ns. */
static bool await(const struct sx_source *source, struct pollfd wanted, int64_t start_ns,
		  int64_t limit_ns)
{
	for (int64_t left;
	     !sx_trace_is_stopped(source->trace) && (left = limit_ns - (now_ns() - start_ns)) > 0;)
		if (poll(&wanted, 1, SX_MIN(left / 1000000 + 1, STOP_CHECK_MS)) > 0)
			return true;
	return false;
}

/* Cut "HOST", "HOST:PORT" or "[ADDRESS]:PORT" into its parts. */
static bool split_address(char *text, const char **host, const char **port)
{
	bool is_bracketed = *text == '[';
	char *rest = text + strcspn(text, is_bracketed ? "]" : ":/");

	*host = text + is_bracketed;
	*port = DEFAULT_PORT;
	if (rest == *host || (is_bracketed && !*rest))
		return false;
	if (is_bracketed)
		*rest++ = '\0';
	if (*rest == ':') {
		*rest++ = '\0';
		*port = rest;
		rest += strspn(rest, "0123456789");
	}
	if (!strcmp(rest, "/"))
		*rest = '\0';

	long number = strtol(*port, NULL, 10);

	return !*rest && number > 0 && number <= UINT16_MAX;
}

/* A connected socket, or -1 with errno set. */
static int try_address(const struct sx_source *source, const struct addrinfo *address)
{
	int fd = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	int fault = ETIMEDOUT;

	if (fd < 0)
		return -1;
	if (connect(fd, address->ai_addr, address->ai_addrlen) && errno != EINPROGRESS)
		fault = errno;
	else if (await(source, (struct pollfd){ fd, POLLOUT }, now_ns(), CONNECT_NS))
		getsockopt(fd, SOL_SOCKET, SO_ERROR, &fault, &(socklen_t){ sizeof(fault) });
	if (!fault)
		return fd;
	close(fd);
	errno = fault;
	return -1;
}

static struct sx_error *connect_to(const struct sx_source *source, int *fd)
{
	SX_AUTO(sx_freep) char *text = SX_NEED(strdup(source->path + strlen("tcp://")));
	const struct addrinfo hints = { .ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM };
	const char *host, *port;
	struct addrinfo *list;

	if (!split_address(text, &host, &port))
		return sx_error_new(
			SX_ERR_USAGE,
			"expected tcp://HOST or tcp://HOST:PORT, with a port up to 65535");

	int status = getaddrinfo(host, port, &hints, &list);

	if (status)
		return sx_error_new(SX_ERR_SYSTEM, "cannot find the host: %s",
				    gai_strerror(status));
	for (const struct addrinfo *address = list; address && *fd < 0; address = address->ai_next)
		*fd = try_address(source, address);

	struct sx_error *error = *fd < 0 ? sx_error_errno("cannot connect to port %s", port) : NULL;

	freeaddrinfo(list);
	if (error && sx_trace_is_stopped(source->trace)) {
		sx_error_free(error);
		return sx_error_new(SX_ERR_STOPPED, "interrupted");
	}
	return sx_error_advise(error, "the target must have called rtems_record_start_server()");
}

struct sx_error *sx_rtems_capture(struct sx_source *source, int64_t duration_ns, bool *was_stopped)
{
	SX_AUTO(sx_spool_fini) struct sx_spool spool = {};
	SX_AUTO(sx_closep) int fd = -1;
	uint8_t start[START_SIZE], block[1 << 16];

	SX_TRY(connect_to(source, &fd));

	int64_t start_ns = now_ns();

	while (!(*was_stopped = !await(source, (struct pollfd){ fd, POLLIN }, start_ns,
				       duration_ns ?: INT64_MAX))) {
		ssize_t size = read(fd, block, sizeof(block));

		if (size < 0 && (errno == EINTR || errno == EAGAIN))
			continue;
		if (size < 0)
			sx_source_note(source, SX_NOTE_DAMAGE, "the connection broke: %m");
		if (size <= 0)
			break;
		if (spool.size < START_SIZE)
			memcpy(start + spool.size, block,
			       SX_MIN(size, START_SIZE - (int)spool.size));
		SX_TRY(sx_spool_write(&spool, block, size));
		/* Some other server is refused at once, by the reading of the header. */
		if (spool.size >= START_SIZE &&
		    !sx_rtems_is_stream((struct sx_span){ start, START_SIZE }))
			break;
	}
	if (!spool.size)
		return sx_error_advise(sx_error_new(SX_ERR_TRUNCATED, "the server sent nothing"),
				       "a record server has one client at a time");
	return sx_spool_map(&spool, source->path, &source->file);
}
