# The shipped analyses are embedded under their names without ".xml".
file(GLOB analyses CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/analyses/*.xml)
set(named_analyses "")
foreach(path ${analyses})
	get_filename_component(name ${path} NAME_WE)
	configure_file(${path} ${PROJECT_BINARY_DIR}/analyses/${name} COPYONLY)
	list(APPEND named_analyses ${PROJECT_BINARY_DIR}/analyses/${name})
endforeach()
sextant_embed(sx_analyses ${named_analyses})
