# Have ${program} write its man pages into the folder ${pages}.
file(MAKE_DIRECTORY ${pages})
execute_process(COMMAND ${program} man OUTPUT_FILE ${pages}/sextant.1 COMMAND_ERROR_IS_FATAL ANY)
file(STRINGS ${pages}/sextant.1 references REGEX "^\\.BR sextant-")
foreach(reference ${references})
	string(REGEX REPLACE "^\\.BR sextant-([a-z-]+).*" "\\1" command ${reference})
	execute_process(COMMAND ${program} man ${command} OUTPUT_FILE ${pages}/sextant-${command}.1
		COMMAND_ERROR_IS_FATAL ANY)
endforeach()
