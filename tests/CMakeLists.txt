find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

add_library(test_main OBJECT main.cpp)
target_link_libraries(test_main PUBLIC GTest::gmock rapidcheck)

# One program of tests for each part, from the folder of that name.
function(joinery_tests part)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${part}/*.cpp)
  add_executable(${part}_tests ${sources})
  target_link_libraries(${part}_tests PRIVATE joinery::${part} test_main)
  target_include_directories(${part}_tests PRIVATE .)
  target_compile_definitions(${part}_tests PRIVATE TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
  # Optimising the tests' own code would cost more time than it saves.
  target_compile_options(${part}_tests PRIVATE -O0)
  add_test(NAME ${part} COMMAND ${part}_tests --gtest_brief=1)
endfunction()

joinery_tests(crdt)
joinery_tests(check)

find_package(Python3 REQUIRED COMPONENTS Interpreter)

# The tests in a folder that use the built program from outside.
function(joinery_program_tests folder)
  add_test(NAME ${folder} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
           COMMAND Python3::Interpreter -B -m pytest --quiet ${ARGN} tests/${folder})
  set_tests_properties(${folder} PROPERTIES ENVIRONMENT JOINERY=$<TARGET_FILE:joinery>)
endfunction()

joinery_program_tests(cli --numprocesses=2)
if(NOT JOINERY_SANITIZE)
  joinery_program_tests(package)
endif()
