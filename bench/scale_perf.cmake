add_executable(scale-perf ${CMAKE_CURRENT_LIST_DIR}/scale_perf.c $<TARGET_OBJECTS:sextant_objects>)
target_include_directories(scale-perf PRIVATE include src)
target_link_libraries(scale-perf ${SEXTANT_LIBRARIES})
set_target_properties(scale-perf PROPERTIES RUNTIME_OUTPUT_DIRECTORY bench)
