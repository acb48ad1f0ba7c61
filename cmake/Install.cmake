# The rules for cmake --install. Nothing installed names its prefix, so the prefix can be moved.
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/tircse)

install(TARGETS tircse)
install(TARGETS tircse_static tircse_shared EXPORT tircse)
install(DIRECTORY include/tircse TYPE INCLUDE)
install(FILES docs/tircse.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

install(EXPORT tircse NAMESPACE tircse:: FILE tircseTargets.cmake DESTINATION ${package_dir})
write_basic_package_version_file(tircseConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/tircseConfig.cmake cmake/FindGMP.cmake
              ${PROJECT_BINARY_DIR}/tircseConfigVersion.cmake
        DESTINATION ${package_dir})

file(RELATIVE_PATH pc_to_includes
     ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/tircse.pc.in tircse.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/tircse.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
