#include "kernel/syscall_table.h"

#include <stdio.h>
#include <strings.h>

#include "kernel/syscalls.inc"

#define ROWS(abi) abi##_rows, SX_COUNT(abi##_rows)

const struct sx_abi sx_abis[] = {
	{ "x86_64 x86-64 amd64", ROWS(x86_64), true },
	{ "i386 i486 i586 i686 x86", ROWS(i386) },
	{ "aarch64 arm64", ROWS(arm64), true },
	{ "arm", ROWS(arm) },
	{ "s390x", ROWS(s390x), true },
	{ "s390", ROWS(s390) },
	{ "ppc64 powerpc64", ROWS(ppc64), true },
	{ "ppc powerpc", ROWS(ppc) },
	{ "riscv64", ROWS(riscv64), true },
	{ "riscv32", ROWS(riscv32) },
	{},
};

const struct sx_abi *sx_abi_of(const char *machine)
{
	for (const struct sx_abi *abi = sx_abis; machine && abi->machines; abi++) {
		for (const char *name = abi->machines; *name; name += *name == ' ') {
			size_t length = strcspn(name, " ");

			if (!strncasecmp(machine, name, length))
				return abi;
			name += length;
		}
	}
	return NULL;
}

const struct sx_syscall *sx_abi_call(const struct sx_abi *abi, uint64_t number)
{
	return number < abi->count && abi->rows[number] ? &calls[abi->rows[number]] : NULL;
}

size_t sx_abi_number(const struct sx_abi *abi, const char *name)
{
	size_t number = 0;

	while (number < abi->count &&
	       (!abi->rows[number] || strcmp(calls[abi->rows[number]].name, name) != 0))
		number++;
	return number;
}

static int by_name(const void *name, const void *call)
{
	return strcmp(name, ((const struct sx_syscall *)call)->name);
}

static const struct sx_syscall *find(const struct sx_abi *abi, const char *name)
{
	const struct sx_syscall *last = calls + SX_COUNT(calls) - 1;
	const struct sx_syscall *call =
		bsearch(name, calls + 1, SX_COUNT(calls) - 1, sizeof(*calls), by_name);

	if (!call || ((call == calls + 1 || by_name(name, call - 1)) &&
		      (call == last || by_name(name, call + 1))))
		return call;
	/* Its arguments differ between architectures. */
	return abi ? sx_abi_call(abi, sx_abi_number(abi, name)) : NULL;
}

const struct sx_syscall *sx_abi_find(const struct sx_abi *abi, const char *function)
{
	static const char *const prefixes[] = { "ia32_", "arm64_", "s390_", "ppc64_" };
	char name[64];

	for (size_t i = 0; i < SX_COUNT(prefixes); i++)
		if (sx_starts_with(function, prefixes[i]))
			function += strlen(prefixes[i]);
	snprintf(name, sizeof(name), "%s", strcmp(function, "mmap_pgoff") ? function : "mmap2");

	char *suffix = strstr(name, "time32");

	if (suffix)
		suffix[suffix > name && suffix[-1] == '_' ? -1 : 4] = '\0';
	return find(abi, name);
}
