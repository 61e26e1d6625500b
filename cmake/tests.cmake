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

file(GLOB_RECURSE unit_tests CONFIGURE_DEPENDS tests/test_*.c)
foreach(source ${unit_tests})
	sextant_test_name(${source} name)
	add_executable(test-${name} ${source} $<TARGET_OBJECTS:sextant_objects>)
	target_include_directories(test-${name} PRIVATE include src tests)
	target_compile_definitions(test-${name} PRIVATE PROJECT_DIR="${PROJECT_SOURCE_DIR}")
	target_link_libraries(test-${name} ${SEXTANT_LIBRARIES} PkgConfig::CMOCKA)
	set_target_properties(test-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY tests)
	add_test(NAME unit-${name} COMMAND test-${name})
	set_tests_properties(unit-${name} PROPERTIES LABELS unit SKIP_RETURN_CODE 77 TIMEOUT 300)
endforeach()

file(GLOB_RECURSE command_tests CONFIGURE_DEPENDS tests/test_*.py)
foreach(source ${command_tests})
	sextant_test_name(${source} name)
	add_test(NAME ${name} COMMAND ${PYTHON} -B ${source})
	set_tests_properties(${name} PROPERTIES LABELS command SKIP_RETURN_CODE 77 TIMEOUT 300
		ENVIRONMENT "SEXTANT=$<TARGET_FILE:sextant>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests")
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
