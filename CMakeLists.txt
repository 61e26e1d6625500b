cmake_minimum_required(VERSION 3.20)
project(sextant VERSION 0.1.0 LANGUAGES C
	DESCRIPTION "Read, convert and analyse perf, ftrace, LTTng and RTEMS traces")

option(SEXTANT_WERROR "Treat warnings as errors" OFF)
option(SEXTANT_TESTS "Build the tests, examples and benchmark programs" OFF)
set(SEXTANT_SANITIZE "" CACHE STRING "Value for -fsanitize=, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
	set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_FLAGS_RELEASE "-O2 -g1")
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64)
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wno-unused-parameter
	-Wno-missing-field-initializers $<$<BOOL:${SEXTANT_WERROR}>:-Werror>)
if(SEXTANT_SANITIZE)
	add_compile_options(-fsanitize=${SEXTANT_SANITIZE} -fno-sanitize-recover=all)
	add_link_options(-fsanitize=${SEXTANT_SANITIZE})
endif()

include(GNUInstallDirs)
find_package(PkgConfig REQUIRED)
pkg_check_modules(DEPS REQUIRED libzstd zlib json-c expat mujs sqlite3 libdw libelf)
include_directories(SYSTEM ${DEPS_INCLUDE_DIRS})
find_library(CIVETWEB_LIBRARY civetweb REQUIRED)
set(SEXTANT_LIBRARIES ${DEPS_LINK_LIBRARIES} ${CIVETWEB_LIBRARY} -lresolv -lpthread -lm)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.c)
list(FILTER library_sources EXCLUDE REGEX "/src/cli/[^/]*$")
add_library(sextant_objects OBJECT ${library_sources})
set_target_properties(sextant_objects PROPERTIES POSITION_INDEPENDENT_CODE ON
	C_VISIBILITY_PRESET hidden)
target_compile_options(sextant_objects PRIVATE -fno-semantic-interposition)
target_compile_definitions(sextant_objects PRIVATE SX_VERSION="${PROJECT_VERSION}")
target_include_directories(sextant_objects PRIVATE include src)

# A folder that generates sources, such as embedded files, adds them to sextant_objects here.
include(cmake/embed.cmake)
file(GLOB generators CONFIGURE_DEPENDS src/*/generate.cmake src/*/*/generate.cmake)
foreach(generator ${generators})
	include(${generator})
endforeach()

add_library(sextant_static STATIC $<TARGET_OBJECTS:sextant_objects>)
add_library(sextant_shared SHARED $<TARGET_OBJECTS:sextant_objects>)
set_target_properties(sextant_shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
foreach(library sextant_static sextant_shared)
	set_target_properties(${library} PROPERTIES OUTPUT_NAME sextant)
	target_include_directories(${library} INTERFACE
		$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
	target_link_libraries(${library} PRIVATE ${SEXTANT_LIBRARIES})
endforeach()

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.c)
add_executable(sextant ${cli_sources} $<TARGET_OBJECTS:sextant_objects>)
target_include_directories(sextant PRIVATE include)
target_link_libraries(sextant PRIVATE ${SEXTANT_LIBRARIES})

include(cmake/install.cmake)
if(SEXTANT_TESTS)
	enable_testing()
	include(cmake/tests.cmake)
endif()
