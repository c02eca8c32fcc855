find_package(absl REQUIRED)
find_package(Boost 1.81 CONFIG REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

joinery_part(keyspace USES crdt)
target_include_directories(joinery_keyspace SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(joinery_keyspace PUBLIC absl::btree absl::function_ref)

# Every command runs through many small functions here. GCC's usual limits leave them as calls in a
# large unit, which costs a write 7% more instructions.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_BUILD_TYPE STREQUAL Release)
  target_compile_options(joinery_keyspace PRIVATE -O3 --param=inline-unit-growth=200)
  # It also clears each cell with `rep stos`, which takes longer to start than plain stores to finish.
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    target_compile_options(joinery_keyspace PRIVATE
                           -mmemset-strategy=vector_loop:512:noalign,libcall:-1:noalign)
  endif()
endif()
if(JOINERY_SANITIZE MATCHES address)
  target_compile_definitions(joinery_keyspace PRIVATE JOINERY_SANITIZES_ADDRESSES)
endif()
