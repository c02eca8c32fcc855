find_package(benchmark REQUIRED)

add_executable(library_bench or_set_bench.cpp)
target_link_libraries(library_bench PRIVATE joinery::crdt benchmark::benchmark_main)
