# A project that takes only joinery::crdt need not have what the checker needs.
if(NOT JOINERY_PROGRAM)
  find_package(Boost 1.81 CONFIG QUIET)
  find_package(fmt QUIET)
  find_package(nlohmann_json QUIET)
  if(NOT (Boost_FOUND AND fmt_FOUND AND nlohmann_json_FOUND))
    message(STATUS "joinery::check is left out: it needs Boost 1.81, fmt and nlohmann-json")
    return()
  endif()
endif()

find_package(Boost 1.81 CONFIG REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)

joinery_part(check USES crdt)
target_link_libraries(joinery_check PUBLIC fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)
