find_package(CLI11 REQUIRED)
find_package(tomlplusplus REQUIRED)

joinery_part(cli USES crdt check cases report server admin)
joinery_embed(cli adapters/joinery_adapter.py adapters/joinery_adapter.mjs)
target_link_libraries(joinery_cli PRIVATE CLI11::CLI11 tomlplusplus::tomlplusplus)

add_executable(joinery main.cpp)
target_link_libraries(joinery PRIVATE joinery::cli)
set_target_properties(joinery PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# The keyspace's records are sized for jemalloc's classes. The sanitizers bring their own allocator.
if(NOT JOINERY_SANITIZE)
  find_library(JEMALLOC_LIBRARY jemalloc REQUIRED)
  target_link_libraries(joinery PRIVATE ${JEMALLOC_LIBRARY})
endif()
