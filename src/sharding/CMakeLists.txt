find_package(absl REQUIRED)
find_package(fmt REQUIRED)

joinery_part(sharding USES rdb)
target_link_libraries(joinery_sharding PRIVATE absl::strings fmt::fmt)
