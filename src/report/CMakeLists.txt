find_package(OpenSSL REQUIRED)

joinery_part(report USES check cases)
target_link_libraries(joinery_report PRIVATE OpenSSL::Crypto)
joinery_embed(report src/report/page.css)
target_compile_definitions(joinery_report PRIVATE
  "JOINERY_TOOLCHAIN=\"Joinery ${PROJECT_VERSION}, built with ${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION} as C++20 for ${CMAKE_SYSTEM_NAME} on ${CMAKE_SYSTEM_PROCESSOR}\"")
