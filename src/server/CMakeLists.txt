find_package(OpenSSL 3 REQUIRED)
find_package(spdlog REQUIRED)

joinery_part(server USES keyspace commands replication storage)
target_link_libraries(joinery_server PUBLIC OpenSSL::SSL spdlog::spdlog)
