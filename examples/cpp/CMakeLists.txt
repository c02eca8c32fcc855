# A project that uses Joinery. It takes an installed one:
#
#     cmake -S examples/cpp -B build/example -DCMAKE_PREFIX_PATH=/where/it/is
#
# or fetches it:
#
#     cmake -S examples/cpp -B build/example -DJOINERY_GIT_URL=file://$PWD

cmake_minimum_required(VERSION 3.25)
project(JoineryExamples LANGUAGES CXX)

if(JOINERY_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(Joinery GIT_REPOSITORY ${JOINERY_GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(Joinery)
elseif(NOT TARGET joinery::crdt)
  find_package(Joinery REQUIRED)
endif()

add_executable(cart cart.cpp)
target_link_libraries(cart PRIVATE joinery::crdt)

add_executable(notes notes.cpp)
target_link_libraries(notes PRIVATE joinery::crdt)

# Only this test needs more than Boost and protozero.
find_package(GTest QUIET)
find_package(fmt QUIET)
find_package(nlohmann_json QUIET)
if(GTest_FOUND AND fmt_FOUND AND nlohmann_json_FOUND AND TARGET joinery::check)
  add_executable(high_score_test high_score_test.cpp)
  target_link_libraries(high_score_test PRIVATE joinery::check GTest::gtest_main)
endif()
