find_package(Boost 1.74 CONFIG REQUIRED)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)

joinery_part(crdt)
target_include_directories(joinery_crdt PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                               $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_include_directories(joinery_crdt SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
target_link_libraries(joinery_crdt PUBLIC Boost::headers)
