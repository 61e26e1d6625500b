#include <stdio.h>

#include "base/file.h"
#include "unit.h"

static long resident_bytes(void)
{
	FILE *file = fopen("/proc/self/statm", "r");
	char line[128];

	assert_non_null(fgets(line, sizeof(line), file));
	fclose(file);
	return strtol(strchr(line, ' '), NULL, 10) * sysconf(_SC_PAGESIZE);
}

static void dropping_to_the_end_gives_the_pages_back(void **state)
{
	enum { SIZE = 32 << 20 };
	SX_AUTO(sx_freep) uint8_t *zeros = calloc(SIZE, 1);
	SX_AUTO(sx_file_close) struct sx_file file = {};

	assert_ok(sx_file_copy("zeros", (struct sx_span){ zeros, SIZE }, &file));
	assert_null(memchr(file.data, 1, file.size));

	long before = resident_bytes();

	sx_file_drop_around(&file, 0, SIZE_MAX);
	assert_true(before - resident_bytes() > SIZE / 2);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(
		dropping_to_the_end_gives_the_pages_back) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
