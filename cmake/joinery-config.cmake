include(CMakeFindDependencyMacro)
find_dependency(Boost 1.74 CONFIG)

# Only joinery::check needs these. CMake names a missing one if that target is used.
find_package(Threads QUIET)
find_package(fmt QUIET)
find_package(nlohmann_json QUIET)

include(${CMAKE_CURRENT_LIST_DIR}/JoineryTargets.cmake)
