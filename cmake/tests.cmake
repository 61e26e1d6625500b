# tests/**/test_*.c are cmocka programs, which may use the library's internal headers.
# tests/**/test_*.py drive the built command. Exit status 77 reports a skip.
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
find_program(PYTHON python3 REQUIRED)

function(sextant_test_name source out)
	file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR}/tests ${source})
	string(REGEX REPLACE "test_|\\.(c|py)$" "" name ${name})
	string(REPLACE "/" "-" name ${name})
	set(${out} ${name} PARENT_SCOPE)
endfunction()

add_library(insider INTERFACE)
target_include_directories(insider INTERFACE src tests)
target_compile_definitions(insider INTERFACE PROJECT_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(insider INTERFACE sextant_static)

# A program that may use the library's internal headers, built into @folder.
function(sextant_add_insider name source folder)
	add_executable(${name} ${source})
	target_link_libraries(${name} insider)
	set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${folder})
endfunction()

file(GLOB_RECURSE unit_tests CONFIGURE_DEPENDS tests/test_*.c)
foreach(source ${unit_tests})
	sextant_test_name(${source} name)
	sextant_add_insider(test-${name} ${source} tests)
	target_link_libraries(test-${name} PkgConfig::CMOCKA)
	add_test(NAME unit-${name} COMMAND test-${name})
	set_tests_properties(unit-${name} PROPERTIES LABELS unit SKIP_RETURN_CODE 77 TIMEOUT 300)
endforeach()

# The tests that CI repeats under ASan and UBSan, as a 32-bit program, and under TSan.
set(property_tests "random|propert|^ctf-(classes|compounds)|^perf-|^kernel-")
set(reader_tests "^(perf|ftrace|ctf|rtems|kernel)-")
set(threads_tests "^command-jobs$|^view-protocol$")

set(SEXTANT_TESTED $<TARGET_FILE:sextant> CACHE STRING "The program that the tests run")
file(GLOB_RECURSE command_tests CONFIGURE_DEPENDS tests/test_*.py)
foreach(source ${command_tests})
	sextant_test_name(${source} name)
	add_test(NAME ${name} COMMAND ${PYTHON} -B ${source})
	set(labels command)
	foreach(label property reader threads)
		if(name MATCHES "${${label}_tests}")
			list(APPEND labels ${label})
		endif()
	endforeach()
	set_tests_properties(${name} PROPERTIES LABELS "${labels}" SKIP_RETURN_CODE 77 TIMEOUT 300
		ENVIRONMENT "SEXTANT=${SEXTANT_TESTED};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests")
endforeach()

file(GLOB examples CONFIGURE_DEPENDS examples/*.c)
foreach(source ${examples})
	get_filename_component(name ${source} NAME_WE)
	add_executable(${name} ${source})
	target_link_libraries(${name} sextant_shared)
	set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY examples)
endforeach()

file(GLOB bench_programs CONFIGURE_DEPENDS bench/*.cmake)
foreach(program ${bench_programs})
	include(${program})
endforeach()

file(GLOB fuzz_targets CONFIGURE_DEPENDS tests/fuzz/*.c)
if(NOT SEXTANT_SANITIZE MATCHES "fuzzer")
	# Only so that the linter knows how they are compiled.
	add_library(fuzz-targets OBJECT EXCLUDE_FROM_ALL ${fuzz_targets})
	target_link_libraries(fuzz-targets insider)
else()
	foreach(source ${fuzz_targets})
		get_filename_component(name ${source} NAME_WE)
		sextant_add_insider(fuzz-${name} ${source} fuzz)
		target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
		set_target_properties(fuzz-${name} PROPERTIES OUTPUT_NAME ${name})
	endforeach()
endif()
