# `cmake --install`, and a Debian package from `cpack`.
include(CMakePackageConfigHelpers)
set(packaging ${PROJECT_SOURCE_DIR}/packaging)
set(cmake_folder ${CMAKE_INSTALL_LIBDIR}/cmake/sextant)

install(TARGETS sextant)
set_target_properties(sextant_shared PROPERTIES EXPORT_NAME sextant)
set_target_properties(sextant_static PROPERTIES EXPORT_NAME static)
install(TARGETS sextant_shared sextant_static EXPORT sextant)
install(DIRECTORY include/sextant TYPE INCLUDE)
install(DIRECTORY analyses DESTINATION ${CMAKE_INSTALL_DATADIR}/sextant)
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)
install(FILES ${packaging}/completion.bash RENAME sextant
	DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ${packaging}/completion.zsh RENAME _sextant
	DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)

# The man pages come from the same tables as --help.
install(CODE "
	set(program \"$<TARGET_FILE:sextant>\")
	set(pages \"${PROJECT_BINARY_DIR}/man1\")
	include(\"${packaging}/man.cmake\")")
install(DIRECTORY ${PROJECT_BINARY_DIR}/man1 TYPE MAN)

# Both descriptions find the library from their own place, so the prefix may be chosen late.
file(RELATIVE_PATH pc_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(JOIN SEXTANT_LIBRARIES " " private_libraries)
configure_file(${packaging}/sextant.pc.in sextant.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/sextant.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
write_basic_package_version_file(sextant-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/sextant-config-version.cmake DESTINATION ${cmake_folder})
install(EXPORT sextant NAMESPACE sextant:: FILE sextant-config.cmake DESTINATION ${cmake_folder})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The sextant maintainers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
include(CPack)
