find_package(fmt REQUIRED)

joinery_part(commands USES keyspace)
target_link_libraries(joinery_commands PUBLIC fmt::fmt)
target_compile_definitions(joinery_commands PUBLIC JOINERY_VERSION="${PROJECT_VERSION}")
