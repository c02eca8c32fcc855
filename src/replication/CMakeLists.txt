find_package(fmt REQUIRED)

joinery_part(replication USES keyspace)
target_link_libraries(joinery_replication PUBLIC fmt::fmt)
