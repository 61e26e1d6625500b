add_executable(iterate ${CMAKE_CURRENT_LIST_DIR}/iterate.c)
target_link_libraries(iterate sextant_shared)
set_target_properties(iterate PROPERTIES RUNTIME_OUTPUT_DIRECTORY bench)
