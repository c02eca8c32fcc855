find_package(CLI11 REQUIRED)

joinery_part(cli USES crdt check cases report)
joinery_embed(cli adapters/joinery_adapter.py adapters/joinery_adapter.mjs)
target_link_libraries(joinery_cli PRIVATE CLI11::CLI11)
target_compile_definitions(joinery_cli PRIVATE JOINERY_VERSION="${PROJECT_VERSION}")

add_executable(joinery main.cpp)
target_link_libraries(joinery PRIVATE joinery::cli)
set_target_properties(joinery PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
