sextant_add_insider(scale-perf ${CMAKE_CURRENT_LIST_DIR}/scale_perf.c bench)
