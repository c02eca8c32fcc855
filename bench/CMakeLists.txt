find_package(benchmark REQUIRED)

add_executable(library_bench or_set_bench.cpp)
target_link_libraries(library_bench PRIVATE joinery::crdt benchmark::benchmark_main)

find_package(nlohmann_json REQUIRED)
add_executable(text_bench text_bench.cpp)
target_link_libraries(text_bench PRIVATE joinery::crdt nlohmann_json::nlohmann_json)
