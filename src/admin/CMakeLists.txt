find_library(HIREDIS_LIBRARY hiredis REQUIRED)

joinery_part(admin USES server)
target_link_libraries(joinery_admin PRIVATE ${HIREDIS_LIBRARY})
