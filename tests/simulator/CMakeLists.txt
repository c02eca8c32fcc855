joinery_part(simulator USES replication)

add_executable(simulate main.cpp)
target_link_libraries(simulate PRIVATE joinery::simulator)
set_target_properties(simulate PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# The sanitizers make it some forty times slower.
add_test(NAME simulator COMMAND simulate 1 $<IF:$<BOOL:${JOINERY_SANITIZE}>,40,1000>)
