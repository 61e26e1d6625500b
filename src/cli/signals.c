/* Ctrl-C, a closed pipe, and an input that shrinks while it is mapped. */
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cli.h"

#define PREFIX "sextant: "

static volatile sig_atomic_t stop;
static const struct cli *running;
static char shrunken[PATH_MAX + 128];

static void on_stop(int number)
{
	if (stop || !running->handles_stop) {
		signal(number, SIG_DFL);
		raise(number);
	}
	__atomic_store_n(&stop, number, __ATOMIC_RELAXED);
}

/* Append the path of the file that is mapped at @address, with only what a handler may call. */
static char *put_mapped_path(char *out, uintptr_t address)
{
	static char line[PATH_MAX];
	int fd = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
	size_t length = 0;
	char *end;

	while (read(fd, line + length, 1) == 1) {
		if (line[length] != '\n' && ++length < sizeof(line) - 1)
			continue;
		line[length] = '\0';
		length = 0;
		if (strtoull(line, &end, 16) <= address && address < strtoull(end + 1, NULL, 16)) {
			for (const char *c = strchr(line, '/'); c && *c; c++)
				*out++ = (unsigned char)*c < ' ' ? '?' : *c;
			break;
		}
	}
	close(fd);
	return out;
}

/* A command that has an output to remove reads zeros until it sees that it must stop. */
static void on_bus_error(int number, siginfo_t *info, void *context)
{
	static atomic_flag is_told = ATOMIC_FLAG_INIT;
	uintptr_t page = sysconf(_SC_PAGESIZE), address = (uintptr_t)info->si_addr;

	if (!atomic_flag_test_and_set(&is_told)) {
		char *end = stpcpy(put_mapped_path(stpcpy(shrunken, PREFIX), address),
				   ": the file shrank or its disk failed while it was read");

		if (!running->handles_stop) {
			*end++ = '\n';
			(void)!write(STDERR_FILENO, shrunken, end - shrunken);
			_exit(CLI_FAILED);
		}
	}
	__atomic_store_n(&stop, number, __ATOMIC_RELAXED);
	while (!running->handles_stop)
		pause();
	if (mmap((char *)info->si_addr - address % page, page, PROT_READ,
		 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == MAP_FAILED)
		_exit(CLI_FAILED);
}

const char *cli_shrunken_file(void)
{
	return *shrunken ? shrunken + strlen(PREFIX) : NULL;
}

void cli_catch_signals(struct cli *cli)
{
	static const int stops[] = { SIGINT, SIGTERM, SIGHUP };
	struct sigaction action = { .sa_handler = on_stop }, before;

	running = cli;
	cli->open.stop = &stop;
	for (size_t i = 0; i < sizeof(stops) / sizeof(*stops); i++)
		if (!sigaction(stops[i], NULL, &before) && before.sa_handler != SIG_IGN)
			sigaction(stops[i], &action, NULL);
	sigaction(SIGBUS,
		  &(struct sigaction){ .sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO },
		  NULL);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
}
