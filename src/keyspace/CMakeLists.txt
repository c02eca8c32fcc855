find_package(absl REQUIRED)
find_package(Boost 1.81 CONFIG REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

joinery_part(keyspace USES crdt)
target_include_directories(joinery_keyspace SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(joinery_keyspace PUBLIC absl::btree absl::function_ref)
