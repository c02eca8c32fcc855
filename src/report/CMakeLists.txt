find_package(OpenSSL REQUIRED)

joinery_part(report USES check cases)
target_link_libraries(joinery_report PRIVATE OpenSSL::Crypto)
joinery_embed(report src/report/page.css)
set_source_files_properties(case_page.cpp PROPERTIES COMPILE_DEFINITIONS
  "JOINERY_TOOLCHAIN=\"Joinery ${PROJECT_VERSION}, built with ${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION} as C++20 for ${CMAKE_SYSTEM_NAME} on ${CMAKE_SYSTEM_PROCESSOR}\"")
