# How Joinery compiles itself. A project that includes Joinery keeps its own settings.

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_FLAGS_SANITIZED "-O0")  # Optimising sanitized code takes longer than running it.
set(CMAKE_CXX_FLAGS_FUZZ "-O1")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_program(CCACHE ccache)
if(CCACHE AND NOT DEFINED CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wnon-virtual-dtor
                    -Wno-missing-field-initializers)

if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  # Clang 19 reports libstdc++ 12's own use of get_temporary_buffer. GCC still reports ours.
  add_compile_options(-Wno-deprecated-declarations)
elseif(JOINERY_UNITY)
  add_compile_options(-Wno-subobject-linkage)  # It takes each included source for a header.
endif()

if(JOINERY_SANITIZE)
  add_compile_options(-fsanitize=${JOINERY_SANITIZE} -fno-sanitize-recover=all -g1)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${JOINERY_SANITIZE})
endif()
if(JOINERY_SANITIZE STREQUAL thread AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  add_compile_options(-Wno-tsan)  # For the fences in Asio, which also holds a mutex there.
endif()
if(JOINERY_FUZZERS)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
