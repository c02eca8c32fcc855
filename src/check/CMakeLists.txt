find_package(Boost 1.81 CONFIG REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)

joinery_part(check USES crdt)
target_link_libraries(joinery_check PUBLIC fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)
