joinery_part(simulator USES engine)

add_executable(simulate main.cpp)
target_link_libraries(simulate PRIVATE joinery::simulator)
set_target_properties(simulate PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

set(seeds 1000)
if(JOINERY_SANITIZE)
  set(seeds 20)  # They make it some forty times slower.
endif()
add_test(NAME simulator COMMAND simulate 1 ${seeds})
add_test(NAME simulator_homes COMMAND simulate --homes 1 ${seeds})
