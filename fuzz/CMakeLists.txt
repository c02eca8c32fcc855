set(JOINERY_FUZZ_SECONDS 60 CACHE STRING "How long the fuzz target runs each fuzzer")
add_custom_target(fuzz)

# NAME_fuzzer.cpp, run from a folder of seeds and what earlier runs have found. Further
# arguments are options for libFuzzer.
function(joinery_fuzzer name part seeds)
  add_executable(${name}_fuzzer ${name}_fuzzer.cpp)
  target_link_libraries(${name}_fuzzer PRIVATE joinery::${part})
  target_link_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${name}-corpus)
  add_custom_target(fuzz_${name} USES_TERMINAL
    COMMAND ${name}_fuzzer ${name}-corpus ${PROJECT_SOURCE_DIR}/${seeds}
            -max_total_time=${JOINERY_FUZZ_SECONDS} -max_len=1024 -timeout=5 -print_final_stats=1
            ${ARGN})
  add_dependencies(fuzz fuzz_${name})
endfunction()

joinery_fuzzer(decode crdt tests/crdt/golden)
joinery_fuzzer(document crdt tests/crdt/golden -max_len=4096 -malloc_limit_mb=16)
joinery_fuzzer(request server fuzz/requests)
joinery_fuzzer(link server tests/replication/golden)
joinery_fuzzer(nats server fuzz/nats)
joinery_fuzzer(dump rdb tests/migration/dumps -max_len=4096 -malloc_limit_mb=16)
joinery_fuzzer(hyperloglog keyspace fuzz/values)
joinery_fuzzer(lua_packing commands fuzz/values)
target_include_directories(lua_packing_fuzzer SYSTEM PRIVATE ${LUA_INCLUDE_DIR})
