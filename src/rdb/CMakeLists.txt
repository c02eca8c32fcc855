find_package(fmt REQUIRED)
find_library(LZF_LIBRARY lzf REQUIRED)

joinery_part(rdb USES keyspace)
target_link_libraries(joinery_rdb PRIVATE fmt::fmt ${LZF_LIBRARY})
