find_package(OpenSSL 3 REQUIRED)
find_library(PROMETHEUS_LIBRARY prometheus-cpp-core REQUIRED)
find_package(spdlog REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(absl REQUIRED)

joinery_part(server USES commands engine storage)
target_link_libraries(joinery_server PUBLIC OpenSSL::SSL spdlog::spdlog ${PROMETHEUS_LIBRARY}
                      PRIVATE absl::strings nlohmann_json::nlohmann_json)
