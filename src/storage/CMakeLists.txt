find_package(Boost 1.81 CONFIG REQUIRED)
find_package(fmt REQUIRED)
find_package(Threads REQUIRED)
find_library(ROCKSDB_LIBRARY rocksdb REQUIRED)

joinery_part(storage USES keyspace)
target_link_libraries(joinery_storage PUBLIC ${ROCKSDB_LIBRARY} Threads::Threads fmt::fmt)
