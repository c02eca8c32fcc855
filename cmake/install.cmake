include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Joinery)

install(TARGETS joinery_crdt EXPORT JoineryTargets)
if(TARGET joinery_check)
  install(TARGETS joinery_check EXPORT JoineryTargets)
endif()
if(TARGET joinery)
  install(TARGETS joinery)
  install(FILES deploy/joinery.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  set(manual ${CMAKE_INSTALL_DATAROOTDIR}/doc/joinery)
  install(FILES README.md LICENSE DESTINATION ${manual})
  install(FILES LICENSE DESTINATION ${manual} RENAME copyright)
  install(DIRECTORY adapters deploy docs examples proto DESTINATION ${manual}
          REGEX "/(debian|build|__pycache__|joinery\\.1)$" EXCLUDE)
endif()
install(DIRECTORY include/joinery TYPE INCLUDE)
install(FILES proto/joinery.proto DESTINATION ${CMAKE_INSTALL_DATADIR}/joinery)

install(EXPORT JoineryTargets NAMESPACE joinery:: DESTINATION ${package_dir})
write_basic_package_version_file(joinery-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/joinery-config.cmake ${PROJECT_BINARY_DIR}/joinery-config-version.cmake
        DESTINATION ${package_dir})
