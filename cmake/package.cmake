# The Debian package: all that `cmake --install` gives, and the service.

set(deploy ${PROJECT_SOURCE_DIR}/deploy)
install(FILES ${deploy}/joinery.toml DESTINATION /etc/joinery COMPONENT service EXCLUDE_FROM_ALL)
install(FILES ${deploy}/joinery.service ${deploy}/joinery-shards.service
              ${deploy}/joinery-wait-for-clock.service
        DESTINATION /lib/systemd/system COMPONENT service EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME joinery)
set(CPACK_PACKAGE_CONTACT "The Joinery developers")
set(CPACK_PACKAGE_DESCRIPTION
    "A durable active-active server for Redis clients, a checker of merge code,\nand a C++ library of replicated types.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_COMPONENTS_GROUPING ALL_COMPONENTS_IN_ONE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "init-system-helpers, passwd")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
    "redis-tools, nats-server, libboost1.81-dev, libfmt-dev, nlohmann-json3-dev")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA
    ${deploy}/debian/conffiles ${deploy}/debian/postinst ${deploy}/debian/prerm
    ${deploy}/debian/postrm)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
