find_package(absl REQUIRED)
find_package(fmt REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_path(LUA_INCLUDE_DIR lua-cjson.h PATH_SUFFIXES lua5.1 REQUIRED)
find_library(LUA_LIBRARY lua5.1-c++ REQUIRED)
find_library(LUA_CJSON_LIBRARY lua5.1-cjson REQUIRED)
find_library(LUA_BITOP_LIBRARY lua5.1-bitop REQUIRED)

joinery_part(commands USES keyspace rdb sharding)
target_link_libraries(joinery_commands PUBLIC fmt::fmt
                      PRIVATE absl::strings OpenSSL::Crypto ${LUA_CJSON_LIBRARY} ${LUA_BITOP_LIBRARY}
                              ${LUA_LIBRARY})
target_include_directories(joinery_commands SYSTEM PRIVATE ${LUA_INCLUDE_DIR})
target_compile_definitions(joinery_commands PUBLIC JOINERY_VERSION="${PROJECT_VERSION}")
joinery_embed(commands src/commands/reference.txt)
