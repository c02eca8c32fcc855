find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

add_library(test_main OBJECT main.cpp)
target_link_libraries(test_main PUBLIC GTest::gmock rapidcheck)

# The sanitizers make the tests too slow for CI, which runs those that reach the most code soonest.
option(JOINERY_QUICK_TESTS "Run only the quick tests" OFF)
set(slow_cases Checked.* *Healing.* *ComingBack.* Eviction.*Hot* Eviction.*Often* Resharding.*Step*)
set(quick_cli test_adapters)
set(quick_server test_commands test_protocol test_scripts test_differential test_blocking test_pubsub
                 test_dumps test_functions)
set(quick_cluster test_links test_types)
set(quick_fleet test_nats_connection)
set(quick_homes test_tunnels)
set(quick_migration test_import test_dump_files)
set(quick_shards test_routing)

# One program of tests for each part, from the folder of that name.
function(joinery_tests part)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${part}/*.cpp)
  add_executable(${part}_tests ${sources})
  if(JOINERY_UNITY)
    joinery_compile_in_units(${part}_tests ${sources})
  endif()
  target_link_libraries(${part}_tests PRIVATE joinery::${part} test_main)
  target_include_directories(${part}_tests PRIVATE .)
  target_compile_definitions(${part}_tests PRIVATE TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
  # Optimising the tests' own code would cost more time than it saves.
  target_compile_options(${part}_tests PRIVATE -O0)
  if(JOINERY_QUICK_TESTS)
    list(JOIN slow_cases : skipped)
  endif()
  add_test(NAME ${part} COMMAND ${part}_tests --gtest_brief=1 --gtest_filter=-${skipped})
endfunction()

joinery_tests(crdt)
joinery_tests(check)

joinery_tests(keyspace)
target_link_libraries(keyspace_tests PRIVATE joinery::check)

joinery_tests(storage)

add_subdirectory(simulator)
joinery_tests(replication)
target_link_libraries(replication_tests PRIVATE joinery::simulator)
joinery_tests(engine)
target_link_libraries(engine_tests PRIVATE joinery::simulator)

joinery_tests(sharding)
target_link_libraries(sharding_tests PRIVATE joinery::simulator)

find_package(Python3 REQUIRED COMPONENTS Interpreter)

# The tests in a folder that use the built program from outside.
function(joinery_program_tests folder)
  set(paths tests/${folder})
  if(JOINERY_QUICK_TESTS)
    list(TRANSFORM quick_${folder} REPLACE ".+" "tests/${folder}/\\0.py" OUTPUT_VARIABLE paths)
    set(seeds DIFFERENTIAL_SEEDS=1)
  endif()
  add_test(NAME ${folder} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
           COMMAND Python3::Interpreter -B -m pytest --quiet ${ARGN} ${paths})
  set_tests_properties(${folder} PROPERTIES ENVIRONMENT "JOINERY=$<TARGET_FILE:joinery>;${seeds}")
endfunction()

# These start many processes, which is slow under the sanitizers, and reach no code that others miss.
if(JOINERY_SANITIZE)
  set(left_out --ignore-glob=*/test_mutants.py --ignore-glob=*/test_published_libraries.py
               --ignore-glob=*/test_cases.py --ignore-glob=*/test_conflicts_page.py)
endif()

joinery_program_tests(cli --numprocesses=2 ${left_out})

# The server on a disk that loses what is not synced, and fails when told to.
add_executable(unreliable_server server/unreliable_server.cpp)
target_link_libraries(unreliable_server PRIVATE joinery::server)
set_target_properties(unreliable_server PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
joinery_program_tests(server --numprocesses=3)
joinery_program_tests(cluster --numprocesses=4 ${left_out})
joinery_program_tests(fleet --numprocesses=6)
joinery_program_tests(homes --numprocesses=5)
joinery_program_tests(shards --numprocesses=3)
joinery_program_tests(migration --numprocesses=3)

if(NOT JOINERY_SANITIZE)
  joinery_program_tests(faults)
  joinery_program_tests(package)
endif()
